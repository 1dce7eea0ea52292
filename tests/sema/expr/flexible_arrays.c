// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -fstrict-flex-arrays=2 %s
// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify=loose -fstrict-flex-arrays=1 %s
// loose-no-diagnostics

struct one { int count; char text[1]; }; // expected-note {{array 'text' declared here}}
struct none { int count; char text[0]; };

int second(struct one *one, struct none *none) {
  return none->text[1] + one->text[1]; // expected-warning {{array index 1 is past the end}}
}
