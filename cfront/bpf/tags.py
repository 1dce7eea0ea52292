"""The declaration and type tags that the kernel or libbpf gives a meaning to. Others are free text.

Sources: `btf_prepare_func_args`, `btf_find_kptr`, `btf_find_graph_root` and
`bpf_find_exception_callback_insn_off` of Linux 6.12 and of a tree of 2026, and libbpf.c.
"""

from __future__ import annotations

from typing import Final

DECL: Final = "btf_decl_tag"
TYPE: Final = "btf_type_tag"


class Tag:
    def __init__(self, kind: str, name: str, meaning: str, linux: str, witness: str) -> None:
        self.kind: Final = kind
        self.name: Final = name  # if it ends in a colon, a value follows
        self.meaning: Final = meaning
        self.linux: Final = linux  # the first version to know it; "" if programs need no support
        # An enumerator or kfunc that is in the BTF of just those kernels that know the tag.
        self.witness: Final = witness


TAGS: Final = (
    Tag(DECL, "arg:ctx", "the program's context", "6.8", "ARG_TAG_CTX"),
    Tag(DECL, "arg:nonnull", "callers never pass null", "6.8", "ARG_TAG_NONNULL"),
    Tag(DECL, "arg:trusted", "a trusted pointer to a kernel object", "6.9", "ARG_TAG_TRUSTED"),
    Tag(DECL, "arg:nullable", "the trusted pointer may be null", "6.9", "ARG_TAG_NULLABLE"),
    Tag(DECL, "arg:arena", "a pointer into the arena", "6.9", "ARG_TAG_ARENA"),
    Tag(DECL, "arg:untrusted", "any address, only to be read", "6.17", "ARG_TAG_UNTRUSTED"),
    Tag(DECL, "exception_callback:", "the function that bpf_throw ends in", "6.7", "bpf_throw"),
    Tag(DECL, "contains:", "the elements' struct, and its node member", "6.2", "BPF_LIST_HEAD"),
    Tag(DECL, "bpf_kfunc", "a kernel function that programs may call", "", ""),
    Tag(DECL, "bpf_fastcall", "a call keeps the registers that it does not use", "", ""),
    Tag(TYPE, "kptr", "owns a reference to the object", "5.19", "BPF_KPTR_REF"),
    Tag(TYPE, "kptr_untrusted", "a kernel pointer without a reference", "6.4", "BPF_REFCOUNT"),
    Tag(TYPE, "percpu_kptr", "owns a per-CPU object", "6.7", "BPF_KPTR_PERCPU"),
    Tag(TYPE, "uptr", "user memory that the kernel pins", "6.13", "BPF_UPTR"),
    Tag(TYPE, "arena", "a pointer into the arena", "", ""),
    Tag(TYPE, "user", "user memory: read it with a helper", "", ""),
    Tag(TYPE, "percpu", "a per-CPU address: resolve it with a helper", "", ""),
    Tag(TYPE, "rcu", "protected by RCU", "", ""),
)

# The `arg:` tags that a parameter can only have alone, and the one other pair that is refused.
LONE_ARGUMENT_TAGS: Final = ("arg:ctx", "arg:arena", "arg:untrusted")
CLASHING_PAIR: Final = ("arg:nonnull", "arg:trusted")

# The type tags that make a pointer in a map's value or an allocated object a managed field.
FIELD_TAGS: Final = ("kptr", "kptr_untrusted", "percpu_kptr", "uptr")
# The name of `kptr` before Linux 6.4. Until then, `kptr` meant today's `kptr_untrusted`.
FORMER_KPTR: Final = "kptr_ref"


def find(kind: str, text: str) -> Tag | None:
    for tag in TAGS:
        takes_value = tag.name.endswith(":")
        if tag.kind == kind and (text.startswith(tag.name) if takes_value else text == tag.name):
            return tag
    return None
