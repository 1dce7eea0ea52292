"""Which `-W` groups there are, and which hold which others."""

from __future__ import annotations

from typing import Final

from cfront.basic.clang_groups import MEMBERS, NAMES
from cfront.basic.memo import cache

# The groups of cfront's own warnings, and of those that clang gives no group.
OWN_GROUPS: Final = (
    "bpf-field",
    "bpf-format",
    "bpf-helper",
    "bpf-map",
    "bpf-map-pointer",
    "bpf-null",
    "bpf-ringbuf",
    "bpf-section",
    "bpf-tag",
    "btf-decl-tag-dropped",
    "btf-type-tag",
    "btf-type-tag-conversion",
    "btf-type-tag-dropped",
    "core-portability",
    "gpl-only-helper",
    "long-character",
    "missing-license",
    "missing-semicolon",
)


@cache
def known_groups() -> frozenset[str]:
    return frozenset([*NAMES.split(), *OWN_GROUPS, "bpf", "everything"])


def is_known_group(group: str) -> bool:
    return group in known_groups()


def covers(group: str, member: str) -> bool:
    if group == "bpf":
        return member.startswith("bpf-")
    return group in (member, "everything") or (group in MEMBERS and member in _inside(group))


@cache
def _inside(group: str) -> frozenset[str]:
    members = MEMBERS.get(group, "").split()
    return frozenset(members).union(*[_inside(member) for member in members if member in MEMBERS])
