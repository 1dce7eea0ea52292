// From v4 on, LLVM takes a private array of addresses for a jump table.
// RUN: %cfront -O2 -mcpu=v4 -c %s -o %t

long first_letter(int i) { const char *names[3] = { "a", "b", "c" }; return *names[i]; }
