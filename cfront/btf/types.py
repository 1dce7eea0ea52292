"""The records that a BTF type section holds, as the kernel's btf.rst defines them."""

from typing import Final

VOID: Final = 0
INT: Final = 1
PTR: Final = 2
ARRAY: Final = 3
STRUCT: Final = 4
UNION: Final = 5
ENUM: Final = 6
FWD: Final = 7
TYPEDEF: Final = 8
VOLATILE: Final = 9
CONST: Final = 10
RESTRICT: Final = 11
FUNC: Final = 12
FUNC_PROTO: Final = 13
VAR: Final = 14
DATASEC: Final = 15
FLOAT: Final = 16
DECL_TAG: Final = 17
TYPE_TAG: Final = 18
ENUM64: Final = 19
UNKNOWN: Final = 20  # any later kind, of which only the name is read

KIND_NAMES: Final = (
    "VOID", "INT", "PTR", "ARRAY", "STRUCT", "UNION", "ENUM", "FWD", "TYPEDEF", "VOLATILE", "CONST",
    "RESTRICT", "FUNC", "FUNC_PROTO", "VAR", "DATASEC", "FLOAT", "DECL_TAG", "TYPE_TAG", "ENUM64",
    "UNKNOWN",
)  # fmt: skip

RECORDS: Final = frozenset((STRUCT, UNION))
ENUMS: Final = frozenset((ENUM, ENUM64))
MODIFIERS: Final = frozenset((VOLATILE, CONST, RESTRICT, TYPE_TAG))
SIZED: Final = frozenset((INT, STRUCT, UNION, ENUM, ENUM64, DATASEC, FLOAT))

# The bits of an INT's encoding.
INT_SIGNED: Final = 1
INT_CHAR: Final = 2
INT_BOOL: Final = 4

# The linkage of a FUNC or a VAR.
STATIC: Final = 0
GLOBAL: Final = 1
EXTERN: Final = 2


class BtfError(Exception):
    """Damaged or oversized input. The text names the file and, where one is at fault, the type."""


class Member:
    """One entry of a STRUCT, UNION, FUNC_PROTO or DATASEC.

    A parameter has only `name` and `type`; a section's variable has no name of its own.
    """

    def __init__(self, name: str, type: int, bit_offset: int = 0, bit_size: int = 0) -> None:
        self.name = name
        self.type = type
        self.bit_offset = bit_offset
        self.bit_size = bit_size  # in a record, 0 unless it is a bit-field


class Enumerator:
    """One entry of an ENUM or ENUM64. `value` is negative only in an enum marked as signed."""

    def __init__(self, name: str, value: int) -> None:
        self.name = name
        self.value = value


class BtfType:
    """One type of any kind. Attributes that its kind does not use are zero or empty."""

    def __init__(self, id: int, kind: int, name: str, kind_flag: bool = False) -> None:
        self.id = id
        self.kind = kind
        self.name = name
        self.kind_flag = kind_flag  # a FWD is a union; an enum is signed; a tag is an attribute
        self.size = 0  # in bytes, for the SIZED kinds
        self.type = 0  # what it points at, qualifies, names, returns, tags or is an array of
        self.members: list[Member] = []
        self.enumerators: list[Enumerator] = []
        self.encoding = 0  # INT
        self.bit_offset = 0  # INT
        self.bit_size = 0  # INT
        self.index_type = 0  # ARRAY
        self.count = 0  # ARRAY
        self.linkage = 0  # FUNC, VAR
        self.component = 0  # DECL_TAG: the index of a member or parameter, or -1 for the whole

    def __repr__(self) -> str:
        return f"[{self.id}] {KIND_NAMES[self.kind]} {self.name!r}"

    def references(self) -> list[int]:
        """The ids of the types that this one is made of, in order, without void."""
        ids = [self.type, self.index_type] + [member.type for member in self.members]
        return [type_id for type_id in ids if type_id]

    @property
    def keyword(self) -> str:
        """The word that C writes before this type's tag, or nothing if it has no tag."""
        if self.kind == UNION or (self.kind == FWD and self.kind_flag):
            return "union"
        if self.kind == STRUCT or self.kind == FWD:
            return "struct"
        return "enum" if self.kind in ENUMS else ""
