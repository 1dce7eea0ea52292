// RUN: %cfront -O0 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cfront -fsyntax-only -verify -DBROKEN %s

#define INTERNAL __attribute__((internal_linkage))

int count INTERNAL;
int count = 3;
// CHECK: @count = internal global i32 3

INTERNAL int step(void);
int run(void) { return step(); }
int step(void) { return count++; }
// CHECK: define dso_local i32 @run()
// CHECK: define internal i32 @step()

#ifdef BROKEN
int exported(void);          // expected-note {{previous declaration is here}}
INTERNAL int exported(void); // expected-error {{does not appear on the first declaration}}
void local(void) {
  int n INTERNAL; // expected-warning {{on a non-static local variable is ignored}}
}
#endif
