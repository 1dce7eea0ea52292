"""--core: the CO-RE relocations in `.BTF.ext`."""

from collections.abc import Iterator
from typing import NamedTuple

from cfront.btf.access import member_path, parse_access, type_name
from cfront.btf.ext import RELOCATION_NAMES
from cfront.tools.output import table
from cfront.tools.programs import Program
from cfront.tools.subject import Subject


class CoreAccess(NamedTuple):
    section: str
    offset: int  # of the instruction, in bytes from the start of the section
    function: str
    file: str | None
    line: int | None
    source: str | None  # the text of that line
    kind: str
    type_id: int
    root: str
    access: str  # as stored, such as "0:2:1"
    path: str


def core_relocations(program: "Subject | Program") -> list[CoreAccess]:
    """Every CO-RE relocation, in file order."""
    subject = Subject.of(program)
    subject.required_elf()
    btf, ext = subject.required_btf(), subject.btf_ext
    if ext is None:
        return []
    found = []
    for relocation in ext.relocations:
        line = ext.line_at(relocation.section, relocation.offset)
        found.append(
            CoreAccess(
                relocation.section,
                relocation.offset,
                ext.function_at(relocation.section, relocation.offset),
                line.file if line else None,
                line.line if line else None,
                line.text.strip() if line else None,
                RELOCATION_NAMES[relocation.kind],
                relocation.type_id,
                type_name(btf, relocation.type_id),
                relocation.access,
                member_path(parse_access(btf, relocation)),
            )
        )
    return found


def lines(accesses: list[CoreAccess]) -> Iterator[str]:
    if not accesses:
        return iter(["no CO-RE relocations"])
    header = ("function", "insn", "kind", "root", "path", "access", "line")
    rows = [
        (a.function, a.offset // 8, a.kind, a.root, a.path or "-", a.access, _place(a))
        for a in accesses
    ]
    return table([header, *rows])


def _place(access: CoreAccess) -> str:
    return "-" if access.file is None else f"{access.file}:{access.line}"
