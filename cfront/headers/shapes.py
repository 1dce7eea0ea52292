"""Just enough of C's types to tell that a declarator, as bpftool spells it, is sound."""

from __future__ import annotations

from typing import Final

from cfront.ast import types
from cfront.ast.declarations import RecordDecl, TagDecl, TypedefDecl
from cfront.ast.layout import size_of
from cfront.lex.keywords import fixed_kinds
from cfront.lex.preprocessor import Preprocessor
from cfront.sema.context import Sema

# Each is far below the limit that Sema has for it.
MOST_BYTES: Final = 1 << 40
MOST_DEPTH: Final = 200
_MOST_PARTS: Final = 900
_LONGEST_DECLARATOR: Final = 900
_MOST_DIGITS: Final = 20

INCOMPLETE: Final = -1
_FUNCTION: Final = "function"
_ARRAY: Final = "array"
_VOID: Final = "void"

_INTEGER_BITS: Final = {
    8: "char, signed char, unsigned char",
    16: "short, short int, unsigned short, short unsigned int",
    32: "int, unsigned int, unsigned",
    64: "long, long int, unsigned long, long unsigned int, long long, long long int, "
    "unsigned long long, long long unsigned int",
    128: "__int128, __int128 unsigned, unsigned __int128",
    1: "_Bool",
    0: "float, double",
}


class UnsureError(Exception):
    """The text is left to the parser."""


class Shape:
    """`size`, `depth` and `parts` are upper bounds. A tag's shape is filled in by its body."""

    def __init__(self, kind: str, size: int, parts: int = 1) -> None:
        self.kind: Final = kind  # a tag's keyword, one of the constants above, or empty
        self.size = size
        self.parts: Final = parts
        self.depth = 0  # of the records and arrays inside it
        self.bits = 0  # that a bit-field of it may have


_PLAIN_POINTER: Final = Shape("", 8, 2)
_UNREAD_RECORD: Final = Shape("", INCOMPLETE)


class Shapes:
    """Each method raises `UnsureError` unless Sema would have nothing to say of the text."""

    def __init__(
        self,
        pp: Preprocessor,
        sema: Sema,
        asked: set[str],
        skimmed_names: dict[str, int],
        is_first: bool,
    ) -> None:
        """Names that only Sema knows go in `asked`. If it `is_first`, no other header waits."""
        self.short_enums: Final = sema.options.short_enums
        self._asked: Final = asked
        self._skimmed_names: Final = skimmed_names
        self._is_first: Final = is_first
        self._macros: Final = pp.macros
        self._keywords: Final = fixed_kinds(sema.options.standard, sema.options.gnu)
        self.typedefs: Final[dict[str, Shape]] = {}
        self.tags: Final[dict[str, Shape]] = {}
        self.name = ""  # that the last declarator had
        self._sema: Final = sema
        self._known: Final[dict[str, Shape]] = {}  # by spelling
        self._basic: Final = {_VOID: Shape(_VOID, INCOMPLETE)}
        for bits, spellings in _INTEGER_BITS.items():
            shape = Shape("", 16)
            shape.bits = bits
            self._basic.update(dict.fromkeys(spellings.split(", "), shape))

    def forget_spellings(self) -> None:
        """For when the parser or a directive may have changed what they mean."""
        self._known.clear()

    def check_name(self, name: str) -> str:
        if name in self._macros or name in self._keywords or not name.isidentifier():
            raise UnsureError
        return name

    def check_new(self, name: str) -> None:
        """For an ordinary name. The predeclared names all start with `__`."""
        if name in self._skimmed_names or name in self._sema.scopes.file.names:
            raise UnsureError
        if (not self._is_first or name.startswith("__")) and self._sema.lookup(name) is not None:
            raise UnsureError

    def check_new_tag(self, name: str) -> None:
        """For one that is not in `tags`."""
        scopes = self._sema.scopes
        if name in scopes.file.tags or (not self._is_first and scopes.lookup_tag(name) is not None):
            raise UnsureError

    def declarator(self, text: str, start: int, end: int) -> Shape:
        """type stars name bounds | type '(' stars name ')(' types ')' | type name '(' types ')'"""
        if text[end - 1] == ")":
            shape = self._function(text[start:end])
            self.check_name(self.name)
            return shape
        space = text.rfind(" ", start, end)
        if space <= start or text[space - 1] == ")":
            raise UnsureError
        head = text[start:space]
        shape = self._pointee(head) if text[space + 1] == "*" else self.spelled(head)
        return self.derived(shape, text, space + 1, end)

    def new_function_pointer(self, text: str) -> str:
        """Gives the name of a static variable, whose type has parameters with names."""
        if not text.endswith(")") or self._function(text, True).kind == _FUNCTION:
            raise UnsureError
        self.check_new(self.check_name(self.name))
        if self.name in self._sema.scopes.local_externs or self._sema.pragmas.attributes:
            raise UnsureError
        return self.name

    def derived(self, shape: Shape, text: str, start: int, end: int) -> Shape:
        """stars name ('[' number ']')*"""
        first = start
        while text[start] == "*":
            start += 1
        if start > first:
            shape = _pointer(shape, start - first)
        while text[end - 1] == "]":
            opening = text.rfind("[", start, end)
            if opening < 0:
                raise UnsureError
            shape, end = _array(shape, number(text, opening + 1, end - 1)), opening
        self.name = self.check_name(text[start:end])
        return shape

    def spelled(self, text: str) -> Shape:
        shape = self._known.get(text)
        if shape is None:
            shape = self._known[text] = self._read(text)
        return shape

    def is_basic(self, text: str) -> bool:
        return text in self._basic

    def _pointee(self, text: str) -> Shape:
        """As `spelled`, but it has no record's body parsed."""
        shape = self._known.get(text)
        if shape is not None:
            return shape
        name = text[text.rfind(" ") + 1 :]
        if name in self.tags or text.removeprefix("const ") != "struct " + name:
            return self.spelled(text)
        if self._declared_tag(self.check_name(name)).keyword != "struct":
            raise UnsureError
        return _UNREAD_RECORD

    def _read(self, text: str) -> Shape:
        if text.endswith(")"):
            name, shape = self.name, self._function(text)
            if self.name or shape.kind == _FUNCTION:
                raise UnsureError
            self.name = name
            return shape
        base, star, rest = text.partition(" *")
        if star:
            stars = (star + rest).replace("* const", "*")
            if stars.strip("* ") or base.endswith(")"):
                raise UnsureError
            return _pointer(self._pointee(base), stars.count("*"))
        base = base.removeprefix("const ").removeprefix("volatile ")
        keyword, _, name = base.partition(" ")
        if keyword in ("struct", "union", "enum"):
            shape = self.tags.get(self.check_name(name)) or _of_tag(self._declared_tag(name))
            if shape.kind != keyword:
                raise UnsureError
            return shape
        if base in self._basic:
            return self._basic[base]
        shape = self.typedefs.get(self.check_name(base)) or self._declared_typedef(base)
        if shape.kind == _FUNCTION and base != text:
            raise UnsureError
        return shape

    def _function(self, text: str, has_names: bool = False) -> Shape:
        head, opened, listed = text[:-1].partition("(")
        if not opened or len(text) > _LONGEST_DECLARATOR:
            raise UnsureError
        stars = 0
        if listed.startswith("*"):
            inner, closed, listed = listed.partition(")(")
            name = inner.lstrip("*")
            stars = len(inner) - len(name)
            name = name.removeprefix(" const ")
            if not closed:
                raise UnsureError
        else:
            name = head[max(head.rfind(" "), head.rfind("*")) + 1 :]
            head = head.removesuffix(name)
        head = head.rstrip(" ")
        result = self.spelled(head)
        is_qualified = head.endswith("const") or (
            head.startswith(("const ", "volatile ")) and not head.endswith("*")
        )
        if is_qualified or result.kind in (_ARRAY, _FUNCTION) or "(" in head:
            raise UnsureError
        parts = result.parts + 1
        if listed and listed != _VOID:
            parts += self._named_parameters(listed) if has_names else self._parameters(listed)
        self.name = name
        function = Shape(_FUNCTION, INCOMPLETE, parts)
        if parts > _MOST_PARTS:
            raise UnsureError
        return _pointer(function, stars) if stars else function

    def _parameters(self, listed: str) -> int:
        """Gives their parts."""
        parts = 0
        pending = ""
        for text in listed.removesuffix(", ...").split(", "):
            text = pending + text
            if "(" in text and text.count("(") > text.count(")"):
                pending = text + ", "
                continue
            shape, pending = self.spelled(text), ""
            if shape.size == INCOMPLETE:
                raise UnsureError
            parts += shape.parts + 1
        if pending:
            raise UnsureError
        return parts

    def _named_parameters(self, listed: str) -> int:
        parts = 0
        names: list[str] = []
        without_tags = f" {listed}".replace(" struct ", " struct.")
        for text in listed.removesuffix(", ...").split(", "):
            if not text or "(" in text:
                raise UnsureError
            shape = self.declarator(text + ";", 0, len(text))
            hides_type = f" {self.name} " in without_tags
            if shape.size == INCOMPLETE or self.name in names or hides_type:
                raise UnsureError
            names.append(self.name)
            parts += shape.parts + 1
        return parts

    def _declared_tag(self, name: str) -> TagDecl:
        self._asked.add(name)
        tag = self._sema.scopes.lookup_tag(name)
        if tag is None:
            raise UnsureError
        return tag

    def _declared_typedef(self, name: str) -> Shape:
        self._asked.add(name)
        decl = self._sema.lookup(name)
        if not isinstance(decl, TypedefDecl) or decl.attributes:
            raise UnsureError
        type = decl.type
        proper = type.proper
        if type.forced_alignment or type.address_space or proper.parts > _MOST_PARTS:
            raise UnsureError
        if isinstance(proper, (types.RecordType, types.EnumType)):
            return _of_tag(proper.decl)
        if not isinstance(proper, (types.IntType, types.PointerType)):
            raise UnsureError
        shape = Shape("", 16, proper.parts)
        shape.bits = proper.bits if isinstance(proper, types.IntType) else 0
        return shape


def number(text: str, start: int, end: int) -> int:
    """Decimal digits alone."""
    if not 0 < end - start <= _MOST_DIGITS or (text[start] == "0" and end > start + 1):
        raise UnsureError
    value = 0
    for index in range(start, end):
        digit = ord(text[index]) - ord("0")
        if not 0 <= digit <= 9:
            raise UnsureError
        value = value * 10 + digit
    return value


def _of_tag(tag: TagDecl) -> Shape:
    if tag.has("deprecated") or tag.has("unavailable"):
        raise UnsureError
    if tag.invalid or not types.is_complete(tag.type):
        return Shape(tag.keyword, INCOMPLETE)
    shape = Shape(tag.keyword, size_of(tag.type) + tag.requested_alignment)
    if isinstance(tag, RecordDecl):
        shape.depth = tag.body.depth
        shape.size += tag.body.alignment
        if tag.body.has_flexible_array:
            shape.size = INCOMPLETE  # only a pointer to it is sure to be sound
    return shape


def _pointer(pointee: Shape, stars: int) -> Shape:
    if pointee.parts + stars > _MOST_PARTS:
        raise UnsureError
    return _PLAIN_POINTER if pointee.parts + stars == 2 else Shape("", 8, pointee.parts + stars)


def _array(element: Shape, count: int) -> Shape:
    size = max(element.size, 1) * max(count, 1)
    if element.size == INCOMPLETE or size > MOST_BYTES or element.parts >= _MOST_PARTS:
        raise UnsureError
    shape = Shape(_ARRAY, size, element.parts + 1)
    shape.depth = element.depth + 1
    return shape
