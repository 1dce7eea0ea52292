"""Finds the source location of what LLVM names: a line, a function, an instruction or an `asm`."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import Final

from cfront.backend.ir_text import unquote
from cfront.basic.source import NOWHERE, SourceFile, Sources, decode, encode


class Places:
    """Every answer is NOWHERE when the place cannot be told."""

    def __init__(self, ir: str, sources: Sources) -> None:
        self.ir: Final = ir
        self._sources = sources

    def at(self, name: str, line: int, column: int = 0, word: str = "") -> int:
        """A place from debug information. Without a column, it is where `word` is on the line."""
        best, best_score = NOWHERE, 0
        for file in self._sources.files:
            for marker in file.markers:
                score = _shared_ending(marker.name, name)
                start = _line_start(file, line - marker.line_shift) if score > best_score else -1
                if start >= 0 and file.marker_at(start) is marker:
                    best, best_score = file.base + start + _column(file, start, column, word), score
        return best

    def definition(self, name: str) -> int:
        """A function or a global variable. Without debug information, this is a guess."""
        word = re.escape(name)
        pattern = rf'^(?:define [^@\n]*)?@"?{word}"?[( ].* !dbg (!\d+)'
        if found := re.search(pattern, self.ir, re.MULTILINE):
            variable = _field(self._node(found[1]), "var")
            return self._debug_place(variable or found[1], name)
        return self.written(rf'(?<![\w"]){word}\b(?=[^;{{}}]{{0,1000}}[{{=])')

    def instruction(self, pattern: str) -> tuple[int, str]:
        """The place of the first instruction that matches, and the function that holds it."""
        match = re.search(rf"^  .*?(?:{pattern})(?:.* !dbg (!\d+))?", self.ir, re.MULTILINE)
        if not match:
            return NOWHERE, ""
        start = self.ir.rfind("\ndefine ", 0, match.start())
        function = self.ir[self.ir.index("@", start + 1) + 1 :].partition("(")[0].strip('"')
        return self._debug_place(match[1]) if match[1] else NOWHERE, unquote(function)

    def largest_function(self) -> str:
        functions = re.finditer(r'(?ms)^define [^@]*@"?(.*?)"?\(.*?^\}', self.ir)
        return unquote(max(functions, key=lambda function: len(function[0]))[1])

    def template_line(self, end: int, line: int) -> int:
        """A line of the `asm` whose template ends at this offset of the IR."""
        # `callbr` may continue on a second line.
        attachment = re.compile(r".*?(?:\n +to .*?)?!srcloc (!\d+|!\{.*?\})").match(self.ir, end)
        if not attachment:
            return NOWHERE
        node = attachment[1] if "{" in attachment[1] else self._node(attachment[1])
        locations = [int(number) for number in re.findall(r"i\d+ (\d+)", node)] or [NOWHERE]
        return locations[line if line < len(locations) else 0]

    def written(self, pattern: str) -> int:
        """The first place in the source's text that matches."""
        for file in self._sources.files:
            if match := re.search(pattern, file.text):
                return file.base + match.start()
        return NOWHERE

    def _node(self, reference: str) -> str:
        node = re.search(rf"^{reference} = (.*)", self.ir, re.MULTILINE)
        return node[1] if node else ""

    def _debug_place(self, reference: str, word: str = "") -> int:
        node = scope = self._node(reference)
        while scope and not _field(scope, "file"):
            scope = self._node(_field(scope, "scope"))
        name = unquote(_field(self._node(_field(scope, "file")), "filename").strip('"'))
        return self.at(name, int(_field(node, "line") or 0), int(_field(node, "column") or 0), word)


def _field(node: str, name: str) -> str:
    field = re.search(rf'\b{name}: ("[^"]*"|!?\d+)', node)
    return field[1] if field else ""


def _shared_ending(left: str, right: str) -> int:
    """How many last parts two paths share: debug information may have another prefix."""
    paths = [path.replace("\\", "/").split("/")[::-1] for path in (left, right)]
    shared = takewhile(lambda parts: parts[0] == parts[1], zip(*paths, strict=False))
    return len(list(shared)) + (left == right)


def _line_start(file: SourceFile, line: int) -> int:
    lines = file.text.split("\n", max(line - 1, 0))
    return len(file.text) - len(lines[-1]) if len(lines) == line else -1


def _column(file: SourceFile, start: int, column: int, word: str) -> int:
    text = file.line_text(start)
    if column:
        return len(decode(encode(text)[: column - 1]))
    found = re.search(rf'(?<![\w"]){re.escape(word)}\b', text)
    return found.start() if found else 0
