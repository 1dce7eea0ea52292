"""Tells that a type's declaration, laid out as bpftool does it, is sound, and what it declares.

It builds no tree, which makes it several times quicker than the parser. It accepts only what Sema
would pass in silence under any flags, and leaves all else, every error included, to the parser.
"""

from __future__ import annotations

from typing import Final

from cfront.headers.shapes import INCOMPLETE, MOST_BYTES, MOST_DEPTH, Shape, Shapes, UnsureError
from cfront.headers.shapes import number as read_number

# The skimmer takes these for what they are, so none may be a macro.
FIXED_WORDS: Final = (
    "struct union enum typedef const volatile void char short int long signed unsigned float "
    "double _Bool __int128 __attribute__ packed mode byte word"
).split()

_PACKED: Final = " __attribute__((packed))"
_MODES: Final = (" __attribute__((mode(byte)))", " __attribute__((mode(word)))")
_SAFELY_SIGNED: Final = 1 << 61
_TOO_LARGE: Final = 1 << 64
_PADDING: Final = 16  # the most that a member or a record's end can add


class Skimmer:
    """After `read`, the fields below say what the declaration declares."""

    def __init__(self, shapes: Shapes) -> None:
        self.names: list[str] = []
        self.keyword = ""
        self.tag = ""  # the name follows the keyword, at `tag_offset` in the text
        self.tag_offset = 0
        self.defines_tag = False

        self.shapes: Final = shapes
        self._lines: list[str] = []
        self._next = 0
        self._ending = ""  # what follows the last body's `}` and attributes

    def read(self, text: str) -> bool:
        """`text` is one declaration. If this gives false, it has learnt nothing from it."""
        self.names, self.tag, self.defines_tag = [], "", False
        self._lines, self._next = text.split("\n"), 1
        tags = self.shapes.tags
        count = len(tags)
        try:
            self._declaration(self._lines[0])
        except UnsureError:
            if len(tags) > count:
                tags.popitem()
            return False
        return True

    def _declaration(self, line: str) -> None:
        shapes = self.shapes
        is_typedef = line.startswith("typedef ")
        if is_typedef:
            line = line[8:]
        if not line.endswith((" {", " {};")):
            if len(self._lines) > 1 or not line.endswith(";"):
                raise UnsureError
            if is_typedef:
                self._add_typedef(shapes.declarator(line[:-1]))
            elif line.startswith(("struct ", "union ")):
                self._open_tag(line[:-1])
            else:
                raise UnsureError
            return
        head = line[: line.rindex(" ")]
        is_named = " " in head
        if is_named == is_typedef and (is_typedef or head != "enum"):
            raise UnsureError
        tag = self._open_tag(head) if is_named else None
        if line.endswith(";"):
            body, self._ending = Shape(head.partition(" ")[0], 0), ";"
            if body.kind == "enum":
                raise UnsureError
        else:
            body = self._body(head.partition(" ")[0], set())
        if self._next != len(self._lines) or (self._ending == ";") == is_typedef:
            raise UnsureError
        if is_typedef:
            self._add_typedef(self._after_body(body))
        elif tag is not None:
            tag.size, tag.depth, tag.bits = body.size, body.depth, body.bits
            self.defines_tag = True

    def _open_tag(self, head: str) -> Shape:
        """keyword name"""
        keyword, _, name = head.partition(" ")
        shape = self.shapes.tags.get(self.shapes.check_name(name))
        if shape is None:
            if keyword not in ("struct", "union", "enum"):
                raise UnsureError
            self.shapes.check_new_tag(name)
            shape = self.shapes.tags[name] = Shape(keyword, INCOMPLETE)
        elif shape.kind != keyword or shape.size != INCOMPLETE:
            raise UnsureError
        self.keyword, self.tag, self.tag_offset = keyword, name, len(keyword) + 1
        return shape

    def _add_typedef(self, shape: Shape) -> None:
        name = self.shapes.name
        self.shapes.check_new(name)
        if name in self.names:
            raise UnsureError
        self.names.append(name)
        self.shapes.typedefs[name] = shape

    def _after_body(self, body: Shape) -> Shape:
        if not self._ending.startswith(" ") or not self._ending.endswith(";"):
            raise UnsureError
        return self.shapes.derived(body, self._ending[1:-1])

    def _line(self) -> str:
        if self._next == len(self._lines):
            raise UnsureError
        self._next += 1
        return self._lines[self._next - 1].lstrip("\t")

    def _body(self, keyword: str, members: set[str], nesting: int = 0) -> Shape:
        """The lines after a `{`, up to the `}` and its attributes."""
        if keyword == "enum":
            return self._enumerators()
        if keyword not in ("struct", "union") or nesting > MOST_DEPTH:
            raise UnsureError
        record = Shape(keyword, _PADDING)
        line = self._line()
        while not line.startswith("}"):
            if line.endswith(";"):
                member = self._member(line[:-1], members)
            elif line.endswith(" {"):
                member = self._inner_body(line[:-2], members, nesting + 1)
            else:
                raise UnsureError
            if member.size == INCOMPLETE:
                raise UnsureError
            record.size += member.size + _PADDING
            record.depth = max(record.depth, member.depth)
            line = self._line()
        record.depth += 1
        if record.size > MOST_BYTES or record.depth > MOST_DEPTH:
            raise UnsureError
        self._ending = line[1:].removeprefix(_PACKED)
        return record

    def _member(self, text: str, members: set[str]) -> Shape:
        shapes = self.shapes
        if ":" in text:
            text, _, width = text.partition(": ")
            is_named = not shapes.is_basic(text)
            shape = shapes.declarator(text) if is_named else shapes.spelled(text)
            if not int(is_named) <= read_number(width) <= shape.bits or not shape.bits:
                raise UnsureError
            if not is_named:
                return shape
        elif text.startswith("struct {} "):
            shape = shapes.derived(Shape("struct", 0), text[10:])
        else:
            shape = shapes.declarator(text)
        _add_new(members, shapes.name)
        return shape

    def _inner_body(self, keyword: str, members: set[str], nesting: int) -> Shape:
        inner: set[str] = set()
        shape = self._body(keyword, inner, nesting)
        if self._ending == ";" and keyword != "enum":
            for name in inner:
                _add_new(members, name)
            return shape
        shape = self._after_body(shape)
        _add_new(members, self.shapes.name)
        return shape

    def _enumerators(self) -> Shape:
        """Lines of the form: name ' = ' '-'? number ('ULL' | 'LL')? ','"""
        lowest = highest = 0
        first = len(self.names)
        line = self._line()
        while line.endswith(","):
            name, _, written = line[:-1].partition(" = ")
            self.shapes.check_new(self.shapes.check_name(name))
            self.names.append(name)
            if written.startswith("-"):
                lowest = min(lowest, -read_number(written[1:].removesuffix("LL")))
            elif written.endswith("ULL"):
                highest = max(highest, read_number(written[:-3]))
            else:
                value = read_number(written.removesuffix("LL"))
                highest = max(highest, value if value < _SAFELY_SIGNED else _TOO_LARGE)
            line = self._line()
        fits = lowest > -_SAFELY_SIGNED and highest < (_SAFELY_SIGNED if lowest else _TOO_LARGE)
        is_distinct = len(set(self.names)) == len(self.names) > first
        if not fits or not is_distinct or not line.startswith("}"):
            raise UnsureError
        self._ending = line[1:].removeprefix(_MODES[0]).removeprefix(_MODES[1])
        shape = Shape("enum", 8)
        is_narrow = self._ending != line[1:] or self.shapes.short_enums
        shape.bits = 8 if is_narrow else 32
        return shape


def _add_new(members: set[str], name: str) -> None:
    if name in members:
        raise UnsureError
    members.add(name)
