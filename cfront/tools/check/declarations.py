"""The parameters that a program declares with `BPF_PROG`. BTF has only its `ctx`.

The macro gives them to an inlined function, whose name is the program's behind four underscores.
"""

from typing import TYPE_CHECKING, Final, NamedTuple

from cfront.btf.reader import MAX_DEPTH
from cfront.elf.file import ElfFile

if TYPE_CHECKING:
    from cfront import Unit
    from cfront.elf.dwarf import Entry
    from cfront.views.tree import Type

_PREFIX: Final = "____"
_SUGAR: Final = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")


class Shape(NamedTuple):
    """As much of a type as tells one parameter from another."""

    text: str
    size: int
    pointee: str | None = (
        None  # for a pointer: "record", "void" (the kernel's `char` too) or "other"
    )
    record: str = ""  # the name of the struct or union that it points to


class Parameter(NamedTuple):
    name: str
    shape: Shape


def in_unit(unit: "Unit", program: str) -> list[Parameter]:
    """Empty unless the program is written with the macro."""
    function = unit.lookup(_PREFIX + program)
    if function is None:
        return []
    declared = [child for child in function.children if child.kind == "ParmVarDecl"]
    return [Parameter(each.name, _shape_of(each.type)) for each in declared[1:] if each.type]


def is_in_dwarf(elf: ElfFile, program: str) -> bool:
    """A quick test that spares reading the DWARF where `in_dwarf` cannot have the program."""
    name = f"{_PREFIX}{program}\0".encode(errors="surrogateescape")
    sections = [elf.section(".debug_str"), elf.section(".debug_info")]
    return any(name in elf.uncompressed_data(section) for section in sections if section)


def in_dwarf(elf: ElfFile) -> dict[str, list[Parameter]]:
    """By program. Empty if the object has no DWARF, as after `bpftool gen object`."""
    from cfront.elf import dwarf  # slow to import, and most objects do not need it

    return {
        function.name.removeprefix(_PREFIX): [
            Parameter(each.name, _shape_in_dwarf(each)) for each in function.children[1:]
        ]
        for function in dwarf.read_functions(elf, _PREFIX)
    }


def _shape_in_dwarf(parameter: "Entry") -> Shape:
    from cfront.elf import dwarf

    chain: list[Entry] = []
    entry = parameter.reference("type")
    while entry is not None and len(chain) < MAX_DEPTH:
        chain.append(entry)
        entry = entry.reference("type") if entry.tag != "enumeration_type" else None
    named = next((at for at, each in enumerate(chain) if each.name), len(chain))
    stars = "*" * sum(each.tag == "pointer_type" for each in chain[:named])
    base = chain[named] if named < len(chain) else dwarf.Entry("")
    text = f"{dwarf.RECORD_KINDS.get(base.tag, '')} {base.name or 'void'} {stars}".strip()
    proper = [each for each in chain if each.tag not in _SUGAR]
    if not proper or proper[0].tag != "pointer_type":
        return Shape(text, (proper[0].number("byte_size") if proper else None) or 0)
    if len(proper) > 1 and proper[1].tag in ("structure_type", "union_type"):
        return Shape(text, 8, "record", proper[1].name)
    return Shape(text, 8, "other" if len(proper) > 1 else "void")


def _shape_of(declared: "Type") -> Shape:
    pointee = declared.target if declared.kind == "pointer" else None
    if pointee is None:
        return Shape(str(declared), declared.size or 0)
    if pointee.kind in ("struct", "union") and pointee.declaration is not None:
        return Shape(str(declared), 8, "record", pointee.declaration.name)
    return Shape(str(declared), 8, "void" if pointee.kind == "void" else "other")
