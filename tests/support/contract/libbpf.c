// Loads and runs programs with libbpf. loaders.py describes the input and the output.
//
// libbpf gives up an object at its first refused program. So each program is loaded from the hook
// that libbpf calls with the relocated code, and libbpf is left an empty one to load.
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATISTICS = 4, MOST_PROGRAMS = 100 };

struct text { unsigned size; char *data; };
static struct run { struct text name, packet; char outcome[16], log[2048]; } runs[MOST_PROGRAMS];
static int run_count;
static char warning[1024];

static struct text receive(void) {
	struct text text;
	if (fread(&text.size, sizeof text.size, 1, stdin) != 1)
		exit(0);
	text.data = calloc(text.size + 1, 1);
	fread(text.data, 1, text.size, stdin);
	return text;
}

static void send(const char *text) { fwrite(text, strlen(text) + 1, 1, stdout); }

static int keep_warnings(enum libbpf_print_level level, const char *format, va_list arguments) {
	size_t used = strlen(warning);
	return level == LIBBPF_WARN ? vsnprintf(warning + used, sizeof warning - used, format, arguments) : 0;
}

static struct run *run_of(struct bpf_program *program) {
	for (int n = 0; n < run_count; n++)
		if (!strcmp(runs[n].name.data, bpf_program__name(program)))
			return &runs[n];
	return NULL;
}

static int load_and_run(struct bpf_program *program, struct bpf_prog_load_opts *options, long cookie) {
	static char log[1 << 16];
	struct run *run = run_of(program);
	struct bpf_prog_load_opts logged = *options;
	logged.sz = sizeof logged; // the library may be newer than these headers
	logged.log_level = STATISTICS, logged.log_buf = log, logged.log_size = sizeof log;
	log[0] = 0;
	int fd = bpf_prog_load(BPF_PROG_TYPE_SCHED_CLS, NULL, "GPL", bpf_program__insns(program),
			       bpf_program__insn_cnt(program), &logged);
	snprintf(run->log, sizeof run->log, "%s", log);
	LIBBPF_OPTS(bpf_test_run_opts, test, .data_in = run->packet.data, .data_size_in = run->packet.size);
	if (fd >= 0 && bpf_prog_test_run_opts(fd, &test))
		exit(1);
	sprintf(run->outcome, fd < 0 ? "refused" : "%u", test.retval);
	close(fd);

	struct bpf_insn empty[] = {{.code = BPF_ALU64 | BPF_MOV}, {.code = BPF_JMP | BPF_EXIT}};
	options->func_info = options->line_info = NULL;
	options->func_info_cnt = options->line_info_cnt = 0;
	return bpf_program__set_insns(program, empty, 2);
}

static void set_variable(struct bpf_object *object, const char *name, struct text value) {
	struct btf *btf = bpf_object__btf(object);
	const char *sections[] = {".data", ".rodata"};
	for (int s = 0; s < 2; s++) {
		const struct btf_type *section = btf__type_by_id(btf, btf__find_by_name(btf, sections[s]));
		for (int n = 0; section && n < btf_vlen(section); n++) {
			struct btf_var_secinfo *place = btf_var_secinfos(section) + n;
			if (strcmp(btf__name_by_offset(btf, btf__type_by_id(btf, place->type)->name_off), name))
				continue;
			size_t size;
			struct bpf_map *map = bpf_object__find_map_by_name(object, sections[s]);
			memcpy((char *)bpf_map__initial_value(map, &size) + place->offset, value.data, value.size);
		}
	}
}

static void do_job(void) {
	struct text elf = receive(), btf = receive(), name;
	FILE *target = fopen("/target.btf", "w");
	fwrite(btf.data, 1, btf.size, target);
	fclose(target);
	warning[0] = 0;
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "job", .btf_custom_path = "/target.btf");
	struct bpf_object *object = bpf_object__open_mem(elf.data, elf.size, &options);
	while ((name = receive()).size) {
		struct text value = receive();
		if (object)
			set_variable(object, name.data, value);
	}
	for (run_count = 0; (name = receive()).size; run_count++)
		runs[run_count] = (struct run){name, receive()};
	if (object) {
		struct bpf_program *program;
		bpf_object__for_each_program(program, object)
			bpf_program__set_autoload(program, run_of(program));
		bpf_object__load(object);
		bpf_object__close(object);
	}
	for (int n = 0; n < run_count; n++) {
		send(runs[n].outcome);
		send(runs[n].outcome[0] ? runs[n].log : warning);
	}
}

int main(void) {
	libbpf_set_print(keep_warnings);
	LIBBPF_OPTS(libbpf_prog_handler_opts, handler, .prog_prepare_load_fn = load_and_run);
	libbpf_register_prog_handler("tc", BPF_PROG_TYPE_SCHED_CLS, 0, &handler);
	for (;;)
		do_job();
}
