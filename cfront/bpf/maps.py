"""Map types, the attributes that define a map, and the fields that the kernel manages in a value.

Sources: `enum bpf_map_type` and `parse_btf_map_def` of libbpf (July 2026); `map_check_btf`, each
type's `map_alloc_check` and `btf_parse_fields` in Linux 6.12.
"""

from __future__ import annotations

from typing import Final

# `enum bpf_map_type` in order, in lower case and without `BPF_MAP_TYPE_`.
MAP_TYPES: Final = """
    unspec hash array prog_array perf_event_array percpu_hash percpu_array stack_trace cgroup_array
    lru_hash lru_percpu_hash lpm_trie array_of_maps hash_of_maps devmap sockmap cpumap xskmap
    sockhash cgroup_storage reuseport_sockarray percpu_cgroup_storage queue stack sk_storage
    devmap_hash struct_ops ringbuf inode_storage task_storage bloom_filter user_ringbuf
    cgrp_storage arena insn_array rhash
""".split()
LAST_IN_6_12: Final = 33  # the tables below say nothing of later types

# The members of a map's definition. The numbers are written with `__uint`, the types with `__type`.
NUMBER_ATTRIBUTES: Final = (
    "type", "max_entries", "map_flags", "numa_node", "key_size", "value_size", "pinning",
    "map_extra",
)  # fmt: skip
TYPE_ATTRIBUTES: Final = ("key", "value")
ATTRIBUTES: Final = (*NUMBER_ATTRIBUTES, *TYPE_ATTRIBUTES, "values")
TAKE_VALUES: Final = ("array_of_maps", "hash_of_maps", "prog_array")
TAKE_SOCKETS: Final = ("sockmap", "sockhash")  # a program updates them with a socket, not a value
TAKE_EXTRA: Final = ("bloom_filter", "arena")

_ARRAYS: Final = (
    "array", "percpu_array", "prog_array", "perf_event_array", "cgroup_array", "array_of_maps",
    "reuseport_sockarray",
)  # fmt: skip
_REDIRECTS: Final = ("devmap", "devmap_hash", "cpumap", "xskmap", "sockmap")
_CGROUP_STORAGE: Final = ("cgroup_storage", "percpu_cgroup_storage")
_LOCAL_STORAGE: Final = ("sk_storage", "inode_storage", "task_storage", "cgrp_storage")
_BUFFERS: Final = ("ringbuf", "user_ringbuf", "arena")
_KEYLESS: Final = (*_BUFFERS, "queue", "stack", "bloom_filter")

# The sizes that a type's key or value may have, if they are fixed. 0 means that it has none.
KEY_SIZES: Final[dict[str, tuple[int, ...]]] = {
    **dict.fromkeys((*_ARRAYS, *_REDIRECTS, *_LOCAL_STORAGE, "stack_trace"), (4,)),
    **dict.fromkeys(_CGROUP_STORAGE, (8, 16)),
    **dict.fromkeys(_KEYLESS, (0,)),
}
VALUE_SIZES: Final[dict[str, tuple[int, ...]]] = {
    **dict.fromkeys((*TAKE_VALUES, "perf_event_array", "cgroup_array", "xskmap"), (4,)),
    **dict.fromkeys(
        ("devmap", "devmap_hash", "cpumap", "sockmap", "sockhash", "reuseport_sockarray"), (4, 8)
    ),
    **dict.fromkeys(_BUFFERS, (0,)),
}
# cilium/ebpf ignores the size of these types' `__type(value, ...)`, which is there for bpf2go.
VALUE_TYPE_IS_A_NOTE: Final = ("ringbuf", "arena", "perf_event_array")
WITHOUT_MAX_ENTRIES: Final = (*_CGROUP_STORAGE, *_LOCAL_STORAGE)

NO_PREALLOC: Final = 1
MMAPABLE: Final = 1 << 10
PROGRAM_ACCESS: Final = 1 << 7 | 1 << 8  # BPF_F_RDONLY_PROG and BPF_F_WRONLY_PROG
# A flag, its name, the types that must have it, and the other types that may.
FLAGS: Final[list[tuple[int, str, tuple[str, ...], tuple[str, ...]]]] = [
    (
        NO_PREALLOC,
        "BPF_F_NO_PREALLOC",
        (*_LOCAL_STORAGE, "lpm_trie"),
        ("hash", "percpu_hash", "hash_of_maps"),
    ),
    (MMAPABLE, "BPF_F_MMAPABLE", ("arena",), ("array",)),
]

_PLAIN: Final = ("hash", "lru_hash", "array")
_FOR_POINTERS: Final = (*_PLAIN, "percpu_hash", "lru_percpu_hash", "percpu_array", *_LOCAL_STORAGE)
# The map types whose values may hold a field, by the name of its struct or of its type tag.
FIELD_HOMES: Final[dict[str, tuple[str, ...]]] = {
    "bpf_spin_lock": ("hash", "array", "cgroup_storage", *_LOCAL_STORAGE),
    "bpf_timer": _PLAIN,
    "bpf_wq": _PLAIN,
    "bpf_list_head": _PLAIN,
    "bpf_rb_root": _PLAIN,
    "bpf_refcount": _FOR_POINTERS,
    "kptr": _FOR_POINTERS,
    "kptr_untrusted": _FOR_POINTERS,
    "percpu_kptr": _FOR_POINTERS,
    "uptr": ("task_storage",),
}
# The types whose lookups give the value as it is declared.
HOLD_DATA: Final = (*_FOR_POINTERS, "lpm_trie")

LOCKS: Final = ("bpf_spin_lock", "bpf_res_spin_lock")
# The structs that are managed fields: in any struct, and in a map's value or a section.
OBJECT_FIELDS: Final = (
    *LOCKS, "bpf_list_head", "bpf_list_node", "bpf_rb_root", "bpf_rb_node", "bpf_refcount",
)  # fmt: skip
FIELD_STRUCTS: Final = (*OBJECT_FIELDS, "bpf_timer", "bpf_wq", "bpf_task_work")
SINGLE_FIELDS: Final = (*LOCKS, "bpf_timer", "bpf_wq", "bpf_task_work", "bpf_refcount")
# The struct that heads each collection, and the struct that links an element into it.
NODE_OF_ROOT: Final = {"bpf_list_head": "bpf_list_node", "bpf_rb_root": "bpf_rb_node"}
MAX_FIELDS: Final = 11  # `BTF_FIELDS_MAX`
