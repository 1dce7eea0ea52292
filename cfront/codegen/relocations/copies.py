"""Copies and initialisers of records, with the parts that their plans list."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.relocations.plan import BYTE_SIZE, EXISTS, Copy, Part, Path, Route
from cfront.ast.expressions import unwrapped
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.node import Expr
from cfront.ast.types import Type, element_of, is_aggregate
from cfront.codegen import access, aggregates, constants, lvalues, memory, scalars
from cfront.codegen.place import Place
from cfront.codegen.relocations import chains, places, stops
from cfront.codegen.types import is_signed, scalar_type
from cfront.ir.values import Value, integer, width_of

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

_MANY: Final = 16  # bytes, which take more than one access
_MOST_WORDS: Final = 32  # that are written one by one into a record that has shrunk


def copy(fn: FunctionState, target: Place, source: Place, value: Expr | None) -> None:
    """Copies the record at `source`, which is that of `value` if the program spells one."""
    size = min(size_of(target.type), size_of(source.type))
    plan = None if value is None else fn.module.plan.relocations.copies.get(unwrapped(value))
    if value is None or plan is None:
        if source.pointer is not target.pointer:
            write(fn, target, source, size)
        return
    fn.relocating = value
    check(fn, plan.checks)
    write(fn, target, None if plan.clears else source, size, plan.limit)
    done = fn.ir.new_name("copied")
    if plan.if_grown is not None and plan.parts:
        actual = chains.barrier(fn, chains.type_size(fn, plan.if_grown))
        chains.skip_unless(fn, "ugt", actual, size, done, is_rare=True)
    for part in plan.parts:
        moved = _enter(fn, part)
        found = _reach(fn, source, part, part.source)
        place = _reach(fn, target, part, part.target)
        if is_aggregate(found.type):
            write(fn, place, found, size_of(found.type))
        else:
            _store(fn, place, part, _load(fn, found, part))
        fn.ir.start(moved)
    fn.ir.start(done)


def initialize(fn: FunctionState, target: Place, braces: Expr, plan: Copy) -> None:
    numbers: dict[Expr, Value] = {}
    objects: dict[Expr, Place] = {}
    for value in plan.ahead:
        _evaluate(fn, value, numbers, objects)
    fn.relocating = braces
    write(fn, target, None, size_of(target.type), plan.limit)
    for part in plan.parts:
        given = part.value
        if given is not None:
            _evaluate(fn, given, numbers, objects)
        fn.relocating = given or braces
        moved = _enter(fn, part)
        place = _reach(fn, target, part, part.target)
        if not is_aggregate(place.type):
            zero = constants.zero_value(scalar_type(place.type))
            _store(fn, place, part, zero if given is None else numbers[given])
        elif given is None:
            write(fn, place, None, size_of(place.type))
        else:
            copy(fn, place, objects[given], given)
        fn.ir.start(moved)


def check(fn: FunctionState, parts: list[Part]) -> None:
    for part in parts:
        assert part.probe is not None and part.source is not None
        checked = fn.ir.new_name("checked")
        chains.skip_unless(fn, "ne", chains.ask(fn, part.probe, EXISTS), 0, checked)
        chains.keep(fn, stops.check(fn, part.source))
        fn.ir.start(checked)


def _evaluate(
    fn: FunctionState, value: Expr, numbers: dict[Expr, Value], objects: dict[Expr, Place]
) -> None:
    if value in numbers or value in objects:
        return
    if is_aggregate(value.type):
        objects[value] = aggregates.emit(fn, value)
    else:
        numbers[value] = scalars.emit(fn, value)


def _enter(fn: FunctionState, part: Part) -> str:
    """Skips a part that the kernel lacks or that has no room. The caller starts the label."""
    skipped = fn.ir.new_name("moved")
    if part.probe is not None:
        chains.skip_unless(fn, "ne", chains.ask(fn, part.probe, EXISTS), 0, skipped)
    if part.target is not None and part.target.reach:
        chains.skip_unless(fn, "slt", stops.room_margin(fn, part.target), 0, skipped)
    return skipped


def _reach(fn: FunctionState, whole: Place, part: Part, route: Route | None) -> Place:
    if route is None:
        return _locally(fn, whole, part.path)
    base = _locally(fn, whole, part.prefix)
    start = base.pointer
    if route.step is not part.probe:
        assert whole.origin is not None
        base, start, _ = whole.origin
    place = places.follow(fn, base, start, route)
    # The kernel need not keep any alignment but the member's own.
    aligned = Place(place.pointer, place.type, min(place.alignment, alignment_of(place.type)))
    aligned.bit_field, aligned.origin, aligned.may_alias = place.bit_field, place.origin, True
    return aligned


def _locally(fn: FunctionState, place: Place, path: Path) -> Place:
    for each in path:
        if isinstance(each, int):
            first = lvalues.retyped(place, place.pointer, element_of(place.type))
            place = lvalues.element(fn, first, integer(64, each), "inbounds ")
        else:
            place = lvalues.member(fn, place, each)
    return place


def _load(fn: FunctionState, place: Place, part: Part) -> Value:
    """The tie keeps LLVM from merging the loads of two copies, which libbpf could not resize."""
    if part.source is None:
        return access.load(fn, place)
    place.witness = integer(64, len(fn.ir.lines)) if part.source.window is None else None
    if not part.may_resize:
        return access.load(fn, place)
    ir = fn.ir
    resized, done = ir.new_name("resized"), ir.new_name("loaded")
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


def _store(fn: FunctionState, place: Place, part: Part, value: Value) -> None:
    """An integer that libbpf cannot resize is stored only where there is room for it."""
    if not part.may_resize or part.target is None:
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
    return chains.ask(fn, place.origin[2].step, BYTE_SIZE)


def _low_bytes(fn: FunctionState, place: Place) -> Place:
    assert place.origin is not None
    _, start, route = place.origin
    pointer = fn.ir.element("", "i8", chains.barrier(fn, start), chains.offset(fn, route.step))
    if fn.module.target.big_endian:
        excess = fn.ir.with_number("sub", _size(fn, place), size_of(place.type))
        pointer = fn.ir.element("", "i8", pointer, excess)
    return lvalues.retyped(place, chains.barrier(fn, pointer), place.type)


def _unfolded(fn: FunctionState, place: Place, size: int) -> Place:
    """libbpf fails a relocation inside a load or a store if the whole member's size has changed.

    One access is left so, as in clang: without CAP_PERFMON, its address may not be computed.
    """
    if place.origin is None or not place.origin[2].may_resize or size <= min(place.alignment, 8):
        return place
    _, start, route = place.origin
    step, pointer, one = route.step, place.pointer, integer(64, 1)
    if route.in_packet:
        local = (step.bit_offset - (0 if step.lead is None else step.lead.bit_offset)) // 8
        pointer = places.step_in_packet(fn, start, chains.offset(fn, step), local, one, one)
    return Place(chains.barrier(fn, pointer), place.type, place.alignment)


def write(
    fn: FunctionState, target: Place, source: Place | None, size: int, limit: Type | None = None
) -> None:
    """Copies or clears `size` bytes, or fewer if the target has shrunk, to spare what follows."""
    ir = fn.ir
    if limit is None and not (size and target.origin is not None and target.origin[2].may_resize):
        _move(fn, target, source and _unfolded(fn, source, size), size)
        return
    actual = _size(fn, target) if limit is None else chains.type_size(fn, limit)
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
        chains.skip_unless(fn, "ult", chains.barrier(fn, actual), size, whole, is_rare=True)
        to, origin = _unfolded(fn, target, _MANY), source and _unfolded(fn, source, _MANY)
        for offset in range(0, size - word, word):
            chains.skip_unless(fn, "ugt", chains.barrier(fn, actual), offset, done)
            piece = origin and memory.bytes_at(fn, origin, offset)
            _move(fn, memory.bytes_at(fn, to, offset), piece, word)
        ir.jump(done)
        ir.start(whole)
    _move(fn, _unfolded(fn, target, size), source and _unfolded(fn, source, size), size)
    ir.start(done)


def _move(fn: FunctionState, target: Place, source: Place | None, size: int) -> None:
    if source is None:
        memory.clear(fn, target, integer(64, size))
    else:
        memory.copy(fn, target, source, integer(64, size))
