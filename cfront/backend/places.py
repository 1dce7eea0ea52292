"""Finds the source location of what LLVM names: a line, a function or an instruction."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import Final

from cfront.basic.source import NOWHERE, SourceFile, Sources, decode, encode
from cfront.ir.module import Module


class Places:
    """Every answer is NOWHERE when the place cannot be told."""

    def __init__(self, module: Module, sources: Sources) -> None:
        self.module: Final = module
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
        """A function or a global variable, also by the name of one of its clones or pieces."""
        known = self.module.globals
        item = known.get(name) or known.get(name.partition(".")[0])
        return self._sources.outermost(item.loc) if item and item.loc else NOWHERE

    def written(self, pattern: str) -> int:
        """The first place in the source's text that matches."""
        for file in self._sources.files:
            if match := re.search(pattern, file.text):
                return file.base + match.start()
        return NOWHERE


class OptimizedCode:
    """The IR that LLVM prints, for an error that names no place."""

    def __init__(self, ir: str, places: Places) -> None:
        self._ir = ir
        self._places = places

    def instruction(self, pattern: str) -> tuple[int, str]:
        """The place of the first instruction that matches, and the function that holds it."""
        ir = self._ir
        match = re.search(rf"^  .*?(?:{pattern})(?:.* !dbg (!\d+))?", ir, re.MULTILINE)
        if not match:
            return NOWHERE, ""
        start = ir.rfind("\ndefine ", 0, match.start())
        function = ir[ir.index("@", start + 1) + 1 :].partition("(")[0].strip('"')
        return self._debug_place(match[1]) if match[1] else NOWHERE, _unescaped(function)

    def largest_function(self) -> str:
        functions = re.finditer(r'(?ms)^define [^@]*@"?(.*?)"?\(.*?^\}', self._ir)
        return _unescaped(max(functions, key=lambda function: len(function[0]))[1])

    def _node(self, reference: str) -> str:
        node = re.search(rf"^{reference} = (.*)", self._ir, re.MULTILINE)
        return node[1] if node else ""

    def _debug_place(self, reference: str) -> int:
        node = scope = self._node(reference)
        while scope and not _field(scope, "file"):
            scope = self._node(_field(scope, "scope"))
        name = _unescaped(_field(self._node(_field(scope, "file")), "filename").strip('"'))
        line, column = int(_field(node, "line") or 0), int(_field(node, "column") or 0)
        return self._places.at(name, line, column)


def _unescaped(text: str) -> str:
    def byte(match: re.Match[bytes]) -> bytes:
        return bytes([int(match[1], 16)]) if match[1] else b"\\"

    return decode(re.sub(rb"\\(?:\\|([0-9A-Fa-f]{2}))", byte, encode(text)))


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
