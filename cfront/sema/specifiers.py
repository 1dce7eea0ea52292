"""From declaration specifiers to the type that they name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.declarations import TypedefDecl, TypeName
from cfront.ast.expressions import Member, unwrapped
from cfront.ast.node import Expr
from cfront.ast.types import Type
from cfront.basic.suggest import nearest
from cfront.sema import messages, type_attributes
from cfront.sema.expr import constants
from cfront.sema.syntax import ParsedSpecifiers

if TYPE_CHECKING:
    from cfront.sema.context import Sema

QUALIFIERS: Final = {"const": types.CONST, "volatile": types.VOLATILE, "restrict": types.RESTRICT}
DEDUCED: Final = "__auto_type"
TYPEDEF_NAME: Final = "type-name"

# By width and base: the signed type, then the unsigned one.
_INTEGERS: Final = {
    ("", "char"): (types.SIGNED_CHAR, types.UNSIGNED_CHAR),
    ("short", "int"): (types.SHORT, types.UNSIGNED_SHORT),
    ("", "int"): (types.INT, types.UNSIGNED_INT),
    ("long", "int"): (types.LONG, types.UNSIGNED_LONG),
    ("long long", "int"): (types.LONG_LONG, types.UNSIGNED_LONG_LONG),
    ("", "__int128"): (types.INT128, types.UNSIGNED_INT128),
}
_OTHERS: Final[dict[str, Type]] = {
    "void": types.VOID,
    "_Bool": types.BOOL,
    "float": types.FLOAT,
    "double": types.DOUBLE,
}
_WIDEST_BIT_INT: Final = 128
_OFTEN_MISTYPED: Final = (
    "char const double enum extern float inline int long short signed static struct typedef "
    "union unsigned void volatile"
).split()


def add_keyword(sema: Sema, specifiers: ParsedSpecifiers, word: str, loc: int) -> None:
    earlier = ""
    if word in QUALIFIERS:
        earlier = word if specifiers.qualifiers & QUALIFIERS[word] else ""
        specifiers.qualifiers |= QUALIFIERS[word]
    elif word == "unsigned" or word == "signed":
        earlier = specifiers.sign
        specifiers.sign = earlier or word
    elif word == "long" and specifiers.width == "long":
        specifiers.width = "long long"
    elif word == "long" or word == "short":
        earlier = specifiers.width
        specifiers.width = earlier or word
    elif word in ("typedef", "extern", "static", "register", "auto"):
        earlier = specifiers.storage
        if sema.options.standard >= 2023 and (earlier == "auto") != (word == "auto"):
            specifiers.storage = earlier if word == "auto" and earlier else word
            earlier = ""
        else:
            specifiers.storage = earlier or word
    elif word not in ("inline", "_Noreturn", "_Thread_local", "_Atomic", "_Complex", "constexpr"):
        set_base(sema, specifiers, word, None, loc)
    if earlier:
        repeated = messages.DUPLICATE_SPECIFIER if earlier == word else messages.CANNOT_COMBINE
        sema.report(repeated, loc, earlier)
    specifiers.words.append(word)


def set_base(
    sema: Sema, specifiers: ParsedSpecifiers, base: str, named: Type | None, loc: int
) -> None:
    if not specifiers.base:
        specifiers.base = base
        specifiers.named = named
    elif specifiers.named is not types.ERROR:
        sema.report(messages.CANNOT_COMBINE, loc, specifiers.base)


def unknown_type_name(sema: Sema, name: str, loc: int, starts_statement: bool) -> Type:
    tag = sema.scopes.lookup_tag(name)
    if tag is not None:
        sema.report(messages.MUST_USE_TAG, loc, tag.keyword, name)
        sema.diagnostics.fix(loc, 0, tag.keyword + " ")
        return tag.type
    guess = nearest(name, [*_OFTEN_MISTYPED, *sema.scopes.visible_names()])
    meant = None if guess is None else sema.lookup(guess)
    message = messages.UNDECLARED_TYPE if starts_statement else messages.UNKNOWN_TYPE
    if guess is not None and (guess in _OFTEN_MISTYPED or isinstance(meant, TypedefDecl)):
        message = message if meant is None else messages.UNKNOWN_TYPE
        sema.report(message, loc, name, f"; did you mean '{guess}'?")
        sema.diagnostics.fix(loc, len(name), guess)
        if meant is not None and meant.loc:
            sema.report(messages.DECLARED_HERE, meant.loc, meant)
    else:
        sema.report(message, loc, name, "")
    return types.ERROR


def type_of(sema: Sema, operand: Expr | TypeName, keep_qualifiers: bool) -> Type:
    type = operand.type
    if isinstance(operand, Expr):
        inner = unwrapped(operand)
        if isinstance(inner, Member) and inner.field.is_bit_field:
            sema.report(messages.TYPEOF_BIT_FIELD, inner.loc)
    if not keep_qualifiers:
        proper = type.proper
        type = proper.value if isinstance(proper, types.AtomicType) else types.unqualified(type)
    return types.TypeofType(type, operand if isinstance(operand, Expr) else None)


def atomic(sema: Sema, value: Type, loc: int) -> Type:
    proper = value.proper
    fault = ""
    if isinstance(proper, types.ArrayType):
        fault = "array"
    elif isinstance(proper, types.FunctionType):
        fault = "function"
    elif isinstance(proper, types.AtomicType):
        fault = "atomic"
    elif not types.is_complete(value):
        fault = "incomplete"
    elif value.qualifiers:
        fault = "qualified"
    if fault:
        sema.report(messages.BAD_ATOMIC, loc, fault, value)
    return types.ERROR if fault or proper is types.ERROR else types.AtomicType(value)


def bit_int_width(sema: Sema, width: Expr) -> int:
    bits = constants.integer_constant(sema, width)
    return 32 if bits is None else bits


def qualify(sema: Sema, type: Type, qualifiers: int, is_atomic: bool, loc: int) -> Type:
    if is_atomic and not isinstance(type.proper, types.AtomicType):
        qualifiers |= type.qualifiers
        tags: list[types.TaggedType] = []  # those written beside `_Atomic` stay outside it
        while isinstance(type, types.TaggedType):
            tags.insert(0, type)
            type = type.inner
        type = atomic(sema, types.unqualified(type), loc)
        for tagged in tags:
            type = types.TaggedType(type, tagged.tag, tagged.loc)
    if qualifiers & types.RESTRICT:
        proper = types.base_element(type)
        if isinstance(proper, types.PointerType):
            if isinstance(proper.pointee.proper, types.FunctionType):
                sema.report(messages.RESTRICT_ON_FUNCTION_POINTER, loc, proper.pointee)
        elif proper is not types.ERROR:
            sema.report(messages.RESTRICT_NEEDS_POINTER, loc, type)
    return (
        type if isinstance(type.proper, types.FunctionType) else types.qualified(type, qualifiers)
    )


def finish(sema: Sema, specifiers: ParsedSpecifiers, next_loc: int) -> None:
    """Sets `specifiers.type`; a deduced type waits for the initialiser."""
    named = specifiers.named
    keywords = len(specifiers.words) - (specifiers.base == TYPEDEF_NAME)
    if named is not None and not keywords and not specifiers.attributes:
        specifiers.type = named
        return
    if not specifiers.has_type and "auto" in specifiers.words and sema.options.standard >= 2023:
        specifiers.base = DEDUCED
    if specifiers.base != DEDUCED:
        specifiers.type = decorated(sema, specifiers, _base_type(sema, specifiers, next_loc))


def decorated(sema: Sema, specifiers: ParsedSpecifiers, type: Type) -> Type:
    """The type with the specifiers' type attributes and qualifiers."""
    type = type_attributes.apply(sema, type, specifiers.attributes)
    qualifiers = specifiers.qualifiers | (types.CONST if "constexpr" in specifiers.words else 0)
    return qualify(sema, type, qualifiers, "_Atomic" in specifiers.words, specifiers.loc)


def _base_type(sema: Sema, specifiers: ParsedSpecifiers, next_loc: int) -> Type:
    is_complex = "_Complex" in specifiers.words
    if not specifiers.has_type and not is_complex:
        if sema.options.standard >= 2023:
            sema.report(messages.TYPE_REQUIRED, next_loc)
        elif sema.options.standard >= 1999:
            sema.report(messages.IMPLICIT_INT, next_loc)
        else:
            sema.report(messages.IMPLICIT_INT_C89, next_loc)
    base = specifiers.base or ("double" if is_complex and not specifiers.sign else "int")
    type = _real_type(sema, specifiers, base)
    if not is_complex:
        return type
    if specifiers.named is not None or base in ("void", "_Bool"):
        sema.report(messages.INVALID_COMPLEX, specifiers.loc, base)
        return types.ERROR
    return types.ComplexType(type)


def _real_type(sema: Sema, specifiers: ParsedSpecifiers, base: str) -> Type:
    sign, width = specifiers.sign, specifiers.width
    pair = _INTEGERS.get((width, base))
    if pair is not None:
        if base == "char" and not sign:
            return sema.char
        return pair[1] if sign == "unsigned" else pair[0]
    if specifiers.named is types.ERROR:
        return types.ERROR
    if sign and base not in ("char", "__int128", "_BitInt"):
        sema.report(messages.CANNOT_BE_SIGNED, specifiers.loc, base)
    elif width == "long" and base == "double":
        return sema.long_double
    elif width:
        sema.report(messages.INVALID_WIDTH, specifiers.loc, width, base)
    elif base == "_BitInt":
        return _bit_int(sema, specifiers)
    else:
        return specifiers.named or _OTHERS[base]
    return types.ERROR


def _bit_int(sema: Sema, specifiers: ParsedSpecifiers) -> Type:
    sign = specifiers.sign or "signed"
    least = 2 if sign == "signed" else 1
    if sema.target.is_bpf:
        sema.report(messages.NO_BIT_INT, specifiers.loc)
    elif specifiers.bits < least:
        sema.report(messages.BIT_INT_TOO_NARROW, specifiers.loc, sign, least)
    elif specifiers.bits > _WIDEST_BIT_INT:
        sema.report(messages.BIT_INT_TOO_WIDE, specifiers.loc, sign, _WIDEST_BIT_INT)
    else:
        return types.bit_precise(specifiers.bits, sign == "signed")
    return types.ERROR


def refuse_function_specifiers(sema: Sema, specifiers: ParsedSpecifiers) -> None:
    for word in ("inline", "_Noreturn"):
        if word in specifiers.words:
            sema.report(messages.ONLY_ON_FUNCTIONS, specifiers.loc, word)


def refuse_storage(sema: Sema, specifiers: ParsedSpecifiers) -> None:
    """In a member or a type name."""
    if specifiers.storage or "_Thread_local" in specifiers.words:
        sema.report(messages.NO_STORAGE_HERE, specifiers.loc)
    elif "inline" in specifiers.words or "_Noreturn" in specifiers.words:
        sema.report(messages.NO_FUNCTION_SPECIFIER_HERE, specifiers.loc)
