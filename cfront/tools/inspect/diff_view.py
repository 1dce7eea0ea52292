"""--diff: the types of the same name that differ between two files, member by member."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cfront.btf.reader import MAX_DEPTH
from cfront.elf.errors import ElfError
from cfront.elf.signatures import FileSigner, Signature
from cfront.tools.inspect.dwarf_layouts import DwarfLayouts
from cfront.tools.inspect.layouts import (
    RECORDS,
    BtfLayouts,
    Field,
    ShapePool,
    TypeShape,
    typedef_key,
)
from cfront.tools.output import counted, escape
from cfront.tools.programs import Program
from cfront.tools.subject import Subject

_MAX_NESTED_CHANGES = 16  # shown for one member whose own type has no name


class Change(NamedTuple):
    member: str  # a path such as "peer.port", or an enumerator; empty for the type itself
    what: str  # "size", "offset", "type", "value", "added" or "removed"
    a: str | None
    b: str | None


class TypeDifference(NamedTuple):
    name: str  # such as "struct event" or "typedef event_t"
    signatures: list[Signature]  # in A and in B; empty unless one compiler made both
    changes: list[Change]


class Diff(NamedTuple):
    a: str
    b: str
    same_compiler: bool
    compared: int  # the names that both files define
    differences: list[TypeDifference]


def diff(a: "Subject | Program", b: "Subject | Program", only: Sequence[str] = ()) -> Diff:
    """Compare the records and enums that both files define, or just those named in `only`.

    Layouts are always compared. Where one compiler made both files for one machine, types whose
    signatures differ are also compared by how their members are declared.
    """
    pool = ShapePool()
    left, right = _Side(Subject.of(a), pool), _Side(Subject.of(b), pool)
    same_compiler = left.compiler is not None and left.compiler == right.compiler
    names = left.definitions.keys() & right.definitions.keys()
    if only:
        names = _select(names, [only] if isinstance(only, str) else only, left, right)
    by_layout, by_declaration = _Comparer(as_written=False), _Comparer(as_written=True)
    differences = []
    strictest = by_declaration if same_compiler else by_layout
    for name in sorted(names):
        is_typedef = name.startswith(typedef_key(""))
        for old, new in _unmatched(left.definitions[name], right.definitions[name], strictest):
            if is_typedef and old.name == new.name and old.name in names:
                break  # the tag's own entry says it all
            signatures = [left.signature(old), right.signature(new)] if same_compiler else []
            comparer = by_declaration if len(set(signatures)) == 2 else by_layout
            if changes := comparer.changes(old, new):
                label = name if is_typedef else f"{old.kind} {name}"
                differences.append(TypeDifference(label, signatures, changes))
                break
    return Diff(left.name, right.name, same_compiler, len(names), differences)


class _Side:
    """One file's definitions: from DWARF, which has more of them, or else from BTF."""

    def __init__(self, subject: Subject, pool: ShapePool) -> None:
        self.name = subject.name
        self.compiler: tuple[str, frozenset[str]] | None = None
        self._signer = FileSigner()
        elf, units = subject.elf, subject.dwarf
        if not units and subject.btf is None:
            raise ElfError(subject.name, "no DWARF or BTF to compare (compile with -g)")
        self._dwarf = DwarfLayouts(units, elf is not None and elf.byte_order == "big", pool)
        try:
            found = self._dwarf.definitions()
            if found and elf is not None:
                # GCC lists its flags behind its version.
                producers = frozenset(unit.producer.partition(" -")[0] for unit in units)
                self.compiler = f"{elf.machine} {elf.bits} {elf.byte_order}", producers
            elif subject.btf is not None:
                found = BtfLayouts(subject.btf, pool).definitions()
        except RecursionError:
            cause = f"a type contains itself, or nests more than {MAX_DEPTH} deep"
            raise ElfError(subject.name, cause) from None
        self.definitions = {name: list(dict.fromkeys(layouts)) for name, layouts in found.items()}

    def signature(self, layout: TypeShape) -> Signature:
        return self._signer.signature(*self._dwarf.origins[layout])


def _select(common: set[str], wanted: Sequence[str], *sides: _Side) -> set[str]:
    """Each wanted type must be in both files, or a misspelt name would pass for "no drift"."""
    selected = set()
    for text in wanted:
        keyword, _, rest = text.partition(" ")
        keys = {rest} if keyword in (*RECORDS, "class", "enum") else {text, typedef_key(text)}
        if keys.isdisjoint(common):
            side = min(sides, key=lambda side: len(keys & side.definitions.keys()))
            raise ElfError(side.name, f"no definition of '{text}' to compare")
        selected |= keys
    return common & selected


def _unmatched(
    old: list[TypeShape], new: list[TypeShape], comparer: "_Comparer"
) -> Iterator[tuple[TypeShape, TypeShape]]:
    """Each definition of a name that has no equal in the other file, with the nearest there."""
    shared = set(old) & set(new)
    pairings = [[(a, b) for b in new] for a in old if a not in shared]
    pairings += [[(a, b) for a in old] for b in new if b not in shared]
    for choices in pairings:
        nearest = min(choices, key=lambda pair: len(comparer.changes(*pair)))
        if comparer.changes(*nearest):
            yield nearest


class _Comparer:
    """Finds the changes between two records or enums."""

    def __init__(self, as_written: bool) -> None:
        self._as_written = as_written
        self._known: dict[tuple[TypeShape, TypeShape], list[Change]] = {}

    def changes(self, a: TypeShape, b: TypeShape) -> list[Change]:
        if a is b:
            return []
        if (a, b) not in self._known:
            self._known[a, b] = list(self._compare(a, b))
        return self._known[a, b]

    def _compare(self, a: TypeShape, b: TypeShape) -> Iterator[Change]:
        if a.kind != b.kind:
            yield Change("", "type", str(a), str(b))
        elif a.size != b.size:
            yield Change("", "size", counted(a.size, "byte"), counted(b.size, "byte"))
        yield from _enumerator_changes(a, b)
        old, new = {f.name: f for f in a.fields}, {f.name: f for f in b.fields}
        for name in old | new:
            if name not in new:
                yield Change(name, "removed", _described(old[name]), None)
            elif name not in old:
                yield Change(name, "added", None, _described(new[name]))
            else:
                yield from self._field_changes(old[name], new[name])

    def _field_changes(self, a: Field, b: Field) -> Iterator[Change]:
        if a.bit_offset != b.bit_offset:
            yield Change(a.name, "offset", _offset(a), _offset(b))
        old, new, path = a.layout, b.layout, a.name
        if old.element and new.element and old.count == new.count:
            old, new, path = old.element, new.element, f"{path}[]"
        is_nested = old.kind == new.kind and old.kind in (*RECORDS, "enum")
        if (a.bit_size or b.bit_size or not is_nested) and not _same_storage(a, b):
            yield Change(a.name, "type", _type(a), _type(b))
        elif self._as_written and a.written != b.written:
            yield Change(a.name, "type", a.written, b.written)
        elif is_nested:
            inner = self.changes(old, new)
            if old.name and old.name == new.name:  # it has an entry of its own, so one will do
                inner = [change for change in inner if change.member][:1] or inner
            for change in inner[:_MAX_NESTED_CHANGES]:
                yield change._replace(member=f"{path}.{change.member}" if change.member else path)


def _same_storage(a: Field, b: Field) -> bool:
    """Whether the bits of two scalars, or arrays of them, mean the same."""
    old, new = a.layout.element or a.layout, b.layout.element or b.layout
    if "unknown" in (old.kind, new.kind):  # only declared in one of the files
        return True
    return (
        (a.bit_size or 8 * old.size) == (b.bit_size or 8 * new.size)
        and (a.layout.element is None, a.layout.count) == (b.layout.element is None, b.layout.count)
        and (old.kind == new.kind or {old.kind, new.kind} == {"integer", "enum"})
        and {old.signed, new.signed} != {True, False}
    )


def _enumerator_changes(a: TypeShape, b: TypeShape) -> Iterator[Change]:
    old, new = dict(a.enumerators), dict(b.enumerators)
    # Producers disagree on whether a value with its top bit set is negative.
    modulus = 1 << 8 * min(max(a.size, b.size, 4), 16)
    for name in old | new:
        if name not in new:
            yield Change(name, "removed", str(old[name]), None)
        elif name not in old:
            yield Change(name, "added", None, str(new[name]))
        elif (old[name] - new[name]) % modulus:
            yield Change(name, "value", str(old[name]), str(new[name]))


def _offset(field: Field) -> str:
    byte, bit = divmod(field.bit_offset, 8)
    return f"byte {byte} bit {bit}" if bit else f"byte {byte}"


def _type(field: Field) -> str:
    return f"{field.layout} : {field.bit_size}" if field.bit_size else str(field.layout)


def _described(field: Field) -> str:
    return f"{_type(field)} at {_offset(field)}"


def lines(result: Diff) -> Iterator[str]:
    for difference in result.differences:
        signatures = " -> ".join(map(str, difference.signatures))
        yield escape(difference.name) + (f" (signature {signatures})" if signatures else "")
        for member, what, a, b in difference.changes:
            values = " -> ".join(value for value in (a, b) if value is not None)
            yield escape(f"  {member}: {what} {values}" if member else f"  {what} {values}")
    method = "layout and signature" if result.same_compiler else "layout"
    yield (
        f"{counted(result.compared, 'type')} in both files, compared by {method}: "
        f"{len(result.differences) or 'none'} different"
    )
