// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wcore-portability %s
// RUN: %clang_cc1 -triple bpf -fsyntax-only -Wall -Wextra %s 2>&1 | FileCheck --allow-empty %s
// CHECK-NOT: warning

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
enum state { IDLE, BUSY };
enum { UNNAMED = 3 };
struct slot { long owner; int uses; void *units[2]; };
#pragma clang attribute pop

enum unit { CPU, DISK };
struct local { long owner; int uses; };

#define bpf_core_field_offset(type, field) __builtin_preserve_field_info(((type *)0)->field, 0)
#define bpf_core_enum_value(type, name) __builtin_preserve_enum_value(*(type *)name, 1)
#define BPF_CORE_READ_INTO(to, from) __builtin_memcpy(to, from, sizeof(*(to)))

long at_file_scope = sizeof(struct slot); // expected-warning {{the size of 'struct slot' is fixed at 32}}

long frozen(struct slot *s, long n) {
  n += sizeof(*s); // expected-warning {{the size of 'struct slot' is fixed at 32 by the local definition and is not relocated; use bpf_core_type_size(struct slot)}}
  n += sizeof(s->uses); // expected-warning {{use bpf_core_field_size(struct slot, uses)}}
  n += __builtin_offsetof(struct slot, units[1]); // expected-warning {{the offset of 'units[1]' in 'struct slot' is fixed at 24}}
  n += s[n].uses;
  n += (s + 1)->uses;
  s++;
  n += BUSY; // expected-warning {{use bpf_core_enum_value(enum state, BUSY)}}
  return n + (long)s->units[DISK]; // expected-warning {{the value of 'DISK' is fixed at 1}}
}

long portable(struct slot *s, struct slot *copy, struct local *l, long n) {
  BPF_CORE_READ_INTO(copy, s);
  n += bpf_core_field_offset(struct slot, uses) + bpf_core_enum_value(enum state, BUSY);
  return s[1].uses + sizeof(s) + sizeof(*l) + l[n].uses + DISK + UNNAMED;
}
