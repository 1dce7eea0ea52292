"""libbpf's three ways of comparing a program's type with a kernel's, and `___flavor` names."""

from typing import Final

from cfront.btf import types
from cfront.btf.reader import Btf
from cfront.btf.types import BtfType

_MAX_LEVELS: Final = 32  # libbpf's limit
_ALWAYS_COMPATIBLE: Final = types.RECORDS | types.ENUMS | {types.VOID, types.FWD}


class UnresolvableError(Exception):
    """libbpf gives up on the whole object, whether or not the instruction can be reached."""


def essential_name(name: str) -> str:
    """The name without its flavor: `task_struct___old` gives `task_struct`."""
    end = len(name) - 1
    while (at := name.rfind("___", 1, end)) > 0:
        if name[at - 1] != "_" and name[at + 3] != "_":
            return name[:at]
        end = at + 2
    return name


def same_name(local: str, target: str) -> bool:
    return local == target or essential_name(local) == essential_name(target)


def same_kind(local: BtfType, target: BtfType) -> bool:
    return local.kind == target.kind or (local.kind in types.ENUMS and target.kind in types.ENUMS)


class TypeComparer:
    """Compares types of `local`, an object's BTF, with those of `target`."""

    def __init__(self, local: Btf, target: Btf) -> None:
        self._local = local
        self._target = target
        # Types share parts, so without these a comparison could take exponential time.
        self._compatible: set[tuple[int, int]] = set()
        self._matches: dict[tuple[int, int, bool], bool] = {}

    def fields_compatible(self, local_id: int, target_id: int) -> bool:
        """Whether a member of the local type may be relocated to one of the target type."""
        for level in range(_MAX_LEVELS + 1):
            local, target = self._strip(local_id, target_id, level)
            if local.kind != types.ARRAY or target.kind != types.ARRAY:
                break
            local_id, target_id = local.type, target.type
        if local.kind in types.RECORDS:
            return target.kind in types.RECORDS
        if not same_kind(local, target):
            return False
        if local.kind == types.INT:
            return local.bit_offset == 0 and target.bit_offset == 0
        if local.keyword:
            return not local.name or not target.name or same_name(local.name, target.name)
        return local.kind in (types.PTR, types.FLOAT)

    def compatible(self, local_id: int, target_id: int, level: int = 0) -> bool:
        """The loose rule for type relocations and ksyms: shapes count, names and sizes do not."""
        local, target = self._strip(local_id, target_id, level)
        if not same_kind(local, target):
            return False
        if local.kind in _ALWAYS_COMPATIBLE or (local.id, target.id) in self._compatible:
            return True
        if local.kind == types.INT:
            return local.bit_offset == 0 and target.bit_offset == 0
        if local.kind not in (types.PTR, types.ARRAY, types.FUNC_PROTO):
            return False
        parts = _paired_parts(local, target)
        if parts and all(self.compatible(ours, theirs, level + 1) for ours, theirs in parts):
            self._compatible.add((local.id, target.id))
            return True
        return False

    def matches(
        self, local_id: int, target_id: int, behind_pointer: bool = False, level: int = 0
    ) -> bool:
        """The strict rule of `bpf_core_type_matches`: names, sizes and signs count too."""
        key = (local_id, target_id, behind_pointer)
        if key not in self._matches:
            local, target = self._strip(local_id, target_id, level)
            self._matches[key] = same_name(local.name, target.name) and self._shapes_match(
                local, target, behind_pointer, level + 1
            )
        return self._matches[key]

    def _shapes_match(
        self, local: BtfType, target: BtfType, behind_pointer: bool, level: int
    ) -> bool:
        if local.kind in types.ENUMS:
            names = {essential_name(entry.name) for entry in target.enumerators}
            return (
                target.kind in types.ENUMS
                and local.size == target.size
                and len(local.enumerators) <= len(target.enumerators)
                and all(essential_name(entry.name) in names for entry in local.enumerators)
            )
        if local.keyword and behind_pointer:
            return local.keyword == target.keyword
        if local.kind != target.kind or local.count != target.count:
            return False
        if local.kind in types.RECORDS:
            return self._members_match(local, target, level)
        if local.kind == types.INT:
            same_sign = not (local.encoding ^ target.encoding) & types.INT_SIGNED
            return local.size == target.size and same_sign
        if local.kind in (types.PTR, types.ARRAY, types.FUNC_PROTO):
            behind_pointer = behind_pointer or local.kind == types.PTR
            parts = _paired_parts(local, target)
            return bool(parts) and all(
                self.matches(ours, theirs, behind_pointer, level) for ours, theirs in parts
            )
        return local.kind in (types.VOID, types.FWD) and local.keyword == target.keyword

    def _members_match(self, local: BtfType, target: BtfType, level: int) -> bool:
        by_name: dict[str, list[int]] = {}
        for member in target.members:
            by_name.setdefault(essential_name(member.name), []).append(member.type)
        return len(local.members) <= len(target.members) and all(
            any(
                self.matches(member.type, theirs, False, level)
                for theirs in by_name.get(essential_name(member.name), [])
            )
            for member in local.members
        )

    def _strip(self, local_id: int, target_id: int, level: int) -> tuple[BtfType, BtfType]:
        if level >= _MAX_LEVELS:
            raise UnresolvableError(f"its type nests more than {_MAX_LEVELS} deep")
        return self._local.strip(local_id), self._target.strip(target_id)


def _paired_parts(local: BtfType, target: BtfType) -> list[tuple[int, int]]:
    """Parameters, then the pointee, element or result. Empty if the parameter counts differ."""
    if len(local.members) != len(target.members):
        return []
    pairs = zip(local.members, target.members, strict=True)
    return [(ours.type, theirs.type) for ours, theirs in pairs] + [(local.type, target.type)]
