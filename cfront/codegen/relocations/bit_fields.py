"""Reads and writes a bit-field wherever the loader says it is.

The loader gives the offset of the field's storage unit and two shift counts. The verifier knows
these numbers, and removes the branches that are not taken.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.relocations.plan import BYTE_SIZE, LEFT_SHIFT, RIGHT_SHIFT, Route
from cfront.ast.types import BOOL, as_integer
from cfront.codegen.relocations import chains
from cfront.codegen.types import is_signed
from cfront.ir.values import Value, integer, width_of

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.place import Place


class _Field:
    """The bytes from the unit's start on, seen as an i64 in the target's byte order.

    Shifting that number `left` and then `right` gives the field. `spare` counts the bits of the
    eight bytes that lie after the field's end.
    """

    def __init__(self, fn: FunctionState, place: Place, route: Route) -> None:
        assert route.window is not None
        ir, step = fn.ir, route.step
        self.fn: Final = fn
        self.place: Final = place
        self.step: Final = step
        self.window: Final = route.window
        self.big_endian: Final = fn.module.target.big_endian
        self.right: Final = chains.ask(fn, step, RIGHT_SHIFT)
        left = chains.ask(fn, step, LEFT_SHIFT)
        if self.big_endian:
            unit_bits = ir.with_number("shl", chains.ask(fn, step, BYTE_SIZE), 3)
            left = ir.with_number("sub", ir.binary("add", left, unit_bits), 64)
        self.skipped = integer(64, 0)  # bytes, from the unit's start
        if 0 < self.window.alignment < 8:
            first = left if self.big_endian else ir.binary("sub", self.right, left)
            # As assembly, since LLVM would copy a register here.
            operator = "-" if self.big_endian else "+"
            text = f"$0 &= {-8 * self.window.alignment}\n$1 {operator}= $0\n$0 >>= 3"
            pair = chains.assembly(fn, "{ i64, i64 }", text, "=&r,=&r,0,1", [first, left])
            self.skipped, left = ir.extract(pair, 0, "i64"), ir.extract(pair, 1, "i64")
        self.left: Final = left
        self.spare: Final = ir.binary("sub", self.right, left) if self.big_endian else left
        self.change: tuple[Value, Value] | None = None  # the bits to keep, and those to set

    def touch(self) -> Value:
        """Loads the bytes that hold the field, and stores them again if there is a change."""
        return self._in_pieces() if self.window.piece else self._at_once()

    def _at_once(self) -> Value:
        ir = self.fn.ir
        done = ir.new_name("bits")
        start = self._computed_address() if self.window.alignment else None
        incoming: list[tuple[Value, str]] = []
        for size in (1, 2, 4, 8):
            here, wider = ir.new_name("fits"), ir.new_name("wider")
            if size < 8:
                ir.branch(
                    ir.compare("icmp uge", self.spare, integer(64, 64 - 8 * size)), here, wider
                )
                ir.start(here)
            pointer = start or chains.address(self.fn, self.place.pointer, self.step)
            incoming.append((self._piece(pointer, 0, size), ir.block))
            ir.jump(done)
            ir.start(wider if size < 8 else done)
        return ir.phi(incoming)

    def _in_pieces(self) -> Value:
        """First as clang would, at fixed distances. Else through a pointer that stops at the last
        piece of the field, so that each access is valid even where this branch is dead."""
        fn, ir, size = self.fn, self.fn.ir, self.window.piece
        moved, done = ir.new_name("moved"), ir.new_name("bits")
        # On a dead branch the verifier forgets the value of what was compared, so that is a copy.
        reach = size * self.window.count
        chains.skip_unless(fn, "uge", chains.barrier(fn, self.spare), 64 - 8 * reach, moved)
        if self.step.bit_field is not None and self.step.bit_field.bit_width < self.step.size * 8:
            unit_bits = ir.with_number("shl", chains.ask(fn, self.step, BYTE_SIZE), 3)
            chains.skip_unless(fn, "ne", ir.binary("add", unit_bits, self.right), 64, moved)
        bits = integer(64, 0)
        for offset in range(0, reach, size):
            base = self.place.pointer
            if offset:
                base = chains.barrier(fn, ir.element("", "i8", base, integer(64, offset)))
            pointer = chains.address(fn, base, self.step)
            bits = ir.binary("or", bits, self._piece(pointer, offset, size))
        as_declared = (bits, ir.block)
        ir.jump(done)
        ir.start(moved)
        bits = self._walk()
        last = (bits, ir.block)
        ir.start(done)
        return ir.phi([as_declared, last])

    def _walk(self) -> Value:
        """As assembly, since LLVM would spill for this rare path, or unroll no loop that has it."""
        fn, size = self.fn, self.window.piece
        piece, scale = f"*(u{8 * size} *)($1 + 0)", size.bit_length() - 1
        grow = [f"$3 <<= {scale}"] if scale else []
        reads = ["$0 = 0"]
        writes: list[str] = []
        for offset in range(0, 8, size):
            shift = self._shift(offset, size)
            if offset:
                reads += [f"$2 += {8 * size}", "$3 = $2", "$3 >>= 63", *grow, "$1 += $3"]
                writes = ["$3 = $2", "$3 s>>= 63", *grow, "$1 += $3", f"$2 += {-8 * size}", *writes]
            reads += [f"$3 = {piece}", f"$3 <<= {shift}", "$0 |= $3"]
            writes = ["$3 = $0", f"$3 >>= {shift}", f"{piece} = $3", *writes]
        pointer, spare = self._computed_address(), fn.ir.with_number("sub", self.spare, 64)
        type = f"{{ i64, {pointer.type}, i64, i64 }}"
        memory = "readwrite" if self.place.volatile else "read"
        found = chains.assembly(
            fn, type, "\n".join(reads), "=&r,=&r,=&r,=&r,1,2", [pointer, spare], memory
        )
        bits = fn.ir.extract(found, 0, "i64")
        if self.change is not None:
            # Backwards, so that the last piece gets its own bytes after those of the idle steps.
            changed = fn.ir.binary("or", fn.ir.binary("and", bits, self.change[0]), self.change[1])
            operands = [
                changed,
                fn.ir.extract(found, 1, pointer.type),
                fn.ir.extract(found, 2, "i64"),
            ]
            chains.assembly(
                fn, type, "\n".join(writes), "=&r,=&r,=&r,=&r,0,1,2", operands, "readwrite"
            )
        return bits

    def _shift(self, offset: int, size: int) -> int:
        return 8 * (8 - offset - size if self.big_endian else offset)

    def _computed_address(self) -> Value:
        """libbpf refuses a relocation inside an access if the member is no bit-field any more."""
        ir = self.fn.ir
        distance = ir.binary("add", chains.offset(self.fn, self.step), self.skipped)
        if self.window.piece:  # or LLVM may add it before the branch
            distance = chains.barrier(self.fn, distance)
        return chains.barrier(self.fn, ir.element("", "i8", self.place.pointer, distance))

    def _piece(self, pointer: Value, offset: int, size: int) -> Value:
        ir, volatile = self.fn.ir, self.place.volatile
        shift = self._shift(offset, size)
        piece = ir.load(f"i{size * 8}", pointer, size, volatile)
        if self.change is not None:
            kept, added = [
                ir.resize(ir.with_number("lshr", each, shift), size * 8, False)
                for each in self.change
            ]
            ir.store(ir.binary("or", ir.binary("and", piece, kept), added), pointer, size, volatile)
        return ir.with_number("shl", ir.resize(piece, 64, False), shift)

    def extract(self, at_top: Value) -> Value:
        ir, type = self.fn.ir, as_integer(self.place.type)
        assert type is not None
        value = ir.binary("ashr" if type.signed else "lshr", at_top, self.right)
        if type is BOOL:
            return ir.compare("icmp ne", value, integer(64, 0))
        return ir.resize(value, type.bits, type.signed)


def load(fn: FunctionState, place: Place, route: Route) -> Value:
    field = _Field(fn, place, route)
    ir, declared = fn.ir, route.step.bit_field
    value = field.extract(ir.binary("shl", field.touch(), field.left))
    if not route.may_be_replaced or declared is None or value.type == "i1":
        return value
    excess = width_of(value) - declared.bit_width  # an initial value has no more bits
    at_top = ir.with_number("shl", value, excess)
    return ir.with_number("ashr" if is_signed(place.type) else "lshr", at_top, excess)


def store(fn: FunctionState, place: Place, route: Route, value: Value) -> Value:
    """Gives the value that the field then has."""
    ir, field = fn.ir, _Field(fn, place, route)
    at_top = ir.binary("shl", ir.resize(value, 64, False), field.right)
    mask = ir.binary("lshr", ir.binary("shl", integer(64, -1), field.right), field.left)
    field.change = ir.with_number("xor", mask, -1), ir.binary("lshr", at_top, field.left)
    field.touch()
    return field.extract(at_top)
