"""Translates one template. Labels and directives go to LLVM; instructions go as data."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, Final

from cfront.backend.asm import encoding
from cfront.backend.asm.encoding import Line, check
from cfront.backend.asm.operands import WORD, tokenize
from cfront.backend.asm.parser import REGISTER, Node, parse
from cfront.backend.asm.problems import MAX_FILL, MAX_REPEATS, BadStatement
from cfront.basic.patterns import Regex

if TYPE_CHECKING:
    from collections.abc import Iterator

PRELUDE: Final = encoding.PRELUDE + ".set .Lrepeats, 0\n.set .Lfill, 0\n"

_MAX_READINGS: Final = 81
# LLVM would take this for the template's end. It also stands for an open string or comment.
_UNREADABLE: Final = "\0"

# Only these reach LLVM: it knows more, but they are for other machines or bring in unseen text.
_PLAIN: Final = frozenset(
    """
    .byte .short .2byte .value .long .int .4byte .quad .8byte .octa .uleb128 .sleb128
    .ascii .asciz .string .set .equ .equiv .globl .global .local .weak .hidden .protected .internal
    .type .size .symver .ident .section .pushsection .popsection .previous .text .data .rodata .bss
    .else .elseif .exitm .purgem .err .error .warning
    """.split()
)
_CONDITIONS: Final = frozenset(
    ".if" + test
    for test in ("", "eq", "ne", "lt", "le", "gt", "ge", "b", "nb", "c", "nc", "eqs", "nes", "def",
                 "ndef", "notdef")
)  # fmt: skip
_BLOCK_ENDS: Final = {
    ".rept": ".endr", ".rep": ".endr", ".irp": ".endr", ".irpc": ".endr", ".macro": ".endm",
} | dict.fromkeys(_CONDITIONS, ".endif")  # fmt: skip
_FILLS: Final = frozenset((".zero", ".space", ".skip", ".fill", ".align", ".balign", ".p2align"))

_PIECE: Final = Regex(
    r""""(?:[^"\\\n\r]|\\[^\n\r])*"|'\\?[^\n\r]'|/\*(?s:.*?)(?:\*/|\Z)|(?://|#).*|[^"'/#;\n\r]+|(?s:.)"""
)
_LABEL: Final = Regex(rf"""\s*((?>{WORD})|"[^"]*")\s*:""")


class Translation:
    """The lines that replace a template, each with the number of the template's line it is from.

    `macros` is shared by the templates of a module, as the macros themselves are.
    """

    def __init__(self, operands: list[str], big_endian: bool, macros: set[str]) -> None:
        self.lines: Final[list[tuple[int, Line]]] = []
        self.problems: Final[list[tuple[int, str]]] = []
        self._operands = operands
        self._big_endian = big_endian
        self._macros = macros
        self._open_blocks: list[tuple[int, str]] = []

    def add(self, template: str) -> None:
        for number, statement in _statements(template):
            try:
                lines = self._statement(number, statement)
                self.lines.extend((number, line) for line in lines)
            except BadStatement as bad:
                self.problems.append((number, bad.problem))
        self.problems.extend((number, "unclosed") for number, _ in self._open_blocks[:1])

    def _statement(self, number: int, text: str) -> list[Line]:
        if _UNREADABLE in text:
            raise BadStatement("token")
        lines: list[Line] = []
        start = 0
        while label := _LABEL.compiled.match(text, start):
            lines.append((label[1] + ":", ""))
            start = label.end()
        words = text[start:].split(None, 1)
        if not words:
            return lines
        if words[0] in self._macros:
            return [*lines, (" ".join(words), "")]
        if words[0].startswith("."):
            return lines + self._directive(number, words[0].lower(), "".join(words[1:]))
        tokens = tokenize(text[start:], self._operands)
        if prod(map(len, tokens)) > _MAX_READINGS:
            raise BadStatement("complexity")
        return lines + self._instruction(tokens)

    def _directive(self, number: int, name: str, arguments: str) -> list[Line]:
        line = (f"{name} {arguments}", "")
        first = arguments.partition(",")[0].strip()
        if name in _BLOCK_ENDS:
            self._open_blocks.append((number, _BLOCK_ENDS[name]))
        elif name in _BLOCK_ENDS.values():
            if not self._open_blocks or self._open_blocks.pop()[1] != name:
                raise BadStatement("token")
            return [(name, "")]
        elif name in _FILLS:
            size = f"1 << ({first})" if name == ".p2align" else first
            return [*_spend(".Lfill", size, MAX_FILL, "fill"), line]
        elif name not in _PLAIN:
            raise BadStatement("directive")
        if name in (".rept", ".rep"):
            return [*_spend(".Lrepeats", first, MAX_REPEATS, "repeats"), line]
        if name == ".macro":
            self._macros.update(first.split()[:1])
        if name in (".macro", ".irp", ".irpc"):
            return [line, *_spend(".Lrepeats", "1", MAX_REPEATS, "repeats")]
        return [line]

    def _instruction(self, tokens: list[list[Node]]) -> list[Line]:
        """Where LLVM is free to pick an operand's kind, as with "ri", encodes each choice."""
        index = next((index for index, token in enumerate(tokens) if len(token) != 1), None)
        if index is None:
            return encoding.encode(parse([token[0] for token in tokens]), self._big_endian)
        choices: list[tuple[Node, list[Line]]] = []
        for reading in tokens[index]:
            try:
                lines = self._instruction([*tokens[:index], [reading], *tokens[index + 1 :]])
            except BadStatement:
                continue
            choices.append((reading, lines))
        if not choices:
            raise BadStatement("operand")
        result = [check("0", "operand")]
        for reading, lines in reversed(choices):
            if reading.kind == REGISTER:
                test = f'.ifdef "{encoding.register_symbol(reading)}"'
                lines = [(test, ""), *lines, (".else", ""), *result, (".endif", "")]
            result = lines
        return result


def _spend(counter: str, amount: str, limit: int, problem: str) -> list[Line]:
    """Counts towards a limit for the file, so that no template takes unbounded time or memory."""
    return [
        check(f"(({amount}) >= 0) && (({amount}) <= {limit} - {counter})", problem),
        (f".set {counter}, {counter} + ({amount})", ""),
    ]


def _statements(template: str) -> Iterator[tuple[int, str]]:
    """Each statement without its comments, and its line, counted from 0."""
    number = 0
    pieces: list[str] = []
    for piece in _PIECE.compiled.findall(template + "\n"):
        if piece in ";\n\r":
            yield number, "".join(pieces)
            pieces.clear()
        elif piece == '"' or (piece.startswith("/*") and not piece.endswith("*/")):
            yield number, _UNREADABLE
            return
        else:
            pieces.append(" " if piece.startswith(("#", "//", "/*")) else piece)
        number += piece.count("\n")
