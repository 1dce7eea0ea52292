// RUN: %clang_cc1 -triple bpf -emit-llvm -o - %s | FileCheck %s
// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -DBROKEN %s

#define OVERLOADED __attribute__((overloadable))
struct node;

OVERLOADED int pick(int);
OVERLOADED int pick(long);
OVERLOADED int pick(const char *);
OVERLOADED int pick(void *);
OVERLOADED int pick(struct node *, const struct node *, struct node *);
int pick(void);

void calls(char c, char *text, int *p, struct node *node)
{
	pick(c); // CHECK: call {{.*}}@_Z4picki(
	pick(1L); // CHECK: call {{.*}}@_Z4pickl(
	pick(text); // CHECK: call {{.*}}@_Z4pickPKc(
	pick(p); // CHECK: call {{.*}}@_Z4pickPv(
	pick(node, node, node); // CHECK: call {{.*}}@_Z4pickP4nodePKS_S0_(
	pick(); // CHECK: call {{.*}}@pick(
}

#ifdef BROKEN
OVERLOADED void two(short); // expected-note 2 {{candidate function}}
OVERLOADED void two(long); // expected-note 2 {{candidate function}}
void (*pointer)(long) = two; // expected-error {{only in a direct call}}

void refused(void)
{
	two(1); // expected-error {{call to 'two' is ambiguous}}
	two(1, 2); // expected-error {{no matching function for call to 'two'}}
}
#endif
