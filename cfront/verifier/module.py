"""A module of optimised IR: its functions, and the variables and types that they name."""

from __future__ import annotations

from typing import Final

from cfront.verifier.code import Function, Instruction
from cfront.verifier.conditions import Conditions
from cfront.verifier.options import VALUE_SIZE_MARK
from cfront.verifier.syntax import between, opening_of, split, type_in, value_in, width_of


class Definition:
    """A function with a body."""

    def __init__(self, text: str) -> None:
        head = text[: text.index("\n")]
        self.section: Final = between(head, ' section "', '"')
        head = head.partition(' section "')[0]
        end = head.rindex(")")
        start = opening_of(head, end)
        self.name: Final = value_in(head[:start])
        self.result: Final = head[: start - len(self.name)]  # with its attributes
        listed = split(head[start + 1 : end]) if end > start + 1 else []
        self.parameters: Final = {value_in(each): each for each in listed}
        self.is_static: Final = head.startswith(("define internal ", "define private "))
        self.is_borrowed: Final = head.startswith("define available_externally ")  # another part's
        self.is_program: Final = not (self.is_static or self.is_borrowed) and not _is_text(
            self.section
        )
        self.contexts: Final[set[str]] = set()  # the parameters that may be one
        self.text = text
        self.is_changed = False
        self._code: Function | None = None
        self._conditions: Conditions | None = None
        self._names = 0

    @property
    def code(self) -> Function:
        if self._code is None:
            self._code = Function(self.text, self._names)
        return self._code

    @property
    def conditions(self) -> Conditions:
        """The rules share them, until one has edited the code."""
        if self._conditions is None:
            self._conditions = Conditions(self.code)
        return self._conditions

    def apply_edits(self) -> None:
        """Replaces `code`, if it has been edited."""
        if self._code is not None and self._code.edited:
            self.text, self._names = self._code.render(), self._code.names
            self._code, self._conditions, self.is_changed = None, None, True


class Variable:
    def __init__(self, line: str) -> None:
        declared = line.partition(" = ")[2]
        before_constant, before_global = (declared.partition(w) for w in ("constant ", "global "))
        self.is_constant: Final = len(before_constant[0]) < len(before_global[0])
        parts = split((before_constant if self.is_constant else before_global)[2] or "void")
        self.typed_value: Final = parts[0]
        self.type: Final = type_in(parts[0])
        self.section: Final = between(", ".join(parts[1:]), 'section "', '"')
        self.line: Final = line


class Module:
    def __init__(self, text: str, cpu: str) -> None:
        self.has_32_bit_registers: Final = cpu not in ("generic", "v1", "v2")
        self.has_less_than: Final = cpu not in ("generic", "v1")
        pieces = text.split("\ndefine ")
        self.head: Final = pieces[0]
        self.is_big_endian: Final = 'datalayout = "E' in self.head
        self.functions: Final[dict[str, Definition]] = {}
        self.added: Final[dict[str, None]] = {}  # lines for the end of the module
        self.tables: Final[dict[str, dict[int, str]]] = {}  # the addresses in each, by offset
        self._layouts: Final[dict[str, tuple[int, int]]] = {}
        self._variables: Final[dict[str, Variable]] = {}
        self._nodes: Final[dict[str, str]] = {}
        self._after: Final[list[str]] = []  # what follows each function
        for piece in pieces[1:]:
            body, _, after = piece.partition("\n}\n")
            definition = Definition("define " + body)
            self.functions[definition.name] = definition
            self._after.append(after)
        self._lines: Final = {
            line.partition(" = ")[0]: line
            for line in self.head.split("\n")
            if line[:1] in ("@", "%")
        }

    def render(self) -> str:
        parts = [self.head]
        for definition, after in zip(self.functions.values(), self._after, strict=False):
            parts.append(f"{definition.text}\n}}\n{after}")
        return "\n".join([*parts, *self.added, ""])

    def variable(self, name: str) -> Variable | None:
        if name not in self._variables and name in self._lines:
            self._variables[name] = Variable(self._lines[name])
        return self._variables.get(name)

    def variables_with(self, text: str) -> list[str]:
        return [name for name, line in self._lines.items() if name[0] == "@" and text in line]

    def node(self, reference: str) -> str:
        """The text of a metadata node, or of a group of attributes."""
        if reference not in self._nodes:
            tail = self._after[-1]
            start = tail.find(f"\n{reference} = ")
            end = tail.find("\n", start + 1)
            self._nodes[reference] = "" if start < 0 else tail[start + len(reference) + 4 : end]
        return self._nodes[reference]

    def value_size(self, map: str) -> int:
        """Of a map's values, or 0."""
        group = self._lines.get(map, "").rpartition(" ")[2]
        attributes = self.node("attributes " + group) if group.startswith("#") else ""
        return int(between(attributes, VALUE_SIZE_MARK + '="', '"') or "0")

    def size_of(self, type: str) -> int:
        return self._layout(type)[0]

    def local_size(self, alloca: Instruction) -> int:
        """0 for an array of variable length."""
        parts = split(alloca.text.partition(" alloca ")[2])
        return self.size_of(parts[0]) if parts[1].startswith("align ") else 0

    def members(self, type: str) -> list[tuple[int, str]]:
        """The offset and type of each member of a struct."""
        type = self._body(type)
        inner = type.removeprefix("<").removesuffix(">")[1:-1].strip()
        members: list[tuple[int, str]] = []
        end = 0
        for member in split(inner) if inner else []:
            size, alignment = self._layout(member)
            end += 0 if type.startswith("<") else -end % alignment
            members.append((end, member))
            end += size
        return members

    def _body(self, type: str) -> str:
        return self._lines[type].partition(" = type ")[2] if type.startswith("%") else type

    def _layout(self, type: str) -> tuple[int, int]:
        """The size and the alignment."""
        if type not in self._layouts:
            self._layouts[type] = self._lay_out(self._body(type))
        return self._layouts[type]

    def _lay_out(self, type: str) -> tuple[int, int]:
        if type.startswith(("{", "<{")):
            members = self.members(type)
            layouts = [self._layout(member) for _, member in members]
            alignment = 1 if type[0] == "<" else max([1, *[each for _, each in layouts]])
            end = members[-1][0] + layouts[-1][0] if members else 0
            return end + -end % alignment, alignment
        if type.startswith(("[", "<")):
            count, _, element = type[1:-1].partition(" x ")
            size, alignment = self._layout(element)
            vector = 1 << (int(count) * size - 1).bit_length()
            return (int(count) * size, alignment) if type[0] == "[" else (vector, vector)
        width = width_of(type) or {"half": 16, "float": 32, "opaque": 8}.get(type, 64)
        size = 1 << (max(width, 8) - 1).bit_length() - 3
        return size, min(size, 16)


def _is_text(section: str) -> bool:
    """Whether it is for subprograms, which may each have one of their own."""
    return section in ("", ".text") or section.startswith(".text.")
