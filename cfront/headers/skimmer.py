"""Tells that a generated declaration is sound, and what it declares.

It knows types as bpftool lays them out, and the helpers of libbpf's headers. It builds no tree,
which makes it several times quicker than the parser. It accepts only what Sema would pass in
silence under any flags, and leaves all else, every error included, to the parser.
"""

from __future__ import annotations

from typing import Final

from cfront.headers.shapes import INCOMPLETE, MOST_BYTES, MOST_DEPTH, Shape, Shapes, UnsureError
from cfront.headers.shapes import number as read_number
from cfront.lex.lexer import code_at

# The skimmer takes these for what they are, so none may be a macro.
FIXED_WORDS: Final = (
    "struct union enum typedef const volatile void char short int long signed unsigned float "
    "double _Bool __int128 __attribute__ packed mode byte word static btf_type_tag"
).split()

_PACKED: Final = (" __attribute__((packed))",)
_MODES: Final = (" __attribute__((mode(byte)))", " __attribute__((mode(word)))")
_TYPE_TAG: Final = ' __attribute__((btf_type_tag("'
_HELPER_VALUE: Final = " = (void *) "
_LARGEST_INT: Final = (1 << 31) - 1
_SAFELY_SIGNED: Final = 1 << 61
_TOO_LARGE: Final = 1 << 64
_PADDING: Final = 16  # the most that a member or a record's end can add


class Skimmer:
    """After `read`, the fields below say what the declaration declares."""

    def __init__(self, shapes: Shapes) -> None:
        self.names: list[str] = []
        self.keyword = ""
        self.tag = ""  # its declaration starts with the keyword, a space and this name
        self.defines_tag = False
        self.has_btf_tags = False
        self.end = 0  # the newline after the line that was read last

        self.shapes: Final = shapes
        self._text = ""
        self._takes_btf_tags = False
        self._ending = 0  # where the last body's `}` and attributes end

    def start(self, text: str, takes_btf_tags: bool) -> None:
        """The parser or a directive may have changed what a spelling means since the last time."""
        self._text, self._takes_btf_tags = text, takes_btf_tags
        self.shapes.forget_spellings()

    def read(self, start: int) -> bool:
        """One declaration, up to a blank line. If this gives false, it has learnt nothing."""
        self.names, self.tag, self.defines_tag, self.end = [], "", False, start - 1
        self.has_btf_tags = False
        tags = self.shapes.tags
        count = len(tags)
        try:
            self._next_line()
            self._declaration(start)
        except UnsureError:
            if len(tags) > count:
                tags.popitem()
            return False
        return True

    def _declaration(self, start: int) -> None:
        line = self._text[start : self.end]
        is_typedef = line.startswith("typedef ")
        if is_typedef:
            line, start = line[8:], start + 8
        if not line.endswith(" {") and not line.endswith(" {};"):
            self._require_last_line()
            if is_typedef:
                self._add_typedef(self._declarator(start, self.end - 1))
            elif line.startswith("static "):
                self._add_helper(line[7:-1])
            elif line.startswith("struct ") or line.startswith("union "):
                self._open_tag(line[:-1])
            else:
                raise UnsureError
            return
        head = line[: line.rfind(" ")]
        space = head.find(" ")
        is_named = space >= 0
        if is_named == is_typedef and (is_typedef or head != "enum"):
            raise UnsureError
        tag = self._open_tag(head) if is_named else None
        keyword = head[:space] if is_named else head
        if line.endswith(";"):
            body, self._ending = Shape(keyword, 0), self.end - 1
            if keyword == "enum":
                raise UnsureError
        else:
            body = self._body(keyword, set())
        self._require_last_line()
        if self._declares_nothing_after_body() == is_typedef:
            raise UnsureError
        if is_typedef:
            self._add_typedef(self._after_body(body))
        elif tag is not None:
            tag.size, tag.depth, tag.bits = body.size, body.depth, body.bits
            self.defines_tag = True

    def _require_last_line(self) -> None:
        if self._text[self.end - 1] != ";" or code_at(self._text, self.end + 1) != ord("\n"):
            raise UnsureError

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
        self.keyword, self.tag = keyword, name
        return shape

    def _add_typedef(self, shape: Shape) -> None:
        name = self.shapes.name
        self.shapes.check_new(name)
        if name in self.names:
            raise UnsureError
        self.names.append(name)
        self.shapes.typedefs[name] = shape

    def _add_helper(self, text: str) -> None:
        """pointer-to-function ' = (void *) ' number"""
        declarator, _, value = text.partition(_HELPER_VALUE)
        if read_number(value, 0, len(value)) > _LARGEST_INT:
            raise UnsureError
        self.names.append(self.shapes.new_function_pointer(declarator))

    def _declarator(self, start: int, end: int) -> Shape:
        """A type tag may stand before a ` *`."""
        text = self._text
        if not self._takes_btf_tags or text.find('"', start, end) < 0:
            return self.shapes.declarator(text, start, end)
        plain, *tagged = text[start:end].split(_TYPE_TAG)
        for each in tagged:
            tag, _, rest = each.partition('")))')
            if not tag.isidentifier() or not rest.startswith(" *"):
                raise UnsureError
            plain += rest
        self.has_btf_tags = True
        return self.shapes.declarator(plain + ";", 0, len(plain))

    def _declares_nothing_after_body(self) -> bool:
        return self._ending == self.end - 1 and self._text[self._ending] == ";"

    def _after_body(self, body: Shape) -> Shape:
        text = self._text
        if text[self._ending] != " " or text[self.end - 1] != ";":
            raise UnsureError
        return self.shapes.derived(body, text, self._ending + 1, self.end - 1)

    def _next_line(self) -> int:
        """Gives where it starts, after its tabs."""
        text, start = self._text, self.end + 1
        self.end = text.find("\n", start)
        if self.end <= start:
            raise UnsureError
        while text[start] == "\t":
            start += 1
        return start

    def _close_body(self, brace: int, attributes: tuple[str, ...]) -> bool:
        """Gives whether one of the attributes follows the `}`."""
        self._ending = brace + 1
        if self._text[brace + 1] == " ":
            for attribute in attributes:
                if self._text.startswith(attribute, brace + 1):
                    self._ending += len(attribute)
                    return True
        return False

    def _body(self, keyword: str, members: set[str], nesting: int = 0) -> Shape:
        """The lines after a `{`, up to the `}` and its attributes."""
        if keyword == "enum":
            return self._enumerators()
        if keyword not in ("struct", "union") or nesting > MOST_DEPTH:
            raise UnsureError
        text, record = self._text, Shape(keyword, _PADDING)
        start = self._next_line()
        while text[start] != "}":
            last = self.end - 1
            if text[last] == ";":
                member = self._member(start, last, members)
            elif text[last] == "{" and text[last - 1] == " ":
                member = self._inner_body(text[start : last - 1], members, nesting + 1)
            else:
                raise UnsureError
            if member.size == INCOMPLETE:
                raise UnsureError
            record.size += member.size + _PADDING
            record.depth = max(record.depth, member.depth)
            start = self._next_line()
        record.depth += 1
        if record.size > MOST_BYTES or record.depth > MOST_DEPTH:
            raise UnsureError
        self._close_body(start, _PACKED)
        return record

    def _member(self, start: int, end: int, members: set[str]) -> Shape:
        shapes, text = self.shapes, self._text
        colon = text.find(":", start, end) if ord(text[end - 1]) <= ord("9") else -1
        if colon >= 0 and text[colon + 1] == " ":
            is_named = not shapes.is_basic(text[start:colon])
            shape = (
                shapes.declarator(text, start, colon)
                if is_named
                else shapes.spelled(text[start:colon])
            )
            if (
                not int(is_named) <= read_number(text, colon + 2, end) <= shape.bits
                or not shape.bits
            ):
                raise UnsureError
            if not is_named:
                return shape
        elif code_at(text, start + 7) == ord("{") and text[start : start + 10] == "struct {} ":
            shape = shapes.derived(Shape("struct", 0), text, start + 10, end)
        else:
            shape = self._declarator(start, end)
        _add_new(members, shapes.name)
        return shape

    def _inner_body(self, keyword: str, members: set[str], nesting: int) -> Shape:
        inner: set[str] = set()
        shape = self._body(keyword, inner, nesting)
        if self._declares_nothing_after_body() and keyword != "enum":
            for name in inner:
                _add_new(members, name)
            return shape
        shape = self._after_body(shape)
        _add_new(members, self.shapes.name)
        return shape

    def _enumerators(self) -> Shape:
        """Lines of the form: name ' = ' '-'? number ('ULL' | 'LL')? ','"""
        text, shapes = self._text, self.shapes
        lowest = highest = 0
        first = len(self.names)
        start = self._next_line()
        while text[self.end - 1] == ",":
            end = self.end - 1
            space = text.find(" ", start, end)
            if space < 0 or text[space + 1] != "=" or text[space + 2] != " ":
                raise UnsureError
            name = shapes.check_name(text[start:space])
            shapes.check_new(name)
            self.names.append(name)
            if text[end - 1] == "L" and text[end - 2] == "L":
                end -= 2
            if text[space + 3] == "-":
                lowest = min(lowest, -read_number(text, space + 4, end))
            elif text[end] == "L" and text[end - 1] == "U":
                highest = max(highest, read_number(text, space + 3, end - 1))
            else:
                value = read_number(text, space + 3, end)
                highest = max(highest, value if value < _SAFELY_SIGNED else _TOO_LARGE)
            start = self._next_line()
        fits = lowest > -_SAFELY_SIGNED and highest < (_SAFELY_SIGNED if lowest else _TOO_LARGE)
        is_distinct = len(set(self.names)) == len(self.names) > first
        if not fits or not is_distinct or text[start] != "}":
            raise UnsureError
        shape = Shape("enum", 8)
        shape.bits = 8 if self._close_body(start, _MODES) or shapes.short_enums else 32
        return shape


def _add_new(members: set[str], name: str) -> None:
    count = len(members)
    members.add(name)
    if len(members) == count:
        raise UnsureError
