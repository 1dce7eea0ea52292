# ruff: noqa: E501
"""The macros in which programs are written: once for BPF, and once for the host."""

# A program's memory has three of `outer`, three of `inner` and a `list`, at these offsets.
OFFSETS = {"outer": 0, "inner": 768, "list": 896}
MEMORY_BYTES = 1152

_SHARED = """
#define APART static __attribute__((noinline, unused))
#define INLINE static inline __attribute__((always_inline, unused))
#define GLOBAL __attribute__((noinline))
#define ALIGNED __attribute__((aligned(8)))
#define SEE(value) (h = h * 31 + (unsigned)(value))
#define FENCE asm volatile("" ::: "memory")
"""

BPF = f"""{_SHARED}
#define CORE __attribute__((preserve_access_index))
#define SEC(name) __attribute__((section(name), used))
#define PROGRAM(name) SEC("tc") int name(unsigned *context)
#define HELPER(number, result, ...) ((result (*)(__VA_ARGS__))number)
#define PACKET (char *)(long)context[19]; if (base + {MEMORY_BYTES} > (char *)(long)context[20]) return -1
#define MEMORY(name) (char *)name
#define FILL(to, size, offset) HELPER(26, long, void *, int, void *, int)(context, offset, to, size)
#define PROBE(to, size, from) HELPER(113, long, void *, int, const void *)(to, size, from)
#define MAP_OF(name, kind, K, V) struct {{ int (*type)[kind], (*max_entries)[2]; K *key; V *value; }} name SEC(".maps")
#define ARRAY(name, V) MAP_OF(name, 2, int, V)
#define LOOKUP(map, index) HELPER(1, void *, void *, void *)(&map, &(int){{index}})
#define UPDATE(map, index, value) HELPER(2, long, void *, void *, void *, long)(&map, &(int){{index}}, value, 0)
#define SET(name, K) MAP_OF(name, 1, K, int)
#define ADD(map, key) HELPER(2, long, void *, void *, void *, long)(&map, key, &(int){{1}}, 0)
#define HAS(map, key) !!HELPER(1, void *, void *, void *)(&map, key)
#define RING(name) struct {{ int (*type)[27], (*max_entries)[4096]; }} name SEC(".maps")
#define RESERVE(ring, size) HELPER(131, void *, void *, long, long)(&ring, size, 0)
#define SUBMIT(event) HELPER(132, void, void *, long)(event, 1)
#define LOOP(count, callback, with) HELPER(181, long, int, void *, void *, long)(count, callback, with, 0)
#define FOR_EACH(map, callback, with) HELPER(164, long, void *, void *, void *, long)(&map, callback, with, 0)
#define EXISTS(member) __builtin_preserve_field_info(member, 2)
#define OFFSET(type, member) __builtin_preserve_field_info(((type *)0)->member, 0)
#define KERNEL_SIZE(type) __builtin_preserve_type_info(*(type *)0, 1)
#define IF_PRESENT(...) __VA_ARGS__
#define NEXT(member, ...) __VA_ARGS__,
"""
SETTINGS = 'char terms[] SEC("license") = "GPL";\nconst volatile int has_optional = 1, one = 1;\n'

HOST = f"""{_SHARED}
#define PROGRAM(name) int name(char *packet, char *memory)
#define PACKET packet
#define MEMORY(name) memory
#define FILL(to, size, offset) __builtin_memcpy(to, packet + offset, size)
#define PROBE(to, size, from) __builtin_memcpy(to, from, size)
#define ARRAY(name, V) V name[2]
#define LOOKUP(map, index) (void *)&map[index]
#define UPDATE(map, index, value) __builtin_memcpy(&map[index], value, sizeof *map)
#define SET(name, K) K name
#define ADD(map, key) __builtin_memcpy(&map, key, sizeof map)
#define HAS(map, key) !__builtin_memcmp(&map, key, sizeof map)
#define RING(name)
#define RESERVE(ring, size) __builtin_alloca(size)
#define SUBMIT(event)
#define LOOP(count, callback, with) for (int n = 0; n < count; n++) callback(n, with)
#define FOR_EACH(map, callback, with) for (int n = 0; n < 2; n++) callback(0, &n, &map[n], with)
#define EXISTS(member) has_optional
#define OFFSET(type, member) __builtin_offsetof(type, member)
#define KERNEL_SIZE(type) sizeof(type)
#define NEXT(member, ...) .member = __VA_ARGS__,
#define one 1
"""


def host_settings(has_optional):
    return f"""
#undef IF_PRESENT
#undef has_optional
#define IF_PRESENT(...) {"__VA_ARGS__" if has_optional else ""}
#define has_optional {has_optional:d}
"""
