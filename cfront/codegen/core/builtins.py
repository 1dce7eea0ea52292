"""The builtins that ask the loader about members, types and enumerators."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.builtins import FIELD_INFO
from cfront.ast.expressions import BuiltinCall, enumerator_operand, start_of
from cfront.ast.layout import size_of
from cfront.ast.types import (
    VOID,
    EnumType,
    FloatType,
    IntType,
    RecordType,
    Type,
    TypedefType,
    as_integer,
)
from cfront.basic.source import encode
from cfront.codegen import aggregates, data, lvalues, scalars
from cfront.codegen.core import bit_fields, chains, members, messages
from cfront.codegen.core.chains import Step
from cfront.codegen.messages import Refusal
from cfront.codegen.place import Place
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

_ID_KINDS: Final = ("local_type_id", "target_type_id")
_TARGET_TYPE_ID: Final = 1
_ENUMERATOR_KINDS: Final = ("enumval_exists", "enumval_value")
_ENUMERATOR_VALUE: Final = 1


def access_index(fn: FunctionState, call: BuiltinCall) -> Value:
    _open_region(fn, call)
    value = scalars.emit(fn, call.arguments[0])
    fn.core.regions -= 1
    return value


def initialize_in_region(fn: FunctionState, place: Place, call: BuiltinCall) -> None:
    """`access_index` for an operand that is a record."""
    _open_region(fn, call)
    aggregates.initialize(fn, place, call.arguments[0])
    fn.core.regions -= 1


def field_info(fn: FunctionState, call: BuiltinCall) -> Value:
    core = fn.core
    kind = _kind(fn, call, chains.FIELD_KINDS)
    operand = call.arguments[0]
    was_asking, core.asking = core.asking, True
    core.regions += 1
    pointer = lvalues.emit(fn, operand).pointer
    step = core.steps.get(pointer)
    core.regions -= 1
    core.asking = was_asking
    if step is None or step.relocation is None or len(step.indices) < 2:
        raise Refusal(messages.NOT_A_MEMBER, operand.loc)
    step.relocation.superseded = True
    core.expr = operand
    _check_answerable(fn, step, kind)
    answer = chains.field_info(fn, step, kind, pointer)
    if kind == chains.BYTE_OFFSET and step.lead is not None:
        return fn.ir.binary("sub", answer, step.lead)
    return answer


def type_info(fn: FunctionState, call: BuiltinCall) -> Value:
    kind = _kind(fn, call, chains.TYPE_KINDS)
    return chains.type_info(fn, call.arguments[0].type, kind)


def type_id(fn: FunctionState, call: BuiltinCall) -> Value:
    kind = _kind(fn, call, _ID_KINDS)
    type = call.arguments[0].type
    root = chains.relocation_root(type)
    if root is VOID:
        raise Refusal(messages.VOID_TYPE_ID, call.arguments[0].loc)
    if kind == _TARGET_TYPE_ID and not _has_name(root):
        raise Refusal(messages.UNNAMED_TARGET_TYPE, start_of(call.arguments[0]), type)
    fn.core.record(type, [0], _ID_KINDS[kind], None)
    return chains.type_query(fn, "llvm.bpf.btf.type.id", "i64", type, [integer(64, kind)])


def enum_value(fn: FunctionState, call: BuiltinCall) -> Value:
    kind = _kind(fn, call, _ENUMERATOR_KINDS)
    operand = call.arguments[0]
    type = chains.with_a_name(operand.type)
    if type is None:
        raise Refusal(messages.UNNAMED_ENUM, operand.loc)
    enumerator = enumerator_operand(operand)
    underlying = as_integer(type)
    assert enumerator is not None and underlying is not None
    index = enumerator.parent.enumerators.index(enumerator)
    fn.core.record(type, [index], _ENUMERATOR_KINDS[kind], None)
    # libbpf sign-extends the values of a 32-bit enum, and checks the local one against that.
    bits = max(underlying.bits, 32)
    seen_by_loader = integer(bits, enumerator.value).number
    text = data.unnamed_text(fn.module, encode(f"{enumerator.name}:{seen_by_loader}"))
    intrinsic = "llvm.bpf.preserve.enum.value"
    answer = chains.type_query(fn, intrinsic, "i64", type, [text, integer(64, kind)])
    if kind == _ENUMERATOR_VALUE and bits == 32 and seen_by_loader != enumerator.value:
        return fn.ir.with_number("and", answer, 0xFFFFFFFF)
    return answer


def _open_region(fn: FunctionState, call: BuiltinCall) -> None:
    if fn.module.debug is None:
        raise Refusal(messages.REGION_WITHOUT_DEBUG_INFO, call.loc)
    fn.core.regions += 1


def _kind(fn: FunctionState, call: BuiltinCall, known: tuple[str, ...]) -> int:
    fn.core.expr = call
    members.require_btf(fn)
    kind = call.arguments[1].value
    assert kind is not None
    # As in clang, a field takes any number in IR that LLVM is not asked to lower.
    is_free = call.builtin.family == FIELD_INFO and fn.module.options.disable_llvm_passes
    if not (0 <= kind < len(known) or is_free):
        loc = start_of(call.arguments[1])
        raise Refusal(messages.UNKNOWN_KIND, loc, call.name, len(known) - 1, kind)
    return kind


def _has_name(root: Type) -> bool:
    if isinstance(root, (RecordType, EnumType)):
        return root.decl.name != ""
    return isinstance(root, (TypedefType, IntType, FloatType))


def _check_answerable(fn: FunctionState, step: Step, kind: int) -> None:
    loc = fn.core.expr.loc
    if step.field is not None and step.field.is_bit_field:
        if kind not in (chains.EXISTS, chains.SIGNEDNESS):
            bit_fields.check_width(fn, step)
    elif kind == chains.SIGNEDNESS and as_integer(step.selected) is None:
        raise Refusal(messages.NO_SIGNEDNESS, loc, step.selected)
    elif kind in (chains.LEFT_SHIFT, chains.RIGHT_SHIFT) and size_of(step.selected) > 8:
        raise Refusal(messages.NO_SHIFT, loc, step.selected)
