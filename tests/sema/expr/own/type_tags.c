// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s
// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify=expected,strict -Wbtf-type-tag-conversion %s
// RUN: %clang_cc1 -triple x86_64 -fsyntax-only -Wbtf-type-tag-conversion %s 2>&1 \
// RUN:   | FileCheck --allow-empty %s
// CHECK-NOT: warning

#define __user __attribute__((btf_type_tag("user")))
#define __percpu __attribute__((btf_type_tag("percpu")))
#define __rcu __attribute__((btf_type_tag("rcu")))

struct request { int size; char name[8]; struct request __user *next; };
typedef struct request __user *user_request;
void *this_cpu(const void __percpu *pointer);
void read_user(void *to, const void __user *from);

int dereferences(struct request __user *r, user_request named, int __percpu *counter) {
  r->size = 1; // expected-warning {{direct dereference of a pointer tagged 'user'; read through it with bpf_probe_read_user()}}
  (*counter)++; // expected-warning {{direct dereference of a pointer tagged 'percpu'; get one CPU's copy}}
  struct request copy = *named; // expected-warning {{tagged 'user'}}
  copy.size = copy.next->size; // expected-warning {{tagged 'user'}}
  return r->name[2]; // expected-warning {{tagged 'user'}}
}

int only_addresses(struct request __user *r, struct request __rcu *shared, int __percpu *counter) {
  typeof(r->size) size = sizeof(*r);
  read_user(&size, &r->size);
  read_user(&size, r->name);
  typeof(*counter) *mine = this_cpu(counter);
  return *mine + shared->size;
}

void conversions(int __user *user, int *plain) {
  plain = user; // strict-warning {{drops the type tag 'user'}}
  user = plain; // strict-warning {{adds the type tag 'user'}}
  plain = (int *)user;
  user = (void *)0;
}
