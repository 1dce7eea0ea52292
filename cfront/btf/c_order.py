"""Put all of a BTF's types into the order in which bpftool's header declares them.

The order is valid C, and it also decides which of two types with one name becomes `name___2`.
"""

from typing import Final

from cfront.btf import types
from cfront.btf.c_writer import INTEGER_ALIASES
from cfront.btf.reader import MAX_DEPTH, Btf
from cfront.btf.types import BtfType

MAX_STEPS: Final = 10_000_000  # a kernel takes about 500,000

_LAST_RANK: Final = 10
_HASH_MASK: Final = (1 << 64) - 1
_WRAPPERS: Final = types.MODIFIERS | {types.PTR, types.ARRAY, types.TYPEDEF, types.DECL_TAG}
_NOT_TYPES: Final = frozenset((types.FUNC, types.VAR, types.DATASEC, types.DECL_TAG))
_RANKS: Final = {
    types.ENUM: 1, types.ENUM64: 1, types.INT: 2, types.FLOAT: 2,
    types.STRUCT: 3, types.UNION: 3, types.FUNC_PROTO: 4,
}  # fmt: skip


def header_order(btf: Btf) -> list[tuple[BtfType, bool]]:
    """Each file-scope declaration: its type, and False if it only announces that type's tag."""
    everything = [btf[type_id] for type_id in range(1, btf.end_id)]
    referenced = {used for each in everything for used in each.references()}
    return _order(btf, [each for each in everything if each.kind not in _NOT_TYPES], referenced)


def integer_typedef_order(btf: Btf, typedefs: list[int]) -> list[int]:
    """Sort typedefs that are all built on integers into header order; for others, give nothing.

    Such typedefs come before every record, and only others of their sort can pull one forward.
    So this is much cheaper than `header_order`, which matters: some kernels have two `u8`.
    """
    integers = {_integer_under(btf, typedef) for typedef in typedefs}
    if 0 in integers or any(btf.kind_of(each) != types.TYPEDEF for each in typedefs):
        return []
    related = btf.ids_of_kind(types.TYPEDEF)
    if btf.base is not None:
        related += btf.base.ids_of_kind(types.TYPEDEF)
    roots = [btf[each] for each in related if _integer_under(btf, each) in integers]
    return [each.id for each, _ in _order(btf, roots, set()) if each.id in typedefs]


def _integer_under(btf: Btf, type_id: int) -> int:
    current = type_id
    for _ in range(MAX_DEPTH):
        kind = btf.kind_of(current)
        if kind not in _WRAPPERS:
            return current if kind == types.INT else 0
        current = btf.wrapped_by(current)
    raise btf.too_deep(type_id)


def _order(btf: Btf, roots: list[BtfType], referenced: set[int]) -> list[tuple[BtfType, bool]]:
    sorter = _Sorter(btf)
    planner = _Planner(btf, referenced)
    for key in sorted([sorter.key(root) for root in roots]):
        planner.add(key[4])
    return planner.declarations


class _Sorter:
    """bpftool's sort: by the kind and name of what a type is built on, then by a content hash."""

    def __init__(self, btf: Btf) -> None:
        self._btf = btf
        self._name_hashes: dict[str, int] = {}
        self._shallow_hashes: dict[int, int] = {}
        self._deep_hashes: dict[int, int] = {}

    def key(self, sorted_type: BtfType) -> tuple[int, str, str, int, int]:
        digest = self._hash(sorted_type.id, True, 0)  # this also refuses cycles of wrappers
        core = sorted_type
        while core.kind in _WRAPPERS:
            core = self._btf[core.type]
        if sorted_type.name:
            return (
                _RANKS.get(core.kind, _LAST_RANK),
                core.name,
                sorted_type.name,
                digest,
                sorted_type.id,
            )
        if sorted_type.kind in types.ENUMS:
            first = sorted_type.enumerators[0].name if sorted_type.enumerators else ""
            return 0, first, "", digest, sorted_type.id
        return _LAST_RANK, core.name, "", digest, sorted_type.id

    def _mix_name(self, digest: int, name: str) -> int:
        if not name:
            return digest
        value = self._name_hashes.get(name)
        if value is None:
            value = 0
            for character in name:
                value = value * 31 + ord(character)
            value = self._name_hashes[name] = value & _HASH_MASK
        return _mix(digest, value)

    def _hash(self, type_id: int, with_members: bool, depth: int) -> int:
        known = self._deep_hashes if with_members else self._shallow_hashes
        digest = known.get(type_id)
        if digest is not None:
            return digest
        if depth > MAX_DEPTH:
            raise self._btf.too_deep(type_id)
        hashed = self._btf[type_id]
        digest = self._mix_name(0, hashed.name)
        for entry in hashed.enumerators:
            digest = self._mix_name(digest, entry.name)
        if hashed.kind in types.RECORDS and with_members:
            for member in hashed.members:
                digest = self._mix_name(digest, member.name)
                digest = _mix(digest, self._hash(member.type, False, depth + 1))
        if hashed.kind == types.ARRAY:
            digest = _mix(digest, hashed.count)
        if hashed.kind in _WRAPPERS:
            digest = _mix(digest, self._hash(hashed.type, with_members, depth + 1))
        known[type_id] = digest
        return digest


def _mix(digest: int, value: int) -> int:
    return (digest * 31 + value) & _HASH_MASK


class _Planner:
    """Adds one type at a time: first the definitions that it needs, then the tags they mention."""

    def __init__(self, btf: Btf, referenced: set[int]) -> None:
        self.declarations: list[tuple[BtfType, bool]] = []
        self._btf = btf
        self._referenced = referenced
        self._queue: list[int] = []
        self._queued: set[int] = set()
        self._open: set[int] = set()  # records and typedefs whose parts are being declared
        self._announced: set[int] = set()
        self._declared: set[int] = set()
        self._steps = 0

    def add(self, type_id: int) -> None:
        self._queue = []
        self._require(type_id, False, 0)
        for needed in self._queue:
            self._declare(needed, 0, 0)

    def _visit(self, type_id: int, depth: int) -> BtfType:
        self._steps += 1
        if depth > MAX_DEPTH or self._steps > MAX_STEPS:
            raise self._btf.too_deep(type_id)
        return self._btf[type_id]

    def _require(self, type_id: int, behind_pointer: bool, depth: int) -> bool:
        """Queue the definitions that a use of this type needs. Return whether there are any."""
        if type_id == 0 or type_id in self._queued:
            return True
        needed = self._visit(type_id, depth)
        kind = needed.kind
        if kind in types.MODIFIERS or kind == types.ARRAY:
            return self._require(needed.type, behind_pointer and kind != types.ARRAY, depth + 1)
        if kind == types.FUNC_PROTO:
            has_needs = self._require(needed.type, behind_pointer, depth + 1)
            for parameter in needed.members:
                has_needs |= self._require(parameter.type, behind_pointer, depth + 1)
            return has_needs
        if kind in types.RECORDS:
            if behind_pointer and needed.name:
                return False
            for member in needed.members:
                self._require(member.type, False, depth + 1)
        elif kind == types.TYPEDEF:
            if not self._require(needed.type, behind_pointer, depth + 1) and behind_pointer:
                return False
        elif not needed.keyword:
            has_needs = kind == types.PTR and self._require(needed.type, True, depth + 1)
            self._queued.add(type_id)
            return has_needs
        # An anonymous type is written where it is used. Only an enum is of use without a user.
        if needed.name or (kind not in types.RECORDS and type_id not in self._referenced):
            self._queue.append(type_id)
        self._queued.add(type_id)
        return True

    def _declare(self, type_id: int, container: int, depth: int) -> None:
        """Declare a queued type (`container` 0), or what a mention inside `container` needs."""
        if type_id == 0 or type_id in self._declared:
            return
        declared = self._visit(type_id, depth)
        kind = declared.kind
        if kind in types.RECORDS:
            self._declare_record(declared, container, depth)
        elif kind == types.TYPEDEF:
            if type_id not in self._open:
                self._open.add(type_id)
                self._declare(declared.type, type_id, depth + 1)
            if type_id not in self._declared and declared.name != "__builtin_va_list":
                self.declarations.append((declared, True))
            self._declared.add(type_id)
        elif kind == types.INT or declared.keyword:
            is_alias = kind == types.INT and declared.name in INTEGER_ALIASES
            if is_alias or kind == types.FWD or container == 0:
                self.declarations.append((declared, True))
            self._declared.add(type_id)
        elif kind not in _NOT_TYPES:
            self._declare(declared.type, container, depth + 1)
            for parameter in declared.members:
                self._declare(parameter.type, container, depth + 1)

    def _declare_record(self, record: BtfType, container: int, depth: int) -> None:
        if record.name and container:
            if record.id != container and record.id not in self._announced:
                self._announced.add(record.id)
                self.declarations.append((record, False))
            return
        for member in record.members:
            self._declare(member.type, record.id if record.name else container, depth + 1)
        if record.name:
            self.declarations.append((record, True))
            self._declared.add(record.id)
