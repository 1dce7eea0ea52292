// A relocation that no loader could apply is an error at its line.
// RUN: %cfront -fsyntax-only -verify %s

#define RELOCATABLE __attribute__((preserve_access_index))
struct owner {
  struct { int a, b; } *detached;
  struct { long x, y; } wide;
  int numbers[2];
} RELOCATABLE;
struct spanning { char head[7]; unsigned long bits : 16; } __attribute__((packed)) RELOCATABLE;
enum { NAMELESS } nameless;

int unnamed_root(struct owner *p) {
  return p->detached->b; // expected-error {{cannot relocate member 'b': the loader finds types by name, and this struct has none}}
}
long local_id(struct owner *p) { return __builtin_btf_type_id(p->wide, 0); }
long target_id(struct owner *p) {
  return __builtin_btf_type_id(p->wide, 1); // expected-error {{the loader finds the target's type by name}}
}
long pointer_id(struct owner *p) {
  return __builtin_btf_type_id(p, 1); // expected-error {{cannot relocate against 'struct owner *'}}
}
long id_kind(struct owner *p) {
  return __builtin_btf_type_id(*p, 2); // expected-error {{argument 2 must be between 0 and 1, not 2}}
}
long type_kind(struct owner *p) {
  return __builtin_preserve_type_info(*p, 9); // expected-error {{argument 2 must be between 0 and 2, not 9}}
}
long void_id(void *p) {
  return __builtin_btf_type_id(*p, 0); // expected-error {{'void' has no BTF type id}}
}
long unnamed_enum(void) {
  return __builtin_preserve_enum_value(*(typeof(nameless) *)NAMELESS, 1); // expected-error {{finds types by name}}
}
int kind(struct owner *p) {
  return __builtin_preserve_field_info(p->wide, 6); // expected-error {{must be between 0 and 5, not 6}}
}
int sign(struct owner *p) {
  return __builtin_preserve_field_info(p->wide, 3); // expected-error {{has no signedness}}
}
int shift(struct owner *p) {
  return __builtin_preserve_field_info(p->wide, 4); // expected-error {{has no shift count}}
}
int variable_index(struct owner *p, int n) {
  return __builtin_preserve_field_info(p->numbers[n], 0); // expected-error {{cannot relocate this operand}}
}
int spanning(struct spanning *p) {
  return p->bits; // expected-error {{cannot relocate bit-field 'bits'}}
}
