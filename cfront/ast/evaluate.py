"""Folding of expressions that have no side effects, as far as clang folds them.

This goes beyond `Expr.value`: it reads `const` variables, and knows floating values and addresses.
Floating values are doubles, so an 80-bit `long double` folds only where a double holds it exactly.
"""

from __future__ import annotations

import sys
from typing import Final

from cfront.ast import arithmetic, builtins
from cfront.ast import expressions as nodes
from cfront.ast.compatibility import same_unqualified
from cfront.ast.declarations import PROVISIONAL_ANSWERS, FunctionDecl, LabelDecl, ValueDecl, VarDecl
from cfront.ast.expressions import (
    Binary,
    BuiltinCall,
    Cast,
    CompoundLiteral,
    Conditional,
    ConditionValue,
    FloatLiteral,
    Initializer,
    LabelAddress,
    Member,
    OffsetOf,
    Reference,
    StatementExpr,
    StringLiteral,
    Subscript,
    Unary,
    Wrapper,
    unwrapped,
)
from cfront.ast.fold_builtins import fold_pure_builtin
from cfront.ast.layout import size_of
from cfront.ast.node import Decl, Expr
from cfront.ast.side_effects import has_side_effects
from cfront.ast.statements import Case, Switch
from cfront.ast.types import (
    CONST,
    LONG_DOUBLE_80,
    POINTER_SIZE,
    UNSIGNED_LONG,
    VOLATILE,
    ArrayType,
    FloatType,
    PointerType,
    Type,
    as_integer,
    as_record,
    is_aggregate,
    pointee_of,
)


class Address:
    """`offset` bytes past `base`, or a bare number if that is None."""

    def __init__(
        self, base: ValueDecl | StringLiteral | CompoundLiteral | LabelDecl | None, offset: int
    ) -> None:
        self.base: Final = base
        self.offset: Final = offset

    def moved(self, distance: int) -> Address:
        offset = self.offset + distance
        return Address(self.base, UNSIGNED_LONG.wrap(offset) if self.base is None else offset)

    def has_base_of(self, other: Address) -> bool:
        if isinstance(self.base, ValueDecl) and isinstance(other.base, ValueDecl):
            return self.base.entity is other.base.entity
        return self.base is other.base

    def __repr__(self) -> str:
        return f"<Address {self.base!r} + {self.offset}>"


Constant = int | float | Address

# How long a chain of variables, each initialised from the next, is followed.
_READ_DEPTH_LIMIT: Final = 64


def evaluate(expr: Expr, required: bool = False) -> Constant | None:
    """Only a scalar has a value. A pointer's is an `Address`, as is a symbol's in an integer.

    Where a constant is `required`, builtins that would wait for the optimiser answer now, and keep
    that answer as their `value`.
    """
    if expr.value is not None:
        return expr.value
    return _Folder(required).fold(expr)


def evaluate_integer(expr: Expr, required: bool = False) -> int | None:
    value = evaluate(expr, required)
    return value if isinstance(value, int) else None


def evaluate_condition(expr: Expr) -> bool | None:
    return _truth(evaluate(expr))


def deciding_operands(expr: Binary) -> tuple[list[Expr], bool]:
    """The operands of a run of `&&` or of `||` that are not constants, and whether a constant
    ends the run with the answer that short-circuits it."""
    written: list[Expr] = []
    left: Expr = expr
    while isinstance(left, Binary) and left.operator == expr.operator:
        written.append(left.right)
        left = unwrapped(left.left)
    written.append(left)
    operands: list[Expr] = []
    for operand in reversed(written):
        known = evaluate_condition(operand)
        if known is None:
            operands.append(operand)
        elif known == (expr.operator == "||"):
            return operands, True
    return operands, False


def chosen_case(switch: Switch) -> tuple[bool, Case | None]:
    """Whether the condition is a constant, and the label that it then selects."""
    known = evaluate_integer(switch.condition)
    if known is None:
        return False, None
    for case in switch.cases:
        if case.low <= known <= case.high:
            return True, case
    return True, switch.default


def folded_read(expr: Cast) -> Constant | None:
    """The value of a `const` variable, whose read then needs no symbol, as libbpf's helpers do."""
    operand = expr.operand
    if operand.type.qualifiers & (CONST | VOLATILE) != CONST or expr.kind != nodes.LOAD:
        return None
    operand = unwrapped(operand)
    if not (isinstance(operand, Reference) and isinstance(operand.decl, VarDecl)):
        return None
    value = None if expr.type.proper is LONG_DOUBLE_80 else evaluate(expr)
    base = value.base if isinstance(value, Address) else None
    return None if isinstance(base, ValueDecl) and base.has("thread_local") else value


def folded_builtin(call: BuiltinCall) -> Constant | None:
    """The value of a call that is replaced by its result even at `-O0`."""
    return evaluate(call) if call.builtin.family in _FOLDED_FAMILIES else None


def constant_aggregate(expr: Expr) -> Expr | None:
    """The braces or string that give a record or array its value, if that is known."""
    return _Folder(True).contents(expr)


def _truth(value: Constant | None) -> bool | None:
    if not isinstance(value, Address):
        return None if value is None else value != 0
    if value.base is None:
        return value.offset != 0
    return None if _is_weak(value) else True


def _is_weak(address: Address) -> bool:
    base = address.base
    return isinstance(base, ValueDecl) and base.entity.is_weak_so_far()


def _zero(type: Type) -> Constant | None:
    if isinstance(type.proper, PointerType):
        return Address(None, 0)
    if isinstance(type.proper, FloatType):
        return 0.0
    return None if as_integer(type) is None else 0


def _stride(pointer: Type) -> int | None:
    pointee = pointee_of(pointer)
    if pointee is None:
        return 1
    return size_of(pointee) or None


class _Folder:
    def __init__(self, required: bool) -> None:
        self.required: Final = required
        self.depth = 0
        # The values of initialisers that have been read, and of the conditions of `?:`.
        self.known: Final[dict[Expr, Constant | None]] = {}

    def fold(self, expr: Expr) -> Constant | None:
        # Operators wait here while the loop goes down to their leftmost operand.
        waiting: list[Expr] = []
        while expr.value is None:
            if isinstance(expr, Wrapper):
                expr = expr.inner
            elif isinstance(expr, Binary):
                waiting.append(expr)
                expr = expr.left
            elif isinstance(expr, Cast) and expr.kind not in nodes.FROM_LVALUE:
                waiting.append(expr)
                expr = expr.operand
            elif isinstance(expr, Conditional):
                chosen = self._choose(expr)
                if chosen is None:
                    return None
                expr = chosen
            else:
                break
        value = self._leaf(expr) if expr.value is None else expr.value
        while waiting and value is not None:
            outer = waiting.pop()
            if isinstance(outer, Binary):
                value = self._binary(outer, value)
            else:
                value = _convert(value, outer.type)
        return value

    def _choose(self, expr: Conditional) -> Expr | None:
        value = self.fold(expr.condition)
        if expr.shared is not None:
            self.known[expr.shared] = value
        truth = _truth(value)
        return None if truth is None else expr.if_true if truth else expr.if_false

    def _leaf(self, expr: Expr) -> Constant | None:
        if isinstance(expr, Cast):
            if expr.kind == nodes.LOAD:
                return self._load(expr.operand)
            return self._address(expr.operand)
        if isinstance(expr, FloatLiteral):
            is_wide = expr.type is LONG_DOUBLE_80
            exact = not is_wide or arithmetic.is_exact_literal(expr.spelling, expr.number)
            return expr.number if exact else None
        if isinstance(expr, Unary):
            return self._unary(expr)
        if isinstance(expr, BuiltinCall):
            return self._builtin(expr)
        if isinstance(expr, LabelAddress):
            return Address(expr.label, 0)
        if isinstance(expr, ConditionValue):
            return self.known.get(expr)
        if isinstance(expr, Initializer) and not is_aggregate(expr.type):
            return self.fold(expr.elements[0]) if 0 in expr.elements else _zero(expr.type)
        if isinstance(expr, StatementExpr):
            result = expr.result
            return self.fold(result) if result and len(expr.block.items) == 1 else None
        if isinstance(expr, OffsetOf):
            total = expr.fixed
            for index, stride in expr.variable:
                value = self.fold(index)
                if not isinstance(value, int):
                    return None
                total += value * stride
            return UNSIGNED_LONG.wrap(total)
        return None

    def _unary(self, expr: Unary) -> Constant | None:
        if expr.operator == "&":
            return self._address(expr.operand)
        value = None if expr.operator == "*" else self.fold(expr.operand)
        if expr.operator == "!":
            truth = _truth(value)
            return None if truth is None else int(not truth)
        integer = as_integer(expr.type)
        if isinstance(value, int) and integer is not None:
            return arithmetic.unary_operation(expr.operator, value, integer)
        if isinstance(value, float):
            return -value if expr.operator == "-" else value
        return None

    def _binary(self, expr: Binary, left: Constant) -> Constant | None:
        operator = expr.operator
        if operator == "&&" or operator == "||":
            truth = _truth(left)
            if truth is not None and truth == (operator == "&&"):
                truth = _truth(self.fold(expr.right))
            return None if truth is None else int(truth)
        right = self.fold(expr.right)
        if operator == "," or right is None:
            return right
        if isinstance(left, int) and isinstance(right, int):
            integer = as_integer(expr.type)
            if integer is None:
                return None
            return arithmetic.integer_operation(operator, left, right, integer)
        if isinstance(left, float) and isinstance(right, float):
            result = arithmetic.float_operation(operator, left, right, expr.type)
            is_wide = expr.type.proper is LONG_DOUBLE_80
            exact = not is_wide or arithmetic.is_exact(operator, left, right, float(result))
            return result if exact else None
        if isinstance(left, Address) and isinstance(right, Address):
            return _relate(expr, left, right)
        stride = _stride(expr.type)
        if stride is None or operator not in ("+", "-"):
            return None
        if isinstance(left, Address) and isinstance(right, int):
            return left.moved(stride * _signed(right if operator == "+" else -right))
        if isinstance(left, int) and isinstance(right, Address) and operator == "+":
            return right.moved(stride * _signed(left))
        return None

    def _address(self, expr: Expr) -> Address | None:
        expr = unwrapped(expr)
        if isinstance(expr, Reference):
            decl = expr.decl
            if isinstance(decl, FunctionDecl):
                return Address(decl, 0)
            is_static = isinstance(decl, VarDecl) and decl.has_static_storage
            return Address(decl, 0) if isinstance(decl, VarDecl) and is_static else None
        if isinstance(expr, StringLiteral):
            return Address(expr, 0)
        if isinstance(expr, CompoundLiteral):
            return Address(expr, 0) if expr.is_static else None
        if isinstance(expr, Member):
            base = self.fold(expr.base) if expr.arrow else self._address(expr.base)
            return base.moved(expr.field.bit_offset // 8) if isinstance(base, Address) else None
        if isinstance(expr, Subscript):
            base = self.fold(expr.base)
            index = None if base is None else self.fold(expr.index)
            stride = size_of(expr.type)
            if isinstance(base, Address) and isinstance(index, int) and (stride or not index):
                return base.moved(stride * _signed(index))
        elif isinstance(expr, Unary) and expr.operator == "*":
            base = self.fold(expr.operand)
            return base if isinstance(base, Address) else None
        return None

    def _load(self, lvalue: Expr) -> Constant | None:
        if self.depth > _READ_DEPTH_LIMIT:
            return None
        self.depth += 1
        source = self.contents(lvalue)
        if source is not None and source not in self.known:
            self.known[source] = None  # what `const int x = x` finds
            self.known[source] = self.fold(source)
        self.depth -= 1
        value = None if source is None else self.known[source]
        lvalue = unwrapped(lvalue)
        if isinstance(lvalue, Member) and lvalue.field.is_bit_field and isinstance(value, int):
            integer = as_integer(lvalue.type)
            assert integer is not None
            spare = integer.bits - lvalue.field.bit_width
            return integer.wrap(value << spare) >> spare
        return value

    def contents(self, expr: Expr) -> Expr | None:
        """The initialiser that an object which cannot change has its value from."""
        expr = unwrapped(expr)
        if isinstance(expr, (Initializer, StringLiteral)):
            return expr
        if expr.type.qualifiers & VOLATILE:
            return None
        if isinstance(expr, CompoundLiteral):
            return None if has_side_effects(expr) else expr.initializer
        if isinstance(expr, Cast) and expr.kind in (nodes.LOAD, nodes.NO_OP):
            return self.contents(expr.operand)
        if isinstance(expr, Reference):
            return _constant_initializer(expr.decl)
        if isinstance(expr, Member):
            record = expr.field.parent.type
            base = self._pointee(expr.base, 0, record) if expr.arrow else self.contents(expr.base)
            return _element(base, expr.field.index, expr.type)
        if isinstance(expr, Subscript):
            index = self.fold(expr.index)
            return self._pointee(expr.base, index, expr.type) if isinstance(index, int) else None
        if isinstance(expr, Unary) and expr.operator == "*":
            return self._pointee(expr.operand, 0, expr.type)
        return None

    def _pointee(self, pointer: Expr, index: int, type: Type) -> Expr | None:
        pointer = unwrapped(pointer)
        if isinstance(pointer, Cast) and pointer.kind == nodes.ARRAY_DECAY:
            return _part_at(self.contents(pointer.operand), index * size_of(type), type)
        address = self.fold(pointer)
        if not isinstance(address, Address):
            return None
        return _part_at(_object_at(address), address.offset + index * size_of(type), type)

    def _builtin(self, call: BuiltinCall) -> Constant | None:
        family = call.builtin.family
        if family == builtins.CONSTANT_P:
            if self.required:
                call.value = 0
        elif family == builtins.OBJECT_SIZE:
            if self.required:
                call.value = 0 if (call.arguments[1].value or 0) & 2 else UNSIGNED_LONG.maximum
        elif family in _PURE_FAMILIES:
            operands: list[int | float | bytes] = []
            for argument in call.arguments:
                value = self.fold(argument)
                operand = _text_at(value) if isinstance(value, Address) else value
                if operand is None:
                    return None
                operands.append(operand)
            return fold_pure_builtin(call, operands)
        return call.value


_FOLDED_FAMILIES: Final = frozenset(
    (builtins.MEMORY, builtins.LIBRARY, builtins.BITS, builtins.ALIGNMENT, builtins.FLOAT_CONSTANT)
)
_PURE_FAMILIES: Final = frozenset(
    (
        builtins.BITS,
        builtins.ALIGNMENT,
        builtins.HINT,
        builtins.FLOATING,
        builtins.FLOAT_CONSTANT,
        builtins.MEMORY,
        builtins.LIBRARY,
    )
)


def _signed(offset: int) -> int:
    return (offset + (1 << 63)) % (1 << 64) - (1 << 63)


def _constant_initializer(decl: Decl) -> Expr | None:
    if not isinstance(decl, VarDecl) or decl.type.qualifiers & (CONST | VOLATILE) != CONST:
        return None
    definition = decl.entity.definition or decl
    if not isinstance(definition, VarDecl) or decl.entity.is_weak_so_far():
        return None
    if definition.initializer is None and decl.entity.linkage:
        PROVISIONAL_ANSWERS.count += 1  # a later declaration may have one
    return definition.initializer


def _object_at(address: Address) -> Expr | None:
    base = address.base
    if isinstance(base, VarDecl):
        return _constant_initializer(base)
    return base if isinstance(base, StringLiteral) else None


def _part_at(whole: Expr | None, offset: int, type: Type) -> Expr | None:
    """The value itself, or its element at any depth, that has this offset and type."""
    while whole is not None and not (offset == 0 and same_unqualified(whole.type, type)):
        array = whole.type.proper
        if not isinstance(array, ArrayType) or not 0 <= offset < size_of(array):
            return None
        index, offset = divmod(offset, size_of(array.element))
        whole = _element(whole, index, array.element)
    return whole


def _element(whole: Expr | None, index: int, type: Type) -> Expr | None:
    if isinstance(whole, StringLiteral):
        integer = as_integer(type)
        if integer is None or integer.size > 1:
            return None
        value = integer.wrap(whole.data[index]) if index < len(whole.data) else 0
        return nodes.IntegerLiteral(whole.loc, type, value, str(value))
    if not isinstance(whole, Initializer):
        return None
    if index in whole.elements or whole.base is not None:
        return whole.elements.get(index)
    record = as_record(whole.type)
    holds_another = record is not None and record.is_union and bool(whole.elements)
    return None if holds_another else Initializer(whole.loc, type, None)


def _text_at(address: Address) -> bytes | None:
    """The bytes from an address in a constant string, up to and with its final NUL."""
    literal = _object_at(address)
    if not isinstance(literal, StringLiteral) or address.offset < 0:
        return None
    return (literal.data + b"\0")[address.offset : size_of(literal.type)]


def _convert(value: Constant, type: Type) -> Constant | None:
    proper = type.proper
    if isinstance(proper, PointerType):
        if isinstance(value, int):
            return Address(None, UNSIGNED_LONG.wrap(value))
        return value
    if isinstance(proper, FloatType):
        if isinstance(value, int):
            if value.bit_length() >= sys.float_info.max_exp:
                return None
            number = arithmetic.integer_to_float(value, proper)
            return None if proper is LONG_DOUBLE_80 and int(number) != value else number
        return arithmetic.rounded(value, proper) if isinstance(value, float) else None
    integer = as_integer(type)
    if integer is None:
        return None
    if integer.name == "_Bool":
        truth = _truth(value)
        return None if truth is None else int(truth)
    if isinstance(value, float):
        return arithmetic.float_to_integer(value, type)
    if isinstance(value, int):
        return integer.wrap(value)
    if value.base is None:
        return integer.wrap(value.offset)
    return value if integer.size == POINTER_SIZE else None


def _relate(expr: Binary, left: Address, right: Address) -> int | None:
    """The difference or a comparison of two addresses."""
    operator = expr.operator
    distance = left.offset - right.offset
    if operator not in ("-", "==", "!=", "<", ">", "<=", ">="):
        return None
    if left.has_base_of(right):
        if operator != "-":
            return int(arithmetic.ordered(operator, distance))
        stride, integer = _stride(expr.left.type), as_integer(expr.type)
        if stride is None or integer is None:
            return None
        return arithmetic.integer_operation("/", _signed(distance), stride, integer)
    has_null = any(each.base is None and each.offset == 0 for each in (left, right))
    if operator in ("==", "!=") and has_null and not (_is_weak(left) or _is_weak(right)):
        return int(operator == "!=")
    return None
