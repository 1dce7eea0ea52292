/* A little of everything that a check follows. With -DKERNEL, a target that differs from it. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
enum state { IDLE, BUSY };
typedef int (*hook_t)(void *, int);
struct task {
#ifdef KERNEL
	long first;
#else
	int old;
#endif
	union {
		struct {
			unsigned ids[2][2];
		} in;
	};
	int bits : 5;
	enum state state;
	hook_t hook;
} task;
#pragma clang attribute pop

extern void kfunc(struct task *) __attribute__((section(".ksyms"), weak));
extern int ksym __attribute__((section(".ksyms"), weak));
extern int CONFIG_X __attribute__((section(".kconfig")));
const volatile int option = 0;
static long (*const loop)(int, void *, void *, long) = (void *)181;

static __attribute__((noinline)) int step(int index, struct task **context)
{
	return __builtin_preserve_field_info((*context)->bits, 4) + (*context)->in.ids[1][1] + index;
}

__attribute__((section("tc"))) int program(struct task *t)
{
	long sum = __builtin_preserve_enum_value(*(enum state *)BUSY, 1);
	sum += __builtin_preserve_type_info(*t, 2) + __builtin_preserve_type_info(*(hook_t *)0, 0);
	loop(4, step, &t, 0);
	for (int i = 0; i < t->state; i++)
		sum += step(i, &t);
	if (kfunc && &ksym)
		kfunc(t), sum += ksym;
#ifndef KERNEL
	if (__builtin_preserve_field_info(t->old, 2) || option || CONFIG_X)
		sum += t->old;
#endif
	return sum;
}
