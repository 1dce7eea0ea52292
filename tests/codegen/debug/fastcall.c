// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s

#define FAST __attribute__((bpf_fastcall))
long direct(void) FAST;
long (*const helper)(void) FAST = (void *)8;
typedef long (*helper_t)(void) FAST;
long *data FAST; // expected-warning {{only applies to functions and function pointers}}
