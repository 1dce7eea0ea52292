// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wno-unused-value %s
// Initialisers that are wrong or suspicious.

struct point { int x, y; };
struct flexible { int count; int items[]; }; // expected-note {{initialized flexible array member 'items' is here}}
struct empty {};
union either { int a; long b; };
int variable;
int function(void);

int too_many[2] = {1, 2, 3}; // expected-warning {{excess elements in array initializer}}
struct point too_many_members = {1, 2, 3}; // expected-warning {{excess elements in struct initializer}}
union either too_many_choices = {1, 2}; // expected-warning {{excess elements in union initializer}}
int too_many_scalars = {1, 2}; // expected-warning {{excess elements in scalar initializer}}
char too_long[2] = "abc"; // expected-warning {{initializer-string for char array is too long}}
char after_string[4] = {"abc", 'd'}; // expected-warning {{excess elements in char array initializer}}
int doubly_braced = {{1}}; // expected-warning {{too many braces around scalar initializer}}
struct point braced_member = {{1}, 2}; // expected-warning {{braces around scalar initializer}}
struct point twice = {.x = 1, .x = 2};
// expected-warning@-1 {{initializer overrides prior initialization of this subobject}}
// expected-note@-2 {{previous initialization is here}}
union either both = {.a = 1, .b = 2};
// expected-warning@-1 {{initializer overrides prior initialization of this subobject}}
// expected-note@-2 {{previous initialization is here}}
int overlap[] = {[0 ... 2] = 1, [1] = 2};
// expected-warning@-1 {{initializer overrides prior initialization of this subobject}}
// expected-note@-2 {{previous initialization is here}}

int no_braces[2] = 3; // expected-error {{array initializer must be an initializer list or wide string literal}}
char no_string[2] = 3; // expected-error {{array initializer must be an initializer list or string literal}}
long no_list[2] = 3; // expected-error {{array initializer must be an initializer list}}
int narrow_text[] = "a"; // expected-error {{initializing wide char array with non-wide string literal}}
char wide_text[] = L"a"; // expected-error {{initializing char array with wide string literal}}
struct point not_a_point = 1; // expected-error {{initializing 'struct point' with an expression of incompatible type 'int'}}
struct point unknown = {.nothing = 1}; // expected-error {{field designator 'nothing' does not refer to any field in type 'struct point'}}
int scalar_index = {[0] = 1}; // expected-error {{initialization of non-aggregate type 'int' with a designated initializer list}}
int array_field[2] = {.x = 1}; // expected-error {{field designator cannot initialize a non-struct, non-union type 'int[2]'}}
struct point record_index = {[0] = 1}; // expected-error {{array designator cannot initialize non-array type 'struct point'}}
struct point through_scalar = {.x.y = 1}; // expected-error {{field designator cannot initialize a non-struct, non-union type 'int'}}
int beyond[2] = {[2] = 1}; // expected-error {{array designator index (2) exceeds array bounds (2)}}
int negative[2] = {[-1] = 1}; // expected-error {{array designator value '-1' is negative}}
int backwards[4] = {[3 ... 1] = 1}; // expected-error {{array designator range [3, 1] is empty}}
int moving[2] = {[variable] = 1}; // expected-error {{expression is not an integer constant expression}}
struct { struct empty e; int a; } hollow = {1}; // expected-error {{initializer for aggregate with no elements requires explicit braces}}
int *from_number[] = {0, 1}; // expected-error {{incompatible integer to pointer conversion initializing 'int *' with an expression of type 'int'}}

int copied = variable; // expected-error {{initializer element is not a compile-time constant}}
int called[] = {1, function()}; // expected-error {{initializer element is not a compile-time constant}}
int narrow_address = (int)(long)&variable; // expected-error {{initializer element is not a compile-time constant}}
struct flexible with_items = {2, {1, 2}};

void locals(int n) {
  static int *to_local = &n; // expected-error {{initializer element is not a compile-time constant}}
  static int *to_literal = (int[]){1}; // expected-error {{initializer element is not a compile-time constant}}
  struct flexible none = {0, {}};
  struct flexible some = {1, {1}}; // expected-error {{initialization of flexible array member is not allowed}}
}
