"""What an expression is a part of, points to or is made of, as far as its form tells."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations.plan import Path
from cfront.analysis.relocations.records import Records
from cfront.ast import builtins
from cfront.ast import expressions as nodes
from cfront.ast.declarations import FieldDecl, FunctionDecl, RecordDecl, ValueDecl, VarDecl
from cfront.ast.node import Expr
from cfront.ast.types import (
    INT,
    VOLATILE,
    ArrayType,
    PointerType,
    as_record,
    element_of,
    is_aggregate,
    pointee_of,
    qualified,
)

# The loader reads what is in these through its BTF, and matches the members by name.
_DESCRIBED_SECTIONS: Final = (".maps", ".struct_ops", ".struct_ops.link", ".ksyms", ".kconfig")


def described_section(decl: ValueDecl) -> str:
    section = decl.attribute("section")
    name = "" if section is None else section.text.removeprefix("?")
    return name if name in _DESCRIBED_SECTIONS else ""


def is_region(call: nodes.BuiltinCall) -> bool:
    return call.builtin.family == builtins.ACCESS_INDEX


def addressed(pointer: Expr) -> Expr | None:
    """The operand of `&`, or the array that stands for a pointer."""
    if isinstance(pointer, nodes.Unary) and pointer.operator == "&":
        return nodes.unwrapped(pointer.operand)
    if isinstance(pointer, nodes.Cast) and pointer.kind == nodes.ARRAY_DECAY:
        return nodes.unwrapped(pointer.operand)
    return None


def uncast(pointer: Expr) -> Expr:
    pointer = nodes.unwrapped(pointer)
    while isinstance(pointer, nodes.Cast) and pointer.kind in (nodes.POINTER, nodes.NO_OP):
        pointer = nodes.unwrapped(pointer.operand)
    return pointer


def object_of(expr: Expr) -> Expr:
    """The lvalue that a record's value is read from, or else the expression that makes it."""
    while True:
        expr = nodes.unwrapped(expr)
        if isinstance(expr, nodes.Cast) and expr.kind in (nodes.LOAD, nodes.NO_OP):
            expr = expr.operand
        elif isinstance(expr, nodes.Assignment):
            expr = expr.target
        elif isinstance(expr, nodes.Binary):
            expr = expr.right
        elif isinstance(expr, nodes.BuiltinCall) and is_region(expr):
            expr = expr.arguments[0]
        else:
            return expr


def whole_of(expr: Expr) -> Expr | None:
    """The record or array that a member or element is in, unless a pointer leads to it."""
    if isinstance(expr, nodes.Member):
        return None if expr.arrow else object_of(expr.base)
    base = nodes.unwrapped(expr.base) if isinstance(expr, nodes.Subscript) else None
    return addressed(base) if isinstance(base, nodes.Cast) else None


def pointer_of(expr: Expr) -> Expr | None:
    """The `p` of `*p`, `p[i]` or `p->member`."""
    if isinstance(expr, nodes.Unary):
        return expr.operand
    return expr.base if isinstance(expr, (nodes.Member, nodes.Subscript)) else None


def outermost(expr: Expr) -> Expr:
    """The variable, temporary or target of a pointer that the object is or is in."""
    whole: Expr | None = object_of(expr)
    while whole is not None:
        expr, whole = whole, whole_of(whole)
    return expr


def is_part(expr: Expr) -> bool:
    return isinstance(expr, nodes.Member) or whole_of(expr) is not None


def last_field(expr: Expr) -> FieldDecl | None:
    """The member that it is, or is an element of."""
    if isinstance(expr, nodes.Member):
        return expr.field
    whole = whole_of(expr)
    return None if whole is None else last_field(whole)


def select(whole: Expr, path: Path) -> Expr:
    """The member or element, as a program would write it."""
    for each in path:
        if isinstance(each, int):
            first = nodes.Cast(
                whole.loc, PointerType(element_of(whole.type)), nodes.ARRAY_DECAY, whole
            )
            index = nodes.IntegerLiteral(whole.loc, INT, each, str(each))
            whole = nodes.Subscript(whole.loc, element_of(whole.type), first, index, False)
        else:
            type = qualified(each.type, whole.type.qualifiers & VOLATILE & ~each.type.qualifiers)
            whole = nodes.Member(whole.loc, type, whole, each, False, True)
    return whole


def is_open_ended(field: FieldDecl) -> bool:
    array = field.type.proper
    is_last = field is field.parent.body.fields[-1]
    return isinstance(array, ArrayType) and (array.count or 0) <= int(is_last)


def is_zero(value: Expr) -> bool:
    if isinstance(value, nodes.Initializer):
        return value.base is None and all([is_zero(part) for part in value.elements.values()])
    return nodes.is_null_pointer(nodes.as_written(value))


def is_image(target: Expr, value: Expr) -> bool:
    """clang copies a declaration's constant braces from an image, and relocates all others."""
    decl = target.decl if isinstance(target, nodes.Reference) else None
    initial = decl.initializer if isinstance(decl, VarDecl) else None
    return initial is not None and nodes.unwrapped(initial) is value and _is_constant(value)


def _is_constant(value: Expr) -> bool:
    value = nodes.literal_braces(value) or value
    named = addressed(uncast(value))
    if isinstance(named, nodes.Reference):
        return not isinstance(named.decl, VarDecl) or named.decl.has_static_storage
    if isinstance(value, nodes.Initializer):
        return value.base is None and all([_is_constant(part) for part in value.elements.values()])
    return value.value is not None or isinstance(value, nodes.StringLiteral) or is_zero(value)


def leaves(
    records: Records, value: Expr, path: Path, amends: bool = False
) -> list[tuple[Path, Expr]]:
    """The values in braces, as deep as records move, but for zeros that replace nothing."""
    braces = nodes.literal_braces(value) or nodes.unwrapped(value)
    if not (isinstance(braces, nodes.Initializer) and records.holds(value.type)):
        return [] if is_zero(value) and not amends else [(path, nodes.unwrapped(value))]
    found = [] if braces.base is None else [(path, nodes.unwrapped(braces.base))]
    record = as_record(value.type)
    for index in sorted(braces.elements):
        inner = (*path, index if record is None else record.body.fields[index])
        found += leaves(records, braces.elements[index], inner, amends or braces.base is not None)
    return found


def reads_an_object(value: Expr) -> bool:
    """Whether a value in braces is a whole record that comes from elsewhere."""
    return is_aggregate(value.type) and not isinstance(
        value, (nodes.StringLiteral, nodes.Initializer)
    )


def defined_callee(call: nodes.Call) -> FunctionDecl | None:
    callee = nodes.named_callee(call)
    definition = None if callee is None else callee.entity.definition
    return definition if isinstance(definition, FunctionDecl) else None


def cleanup_of(decl: ValueDecl) -> FunctionDecl | None:
    cleanup = decl.attribute("cleanup") if decl.own_attributes else None
    function = None if cleanup is None else cleanup.arguments[0]
    return function if isinstance(function, FunctionDecl) else None


def literals_in(records: Records, value: Expr) -> list[Expr]:
    """The braces and compound literals that `leaves` looks through, and the values of those."""
    braces = nodes.literal_braces(value) or nodes.unwrapped(value)
    if not (isinstance(braces, nodes.Initializer) and records.holds(value.type)):
        return []
    inner = [each for part in braces.elements.values() for each in literals_in(records, part)]
    return [nodes.unwrapped(value), object_of(value), *inner]


def results(expr: Expr) -> list[Expr]:
    """Of `?:` or a statement expression."""
    if isinstance(expr, nodes.Conditional):
        return [expr.if_true, expr.if_false]
    assert isinstance(expr, nodes.StatementExpr) and expr.result is not None
    return [expr.result]


def pointer_operand(sum: nodes.Binary) -> Expr:
    return sum.right if pointee_of(sum.left.type) is None else sum.left


def moved_pointer(expr: Expr) -> Expr | None:
    if isinstance(expr, nodes.Subscript):
        return None if expr.index.value == 0 else expr.base
    if isinstance(expr, nodes.Binary) and (expr.operator == "+" or expr.operator == "-"):
        pointer = pointer_operand(expr)
    elif isinstance(expr, nodes.Assignment) and expr.operator:
        pointer = expr.target
    elif isinstance(expr, nodes.Increment):
        pointer = expr.operand
    else:
        return None
    return None if pointee_of(pointer.type) is None else pointer


def named_by(pointer: Expr) -> ValueDecl | None:
    """The function or the variable whose address it is, as defined."""
    pointer = uncast(pointer)
    if not isinstance(pointer, (nodes.Cast, nodes.Unary)) or pointee_of(pointer.operand.type):
        return None
    name = nodes.unwrapped(pointer.operand)
    decl = name.decl if isinstance(name, nodes.Reference) else None
    return decl.entity.definition or decl if isinstance(decl, ValueDecl) else None


def map_named_by(pointer: Expr) -> RecordDecl | None:
    named = named_by(pointer)
    return as_record(named.type) if named and described_section(named) == ".maps" else None


def dereferenced(pointer: Expr) -> Expr:
    return nodes.Unary(pointer.loc, pointee_of(pointer.type) or pointer.type, "*", pointer, True)
