// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wno-unused-value %s
// Literals, names, calls and generic selections.

void one(int value); // expected-note 2 {{'one' declared here}}
void two(int a, int b); // expected-note 2 {{'two' declared here}}
void some(int first, ...); // expected-note {{'some' declared here}}
int old();
struct incomplete; // expected-note {{forward declaration of 'struct incomplete'}}
struct incomplete opaque(void); // expected-note {{'opaque' declared here}}
__attribute__((deprecated("use two"))) void dated(void); // expected-note {{'dated' has been explicitly marked deprecated here}}
__attribute__((unavailable)) void gone(void); // expected-note {{'gone' has been explicitly marked unavailable here}}
int counter; // expected-note {{'counter' declared here}}

void literals(void) {
  18446744073709551615; // expected-warning {{integer literal is too large to be represented in a signed integer type, interpreting as unsigned}}
  99999999999999999999; // expected-error {{integer literal is too large to be represented in any integer type}}
  1e999; // expected-warning {{magnitude of floating-point constant too large for type 'double'; maximum is 1.7976931348623157E+308}}
}

void names(void) {
  nothing_like_it; // expected-error {{use of undeclared identifier 'nothing_like_it'}}
  countr = 1; // expected-error {{use of undeclared identifier 'countr'; did you mean 'counter'?}}
  dated(); // expected-warning {{'dated' is deprecated: use two}}
  gone(); // expected-error {{'gone' is unavailable}}
  undeclared(1); // expected-error {{call to undeclared function 'undeclared'; ISO C99 and later do not support implicit function declarations}}
  __builtin_unheard_of(); // expected-error {{use of unknown builtin '__builtin_unheard_of'}}
  __builtin_memcpy; // expected-error {{builtin functions must be directly called}}
}

void calls(int i, void (*pointer)(int, int)) {
  one(); // expected-error {{too few arguments to function call, single argument 'value' was not specified}}
  one(1, 2); // expected-error {{too many arguments to function call, expected single argument 'value', have 2 arguments}}
  two(1); // expected-error {{too few arguments to function call, expected 2, have 1}}
  two(1, 2, 3); // expected-error {{too many arguments to function call, expected 2, have 3}}
  some(); // expected-error {{too few arguments to function call, at least argument 'first' must be specified}}
  some(1, 2.0f, "three");
  some(1, one(1)); // expected-error {{argument type 'void' is incomplete}}
  pointer(1); // expected-error {{too few arguments to function call, expected 2, have 1}}
  old(1); // expected-warning {{passing arguments to 'old' without a prototype is deprecated in all versions of C and is not supported in C23}}
  opaque(); // expected-error {{calling 'opaque' with incomplete return type 'struct incomplete'}}
  i(); // expected-error {{called object type 'int' is not a function or function pointer}}
}

void selections(int i) {
  _Generic(i, long: 1); // expected-error {{controlling expression type 'int' not compatible with any generic association type}}
  _Generic(i, int: 1, signed: 2);
  // expected-error@-1 {{type 'int' in generic association compatible with previously specified type 'int'}}
  // expected-note@-2 {{compatible type 'int' specified here}}
}
