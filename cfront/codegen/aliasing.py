"""Type-based alias analysis: the `!tbaa` tag of each load and store.

A struct's node lists only the members that the program reaches. LLVM follows just the path of the
access in hand, so it draws the same conclusions as from a whole kernel struct.
"""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.types import (
    ArrayType,
    EnumType,
    FloatType,
    IntType,
    PointerType,
    RecordType,
    Sugar,
    Type,
    TypedefType,
)
from cfront.codegen.place import Place
from cfront.ir.metadata import Metadata
from cfront.ir.values import quote

_CHAR: Final = "omnipotent char"


def is_may_alias(type: Type) -> bool:
    while isinstance(type, Sugar):
        if isinstance(type, TypedefType) and type.decl.has("may_alias"):
            return True
        type = type.inner
    return isinstance(type, (RecordType, EnumType)) and type.decl.has("may_alias")


def _arithmetic_name(proper: Type) -> str:
    """Types that differ only in sign share a name; it is empty for other kinds of type."""
    if isinstance(proper, IntType):
        return _CHAR if proper.name.endswith("char") else proper.name.removeprefix("unsigned ")
    return proper.name if isinstance(proper, FloatType) else ""


class Aliasing:
    def __init__(self, metadata: Metadata, enabled: bool) -> None:
        self._metadata: Final = metadata
        self._enabled: Final = enabled
        self._tags: Final[dict[object, str]] = {}  # by path, or by type where there is none
        self._structs: Final[dict[RecordDecl, str]] = {}
        self._members: Final[dict[RecordDecl, dict[int, str]]] = {}

    def tag(self, place: Place) -> str:
        """The attachment for an access to the place."""
        if not self._enabled:
            return ""
        key: object = None if place.may_alias else place.path or place.type
        tag = self._tags.get(key)
        if tag is None:
            tag = self._tags[key] = ", !tbaa " + self._new_tag(place)
        return tag

    def finish(self) -> None:
        for record, reference in self._structs.items():
            operands = ["!" + quote(record.name)]
            for offset, node in sorted(self._members[record].items()):
                operands.append(f"{node}, i64 {offset}")
            self._metadata.define(reference, "!{" + ", ".join(operands) + "}")

    def _new_tag(self, place: Place) -> str:
        if place.may_alias or is_may_alias(place.type):
            return self._metadata.group([self._char(), self._char(), "i64 0"])
        access = self._scalar(place.path[-1].type if place.path else place.type)
        base = access
        offset = 0
        for field in reversed(place.path):
            base = self._struct_with(field, base)
            offset += field.bit_offset // 8
        return self._metadata.group([base, access, f"i64 {offset}"])

    def _struct_with(self, field: FieldDecl, node: str) -> str:
        record = field.parent
        if record not in self._structs:
            self._structs[record] = self._metadata.reserve()
            self._members[record] = {}
        self._members[record][field.bit_offset // 8] = node
        return self._structs[record]

    def _node(self, name: str, parent: str) -> str:
        return self._metadata.group(["!" + quote(name), parent, "i64 0"])

    def _char(self) -> str:
        return self._node(_CHAR, self._metadata.group(['!"Simple C/C++ TBAA"']))

    def _scalar(self, type: Type) -> str:
        proper = type.proper
        if isinstance(proper, PointerType):
            return self._pointer(proper)
        if isinstance(proper, EnumType):
            proper = proper.decl.integer_type or proper
        name = _arithmetic_name(proper)
        return self._node(name, self._char()) if name and name != _CHAR else self._char()

    def _pointer(self, proper: Type) -> str:
        node = self._char()
        depth = 0
        while isinstance(proper, (PointerType, ArrayType)):
            if isinstance(proper, ArrayType):
                proper = proper.element.proper
                continue
            depth += 1
            node = self._node("any pointer" if depth == 1 else f"any p{depth} pointer", node)
            proper = proper.pointee.proper
        name = _arithmetic_name(proper)
        if isinstance(proper, RecordType) and proper.decl.name:
            name = f"_ZTS{len(proper.decl.name)}{proper.decl.name}"
        return self._node(f"p{depth} {name}", node) if name else node
