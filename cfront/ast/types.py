"""C types with their sugar.

Typedef names, qualifiers, type tags and `typeof` each wrap another type, and stay on every
expression: access records and BTF name types as they were written. Inspect `type.proper`, which is
the type with that outer sugar removed, and pass on the original.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.messages import Described

if TYPE_CHECKING:
    from cfront.ast.declarations import EnumDecl, RecordDecl, TypedefDecl, VarDecl
    from cfront.ast.node import Expr

CONST: Final = 1
VOLATILE: Final = 2
RESTRICT: Final = 4
# The bits of a qualifier set from here up hold the address space.
ADDRESS_SPACE_SHIFT: Final = 8

POINTER_SIZE: Final = 8


class Type(Described):
    def __init__(self, proper: Type | None, qualifiers: int, forced_alignment: int) -> None:
        self._proper: Final = proper
        # Gathered through all outer sugar. Those of an array are its element's.
        self.qualifiers: Final = qualifiers
        # In bytes, from a typedef's `aligned` attribute; 0 without one.
        self.forced_alignment: Final = forced_alignment
        # Of a proper type: how deep and how many the types that it is derived from are.
        self.depth = 0
        self.parts = 1

    def derive_from(self, inner: Type) -> None:
        proper = inner.proper
        self.depth = max(self.depth, proper.depth + 1)
        self.parts += proper.parts

    @property
    def proper(self) -> Type:
        proper = self._proper
        return self if proper is None else proper

    @property
    def address_space(self) -> int:
        return self.qualifiers >> ADDRESS_SPACE_SHIFT

    def describe(self) -> str:
        from cfront.ast.type_names import quoted

        return quoted(self)

    def __str__(self) -> str:
        from cfront.ast.type_names import spell

        return spell(self)

    def __repr__(self) -> str:
        return f"<Type {self}>"


class ErrorType(Type):
    """Of something that has been reported; whatever meets it stays silent."""

    def __init__(self) -> None:
        super().__init__(None, 0, 0)


class VoidType(Type):
    def __init__(self) -> None:
        super().__init__(None, 0, 0)


class IntType(Type):
    """`_Bool`, the character and integer types, and `_BitInt`. Compare them by `name`."""

    def __init__(self, name: str, size: int, signed: bool, rank: int, bits: int = 0) -> None:
        super().__init__(None, 0, 0)
        self.name: Final = name
        self.size: Final = size
        self.signed: Final = signed
        self.rank: Final = rank
        self.bits: Final = bits or size * 8
        self.is_bit_precise: Final = "_BitInt" in name
        self.minimum: Final = -(1 << (self.bits - 1)) if signed else 0
        self.maximum: Final = self.minimum + (1 << self.bits) - 1

    def wrap(self, value: int) -> int:
        if self.minimum <= value <= self.maximum:
            return value
        return ((value - self.minimum) & ((1 << self.bits) - 1)) + self.minimum


class FloatType(Type):
    def __init__(self, name: str, size: int, rank: int) -> None:
        super().__init__(None, 0, 0)
        self.name: Final = name
        self.size: Final = size
        self.rank: Final = rank


class ComplexType(Type):
    """Headers may declare with it; computing with it is refused."""

    def __init__(self, element: Type) -> None:
        super().__init__(None, 0, 0)
        self.element: Final = element


class VectorType(Type):
    """From `vector_size`. Headers may declare with it; computing with it is refused."""

    def __init__(self, element: Type, count: int) -> None:
        super().__init__(None, 0, 0)
        self.element: Final = element
        self.count: Final = count


class AtomicType(Type):
    def __init__(self, value: Type) -> None:
        super().__init__(None, 0, 0)
        self.value: Final = value
        self.derive_from(value)


class PointerType(Type):
    def __init__(self, pointee: Type) -> None:
        super().__init__(None, 0, 0)
        self.pointee: Final = pointee
        self.derive_from(pointee)


class ArrayType(Type):
    """`count` is None for `[]` and for a variable length. `length` is the bound as written."""

    def __init__(
        self, element: Type, count: int | None, length: Expr | None = None, variable: bool = False
    ) -> None:
        super().__init__(None, element.qualifiers, 0)
        self.element: Final = element
        self.derive_from(element)
        self.count: Final = count
        self.length: Final = length
        self.variable: Final = variable
        self.bracket_words: tuple[str, ...] = ()  # `static`, qualifiers or `*` in a parameter's []


class FunctionType(Type):
    """`parameters` have arrays and functions decayed, and keep their own qualifiers."""

    def __init__(
        self, result: Type, parameters: list[Type], variadic: bool = False, prototyped: bool = True
    ) -> None:
        super().__init__(None, 0, 0)
        self.result: Final = result
        self.parameters: Final = parameters
        self.derive_from(result)
        for parameter in parameters:
            self.derive_from(parameter)
        self.variadic: Final = variadic
        self.prototyped: Final = prototyped
        self.declared: list[VarDecl] = []  # the parameters as the declarator wrote them


class RecordType(Type):
    """There is one for each record: `decl.type`."""

    def __init__(self, decl: RecordDecl) -> None:
        super().__init__(None, 0, 0)
        self.decl: Final = decl


class EnumType(Type):
    """There is one for each enumeration: `decl.type`."""

    def __init__(self, decl: EnumDecl) -> None:
        super().__init__(None, 0, 0)
        self.decl: Final = decl


class Sugar(Type):
    def __init__(self, inner: Type, added_qualifiers: int, forced_alignment: int) -> None:
        super().__init__(
            inner.proper,
            inner.qualifiers | added_qualifiers,
            forced_alignment or inner.forced_alignment,
        )
        self.inner: Final = inner


class QualifiedType(Sugar):
    """Made by `qualified`, so it never wraps another one directly."""

    def __init__(self, inner: Type, added: int) -> None:
        super().__init__(inner, added, 0)
        self.added: Final = added


class TypedefType(Sugar):
    def __init__(self, decl: TypedefDecl, forced_alignment: int) -> None:
        super().__init__(decl.type, 0, forced_alignment)
        self.decl: Final = decl


class TaggedType(Sugar):
    """`inner __attribute__((btf_type_tag(tag)))`: the tag written last is outermost."""

    def __init__(self, inner: Type, tag: str, loc: int) -> None:
        super().__init__(inner, 0, 0)
        self.tag: Final = tag
        self.loc: Final = loc


class TypeofType(Sugar):
    """`operand` is None for `typeof(type)`."""

    def __init__(self, inner: Type, operand: Expr | None) -> None:
        super().__init__(inner, 0, 0)
        self.operand: Final = operand


ERROR: Final = ErrorType()
VOID: Final = VoidType()
BOOL: Final = IntType("_Bool", 1, False, 1, 1)
CHAR: Final = IntType("char", 1, True, 2)
CHAR_WITHOUT_SIGN: Final = IntType("char", 1, False, 2)  # under -funsigned-char
SIGNED_CHAR: Final = IntType("signed char", 1, True, 2)
UNSIGNED_CHAR: Final = IntType("unsigned char", 1, False, 2)
SHORT: Final = IntType("short", 2, True, 3)
UNSIGNED_SHORT: Final = IntType("unsigned short", 2, False, 3)
INT: Final = IntType("int", 4, True, 4)
UNSIGNED_INT: Final = IntType("unsigned int", 4, False, 4)
LONG: Final = IntType("long", 8, True, 5)
UNSIGNED_LONG: Final = IntType("unsigned long", 8, False, 5)
LONG_LONG: Final = IntType("long long", 8, True, 6)
UNSIGNED_LONG_LONG: Final = IntType("unsigned long long", 8, False, 6)
INT128: Final = IntType("__int128", 16, True, 7)
UNSIGNED_INT128: Final = IntType("unsigned __int128", 16, False, 7)
FLOAT: Final = FloatType("float", 4, 1)
DOUBLE: Final = FloatType("double", 8, 2)
LONG_DOUBLE_64: Final = FloatType("long double", 8, 3)  # BPF
LONG_DOUBLE_80: Final = FloatType("long double", 16, 3)  # x86_64
VOID_POINTER: Final = PointerType(VOID)


def bit_precise(bits: int, signed: bool) -> IntType:
    """Its rank is 0: among themselves and against other types, these go by `bits`."""
    size = 1 << max(0, (bits - 1).bit_length() - 3) if bits <= 64 else (bits + 63) // 64 * 8
    return IntType(f"{'' if signed else 'unsigned '}_BitInt({bits})", size, signed, 0, bits)


def qualified(type: Type, qualifiers: int) -> Type:
    if not qualifiers:
        return type
    if isinstance(type, QualifiedType):
        return QualifiedType(type.inner, type.added | qualifiers)
    return QualifiedType(type, qualifiers)


def unqualified(type: Type) -> Type:
    """Removes as little sugar as it can."""
    while type.qualifiers:
        if isinstance(type, ArrayType):
            return ArrayType(unqualified(type.element), type.count, type.length, type.variable)
        assert isinstance(type, Sugar)
        type = type.inner
    return type


def element_of(array: Type) -> Type:
    """The element type, with any qualifiers that were put on the array as a whole."""
    proper = array.proper
    assert isinstance(proper, ArrayType)
    return qualified(proper.element, array.qualifiers & ~proper.qualifiers)


def base_element(type: Type) -> Type:
    """The proper type under any number of array levels."""
    proper = type.proper
    while isinstance(proper, ArrayType):
        proper = proper.element.proper
    return proper


def decayed(type: Type) -> Type:
    proper = type.proper
    if isinstance(proper, ArrayType):
        return PointerType(element_of(type))
    return PointerType(type) if isinstance(proper, FunctionType) else type


def as_integer(type: Type) -> IntType | None:
    """The integer type that holds the values of an integer or enumeration type."""
    proper = type.proper
    if isinstance(proper, IntType):
        return proper
    return proper.decl.integer_type if isinstance(proper, EnumType) else None


def as_record(type: Type) -> RecordDecl | None:
    proper = type.proper
    return proper.decl if isinstance(proper, RecordType) else None


def pointee_of(type: Type) -> Type | None:
    proper = type.proper
    return proper.pointee if isinstance(proper, PointerType) else None


def is_error(type: Type) -> bool:
    return type.proper is ERROR


def is_void(type: Type) -> bool:
    return type.proper is VOID


def is_arithmetic(type: Type) -> bool:
    return isinstance(type.proper, FloatType) or as_integer(type) is not None


def is_scalar(type: Type) -> bool:
    return isinstance(type.proper, PointerType) or is_arithmetic(type)


def is_complete(type: Type) -> bool:
    proper = type.proper
    if isinstance(proper, RecordType):
        return proper.decl.is_defined
    if isinstance(proper, EnumType):
        return proper.decl.integer_type is not None
    if isinstance(proper, ArrayType):
        return proper.count is not None or proper.variable
    return proper is not VOID


def has_variable_size(type: Type) -> bool:
    proper = type.proper
    while isinstance(proper, ArrayType):
        if proper.variable:
            return True
        proper = proper.element.proper
    return False


def is_variably_modified(type: Type) -> bool:
    proper = type.proper
    while True:
        if isinstance(proper, PointerType):
            proper = proper.pointee.proper
        elif isinstance(proper, ArrayType) and not proper.variable:
            proper = proper.element.proper
        else:
            return isinstance(proper, ArrayType)


def type_tags(type: Type) -> list[TaggedType]:
    """The tags in the outer sugar, typedefs included, in the order they were written."""
    found: list[TaggedType] = []
    while isinstance(type, Sugar):
        if isinstance(type, TaggedType):
            found.append(type)
        type = type.inner
    found.reverse()
    return found


def typedefs_of(type: Type) -> list[TypedefDecl]:
    """The typedef names in the outer sugar, from the one that was written inwards."""
    found: list[TypedefDecl] = []
    while isinstance(type, Sugar):
        if isinstance(type, TypedefType):
            found.append(type.decl)
        type = type.inner
    return found


def is_aggregate(type: Type) -> bool:
    """Whether values of the type live in memory, and not in a register."""
    proper = type.proper
    if isinstance(proper, AtomicType):
        proper = proper.value.proper
    return isinstance(proper, (RecordType, ArrayType, ComplexType, VectorType))


def length_expressions(type: Type) -> list[Expr]:
    """What is evaluated, in order, where the type is written."""
    found: list[Expr] = []
    if not is_variably_modified(type):
        return found
    while not isinstance(type, TypedefType):
        if isinstance(type, TypeofType) and type.operand is not None:
            return [*found, type.operand]
        if isinstance(type, Sugar):
            type = type.inner
        elif isinstance(type, PointerType):
            type = type.pointee
        elif isinstance(type, FunctionType):
            type = type.result
        elif isinstance(type, ArrayType):
            if type.variable and type.length is not None:
                found.append(type.length)
            type = type.element
        else:
            break
    return found
