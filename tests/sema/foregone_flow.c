// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wall -Wno-tautological-compare %s
// Ways that cannot be taken, and array bounds, as the warnings on flow see them.

enum { LOW = 1, HIGH = 2 };
int negation(int a) { int x; if (a || !a) x = 1; return x; }
int mask(int a) { int x; if (a | 4) x = 1; return x; }
int masked(int a) { int x; if ((a & 4) != 1) x = 1; return x; }
int overlap(int a) { int x; if (a != LOW || HIGH != a) x = 1; return x; }
int apart(int a) { int x; if (a < 0 && 5 < a) return 0; else x = 1; return x; }
int ending(int a) { if (a > 1 || a < 3) return 1; }

int gap(int a) {
  if (a > 3 || a < 3) return 1;
} // expected-warning {{does not return a value in all control paths}}

int set_in_bound(int a) { int x; int row[x = a]; row[0] = x; return row[0]; }
int set_in_typedef(int a) { int x; typedef int row[x = a]; return x + sizeof(row); }
int set_in_sizeof(int a) { int x; int size = sizeof(int[x = a]); return size + x; }
int read_in_bound(void) {
  int x;      // expected-note {{initialize the variable 'x'}}
  int row[x]; // expected-warning {{variable 'x' is uninitialized when used here}}
  return sizeof row;
}
