"""Reports the tags that BTF has no place for."""

from __future__ import annotations

from typing import Final

from cfront.analysis.btf_types import BtfTypes, described_symbols
from cfront.analysis.kernel import messages
from cfront.analysis.plan import Plan
from cfront.ast.declarations import (
    Declaration,
    FunctionDecl,
    RecordDecl,
    TranslationUnit,
    TypedefDecl,
    ValueDecl,
    VarDecl,
)
from cfront.ast.node import Decl
from cfront.ast.types import (
    ArrayType,
    AtomicType,
    FunctionType,
    PointerType,
    Sugar,
    TaggedType,
    Type,
    TypedefType,
    TypeofType,
    type_tags,
)
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.messages import Message
from cfront.basic.warning_state import WarningState


def check(plan: Plan, btf_types: BtfTypes, diagnostics: Diagnostics) -> None:
    """Looks only at what the emitted code uses."""
    finder = _DroppedTags(diagnostics)
    for decl in described_symbols(plan):
        finder.check_symbol(decl)
    for definition in plan.definitions:
        function = definition.decl
        if isinstance(function, FunctionDecl) and not function.entity.latest.has("nodebug"):
            for local in definition.locals:
                if not local.has_static_storage:
                    finder.check_local(local, function)
    finder.finish(plan.unit, btf_types)


class _DroppedTags:
    def __init__(self, diagnostics: Diagnostics) -> None:
        self._diagnostics: Final = diagnostics
        self._checked: Final[set[Type]] = set()
        self._of_locals: Final[set[Type]] = set()
        self._local_tags: Final[list[tuple[TaggedType, Decl, WarningState | None]]] = []
        # On a local, these have a use all the same: they are checked, or match a tag in BTF.
        self._useful_texts: Final = {"user", "percpu"}
        self._found: Final[dict[int, tuple[Message, str, Decl, WarningState | None]]] = {}

    def check_symbol(self, decl: ValueDecl) -> None:
        if not isinstance(decl, FunctionDecl):
            self._check_type(decl.type, decl, decl.warnings)
        elif not _is_always_inlined(decl):
            self._check_type(decl.signature.result, decl, decl.warnings)
            for parameter in decl.parameters:
                self._check_type(parameter.type, parameter, decl.warnings)

    def check_local(self, decl: VarDecl, function: FunctionDecl) -> None:
        if _is_always_inlined(function):
            return
        state = decl.warnings or function.warnings
        self._note_decl_tags(messages.ON_A_LOCAL, decl, decl, state)
        type = decl.type
        is_written_here = True
        while type not in self._of_locals:
            self._of_locals.add(type)
            is_written_here = is_written_here and not isinstance(type, (TypedefType, TypeofType))
            if is_written_here and isinstance(type, TaggedType):
                self._local_tags.append((type, decl, state))
            if isinstance(type, Sugar):
                type = type.inner
            elif isinstance(type, PointerType):
                type = type.pointee
            elif isinstance(type, ArrayType):
                type = type.element

    def finish(self, unit: TranslationUnit, types: BtfTypes) -> None:
        """Reports in source order, each tag once."""
        for record in types.records:
            self._note_empty_tag(record, None)
            for field in record.body.fields:
                if field.is_bit_field and not field.name:
                    self._note_decl_tags(messages.ON_AN_UNNAMED_BIT_FIELD, field, field, None)
                else:
                    self._check_type(field.type, field, None)
        self._check_absent_types(unit, types)
        for tagged, local, local_state in self._local_tags:
            if tagged.tag not in self._useful_texts:
                found = (messages.IN_A_LOCALS_TYPE, tagged.tag, local, local_state)
                self._found.setdefault(tagged.loc, found)
        diagnostics = self._diagnostics
        for loc in sorted(self._found, key=diagnostics.sources.outermost):
            message, text, owner, state = self._found[loc]
            diagnostics.report_under(state, message, loc, text, owner)

    def _check_absent_types(self, unit: TranslationUnit, types: BtfTypes) -> None:
        """Only the file's own types count: a header's are there for many programs."""
        sources = self._diagnostics.sources
        for item in unit.items:
            if not isinstance(item, Declaration) or not sources.in_main_file(item.loc):
                continue
            for decl in item.children():
                if isinstance(decl, TypedefDecl) and decl.named_type not in types.typedefs:
                    if self._is_used(decl.named_type):
                        self._note_decl_tags(messages.ON_AN_ABSENT_TYPE, decl, decl, None)
                elif isinstance(decl, RecordDecl) and decl not in types.records:
                    is_tested = item.specifiers.defines_tag and self._is_used(decl.type)
                    for tagged in [decl, *decl.body.fields] if is_tested else []:
                        self._note_decl_tags(messages.ON_AN_ABSENT_TYPE, tagged, decl, None)

    def _is_used(self, type: Type) -> bool:
        return type in self._checked or type in self._of_locals

    def _check_type(self, whole: Type, owner: Decl, state: WarningState | None) -> None:
        self._note_empty_tag(owner, state)
        pending = [(whole, False)]
        while pending:
            type, is_pointee = pending.pop()
            if is_pointee:
                for tagged in type_tags(type):
                    self._useful_texts.add(tagged.tag)
                    if not tagged.tag:
                        self._found.setdefault(
                            tagged.loc, (messages.EMPTY_TYPE_TAG, "", owner, state)
                        )
            else:
                self._note_outer_tags(type, owner, state)
            proper = type.proper
            if proper in self._checked:
                continue
            self._checked.add(proper)
            if isinstance(proper, PointerType):
                pending.append((proper.pointee, True))
            elif isinstance(proper, ArrayType):
                pending.append((proper.element, False))
            elif isinstance(proper, AtomicType):
                pending.append((proper.value, False))
            elif isinstance(proper, FunctionType):
                pending += [(part, False) for part in [proper.result, *proper.parameters]]
                for parameter in proper.declared:
                    self._note_decl_tags(messages.IN_A_FUNCTION_TYPE, parameter, owner, state)

    def _note_outer_tags(self, type: Type, owner: Decl, state: WarningState | None) -> None:
        """A tag behind `typeof` was written for something else, and did its work there."""
        while isinstance(type, Sugar) and not isinstance(type, TypeofType):
            if isinstance(type, TaggedType):
                self._found.setdefault(
                    type.loc, (messages.NOT_ON_A_POINTEE, type.tag, owner, state)
                )
            type = type.inner

    def _note_empty_tag(self, decl: Decl, state: WarningState | None) -> None:
        for attribute in decl.attributes:
            if attribute.name == "btf_decl_tag" and not attribute.text:
                self._found.setdefault(attribute.loc, (messages.EMPTY_DECL_TAG, "", decl, state))

    def _note_decl_tags(
        self, message: Message, tagged: Decl, owner: Decl, state: WarningState | None
    ) -> None:
        for attribute in tagged.attributes:
            if attribute.name == "btf_decl_tag":
                self._found.setdefault(attribute.loc, (message, attribute.text, owner, state))


def _is_always_inlined(function: FunctionDecl) -> bool:
    return function.entity.linkage == "internal" and function.has("always_inline")
