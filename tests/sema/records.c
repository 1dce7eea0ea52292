// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s

struct once { int a; }; // expected-note {{previous definition is here}} expected-note {{previous use is here}}
struct once { int a; }; // expected-error {{redefinition of 'once'}}
union once *mistaken; // expected-error {{use of 'once' with tag type that does not match previous declaration}}

struct members { // expected-note {{definition of 'struct members' is not complete until the closing '}'}}
	int a; // expected-note 2 {{previous declaration is here}}
	long a; // expected-error {{duplicate member 'a'}}
	union { int a; }; // expected-error {{member of anonymous union redeclares 'a'}}
	struct members self; // expected-error {{field has incomplete type 'struct members'}}
	int method(void); // expected-error {{field 'method' declared as a function}}
	static int shared; // expected-error {{type name does not allow storage class to be specified}}
};

struct bits {
	int *pointer : 1; // expected-error {{bit-field 'pointer' has non-integral type 'int *'}}
	int none : 0; // expected-error {{named bit-field 'none' has zero width}}
	int : -1; // expected-error {{anonymous bit-field has negative width (-1)}}
	char wide : 9; // expected-error {{width of bit-field 'wide' (9 bits) exceeds the width of its type (8 bits)}}
};

struct flexible {
	int count;
	char data[]; // expected-error {{flexible array member 'data' with type 'char[]' is not at the end of struct}}
	int after; // expected-note {{next field declaration is here}}
};

enum first { SHARED }; // expected-note {{previous definition is here}}
enum second { SHARED }; // expected-error {{redefinition of enumerator 'SHARED'}}
enum empty {}; // expected-error {{use of empty enum}}
enum narrow : unsigned char { BIG = 256 }; // expected-error {{enumerator value is not representable in the underlying type 'unsigned char'}}

#pragma pack(push, 2)
struct squeezed { char c; long l; };
#pragma pack(pop)
struct relaxed { char c; long l; };
_Static_assert(sizeof(struct squeezed) == 10 && sizeof(struct relaxed) == 16, "");
#pragma pack(pop) // expected-warning {{#pragma pack(pop, ...) failed: stack empty}}

struct later_member { char a, __attribute__((aligned(4))) b, c; };
_Static_assert(__builtin_offsetof(struct later_member, c) == 5, "only b is aligned");
