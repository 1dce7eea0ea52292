/* The guest's first process: loads and runs the BPF objects that kernel.py sends it.
 *
 * A "blob" is a 32-bit length and that many bytes. A job is one blob of blobs: the name of a
 * step in `steps`, its arguments, the next step, and so on. The reply has the same shape. Each
 * job runs in a child process, so that its programs, maps and links end with it.
 */
#define _GNU_SOURCE
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct blob {
	char *data; /* followed by a zero byte, so it is also a string */
	uint32_t size;
};

static FILE *request, *reply;
static struct bpf_object *object;

static struct blob read_blob(FILE *from)
{
	struct blob blob = {0};

	if (fread(&blob.size, sizeof blob.size, 1, from) == 1) {
		blob.data = calloc(1, blob.size + 1);
		fread(blob.data, 1, blob.size, from);
	}
	return blob;
}

static void write_blob(FILE *to, const void *data, uint32_t size)
{
	fwrite(&size, sizeof size, 1, to);
	fwrite(data, 1, size, to);
	fflush(to);
}

static struct blob argument(void) { return read_blob(request); }
static void send(const void *data, uint32_t size) { write_blob(reply, data, size); }
static void send_text(const char *text) { send(text, strlen(text)); }

/* Ends the job with an error unless the step went well. */
static void require(bool ok, const char *what, const char *name)
{
	char *text;

	if (ok)
		return;
	asprintf(&text, "cannot %s %s: %m", what, name);
	send_text("error");
	send_text(text);
	exit(0);
}

static int send_log(enum libbpf_print_level level, const char *format, va_list arguments)
{
	char *text;

	/* The verifier's log of a program that loads is among libbpf's debug messages. */
	if (level == LIBBPF_DEBUG && !strstr(format, "PROG LOAD LOG"))
		return 0;
	vasprintf(&text, format, arguments);
	send_text("log");
	send_text(text);
	free(text);
	return 0;
}

static struct bpf_program *program_named(const char *name)
{
	struct bpf_program *program = bpf_object__find_program_by_name(object, name);

	require(program, "find program", name);
	return program;
}

static struct bpf_map *map_named(const char *name)
{
	struct bpf_map *map = bpf_object__find_map_by_name(object, name);

	require(map, "find map", name);
	return map;
}

/* Calls `visit` for each variable in the data section behind an array map. */
static void visit_globals(struct bpf_map *map, char *data,
			  void (*visit)(const char *name, char *value, uint32_t size))
{
	const struct btf *btf = bpf_object__btf(object);
	const struct btf_type *section = btf__type_by_id(btf, bpf_map__btf_value_type_id(map));

	for (int i = 0; i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *place = btf_var_secinfos(section) + i;
		const struct btf_type *variable = btf__type_by_id(btf, place->type);

		visit(btf__name_by_offset(btf, variable->name_off), data + place->offset,
		      place->size);
	}
}

static bool holds_globals(const struct bpf_map *map)
{
	return bpf_map__is_internal(map) && bpf_map__btf_value_type_id(map);
}

/* open OBJECT TARGET_BTF LOG_LEVEL */
static void step_open(void)
{
	struct blob elf = argument(), target = argument(), log_level = argument();
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "job",
		    .kernel_log_level = atoi(log_level.data));

	if (target.size) {
		FILE *file = fopen("/target.btf", "w");

		fwrite(target.data, 1, target.size, file);
		fclose(file);
		options.btf_custom_path = "/target.btf";
	}
	object = bpf_object__open_mem(elf.data, elf.size, &options);
	if (!object)
		exit(0);
}

/* restrict */
static void step_restrict(void)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[2] = {0};

	sets[0].effective = sets[0].permitted = CAP_TO_MASK(CAP_NET_ADMIN);
	sets[1].effective = sets[1].permitted = CAP_TO_MASK(CAP_BPF);
	require(!syscall(SYS_capset, &header, sets), "drop", "capabilities");
}

/* only PROGRAM */
static void step_only(void)
{
	struct bpf_program *wanted = program_named(argument().data), *program;

	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, program == wanted);
}

static struct blob setting_name, setting_value;
static bool setting_done;

static void set_global(const char *name, char *value, uint32_t size)
{
	if (strcmp(name, setting_name.data) == 0 && setting_value.size <= size) {
		memcpy(value, setting_value.data, setting_value.size);
		setting_done = true;
	}
}

/* set VARIABLE VALUE */
static void step_set(void)
{
	struct bpf_map *map;
	size_t size;

	setting_name = argument();
	setting_value = argument();
	setting_done = false;
	bpf_object__for_each_map(map, object)
		if (holds_globals(map))
			visit_globals(map, (char *)bpf_map__initial_value(map, &size), set_global);
	errno = EINVAL;
	require(setting_done, "set variable", setting_name.data);
}

/* load */
static void step_load(void)
{
	if (bpf_object__load(object))
		exit(0);
	send_text("loaded");
}

/* update MAP KEY VALUE */
static void step_update(void)
{
	struct blob name = argument(), key = argument(), value = argument();

	require(!bpf_map__update_elem(map_named(name.data), key.data, key.size, value.data,
				      value.size, BPF_ANY),
		"update map", name.data);
}

/* run PROGRAM PACKET CONTEXT */
static void step_run(void)
{
	static char blank_packet[64], packet_out[1 << 16];
	struct blob name = argument(), packet = argument(), context = argument();
	struct bpf_program *program = program_named(name.data);
	enum bpf_prog_type type = bpf_program__type(program);
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = context.size ? context.data : NULL,
		    .ctx_size_in = context.size);

	if (type != BPF_PROG_TYPE_SYSCALL && type != BPF_PROG_TYPE_RAW_TRACEPOINT &&
	    type != BPF_PROG_TYPE_TRACING) {
		run.data_in = packet.size ? packet.data : blank_packet;
		run.data_size_in = packet.size ? packet.size : sizeof blank_packet;
		run.data_out = packet_out;
		run.data_size_out = sizeof packet_out;
	}
	require(!bpf_prog_test_run_opts(bpf_program__fd(program), &run), "run", name.data);
	send_text("run");
	send(&run.retval, sizeof run.retval);
	send(packet_out, run.data_size_out);
	send(context.data, context.size); /* a syscall program changes it in place */
}

/* attach */
static void step_attach(void)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, object)
		if (bpf_program__autoload(program))
			require(bpf_program__attach(program), "attach", bpf_program__name(program));
}

/* shell COMMAND */
static void step_shell(void)
{
	static char chunk[1 << 16];
	struct blob command = argument();
	FILE *output = popen(command.data, "r");
	size_t size;

	while ((size = fread(chunk, 1, sizeof chunk, output))) {
		send_text("output");
		send(chunk, size);
	}
	errno = ECANCELED;
	require(pclose(output) == 0, "finish", command.data);
}

/* dump MAP */
static void step_dump(void)
{
	struct blob name = argument();
	struct bpf_map *map = map_named(name.data);
	uint32_t key_size = bpf_map__key_size(map), value_size = bpf_map__value_size(map);
	/* The guest has one CPU, so a per-CPU value is one value, padded to 8 bytes. */
	char *key = malloc(key_size), *value = malloc(value_size + 8), *previous = NULL;

	for (; !bpf_map_get_next_key(bpf_map__fd(map), previous, key); previous = key) {
		require(!bpf_map_lookup_elem(bpf_map__fd(map), key, value), "read map", name.data);
		send_text("entry");
		send_text(name.data);
		send(key, key_size);
		send(value, value_size);
	}
}

static void send_global(const char *name, char *value, uint32_t size)
{
	send_text("global");
	send_text(name);
	send(value, size);
}

static int send_event(void *unused, void *data, size_t size)
{
	send_text("event");
	send(data, size);
	return 0;
}

/* collect: every global variable, and the events of every ring buffer */
static void step_collect(void)
{
	struct bpf_map *map;

	bpf_object__for_each_map(map, object) {
		int fd = bpf_map__fd(map), first = 0;

		if (bpf_map__type(map) == BPF_MAP_TYPE_RINGBUF) {
			struct ring_buffer *ring = ring_buffer__new(fd, send_event, NULL, NULL);

			require(ring && ring_buffer__consume(ring) >= 0, "drain", bpf_map__name(map));
		} else if (holds_globals(map)) {
			char *data = malloc(bpf_map__value_size(map));

			require(!bpf_map_lookup_elem(fd, &first, data), "read", bpf_map__name(map));
			visit_globals(map, data, send_global);
		}
	}
}

static const struct step {
	const char *name;
	void (*perform)(void);
} steps[] = {
	{"open", step_open},	 {"only", step_only},	    {"set", step_set},
	{"load", step_load},	 {"update", step_update},   {"run", step_run},
	{"attach", step_attach}, {"shell", step_shell},	    {"dump", step_dump},
	{"collect", step_collect}, {"restrict", step_restrict},
};

static void perform_job(struct blob job)
{
	struct blob name;

	/* Maps that one job pins must not be found by the next. */
	unshare(CLONE_NEWNS);
	mount("bpf", "/sys/fs/bpf", "bpf", 0, NULL);
	request = fmemopen(job.data, job.size, "r");
	while ((name = argument()).data)
		for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
			if (strcmp(name.data, steps[i].name) == 0)
				steps[i].perform();
	exit(0);
}

static void serve(struct blob job, FILE *to_host)
{
	int status;
	long size;
	char *data;

	reply = fdopen(memfd_create("reply", 0), "w+");
	if (fork() == 0)
		perform_job(job);
	wait(&status);
	fseek(reply, 0, SEEK_END);
	if (status) {
		send_text("error");
		send_text("the loader crashed");
	}
	size = ftell(reply);
	data = malloc(size);
	pread(fileno(reply), data, size, 0);
	write_blob(to_host, data, size);
	free(data);
	fclose(reply);
}

int main(int argc, char **argv)
{
	int port;
	FILE *from_host, *to_host;
	struct blob job;

	/* The port appears a moment after its driver starts. */
	while ((port = open(argv[1], O_RDWR | O_CLOEXEC)) < 0)
		usleep(10000);
	from_host = fdopen(port, "r");
	to_host = fdopen(port, "w");
	libbpf_set_print(send_log);
	write_blob(to_host, "", 0);
	while ((job = read_blob(from_host)).data) {
		serve(job, to_host);
		free(job.data);
	}
	return reboot(RB_POWER_OFF);
}
