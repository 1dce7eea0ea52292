"""`-Wbpf-tag`: the `arg:` tags of parameters, and `exception_callback:`."""

from __future__ import annotations

from typing import Final

from cfront.analysis.kernel import messages
from cfront.analysis.kernel.survey import Finding, Survey, section_of, suggestion
from cfront.ast.declarations import Entity, FunctionDecl, ValueDecl, VarDecl
from cfront.ast.expressions import Call, Reference, Unary, is_null_pointer, start_of
from cfront.ast.node import Attribute, Expr
from cfront.ast.places import without_casts
from cfront.ast.types import (
    ArrayType,
    FunctionType,
    Type,
    as_integer,
    as_record,
    is_complete,
    is_void,
    pointee_of,
    type_tags,
    typedefs_of,
)
from cfront.basic.messages import Message
from cfront.basic.suggest import nearest
from cfront.bpf import tags as table
from cfront.bpf.sections import ProgramSection, context_pointees

_CALLBACK: Final = "exception_callback:"
_ARGUMENT_TAGS: Final = [tag.name for tag in table.TAGS if tag.name.startswith("arg:")]


def check(survey: Survey) -> None:
    calls: dict[Entity, list[Call]] = {}
    for caller in survey.functions.values():
        for call in caller.calls:
            callee = survey.callee_of(call)
            if callee is not None:
                calls.setdefault(callee.decl.entity, []).append(call)
    for entity, function in survey.functions.items():
        decl = function.decl
        assert isinstance(decl, FunctionDecl)
        for index in range(len(decl.parameters)):
            _Parameter(survey, decl, index, calls.get(entity, [])).check()
        _check_own_tags(survey, decl)
    for variable in survey.variables:
        _check_own_tags(survey, variable)


class _Parameter:
    def __init__(self, survey: Survey, decl: FunctionDecl, index: int, calls: list[Call]) -> None:
        self._survey: Final = survey
        self._function: Final = decl
        self._index: Final = index
        self._decl: Final = decl.parameters[index]
        self._calls: Final = calls
        self._pointee: Final = pointee_of(self._decl.type)
        self._tags: Final = {
            tag.text: tag for tag in self._decl.tag_attributes if tag.text.startswith("arg:")
        }

    def check(self) -> None:
        self._leave_out_tags_of_prototypes()
        for tag in self._decl.tag_attributes:
            meant = None if tag.text in self._tags else nearest(tag.text, _ARGUMENT_TAGS, 1)
            if meant is not None:
                self._warn(messages.UNKNOWN_TAG, tag.loc, tag.text, f"; did you mean '{meant}'?")
        if not self._tags:
            self._check_untagged()
        elif not self._survey.is_visible(self._function):
            self._check_static()
        elif self._check_tags() is None and self._check_programs() is None:
            self._check_calls()

    def _warn(self, message: Message, loc: int, *values: object) -> Finding:
        return self._survey.warn(self._function.warnings, message, loc, *values)

    def _needs(self, tag: Attribute, needed: str) -> Finding:
        decl = self._decl
        return self._warn(messages.TAG_NEEDS, tag.loc, tag.text, needed, decl, decl.type)

    def _leave_out_tags_of_prototypes(self) -> None:
        """clang drops them, and on some kernel each can stop a load that works without it."""
        decl, earlier = self._decl, self._function.previous
        if not isinstance(earlier, FunctionDecl) or self._index >= len(earlier.parameters):
            return
        for tag in earlier.parameters[self._index].tag_attributes:
            if self._tags.get(tag.text) is tag:
                del self._tags[tag.text]
                decl.own_attributes = tuple([one for one in decl.own_attributes if one is not tag])
                if self._survey.is_visible(self._function):
                    finding = self._warn(messages.ONLY_ON_PROTOTYPE, tag.loc, tag.text)
                    finding.add(messages.DEFINED_HERE, decl.loc, decl)

    def _check_untagged(self) -> None:
        pointee = self._pointee
        if pointee is None or _has_size(pointee) or not self._calls:
            return
        is_arena = any([each.tag == "arena" for each in type_tags(pointee)])
        if self._survey.is_verified_alone(self._function) and not is_arena:
            self._warn(messages.NEEDS_A_TAG, self._decl.loc, self._decl)

    def _check_static(self) -> None:
        """The tags do no harm here. Only with `noinline` do they seem to be counted on."""
        function, first = self._function, next(iter(self._tags.values()))
        if function.entity.latest.has("noinline"):
            why = "static" if function.entity.linkage == "internal" else "hidden"
            self._warn(messages.TAG_ON_STATIC, first.loc, first.text, function, why)

    def _check_tags(self) -> Finding | None:
        """The rules that the declaration alone decides."""
        tags, pointee = self._tags, self._pointee
        for text, tag in tags.items():
            if text not in _ARGUMENT_TAGS:
                names = [name.removeprefix("arg:") for name in _ARGUMENT_TAGS]
                hint = suggestion(text, _ARGUMENT_TAGS) or f"; it knows {', '.join(names)}"
                return self._warn(messages.UNKNOWN_TAG, tag.loc, text, hint)
        first = next(iter(tags.values()))
        if pointee is None:
            return self._needs(first, "a pointer")
        for text, tag in tags.items():
            for other in tags:
                if other != text and (
                    text in table.LONE_ARGUMENT_TAGS or (text, other) == table.CLASHING_PAIR
                ):
                    return self._warn(messages.TAGS_CLASH, tag.loc, text, other)
        if "arg:nullable" in tags and "arg:trusted" not in tags:
            return self._warn(messages.NULLABLE_ALONE, tags["arg:nullable"].loc)
        record = as_record(pointee)
        if record is not None and record.name == "bpf_dynptr":
            return self._warn(messages.TAG_ON_SPECIAL_TYPE, first.loc, first.text, "a dynptr")
        is_kernel_type = record is not None and record.is_defined and record.name != ""
        if "arg:trusted" in tags and not is_kernel_type:
            return self._needs(tags["arg:trusted"], "a pointer to a defined kernel struct")
        if "arg:untrusted" in tags and not (
            is_kernel_type or is_void(pointee) or as_integer(pointee)
        ):
            return self._needs(first, "a pointer to void, an integer or a defined kernel struct")
        if "arg:nonnull" in tags and not _has_size(pointee):
            return self._needs(first, "a pointer to a complete type")
        return None

    def _check_programs(self) -> Finding | None:
        for program in self._survey.programs_reaching(self._function):
            kind = program.kind
            is_subprogram = program.decl is not self._function
            finding = self._check_context(kind) if kind is not None and is_subprogram else None
            if finding is not None:
                decl = program.decl
                finding.add(messages.PROGRAM_SECTION_IS, decl.loc, decl, program.section)
                return finding
        return None

    def _check_context(self, kind: ProgramSection) -> Finding | None:
        assert self._pointee is not None
        first, names = next(iter(self._tags.values())), _names_of(self._pointee)
        if first.text != "arg:ctx":
            if f"struct {kind.context}" not in names:
                return None
            what = "the program's context"
            return self._warn(messages.TAG_ON_SPECIAL_TYPE, first.loc, first.text, what)
        accepted = context_pointees(kind)
        if not accepted or any([name in accepted for name in names]):
            return None
        return self._needs(first, " or ".join([f"'{name} *'" for name in accepted[:2]]))

    def _check_calls(self) -> None:
        tags = self._tags
        never_null: list[str] = [
            name for name in tags if name in ("arg:ctx", "arg:nonnull", "arg:trusted")
        ]
        never_own: list[str] = [name for name in never_null if name != "arg:nonnull"]
        for call in self._calls:
            for argument in call.arguments[self._index : self._index + 1]:
                if is_null_pointer(without_casts(argument)) and "arg:nullable" not in tags:
                    what, broken = "a null pointer", never_null
                elif _is_own_variable(argument):
                    what, broken = "the address of a variable", never_own
                else:
                    continue
                if broken:
                    message, loc = messages.ARGUMENT_MISFITS, start_of(argument)
                    self._survey.warn(call.warnings, message, loc, what, broken[0])


def _has_size(type: Type) -> bool:
    return is_complete(type) and not isinstance(type.proper, FunctionType)


def _names_of(pointee: Type) -> list[str]:
    """The names by which `context_pointees` may list the type."""
    record, integer = as_record(pointee), as_integer(pointee)
    names = ["void"] if is_void(pointee) else []
    if record is not None:
        is_iterator = record.name.startswith("bpf_iter__")
        names.append("struct bpf_iter__*" if is_iterator else f"{record.keyword} {record.name}")
    elif integer is not None and integer.size == 8:
        names.append("__u64")
    return names + [each.name for each in typedefs_of(pointee)]


def _is_own_variable(pointer: Expr) -> bool:
    name = without_casts(pointer)
    if isinstance(name, Unary) and name.operator == "&":
        name = without_casts(name.operand)
    elif not isinstance(name.type.proper, ArrayType):
        return False
    decl = name.decl if isinstance(name, Reference) else None
    return isinstance(decl, VarDecl) and not (decl.entity.linkage and not decl.entity.definition)


def _check_own_tags(survey: Survey, decl: ValueDecl) -> None:
    """Checks the tags on a function or a variable itself."""
    state, has_callback = decl.warnings, False
    for tag in decl.entity.latest.tag_attributes:
        text = tag.text
        head, colon, name = text.partition(":")
        if text in _ARGUMENT_TAGS:
            survey.warn(state, messages.MISPLACED_TAG, tag.loc, text, "a parameter, after its name")
        elif not text.startswith(_CALLBACK):
            if colon and nearest(head + colon, [_CALLBACK]):
                hint = f"; did you mean '{_CALLBACK}{name}'?"
                survey.warn(state, messages.UNKNOWN_TAG, tag.loc, text, hint)
        elif not any([program.decl is decl for program in survey.programs]):
            survey.warn(state, messages.MISPLACED_TAG, tag.loc, text, "a program")
        elif has_callback:
            survey.warn(state, messages.TAG_REPEATED, tag.loc, decl, _CALLBACK)
        elif not name:
            survey.warn(state, messages.TAG_FORM, tag.loc, text, _CALLBACK + "FUNCTION")
        else:
            has_callback = True
            _check_callback(survey, decl, tag)


def _check_callback(survey: Survey, program: ValueDecl, tag: Attribute) -> None:
    name = tag.text.removeprefix(_CALLBACK)
    callback = survey.plan.unit.named_by_tags.get(tag.text)
    if not isinstance(callback, FunctionDecl):
        hint = suggestion(name, [each.decl.name for each in survey.functions.values()])
        survey.warn(program.warnings, messages.NO_SUCH_CALLBACK, tag.loc, name, hint)
        return
    is_reached = any([each.decl is program for each in survey.programs_reaching(callback)])
    rule = _broken_callback_rule(survey, callback, is_reached)
    if rule:
        finding = survey.warn(program.warnings, messages.BAD_CALLBACK, tag.loc, callback, rule)
        finding.add(messages.DEFINED_HERE, (callback.entity.definition or callback).loc, callback)


def _broken_callback_rule(survey: Survey, callback: FunctionDecl, is_called: bool) -> str:
    signature = callback.signature
    if not survey.is_visible(callback):
        return "be global, not static or hidden"
    if section_of(callback) not in ("", ".text"):
        return "be a subprogram, with no section of its own"
    if [as_integer(each) is not None for each in signature.parameters] != [True]:
        return "have exactly one parameter, an integer"
    if as_integer(signature.result) is None:
        return "return an integer"
    if is_called and survey.is_verified_alone(callback):
        return "never be called directly"
    for helper in survey.helper_calls.values():
        if helper.name == "tail_call" and helper.function.decl.entity is callback.entity:
            return "make no tail call"
    return ""
