// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wno-unused-value %s
// The arguments of builtins.

struct s { int a; int b[2]; };
enum e { A, B };
enum other { C };
typedef struct { int a; } named;

void atomics(int i, struct s *p, const int *ci, _Atomic int *a) {
  __sync_fetch_and_add(&i, 1);
  __sync_val_compare_and_swap(&p, 0, p);
  __atomic_fetch_add(&p, 1, 0);
  __c11_atomic_compare_exchange_strong(a, &i, 1, 5, 5);
  __sync_fetch_and_add(i, 1); // expected-error {{address argument to atomic builtin must be a pointer ('int' invalid)}}
  __sync_fetch_and_add(p, 1); // expected-error {{address argument to atomic builtin must be a pointer to integer or pointer ('struct s *' invalid)}}
  __sync_fetch_and_add(ci, 1); // expected-error {{address argument to atomic builtin cannot be const-qualified ('const int *' invalid)}}
  __sync_fetch_and_add(&i); // expected-error {{too few arguments to function call, expected at least 2, have 1}}
  __atomic_load_n(&i); // expected-error {{too few arguments to function call, expected 2, have 1}}
  __c11_atomic_load(&i, 0); // expected-error {{address argument to atomic operation must be a pointer to _Atomic type ('int *' invalid)}}
  __atomic_load_n(a, 0); // expected-error {{address argument to atomic operation must be a pointer to integer or pointer ('_Atomic(int) *' invalid)}}
  __atomic_load_n(p, 0); // expected-error {{address argument to atomic operation must be a pointer to integer or pointer ('struct s *' invalid)}}
  __atomic_store_n(ci, 0, 0); // expected-error {{address argument to atomic operation must be a pointer to non-const type ('const int *' invalid)}}
  __atomic_load_n(&i, 3); // expected-warning {{memory order argument to atomic operation is invalid}}
  __atomic_compare_exchange_n(&i, &i, 1, 0, 5, 3); // expected-warning {{failure memory order argument to atomic operation is invalid}}
  __atomic_fetch_add(p, 1, 0); // expected-error {{address argument to atomic operation must be a pointer to integer, pointer or supported floating point type ('struct s *' invalid)}}
  __atomic_fetch_or(&p, 1, 0); // expected-error {{address argument to atomic operation must be a pointer to integer ('struct s **' invalid)}}
}

void relocations(int i, struct s *p) {
  __builtin_preserve_field_info(p->a, 0);
  __builtin_preserve_field_info(p->b[1], 1);
  __builtin_preserve_type_info(*(named *)0, 0);
  __builtin_preserve_enum_value(*(enum e *)B, 1);
  __builtin_btf_type_id(*p, 1);
  __builtin_preserve_field_info(i, 0); // expected-error {{__builtin_preserve_field_info argument 1 not a field access}}
  __builtin_preserve_field_info(p->a, i); // expected-error {{__builtin_preserve_field_info argument 2 not a constant}}
  __builtin_btf_type_id(i, i); // expected-error {{__builtin_btf_type_id argument 2 not a constant}}
  __builtin_btf_type_id(i); // expected-error {{too few arguments to function call, expected 2, have 1}}
  __builtin_preserve_type_info(1, 0); // expected-error {{__builtin_preserve_type_info argument 1 invalid}}
  __builtin_preserve_type_info(*(int *)0, 0); // expected-error {{__builtin_preserve_type_info argument 1 invalid}}
  __builtin_preserve_type_info(*p, i); // expected-error {{__builtin_preserve_type_info argument 2 not a constant}}
  __builtin_preserve_enum_value(i, 0); // expected-error {{__builtin_preserve_enum_value argument 1 invalid}}
  __builtin_preserve_enum_value(*(enum e *)C, 0); // expected-error {{__builtin_preserve_enum_value argument 1 invalid}}
  __builtin_preserve_enum_value(*(enum e *)A, i); // expected-error {{__builtin_preserve_enum_value argument 2 not a constant}}
  __builtin_preserve_access_index(1, 2); // expected-error {{too many arguments to function call, expected 1, have 2}}
}

void others(int i, struct s *p, const int *ci) {
  __builtin_va_list list;
  __builtin_add_overflow(p, 1, &i); // expected-error {{operand argument to overflow builtin must be an integer type ('struct s *' invalid)}}
  __builtin_add_overflow(1, 1, ci); // expected-error {{result argument to overflow builtin must be a pointer to a non-const integer type ('const int *' invalid)}}
  __builtin_object_size(p, 5); // expected-error {{argument value 5 is outside the valid range [0, 3]}}
  __builtin_object_size(p, i); // expected-error {{argument to '__builtin_object_size' must be a constant integer}}
  __builtin_prefetch(p, 2); // expected-error {{argument value 2 is outside the valid range [0, 1]}}
  __builtin_isnan(1); // expected-error {{floating point classification requires argument of floating point type (passed in 'int')}}
  __builtin_isless(1, 2); // expected-error {{ordered compare requires two args of floating point type ('int' and 'int')}}
  __builtin_choose_expr(i, 1, 2); // expected-error {{'__builtin_choose_expr' requires a constant expression}}
  __builtin_bswap32(p); // expected-error {{incompatible pointer to integer conversion passing 'struct s *' to parameter of type 'unsigned int'}}
  __builtin_memcpy(p, p); // expected-error {{too few arguments to function call, expected 3, have 2}}
  __builtin_va_start(list, ci); // expected-error {{'va_start' used in function with fixed args}}
  __builtin_va_arg(i, int); // expected-error {{first argument to 'va_arg' is of type 'int' and not 'va_list'}}
}

void in_own_type(unsigned char byte, unsigned word, int *pointer) {
  _Static_assert(sizeof(__builtin_elementwise_max(byte, byte)) == 1, "");
  __builtin_elementwise_min(byte, word); // expected-error {{arguments are of different types ('unsigned char' vs 'unsigned int')}}
  __builtin_elementwise_abs(word); // expected-error-re {{1st argument must be a scalar {{.*}}signed integer}}
  __builtin_elementwise_min(pointer, pointer); // expected-error {{1st argument must be}}
  _Countof(pointer); // expected-error {{'_Countof' requires an argument of array type; 'int *' invalid}}
  _Countof(int[]); // expected-error {{invalid application of '_Countof' to an incomplete type 'int[]'}}
}
