"""Remember which registers and stack slots hold copies of one unknown number.

As in the verifier, what a comparison shows about one copy then holds for them all. That matters in
`if (wanted && !exists) return; ... if (wanted) read();` if `wanted` is moved in between.
"""

from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction
from cfront.tools.check.state import RegisterOrSlot, State
from cfront.tools.check.values import NUMBER, STACK, Value


def track(instruction: Instruction, index: int, state: State) -> None:
    """Update `state.copies` for an instruction that is about to run."""
    opcode, dst, src, offset, _ = instruction.fields()
    group, registers = opcode & bpf.CLASS_MASK, state.registers
    if group in (bpf.ALU, bpf.ALU64):
        moves = opcode & ~bpf.CLASS_MASK == bpf.MOV | bpf.FROM_REGISTER and offset == 0
        fits = moves and _fits(registers[src], 8 if group == bpf.ALU64 else 4)
        _assign(state, dst, src if fits else None, index)
    elif group == bpf.LDX:
        slot = _slot(registers[src], instruction)
        is_copy = slot in state.copies and opcode & bpf.MODE_MASK != bpf.MEMORY_SIGNED
        _assign(state, dst, slot if is_copy else None, index)
    elif opcode == bpf.LOAD_64:
        _assign(state, dst, None, index)
    elif group == bpf.LD or opcode in (bpf.CALL, bpf.CALL_REGISTER):
        keeps_stack = all(value.kind != STACK for value in registers[1:6])
        state.copies = {
            holder: origin
            for holder, origin in state.copies.items()
            if (holder > 5 if isinstance(holder, int) else keeps_stack)
        }
    elif opcode & bpf.MODE_MASK == bpf.ATOMIC and group == bpf.STX:
        state.copies = {}
    elif group in (bpf.ST, bpf.STX) and registers[dst].kind == STACK:
        _, low, high = registers[dst].span()
        state.copies = {
            holder: origin
            for holder, origin in state.copies.items()
            if isinstance(holder, int) or not low - 8 < holder[0] - offset < high + 8
        }
        slot = _slot(registers[dst], instruction)
        if slot is not None and group == bpf.STX and _fits(registers[src], slot[1]):
            _assign(state, slot, src, index)


def share(state: State, register: int) -> None:
    """Give a register's copies its value, which a comparison has just narrowed."""
    origin, value = state.copies.get(register), state.registers[register]
    for holder in [holder for holder, theirs in state.copies.items() if theirs == origin]:
        if isinstance(holder, int):
            state.registers[holder] = value
        else:
            state.store(*holder, value)


def _fits(value: Value, size: int) -> bool:
    return value.kind == NUMBER and value.low != value.high and value.high < 1 << 8 * size


def _slot(pointer: Value, access: Instruction) -> tuple[int, int] | None:
    kind, low, high = pointer.span()
    if kind != STACK or low != high or (low + access.offset) % 8:
        return None
    return low + access.offset, bpf.access_size(access.opcode)


def _assign(
    state: State, holder: RegisterOrSlot, source: RegisterOrSlot | None, index: int
) -> None:
    """A new set of copies is known by the instruction that makes the first of them."""
    if source is None:
        state.copies.pop(holder, None)
        return
    if source not in state.copies:
        state.copies = {old: origin for old, origin in state.copies.items() if origin != index}
        state.copies[source] = index
    state.copies[holder] = state.copies[source]
