"""Function calls."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import builtins, types
from cfront.ast.compatibility import compatible
from cfront.ast.declarations import FunctionDecl, ValueDecl
from cfront.ast.evaluate import evaluate_integer
from cfront.ast.expressions import (
    NO_OP,
    BuiltinCall,
    Call,
    Cast,
    ErrorExpr,
    Reference,
    start_of,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.types import FunctionType
from cfront.sema import overloads
from cfront.sema.expr import messages
from cfront.sema.expr.arguments import convert_arguments
from cfront.sema.expr.conversions import failed, require_complete, value_of, value_type
from cfront.sema.expr.signatures import function_type
from cfront.sema.messages import DECLARED_HERE
from cfront.sema.warnings import format_string, sizeof

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def call(sema: Sema, loc: int, callee: Expr, arguments: list[Expr], closing_loc: int) -> Expr:
    name = unwrapped(callee)
    named = name.decl if isinstance(name, Reference) else None
    decl = named if isinstance(named, FunctionDecl) else None
    if decl is not None and len(decl.overloads) > 1:
        decl = overloads.choose(sema, name.loc, decl, arguments)
        if decl is None:
            return ErrorExpr(loc)
        decl.referenced = decl.entity.referenced = True
        callee = Reference(name.loc, decl.type, decl, False)
    pointer = value_of(sema, callee)
    pointee = types.pointee_of(pointer.type)
    function = None if pointee is None else pointee.proper
    if not isinstance(function, FunctionType):
        return failed(sema, messages.NOT_CALLABLE, loc, pointer.type)
    start = start_of(callee)
    subject = "function" if decl is None else f"'{decl.name}'"
    if not types.is_void(function.result) and not require_complete(
        sema, function.result, start, messages.INCOMPLETE_RESULT, subject
    ):
        if decl is not None:
            sema.report(DECLARED_HERE, decl.loc, decl)
        return ErrorExpr(loc)
    is_miscounted = (
        decl is not None and len(arguments) != len(function.parameters) and _is_old_style(decl)
    )
    if is_miscounted:
        fault = "few" if len(arguments) < len(function.parameters) else "many"
        sema.report(messages.OLD_STYLE_ARGUMENT_COUNT, closing_loc, fault, decl)
        function = FunctionType(function.result, [], prototyped=False)
        pointer = Cast(pointer.loc, types.PointerType(function), NO_OP, pointer)
    converted = convert_arguments(sema, function, arguments, closing_loc, decl)
    if converted is None:
        return ErrorExpr(loc)
    is_reported = is_miscounted or (decl is not None and decl.is_implicit)
    if converted and not function.prototyped and not is_reported:
        sema.report(messages.CALL_WITHOUT_PROTOTYPE, loc, "a function" if decl is None else decl)
    result = Call(start, value_type(function.result), pointer, converted)
    result.warnings = sema.diagnostics.state
    if decl is not None and decl.own_attributes:
        format_string.check_attributes(sema, result, decl)
    if decl is not None and builtins.header_of(decl.name) is not None:
        return _as_builtin(sema, result, decl) or result
    return result


def _is_old_style(function: FunctionDecl) -> bool:
    """Whether a K&R definition is the last declaration to have listed its parameters."""
    decl: ValueDecl | None = function
    while isinstance(decl, FunctionDecl) and decl.old_style is None:
        written = decl.written_type.proper
        if isinstance(written, FunctionType) and written.prototyped:
            return False
        decl = decl.previous
    return decl is not None


def _follows_definition(decl: ValueDecl | None) -> bool:
    """The entity would also tell of a later one, to a header's declaration that was put off."""
    while isinstance(decl, FunctionDecl):
        if decl.body is not None or decl is decl.entity.definition:
            return True
        decl = decl.previous
    return False


def _as_builtin(sema: Sema, call: Call, decl: FunctionDecl) -> Expr | None:
    """The builtin that a call of a C library function means, where that is more than a call."""
    builtin = builtins.find_builtin(decl.name, sema.target)
    entity = decl.entity
    if builtin is None or not sema.options.is_builtin(decl.name) or entity.linkage != "external":
        return None
    if _follows_definition(decl) or decl.asm_label or decl.has("section"):
        return None
    function = function_type(sema, builtin.signature)
    if not decl.signature.prototyped or not compatible(function, decl.signature):
        return None

    result = BuiltinCall(call.loc, call.type, builtin, decl.name, call.arguments)
    if not decl.has("format"):
        sizeof.check_builtin(sema, result)
    if builtin.family in (builtins.MEMORY, builtins.ALLOCA):
        return result
    result.value = evaluate_integer(result)
    return None if result.value is None else result
