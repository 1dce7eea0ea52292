"""The builtins that ask the loader about members, types and enumerators."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations import messages, steps
from cfront.analysis.relocations.accesses import Planning
from cfront.analysis.relocations.plan import EXISTS, LEFT_SHIFT, SIGNEDNESS, TypeQuestion
from cfront.ast import builtins
from cfront.ast.declarations import EnumDecl, EnumeratorDecl, TypedefDecl
from cfront.ast.expressions import BuiltinCall, enumerator_operand, start_of, unwrapped
from cfront.ast.node import Expr
from cfront.ast.types import (
    INT,
    VOID,
    EnumType,
    FloatType,
    IntType,
    RecordType,
    TypedefType,
    as_integer,
)

LAST_KINDS: Final = {
    builtins.FIELD_INFO: 5,
    builtins.TYPE_INFO: 2,
    builtins.TYPE_ID: 1,
    builtins.ENUM_VALUE: 1,
}
_OF_THE_TARGET: Final = 1  # the kind that asks for the kernel's type id, or enumerator's value


def plan_question(planning: Planning, call: BuiltinCall) -> None:
    family, operand, kind = call.builtin.family, call.arguments[0], call.arguments[1].value
    report = planning.diagnostics.report
    assert kind is not None
    # As in clang, a field takes any number in IR that LLVM is not asked to lower.
    is_free = family == builtins.FIELD_INFO and planning.options.disable_llvm_passes
    root = steps.relocation_root(operand.type)
    has_name = isinstance(root, (TypedefType, IntType, FloatType)) or (
        isinstance(root, (RecordType, EnumType)) and root.decl.name != ""
    )
    planning.plan.questions[call] = TypeQuestion(operand.type, kind)
    if not (0 <= kind <= LAST_KINDS[family] or is_free):
        report(
            messages.UNKNOWN_KIND, start_of(call.arguments[1]), call.name, LAST_KINDS[family], kind
        )
    elif family == builtins.FIELD_INFO:
        _check_field(planning, operand, kind)
    elif family == builtins.ENUM_VALUE:
        _plan_enumerator(planning, call, kind)
    elif family == builtins.TYPE_ID and root is VOID:
        report(messages.VOID_TYPE_ID, operand.loc)
    elif family == builtins.TYPE_ID and kind == _OF_THE_TARGET and not has_name:
        report(messages.UNNAMED_TARGET_TYPE, start_of(operand), operand.type)


def _check_field(planning: Planning, operand: Expr, kind: int) -> None:
    report = planning.diagnostics.report
    route = planning.plan.accesses.get(unwrapped(operand))
    step = None if route is None else route.step
    if step is None or len(step.indices) < 2:
        report(messages.NOT_A_MEMBER, operand.loc)
    elif step.bit_field is not None:
        if kind not in (EXISTS, SIGNEDNESS) and steps.is_too_wide(step):
            report(messages.BIT_FIELD_TOO_WIDE, operand.loc, step.bit_field)
    elif kind == SIGNEDNESS and as_integer(step.selected) is None:
        report(messages.NO_SIGNEDNESS, operand.loc, step.selected)
    elif kind >= LEFT_SHIFT and step.size > 8:
        report(messages.NO_SHIFT, operand.loc, step.selected)


def _plan_enumerator(planning: Planning, call: BuiltinCall, kind: int) -> None:
    operand = call.arguments[0]
    type, enumerator = steps.with_a_name(operand.type), enumerator_operand(operand)
    underlying = as_integer(operand.type)
    assert enumerator is not None and underlying is not None
    if type is None:
        planning.diagnostics.report(messages.UNNAMED_ENUM, operand.loc)
        return
    question = TypeQuestion(type, kind, enumerator.parent.enumerators.index(enumerator))
    if kind == _OF_THE_TARGET and underlying.bits == 32 and enumerator.value > INT.maximum:
        # libbpf extends the sign of such a value and cilium/ebpf does not, and each compares it
        # with the instruction. They agree about a flavor of the enum in which the value is 0.
        root = steps.relocation_root(type)
        name = root.decl.name if isinstance(root, (TypedefType, EnumType)) else ""
        flavor = f"{name.rpartition('___')[0] or name}___{enumerator.name.replace('_', '')}"
        enum = EnumDecl(operand.loc, flavor if isinstance(root, EnumType) else "")
        enum.is_defined, enum.integer_type = True, INT
        enum.enumerators.append(EnumeratorDecl(operand.loc, enumerator.name, INT, enum, 0, None))
        named = enum.type if enum.name else TypedefDecl(operand.loc, flavor, enum.type).named_type
        question = TypeQuestion(named, kind)
        question.mask = 0xFFFFFFFF
    planning.plan.questions[call] = question
