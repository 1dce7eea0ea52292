"""Expression nodes. Every conversion is a `Cast`, so an operand has the type its operator needs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Literal

from cfront.ast.compatibility import same_unqualified
from cfront.ast.declarations import EnumeratorDecl, FieldDecl, LabelDecl, TypeName, ValueDecl
from cfront.ast.node import Decl, Expr, Node, present
from cfront.ast.types import BOOL, ERROR, VOID, VOID_POINTER, EnumType, PointerType, Type, as_record

if TYPE_CHECKING:
    from cfront.ast.builtins import Builtin
    from cfront.ast.statements import Block
    from cfront.basic.warning_state import WarningState

    CastKind = Literal[
        "LValueToRValue", "ArrayToPointerDecay", "FunctionToPointerDecay", "NoOp", "ToVoid",
        "ToUnion", "IntegralCast", "IntegralToBoolean", "IntegralToFloating", "IntegralToPointer",
        "FloatingCast", "FloatingToBoolean", "FloatingToIntegral", "NullToPointer", "BitCast",
        "PointerToBoolean", "PointerToIntegral", "AddressSpaceConversion",
    ]  # fmt: skip
    UnaryOperator = Literal["+", "-", "~", "!", "&", "*"]
    ArithmeticOperator = Literal["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]
    BinaryOperator = Literal[ArithmeticOperator, "==", "!=", "<", ">", "<=", ">=", "&&", "||", ","]

# The kinds of `Cast`, under the names that clang's AST dump gives them.
LOAD: Final = "LValueToRValue"  # also takes `_Atomic` off the type
ARRAY_DECAY: Final = "ArrayToPointerDecay"
FUNCTION_DECAY: Final = "FunctionToPointerDecay"
NO_OP: Final = "NoOp"
TO_VOID: Final = "ToVoid"
TO_UNION: Final = "ToUnion"
INTEGRAL: Final = "IntegralCast"
INTEGRAL_TO_BOOLEAN: Final = "IntegralToBoolean"
INTEGRAL_TO_FLOATING: Final = "IntegralToFloating"
INTEGRAL_TO_POINTER: Final = "IntegralToPointer"
FLOATING: Final = "FloatingCast"
FLOATING_TO_BOOLEAN: Final = "FloatingToBoolean"
FLOATING_TO_INTEGRAL: Final = "FloatingToIntegral"
NULL_TO_POINTER: Final = "NullToPointer"
POINTER: Final = "BitCast"
POINTER_TO_BOOLEAN: Final = "PointerToBoolean"
POINTER_TO_INTEGRAL: Final = "PointerToIntegral"
ADDRESS_SPACE: Final = "AddressSpaceConversion"

DECAYS: Final = (ARRAY_DECAY, FUNCTION_DECAY)
FROM_LVALUE: Final = (LOAD, *DECAYS)
COMPARISONS: Final = frozenset(("==", "!=", "<", ">", "<=", ">="))

# Each is a string literal that holds the enclosing function's name.
FUNCTION_NAMES: Final = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__")


class ErrorExpr(Expr):
    """Stands for an expression that has been reported."""

    def __init__(self, loc: int) -> None:
        super().__init__(loc, ERROR, True)


class IntegerLiteral(Expr):
    """A number, a character constant, `true` or `false`."""

    def __init__(self, loc: int, type: Type, value: int, spelling: str) -> None:
        super().__init__(loc, type)
        self.value = value
        self.spelling: Final = spelling


class FloatLiteral(Expr):
    def __init__(self, loc: int, type: Type, number: float, spelling: str) -> None:
        super().__init__(loc, type)
        self.number: Final = number
        self.spelling: Final = spelling


class StringLiteral(Expr):
    """Also `__func__`. `data` has no final NUL, and wide units in the target's byte order.

    As an array's initialiser it takes the array's type, and is cut or padded to fit.
    """

    def __init__(self, loc: int, type: Type, data: bytes, spellings: list[str]) -> None:
        super().__init__(loc, type, True)
        self.data: Final = data
        self.spellings: Final = spellings
        self.in_braces = False  # as in `char s[] = {"text"}`


class Reference(Expr):
    """The name of a variable, function or enumerator."""

    def __init__(self, loc: int, type: Type, decl: Decl, is_lvalue: bool) -> None:
        super().__init__(loc, type, is_lvalue)
        self.decl: Final = decl


class Wrapper(Expr):
    """Means exactly what `inner` means."""

    def __init__(self, loc: int, inner: Expr) -> None:
        super().__init__(loc, inner.type, inner.is_lvalue)
        self.value = inner.value
        self.inner: Final = inner

    def children(self) -> list[Node]:
        return [self.inner]


class Paren(Wrapper):
    pass


class GenericSelection(Wrapper):
    """An association with no type is the default."""

    def __init__(
        self,
        loc: int,
        chosen: Expr,
        control: Expr | TypeName,
        associations: list[tuple[TypeName | None, Expr]],
    ) -> None:
        super().__init__(loc, chosen)
        self.control: Final = control
        self.associations: Final = associations


class Choice(Wrapper):
    """`__builtin_choose_expr`."""

    def __init__(self, loc: int, chosen: Expr, arguments: list[Expr]) -> None:
        super().__init__(loc, chosen)
        self.arguments: Final = arguments


class BitCast(Wrapper):
    """`__builtin_bit_cast`. `inner` reads the operand through a union."""

    def __init__(self, loc: int, inner: Expr, written: TypeName, operand: Expr) -> None:
        super().__init__(loc, inner)
        self.written: Final = written
        self.operand: Final = operand


class Cast(Expr):
    """`written` is None for an implicit conversion."""

    def __init__(
        self, loc: int, type: Type, kind: CastKind, operand: Expr, written: TypeName | None = None
    ) -> None:
        super().__init__(loc, type)
        self.kind: Final = kind
        self.operand: Final = operand
        self.written: Final = written

    def children(self) -> list[Node]:
        return present(self.written, self.operand)


class Unary(Expr):
    def __init__(
        self, loc: int, type: Type, operator: UnaryOperator, operand: Expr, is_lvalue: bool = False
    ) -> None:
        super().__init__(loc, type, is_lvalue)
        self.operator: Final = operator
        self.operand: Final = operand

    def children(self) -> list[Node]:
        return [self.operand]


class Increment(Expr):
    """`++` or `--` on an lvalue."""

    def __init__(self, loc: int, type: Type, operator: str, operand: Expr, prefix: bool) -> None:
        super().__init__(loc, type)
        self.operator: Final = operator
        self.operand: Final = operand
        self.prefix: Final = prefix

    def children(self) -> list[Node]:
        return [self.operand]


class Binary(Expr):
    """Arithmetic, shifts, comparisons, `&&`, `||` and the comma.

    Shift counts and pointer offsets keep their own integer types; `&&` and `||` take any scalars.
    """

    def __init__(
        self, loc: int, type: Type, operator: BinaryOperator, left: Expr, right: Expr
    ) -> None:
        super().__init__(loc, type)
        self.operator: Final = operator
        self.left: Final = left
        self.right: Final = right

    def children(self) -> list[Node]:
        return [self.left, self.right]


class Assignment(Expr):
    """`operator` is empty for `=`. Otherwise the target is converted to `computation` and back."""

    def __init__(
        self,
        loc: int,
        type: Type,
        operator: ArithmeticOperator | Literal[""],
        target: Expr,
        source: Expr,
        computation: Type,
    ) -> None:
        super().__init__(loc, type)
        self.operator: Final = operator
        self.target: Final = target
        self.source: Final = source
        self.computation: Final = computation

    def children(self) -> list[Node]:
        return [self.target, self.source]


class ConditionValue(Expr):
    """In `a ?: b`, the value that `a` had: `if_true` is this, perhaps converted."""


class Conditional(Expr):
    def __init__(
        self, loc: int, type: Type, condition: Expr, if_true: Expr, if_false: Expr
    ) -> None:
        super().__init__(loc, type)
        self.condition: Final = condition
        self.if_true: Final = if_true
        self.if_false: Final = if_false
        self.shared: ConditionValue | None = None

    def children(self) -> list[Node]:
        return [self.condition, self.if_true, self.if_false]


class Member(Expr):
    """A member of an anonymous record is reached through one `Member` for each level."""

    def __init__(
        self, loc: int, type: Type, base: Expr, field: FieldDecl, arrow: bool, is_lvalue: bool
    ) -> None:
        super().__init__(loc, type, is_lvalue)
        self.base: Final = base
        self.field: Final = field
        self.arrow: Final = arrow

    def children(self) -> list[Node]:
        return [self.base]


class Subscript(Expr):
    """`base` is the pointer, even if the source has them `swapped`, as in `2[p]`."""

    def __init__(self, loc: int, type: Type, base: Expr, index: Expr, swapped: bool) -> None:
        super().__init__(loc, type, True)
        self.base: Final = base
        self.index: Final = index
        self.swapped: Final = swapped

    def children(self) -> list[Node]:
        return [self.index, self.base] if self.swapped else [self.base, self.index]


class Call(Expr):
    """`callee` is a pointer to a function."""

    def __init__(self, loc: int, type: Type, callee: Expr, arguments: list[Expr]) -> None:
        super().__init__(loc, type)
        self.callee: Final = callee
        self.arguments: Final = arguments
        self.warnings: WarningState | None = None  # for diagnostics that come after parsing

    def children(self) -> list[Node]:
        return [self.callee, *self.arguments]


class BuiltinCall(Expr):
    """`name` is the builtin as written; `types` are its arguments that are type names."""

    def __init__(
        self, loc: int, type: Type, builtin: Builtin, name: str, arguments: list[Expr]
    ) -> None:
        super().__init__(loc, type)
        self.builtin: Final = builtin
        self.name: Final = name
        self.arguments: Final = arguments
        self.types: list[TypeName] = []

    def children(self) -> list[Node]:
        return [*self.arguments, *self.types]


class TypeQuery(Expr):
    """`sizeof`, `_Countof` or an alignment. `value` is None only for a variable-length array."""

    def __init__(self, loc: int, type: Type, operator: str, operand: Expr | TypeName) -> None:
        super().__init__(loc, type)
        self.operator: Final = operator
        self.operand: Final = operand

    def children(self) -> list[Node]:
        return [self.operand]


class Designator:
    """`.name`, `[index]` or `[index ... last]`."""

    def __init__(
        self, loc: int, name: str, index: Expr | None = None, last: Expr | None = None
    ) -> None:
        self.loc: Final = loc
        self.name: Final = name
        self.index: Final = index
        self.last: Final = last


class OffsetOf(Expr):
    """The offset is `fixed` plus each (index, stride) of `variable` multiplied."""

    def __init__(self, loc: int, type: Type, record: TypeName, path: list[Designator]) -> None:
        super().__init__(loc, type)
        self.record: Final = record
        self.path: Final = path
        self.fixed = 0
        self.variable: Final[list[tuple[Expr, int]]] = []

    def children(self) -> list[Node]:
        return [self.record, *[index for index, _ in self.variable]]


class BracedList(Expr):
    """Braces as written, before Sema knows what they initialise."""

    def __init__(self, loc: int) -> None:
        super().__init__(loc, VOID)
        self.items: Final[list[Expr]] = []
        self.designators: Final[dict[int, list[Designator]]] = {}  # by position in `items`
        self.end = loc

    def children(self) -> list[Node]:
        return list(self.items)


class Initializer(Expr):
    """The value of braces: `elements` by array index or by field index; the rest is zero.

    A union has at most one element, and a scalar has its value at 0. The indices of a range share
    one expression, which is evaluated once. `base` is a whole value that later designators amend.
    """

    def __init__(self, loc: int, type: Type, written: BracedList | None) -> None:
        super().__init__(loc, type)
        self.written: Final = written  # None where the braces were left out
        self.elements: Final[dict[int, Expr]] = {}
        self.base: Expr | None = None

    def children(self) -> list[Node]:
        return [*present(self.base), *dict.fromkeys(self.elements.values())]


class CompoundLiteral(Expr):
    def __init__(
        self, loc: int, type: Type, written: TypeName, initializer: Expr, is_static: bool
    ) -> None:
        super().__init__(loc, type, True)
        self.written: Final = written
        self.initializer: Final = initializer
        self.is_static: Final = is_static

    def children(self) -> list[Node]:
        return [self.written, self.initializer]


class StatementExpr(Expr):
    """`result` is the expression of the block's last statement, or None if it gives no value."""

    def __init__(self, loc: int, type: Type, block: Block, result: Expr | None) -> None:
        super().__init__(loc, type)
        self.block: Final = block
        self.result: Final = result

    def children(self) -> list[Node]:
        return [self.block]


class LabelAddress(Expr):
    def __init__(self, loc: int, label: LabelDecl) -> None:
        super().__init__(loc, VOID_POINTER)
        self.label: Final = label


def unwrapped(expr: Expr) -> Expr:
    while isinstance(expr, Wrapper):
        expr = expr.inner
    return expr


def as_written(expr: Expr) -> Expr:
    """Looks through parentheses and implicit conversions."""
    while True:
        if isinstance(expr, Wrapper):
            expr = expr.inner
        elif isinstance(expr, Cast) and expr.written is None:
            expr = expr.operand
        else:
            return expr


def named_callee(call: Call) -> ValueDecl | None:
    """The function, or the variable that points to it."""
    expr = call.callee
    while True:
        expr = unwrapped(expr)
        if isinstance(expr, Unary) or (isinstance(expr, Cast) and expr.written is None):
            expr = expr.operand
        elif isinstance(expr, Reference) and isinstance(expr.decl, ValueDecl):
            return expr.decl.entity.latest
        else:
            return None


def start_of(expr: Expr) -> int:
    """The location of the expression's first token."""
    while True:
        if (isinstance(expr, Cast) and expr.written is None) or (
            isinstance(expr, Increment) and not expr.prefix
        ):
            expr = expr.operand
        elif isinstance(expr, (Binary, Assignment, Conditional, Member, Subscript, Call)):
            first = expr.children()[0]
            assert isinstance(first, Expr)
            expr = first
        else:
            return expr.loc


def bit_field_of(expr: Expr) -> FieldDecl | None:
    """The bit-field whose value the expression has, which decides how it is promoted."""
    while True:
        if isinstance(expr, Wrapper):
            expr = expr.inner
        elif isinstance(expr, Member):
            return expr.field if expr.field.bit_width >= 0 else None
        elif isinstance(expr, Cast) and expr.kind == LOAD:
            expr = expr.operand
        elif isinstance(expr, Assignment):
            expr = expr.target
        elif isinstance(expr, Increment) and expr.prefix:
            expr = expr.operand
        elif isinstance(expr, Binary) and expr.operator == ",":
            expr = expr.right
        else:
            return None


def written_base(member: Member) -> tuple[Expr, str]:
    """The operand and the operator as written, without the steps through anonymous members."""
    while isinstance(member.base, Member) and not member.base.field.name:
        member = member.base
    return member.base, "->" if member.arrow else "."


def enumerator_operand(expr: Expr) -> EnumeratorDecl | None:
    """The enumerator in `*(enum e *)NAME`, if it is one of `enum e`."""
    expr = unwrapped(expr)
    enum = expr.type.proper
    if not (isinstance(expr, Unary) and expr.operator == "*" and isinstance(enum, EnumType)):
        return None
    cast = unwrapped(expr.operand)
    name = unwrapped(cast.operand) if isinstance(cast, Cast) else None
    if isinstance(name, Reference) and isinstance(name.decl, EnumeratorDecl):
        return name.decl if name.decl.parent is enum.decl else None
    return None


def is_null_pointer(expr: Expr) -> bool:
    """Whether it is a null pointer constant: a constant 0, perhaps cast to plain `void *`."""
    if expr.value is not None:
        return expr.value == 0
    expr = unwrapped(expr)
    pointer = expr.type.proper
    if not (isinstance(expr, Cast) and isinstance(pointer, PointerType)):
        return False
    return (
        expr.operand.value == 0
        and pointer.pointee.proper is VOID
        and not pointer.pointee.qualifiers
    )


def literal_braces(expr: Expr) -> Initializer | None:
    """The braces of `(struct s){...}`, if the expression is the value of one."""
    expr = unwrapped(expr)
    literal = unwrapped(expr.operand) if isinstance(expr, Cast) and expr.kind == LOAD else expr
    braces = literal.initializer if isinstance(literal, CompoundLiteral) else None
    return braces if isinstance(braces, Initializer) else None


def union_initializer(cast: Cast) -> Initializer:
    """The braces that a cast to a union stands for; empty if no member has the operand's type."""
    union = as_record(cast.type)
    assert union is not None
    braces = Initializer(cast.loc, cast.type, None)
    for field in union.body.fields:
        if same_unqualified(field.type, cast.operand.type) and (field.name or field.bit_width < 0):
            braces.elements[field.index] = cast.operand
            break
    return braces


def is_boolean(expr: Expr) -> bool:
    """Whether it is written as a truth value, whatever type C gives it."""
    expr = as_written(expr)
    operator = expr.operator if isinstance(expr, (Binary, Unary)) else ""
    return operator in COMPARISONS or operator in ("&&", "||", "!") or expr.type.proper is BOOL


def signed_float_literal(expr: Expr) -> tuple[FloatLiteral, bool] | None:
    """The literal in `-(0.1L)` and the like, and whether it is negated."""
    negated = False
    expr = unwrapped(expr)
    while isinstance(expr, Unary) and expr.operator in ("+", "-"):
        negated, expr = negated != (expr.operator == "-"), unwrapped(expr.operand)
    return (expr, negated) if isinstance(expr, FloatLiteral) else None
