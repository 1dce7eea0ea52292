"""--notes: a file's notes, in the layout of `llvm-readelf --notes`."""

from collections.abc import Iterator

from cfront.elf.notes import Note, NoteGroup, read_notes
from cfront.tools.output import escape
from cfront.tools.programs import Program
from cfront.tools.subject import Subject


def notes(program: "Subject | Program") -> list[NoteGroup]:
    """Every note, grouped by the section or segment that holds it."""
    return read_notes(Subject.of(program).required_elf())


def type_label(note: Note) -> str:
    return note.type_name or f"Unknown note type: ({note.type:#010x})"


def lines(groups: list[NoteGroup]) -> Iterator[str]:
    for number, group in enumerate(groups):
        if number:
            yield ""
        if group.section is None:
            place = f"at file offset {group.offset:#010x} with length {group.size:#010x}:"
        else:
            place = f"in: {escape(group.section)}"
        yield f"Displaying notes found {place}"
        yield f"  {'Owner':20} Data size \tDescription"
        for note in group.notes:
            yield f"  {escape(note.owner):20} {note.size:#010x}\t{type_label(note)}"
            yield from map(escape, note.text)
            if note.data and not note.text:
                yield f"   description data: {note.data.hex(' ')}"
