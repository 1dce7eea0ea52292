/* For programs that check themselves, on the host and in the kernel: `checks` gives the line of
 * the first check that fails, or 0. */
#define CHECK(...) do { if (!(__VA_ARGS__)) return __LINE__; } while (0)
#define RUN(function) do { int line = function(); if (line) return line; } while (0)
/* A value that the optimiser cannot see. */
#define OPAQUE(value) ({ volatile __auto_type opaque_ = (value); opaque_; })
#define TEST static __attribute__((noinline)) int

static int checks(void);

#ifdef __bpf__
__attribute__((section("syscall"), used)) int program(void *context) { return checks(); }
char LICENSE[] __attribute__((section("license"), used)) = "GPL";
#else
int printf(const char *, ...);
int main(void) { printf("%d\n", checks()); }
#endif
