"""Literals, names, generic selections, statement expressions and compound literals."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.arithmetic import rounded
from cfront.ast.builtins import find_builtin
from cfront.ast.compatibility import compatible
from cfront.ast.declarations import EnumeratorDecl, FunctionDecl, TypeName, ValueDecl, VarDecl
from cfront.ast.expressions import (
    FUNCTION_NAMES,
    NULL_TO_POINTER,
    BracedList,
    Cast,
    CompoundLiteral,
    ErrorExpr,
    FloatLiteral,
    GenericSelection,
    IntegerLiteral,
    Reference,
    StatementExpr,
    StringLiteral,
    start_of,
)
from cfront.ast.node import Decl, Expr
from cfront.ast.statements import Block, ExprStmt, unlabelled
from cfront.ast.type_names import spell
from cfront.ast.types import INT, ArrayType, IntType, Type
from cfront.basic.messages import IMPLICITLY_UNSIGNED, INTEGER_TOO_LARGE
from cfront.basic.source import encode
from cfront.basic.suggest import nearest
from cfront.sema import declarators
from cfront.sema.expr import messages
from cfront.sema.expr.availability import check_availability
from cfront.sema.expr.conversions import failed, require_complete, value_of, value_type
from cfront.sema.expr.initializers import initialize
from cfront.sema.messages import DECLARED_HERE, INCOMPLETE_VARIABLE

if TYPE_CHECKING:
    from cfront.sema.context import Sema

# By the number of `l`s in a literal's suffix, then the next wider.
_LITERAL_TYPES: Final = (
    (INT, types.UNSIGNED_INT),
    (types.LONG, types.UNSIGNED_LONG),
    (types.LONG_LONG, types.UNSIGNED_LONG_LONG),
)
_WIDE_CHARACTERS: Final = {"L": INT, "u": types.UNSIGNED_SHORT, "U": types.UNSIGNED_INT}


def integer_literal(
    sema: Sema,
    loc: int,
    spelling: str,
    value: int,
    decimal: bool,
    unsigned: bool,
    longs: int,
    bit_precise: bool,
) -> Expr:
    if bit_precise and value.bit_length() + (not unsigned) <= 128:
        bits = max(value.bit_length(), 1) + (not unsigned)
        return IntegerLiteral(loc, types.bit_precise(bits, not unsigned), value, spelling)
    for index in range(longs, len(_LITERAL_TYPES)):
        with_sign, without_sign = _LITERAL_TYPES[index]
        if not unsigned and value <= with_sign.maximum:
            return IntegerLiteral(loc, with_sign, value, spelling)
        if (unsigned or not decimal) and value <= without_sign.maximum:
            return IntegerLiteral(loc, without_sign, value, spelling)
    if value > types.UNSIGNED_LONG_LONG.maximum:
        return failed(sema, INTEGER_TOO_LARGE, loc)
    sema.report(IMPLICITLY_UNSIGNED, loc)
    return IntegerLiteral(loc, types.UNSIGNED_LONG_LONG, value, spelling)


def float_literal(sema: Sema, loc: int, spelling: str, number: float, suffix: str) -> Expr:
    type = {"": types.DOUBLE, "f": types.FLOAT, "l": sema.long_double}.get(suffix.lower())
    if type is None:
        return failed(sema, messages.FLOAT_SUFFIX, loc, suffix)
    number = rounded(number, type)
    if math.isinf(number) and type is not types.LONG_DOUBLE_80:
        maximum = "3.40282347E+38" if type is types.FLOAT else "1.7976931348623157E+308"
        sema.report(messages.FLOAT_TOO_LARGE, loc, type, maximum)
    return FloatLiteral(loc, type, number, spelling)


def character_literal(sema: Sema, loc: int, spelling: str, prefix: str, value: int) -> Expr:
    type = types.UNSIGNED_CHAR if prefix == "u8" else _WIDE_CHARACTERS.get(prefix, INT)
    return IntegerLiteral(loc, type, type.wrap(value), spelling)


def string_literal(
    sema: Sema, loc: int, spellings: list[str], prefix: str, data: bytes
) -> StringLiteral:
    unit: IntType = _WIDE_CHARACTERS.get(prefix, sema.char)
    if prefix == "u8" and sema.options.standard >= 2023:
        unit = types.UNSIGNED_CHAR
    return StringLiteral(loc, ArrayType(unit, len(data) // unit.size + 1), data, spellings)


def text_literal(sema: Sema, loc: int, spelling: str, text: str) -> StringLiteral:
    """A constant string that the compiler supplies."""
    data = encode(text)
    type = ArrayType(types.qualified(sema.char, types.CONST), len(data) + 1)
    return StringLiteral(loc, type, data, [spelling])


def keyword_constant(sema: Sema, loc: int, kind: str) -> Expr:
    if kind == "nullptr":
        return Cast(loc, types.VOID_POINTER, NULL_TO_POINTER, IntegerLiteral(loc, INT, 0, kind))
    return IntegerLiteral(loc, types.BOOL, int(kind == "true"), kind)


def identifier(sema: Sema, loc: int, name: str, is_callee: bool) -> Expr:
    decl = sema.lookup(name)
    if decl is None:
        return _undeclared(sema, loc, name, is_callee)
    if isinstance(decl, FunctionDecl) and len(decl.overloads) > 1 and not is_callee:
        return failed(sema, messages.OVERLOAD_NOT_CALLED, loc, decl)
    return _reference(sema, loc, decl)


def _reference(sema: Sema, loc: int, decl: Decl) -> Expr:
    decl.referenced = True
    if decl.own_attributes:
        check_availability(sema, decl, loc)
    if isinstance(decl, ValueDecl):
        decl.entity.referenced = True
        if decl.invalid:
            return ErrorExpr(loc)
        reference = Reference(loc, decl.type, decl, isinstance(decl, VarDecl))
        if decl.type.qualifiers and isinstance(decl, VarDecl):
            reference.value = _constexpr_value(decl)
        return reference
    assert isinstance(decl, EnumeratorDecl)
    reference = Reference(loc, decl.type, decl, False)
    reference.value = decl.value
    return reference


def _constexpr_value(decl: VarDecl) -> int | None:
    if decl.initializer is None or "constexpr" not in decl.specifiers.words:
        return None
    return decl.initializer.value


def _undeclared(sema: Sema, loc: int, name: str, is_callee: bool) -> Expr:
    if name in FUNCTION_NAMES:
        return _function_name(sema, loc, name)
    if name.startswith("__") and find_builtin(name, sema.target) is not None:
        return failed(sema, messages.BUILTIN_NOT_CALLED, loc)
    if is_callee and sema.options.standard < 2023:
        return _implicit_function(sema, loc, name)
    meant = _similar_declaration(sema, name)
    if meant is None:
        return failed(sema, messages.UNDECLARED, loc, name)
    sema.report(messages.UNDECLARED_SUGGEST, loc, name, meant.name)
    sema.diagnostics.fix(loc, len(name), meant.name)
    sema.report(DECLARED_HERE, meant.loc, meant)
    meant.referenced = True
    return ErrorExpr(loc)


def _similar_declaration(sema: Sema, name: str) -> Decl | None:
    similar = nearest(name, sema.scopes.visible_names())
    decl = None if similar is None else sema.lookup(similar)
    return decl if isinstance(decl, (ValueDecl, EnumeratorDecl)) else None


def _implicit_function(sema: Sema, loc: int, name: str) -> Expr:
    # Declarations are checked with the help of this package, so it cannot import them up front.
    from cfront.sema.declarations import declare_implicit_function

    errors = sema.diagnostics.error_count
    if name.startswith("__builtin_"):
        sema.report(messages.UNKNOWN_BUILTIN, loc, name)
    elif sema.options.standard < 1999:
        sema.report(messages.UNDECLARED_FUNCTION_C89, loc, name)
    else:
        sema.report(messages.UNDECLARED_FUNCTION, loc, name)
    meant = _similar_declaration(sema, name) if sema.diagnostics.error_count > errors else None
    if meant is not None and _is_callable(meant):
        sema.report(messages.DID_YOU_MEAN, loc, meant.name)
        sema.diagnostics.fix(loc, len(name), meant.name)
        sema.report(DECLARED_HERE, meant.loc, meant)
    return _reference(sema, loc, declare_implicit_function(sema, loc, name))


def _is_callable(decl: Decl) -> bool:
    """BPF helpers are pointers to functions."""
    if isinstance(decl, FunctionDecl):
        return not decl.is_implicit
    pointee = types.pointee_of(decl.type)
    return pointee is not None and isinstance(pointee.proper, types.FunctionType)


def _function_name(sema: Sema, loc: int, name: str) -> Expr:
    pretty = name == "__PRETTY_FUNCTION__"
    if sema.function is None:
        sema.report(messages.FUNCTION_NAME_OUTSIDE, loc)
        return text_literal(sema, loc, name, "top level" if pretty else "")
    function = sema.function.decl
    text = spell(function.signature, function.name) if pretty else function.name
    return text_literal(sema, loc, name, text)


def generic_selection(
    sema: Sema,
    loc: int,
    control: Expr | TypeName,
    associations: list[tuple[TypeName | None, Expr]],
) -> Expr:
    type = (
        control.type if isinstance(control, TypeName) else value_type(types.decayed(control.type))
    )
    names = [name for name, _ in associations if name is not None]
    if types.is_error(type) or not _check_associations(sema, names):
        return ErrorExpr(loc)
    matches = [expr for name, expr in associations if name and compatible(name.type, type)]
    chosen = matches or [expr for name, expr in associations if name is None]
    place = control.loc if isinstance(control, TypeName) else start_of(control)
    if len(matches) > 1:
        return failed(sema, messages.GENERIC_MANY_MATCHES, place, type, len(matches))
    if not chosen:
        return failed(sema, messages.GENERIC_NO_MATCH, place, type)
    return GenericSelection(loc, chosen[0], control, associations)


def _check_associations(sema: Sema, names: list[TypeName]) -> bool:
    for index, name in enumerate(names):
        if types.is_error(name.type):
            return False
        if types.is_variably_modified(name.type):
            sema.report(messages.GENERIC_VARIABLE, name.loc, name.type)
            return False
        for earlier in names[:index]:
            if compatible(earlier.type, name.type):
                sema.report(messages.GENERIC_DUPLICATE, name.loc, name.type, earlier.type)
                sema.report(messages.GENERIC_TYPE_HERE, earlier.loc, earlier.type)
                return False
    return True


def statement_expression(sema: Sema, loc: int, block: Block) -> Expr:
    last = unlabelled(block.items[-1]) if block.items else None
    if not isinstance(last, ExprStmt):
        return StatementExpr(loc, types.VOID, block, None)
    result = last.expr = value_of(sema, last.expr)
    type = types.unqualified(result.type)
    return StatementExpr(loc, type, block, None if types.is_void(type) else result)


def compound_literal(sema: Sema, loc: int, type_name: TypeName, braces: BracedList) -> Expr:
    type: Type = type_name.type
    if types.has_variable_size(type):
        folded = declarators.folded_to_constant_size(sema, type, loc)
        if folded is None:
            return failed(sema, messages.LITERAL_VARIABLE_SIZE, loc)
        type = folded
    is_array = isinstance(type.proper, ArrayType)
    if not is_array and not require_complete(sema, type, loc, INCOMPLETE_VARIABLE):
        return ErrorExpr(loc)
    is_static = sema.function is None
    initializer = initialize(sema, type, braces, is_static)
    if types.is_error(initializer.type):
        return initializer
    if not types.is_complete(type):
        type = initializer.type
    return CompoundLiteral(loc, type, type_name, initializer, is_static)
