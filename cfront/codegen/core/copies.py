"""Copies and initialisers of relocatable records; `layouts` says which layout each object has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.declarations import FieldDecl, VarDecl
from cfront.ast.expressions import Cast, Initializer
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import ArrayType, Type, as_record
from cfront.codegen import access, aggregates, memory, variables
from cfront.codegen.core import chains, members, parts, rooms
from cfront.codegen.core.chains import Step
from cfront.codegen.core.layouts import is_zero
from cfront.codegen.place import Place
from cfront.codegen.types import is_aggregate
from cfront.ir.builder import CountedLoop
from cfront.ir.values import integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState


def loaded(fn: FunctionState, cast: Cast, source: Place) -> Place:
    """The place that holds the value of `cast`, which reads the object at `source`."""
    if not fn.module.core.holders.holds(cast.type):
        return source
    layouts = fn.module.core.layouts
    group = layouts.group(cast)
    assert group is not None
    fn.core.expr = cast.operand
    if cast not in layouts.fetches:
        return source
    if not group.is_private:
        size = size_of(cast.type)
        if cast in layouts.passed and rooms.can_outgrow(fn, cast.type):
            rooms.check_paths(fn, cast.type, parts.paths(fn, cast.type, layouts.used(group)), size)
        return source
    fetched = variables.temporary(fn, cast.type)
    step = fn.core.steps.get(source.pointer)
    # The verifier allows no address inside a context, so each element needs its own relocation.
    by_element = fn.module.core.is_context(cast.type if step is None else step.root or cast.type)
    for path in parts.paths(fn, cast.type, group.read, by_element):
        _copy_part(fn, fetched, False, source, path)
    return fetched


def copy(fn: FunctionState, target: Place, source: Place, value: Expr | None) -> None:
    """Copies the local size of `value`, then the members that the kernel may have put further."""
    size = min(size_of(target.type), size_of(source.type))
    write(fn, target, _unfolded(fn, source), size)
    if value is None or not rooms.can_outgrow(fn, source.type):
        return
    layouts = fn.module.core.layouts
    group = layouts.group(value)
    available = (rooms.of(fn, target), rooms.of(fn, source))
    if group is None or group.is_private or available == (size, size):
        return
    fn.core.expr = value
    paths = parts.paths(fn, source.type, layouts.used(group))
    if size in available:
        rooms.check_paths(fn, source.type, paths, size)
    else:
        for path in paths:
            _copy_part(fn, target, True, source, path)


def needs_stores(fn: FunctionState, decl: VarDecl, place: Place) -> bool:
    """Whether a constant of the local size and layout cannot initialise the variable."""
    core = fn.module.core
    if decl.initializer is None or not core.placed_records(decl.initializer):
        return rooms.can_outgrow(fn, decl.type) and rooms.has_spare(fn, place)
    group = core.layouts.group(decl)
    return group is not None and not group.is_private


def initialize(fn: FunctionState, place: Place, braces: Initializer, cleared: bool) -> bool:
    """Stores each member where the kernel has it. Gives False where the local places will do."""
    record = as_record(braces.type)
    if record is None or not record.is_relocatable:
        return False
    has_spare = rooms.has_spare(fn, place)
    size_may_differ = has_spare or place.pointer in fn.core.steps
    if not (size_may_differ or braces.base or fn.module.core.holders.placed_values(braces)):
        return False
    group = fn.module.core.layouts.group(braces)
    if group is None or group.is_private:
        return False
    fn.core.expr = braces
    if braces.base is not None:
        aggregates.initialize(fn, place, braces.base, cleared)
    elif not cleared:
        write(fn, place, None, rooms.of(fn, place) if has_spare else size_of(place.type))
    for index, value in sorted(braces.elements.items()):
        if braces.base is not None or not is_zero(value):
            fn.core.expr = value
            member = members.relocated_member(fn, place, record.body.fields[index])
            _initialize_member(fn, member, value, braces.base is None)
    return True


def _initialize_member(fn: FunctionState, member: Place, value: Expr, cleared: bool) -> None:
    if not isinstance(value, Initializer):
        rooms.check_part(fn, member)
        aggregates.initialize(fn, member, value, cleared)
    elif not fn.module.core.holders.holds(value.type):
        rooms.check_part(fn, member)
        aggregates.initialize(fn, _unfolded(fn, member), value, cleared)
    elif _is_array(value.type):
        _initialize_records(fn, member, value, cleared)
    else:
        aggregates.initialize(fn, member, value, cleared)


def _initialize_records(fn: FunctionState, array: Place, value: Initializer, cleared: bool) -> None:
    earlier: dict[Expr, Place] = {}  # a range of designators evaluates its expression once
    for index, item in sorted(value.elements.items()):
        if not (cleared and is_zero(item)):
            element = parts.element(fn, array, index, True)
            first = earlier.setdefault(item, element)
            if first is element:
                _initialize_member(fn, element, item, cleared)
            else:
                rooms.check_part(fn, element)
                copy(fn, element, first, item)


def _is_array(type: Type) -> bool:
    return isinstance(type.proper, ArrayType)


def _resizable(fn: FunctionState, place: Place) -> Step | None:
    """The step to a relocated member or element that the kernel may give another size."""
    step = fn.core.steps.get(place.pointer)
    if step is None or step.root is None or step.selected.proper is not place.type.proper:
        return None
    if not (_is_array(place.type) or rooms.can_outgrow(fn, place.type)):
        return None
    return step if fn.module.target.is_bpf and not fn.module.core.is_context(step.root) else None


def _unfolded(fn: FunctionState, place: Place) -> Place:
    """libbpf fails a relocation inside a load or a store if the whole member's size has changed."""
    step = _resizable(fn, place)
    if step is None or step.hidden:
        return place
    return Place(members.hide(fn, step, place.pointer), place.type, place.alignment)


def write(fn: FunctionState, target: Place, source: Place | None, size: int) -> None:
    """Copies or clears `size` bytes, or fewer of a member that has shrunk, to spare the next."""
    ir = fn.ir
    step = _resizable(fn, target) if size else None
    target = _unfolded(fn, target)
    done = ""
    if step is not None:
        whole, shrunk, byte = ir.new_name("whole"), ir.new_name("shrunk"), ir.new_name("byte")
        done = ir.new_name("written")
        limit = ir.resize(chains.field_info(fn, step, chains.BYTE_SIZE), 64, False)
        ir.branch(ir.compare("icmp ult", limit, integer(64, size)), shrunk, whole)
        ir.start(shrunk)
        loop = CountedLoop(ir, 0)
        ir.branch(ir.compare("icmp eq", loop.index, limit), done, byte)
        ir.start(byte)
        content = integer(8, 0)
        if source is not None:
            content = ir.load("i8", ir.element("", "i8", source.pointer, loop.index), 1)
        ir.store(content, ir.element("", "i8", target.pointer, loop.index), 1, True)
        loop.repeat(1)
        ir.start(whole)
    if source is None:
        memory.clear(fn, target, integer(64, size))
    else:
        memory.copy(fn, target, source, integer(64, size))
    if done:
        ir.start(done)


def _copy_part(
    fn: FunctionState, target: Place, relocate_target: bool, source: Place, path: parts.Path
) -> None:
    """A member whose existence the program tests may be absent, and must not stop the load."""
    optional = fn.module.core.layouts.optional
    may_be_absent = any([isinstance(step, FieldDecl) and step.name in optional for step in path])
    query = parts.query(fn, source.type, path) if may_be_absent else None
    absent = "" if query is None else parts.skip_if_missing(fn, query)
    part = parts.follow(fn, source, path, True)
    destination = parts.follow(fn, target, path, relocate_target)
    rooms.check_part(fn, part)
    rooms.check_part(fn, destination)
    if is_aggregate(part.type):
        copy(fn, destination, part, None)
    else:
        access.initialize(fn, destination, access.load(fn, part))
    if absent:
        fn.ir.start(absent)
