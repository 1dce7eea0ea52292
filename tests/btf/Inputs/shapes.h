#ifndef __VMLINUX_H__
#define __VMLINUX_H__

#ifndef BPF_NO_PRESERVE_ACCESS_INDEX
#pragma clang attribute push (__attribute__((preserve_access_index)), apply_to = record)
#endif

#ifndef __ksym
#define __ksym __attribute__((section(".ksyms")))
#endif

#ifndef __weak
#define __weak __attribute__((weak))
#endif

#ifndef __bpf_fastcall
#if __has_attribute(bpf_fastcall)
#define __bpf_fastcall __attribute__((bpf_fastcall))
#else
#define __bpf_fastcall
#endif
#endif

enum negative {
	BELOW = -1,
};

enum small {
	TINY = 1,
} __attribute__((mode(byte)));

enum wide {
	HUGE = 1099511627776ULL,
};

struct holes {
	char a;
	long: 64;
	long: 64;
	long: 64;
	int b;
	unsigned int c: 3;
	char: 5;
	char: 1;
	unsigned int d: 2;
	char e;
	long: 64;
	long: 64;
	long: 64;
};

struct opaque;

struct ring;

typedef struct ring ring_t;

typedef int (*handler_t)(ring_t *, const char *, ...);

struct wire {
	char kind;
	long length;
} __attribute__((packed));

struct ring {
	ring_t *next;
	struct opaque *data;
	handler_t handlers[2][3];
	volatile const int * const * restrict deep;
	int (*row)[4];
	void (* (*factory)(void))(int);
	char __attribute__((btf_type_tag("user"))) *name;
	union {
		struct holes holes;
		struct {
			enum {
				RED = 0,
				GREEN = 1,
			} color;
			enum small small;
		} in;
	};
	struct wire wire;
	enum wide wide;
	enum negative negative;
	struct {} empty;
	double tail[0];
};


/* BPF kfuncs */
#ifndef BPF_NO_KFUNC_PROTOTYPES
#endif

#ifndef BPF_NO_PRESERVE_ACCESS_INDEX
#pragma clang attribute pop
#endif

#endif /* __VMLINUX_H__ */
