"""`__attribute__((overloadable))`: functions of one name, told apart by their parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.compatibility import compatible_unqualified, same_unqualified
from cfront.ast.declarations import FunctionDecl
from cfront.ast.expressions import is_null_pointer
from cfront.ast.mangling import mangled_name
from cfront.ast.node import Decl, Expr
from cfront.ast.types import Type, pointee_of
from cfront.sema import messages
from cfront.sema.expr.conversions import promoted_type, value_type

if TYPE_CHECKING:
    from cfront.sema.context import Sema

# How well an argument fits a parameter, from the best to not at all.
_SAME: Final = 0
_ADDS_QUALIFIERS: Final = 1
_PROMOTED: Final = 2
_CONVERTED: Final = 3
_TO_BOOL: Final = 4
_FROM_VOID: Final = 5
_MISMATCHED: Final = 6
_ELLIPSIS: Final = 7
_UNFIT: Final = 8


def redeclared(sema: Sema, decl: FunctionDecl, earlier: Decl | None) -> Decl | None:
    """Joins the overloads of `earlier`, and gives the one that `decl` declares again, if any."""
    is_marked = _is_marked(decl)
    if is_marked and not decl.asm_label:
        decl.asm_label = mangled_name(decl)
        if not decl.asm_label:
            sema.report(messages.UNSUPPORTED_OVERLOAD, decl.loc, decl)
    if not isinstance(earlier, FunctionDecl):
        return earlier
    known = earlier.overloads or (earlier,)
    for other in known:
        # At most one function of a name can go without the attribute.
        if _same_parameters(decl, other) or not (is_marked or _is_marked(other)):
            if is_marked != _is_marked(other):
                sema.report(messages.OVERLOADABLE_CHANGED, decl.loc, decl, "not " * is_marked)
            decl.overloads = tuple([decl if each is other else each for each in known])
            return other
    decl.overloads = (*known, decl)
    return None


def _is_marked(decl: FunctionDecl) -> bool:
    """The kernel's fortified `strcpy` and its kin are inline bodies for the plain functions."""
    is_inline_body = decl.has("gnu_inline") and decl.specifiers.storage == "extern"
    return decl.has("overloadable") and not is_inline_body


def _same_parameters(left: FunctionDecl, right: FunctionDecl) -> bool:
    first, second = left.signature, right.signature
    if first.variadic != second.variadic or len(first.parameters) != len(second.parameters):
        return False
    pairs = zip(first.parameters, second.parameters, strict=True)
    return all(same_unqualified(ours, theirs) for ours, theirs in pairs)


def choose(sema: Sema, loc: int, named: FunctionDecl, arguments: list[Expr]) -> FunctionDecl | None:
    """The overload that no other beats on any argument; None after an error."""
    if any(types.is_error(argument.type) for argument in arguments):
        return None
    fits = {each: _fits(each.signature, arguments) for each in named.overloads}
    viable = [each for each in named.overloads if _UNFIT not in fits[each]]
    best = [
        each
        for each in viable
        if all(
            ours <= theirs
            for other in viable
            for ours, theirs in zip(fits[each], fits[other], strict=True)
        )
    ]
    if len(best) == 1:
        return best[0]
    sema.report(messages.AMBIGUOUS_CALL if viable else messages.NO_MATCHING_FUNCTION, loc, named)
    for each in viable or named.overloads:
        sema.report(messages.CANDIDATE, each.loc)
    return None


def _fits(function: types.FunctionType, arguments: list[Expr]) -> list[int]:
    extra = len(arguments) - len(function.parameters)
    if extra < 0 or (extra and not function.variadic):
        return [_UNFIT]
    pairs = zip(arguments, function.parameters, strict=False)
    return [_fit(argument, parameter) for argument, parameter in pairs] + [_ELLIPSIS] * extra


def _fit(argument: Expr, wanted: Type) -> int:
    given = value_type(types.decayed(argument.type))
    source, target = pointee_of(given), pointee_of(wanted)
    if same_unqualified(given, wanted):
        return _SAME
    if types.is_arithmetic(given) and types.is_arithmetic(wanted):
        promoted = types.DOUBLE if given.proper is types.FLOAT else promoted_type(argument, given)
        return _PROMOTED if same_unqualified(promoted, wanted) else _CONVERTED
    if target is None:
        return _TO_BOOL if source is not None and wanted.proper is types.BOOL else _UNFIT
    if source is None:
        return _CONVERTED if is_null_pointer(argument) else _UNFIT
    if source.address_space != target.address_space:
        return _UNFIT
    if source.qualifiers & ~target.qualifiers:
        return _MISMATCHED
    if same_unqualified(source, target):
        return _ADDS_QUALIFIERS
    if types.is_void(target) or compatible_unqualified(source, target) or is_null_pointer(argument):
        return _CONVERTED
    return _FROM_VOID if types.is_void(source) else _MISMATCHED
