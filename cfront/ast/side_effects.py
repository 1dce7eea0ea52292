"""Whether evaluating an expression can change anything."""

from __future__ import annotations

from typing import Final

from cfront.ast import builtins
from cfront.ast.expressions import (
    LOAD,
    Assignment,
    BuiltinCall,
    Call,
    Cast,
    Increment,
    Reference,
    TypeQuery,
    as_written,
)
from cfront.ast.node import Expr, Node
from cfront.ast.statements import Asm, Break, ComputedGoto, Continue, Goto, Loop, Return
from cfront.ast.types import VOLATILE

UNEVALUATED_FAMILIES: Final = frozenset(
    (
        builtins.TYPE_ID,
        builtins.TYPE_INFO,
        builtins.ENUM_VALUE,
        builtins.OBJECT_SIZE,
        builtins.CONSTANT_P,
    )
)
_HARMLESS: Final = frozenset(
    (
        builtins.ACCESS_INDEX,
        builtins.FIELD_INFO,
        builtins.HINT,
        builtins.BITS,
        builtins.ALIGNMENT,
        builtins.FLOATING,
        builtins.FLOAT_CONSTANT,
    )
)
_READING_FUNCTIONS: Final = frozenset(("memcmp", "bcmp", "strlen", "strcmp", "strncmp"))


def has_side_effects(expr: Expr) -> bool:
    """True also where it cannot tell, as for a call."""
    pending: list[Node] = [expr]
    while pending:
        node = pending.pop()
        if isinstance(node, Expr) and node.value is not None:
            continue
        if isinstance(node, Cast):
            if node.kind == LOAD and node.operand.type.qualifiers & VOLATILE:
                return True
        elif isinstance(node, BuiltinCall):
            if node.builtin.family in UNEVALUATED_FAMILIES:
                continue
            if not only_computes(node):
                return True
        elif isinstance(node, Call):
            callee = as_written(node.callee)
            if not isinstance(callee, Reference):
                return True
            if not (callee.decl.has("const") or callee.decl.has("pure")):
                return True
        elif isinstance(node, (Assignment, Increment, TypeQuery)) or _leaves_or_repeats(node):
            return True
        pending.extend(node.children())
    return False


def only_computes(call: BuiltinCall) -> bool:
    family = call.builtin.family
    return (
        family in _HARMLESS
        or family in UNEVALUATED_FAMILIES
        or call.builtin.operation in _READING_FUNCTIONS
    )


def _leaves_or_repeats(node: Node) -> bool:
    return isinstance(node, (Asm, Break, ComputedGoto, Continue, Goto, Loop, Return))
