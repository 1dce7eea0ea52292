// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s
// What cfront does not compile.

struct request { int count; struct { int start; } range; };
typedef int vector __attribute__((vector_size(16)));
int next(void);

int unsupported(vector *v, _Complex double *z, struct request *r) {
  *v + *v; // expected-error 2 {{operations on values of type 'vector'}}
  int each[4] = {[0 ... 3] = next()}; // expected-error {{has side effects is not supported}}
  return r->cont; // expected-error {{no member named 'cont' in 'struct request'; did you mean 'count'?}}
}

char huge[] = {[0 ... 1000000000] = 1}; // expected-error {{more than the limit of 4194304 elements}}
char nested[4096][4096] = {[0 ... 4095] = {[0 ... 4095] = 1}}; // expected-error {{more than the limit}}
char zeros[] = {[0 ... 1000000000] = 0};
_Static_assert(sizeof(zeros) == 1000000001, "a range of zeros takes no memory");
