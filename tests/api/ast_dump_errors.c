// What could be parsed is shown, as with clang.
// RUN: not %cfront -ast-dump %s | FileCheck %s

struct s { int a; nope b; } v = { .zz = 1 };
// CHECK: FieldDecl {{.*}} a 'int'
int old(x) int x; { return ({ x + missing; }); }
// CHECK: FunctionDecl {{.*}} old 'int (int)'
int cut(void) { if (
