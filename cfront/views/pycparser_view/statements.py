"""Statements, and the whole file."""

from __future__ import annotations

from pycparser import c_ast
from pycparser.ast_transforms import fix_switch_cases

from cfront.ast import statements as stmts
from cfront.ast.declarations import Declaration, StaticAssert, TranslationUnit
from cfront.ast.expression_text import string_literal
from cfront.ast.expressions import StatementExpr
from cfront.ast.node import Stmt
from cfront.basic.source import Sources
from cfront.views.pycparser_view import declarations, expressions
from cfront.views.pycparser_view.context import Conversion, Extension, PyNode


def convert(unit: TranslationUnit, sources: Sources) -> c_ast.FileAST:
    return c_ast.FileAST(_items(Conversion(sources), unit.items))


def block(conversion: Conversion, node: stmts.Block) -> PyNode:
    return c_ast.Compound(_items(conversion, node.items) or None, conversion.coord(node.loc))


def valued_block(conversion: Conversion, expr: StatementExpr) -> PyNode:
    node = block(conversion, expr.block)
    if expr.result is not None and isinstance(node.block_items[-1], c_ast.Compound):
        # As a statement it would be printed as a plain block, which has no value.
        node.block_items[-1] = c_ast.ExprList(node.block_items[-1:], node.coord)
    return node


def item(conversion: Conversion, node: Stmt) -> list[PyNode]:
    if isinstance(node, Declaration):
        return declarations.declaration(conversion, node)
    hints = node.hints if isinstance(node, stmts.Loop) else {}
    pragmas = [f"clang loop {name}({value})" for name, value in hints.items()]
    coord = conversion.coord(node.loc)
    return [*[c_ast.Pragma(text, coord) for text in pragmas], _statement(conversion, node)]


def _items(conversion: Conversion, nodes: list[Stmt]) -> list[PyNode]:
    found: list[PyNode] = []
    outer_pack = conversion.pack
    for node in nodes:
        conversion.pack = 0
        made = item(conversion, node)
        if conversion.pack:
            coord = conversion.coord(node.loc)
            push = c_ast.Pragma(f"pack(push, {conversion.pack})", coord)
            made = [push, *made, c_ast.Pragma("pack(pop)", coord)]
        found += made
    conversion.pack = outer_pack
    return found


def _body(conversion: Conversion, node: Stmt) -> PyNode:
    made = item(conversion, node)
    return made[0] if len(made) == 1 else c_ast.Compound(made, conversion.coord(node.loc))


def _statement(conversion: Conversion, node: Stmt) -> PyNode:
    coord = conversion.coord(node.loc)
    if isinstance(node, stmts.ExprStmt):
        return expressions.expression(conversion, node.expr)
    if isinstance(node, stmts.Block):
        return block(conversion, node)
    if isinstance(node, stmts.If):
        condition = expressions.expression(conversion, node.condition)
        then = _body(conversion, node.then)
        return c_ast.If(
            condition, then, node.otherwise and _body(conversion, node.otherwise), coord
        )
    if isinstance(node, stmts.Loop):
        return _loop(conversion, node)
    if isinstance(node, stmts.Switch):
        condition = expressions.expression(conversion, node.condition)
        return fix_switch_cases(c_ast.Switch(condition, _body(conversion, node.body), coord))
    if isinstance(node, stmts.Labelled):
        return _labelled(conversion, node)
    if isinstance(node, StaticAssert):
        message = expressions.optional(conversion, node.message)
        return c_ast.StaticAssert(
            expressions.expression(conversion, node.condition), message, coord
        )
    if isinstance(node, stmts.Asm):
        return Extension("asm", _asm_parts(conversion, node), coord)
    return _jump(conversion, node) or c_ast.EmptyStatement(coord)


def _jump(conversion: Conversion, node: Stmt) -> PyNode:
    coord = conversion.coord(node.loc)
    if isinstance(node, stmts.Return):
        return c_ast.Return(expressions.optional(conversion, node.result), coord)
    if isinstance(node, stmts.Goto):
        return c_ast.Goto(conversion.label(node.label), coord)
    if isinstance(node, stmts.ComputedGoto):
        address = expressions.bracketed(conversion, node.address)
        return Extension("goto *", ["goto *", *address, ";"], coord)
    if isinstance(node, stmts.Break):
        return c_ast.Break(coord)
    return c_ast.Continue(coord) if isinstance(node, stmts.Continue) else None


def _loop(conversion: Conversion, loop: stmts.Loop) -> PyNode:
    coord = conversion.coord(loop.loc)
    condition = expressions.optional(conversion, loop.condition)
    body = _body(conversion, loop.body)
    if loop.keyword != "for":
        return (c_ast.While if loop.keyword == "while" else c_ast.DoWhile)(condition, body, coord)
    setup = None
    if isinstance(loop.setup, stmts.ExprStmt):
        setup = _statement(conversion, loop.setup)
    elif isinstance(loop.setup, (Declaration, StaticAssert)):
        setup = c_ast.DeclList(item(conversion, loop.setup), coord)
    return c_ast.For(setup, condition, expressions.optional(conversion, loop.step), body, coord)


def _labelled(conversion: Conversion, first: stmts.Labelled) -> PyNode:
    labels: list[stmts.Labelled] = []
    rest: Stmt = first
    while isinstance(rest, stmts.Labelled):
        labels.append(rest)
        rest = rest.body
    node = _body(conversion, rest)
    for label in reversed(labels):
        coord = conversion.coord(label.loc)
        if isinstance(label, stmts.Label):
            node = c_ast.Label(conversion.label(label.decl), node, coord)
        elif isinstance(label, stmts.Case) and label.first is not None:
            value = expressions.value_or_range(conversion, label.first, label.last)
            node = c_ast.Case(value, [node], coord)
        else:
            node = c_ast.Default([node], coord)
    return node


def _asm_parts(conversion: Conversion, asm: stmts.Asm) -> list[PyNode]:
    keywords = "__asm__" + " volatile" * (asm.is_volatile and not asm.is_basic)
    keywords += " goto" * bool(asm.labels)
    template = expressions.expression(conversion, asm.template)
    for label in asm.labels:
        template.value = template.value.replace(f"[{label.name}]", f"[{conversion.label(label)}]")
    parts = [f"{keywords}(", template]
    if not asm.is_basic:
        for operands in (asm.outputs, asm.inputs):
            parts.append(" : ")
            for index, each in enumerate(operands):
                name = f"[{each.name}] " if each.name else ""
                parts.append(", " * bool(index) + name + string_literal(each.constraint))
                parts += expressions.bracketed(conversion, each.expr)
        parts.append(" : " + ", ".join(map(string_literal, asm.clobbers)))
        if asm.labels:
            parts.append(" : " + ", ".join(map(conversion.label, asm.labels)))
    return [*parts, ");"]
