"""Puts attributes on declarations, and merges them across redeclarations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import attributes as table
from cfront.ast import types
from cfront.ast.compatibility import compatible_unqualified
from cfront.ast.declarations import (
    Entity,
    EnumDecl,
    EnumeratorDecl,
    FieldDecl,
    FunctionDecl,
    RecordDecl,
    TypedefDecl,
    TypeName,
    ValueDecl,
    VarDecl,
)
from cfront.ast.layout import alignment_of
from cfront.ast.node import Attribute, Decl, Expr
from cfront.basic.suggest import nearest
from cfront.sema import attribute_arguments, messages
from cfront.sema.expr import constants
from cfront.sema.syntax import Attributes, Declarator, ParsedAttribute, ParsedSpecifiers

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.sema.context import Sema

_RENAMED: Final = {"btf_tag": "btf_decl_tag"}
_LARGEST_ALIGNMENT: Final = 1 << 32
_INTEGER_MODES: Final = {
    "QI": 1,
    "byte": 1,
    "HI": 2,
    "SI": 4,
    "DI": 8,
    "word": 8,
    "pointer": 8,
    "unwind_word": 8,
    "TI": 16,
}
_FLOAT_MODES: Final = {"SF": types.FLOAT, "DF": types.DOUBLE}


def report_unknown(sema: Sema, scope: str | None, name: str, loc: int) -> None:
    prefix = f"{scope}::" if scope else ""
    plain = table.plain_name(name)
    guess = _RENAMED.get(plain) or nearest(plain, table.ATTRIBUTES)
    if guess is None or plain in table.ATTRIBUTES:
        sema.report(messages.UNKNOWN_ATTRIBUTE, loc, prefix + name)
    else:
        sema.report(messages.UNKNOWN_ATTRIBUTE_SUGGESTION, loc, prefix + name, prefix + guess)
        sema.diagnostics.fix(loc, len(prefix + name), prefix + guess)


def apply_declared(
    sema: Sema, decl: Decl, specifiers: ParsedSpecifiers, declarator: Declarator
) -> None:
    """Applies all that a declaration says of one declarator, in clang's order."""
    if specifiers.attributes:
        apply(sema, decl, specifiers.attributes)
    for derivation in reversed(declarator.derivations):
        if derivation.attributes:
            apply(sema, decl, derivation.attributes)
    if declarator.attributes:
        apply(sema, decl, declarator.attributes)
    if specifiers.alignments:
        _apply_alignas(sema, decl, specifiers.alignments)
    apply_pushed(sema, decl)


def apply(sema: Sema, decl: Decl, attributes: Attributes) -> None:
    subject = _subject_of(decl)
    for parsed in attributes:
        if parsed.spec.subjects & subject:
            _apply_one(sema, decl, parsed)
        elif parsed.spec.subjects != table.TYPE:
            _report_wrong_subject(sema, parsed)


def report_misplaced(sema: Sema, decl: Decl, attributes: Attributes) -> None:
    """Reports those that the declaration cannot have, and applies none."""
    subject = _subject_of(decl)
    apply(sema, decl, tuple([each for each in attributes if not each.spec.subjects & subject]))


def apply_pushed(sema: Sema, decl: Decl) -> None:
    for pushed in sema.pragmas.attributes:
        subject = _subject_of(decl)
        if pushed.subjects & subject:
            for parsed in pushed.attributes:
                if parsed.spec.subjects & subject:
                    _apply_one(sema, decl, parsed)


def add(decl: Decl, attribute: Attribute) -> None:
    if not _covers(decl.own_attributes, attribute):
        decl.own_attributes = (*decl.own_attributes, attribute)


def inherit(sema: Sema, decl: Decl, earlier: Decl) -> None:
    """Inherited attributes come first, as they do in the source."""
    inherited: list[Attribute] = []
    for attribute in earlier.attributes:
        _check_agreement(sema, decl.attribute(attribute.name), attribute)
        spec = table.ATTRIBUTES.get(attribute.name)
        if (spec is None or spec.merge != table.OWN) and not _covers(decl.attributes, attribute):
            inherited.append(attribute)
    decl.own_attributes = (*inherited, *decl.own_attributes)


def with_mode(sema: Sema, type: types.Type, attribute: Attribute) -> types.Type:
    """The type of the same kind with the size that a `mode` attribute names."""
    mode = table.plain_name(attribute.text)
    integer = types.as_integer(type)
    if mode in _INTEGER_MODES and integer is not None:
        return types.qualified(sized_integer(_INTEGER_MODES[mode], integer.signed), type.qualifiers)
    if mode in _FLOAT_MODES and isinstance(type.proper, types.FloatType):
        return types.qualified(_FLOAT_MODES[mode], type.qualifiers)
    if mode in _INTEGER_MODES or mode in _FLOAT_MODES:
        sema.report(messages.MODE_MISMATCH, attribute.loc)
    else:
        sema.report(messages.UNKNOWN_MODE, attribute.loc, attribute.text)
    return type


def sized_integer(size: int, signed: bool) -> types.IntType:
    pair = {
        1: (types.SIGNED_CHAR, types.UNSIGNED_CHAR),
        2: (types.SHORT, types.UNSIGNED_SHORT),
        4: (types.INT, types.UNSIGNED_INT),
        8: (types.LONG, types.UNSIGNED_LONG),
        16: (types.INT128, types.UNSIGNED_INT128),
    }[size]
    return pair[0] if signed else pair[1]


def _subject_of(decl: Decl) -> int:
    if isinstance(decl, FieldDecl):
        return table.FIELD
    if isinstance(decl, VarDecl):
        if decl.is_parameter:
            return table.PARAMETER
        return table.GLOBAL if decl.has_static_storage else table.LOCAL
    if isinstance(decl, RecordDecl):
        return table.UNION if decl.is_union else table.STRUCT
    if isinstance(decl, EnumeratorDecl):
        return table.ENUMERATOR
    if isinstance(decl, FunctionDecl):
        return table.FUNCTION
    if isinstance(decl, TypedefDecl):
        return table.TYPEDEF
    return table.ENUM if isinstance(decl, EnumDecl) else table.LABEL


def _report_wrong_subject(sema: Sema, parsed: ParsedAttribute) -> None:
    spec = parsed.spec
    if spec.subjects == table.STATEMENT:
        sema.report(messages.NOT_FOR_DECLARATIONS, parsed.loc, parsed.spelling)
    elif not spec.only:
        sema.report(messages.ATTRIBUTE_IGNORED, parsed.loc, parsed.spelling)
    else:
        message = messages.WRONG_SUBJECT if spec.strict else messages.WRONG_SUBJECT_IGNORED
        sema.report(message, parsed.loc, parsed.spelling, spec.only)


def _apply_one(sema: Sema, decl: Decl, parsed: ParsedAttribute) -> None:
    attribute = attribute_arguments.check(sema, parsed)
    handler = _HANDLERS.get(parsed.spec.name)
    if attribute is not None and handler is not None:
        attribute = handler(sema, decl, attribute)
    if attribute is not None:
        add(decl, attribute)


def _covers(attributes: tuple[Attribute, ...], new: Attribute) -> bool:
    for attribute in attributes:
        if attribute.name == new.name:
            spec = table.ATTRIBUTES.get(new.name)
            if spec is None or spec.merge != table.KEEP_DISTINCT:
                return True
            if attribute.arguments == new.arguments:
                return True
    return False


def _check_agreement(sema: Sema, new: Attribute | None, old: Attribute) -> None:
    if new is not None and new.arguments != old.arguments and new.name in ("section", "visibility"):
        changed = messages.SECTION_CHANGED if new.name == "section" else messages.VISIBILITY_CHANGED
        sema.report(changed, new.loc)
        sema.report(messages.PREVIOUS_ATTRIBUTE, old.loc)


def _apply_alignas(sema: Sema, decl: Decl, operands: tuple[Expr | TypeName, ...]) -> None:
    loc = operands[-1].loc
    if not _subject_of(decl) & (table.GLOBAL | table.LOCAL | table.FIELD):
        sema.report(messages.ALIGNAS_MISPLACED, loc)
        return
    for operand in operands:
        if isinstance(operand, TypeName):
            requested: int | None = alignment_of(operand.type)
        else:
            requested = constants.integer_constant(sema, operand)
        if requested:
            attribute = _aligned(sema, decl, Attribute("aligned", operand.loc, (requested,)))
            if attribute is not None:
                add(decl, attribute)
    if decl.requested_alignment and decl.requested_alignment < alignment_of(decl.type):
        sema.report(messages.ALIGNMENT_TOO_SMALL, loc, alignment_of(decl.type), decl.type)


def _aligned(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    if not attribute.arguments:
        return Attribute("aligned", attribute.loc, (sema.target.default_alignment,))
    alignment = attribute.number
    if alignment <= 0 or alignment & (alignment - 1):
        sema.report(messages.ALIGNMENT_NOT_POWER, attribute.loc)
    elif alignment > _LARGEST_ALIGNMENT:
        sema.report(messages.ALIGNMENT_TOO_LARGE, attribute.loc, _LARGEST_ALIGNMENT)
    else:
        return attribute
    return None


def _mode(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    if not isinstance(decl, EnumDecl):  # an enumeration's type is settled when it closes
        decl.type = with_mode(sema, decl.type, attribute)
    return attribute


def _decl_tag(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    sema.scopes.note_btf_tag()
    sema.unit.has_btf_tags = True
    if attribute.text.startswith(("contains:", "exception_callback:")):
        sema.unit.named_by_tags[attribute.text] = None  # the name may be declared further on
    return attribute


def _section(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    earlier = decl.attribute("section")
    if earlier is not None:
        _check_agreement(sema, earlier, attribute)
    return attribute


def _fastcall(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    called = types.pointee_of(decl.type) or decl.type
    if isinstance(called.proper, types.FunctionType):
        return attribute
    subjects = "functions and function pointers"
    sema.report(messages.WRONG_SUBJECT_IGNORED, attribute.loc, attribute.name, subjects)
    return None


def _internal_linkage(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    assert isinstance(decl, ValueDecl)
    if isinstance(decl, VarDecl) and not decl.has_static_storage:
        sema.report(messages.INTERNAL_LINKAGE_ON_LOCAL, attribute.loc)
        return None
    if decl.entity.linkage == "external":
        decl.entity = Entity(decl, "internal")
    return attribute


def _visibility(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    if attribute.text == "internal":
        return Attribute("visibility", attribute.loc, ("hidden",))
    if attribute.text in ("default", "hidden", "protected"):
        return attribute
    sema.report(messages.UNKNOWN_VISIBILITY, attribute.loc, attribute.text)
    return None


def _cleanup(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    function = attribute.arguments[0]
    assert isinstance(function, FunctionDecl)
    parameters = function.signature.parameters
    if len(parameters) != 1:
        sema.report(messages.CLEANUP_PARAMETER_COUNT, attribute.loc, function)
        return None
    wanted = types.pointee_of(parameters[0])
    if wanted is None or not (types.is_void(wanted) or compatible_unqualified(wanted, decl.type)):
        given = types.PointerType(decl.type)
        sema.report(messages.CLEANUP_PARAMETER_TYPE, attribute.loc, function, parameters[0], given)
        return None
    return attribute


def _parameter_at(
    sema: Sema, decl: FunctionDecl, attribute: Attribute, at: int
) -> types.Type | None:
    """The type of the parameter that the attribute's argument at that index counts to."""
    number, parameters = attribute.arguments[at], decl.signature.parameters
    assert isinstance(number, int)
    if 1 <= number <= len(parameters):
        return parameters[number - 1]
    if number < 1 or not decl.signature.variadic or attribute.name == "format":
        sema.report(messages.NO_SUCH_POSITION, attribute.loc, attribute.name, at + 1)
    return None


def _nonnull(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    if isinstance(decl, FunctionDecl) and decl.signature.prototyped:
        for at in range(len(attribute.arguments)):
            _parameter_at(sema, decl, attribute, at)
    return attribute


def _format(sema: Sema, decl: Decl, attribute: Attribute) -> Attribute | None:
    if not isinstance(decl, FunctionDecl) or not decl.signature.prototyped:
        return attribute
    text = _parameter_at(sema, decl, attribute, 1)
    if text is not None and types.pointee_of(text) is None:
        sema.report(messages.FORMAT_NOT_STRING, attribute.loc)
    return attribute


_HANDLERS: Final[dict[str, Callable[[Sema, Decl, Attribute], Attribute | None]]] = {
    "aligned": _aligned,
    "mode": _mode,
    "btf_decl_tag": _decl_tag,
    "section": _section,
    "bpf_fastcall": _fastcall,
    "internal_linkage": _internal_linkage,
    "visibility": _visibility,
    "cleanup": _cleanup,
    "nonnull": _nonnull,
    "format": _format,
}
