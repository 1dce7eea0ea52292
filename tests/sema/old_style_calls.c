// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -DBROKEN %s
// RUN: %cfront -O0 -w -S -emit-llvm %s -o - | FileCheck %s

int first(a, b) int a, b; { return a; } // expected-warning {{without a prototype}}
int few(char c) { return first(c); }    // expected-warning {{too few arguments in call to 'first'}}
// CHECK: call i32 @first(i32 noundef %{{[0-9]+}})
int many(void) { return first(1, 2, 3L); } // expected-warning {{too many arguments in call to 'first'}}
// CHECK: call i32 @first(i32 noundef 1, i32 noundef 2, i64 noundef 3)

#ifdef BROKEN
int first(int, int);                 // expected-note {{'first' declared here}}
int wrong(void) { return first(1); } // expected-error {{too few arguments to function call}}
#endif
