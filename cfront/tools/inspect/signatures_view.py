"""--signatures: the DWARF signatures of each unit, and of the records and enums that it defines."""

from collections.abc import Iterator
from typing import NamedTuple

from cfront.elf.dwarf import RECORD_KINDS, Entry
from cfront.elf.errors import ElfError
from cfront.elf.signatures import FileSigner, Signature
from cfront.tools.output import escape, table
from cfront.tools.programs import Program
from cfront.tools.subject import Subject


class TypeSignature(NamedTuple):
    kind: str  # "struct", "class", "union" or "enum"
    name: str  # empty if it has none
    typedef: str  # for a type without a name, that of a typedef of it, if any
    signature: Signature
    odr_signature: Signature | None


class UnitSignatures(NamedTuple):
    name: str
    producer: str
    signature: Signature | None  # None for a type unit
    types: list[TypeSignature]


def signatures(program: "Subject | Program") -> list[UnitSignatures]:
    """The signatures of every unit, in file order."""
    subject = Subject.of(program)
    subject.required_elf()
    if not subject.dwarf:
        raise ElfError(subject.name, "no DWARF (compilers write it under -g)")
    signer = FileSigner()
    found = []
    for unit in subject.dwarf:
        typedefs: dict[Entry | None, str] = {
            entry.reference("type"): entry.name
            for entry in reversed(unit.entries)
            if entry.tag == "typedef"
        }
        types = [
            TypeSignature(
                RECORD_KINDS[entry.tag],
                entry.qualified_name,
                "" if entry.name else typedefs.get(entry, ""),
                signer.signature(unit, entry),
                signer.odr_signature(unit, entry),
            )
            for entry in unit.entries
            if entry.is_record_definition
        ]
        root = unit.entries[0]
        signature = None if unit.stored_signatures else signer.signature(unit, root)
        found.append(UnitSignatures(root.name, unit.producer, signature, types))
    return found


def lines(units: list[UnitSignatures]) -> Iterator[str]:
    for unit in units:
        if unit.signature is None:
            yield "type unit"
        else:
            yield escape(f"compile unit {unit.name}: signature {unit.signature}")
        rows = [(t.signature, t.odr_signature or "-", _label(t)) for t in unit.types]
        if rows:
            yield from table([("signature", "ODR signature", "type"), *rows], "  ")


def _label(type_: TypeSignature) -> str:
    label = f"{type_.kind} {type_.name or '<anonymous>'}"
    return f"{label} (typedef {type_.typedef})" if type_.typedef else label
