/* Stands in for libbpf, under its own prototypes. It loads nothing, and echoes the object as an event. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>

/* Handles do not fit in 32 bits, so one that is passed as an int is noticed. */
#define HANDLE(n) ((void *)((1UL << 40) + (n)))
#define REQUIRE(condition, failure) if (!(condition)) return errno = EINVAL, failure

static char object[64];
static size_t size;
static int loaded, attached, polls;
static ring_buffer_sample_fn receive;

struct bpf_object *bpf_object__open_mem(const void *data, size_t n, const struct bpf_object_open_opts *options)
{
	REQUIRE(n >= 4 && n <= sizeof(object) && !memcmp(data, "\177ELF", 4) && !options, NULL);
	memcpy(object, data, size = n);
	return HANDLE(1);
}

int bpf_object__load(struct bpf_object *opened)
{
	REQUIRE(opened == HANDLE(1), -EINVAL);
	loaded = 1;
	return 0;
}

struct bpf_program *bpf_object__find_program_by_name(const struct bpf_object *opened, const char *name)
{
	REQUIRE(opened == HANDLE(1) && !strcmp(name, "on_exec"), NULL);
	return HANDLE(2);
}

struct bpf_link *bpf_program__attach(const struct bpf_program *program)
{
	REQUIRE(loaded && program == HANDLE(2), NULL);
	attached = 1;
	return HANDLE(3);
}

int bpf_object__find_map_fd_by_name(const struct bpf_object *opened, const char *name)
{
	REQUIRE(loaded && opened == HANDLE(1) && !strcmp(name, "events"), -EINVAL);
	return 7;
}

struct ring_buffer *ring_buffer__new(int map, ring_buffer_sample_fn handler, void *context, const struct ring_buffer_opts *options)
{
	REQUIRE(map == 7 && !options, NULL);
	receive = handler;
	return HANDLE(4);
}

/* A signal, then an event, then a failure that ends the run. */
int ring_buffer__poll(struct ring_buffer *ring, int timeout)
{
	REQUIRE(attached && ring == HANDLE(4) && timeout == -1, -EINVAL);
	if (++polls == 2)
		return receive(NULL, object, size) == 0;
	errno = polls == 1 ? EINTR : EIO;
	return -errno;
}
