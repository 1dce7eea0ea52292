// A tag that BTF has no place for is reported, and only then.
// RUN: %cfront -target bpf -S -emit-llvm -verify %s -o %t
// RUN: %cfront -target bpf -fsyntax-only -verify %s
// RUN: %cfront -target bpf -c -verify %s -o %t
// RUN: %cfront -target x86_64 -g -S -emit-llvm -Werror=btf-type-tag-dropped %s -o %t

#define TYPE(text) __attribute__((btf_type_tag(text)))
#define DECL(text) __attribute__((btf_decl_tag(text)))

typedef int TYPE("named") tagged_t; // expected-warning {{"named" is dropped}}
typedef int TYPE("fine") only_pointed_at_t;

struct holder {
  int TYPE("before") *a;
  int *TYPE("after") b; // expected-warning {{btf_type_tag "after" is dropped: BTF keeps a type tag only on what a pointer points to; write it before a '*', or use btf_decl_tag on 'b'}}
  int TYPE("scalar") c; // expected-warning {{"scalar" is dropped}}
  int TYPE("element") d[2]; // expected-warning {{"element" is dropped}}
  int TYPE("") *e; // expected-warning {{BTF has no empty tags}}
  int empty DECL(""); // expected-warning {{the kernel refuses an empty tag}}
  tagged_t f;
  only_pointed_at_t *g;
  int : 3 DECL("padding"); // expected-warning {{BTF does not describe unnamed bit-fields}}
  void (*call)(int DECL("inner")); // expected-warning {{cannot tag a parameter of a function type}}
  struct far *far;
} holder;

struct far { int x DECL("far"); }; // expected-warning {{"far" is dropped}}
struct DECL("on stack") scratch { int x; }; // expected-warning {{brings the definition of 'struct scratch' into BTF; name it with --keep-type}}
struct DECL("unused") unused { int TYPE("unused") x; };

static inline __attribute__((always_inline)) int inlined(int TYPE("gone") n) {
  int copy DECL("gone") = n;
  return copy;
}

int TYPE("result") run(int TYPE("value") n) { // expected-warning 2 {{is dropped}}
  static int kept DECL("static");
  volatile int local DECL("local") = n; // expected-warning {{BTF does not describe local variables; make 'local' static}}
  int TYPE("only here") *lost = 0; // expected-warning {{"only here" is dropped: BTF does not describe local variables}}
  int TYPE("before") *like_a_member = holder.a;
  int TYPE("user") *checked = 0;
  struct scratch scratch = {n};
  return inlined(local) + kept++ + scratch.x;
}

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbtf-type-tag-dropped"
int TYPE("silenced") quiet;
#pragma clang diagnostic pop
