"""Places where C needs a constant."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.evaluate import Address, constant_aggregate, evaluate, evaluate_integer
from cfront.ast.expressions import (
    TO_UNION,
    Cast,
    Initializer,
    StringLiteral,
    signed_float_literal,
    start_of,
    union_initializer,
    unwrapped,
)
from cfront.ast.node import Expr, descendants
from cfront.ast.types import ERROR, LONG_DOUBLE_80, Type, as_integer, as_record, is_scalar
from cfront.basic.messages import Message
from cfront.sema.expr import messages
from cfront.sema.expr.conversions import failed, value_of

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def integer_constant(sema: Sema, expr: Expr, message: Message | None = None) -> int | None:
    """As in GNU C, whatever folds to an integer will do."""
    if expr.value is not None:
        return expr.value
    loaded = value_of(sema, expr)
    if as_integer(loaded.type) is None and message is None:
        failed(sema, messages.CONSTANT_NOT_INTEGER, start_of(expr), expr.type)
        return None
    value = None if as_integer(loaded.type) is None else evaluate_integer(loaded, required=True)
    if value is None and not _involves(loaded, ERROR):
        sema.report(message or messages.NOT_CONSTANT_INTEGER, start_of(expr))
    return value


def static_value(sema: Sema, expr: Expr) -> Expr:
    """Checks a static initialiser, and puts braces or strings in place of copied aggregates."""
    culprits: list[Expr] = []
    result = _resolved(expr, culprits, set())
    if culprits and not _involves(expr, ERROR):
        is_wide = _involves(culprits[0], LONG_DOUBLE_80)
        message = messages.INEXACT_LONG_DOUBLE if is_wide else messages.NOT_CONSTANT_ELEMENT
        return failed(sema, message, culprits[0].loc)
    return result


def _resolved(expr: Expr, culprits: list[Expr], seen: set[Expr]) -> Expr:
    if is_scalar(expr.type):
        value = evaluate(expr, required=True)
        if isinstance(value, int):
            expr.value = value  # spares a chain of constants from being folded again at each link
        elif value is None and signed_float_literal(expr) is None:
            culprits.append(expr.elements[0] if isinstance(expr, Initializer) else expr)
        return expr
    written = unwrapped(expr)
    if isinstance(written, Cast) and written.kind == TO_UNION:
        written = union_initializer(written)
    whole = constant_aggregate(written)
    if whole is not None and not isinstance(whole, (Initializer, StringLiteral)):
        whole = None  # a variable that was itself initialised by a copy, at run time
    if whole is None or (isinstance(whole, Initializer) and whole.base is not None):
        culprits.append(expr)
        return expr
    if isinstance(whole, Initializer) and whole not in seen:
        seen.add(whole)
        record = as_record(whole.type)
        for index, element in whole.elements.items():
            if element.value is None:
                whole.elements[index] = _resolved(element, culprits, seen)
                in_bits = record is not None and record.body.fields[index].is_bit_field
                if in_bits and isinstance(evaluate(element), Address):
                    culprits.append(element)
    return whole


def _involves(expr: Expr, type: Type) -> bool:
    return any(isinstance(node, Expr) and node.type.proper is type for node in descendants(expr))
