// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s
// What clang lets through to an object that cannot load, and what cfront does not compile.

struct request { int count; struct { int start; } range; };
typedef int vector __attribute__((vector_size(16)));
int next(void);

long relocations(struct request *r) {
  long local = __builtin_btf_type_id(r->range, 0);
  local += __builtin_btf_type_id(r->range, 1); // expected-error {{the loader finds the target's type by name}}
  local += __builtin_btf_type_id(r, 1); // expected-error {{cannot relocate against 'struct request *'}}
  return __builtin_preserve_type_info(*r, 9); // expected-error {{argument 2 must be between 0 and 2, not 9}}
}

int unsupported(vector *v, _Complex double *z, struct request *r) {
  *v + *v; // expected-error 2 {{operations on values of type 'vector'}}
  int each[4] = {[0 ... 3] = next()}; // expected-error {{has side effects is not supported}}
  return r->cont; // expected-error {{no member named 'cont' in 'struct request'; did you mean 'count'?}}
}

char huge[] = {[0 ... 1000000000] = 1}; // expected-error {{more than the limit of 4194304 elements}}
char nested[4096][4096] = {[0 ... 4095] = {[0 ... 4095] = 1}}; // expected-error {{more than the limit}}
char zeros[] = {[0 ... 1000000000] = 0};
_Static_assert(sizeof(zeros) == 1000000001, "a range of zeros takes no memory");
