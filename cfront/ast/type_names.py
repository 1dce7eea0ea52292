"""Types spelled as clang spells them."""

from __future__ import annotations

from cfront.ast.types import (
    ADDRESS_SPACE_SHIFT,
    CONST,
    RESTRICT,
    VOID,
    VOLATILE,
    ArrayType,
    AtomicType,
    ComplexType,
    EnumType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    QualifiedType,
    RecordType,
    TaggedType,
    Type,
    TypedefType,
    TypeofType,
    VectorType,
    element_of,
    qualified,
    typedefs_of,
)


def quoted(type: Type) -> str:
    """For a message: `'u32' (aka 'unsigned int')`."""
    written, plain = spell(type), _spell(canonical(type, keep_typedef_of_unnamed=True), "", 0)
    return f"'{written}'" if written == plain else f"'{written}' (aka '{plain}')"


def spell(type: Type, name: str = "") -> str:
    """The type as written, around a declared name if one is given."""
    return _spell(type, name, 0)


def canonical(type: Type, keep_typedef_of_unnamed: bool = False) -> Type:
    """The type with no typedef, `typeof` or tag at any depth."""
    keep = keep_typedef_of_unnamed
    proper = type.proper
    if isinstance(proper, ArrayType):
        return ArrayType(
            canonical(element_of(type), keep), proper.count, proper.length, proper.variable
        )
    if isinstance(proper, PointerType):
        proper = PointerType(canonical(proper.pointee, keep))
    elif isinstance(proper, AtomicType):
        proper = AtomicType(canonical(proper.value, keep))
    elif isinstance(proper, FunctionType):
        parameters = [canonical(parameter, keep) for parameter in proper.parameters]
        proper = FunctionType(
            canonical(proper.result, keep), parameters, proper.variadic, proper.prototyped
        )
    elif keep and isinstance(proper, (RecordType, EnumType)) and not proper.decl.name:
        for typedef in typedefs_of(type)[-1:]:
            proper = typedef.named_type
    return qualified(proper, type.qualifiers)


def qualifier_words(qualifiers: int) -> list[str]:
    words = [
        word
        for bit, word in ((CONST, "const"), (VOLATILE, "volatile"), (RESTRICT, "restrict"))
        if qualifiers & bit
    ]
    if qualifiers >> ADDRESS_SPACE_SHIFT:
        words.append(f"__attribute__((address_space({qualifiers >> ADDRESS_SPACE_SHIFT})))")
    return words


def _spell(type: Type, declarator: str, qualifiers: int) -> str:
    while True:
        if isinstance(type, QualifiedType):
            qualifiers |= type.added
            type = type.inner
        elif isinstance(type, TaggedType):
            declarator = _join(f'__attribute__((btf_type_tag("{type.tag}")))', declarator)
            type = type.inner
        elif isinstance(type, PointerType):
            declarator = "*" + _join(" ".join(qualifier_words(qualifiers)), declarator)
            type, qualifiers = type.pointee, 0
            bare = type.inner if isinstance(type, QualifiedType) else type
            if isinstance(bare, (ArrayType, FunctionType)):
                declarator = f"({declarator})"
        elif isinstance(type, ArrayType):
            declarator += f"[{'*' if type.variable else '' if type.count is None else type.count}]"
            type = type.element
        elif isinstance(type, FunctionType):
            declarator += f"({_parameter_list(type)})"
            type, qualifiers = type.result, 0
        else:
            return _join(" ".join([*qualifier_words(qualifiers), _base_name(type)]), declarator)


def _join(left: str, right: str) -> str:
    return f"{left} {right}" if left and right and not right.startswith("[") else left + right


def _parameter_list(function: FunctionType) -> str:
    names = [spell(parameter) for parameter in function.parameters]
    if function.variadic:
        names.append("...")
    return (", ".join(names) or "void") if function.prototyped else ""


def _base_name(type: Type) -> str:
    if isinstance(type, (IntType, FloatType)):
        return type.name
    if isinstance(type, TypedefType):
        return type.decl.name
    if isinstance(type, (RecordType, EnumType)):
        tag = type.decl
        return f"{tag.keyword} {tag.name or tag.typedef_name or '(unnamed)'}"
    if isinstance(type, TypeofType):
        return f"typeof({spell(type.inner)})"
    if isinstance(type, AtomicType):
        return f"_Atomic({spell(type.value)})"
    if isinstance(type, ComplexType):
        return f"_Complex {spell(type.element)}"
    if isinstance(type, VectorType):
        element = spell(type.element)
        return f"__attribute__((__vector_size__({type.count} * sizeof({element})))) {element}"
    return "void" if type is VOID else "<error>"
