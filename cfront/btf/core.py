"""Resolve CO-RE relocations against a kernel's types, by libbpf's rules."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

from cfront.btf import ext, types
from cfront.btf.access import MAX_ACCESS_LENGTH, Access, Step, parse_access
from cfront.btf.compatibility import TypeComparer, UnresolvableError, essential_name, same_name
from cfront.btf.ext import CoreRelocation
from cfront.btf.reader import Btf
from cfront.btf.types import BtfType, Member

_MASK_64: Final = (1 << 64) - 1


class Place(NamedTuple):
    """An access, with the BTF whose type ids it holds."""

    btf: Btf
    access: Access


class Field(NamedTuple):
    """Where a member or element lies, and what it holds."""

    bit_offset: int
    bit_size: int
    is_bit_field: bool
    type: BtfType  # without typedefs and qualifiers


class Mismatch(NamedTuple):
    """Why a candidate does not fit: the step that fails, and the type in which it was sought."""

    btf: Btf
    step: int
    container: int
    found_type: int | None  # where the name exists but its type is not compatible


class Resolution(NamedTuple):
    """`value` is what libbpf writes into the instruction, or None if it poisons the instruction."""

    value: int | None
    local: Place
    target: Place | None
    mismatch: Mismatch | None = None  # of the closest candidate, when none fits


class Kernel:
    """A kernel's own BTF, and that of its modules, which are not read until one is needed."""

    def __init__(self, btf: Btf, modules: Iterable[Btf] = ()) -> None:
        self.btf = btf
        self._unread_modules = modules
        self._modules: list[Btf] | None = None
        self._flavors: dict[tuple[Btf, int], dict[str, list[int]]] = {}

    @property
    def modules(self) -> list[Btf]:
        if self._modules is None:
            self._modules = list(self._unread_modules)
        return self._modules

    def candidates(self, name: str, kind: int) -> list[tuple[Btf, int]]:
        """The types of this kind and name, flavors aside. Modules count only if there is none."""
        kinds = sorted(types.ENUMS) if kind in types.ENUMS else [kind]
        name = essential_name(name)
        return self._named(self.btf, name, kinds) or [
            candidate for module in self.modules for candidate in self._named(module, name, kinds)
        ]

    def find(self, name: str, kind: int) -> tuple[Btf, int] | None:
        """The first type with exactly this name."""
        for btf in [self.btf] if name in self.btf.names(kind) else self.modules:
            if name in btf.names(kind):
                return btf, btf.names(kind)[name][0]
        return None

    def _named(self, btf: Btf, name: str, kinds: list[int]) -> list[tuple[Btf, int]]:
        ids: list[int] = []
        for kind in kinds:
            if essential_name(name) == name:
                ids += btf.names(kind).get(name, [])
            ids += self._flavored(btf, kind).get(name, [])
        return [(btf, type_id) for type_id in sorted(ids)]

    def _flavored(self, btf: Btf, kind: int) -> dict[str, list[int]]:
        if (btf, kind) not in self._flavors:
            table: dict[str, list[int]] = {}
            for name, ids in btf.names(kind).items():
                if "___" in name and essential_name(name) != name:
                    table.setdefault(essential_name(name), []).extend(ids)
            self._flavors[btf, kind] = table
        return self._flavors[btf, kind]


class Resolver:
    """Resolves one object's relocations against one kernel.

    Pass them in file order: as in libbpf, a relocation that fits only some of its root's candidates
    leaves only those for the later ones.
    """

    def __init__(self, local: Btf, kernel: Kernel) -> None:
        self._local = local
        self._kernel = kernel
        self._candidates: dict[int, list[tuple[Btf, int]]] = {}

    def candidate_count(self, type_id: int) -> int:
        """While this stays the same, equal relocations of that root resolve alike."""
        return len(self._candidates.get(type_id, ()))

    def resolve(self, relocation: CoreRelocation) -> Resolution:
        """Raises UnresolvableError where libbpf would refuse the object."""
        root, kind = self._local[relocation.type_id], relocation.kind
        local = Place(self._local, parse_access(self._local, relocation))
        if kind == ext.TYPE_ID_LOCAL:
            return Resolution(root.id, local, local)
        if not root.name:
            raise UnresolvableError("its root type has no name")
        if kind in ext.FIELD_KINDS and not _indices_fit(local):
            raise UnresolvableError("its index is past the end of the program's own array")
        matches: list[Place] = []
        mismatches: list[Mismatch] = []
        for btf, candidate in self._candidates_for(root):
            outcome = _match(local, kind, btf, candidate)
            if isinstance(outcome, Mismatch):
                mismatches.append(outcome)
            else:
                matches.append(Place(btf, outcome))
        if not matches:
            value_of(local, kind)  # libbpf refuses a faulty local side even then
            poisons = kind == ext.ENUMVAL_VALUE or kind in ext.FIELD_KINDS - {ext.FIELD_EXISTS}
            closest = max(mismatches, key=lambda mismatch: mismatch.step, default=None)
            return Resolution(None if poisons else 0, local, None, closest)
        if len({(match.access.bit_offset, value_of(match, kind)) for match in matches}) > 1:
            name = essential_name(root.name)
            raise UnresolvableError(f"{len(matches)} types are called '{name}', and they disagree")
        self._candidates[root.id] = [(match.btf, match.access.root) for match in matches]
        return Resolution(value_of(matches[0], kind), local, matches[0])

    def _candidates_for(self, root: BtfType) -> list[tuple[Btf, int]]:
        if root.id not in self._candidates:
            self._candidates[root.id] = self._kernel.candidates(root.name, root.kind)
        return self._candidates[root.id]


def value_of(place: Place, kind: int) -> int:
    """The value of a relocation of this kind, as an unsigned 64-bit number."""
    btf, access = place
    if kind in ext.EXISTENCE_KINDS:
        return 1
    if kind in (ext.TYPE_ID_LOCAL, ext.TYPE_ID_TARGET):
        return access.root
    if kind == ext.TYPE_SIZE:
        return _size(btf, access.root)
    if kind == ext.ENUMVAL_VALUE:
        value = enumerator_value(place)
        if btf[access.steps[0].type_id].kind == types.ENUM and value >> 31:
            value |= -1 << 32  # libbpf extends the sign even of an unsigned enum
        return value & _MASK_64
    if not access.steps[-1].name and kind not in (ext.FIELD_BYTE_OFFSET, ext.FIELD_BYTE_SIZE):
        raise UnresolvableError(f"'{ext.RELOCATION_NAMES[kind]}' does not apply to an element")
    return _field_value(field_at(place), kind, btf.big_endian) & _MASK_64


def enumerator_value(place: Place) -> int:
    step = place.access.steps[0]
    return place.btf[step.type_id].enumerators[step.position].value


def field_at(place: Place) -> Field:
    btf, access = place
    last = access.steps[-1]
    type_id, width = last.type_id, 0
    if last.name:
        member = btf[last.type_id].members[last.position]
        type_id, width = member.type, member.bit_size
    return Field(access.bit_offset, width or 8 * _size(btf, type_id), width > 0, btf.strip(type_id))


def load_size(place: Place) -> int:
    """The bytes that one load of a field reads: an element's for an array, 0 for a bit-field."""
    field = field_at(place)
    if field.is_bit_field:
        return 0
    element = field.type
    while element.kind == types.ARRAY:  # field_at has already refused a cycle
        element = place.btf.strip(element.type)
    return _size(place.btf, element.id)


def _field_value(field: Field, kind: int, big_endian: bool) -> int:
    if kind == ext.FIELD_SIGNED:
        is_signed_enum = field.type.kind in types.ENUMS and field.type.kind_flag
        return int(is_signed_enum or bool(field.type.encoding & types.INT_SIGNED))
    if kind == ext.FIELD_RSHIFT_U64:
        return 64 - field.bit_size
    offset, size = _bytes_holding(field)
    if kind == ext.FIELD_BYTE_OFFSET:
        return offset
    if kind == ext.FIELD_BYTE_SIZE:
        return size
    before = field.bit_offset - 8 * offset
    return 8 * (8 - size) + before if big_endian else 64 - before - field.bit_size


def _bytes_holding(field: Field) -> tuple[int, int]:
    """The offset and size of a field, or of the smallest aligned load that covers a bit-field."""
    if not field.is_bit_field:
        return field.bit_offset // 8, field.bit_size // 8
    size = field.type.size
    while size:
        offset = field.bit_offset // 8 // size * size
        if field.bit_offset + field.bit_size <= 8 * (offset + size):
            return offset, size
        size = 2 * size if size < 8 else 0
    raise UnresolvableError("no aligned load of up to 8 bytes covers the bit-field")


def _size(btf: Btf, type_id: int) -> int:
    size = btf.size_of(type_id)
    if size is None:
        raise UnresolvableError("its type has no size")
    return size


def _index_fits(btf: Btf, array: BtfType, previous: Step, index: int) -> bool:
    """Any index fits a flexible array: one without elements that ends its record."""
    if array.count or not previous.name:
        return index < array.count
    return previous.position == len(btf[previous.type_id].members) - 1


def _indices_fit(place: Place) -> bool:
    btf, access = place
    for previous, step in zip(access.steps, access.steps[1:], strict=False):
        if not step.name:
            holder = btf[previous.type_id]
            array = btf.strip(holder.members[previous.position].type) if previous.name else holder
            if not _index_fits(btf, array, previous, step.position):
                return False
    return True


def _match(local: Place, kind: int, btf: Btf, candidate: int) -> Access | Mismatch:
    comparer = TypeComparer(local.btf, btf)
    if kind in ext.FIELD_KINDS:
        member_types = [_local_member_type(local.btf, step) for step in local.access.steps]
        return follow(btf, candidate, local.access.steps, comparer, member_types)
    if kind in ext.ENUMVAL_KINDS:
        return find_enumerator(btf, candidate, local.access.steps[0].name)
    compare = comparer.matches if kind == ext.TYPE_MATCHES else comparer.compatible
    if compare(local.access.root, candidate):
        return Access(candidate, (), 0)
    return Mismatch(btf, 0, candidate, candidate)


def _local_member_type(btf: Btf, step: Step) -> int:
    return btf[step.type_id].members[step.position].type if step.name else 0


def find_enumerator(btf: Btf, root: int, name: str) -> Access | Mismatch:
    enum = btf.strip(root)
    for position, entry in enumerate(enum.enumerators):
        if same_name(name, entry.name):
            return Access(root, (Step(enum.id, position, entry.name),), 0)
    return Mismatch(btf, 0, enum.id, None)


def follow(
    btf: Btf,
    root: int,
    path: Sequence[Step],
    comparer: TypeComparer | None = None,
    member_types: Sequence[int] = (),
) -> Access | Mismatch:
    """Follow a path's names and indices from `root`.

    With a comparer, each member must also be compatible with that step's entry in `member_types`.
    """
    current = btf.strip(root)
    steps: list[Step] = []
    bit_offset = 0
    for number, wanted in enumerate(path):
        if wanted.name:
            found = next(
                (each for each in members_of(btf, current) if each[0].name == wanted.name), None
            )
            if found is None:
                return Mismatch(btf, number, current.id, None)
            step, member, member_offset = found
            if comparer and not comparer.fields_compatible(member_types[number], member.type):
                return Mismatch(btf, number, current.id, member.type)
            steps.append(step)
            bit_offset += member_offset
            current = btf.strip(member.type)
            continue
        if steps:  # the first step indexes the root pointer itself
            if current.kind != types.ARRAY or not _index_fits(
                btf, current, steps[-1], wanted.position
            ):
                return Mismatch(btf, number, current.id, None)
            current = btf.strip(current.type)
        steps.append(Step(current.id, wanted.position, ""))
        bit_offset += 8 * wanted.position * _size(btf, current.id)
    return Access(root, tuple(steps), bit_offset)


def members_of(btf: Btf, record: BtfType) -> Iterator[tuple[Step, Member, int]]:
    """Each named member and its bit offset, in order, looking inside anonymous members."""
    return _members(btf, record, 0, set(), 0)


def _members(
    btf: Btf, record: BtfType, start: int, seen: set[int], depth: int
) -> Iterator[tuple[Step, Member, int]]:
    if record.kind not in types.RECORDS or record.id in seen:
        return
    if depth >= MAX_ACCESS_LENGTH:
        raise UnresolvableError(f"anonymous members nest more than {MAX_ACCESS_LENGTH} deep")
    seen.add(record.id)
    for position, member in enumerate(record.members):
        offset = start + member.bit_offset
        if member.name:
            yield Step(record.id, position, member.name), member, offset
        else:
            yield from _members(btf, btf.strip(member.type), offset, seen, depth + 1)
