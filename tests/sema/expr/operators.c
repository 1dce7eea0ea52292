// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wno-unused-value %s
// Operands that an operator cannot take.

struct s {
  int count;
  int bits : 3; // expected-note {{bit-field is declared here}}
  const int fixed;
  // expected-note@-1 {{non-static data member 'fixed' declared const here}}
  // expected-note@-2 2 {{data member 'fixed' declared const here}}
  // expected-note@-3 {{nested data member 'fixed' declared const here}}
  int array[2];
};
struct outer { struct s inner; };
struct incomplete; // expected-note 8 {{forward declaration of 'struct incomplete'}}
const int limit = 3; // expected-note 2 {{variable 'limit' declared const here}}
const struct s *current(void); // expected-note {{function 'current' which returns const-qualified type 'const struct s *' declared here}}

void assignments(struct s s, struct s *p, int i, const int *ci, struct outer o) {
  const struct s *read_only = p; // expected-note {{variable 'read_only' declared const here}}
  s.fixed = 1; // expected-error {{cannot assign to non-static data member 'fixed' with const-qualified type 'const int'}}
  limit = 2; // expected-error {{cannot assign to variable 'limit' with const-qualified type 'const int'}}
  limit++; // expected-error {{cannot assign to variable 'limit' with const-qualified type 'const int'}}
  read_only->count = 1; // expected-error {{cannot assign to variable 'read_only' with const-qualified type 'const struct s *'}}
  current()->count = 1; // expected-error {{cannot assign to return value because function 'current' returns a const value}}
  *ci = 1; // expected-error {{read-only variable is not assignable}}
  ci[1] = 1; // expected-error {{read-only variable is not assignable}}
  s = *p; // expected-error {{cannot assign to variable 's' with const-qualified data member 'fixed'}}
  *p = s; // expected-error {{cannot assign to lvalue with const-qualified data member 'fixed'}}
  o = o; // expected-error {{cannot assign to variable 'o' with nested const-qualified data member 'fixed'}}
  s.array = 0; // expected-error {{array type 'int[2]' is not assignable}}
  1 = 2; // expected-error {{expression is not assignable}}
  (int)i = 2; // expected-error {{assignment to cast is illegal, lvalue casts are not supported}}
  i + 1 += 2; // expected-error {{expression is not assignable}}
  assignments = 0; // expected-error {{non-object type 'void (struct s, struct s *, int, const int *, struct outer)' is not assignable}}
  p *= 2; // expected-error {{invalid operands to binary expression ('struct s *' and 'int')}}
  p += p; // expected-error {{invalid operands to binary expression ('struct s *' and 'struct s *')}}
  i %= 1.0; // expected-error {{invalid operands to binary expression ('int' and 'double')}}
  s++; // expected-error {{cannot increment value of type 'struct s'}}
}

void members(struct s s, struct s *p, int i, void *v, struct incomplete *in) {
  v->count; // expected-error {{member reference base type 'void' is not a structure or union}}
  s->count; // expected-error {{member reference type 'struct s' is not a pointer; did you mean to use '.'?}}
  i->count; // expected-error {{member reference type 'int' is not a pointer}}
  p.count; // expected-error {{member reference type 'struct s *' is a pointer; did you mean to use '->'?}}
  i.count; // expected-error {{member reference base type 'int' is not a structure or union}}
  s.missing; // expected-error {{no member named 'missing' in 'struct s'}}
  in->count; // expected-error {{incomplete definition of type 'struct incomplete'}}
  i[1]; // expected-error {{subscripted value is not an array, pointer, or vector}}
  p[p]; // expected-error {{array subscript is not an integer}}
  in[0]; // expected-error {{subscript of pointer to incomplete type 'struct incomplete'}}
  members[0]; // expected-error {{subscript of pointer to function type 'void (struct s, struct s *, int, void *, struct incomplete *)'}}
}

void arithmetic(struct s s, struct s *p, char *c, int i, short h, struct incomplete *in) {
  register int fast = 0;
  &fast; // expected-error {{address of register variable requested}}
  &s.bits; // expected-error {{address of bit-field requested}}
  &1; // expected-error {{cannot take the address of an rvalue of type 'int'}}
  !s; // expected-error {{invalid argument type 'struct s' to unary expression}}
  -p; // expected-error {{invalid argument type 'struct s *' to unary expression}}
  ~1.0; // expected-error {{invalid argument type 'double' to unary expression}}
  *i; // expected-error {{indirection requires pointer operand ('int' invalid)}}
  p + p; // expected-error {{invalid operands to binary expression ('struct s *' and 'struct s *')}}
  p * h; // expected-error {{invalid operands to binary expression ('struct s *' and 'short')}}
  s + 1; // expected-error {{invalid operands to binary expression ('struct s' and 'int')}}
  s && 1; // expected-error {{invalid operands to binary expression ('struct s' and 'int')}}
  1.0 % 2; // expected-error {{invalid operands to binary expression ('double' and 'int')}}
  p - c; // expected-error {{'struct s *' and 'char *' are not pointers to compatible types}}
  in + 1; // expected-error {{arithmetic on a pointer to an incomplete type 'struct incomplete'}}
  in++; // expected-error {{arithmetic on a pointer to an incomplete type 'struct incomplete'}}
  c == p; // expected-warning {{comparison of distinct pointer types ('char *' and 'struct s *')}}
  c == 1; // expected-warning {{comparison between pointer and integer ('char *' and 'int')}}
  c > 0;
  c == 1.0; // expected-error {{invalid operands to binary expression ('char *' and 'double')}}
  0 < i < h; // expected-error {{chained comparison 'X < Y < Z' does not behave the same as a mathematical expression}}
}

void sizes(struct s s, struct incomplete *in, int i, int array[4]) { // expected-note {{declared here}}
  sizeof(s.bits); // expected-error {{invalid application of 'sizeof' to bit-field}}
  sizeof(*in); // expected-error {{invalid application of 'sizeof' to an incomplete type 'struct incomplete'}}
  sizeof(struct incomplete); // expected-error {{invalid application of 'sizeof' to an incomplete type 'struct incomplete'}}
  _Alignof(struct incomplete); // expected-error {{invalid application of 'alignof' to an incomplete type 'struct incomplete'}}
  sizeof(array); // expected-warning {{sizeof on array function parameter will return size of 'int *' instead of 'int[4]'}}
  __builtin_offsetof(struct s, array[i]);
  __builtin_offsetof(struct s, bits); // expected-error {{cannot compute offset of bit-field 'bits'}}
  __builtin_offsetof(struct s, count[1]); // expected-error {{offsetof requires array type, 'int' invalid}}
  __builtin_offsetof(int, count); // expected-error {{offsetof requires struct, union, or class type, 'int' invalid}}
  __builtin_offsetof(struct incomplete, count); // expected-error {{offsetof of incomplete type 'struct incomplete'}}
}
