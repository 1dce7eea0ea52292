"""The intrinsics that LLVM makes relocations of: chains of steps, and questions to the loader."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.relocations.plan import BYTE_OFFSET, BYTE_SIZE, Step, TypeQuestion
from cfront.ast import builtins
from cfront.ast.expressions import BuiltinCall, unwrapped
from cfront.ast.layout import size_of
from cfront.ast.types import ArrayType, EnumType, Type
from cfront.basic.source import encode
from cfront.codegen import data, scalars
from cfront.codegen.sequences import NO_INLINING_COST
from cfront.codegen.types import pointer_suffix
from cfront.ir.builder import Assembly
from cfront.ir.values import TRUE, Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

# libbpf's names for the kinds of each builtin.
_FIELD_KINDS: Final = ("byte_off", "byte_sz", "field_exists", "signed", "lshift_u64", "rshift_u64")
_TYPE_KINDS: Final = ("type_exists", "type_size", "type_matches")
_ID_KINDS: Final = ("local_type_id", "target_type_id")
_ENUMERATOR_KINDS: Final = ("enumval_exists", "enumval_value")
TYPE_EXISTS: Final = 0
_TYPE_SIZE: Final = 1
_LAST_DISPLACEMENT: Final = 0x7FFF  # of a load or a store
_ATTRIBUTES: Final = ("nounwind", "willreturn", NO_INLINING_COST)
_NULL: Final = Value("ptr", "null")


def address(fn: FunctionState, base: Value, step: Step) -> Value:
    """Of the member or element, or of a bit-field's unit. LLVM moves it into a load or store."""
    if step.lead is not None:
        base = fn.ir.element("", "i8", base, minus(fn, 0, _offset(fn, step.lead)))
    elif base in fn.chain_ends:
        base = fn.ir.select(TRUE, base, base)  # or LLVM would go on with that chain
    pointer = _calls(fn, base, step, BYTE_OFFSET)
    fn.chain_ends.add(pointer)
    is_far = (
        step.root is not None and max(step.bit_offset // 8, size_of(step.root)) > _LAST_DISPLACEMENT
    )
    return barrier(fn, pointer) if is_far and fn.module.target.is_bpf else pointer


def barrier(fn: FunctionState, value: Value) -> Value:
    """The same register, which LLVM cannot look through. It shares no two, so none lives long."""
    return assembly(fn, value.type, "", "=r,0,i", [value, integer(32, len(fn.ir.lines))])


def assembly(
    fn: FunctionState,
    type: str,
    template: str,
    constraints: str,
    arguments: list[Value],
    memory: str = "none",
) -> Value:
    """Unless it writes memory, it goes if its result is not used."""
    attributes = fn.module.attributes([*_ATTRIBUTES, f"memory({memory})"])
    clobber = "" if memory == "none" else ",~{memory}"
    site = Assembly(template, constraints + clobber, memory == "readwrite", [fn.loc])
    return fn.ir.assembly(type, site, [argument.typed for argument in arguments], attributes)


def minus(fn: FunctionState, number: int, value: Value) -> Value:
    """LLVM might negate the value instead, after which the verifier no longer knows it."""
    return fn.ir.binary("sub", barrier(fn, integer(64, number)), value)


def keep(fn: FunctionState, value: Value | None) -> None:
    """Has the value computed here, though nothing uses it."""
    if value is None:
        return
    attributes = fn.module.attributes([*_ATTRIBUTES, "memory(inaccessiblemem: write)"])
    fn.ir.emit(f'call void asm sideeffect "", "r"({value.typed}){attributes}')


def skip_unless(
    fn: FunctionState, predicate: str, value: Value, number: int, label: str, is_rare: bool = False
) -> None:
    """The way that an unchanged layout takes is marked as likely, which keeps spills out of it."""
    weights = ["i32 1", "i32 2000"] if is_rare else ["i32 2000", "i32 1"]
    hint = ", !prof " + fn.module.metadata.group(['!"branch_weights"', *weights])
    then = fn.ir.new_name("then")
    fn.ir.branch(fn.ir.compare(f"icmp {predicate}", value, integer(64, number)), then, label, hint)
    fn.ir.start(then)


def offset(fn: FunctionState, step: Step) -> Value:
    """An i64: the kernel's distance from the record that the program started at."""
    whole = _offset(fn, step)
    return whole if step.lead is None else fn.ir.binary("sub", whole, _offset(fn, step.lead))


def _offset(fn: FunctionState, step: Step) -> Value:
    return fn.ir.cast("ptrtoint", _calls(fn, _NULL, step, BYTE_OFFSET), "i64")


def ask(fn: FunctionState, step: Step, kind: int) -> Value:
    """An i64 that the loader fills in."""
    if kind == BYTE_SIZE and len(step.indices) == 1:  # LLVM would give the element's offset
        return ask_type(fn, step.selected)
    return fn.ir.resize(_field_info(fn, step, kind), 64, False)


def ask_type(fn: FunctionState, type: Type, kind: int = _TYPE_SIZE) -> Value:
    answer = _about_type(fn, builtins.TYPE_INFO, TypeQuestion(type, kind))
    return fn.ir.resize(answer, 64, False)


def builtin(fn: FunctionState, call: BuiltinCall) -> Value:
    plan = fn.module.plan.relocations
    question = plan.questions[call]
    fn.relocating = call
    if call.builtin.family != builtins.FIELD_INFO:
        return _about_type(fn, call.builtin.family, question)
    fn.relocating = call.arguments[0]
    route = plan.accesses[unwrapped(call.arguments[0])]
    scalars.discard(fn, route.start)
    fn.relocating = call.arguments[0]
    if question.kind == BYTE_OFFSET and route.step.lead is not None:
        return fn.ir.resize(offset(fn, route.step), 32, False)
    return _field_info(fn, route.step, question.kind)


def _field_info(fn: FunctionState, step: Step, kind: int) -> Value:
    pointer = _calls(fn, _NULL, step, kind)
    return fn.intrinsic("llvm.bpf.preserve.field.info.p0", "i32", [pointer, integer(64, kind)])


def _calls(fn: FunctionState, base: Value, step: Step, kind: int) -> Value:
    """The chain, which is to become a relocation of this kind."""
    if step.root is not None and 0 <= kind < len(_FIELD_KINDS):
        _log(fn, step.root, step.indices, _FIELD_KINDS[kind], step.bit_offset // 8)
    if step.parent is not None:
        base = _calls(fn, base, step.parent, -1)
    field = step.field
    if field is None:
        is_array = isinstance(step.container.proper, ArrayType)
        name, numbers = "array", [int(is_array), step.index]
        element = fn.types.memory(step.container if is_array else step.selected)
    elif field.parent.is_union and not field.is_bit_field:
        name, numbers, element = "union", [step.index], ""
    else:
        layout = fn.types.record(field.parent)
        name, element = "struct", layout.name
        numbers = [0 if field.parent.is_union else layout.index[field], step.index]
        unit = min(layout.alignment, 8) * 8
        straddles = field.bit_offset % unit + field.bit_width > unit or layout.alignment > 8
        if field.is_bit_field and straddles and fn.module.target.is_bpf:
            # LLVM takes a bit-field's unit from this type's alignment, and gives up if it is small.
            element, numbers = "{ i64 }", [0, step.index]
    suffix = pointer_suffix(base.type)
    name = f"llvm.preserve.{name}.access.index.{suffix}.{suffix}"
    parameters = [base.type] + ["i32"] * len(numbers)
    fn.module.declare_intrinsic(name, base.type, parameters)
    pointer = f"{base.type} elementtype({element}) {base.text}" if element else base.typed
    operands = pointer + "".join([f", i32 {number}" for number in numbers])
    return fn.ir.compute(
        base.type, f"call {base.type} @{name}({operands})", _node(fn, step.container)
    )


def _about_type(fn: FunctionState, family: str, question: TypeQuestion) -> Value:
    module, kind = fn.module, question.kind
    arguments = [integer(32, module.serial), integer(64, kind)]
    module.serial += 1
    enum = question.type.proper
    if family == builtins.TYPE_INFO:
        name, result, kind_name = "llvm.bpf.preserve.type.info", "i32", _TYPE_KINDS[kind]
    elif family == builtins.ENUM_VALUE and isinstance(enum, EnumType):
        name, result, kind_name = "llvm.bpf.preserve.enum.value", "i64", _ENUMERATOR_KINDS[kind]
        enumerator = enum.decl.enumerators[question.index]
        text = encode(f"{enumerator.name}:{integer(64, enumerator.value).text}")
        arguments.insert(1, data.unnamed_text(module, text))
    else:
        name, result, kind_name = "llvm.bpf.btf.type.id", "i64", _ID_KINDS[kind]
    _log(fn, question.type, [question.index], kind_name, None)
    module.declare_intrinsic(name, result, [argument.type for argument in arguments])
    operands = ", ".join([argument.typed for argument in arguments])
    answer = fn.ir.compute(result, f"call {result} @{name}({operands})", _node(fn, question.type))
    return fn.ir.with_number("and", answer, question.mask) if question.mask else answer


def _log(fn: FunctionState, root: Type, indices: list[int], kind: str, at: int | None) -> None:
    access = ":".join([str(index) for index in indices])
    fn.module.accesses[fn.decl.name, fn.relocating, root, access, kind, at] = None


def _node(fn: FunctionState, type: Type) -> str:
    assert fn.module.debug is not None
    return f", !llvm.preserve.access.index {fn.module.debug.relocated_type(type)}"
