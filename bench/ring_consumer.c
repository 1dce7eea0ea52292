/* ring_buffer.py's yardstick. Usage: ring_consumer OBJECT COUNT. Prints its records and seconds. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <stdlib.h>
#include <time.h>

static unsigned in_order;

static int on_record(void *unused, void *record, size_t size)
{
	in_order += *(unsigned *)record == in_order;
	return 0;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	char packet[64] = {0};
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = packet, .data_size_in = sizeof packet,
		    .repeat = atoi(argv[2]));
	struct bpf_object *object = bpf_object__open(argv[1]);

	if (!object || bpf_object__load(object) ||
	    bpf_prog_test_run_opts(bpf_program__fd(bpf_object__next_program(object, NULL)), &run))
		return 1;

	double start = now();
	int map = bpf_object__find_map_fd_by_name(object, "ring");

	ring_buffer__consume(ring_buffer__new(map, on_record, NULL, NULL));
	printf("%u %f\n", in_order, now() - start);
	return 0;
}
