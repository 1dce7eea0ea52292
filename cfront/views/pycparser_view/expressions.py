"""Expressions and initialisers, without parentheses and implicit conversions."""

from __future__ import annotations

import re

from pycparser import c_ast

from cfront.ast import expressions as exprs
from cfront.ast.declarations import TypeName
from cfront.ast.node import Expr
from cfront.ast.types import LONG, VOID_POINTER
from cfront.views.pycparser_view import declarations, statements
from cfront.views.pycparser_view.context import Conversion, Extension, PyNode

# Conversions that C does not make by itself. libbpf's macros allow them with a pragma.
_NEEDS_A_CAST = {exprs.INTEGRAL_TO_POINTER: VOID_POINTER, exprs.POINTER_TO_INTEGRAL: LONG}
# The end of a string in which a digit that follows would become part of the last escape.
_OPEN_HEX_ESCAPE = re.compile(r"(?<!\\)(\\\\)*\\x[0-9a-fA-F]*$")
_OPEN_OCTAL_ESCAPE = re.compile(r"(?<!\\)(\\\\)*\\[0-7]{1,2}$")


def optional(conversion: Conversion, expr: Expr | None) -> PyNode:
    return None if expr is None else expression(conversion, expr)


def operand(conversion: Conversion, node: Expr | TypeName) -> PyNode:
    if isinstance(node, TypeName):
        return declarations.type_name(conversion, node)
    return expression(conversion, node)


def bracketed(conversion: Conversion, expr: Expr) -> list[PyNode]:
    """For the parts of an `Extension`, where `CGenerator` adds no parentheses."""
    return ["(", expression(conversion, expr), ")"]


def expression(conversion: Conversion, expr: Expr) -> PyNode:
    while isinstance(expr, exprs.Paren) or _is_implicit(expr):
        expr = _only_child(expr)
    if isinstance(expr, exprs.Binary):
        return _binary(conversion, expr)
    coord = conversion.coord(expr.loc)
    if isinstance(expr, exprs.Reference):
        return c_ast.ID(expr.decl.name, coord)
    if isinstance(expr, (exprs.IntegerLiteral, exprs.FloatLiteral)):
        return c_ast.Constant(_constant_type(expr), expr.spelling, coord)
    if isinstance(expr, exprs.StringLiteral):
        if not expr.spellings[0].endswith('"'):
            return c_ast.ID(expr.spellings[0], coord)
        text = c_ast.Constant("string", _joined(expr.spellings), coord)
        return c_ast.InitList([text], coord) if expr.in_braces else text
    if isinstance(expr, exprs.Initializer) and expr.written is not None:
        return _braces(conversion, expr.written)
    if isinstance(expr, exprs.BracedList):
        return _braces(conversion, expr)
    if isinstance(expr, exprs.StatementExpr):
        return statements.valued_block(conversion, expr)
    if isinstance(expr, exprs.LabelAddress):
        return c_ast.UnaryOp("&&", c_ast.ID(conversion.label(expr.label), coord), coord)
    return (
        _operation(conversion, expr)
        or _postfix(conversion, expr)
        or _with_type(conversion, expr)
        or c_ast.ID("<error>", coord)
    )


def _is_implicit(expr: Expr) -> bool:
    return isinstance(expr, exprs.Cast) and expr.written is None and expr.kind not in _NEEDS_A_CAST


def _only_child(expr: Expr) -> Expr:
    (child,) = expr.children()
    assert isinstance(child, Expr)
    return child


def _binary(conversion: Conversion, expr: exprs.Binary) -> PyNode:
    spine: list[exprs.Binary] = []
    left: Expr = expr
    while isinstance(left, exprs.Binary) or _is_implicit(left):
        if isinstance(left, exprs.Binary):
            spine.append(left)
        left = left.left if isinstance(left, exprs.Binary) else _only_child(left)
    node = expression(conversion, left)
    in_list = False
    for binary in reversed(spine):
        right = expression(conversion, binary.right)
        if binary.operator != ",":
            node = c_ast.BinaryOp(binary.operator, node, right, node.coord)
        elif in_list:
            node.exprs.append(right)
        else:
            node = c_ast.ExprList([node, right], node.coord)
        in_list = binary.operator == ","
    return node


def _operation(conversion: Conversion, expr: Expr) -> PyNode:
    if isinstance(expr, (exprs.Unary, exprs.Increment)):
        prefix = "p" if isinstance(expr, exprs.Increment) and not expr.prefix else ""
        inner = expression(conversion, expr.operand)
        return c_ast.UnaryOp(prefix + expr.operator, inner, inner.coord)
    if isinstance(expr, exprs.Assignment):
        target, source = expression(conversion, expr.target), expression(conversion, expr.source)
        return c_ast.Assignment(expr.operator + "=", target, source, target.coord)
    if not isinstance(expr, exprs.Conditional):
        return None
    if expr.shared is not None:
        first, second = bracketed(conversion, expr.condition), bracketed(conversion, expr.if_false)
        shorthand = Extension("?:", [*first, " ?: ", *second], first[1].coord)
        return c_ast.ExprList([shorthand], shorthand.coord)  # which may stand as a statement
    parts = [expression(conversion, each) for each in (expr.condition, expr.if_true, expr.if_false)]
    return c_ast.TernaryOp(parts[0], parts[1], parts[2], parts[0].coord)


def _postfix(conversion: Conversion, expr: Expr) -> PyNode:
    coord = conversion.coord(expr.loc)
    if isinstance(expr, exprs.Member):
        written, operator = exprs.written_base(expr)
        base = expression(conversion, written)
        return c_ast.StructRef(base, operator, c_ast.ID(expr.field.name, coord), base.coord)
    if isinstance(expr, exprs.Subscript):
        outer, inner = (expr.index, expr.base) if expr.swapped else (expr.base, expr.index)
        array = expression(conversion, outer)
        return c_ast.ArrayRef(array, expression(conversion, inner), array.coord)
    if isinstance(expr, exprs.Call):
        callee = expression(conversion, expr.callee)
        return _call(callee, [expression(conversion, each) for each in expr.arguments])
    if isinstance(expr, exprs.BuiltinCall):
        given: list[Expr | TypeName] = [*expr.arguments, *expr.types]
        return _call(c_ast.ID(expr.name, coord), [operand(conversion, each) for each in given])
    if isinstance(expr, exprs.Choice):
        choices = [expression(conversion, each) for each in expr.arguments]
        return _call(c_ast.ID("__builtin_choose_expr", coord), choices)
    return None


def _with_type(conversion: Conversion, expr: Expr) -> PyNode:
    coord = conversion.coord(expr.loc)
    if isinstance(expr, exprs.Cast):
        if expr.written is None:
            written = declarations.unwritten(conversion, _NEEDS_A_CAST[expr.kind], expr.loc)
        else:
            written = operand(conversion, expr.written)
        return c_ast.Cast(written, expression(conversion, expr.operand), coord)
    if isinstance(expr, exprs.TypeQuery):
        asked = operand(conversion, expr.operand)
        if expr.operator != "sizeof" and isinstance(expr.operand, Expr):
            asked = c_ast.ExprList([asked], coord)  # or `CGenerator` runs the two together
        return c_ast.UnaryOp(expr.operator, asked, coord)
    if isinstance(expr, exprs.CompoundLiteral):
        written, value = operand(conversion, expr.written), expression(conversion, expr.initializer)
        return c_ast.CompoundLiteral(written, value, [], coord)
    if isinstance(expr, exprs.BitCast):
        arguments = [operand(conversion, expr.written), expression(conversion, expr.operand)]
        return _call(c_ast.ID("__builtin_bit_cast", coord), arguments)
    if isinstance(expr, exprs.OffsetOf):
        arguments = [operand(conversion, expr.record), _member_path(conversion, expr.path)]
        return _call(c_ast.ID("__builtin_offsetof", coord), arguments)
    if not isinstance(expr, exprs.GenericSelection):
        return None
    associations = [
        c_ast.GenericAssociation(
            type and operand(conversion, type), expression(conversion, value), coord
        )
        for type, value in expr.associations
    ]
    return c_ast.GenericSelection(operand(conversion, expr.control), associations, coord)


def _call(callee: PyNode, arguments: list[PyNode]) -> PyNode:
    listed = c_ast.ExprList(arguments, arguments[0].coord) if arguments else None
    return c_ast.FuncCall(callee, listed, callee.coord)


def _member_path(conversion: Conversion, path: list[exprs.Designator]) -> PyNode:
    node: PyNode = c_ast.ID(path[0].name, conversion.coord(path[0].loc))
    for step in path[1:]:
        if step.index is None:
            field = c_ast.ID(step.name, conversion.coord(step.loc))
            node = c_ast.StructRef(node, ".", field, node.coord)
        else:
            node = c_ast.ArrayRef(node, expression(conversion, step.index), node.coord)
    return node


def value_or_range(conversion: Conversion, first: Expr, last: Expr | None) -> PyNode:
    if last is None:
        return expression(conversion, first)
    parts = [*bracketed(conversion, first), " ... ", *bracketed(conversion, last)]
    return Extension("range", parts, conversion.coord(first.loc))


def _braces(conversion: Conversion, braces: exprs.BracedList) -> PyNode:
    items = []
    for index, item in enumerate(braces.items):
        path = [_designator(conversion, step) for step in braces.designators.get(index, ())]
        value = expression(conversion, item)
        items.append(c_ast.NamedInitializer(path, value, path[0].coord) if path else value)
    return c_ast.InitList(items, conversion.coord(braces.loc))


def _designator(conversion: Conversion, step: exprs.Designator) -> PyNode:
    coord = conversion.coord(step.loc)
    if step.index is None:
        return c_ast.ID(step.name, coord)
    return c_ast.ArrayDesignator(value_or_range(conversion, step.index, step.last), coord)


def _constant_type(literal: exprs.IntegerLiteral | exprs.FloatLiteral) -> str:
    """pycparser goes by the suffix alone, and calls a constant of several characters an int."""
    text = literal.spelling
    if isinstance(literal, exprs.FloatLiteral):
        return str(literal.type)
    if text.endswith("'"):
        return "int" if re.fullmatch(r"'[^\\]{2,}'", text) else "char"
    if text in ("true", "false"):
        return "bool"
    suffix = text[-3:].lower()
    return "unsigned " * suffix.count("u") + "long " * suffix.count("l") + "int"


def _joined(spellings: list[str]) -> str:
    """Adjacent literals become one, unless that would change an escape."""
    prefix = max(spelling.partition('"')[0] for spelling in spellings)
    pieces: list[str] = []
    for text in filter(None, (spelling.partition('"')[2][:-1] for spelling in spellings)):
        before = pieces[-1] if pieces else ""
        joins_hex = text[0] in "0123456789abcdefABCDEF" and _OPEN_HEX_ESCAPE.search(before)
        joins_octal = text[0] in "01234567" and _OPEN_OCTAL_ESCAPE.search(before)
        pieces += ['" "', text] if joins_hex or joins_octal else [text]
    return f'{prefix}"{"".join(pieces)}"'
