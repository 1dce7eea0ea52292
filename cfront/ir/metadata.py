"""The metadata nodes of a module.

A node is its text, such as `!DIFile(filename: "a.c", directory: "")`, and is known by a reference
such as `!7`. References follow the order of creation, which is all that LLVM's parser needs. IR
that people read is renumbered, to match what LLVM would print.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.patterns import Regex
from cfront.ir.values import quote

if TYPE_CHECKING:
    from re import Match

# Strings and comments are matched only so that a `!7` inside one is passed over.
_REFERENCE: Final = Regex(r'"[^"]*"|;.*|(file: )?(![0-9]+)')
# LLVM numbers a node's operands in the order it stores them. That is the order it prints them in,
# except that scopes and types store their file first.
_FILE_IN_PRINTED_PLACE: Final = ("!DIGlobalVariable(", "!DILocalVariable(", "!DILabel(")


class Metadata:
    def __init__(self) -> None:
        self._texts: Final[dict[str, str]] = {}
        self._uniqued: Final[dict[str, str]] = {}
        self._named: Final[dict[str, list[str]]] = {}
        # LLVM needs these only if it is to write BTF: other texts for some nodes, and the content
        # of each `DIFile` that it cannot read.
        self.for_code_generator: Final[dict[str, str]] = {}
        self.sources: Final[dict[str, str]] = {}

    def node(self, text: str) -> str:
        """The one node that has this text."""
        reference = self._uniqued.get(text)
        if reference is None:
            reference = self._uniqued[text] = f"!{len(self._texts)}"
            self._texts[reference] = text
        return reference

    def group(self, operands: list[str]) -> str:
        """A tuple. An operand is a reference, `null`, `!"text"` or a typed constant."""
        return self.node("!{" + ", ".join(operands) + "}")

    def distinct(self, text: str) -> str:
        reference = self.reserve()
        self.define(reference, "distinct " + text)
        return reference

    def reserve(self) -> str:
        """A reference to a node that `define` fills in later, so that nodes can form a cycle."""
        reference = f"!{len(self._texts)}"
        self._texts[reference] = ""
        return reference

    def define(self, reference: str, text: str) -> None:
        self._texts[reference] = text

    def add_named(self, name: str, reference: str) -> None:
        """Appends to a list such as `llvm.module.flags`."""
        self._named.setdefault(name, []).append(reference)

    def module_text(
        self, data: str, code: str, left_out: set[str], for_code_generator: bool
    ) -> str:
        """A whole module: `data` ends with its global variables, and `code` is all that follows."""
        texts = self._texts
        if for_code_generator:
            texts = texts | self.for_code_generator
            for file, content in self.sources.items():
                texts[file] = f"{texts[file].removesuffix(')')}, source: {quote(content)})"
        nodes = [f"{node} = {text}\n" for node, text in texts.items() if node not in left_out]
        return data + _joined(code, self._named_text(), nodes)

    def renumbered_module_text(self, data: str, code: str) -> str:
        numbering = _Numbering(self._texts)
        data = numbering.rewrite(data)
        named = numbering.rewrite(self._named_text())
        code = numbering.rewrite(code)
        return data + _joined(code, named, numbering.definitions())

    def _named_text(self) -> str:
        lines = [f"!{name} = !{{{', '.join(items)}}}\n" for name, items in self._named.items()]
        return "".join(lines)


def _joined(code: str, named: str, nodes: list[str]) -> str:
    return "\n".join([part for part in (code, named, "".join(nodes)) if part])


class _Numbering:
    """Numbers nodes depth first, from their first use. A node that nothing uses is left out."""

    def __init__(self, texts: dict[str, str]) -> None:
        self._texts: Final = texts
        self._numbers: Final[dict[str, str]] = {}
        self._pattern: Final = _REFERENCE.compiled

    def rewrite(self, text: str) -> str:
        return self._pattern.sub(self._replacement, text)

    def definitions(self) -> list[str]:
        return [f"{new} = {self.rewrite(self._texts[old])}\n" for old, new in self._numbers.items()]

    def _replacement(self, match: Match[str]) -> str:
        reference = match[2]
        if reference is None:
            return match[0]
        if reference not in self._numbers:
            self._number_from(reference)
        return (match[1] or "") + self._numbers[reference]

    def _number_from(self, root: str) -> None:
        pending = [root]
        while pending:
            reference = pending.pop()
            if reference not in self._numbers:
                self._numbers[reference] = f"!{len(self._numbers)}"
                pending.extend(reversed(self._operands(self._texts[reference])))

    def _operands(self, text: str) -> list[str]:
        file_first = not text.removeprefix("distinct ").startswith(_FILE_IN_PRINTED_PLACE)
        operands: list[str] = []
        for file_label, reference in self._pattern.findall(text):
            if file_label and file_first:
                operands.insert(0, reference)
            elif reference:
                operands.append(reference)
        return operands
