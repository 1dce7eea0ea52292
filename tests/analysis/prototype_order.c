// A function with a prototype is emitted after those that only static functions call, which
// decides the numbers in the names of static locals.
// RUN: %cfront -target bpf -g -S -emit-llvm %s -o - | FileCheck %s

#define SAY(text) ({ static const char fmt[] = text; say(fmt); })
void say(const char *);

static void announced(void);
static void unused(void);
static void plain(void) { SAY("a"); SAY("b"); }
static void announced(void) { SAY("c"); SAY("d"); }
static void unused(void) { SAY("e"); SAY("f"); }
static void caller(void) { announced(); plain(); }

void program(void) { caller(); }

// CHECK-NOT: @unused
// CHECK: @plain.fmt.1 =
// CHECK: @announced.fmt.2 =
