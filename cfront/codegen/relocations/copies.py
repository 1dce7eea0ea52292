"""Copies and initialisers of records, with the parts that their plans list."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.relocations.plan import BYTE_SIZE, EXISTS, Copy, Part
from cfront.ast.expressions import Cast, Member, Subscript, unwrapped
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.node import Expr
from cfront.ast.types import VOLATILE, Type, element_of, is_aggregate, qualified
from cfront.codegen import access, aggregates, constants, lvalues, memory, scalars
from cfront.codegen.place import Place
from cfront.codegen.relocations import chains, places, stops
from cfront.codegen.sequences import CONSTANT, READS, READS_VOLATILE, WRITES, sequence
from cfront.codegen.types import is_signed, scalar_type
from cfront.ir.values import Value, integer, width_of

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

_MANY: Final = 16  # bytes, which take more than one access
_WORDS_IN_REGISTERS: Final = 4
_MOST_WORDS: Final = 32  # that are written one by one into a record that has shrunk


def copy(fn: FunctionState, target: Place, source: Place, value: Expr | None) -> None:
    """Copies the record at `source`, which is that of `value` if the program spells one."""
    plan = None if value is None else fn.module.plan.relocations.copies.get(unwrapped(value))
    _copy(fn, target, source, plan)


def _copy(fn: FunctionState, target: Place, source: Place, plan: Copy | None) -> None:
    size = min(size_of(target.type), size_of(source.type))
    if plan is None:
        if source.pointer is not target.pointer:
            write(fn, target, source, size)
        return
    fn.relocating = plan.source
    fn.bases[plan.target], fn.bases[plan.source] = target, source
    check(fn, plan.checks)
    write(fn, target, None if plan.clears else source, size, plan.limit)
    if plan.if_grown is None:
        _move_parts(fn, plan)
    elif plan.parts:
        ends = [each for part in plan.parts for each in (part.target, part.source)]
        starts = [_start(fn, each)[0] for each in ends]
        sequence(fn, WRITES, starts, lambda: _move_parts(fn, plan))


def _move_parts(fn: FunctionState, plan: Copy) -> None:
    done = fn.ir.new_name("copied")
    if plan.if_grown is not None:
        actual = places.kernel_size(fn, plan.if_grown)
        chains.skip_unless(fn, "ugt", actual, size_of(plan.if_grown), done, is_rare=True)
    for part in plan.parts:
        if is_aggregate(part.source.type):
            moved = _enter(fn, part, part.target)
            _copy(fn, _place(fn, part.target), _place(fn, part.source), None)
            fn.ir.start(moved)
        else:
            _assign(fn, part, _fetch(fn, part))
    fn.ir.start(done)


def initialize(fn: FunctionState, target: Place, plan: Copy) -> None:
    values = {value: _evaluate(fn, value) for value in dict.fromkeys(plan.ahead)}
    fn.relocating = plan.source
    check(fn, plan.checks, plan.fitting)
    write(fn, target, None, size_of(target.type), plan.limit)
    for part in plan.parts:
        if part.value is not None and part.value not in values:
            values[part.value] = _evaluate(fn, part.value)
        fn.relocating, fn.bases[plan.target] = part.value or plan.source, target
        value, type = values[part.value] if part.value else None, part.target.type
        if not (isinstance(value, Place) or is_aggregate(type)):
            _assign(fn, part, value or constants.zero_value(scalar_type(type)))
            continue
        moved = _enter(fn, part, part.target)
        if isinstance(value, Place):
            _copy(fn, _place(fn, part.target), value, part.copy)
        else:
            write(fn, _place(fn, part.target), None, size_of(type))
        fn.ir.start(moved)


def check(fn: FunctionState, parts: list[Part], unless: tuple[Type, int] | None = None) -> None:
    def emit() -> None:
        done = fn.ir.new_name("checked")
        if unless is not None:
            size = chains.ask_type(fn, unless[0])
            chains.skip_unless(fn, "ugt", size, unless[1], done, is_rare=True)
        for part in parts:
            checked = _enter(fn, part, None)
            chains.keep(fn, stops.check(fn, fn.module.plan.relocations.accesses[part.source]))
            fn.ir.start(checked)
        fn.ir.start(done)

    if parts:
        sequence(fn, WRITES, [], emit)


def _evaluate(fn: FunctionState, value: Expr) -> Place | Value:
    return aggregates.emit(fn, value) if is_aggregate(value.type) else scalars.emit(fn, value)


def _fetch(fn: FunctionState, part: Part) -> Value:
    """Zero if the kernel lacks the part."""

    def emit() -> Value:
        fn.ir.ensure_block()
        absent = (constants.zero_value(scalar_type(part.source.type)), fn.ir.block)
        done = _enter(fn, part, None)
        found = (_load(fn, _place(fn, part.source)), fn.ir.block)
        fn.ir.start(done)
        return fn.ir.phi([absent, found])

    start, is_relocated = _start(fn, part.source)
    if part.probe is None or not is_relocated:
        return _load(fn, _place(fn, part.source))
    effect = READS_VOLATILE if part.source.type.qualifiers & VOLATILE else READS
    return sequence(fn, effect, [start], emit)


def _assign(fn: FunctionState, part: Part, value: Value) -> None:
    def emit() -> None:
        done = _enter(fn, part, part.target)
        _store(fn, _place(fn, part.target), value, part)
        fn.ir.start(done)

    start, is_relocated = _start(fn, part.target)
    if part.probe is None or not is_relocated:
        _store(fn, _place(fn, part.target), value, part)
    else:
        sequence(fn, WRITES, [start, value], emit)


def _enter(fn: FunctionState, part: Part, target: Expr | None) -> str:
    """Skips a part that the kernel lacks, or a target with no room. The caller starts the label."""
    skipped = fn.ir.new_name("moved")
    route = None if target is None else fn.module.plan.relocations.accesses.get(target)
    if part.probe is not None and part.is_optional:
        chains.skip_unless(fn, "ne", chains.ask(fn, part.probe, EXISTS), 0, skipped)
    is_whole = is_aggregate(part.target.type)
    is_checked = not (part.is_optional or is_whole)  # by the plan
    if part.probe and route and route.reach and not (is_checked or (is_whole and route.may_resize)):
        fits = stops.room_margin(fn, route)
        if route.may_widen:  # a read needs only the start of it, and would not miss the store
            is_outside = chains.minus(fn, route.room - 1, chains.offset(fn, route.step))
            margin = fn.ir.binary("or", fits, is_outside)
            chains.keep(fn, stops.stop_unless(fn, margin, margin))
        chains.skip_unless(fn, "slt", fits, 0, skipped)
    return skipped


def _start(fn: FunctionState, expr: Expr) -> tuple[Value, bool]:
    """The pointer that a part is reached from, and whether a relocation lies on the way."""
    if expr in fn.bases:
        return fn.bases[expr].pointer, False
    route = fn.module.plan.relocations.accesses.get(expr)
    if route is not None:
        return _start(fn, route.start)[0], True
    assert isinstance(expr, (Cast, Member, Subscript))
    return _start(fn, expr.operand if isinstance(expr, Cast) else expr.base)


def _place(fn: FunctionState, expr: Expr) -> Place:
    """Of a part, from what its copy has evaluated."""
    route = fn.module.plan.relocations.accesses.get(expr)
    if expr in fn.bases:
        return fn.bases[expr]
    if route is not None:
        found = places.follow(fn, _place(fn, route.start), route)
        # The kernel need not keep any alignment but the member's own.
        place = Place(found.pointer, found.type, min(found.alignment, alignment_of(found.type)))
        place.bit_field, place.origin, place.may_alias = found.bit_field, found.origin, True
        return place
    if isinstance(expr, Member):
        return lvalues.member(fn, _place(fn, expr.base), expr.field)
    if isinstance(expr, Subscript):
        index = integer(64, expr.index.value or 0)
        return lvalues.element(fn, _place(fn, expr.base), index, "inbounds ")
    assert isinstance(expr, Cast)
    array = _place(fn, expr.operand)
    return lvalues.retyped(array, array.pointer, element_of(array.type))


def _load(fn: FunctionState, place: Place) -> Value:
    """The tie keeps LLVM from merging the loads of two copies, which libbpf could not resize."""
    if place.origin is not None and place.origin[1].window is None:
        place.witness = integer(64, len(fn.ir.lines))
    if place.origin is None or not place.origin[1].may_resize:
        return access.load(fn, place)
    ir, resized, done = fn.ir, fn.ir.new_name("resized"), fn.ir.new_name("loaded")
    chains.skip_unless(fn, "eq", _size(fn, place), size_of(place.type), resized)
    same = (access.load(fn, place), ir.block)
    ir.jump(done)
    ir.start(resized)
    value = access.load(fn, _low_bytes(fn, place))
    excess = chains.minus(fn, 64, ir.with_number("shl", _size(fn, place), 3))
    at_top = ir.binary("shl", ir.resize(value, 64, False), excess)
    wide = ir.binary("ashr" if is_signed(place.type) else "lshr", at_top, excess)
    other = (ir.resize(wide, width_of(value), False), ir.block)
    ir.start(done)
    return ir.phi([same, other])


def _store(fn: FunctionState, place: Place, value: Value, part: Part) -> None:
    """An integer that libbpf cannot resize is stored only where it has room."""
    if not (place.origin and place.origin[1].may_resize and part.is_optional):
        access.initialize(fn, place, value)
        return
    resized, done = fn.ir.new_name("resized"), fn.ir.new_name("stored")
    chains.skip_unless(fn, "eq", _size(fn, place), size_of(place.type), resized)
    access.initialize(fn, place, value)
    fn.ir.jump(done)
    fn.ir.start(resized)
    chains.skip_unless(fn, "ugt", _size(fn, place), size_of(place.type), done)
    access.initialize(fn, _low_bytes(fn, place), value)
    fn.ir.start(done)


def _size(fn: FunctionState, place: Place) -> Value:
    assert place.origin is not None
    return chains.ask(fn, place.origin[1].step, BYTE_SIZE)


def _low_bytes(fn: FunctionState, place: Place) -> Place:
    assert place.origin is not None
    start, route = place.origin
    pointer = fn.ir.element("", "i8", chains.barrier(fn, start), chains.offset(fn, route.step))
    if fn.module.target.big_endian:
        excess = fn.ir.with_number("sub", _size(fn, place), size_of(place.type))
        pointer = fn.ir.element("", "i8", pointer, excess)
    # Volatile, or LLVM would join the access with the usual one, whose address is then computed.
    return lvalues.retyped(place, chains.barrier(fn, pointer), qualified(place.type, VOLATILE))


def unfolded(fn: FunctionState, place: Place, size: int) -> Place:
    """libbpf fails a relocation inside a load or a store if the whole member's size has changed.

    In a packet one access is left so, as in clang, since its address may not be computed.
    """
    if place.origin is None or not place.origin[1].may_resize:
        return place
    start, route = place.origin
    pointer = place.pointer
    if route.in_packet:
        if size <= min(place.alignment, 8):
            return place
        pointer = sequence(fn, CONSTANT, [start], lambda: places.member_in_packet(fn, start, route))
    alignment = min(place.alignment, alignment_of(place.type))  # the kernel need keep no more
    return Place(chains.barrier(fn, pointer), place.type, alignment)


def write(
    fn: FunctionState, target: Place, source: Place | None, size: int, limit: Type | None = None
) -> None:
    """Copies or clears `size` bytes, or fewer if the target or its room ends before that."""
    if limit is None and not (size and target.origin is not None and target.origin[1].may_resize):
        _move(fn, target, source and unfolded(fn, source, size), size)
    else:
        ends = [target] if source is None else [target, source]
        inputs = [each.pointer for each in ends] + [each.origin[0] for each in ends if each.origin]
        sequence(fn, WRITES, inputs, lambda: _write(fn, target, source, size, limit))


def _write(
    fn: FunctionState, target: Place, source: Place | None, size: int, limit: Type | None
) -> None:
    ir = fn.ir
    actual = _size(fn, target) if limit is None else places.kernel_size(fn, limit)
    if target.origin is not None and target.origin[1].room:
        left = chains.minus(fn, target.origin[1].room, chains.offset(fn, target.origin[1].step))
        lack = ir.binary("sub", left, actual)  # the lesser of the two, with no branch
        sign = chains.barrier(fn, ir.with_number("ashr", lack, 63))
        actual = ir.binary("add", actual, ir.binary("and", lack, sign))
    word = min(alignment_of(target.type), target.alignment, 4)
    whole, done = ir.new_name("whole"), ir.new_name("written")
    is_short = size <= word * _MOST_WORDS
    if word > 1 or not is_short:
        margin = chains.minus(fn, size - 1, actual)
        if is_short:  # whole words are enough
            odd = chains.barrier(fn, ir.with_number("and", actual, word - 1))
            margin = ir.binary("or", margin, ir.with_number("add", odd, -1))
        chains.keep(fn, stops.stop_unless(fn, margin, margin))
    if is_short:
        # A dead branch loses the value of what was compared, and a stride may need it later.
        chains.skip_unless(fn, "slt", chains.barrier(fn, actual), size, whole, is_rare=True)
        to, origin = unfolded(fn, target, _MANY), source and unfolded(fn, source, _MANY)
        if origin is not None and size > word * _WORDS_IN_REGISTERS:
            # Or LLVM splits a local source into these words, and spills each to eight bytes.
            origin = Place(chains.barrier(fn, origin.pointer), origin.type, word)
        for offset in range(0, size - word, word):
            chains.skip_unless(fn, "sgt", chains.barrier(fn, actual), offset, done)
            piece = origin and memory.bytes_at(fn, origin, offset)
            _move(fn, memory.bytes_at(fn, to, offset), piece, word)
        ir.jump(done)
        ir.start(whole)
    _move(fn, unfolded(fn, target, size), source and unfolded(fn, source, size), size)
    ir.start(done)


def _move(fn: FunctionState, target: Place, source: Place | None, size: int) -> None:
    if source is None:
        memory.clear(fn, target, integer(64, size))
    else:
        memory.copy(fn, target, source, integer(64, size))
