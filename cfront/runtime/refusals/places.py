"""Where a linked program's instructions are in the source, and what C calls things there."""

import re
from collections.abc import Iterable
from functools import cached_property

from cfront.basic.diagnostics import Diagnostic
from cfront.basic.paths import shortened
from cfront.basic.render import text_before
from cfront.basic.source import Position
from cfront.bpf import instructions as bpf
from cfront.btf.access import describe, parse_access
from cfront.tools.check.bpf_object import BpfObject, Function
from cfront.tools.check.report import Location

_NAME = r"[A-Za-z_]\w*"
_CAST = r"\([\w\s]+\*+\s*\)\s*"
# Such as `*count`, `*(u8 *)data`, `ip->saddr` or `table->rows[i].length`.
_ACCESS = re.compile(
    rf"(?P<star>\*(?:\(?{_CAST})?)?(?P<path>{_NAME}(?:(?:->|\.){_NAME}|\[[^\[\]]*\])*)(?!\w|\s*\()"
)
_LOOP = re.compile(r"\b(for|while|do)\b")
_CHANGE = re.compile(r"(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--")
_ASSIGNED = re.compile(rf"({_NAME}(?:(?:->|\.){_NAME})*)\s*=\s*(?:{_CAST})?$")


class Place:
    """A position in the source, as far as the object knows it."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self.text = location.text
        self.line = location.file, location.line
        self._start = len(text_before(location.text, location.column)) if location.column else -1

    def diagnostic(self, severity: str, message: str) -> Diagnostic:
        file, line, column, function, text = self._location
        if not line:
            where = f"{file}: in '{function}'" if function else file
            return Diagnostic(severity, f"{where}: {message}" if severity == "error" else message)
        column = column or max(text.find(function), len(text) - len(text.lstrip())) + 1
        file = shortened(file)
        found = Diagnostic(severity, message, Position(file, line, column))
        found.source_line = text
        return found

    @property
    def access(self) -> str:
        """The expression that reads or writes memory here, if it is a plain one."""
        found = self._access
        if found is None or not self._is_starred(found):
            return found["path"] if found else ""
        return found[0] + ")" * (found[0].count("(") - found[0].count(")"))

    @property
    def pointer(self) -> str:
        """The pointer that `access` goes through."""
        found = self._access
        if found is None:
            return ""
        path = found["path"]
        if self._is_starred(found):
            return path
        return path.rpartition("->")[0] or path.partition("[")[0]

    @property
    def assigned(self) -> str:
        """The variable that gets the result of the call here."""
        found = _ASSIGNED.search(self.text[: max(self._start, 0)])
        return found[1] if found else ""

    def argument(self, function: str, number: int) -> str:
        """The text of an argument, counted from 1, if no parenthesis comes before its end."""
        call = re.match(rf"{re.escape(function)}\s*\(", self.text[max(self._start, 0) :])
        if call is None:
            return ""
        rest = self.text[self._start + call.end() :]
        arguments = re.split(r"[()]", rest)[0].split(",")
        is_whole = number < len(arguments) or re.match(r"[^(]*\)", rest)
        return arguments[number - 1].strip() if is_whole and 0 < number <= len(arguments) else ""

    def _is_starred(self, found: re.Match[str]) -> bool:
        return bool(found["star"]) and not found.start("path") <= self._start < found.end("path")

    @cached_property
    def _access(self) -> re.Match[str] | None:
        # A load has the column of its `*`, member or array, and a store that of its operator.
        change = _CHANGE.match(self.text, self._start) if self._start >= 0 else None
        for found in _ACCESS.finditer(self.text):
            if not (found["star"] or "->" in found[0] or "[" in found[0]):
                continue
            if change is None:
                is_here = found.start() <= self._start < found.end()
            else:
                is_before = self.text[found.end() : self._start].strip(" \t)") == ""
                is_here = found.start() == change.end() or (
                    found.end() <= self._start and is_before
                )
            if is_here:  # the end of a longer expression would be a wrong name
                return None if self.text[: found.start()].endswith(("->", ".")) else found
        return None


class LinkedProgram:
    """libbpf appends to a program each function that it calls, depth first."""

    def __init__(self, subject: BpfObject, program: Function) -> None:
        self._subject = subject
        # A relocated offset is often computed far from its use, under another line.
        self._relocated = {site.instruction: site for site in subject.relocations}
        functions: dict[Function, None] = {}
        pending = [each for each in (program.exception_callback, program) if each]
        while pending:
            function = pending.pop()
            if function not in functions:
                functions[function] = None
                pending += [function.callees[at] for at in sorted(function.callees, reverse=True)]
        self._indices = [index for each in functions for index in range(each.start, each.end)]

    def place(self, instruction: int) -> Place:
        index = self._index(instruction)
        site = self._relocated.get(index)
        return Place(site.location if site else self._subject.locate(index))

    def start(self) -> Place:
        """The first line. It has no column, so no name is taken from it."""
        return Place(self._subject.locate(self._index(0))._replace(column=0))

    def loop_head(self, instructions: Iterable[int]) -> Place:
        """The first of a loop's instructions that has its keyword, or failing that the first."""
        places = [self.place(instruction) for instruction in instructions]
        return next((place for place in places if _LOOP.search(place.text)), places[0])

    def loops(self) -> list[Place]:
        """Each loop that the source shows and that a backward jump has kept."""
        found: dict[tuple[str, int], Place] = {}
        for at, index in enumerate(self._indices):
            jump = self._subject.code[index]
            if jump.opcode & bpf.CLASS_MASK in (bpf.JMP, bpf.JMP32) and jump.offset < 0:
                head = self.loop_head(range(at, at + jump.offset, -1))
                if _LOOP.search(head.text):
                    found.setdefault(head.line, head)
        return list(found.values())

    def relocated_member(self, instruction: int) -> str:
        """Such as `struct inode.i_size`, or nothing if the instruction has no relocation."""
        site, btf = self._relocated.get(self._index(instruction)), self._subject.btf
        return describe(btf, parse_access(btf, site.relocation)) if site else ""

    def _index(self, instruction: int) -> int:
        return self._indices[min(instruction, len(self._indices) - 1)]
