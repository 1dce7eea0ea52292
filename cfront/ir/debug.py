"""Types, symbols and source files as debug information describes them.

LLVM's metadata, BTF and DWARF are all written from these, so what a type or a tag means is decided
once, by whoever builds them.
"""

from __future__ import annotations

from typing import Final

INTEGER: Final = 0
FLOAT: Final = 1
ENUM: Final = 2
STRUCT: Final = 3
UNION: Final = 4
ARRAY: Final = 5
FUNCTION: Final = 6
POINTER: Final = 7
# These only wrap their base.
TYPEDEF: Final = 8
CONST: Final = 9
VOLATILE: Final = 10
RESTRICT: Final = 11
ATOMIC: Final = 12


class Member:
    """`offset` and `size` are in bits."""

    def __init__(self, name: str, type: DebugType, offset: int, size: int) -> None:
        self.name: Final = name
        self.type: Final = type
        self.offset: Final = offset
        self.size: Final = size
        self.unit_start = -1  # of a bit-field: the offset of the run of bit-fields that holds it
        self.tags: list[str] = []
        self.place = ""
        self.alignment = 0

    @property
    def is_bit_field(self) -> bool:
        return self.unit_start >= 0


class Enumerator:
    def __init__(self, name: str, value: int, is_signed: bool) -> None:
        self.name: Final = name
        self.value: Final = value
        self.is_signed: Final = is_signed


class RecordSource:
    """Knows a record's body, which is read only if something needs it."""

    def fill(self, record: DebugType) -> None:
        raise NotImplementedError


class DebugType:
    """`void` is None. Types that read the same are one object, apart from records and enums.

    `base` is what is wrapped or pointed at, an array's element, an enum's integer type, or a
    function's result. `size` is in bytes, and 0 for a wrapper.
    """

    def __init__(self, kind: int, name: str, base: DebugType | None, size: int) -> None:
        self.kind: Final = kind
        self.name: Final = name
        self.base: Final = base
        self.size = size
        self.tags: list[str] = []  # type tags on a pointer, and otherwise declaration tags
        self.encoding = ""  # of a number: what follows `DW_ATE_`
        self.counts: list[int] = []  # of an array's dimensions; -1 is unknown
        self.is_vector = False
        self.parameters: list[DebugType | None] = []  # a last None is `...`
        self.enumerators: list[Enumerator] = []
        self.is_defined = True
        self.source: RecordSource | None = None
        self.members: list[Member] = []  # these, and a record's size and tags, follow `complete`
        # Only LLVM's metadata has these. `place` is fields such as `, file: !1, line: 7`.
        self.enclosing: DebugType | None = None
        self.place = ""
        self.alignment = 0

    @property
    def is_record(self) -> bool:
        return self.kind == STRUCT or self.kind == UNION

    @property
    def is_signed(self) -> bool:
        return self.encoding.startswith("signed")

    def complete(self) -> DebugType:
        source = self.source
        if source is not None:
            self.source = None
            source.fill(self)
        return self


def unwrapped(type: DebugType | None) -> DebugType | None:
    """Without typedefs and qualifiers."""
    while type is not None and type.kind >= TYPEDEF:
        type = type.base
    return type


class DebugFile:
    """`data` is None for a file that only `#line` has named."""

    def __init__(self, name: str, directory: str, data: bytes | None) -> None:
        self.name: Final = name
        self.directory: Final = directory
        self.data: Final = data

    @property
    def path(self) -> str:
        """As LLVM joins the two, for line records."""
        is_whole = self.name.startswith("/") or not self.directory
        return self.name if is_whole else f"{self.directory}/{self.name}"


class Parameter:
    def __init__(self, name: str, tags: list[str]) -> None:
        self.name: Final = name
        self.tags: Final = tags


class DebugSymbol:
    """A function or a variable. A string literal has no name."""

    def __init__(self, name: str, type: DebugType | None, tags: list[str]) -> None:
        self.name: Final = name
        self.type: Final = type
        self.tags: Final = tags
        self.parameters: Final[list[Parameter]] = []
        self.size = 0  # of a variable, in bytes
        self.file: DebugFile | None = None  # of a function's definition
        self.line = 0


class DebugUnit:
    """What an object's BTF and DWARF need besides the symbols' descriptions."""

    def __init__(self, main_file: DebugFile, language: str) -> None:
        self.main_file: Final = main_file
        self.language: Final = language  # what follows `DW_LANG_`
        self.files: Final[list[DebugFile]] = []
        self.kept_types: Final[list[DebugType]] = []
        # LLVM knows the types of CO-RE relocations only by their positions here.
        self.numbered_types: Final[list[DebugType]] = []
