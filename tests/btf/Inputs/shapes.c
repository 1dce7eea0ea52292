/* shapes.h is what bpftool 7.8 writes for this file's BTF. */
#define __user __attribute__((btf_type_tag("user")))

enum { FIRST } first;
enum __attribute__((packed)) small { TINY = 1 };
enum wide { HUGE = 1ULL << 40 };
enum negative { BELOW = -1 };

struct holes {
	char a;
	int b __attribute__((aligned(32)));
	unsigned c : 3, : 6, d : 2;
	short : 0;
	char e;
};

struct __attribute__((packed)) wire {
	char kind;
	long length;
};

struct opaque;
typedef struct ring ring_t;
typedef int (*handler_t)(ring_t *, const char *, ...);

struct ring {
	ring_t *next;
	struct opaque *data;
	handler_t handlers[2][3];
	const volatile int *const *restrict deep;
	int (*row)[4];
	void (*(*factory)(void))(int);
	char __user *name;
	union {
		struct holes holes;
		struct {
			enum { RED, GREEN } color;
			enum small small;
		} in;
	};
	struct wire wire;
	enum wide wide;
	enum negative negative;
	struct {} empty;
	double tail[];
} ring;
