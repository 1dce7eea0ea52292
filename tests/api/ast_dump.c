// RUN: %cfront -ast-dump %s | FileCheck %s

#define TAG(text) __attribute__((btf_decl_tag(text)))

typedef unsigned u32;
// CHECK:      TranslationUnitDecl
// CHECK-NEXT: |-TypedefDecl <{{.*}}ast_dump.c:[[@LINE-2]]:18> col:18 u32 'unsigned int'

struct TAG("early") s;
struct __attribute__((preserve_access_index)) s { u32 a TAG("m\n"); struct in { int b; } in; };
// CHECK-NEXT: |-RecordDecl <line:[[@LINE-2]]:21> col:21 struct s
// CHECK-NEXT: | `-BTFDeclTagAttr <col:8> "early"
// CHECK-NEXT: |-RecordDecl {{.*}} struct s definition
// CHECK-NEXT: | |-BTFDeclTagAttr {{.*}} Inherited "early"
// CHECK-NEXT: | |-BPFPreserveAccessIndexAttr <line:{{[0-9]+}}:23>
// CHECK-NEXT: | |-FieldDecl {{.*}} a 'u32':'unsigned int'
// CHECK-NEXT: | | `-BTFDeclTagAttr <col:57> "m\n"
// CHECK-NEXT: | |-RecordDecl {{.*}} struct in definition
// CHECK-NEXT: | | |-BPFPreserveAccessIndexAttr {{.*}} Implicit

long get(struct s *) TAG("one");
long get(struct s *p) TAG("two") { return p->a; }
// CHECK:      `-FunctionDecl <line:[[@LINE-1]]:1> col:6 get 'long (struct s *)'
// CHECK-NEXT:   |-ParmVarDecl <col:10> col:20 used p 'struct s *'
// CHECK-NEXT:   |-CompoundStmt <col:34, col:49>
// CHECK-NEXT:   | `-ReturnStmt <col:36>
// CHECK-NEXT:   |   `-ImplicitCastExpr {{.*}} 'long' <IntegralCast>
// CHECK-NEXT:   |     `-ImplicitCastExpr {{.*}} 'u32':'unsigned int' <LValueToRValue>
// CHECK-NEXT:   |       `-MemberExpr <col:46> 'u32':'unsigned int' lvalue ->a
// CHECK-NEXT:   |         `-ImplicitCastExpr {{.*}} 'struct s *' <LValueToRValue>
// CHECK-NEXT:   |           `-DeclRefExpr <col:43> 'struct s *' lvalue ParmVar 'p' 'struct s *'
// CHECK-NEXT:   |-BTFDeclTagAttr {{.*}} Inherited "one"
// CHECK-NEXT:   `-BTFDeclTagAttr <line:{{[0-9]+}}:23> "two"
