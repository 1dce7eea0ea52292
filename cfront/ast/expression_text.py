"""An expression as C text on one line, for messages and access records."""

from __future__ import annotations

from typing import Final

from cfront.ast import expressions as nodes
from cfront.ast.declarations import TypeName
from cfront.ast.expressions import Designator
from cfront.ast.node import Expr
from cfront.ast.type_names import spell
from cfront.basic.source import encode

_Piece = str | Expr | TypeName
_ESCAPES: Final = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def expression_text(expr: Expr) -> str:
    """Macros are expanded, and the insides of braces are left out."""
    text: list[str] = []
    pending: list[_Piece] = [expr]
    while pending:
        piece = pending.pop()
        if isinstance(piece, str):
            text.append(piece)
        elif isinstance(piece, TypeName):
            text.append(spell(piece.type))
        else:
            pending.extend(reversed(_pieces(piece)))
    return "".join(text)


def designator_text(path: list[Designator]) -> str:
    return "".join(
        f".{step.name}" if step.index is None else f"[{expression_text(step.index)}]"
        for step in path
    )


def string_literal(text: str) -> str:
    """The text in quotes, with escapes where C needs them or a terminal would act on a letter."""
    pieces: list[str] = []
    for letter in text:
        if letter in _ESCAPES:
            pieces.append(_ESCAPES[letter])
        elif letter.isprintable():
            pieces.append(letter)
        else:
            pieces += [f"\\{byte:03o}" for byte in encode(letter)]
    return '"' + "".join(pieces) + '"'


def _pieces(expr: Expr) -> list[_Piece]:
    if isinstance(expr, nodes.Reference):
        return [expr.decl.name]
    if isinstance(expr, nodes.Cast):
        return [expr.operand] if expr.written is None else ["(", expr.written, ")", expr.operand]
    if isinstance(expr, nodes.Member):
        base, operator = nodes.written_base(expr)
        return [base, operator, expr.field.name]
    if isinstance(expr, nodes.BitCast):
        return _call("__builtin_bit_cast", [expr.written, expr.operand])
    if isinstance(expr, nodes.Wrapper):
        return ["(", expr.inner, ")"] if isinstance(expr, nodes.Paren) else [expr.inner]
    if isinstance(expr, (nodes.IntegerLiteral, nodes.FloatLiteral)):
        return [expr.spelling]
    if isinstance(expr, nodes.StringLiteral):
        return [" ".join(expr.spellings)]
    if isinstance(expr, nodes.Subscript):
        outer, inner = (expr.index, expr.base) if expr.swapped else (expr.base, expr.index)
        return [outer, "[", inner, "]"]
    if isinstance(expr, nodes.Call):
        return _call(expr.callee, [*expr.arguments])
    if isinstance(expr, nodes.BuiltinCall):
        return _call(expr.name, [*expr.arguments, *expr.types])
    if isinstance(expr, nodes.OffsetOf):
        path = designator_text(expr.path).removeprefix(".")
        return _call("__builtin_offsetof", [expr.record, path])
    if isinstance(expr, nodes.CompoundLiteral):
        return ["(", expr.written, "){...}"]
    if isinstance(expr, nodes.StatementExpr):
        return ["({...})"]
    if isinstance(expr, nodes.LabelAddress):
        return ["&&", expr.label.name]
    return _operation(expr)


def _operation(expr: Expr) -> list[_Piece]:
    if isinstance(expr, nodes.Unary):
        doubled = isinstance(expr.operand, (nodes.Unary, nodes.Increment))
        return [expr.operator, " " if doubled and expr.operator in "+-" else "", expr.operand]
    if isinstance(expr, nodes.Increment):
        return [expr.operator, expr.operand] if expr.prefix else [expr.operand, expr.operator]
    if isinstance(expr, nodes.Binary):
        return [expr.left, ", " if expr.operator == "," else f" {expr.operator} ", expr.right]
    if isinstance(expr, nodes.Assignment):
        return [expr.target, f" {expr.operator}= ", expr.source]
    if isinstance(expr, nodes.Conditional):
        if expr.shared is not None:
            return [expr.condition, " ?: ", expr.if_false]
        return [expr.condition, " ? ", expr.if_true, " : ", expr.if_false]
    if isinstance(expr, nodes.TypeQuery):
        if isinstance(expr.operand, TypeName):
            return _call(expr.operator, [expr.operand])
        return [expr.operator, "" if isinstance(expr.operand, nodes.Paren) else " ", expr.operand]
    return ["{...}"]


def _call(callee: _Piece, arguments: list[_Piece]) -> list[_Piece]:
    pieces: list[_Piece] = [callee, "("]
    for argument in arguments:
        pieces += [argument] if len(pieces) == 2 else [", ", argument]
    return [*pieces, ")"]
