// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wno-unused-value %s
// Conversion as if by assignment, and casts.

struct s { int a; };
struct incomplete; // expected-note 2 {{forward declaration of 'struct incomplete'}}
union u { int a; long b; };
typedef unsigned int u32;
typedef int __attribute__((address_space(1))) shared;

void takes(int *p); // expected-note 6 {{passing argument to parameter 'p' here}}

int *pointers(int i, u32 u, char *c, const int *ci, struct s s, void *v, int **pp) {
  int *p = v;
  takes(0);
  takes((void *)0);
  takes(ci); // expected-warning {{passing 'const int *' to parameter of type 'int *' discards qualifiers}}
  takes(c); // expected-error {{incompatible pointer types passing 'char *' to parameter of type 'int *'}}
  takes(i); // expected-error {{incompatible integer to pointer conversion passing 'int' to parameter of type 'int *'; take the address with &}}
  takes(&u); // expected-warning {{passing 'u32 *' (aka 'unsigned int *') to parameter of type 'int *' converts between pointers to integer types with different sign}}
  takes(s); // expected-error {{passing 'struct s' to parameter of incompatible type 'int *'}}
  i = p; // expected-error {{incompatible pointer to integer conversion assigning to 'int' from 'int *'; dereference with *}}
  i = &i; // expected-error {{incompatible pointer to integer conversion assigning to 'int' from 'int *'; remove &}}
  p = *p; // expected-error {{incompatible integer to pointer conversion assigning to 'int *' from 'int'; remove *}}
  i = s; // expected-error {{assigning to 'int' from incompatible type 'struct s'}}
  s = 1; // expected-error {{assigning to 'struct s' from incompatible type 'int'}}
  char *from_int = 5; // expected-error {{incompatible integer to pointer conversion initializing 'char *' with an expression of type 'int'}}
  unsigned char *bytes = c; // expected-warning {{initializing 'unsigned char *' with an expression of type 'char *' converts between pointers to integer types where one is of the unique plain 'char' type and the other is not}}
  const int **nested = pp; // expected-warning {{initializing 'const int **' with an expression of type 'int **' discards qualifiers in nested pointer types}}
  long (*function)(void) = takes; // expected-error {{incompatible function pointer types initializing 'long (*)(void)' with an expression of type 'void (int *)'}}
  long (*helper)(void) = (void *)1;
  _Bool truth = p;
  float real = p; // expected-error {{initializing 'float' with an expression of incompatible type 'int *'}}
  char text[4];
  p = text; // expected-error {{incompatible pointer types assigning to 'int *' from 'char[4]'}}
  if (i)
    return s; // expected-error {{returning 'struct s' from a function with incompatible result type 'int *'}}
  return c; // expected-error {{incompatible pointer types returning 'char *' from a function with result type 'int *'}}
}

void arenas(shared *a, int *p, shared **aa, int **pp) {
  a = 0;
  a = (void *)0;
  p = (int *)a;
  p = a; // expected-error {{assigning 'shared *' (aka '__attribute__((address_space(1))) int *') to 'int *' changes address space of pointer}}
  a = p; // expected-error {{assigning 'int *' to 'shared *' (aka '__attribute__((address_space(1))) int *') changes address space of pointer}}
  takes(a); // expected-error {{passing 'shared *' (aka '__attribute__((address_space(1))) int *') to parameter of type 'int *' changes address space of pointer}}
  pp = aa; // expected-error {{assigning 'shared **' (aka '__attribute__((address_space(1))) int **') to 'int **' changes address space of nested pointer}}
  a == p;
  a - p; // expected-error {{arithmetic operation with operands of type  ('shared *' (aka '__attribute__((address_space(1))) int *') and 'int *') which are pointers to non-overlapping address spaces}}
  1 ? a : p; // expected-error {{conditional operator with the second and third operands of type  ('shared *' (aka '__attribute__((address_space(1))) int *') and 'int *') which are pointers to non-overlapping address spaces}}
  __builtin_memcpy(a, p, 4);
  __builtin_memset(a, 0, 4);
}

void casts(int i, long l, char *c, void *v, struct s s, struct incomplete *in) {
  (void *)l;
  (void *)1;
  (void)s;
  (struct s)s;
  (union u)l;
  (_Bool)c;
  (void *)i; // expected-warning {{cast to 'void *' from smaller integer type 'int'}}
  (char *)i; // expected-warning {{cast to 'char *' from smaller integer type 'int'}}
  (int)v; // expected-warning {{cast to smaller integer type 'int' from 'void *'}}
  (int)c; // expected-warning {{cast to smaller integer type 'int' from 'char *'}}
  (struct s)1; // expected-error {{used type 'struct s' where arithmetic or pointer type is required}}
  (int[2])1; // expected-error {{used type 'int[2]' where arithmetic or pointer type is required}}
  (int)s; // expected-error {{operand of type 'struct s' where arithmetic or pointer type is required}}
  (float)c; // expected-error {{pointer cannot be cast to type 'float'}}
  (int *)1.0; // expected-error {{operand of type 'double' cannot be cast to a pointer type}}
  (union u)1.0; // expected-error {{cast to union type from type 'double' not present in union}}
  (struct incomplete)1; // expected-error {{cast to incomplete type 'struct incomplete'}}
  *in; // expected-error {{incomplete type 'struct incomplete' where a complete type is required}}
}

void conditionals(int i, char *c, struct s *p, struct s s, void *v) {
  i ? p : 0;
  i ? p : v;
  i ? s : *p;
  i ? (void)0 : 1;
  i ? p : c; // expected-warning {{pointer type mismatch ('struct s *' and 'char *')}}
  i ? p : 1; // expected-warning {{pointer/integer type mismatch in conditional expression ('struct s *' and 'int')}}
  i ? s : 1; // expected-error {{incompatible operand types ('struct s' and 'int')}}
  s ? 1 : 2; // expected-error {{used type 'struct s' where arithmetic or pointer type is required}}
  if (s) {} // expected-error {{statement requires expression of scalar type ('struct s' invalid)}}
}
