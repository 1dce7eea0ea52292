// RUN: %cfront -fsyntax-only -Xclang -verify %s

void nowhere(void) __attribute__((alias("absent"))); // expected-error {{alias must point to a defined variable or function}}
void circle(void) __attribute__((alias("circle"))); // expected-error {{alias definition is part of a cycle}}
void taken(void) {}
void renamed(void) asm("taken");
void renamed(void) {} // expected-error {{definition with same mangled name 'taken' as another definition}}
