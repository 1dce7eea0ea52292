/* Right: 8 from either loader. The kernel lacks the type, and its member is behind a guard. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
#ifdef TARGET
struct other { int a; } keep;
#else
struct option { int kind, value; } CORE;
long raw[4] = { 1 };
RUN(a) {
	struct option *first = (void *)raw;
	int value = __builtin_preserve_field_info(first->value, 2) ? first->value : 0;
	return (char *)(first + 1) - (char *)raw + value;
}
#endif
