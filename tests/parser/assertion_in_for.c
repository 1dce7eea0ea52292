// RUN: %cfront -c %s -o %t
// RUN: %cfront -fsyntax-only -verify -DBROKEN %s

int halvings(unsigned n) {
  int count = 0;
  for (_Static_assert(sizeof n == 4, "four bytes"); n; n /= 2)
    count++;
#ifdef BROKEN
  for (_Static_assert(0, "checked"); n;) {} // expected-error {{static assertion failed: checked}}
#endif
  return count;
}
