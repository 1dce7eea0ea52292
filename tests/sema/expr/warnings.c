// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wall -Wextra -Wno-unused-parameter -Wno-unused-but-set-parameter -Wno-unused-but-set-variable -Wno-unused-variable -Wno-empty-body %s
// Warnings about code that is valid but probably not what was meant.

struct s { int array[2]; int small : 3; int flag : 1; unsigned narrow : 4; }; // expected-note {{array 'array' declared here}}
struct __attribute__((packed)) wire { char kind; int length; };
struct point { int x, y; };
__attribute__((warn_unused_result)) int important(void);
__attribute__((pure)) int harmless(void);
void use(long value);
void fill(int *out);

void unused(int i, int *p) {
  i; // expected-warning {{expression result unused}}
  i + 1; // expected-warning {{expression result unused}}
  *p; // expected-warning {{expression result unused}}
  p[1]; // expected-warning {{expression result unused}}
  (long)i; // expected-warning {{expression result unused}}
  i ? 1 : 2; // expected-warning {{expression result unused}}
  i == 1;
  // expected-warning@-1 {{equality comparison result unused}}
  // expected-note@-2 {{use '=' to turn this equality comparison into an assignment}}
  i != 1;
  // expected-warning@-1 {{inequality comparison result unused}}
  // expected-note@-2 {{use '|=' to turn this inequality comparison into an or-assignment}}
  i < 1; // expected-warning {{relational comparison result unused}}
  use((i, 1)); // expected-warning {{left operand of comma operator has no effect}}
  important(); // expected-warning {{ignoring return value of function declared with 'warn_unused_result' attribute}}
  harmless(); // expected-warning {{ignoring return value of function declared with pure attribute}}
  ({ i + 1; }); // expected-warning {{expression result unused}}
  i = i; // expected-warning {{explicitly assigning value of variable of type 'int' to itself}}
}

void precedence(int a, int b, int c) {
  use(a & b == c);
  // expected-warning@-1 {{& has lower precedence than ==; == will be evaluated first}}
  // expected-note@-2 {{place parentheses around the '==' expression to silence this warning}}
  // expected-note@-3 {{place parentheses around the & expression to evaluate it first}}
  use(a && b || c);
  // expected-warning@-1 {{'&&' within '||'}}
  // expected-note@-2 {{place parentheses around the '&&' expression to silence this warning}}
  use(a | b & c);
  // expected-warning@-1 {{'&' within '|'}}
  // expected-note@-2 {{place parentheses around the '&' expression to silence this warning}}
  use(a << b + c);
  // expected-warning@-1 {{operator '<<' has lower precedence than '+'; '+' will be evaluated first}}
  // expected-note@-2 {{place parentheses around the '+' expression to silence this warning}}
  use(!a == b);
  // expected-warning@-1 {{logical not is only applied to the left hand side of this comparison}}
  // expected-note@-2 {{add parentheses after the '!' to evaluate the comparison first}}
  // expected-note@-3 {{add parentheses around left hand side expression to silence this warning}}
  use(a + (b == c) ? 1 : 2);
  // expected-warning@-1 {{operator '?:' has lower precedence than '+'; '+' will be evaluated first}}
  // expected-note@-2 {{place parentheses around the '+' expression to silence this warning}}
  // expected-note@-3 {{place parentheses around the '?:' expression to evaluate it first}}
  if (a = b) {}
  // expected-warning@-1 {{using the result of an assignment as a condition without parentheses}}
  // expected-note@-2 {{place parentheses around the assignment to silence this warning}}
  // expected-note@-3 {{use '==' to turn this assignment into an equality comparison}}
  if ((a == b)) {}
  // expected-warning@-1 {{equality comparison with extraneous parentheses}}
  // expected-note@-2 {{remove extraneous parentheses around the comparison to silence this warning}}
  // expected-note@-3 {{use '=' to turn this equality comparison into an assignment}}
}

void comparisons(int i, unsigned u, unsigned long ul, unsigned char byte, char *text, struct s s) {
  use(i < u); // expected-warning {{comparison of integers of different signs: 'int' and 'unsigned int'}}
  use(ul == i); // expected-warning {{comparison of integers of different signs: 'unsigned long' and 'int'}}
  use(i + 1 > ul); // expected-warning {{comparison of integers of different signs: 'int' and 'unsigned long'}}
  use(byte == 256); // expected-warning {{result of comparison of constant 256 with expression of type 'unsigned char' is always false}}
  use(i == i); // expected-warning {{self-comparison always evaluates to true}}
  use(text == "abc"); // expected-warning {{result of comparison against a string literal is unspecified (use an explicit string comparison function instead)}}
  use(s.array == 0); // expected-warning {{comparison of array 's.array' equal to a null pointer is always false}}
  use(&i != 0); // expected-warning {{comparison of address of 'i' not equal to a null pointer is always true}}
  use(!s.array); // expected-warning {{address of array 's.array' will always evaluate to 'true'}}
  if (comparisons) {}
  // expected-warning@-1 {{address of function 'comparisons' will always evaluate to 'true'}}
  // expected-note@-2 {{prefix with the address-of operator to silence this warning}}
  if (&i) {} // expected-warning {{address of 'i' will always evaluate to 'true'}}
}

void values(int i, struct s s, struct wire *w) {
  int local[2] = {0}; // expected-note 2 {{array 'local' declared here}}
  use(i << 32); // expected-warning {{shift count >= width of type}}
  use(i >> -1); // expected-warning {{shift count is negative}}
  use(3 << 31); // expected-warning {{signed shift result (0x180000000) requires 34 bits to represent, but 'int' only has 32 bits}}
  use(-1 << 1); // expected-warning {{shifting a negative signed value is undefined}}
  use(i / 0); // expected-warning {{division by zero is undefined}}
  i %= 0; // expected-warning {{remainder by zero is undefined}}
  i = 2147483647 + 1; // expected-warning {{overflow in expression; result is -2'147'483'648 with type 'int'}}
  unsigned char byte = 256; // expected-warning {{implicit conversion from 'int' to 'unsigned char' changes value from 256 to 0}}
  i = 0x100000000; // expected-warning {{implicit conversion from 'long' to 'int' changes value from 4294967296 to 0}}
  i = 1.5; // expected-warning {{implicit conversion from 'double' to 'int' changes value from 1.5 to 1}}
  s.small = 9; // expected-warning {{implicit truncation from 'int' to bit-field changes value from 9 to 1}}
  s.flag = 1; // expected-warning {{implicit truncation from 'int' to a one-bit wide bit-field changes value from 1 to -1}}
  s.narrow = 16; // expected-warning {{implicit truncation from 'int' to bit-field changes value from 16 to 0}}
  local[2] = 1; // expected-warning {{array index 2 is past the end of the array (that has type 'int[2]')}}
  use(local[-1]); // expected-warning {{array index -1 is before the beginning of the array}}
  use(s.array[2]); // expected-warning {{array index 2 is past the end of the array (that has type 'int[2]')}}
  fill(&w->length); // expected-warning {{taking address of packed member 'length' of class or structure 'wire' may result in an unaligned pointer value}}
  __builtin_memset(local, 0, 9); // expected-warning {{'memset' will always overflow; destination buffer has size 8, but size argument is 9}}
}

int no_inner_braces[2][2] = {1, 2, 3, 4}; // expected-warning 2 {{suggest braces around initialization of subobject}}
struct point half = {1}; // expected-warning {{missing field 'y' initializer}}
struct { char name[3]; } unterminated = {"abc"}; // expected-warning {{initializer-string for character array is too long, array size is 3 but initializer has size 4 (including the null terminating character); did you mean to use the 'nonstring' attribute?}}
