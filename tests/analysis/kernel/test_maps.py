"""Map definitions, and the key and value pointers that are used with them."""

import pytest
from support.mistakes import (
    MISRUNS,
    assert_kernel_agrees,
    assert_reported,
    each,
    edited,
    mistakes,
    warnings,
)

DEFINITIONS = """
struct inner { __uint(type, ARRAY); __uint(max_entries, 1); __type(key, u32); __type(value, u8); };
struct { __uint(type, HASH); __uint(max_entries, 8); __type(key, u16); u64 *value; } a SEC(".maps");
struct { __uint(type, RINGBUF); __uint(max_entries, 4096); } b SEC(".maps");
struct {
    __uint(type, LPM_TRIE); __uint(map_flags, 1); __uint(max_entries, 2); u64 *key; u8 *value;
} c SEC(".maps");
struct { __uint(type, TASK_STORAGE); int *key, *value; __uint(map_flags, 0 + 1); } d SEC(".maps");
struct {
    __uint(type, STACK_TRACE); __uint(max_entries, 3); int *key; __uint(value_size, 16);
} e SEC(".maps");
struct {
    __uint(type, ARRAY_OF_MAPS); __uint(max_entries, 4); int *key; __array(values, struct inner);
} f SEC(".maps");
struct {
    __uint(type, PERF_EVENT_ARRAY); __uint(key_size, 4); __uint(value_size, 4);
} g SEC(".maps");
SEC("tc") int run(void *skb) { u16 key = 0; return !lookup(&a, &key); }
"""
POINTERS = """
struct flow { u32 from, to; };
struct { __uint(type, HASH); __uint(max_entries, 8); u64 *key, *value; } ids SEC(".maps");
struct {
    __uint(type, HASH); __uint(max_entries, 8); struct flow *key; u32 *value;
} flows SEC(".maps");
struct { u32 low, high; } both = {7, 1};
SEC("tc") int run(void *skb)
{
    u64 key = 7, big = 77ULL << 32 | 5;
    struct flow flow = {1, 2};
    u32 n = 9;
    update(&ids, &key, &big, 0);
    update(&flows, &flow, &n, 0);
    u64 *found = lookup(&ids, &key);
    u32 *count = lookup(&flows, &flow);
    return (found ? (u64)*found >> 32 : 2) + (count ? *count : 100);
}
"""
CASES = [
    *mistakes(
        DEFINITIONS,
        "bpf-map",
        ("max_entries, 8", "max_entrys, 8", "attribute 'max_entrys'; did you mean 'max_entries'?"),
        ("map_flags, 1", "flags, 1", "did you mean 'map_flags'?"),
        ("__uint(type, HASH); ", "", "map 'a' has no 'type'"),
        ("__uint(max_entries, 8)", "int max_entries", "as __uint(max_entries, NUMBER)"),
        ("u64 *value", "u64 value", "must be written as __type(value"),
        ("u64 *value", "struct unseen *value", "must be written as __type(value"),
        ("u64 *value", "u64 *value; __uint(value_size, 4)", "'value_size' is 4, but"),
        ("__type(key, u32)", "__type(key, u64)", "key of a BPF_MAP_TYPE_ARRAY must have 4 bytes"),
        ("value_size, 4", "value_size, 8", "must have 4 bytes, not 8"),
        ("value_size, 16", "value_size, 12", "a multiple of 8 bytes"),
        ("u64 *key", "u32 *key", "5 to 260 bytes"),
        ("4096);", "4096); __uint(value_size, 8);", "BPF_MAP_TYPE_RINGBUF takes no value"),
        ("__uint(map_flags, 1); ", "", "needs __uint(map_flags, BPF_F_NO_PREALLOC)"),
        ("type, HASH)", "type, LRU_HASH); __uint(map_flags, 1)", "takes no BPF_F_NO_PREALLOC"),
        ("type, HASH)", "type, HASH); __uint(map_flags, 1024)", "takes no BPF_F_MMAPABLE"),
        ("type, HASH)", "type, HASH); __uint(map_extra, 3)", "takes no 'map_extra'"),
        ("type, HASH)", "type, HASH); __uint(pinning, 2)", "'pinning' is 2"),
        ("0 + 1);", "1); __uint(max_entries, 9);", "takes no 'max_entries'"),
        ("ARRAY_OF_MAPS", "HASH", "takes no 'values'"),
        (
            "__array(values, struct inner);",
            "struct inner *values[0]; int *value;",
            "must be the last",
        ),
        ('SEC("tc")', 'int h SEC(".maps"); SEC("tc")', "'h' is in '.maps', but is not a struct"),
        ('a SEC(".maps")', "a", "'a' is used as a map, but lacks"),
    ),
    *mistakes(
        POINTERS,
        "bpf-map-pointer",
        (
            "lookup(&ids, &key)",
            "lookup(&ids, &both.low)",
            "key pointer to 'u32' (4 bytes) does not fit map 'ids', whose key is 'u64' (8 bytes)",
            MISRUNS,
        ),
        ("&key, &big", "&key, &n", "value pointer to 'u32' (4 bytes)", MISRUNS),
        ("&flow, &n", "&flow, &big", "value pointer to 'u64' (8 bytes)", MISRUNS),
        ("lookup(&flows, &flow)", "lookup(&flows, &n)", "whose key is 'struct flow'", MISRUNS),
        ("u64 *found", "u32 *found", "value pointer to 'u32' (4 bytes)", MISRUNS),
        ("u32 *count", "u64 *count", "value pointer to 'u64' (8 bytes)"),
    ),
]


@each(CASES)
def test_reported(mistake):
    assert_reported(mistake)


@each(CASES)
def test_kernel_agrees(runner, mistake):
    assert_kernel_agrees(runner, mistake)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("lookup(&flows, &flow)", "lookup(&flows, &flow.from)"),
        ("lookup(&flows, &flow)", "lookup(&flows, &both)"),
        ("lookup(&ids, &key)", "lookup(&ids, (void *)&both.low)"),
        ("lookup(&ids, &key)", "lookup(&ids, (char *)&key)"),
        ("u64 *found = lookup", "u32 *found = (u32 *)lookup"),
        ("u64 *found", "char *found"),
        ("__uint(max_entries, 8); u64 *key, *value;", ""),
        ("type, HASH", "type, 99"),
        (
            "struct { u32 low",
            'struct { __uint(type, RINGBUF); u64 *value; } m SEC(".maps"); struct { u32 low',
        ),
    ],
)
def test_quiet(old, new):
    assert warnings(edited(POINTERS, old, new)) == []


def test_socket_map_is_updated_with_a_socket():
    source = """struct { __uint(type, 15); u32 *key; u64 *value; } sockets SEC(".maps");
    struct bpf_sock { u32 fields[20]; };
    int add(struct bpf_sock *socket, u32 key) { return update(&sockets, &key, socket, 0); }"""
    assert warnings(source) == []
