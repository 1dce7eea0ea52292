"""Keeps accesses at the kernel's offsets within the bytes that this file sets aside for a record.

A variable, an array element or a member of a plain record has a fixed room, while the kernel's
record may have grown. The verifier knows the relocated offsets, so each check here either vanishes
or stops the load at its line.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import VarDecl
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import ArrayType, Type, as_record, element_of
from cfront.basic import limits
from cfront.codegen.core import chains, members, parts
from cfront.codegen.core.chains import Step
from cfront.codegen.core.messages import NO_SUCH_HELPER
from cfront.codegen.messages import HUGE_ON_STACK, Refusal
from cfront.codegen.place import Place
from cfront.ir.builder import Assembly
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

# How many bytes a variable gains, in case the kernel's record is larger than the local one.
_LEAST_SPARE: Final = 32
_MOST_SPARE: Final = 64
_INLINING_COST: Final = 20  # what LLVM charges for the four instructions of a check
# A wire format or the kernel's ABI fixes where the members of these are.
_STABLE: Final = frozenset(
    "arphdr ethhdr vlan_hdr iphdr ipv6hdr icmphdr icmp6hdr tcphdr udphdr in_addr in6_addr "
    "sockaddr sockaddr_in sockaddr_in6 sockaddr_un timespec64 bpf_fib_lookup bpf_sock_tuple "
    "bpf_perf_event_value bpf_pidns_info bpf_tunnel_key".split()
)


def can_outgrow(fn: FunctionState, type: Type) -> bool:
    record = as_record(type)
    if record is None or not record.is_defined or not record.is_relocatable:
        return False
    if record.name in _STABLE or fn.module.core.is_wrapper(record):
        return False
    return chains.with_a_name(type) is not None


def allocate(fn: FunctionState, type: Type, alignment: int, owner: VarDecl | Expr | None) -> Place:
    """The stack slot of a variable or a temporary."""
    if fn.module.target.is_bpf and size_of(type) > limits.STACK_OBJECT_BYTES:
        loc = fn.loc if owner is None else owner.loc
        raise Refusal(HUGE_ON_STACK, loc, type, size_of(type))
    stored = fn.types.memory(type)
    if not can_outgrow(fn, type):
        return Place(fn.ir.alloca(stored, alignment), type, alignment)
    room = size_of(type)
    if owner is not None and _wants_spare(fn, type, owner):
        spare = min(max(room, _LEAST_SPARE), _MOST_SPARE)
        stored = f"{{ {stored}, [{spare} x i8] }}"
        room += spare
    place = Place(fn.ir.alloca(stored, alignment), type, alignment)
    fn.core.rooms[place.pointer] = room
    return place


def _wants_spare(fn: FunctionState, type: Type, owner: VarDecl | Expr) -> bool:
    layouts = fn.module.core.layouts
    group = layouts.group(owner)
    if group is None or group.is_private or group.is_exact or type.proper in layouts.overwritten:
        return False
    return bool(parts.paths(fn, type, layouts.used(group)))


def note(fn: FunctionState, place: Place) -> Place:
    """For an object that has just the local size of its type."""
    if can_outgrow(fn, place.type):
        fn.core.rooms.setdefault(place.pointer, size_of(place.type))
    return place


def of(fn: FunctionState, place: Place) -> int:
    """The bytes that the object has; 0 behind a pointer, where they are taken to be enough."""
    return fn.core.rooms.get(place.pointer, 0)


def has_spare(fn: FunctionState, place: Place) -> bool:
    return of(fn, place) > size_of(place.type)


def check_variable(fn: FunctionState, decl: VarDecl, place: Place) -> None:
    """Checks a much-used member once, at the declaration."""
    if not can_outgrow(fn, decl.type):
        return
    layouts = fn.module.core.layouts
    group = layouts.group(decl)
    if group is not None and not group.is_private:
        for chain, uses in layouts.repeated_uses(decl).items():
            fn.core.expr = uses[0]
            check_paths(fn, decl.type, [chain], of(fn, place))
            fn.core.checked.update(uses)


def check_access(fn: FunctionState, expr: Expr, place: Place) -> None:
    """Of the members and indices in one expression, only the last is checked."""
    core = fn.core
    step = core.steps.get(place.pointer) if core.rooms and not core.asking else None
    is_confined = step is not None and step.start in core.rooms
    if is_confined and expr not in core.checked and expr not in fn.module.core.layouts.continued:
        check_part(fn, place)


def check_part(fn: FunctionState, part: Place) -> None:
    step = fn.core.steps.get(part.pointer)
    if step is not None and step.root is not None:
        _require(fn, step, fn.core.rooms.get(step.start, 0), None)


def check_escape(fn: FunctionState, operand: Expr, place: Place) -> None:
    """Code that gets the object's address cannot know its room, so all it may use is checked."""
    core = fn.core
    if not fn.module.core.holders.holds(operand.type):
        return
    step = core.steps.get(place.pointer)
    is_array = isinstance(operand.type.proper, ArrayType)
    type = element_of(operand.type) if is_array else operand.type
    if step is not None:
        room = core.rooms.get(step.start, 0)
    else:
        room = size_of(type) if is_array else of(fn, place)
    if not room or not can_outgrow(fn, type):
        return
    layouts = fn.module.core.layouts
    if operand not in layouts.escapes:
        return
    core.expr = operand
    start = None if step is None else chains.field_info(fn, step, chains.BYTE_OFFSET)
    check_paths(fn, type, parts.paths(fn, type, layouts.accessed), room, start)
    if is_array and step is None and type.proper in layouts.indexed:
        size = chains.type_info(fn, type, chains.TYPE_SIZE)
        _refuse_if(fn, fn.ir.compare("icmp ne", size, integer(32, room)))


def check_paths(
    fn: FunctionState, type: Type, paths: list[parts.Path], room: int, start: Value | None = None
) -> None:
    """For a record `start` bytes into the room. A part that the kernel lacks needs none."""
    for path in paths:
        step = parts.query(fn, type, path)
        if step is not None:
            absent = parts.skip_if_missing(fn, step)
            _require(fn, step, room, start)
            fn.ir.start(absent)


def _require(fn: FunctionState, step: Step, room: int, start: Value | None) -> None:
    ir = fn.ir
    field = step.field
    is_bit_field = field is not None and field.is_bit_field
    size = 1 if is_bit_field else size_of(step.selected)
    if not size or step.bit_offset // 8 + size > room:
        return  # a flexible array or a cast: the program provides for what lies past the record
    offset = chains.field_info(fn, step, chains.BYTE_OFFSET)
    if is_bit_field:
        offset = ir.binary("add", offset, ir.with_number("lshr", _last_bit(fn, step), 3))
    if start is not None:
        offset = ir.binary("add", offset, start)
    elif not is_bit_field and fn.module.options.cpu < "v3":
        # The loader's number fills the register, which LLVM would widen with two shifts.
        offset = members.barrier(fn, offset, "i64")
    _refuse_if(fn, ir.compare("icmp ugt", offset, Value(offset.type, str(room - size))))


def _last_bit(fn: FunctionState, step: Step) -> Value:
    """Where a bit-field ends, in memory order from the start of its unit."""
    ir = fn.ir
    left = chains.field_info(fn, step, chains.LEFT_SHIFT)
    if not fn.module.target.big_endian:
        return ir.binary("sub", integer(32, 63), left)
    unit_bits = ir.with_number("shl", chains.field_info(fn, step, chains.BYTE_SIZE), 3)
    right = chains.field_info(fn, step, chains.RIGHT_SHIFT)
    return ir.with_number("sub", ir.binary("sub", ir.binary("add", left, unit_bits), right), 1)


def _refuse_if(fn: FunctionState, condition: Value) -> None:
    ir = fn.ir
    outgrown, roomy = ir.new_name("outgrown"), ir.new_name("roomy")
    ir.branch(condition, outgrown, roomy)
    ir.start(outgrown)
    # It never runs, so it need spill no register, and the check should not count against inlining.
    attributes = fn.module.attributes(["nounwind", f'"call-inline-cost"="-{_INLINING_COST}"'])
    ir.assembly("void", Assembly(f"call {NO_SUCH_HELPER}", "", True, [fn.loc]), [], attributes)
    ir.start(roomy)
