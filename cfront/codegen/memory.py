"""Copying, filling and comparing bytes. On BPF, a constant size never needs a library call."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, assert_never

from cfront.ast.builtins import MemoryOperation
from cfront.ast.expressions import BuiltinCall
from cfront.ast.layout import size_of
from cfront.ast.types import VOID, VOLATILE, qualified
from cfront.codegen import calls, lvalues, scalars
from cfront.codegen.place import Place, alignment_at
from cfront.codegen.types import pointer_suffix
from cfront.ir.builder import CountedLoop
from cfront.ir.values import FALSE, NOTHING, TRUE, Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

# LLVM's BPF back end aborts on a large copy that claims more.
_BPF_ALIGNMENT: Final = 8
# LLVM loads all of a `memmove` before it stores any, so a longer one spills to the stack.
_LONGEST_MOVE: Final = 8
# While those spills fit, they are still better than comparing pointers, which needs CAP_PERFMON.
_FRAME_WORDS: Final = 64
_LONGEST_INLINE_MOVE: Final = 128
# LLVM's time for a run of accesses grows with its square, so a longer run becomes a loop.
_LONGEST_RUN: Final = 1024
_CHUNK: Final = 32


def copy(
    fn: FunctionState, target: Place, source: Place, size: Value, name: str = "memcpy"
) -> None:
    if name != "memmove" and _is_long(fn, [target, source], size):
        chunks = _Chunks(fn, [target, source], size)
        copy(fn, chunks.parts[0], chunks.parts[1], chunks.size)
        (target, source), size = chunks.close()
    suffix = f"{pointer_suffix(target.pointer.type)}.{pointer_suffix(source.pointer.type)}"
    operand = _operand(fn, source)
    volatile = target.volatile or source.volatile
    _call(fn, f"llvm.{name}.{suffix}.i64", target, source.pointer.type, operand, size, volatile)


def fill(fn: FunctionState, target: Place, byte: Value, size: Value, name: str = "memset") -> None:
    if _is_long(fn, [target], size):
        chunks = _Chunks(fn, [target], size)
        fill(fn, chunks.parts[0], byte, chunks.size)
        (target,), size = chunks.close()
    intrinsic = f"llvm.{name}.{pointer_suffix(target.pointer.type)}.i64"
    _call(fn, intrinsic, target, "i8", byte.typed, size, target.volatile)


def clear(fn: FunctionState, target: Place, size: Value) -> None:
    fill(fn, target, integer(8, 0), size)


def clear_range(fn: FunctionState, whole: Place, start: int, end: int) -> None:
    if start < end:
        clear(fn, bytes_at(fn, whole, start), integer(64, end - start))


def bytes_at(fn: FunctionState, whole: Place, offset: int) -> Place:
    """For copying and filling only: the result keeps the whole's type."""
    pointer = fn.ir.offset(whole.pointer, offset)
    return Place(pointer, whole.type, alignment_at(whole.alignment, offset))


def _unit(places: list[Place]) -> int:
    """The widest access that all of the places allow."""
    return min([_BPF_ALIGNMENT] + [place.alignment for place in places])


def _is_long(fn: FunctionState, places: list[Place], size: Value) -> bool:
    """A local this large must be optimised away to fit the stack, which a loop would prevent."""
    if not fn.module.target.is_bpf or (size.number or 0) <= _LONGEST_RUN * _unit(places):
        return False
    return not any([fn.ir.is_alloca(place.pointer) for place in places])


def _operand(fn: FunctionState, place: Place) -> str:
    alignment = place.alignment
    if fn.module.target.is_bpf:
        alignment = min(alignment, _BPF_ALIGNMENT)
    return f"{place.pointer.type} align {alignment} {place.pointer.text}"


def _call(
    fn: FunctionState, name: str, target: Place, type: str, source: str, size: Value, volatile: bool
) -> None:
    if size.number != 0:
        fn.module.declare_intrinsic(name, "void", [target.pointer.type, type, "i64", "i1"])
        flag = TRUE if volatile else FALSE
        fn.ir.emit(
            f"call void @{name}({_operand(fn, target)}, {source}, {size.typed}, {flag.typed})"
        )


def builtin(fn: FunctionState, expr: BuiltinCall, operation: MemoryOperation) -> Value:
    if operation == "memcmp" or operation == "bcmp":
        return _compare(fn, expr)
    name = operation.replace("_inline", ".inline")
    target = lvalues.pointee(fn, expr.arguments[0])
    if operation == "bzero":
        clear(fn, target, scalars.emit(fn, expr.arguments[1]))
        return NOTHING
    if operation == "memset" or operation == "memset_inline":
        byte = fn.ir.resize(scalars.emit(fn, expr.arguments[1]), 8, False)
        fill(fn, target, byte, scalars.emit(fn, expr.arguments[2]), name)
        return target.pointer
    source = lvalues.pointee(fn, expr.arguments[1])
    size = scalars.emit(fn, expr.arguments[2])
    fn.locate(expr.loc)
    if operation == "mempcpy":
        copy(fn, target, source, size)
        return fn.ir.element("inbounds ", "i8", target.pointer, size)
    if operation == "memmove" and fn.module.target.is_bpf and size.number is not None:
        _move(fn, target, source, size.number)
    elif operation == "memcpy" or operation == "memcpy_inline" or operation == "memmove":
        copy(fn, target, source, size, name)
    else:
        assert_never(operation)
    return target.pointer


def _move(fn: FunctionState, target: Place, source: Place, size: int) -> None:
    ir = fn.ir
    unit = _unit([target, source])
    if size <= _LONGEST_MOVE * unit:
        copy(fn, target, source, integer(64, size), "memmove")
        return
    up, down, done = ir.new_name("up"), ir.new_name("down"), ir.new_name("moved")
    origin = source.pointer
    if origin.type != target.pointer.type:
        origin = ir.cast("addrspacecast", origin, target.pointer.type)
    is_forward = ir.compare("icmp ule", target.pointer, origin)
    if size <= _LONGEST_INLINE_MOVE * unit:
        known, unknown = ir.new_name("ordered"), ir.new_name("unordered")
        compares = fn.intrinsic("llvm.is.constant.i1", "i1", [is_forward])
        words = sum([(size_of(each.type) + 7) // 8 for each in fn.found.locals])
        if words + size // unit - _LONGEST_MOVE > _FRAME_WORDS:  # so only two objects will do
            is_same = ir.compare("icmp eq", target.pointer, origin)
            are_apart = fn.intrinsic("llvm.is.constant.i1", "i1", [is_same])
            compares = ir.select(are_apart, compares, TRUE)
        ir.branch(compares, known, unknown)
        ir.start(unknown)
        copy(fn, target, source, integer(64, size), "memmove")
        ir.jump(done)
        ir.start(known)
    unit = alignment_at(unit, size)
    ir.branch(is_forward, up, down)
    for label, first, step in ((up, 0, unit), (down, size - unit, -unit)):
        ir.start(label)
        loop = CountedLoop(fn.ir, first)
        piece = ir.load(f"i{unit * 8}", ir.element("", "i8", source.pointer, loop.index), unit)
        ir.store(piece, ir.element("", "i8", target.pointer, loop.index), unit)
        loop.close(step, size - unit - first, done)
    ir.start(done)


def _compare(fn: FunctionState, expr: BuiltinCall) -> Value:
    """LLVM expands a comparison of constant size itself, but only where it optimises for speed."""
    ir = fn.ir
    size = expr.arguments[2].value
    expands = fn.optimizes_for_speed and fn.module.options.is_builtin("memcmp")
    if not fn.module.target.is_bpf or size is None or (expands and size <= _LONGEST_RUN):
        return calls.library(fn, expr, "memcmp")
    left, right = scalars.emit(fn, expr.arguments[0]), scalars.emit(fn, expr.arguments[1])
    if size == 0:
        return integer(32, 0)
    equal, done = ir.new_name("equal"), ir.new_name("compared")
    loop = CountedLoop(fn.ir, 0)
    first, second = (
        ir.resize(ir.load("i8", ir.element("", "i8", pointer, loop.index), 1), 32, False)
        for pointer in (left, right)
    )
    difference = ir.binary("sub nsw", first, second)
    ir.branch(ir.compare("icmp eq", first, second), equal, done)
    ir.start(equal)
    loop.close(1, size - 1, done)
    ir.start(done)
    return difference


class _Chunks:
    """Opens a loop over the places. Its `parts` are volatile, or LLVM would join them again."""

    def __init__(self, fn: FunctionState, places: list[Place], total: Value) -> None:
        unit = _unit(places)
        self._fn: Final = fn
        self._places: Final = places
        self._total: Final = total.number or 0
        self._step: Final = unit * _CHUNK
        self._loop: Final = CountedLoop(fn.ir, 0)
        self.size: Final = integer(64, self._step)
        pointers = [fn.ir.element("", "i8", place.pointer, self._loop.index) for place in places]
        self.parts: Final = [Place(each, qualified(VOID, VOLATILE), unit) for each in pointers]

    def close(self) -> tuple[list[Place], Value]:
        """Gives the places and the size of what is left over."""
        fn = self._fn
        rest = self._total % self._step
        covered = self._total - rest
        done = fn.ir.new_name("chunked")
        self._loop.close(self._step, covered - self._step, done)
        fn.ir.start(done)
        return [bytes_at(fn, place, covered) for place in self._places], integer(64, rest)
