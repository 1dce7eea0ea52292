// RUN: %clang_cc1 -triple bpf -std=gnu23 -fsyntax-only -verify %s
// Constants that C23 adds.

constexpr int count = 4;
int sized[count];
static_assert(sizeof(sized) == 16 && _Generic(true, bool: 1) && _Generic(u8'a', unsigned char: 1));

bool is_null(int *p) {
  int fixed[count] = {1};
  const int *address = &count;
  p = nullptr;
  return p == nullptr || fixed[0] == *address || undeclared(); // expected-error {{use of undeclared identifier 'undeclared'}}
}
