"""Follow a program's paths as the verifier does, to see which instructions it can reach.

Branches whose outcome is known are pruned. A static function is followed with its caller's
arguments and stack; a global one is followed once, knowing nothing.
"""

from heapq import heappop, heappush
from typing import Final, NamedTuple

from cfront.bpf import helpers
from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction, wide_immediate
from cfront.tools.check import copies, values
from cfront.tools.check.bpf_object import BpfObject, Extern, Function
from cfront.tools.check.state import REGISTERS, Junction, Stack, State
from cfront.tools.check.values import MISSING_SYMBOL, NUMBER, STACK, UNKNOWN, Value

MAX_STEPS: Final = 1_000_000  # instructions followed for one program: the verifier's own limit
MAX_CALL_DEPTH: Final = 16

NO_STOP: Final = values.constant(-1)

_ARGUMENTS: Final = slice(1, 6)
_EXITED: Final = -1


class _TooComplexError(Exception):
    """The paths need more than MAX_STEPS, so nothing can be ruled out."""


class _AllReachedError(Exception):
    """Ends the search early: there is nothing more to find."""


class Image(NamedTuple):
    """An object as libbpf hands it to one kernel."""

    code: list[Instruction]
    addresses: dict[int, Value]
    load_stops: frozenset[int]
    constants: bytes
    open_addresses: frozenset[int]  # bytes of `constants` whose value is not known
    bounds: dict[tuple[int, int], Value]  # by address and size: what is known of an open value


class Explorer:
    """Finds which of the `watched` instructions can be reached.

    Where paths meet, `kept_apart` states are followed one by one and the rest are merged. Merging
    may find too much but never too little, so 0 is the quick way to rule instructions out. Without
    `merges` the rest are dropped, which may find too little but never too much.
    """

    def __init__(
        self, subject: BpfObject, image: Image, watched: set[int], kept_apart: int, merges: bool
    ) -> None:
        self._object = subject
        self._image = image
        self._kept_apart = kept_apart
        self._merges = merges
        self._watched = set(watched)
        self.constants_read: set[int] = set()  # by address
        self._owners = {subject.function_at(index) for index in watched}
        self._steps = 0
        self._depth = 0
        self._results: dict[tuple[object, ...], list[State]] = {}

    def unreached(self, entries: list[Function]) -> set[int]:
        """The watched instructions that no path from any of the entries gets to."""
        try:
            for entry in entries:
                self._call(entry, [UNKNOWN] * 5, {})
        except _AllReachedError:
            pass
        except _TooComplexError:
            return set() if self._merges else self._watched
        return self._watched

    def _reach(self, index: int) -> None:
        self._watched.discard(index)
        if not self._watched:
            raise _AllReachedError

    def _call(self, function: Function, arguments: list[Value], stack: Stack) -> list[State]:
        """The states in which a function returns. Only r0 and the callers' frames are in them."""
        pointers = [value.high for value in arguments if value.kind == STACK]
        callers_top = values.frame_top(max([*pointers, *stack], default=0))
        key = (function, *arguments, frozenset(stack.items()))
        if key not in self._results:
            if self._depth >= MAX_CALL_DEPTH:  # the verifier refuses this anyway
                return []
            registers = [UNKNOWN] * REGISTERS
            registers[_ARGUMENTS] = arguments
            top = callers_top + values.FRAME_SPAN
            registers[bpf.FRAME_POINTER] = values.address(STACK, top)
            self._depth += 1
            self._results[key] = self._explore(
                function, State(registers, stack.copy(), {}), callers_top
            )
            self._depth -= 1
        return self._results[key]

    def _explore(self, function: Function, entry: State, callers_top: int) -> list[State]:
        junctions: dict[int, Junction] = {}
        # Merging goes best in code order; following paths one by one, furthest first.
        direction = -1 if self._kept_apart else 1
        queue: list[int] = []
        unwanted = self._object.blocks(function).starts - self._blocks_of_interest(function)
        arrivals = [(function.start, entry)]
        while True:
            for index, state in arrivals:
                if index == _EXITED:
                    stack = {at: slot for at, slot in state.stack.items() if at < callers_top}
                    state = State(state.registers[:1], stack, {})
                elif index in unwanted or not function.start <= index < function.end:
                    continue
                junction = junctions.get(index)
                if junction is None:
                    junction = junctions[index] = Junction(self._kept_apart, self._merges)
                was_queued = bool(junction.pending)
                junction.add(state)
                if junction.pending and not was_queued and index != _EXITED:
                    heappush(queue, direction * index)
            if not queue:
                return junctions[_EXITED].states if _EXITED in junctions else []
            index = direction * queue[0]
            junction = junctions[index]
            state = junction.states[junction.pending.pop()].copy()
            if not junction.pending:
                heappop(queue)
            arrivals = self._run(function, index, state)

    def _leads_on(self, function: Function) -> bool:
        """Whether a watched instruction is in a function or in one that it may call."""
        return not self._owners.isdisjoint(self._object.call_tree(function))

    def _blocks_of_interest(self, function: Function) -> set[int]:
        """Where the result does not matter, only paths to a watched instruction are followed."""
        blocks = self._object.blocks(function)
        if self._depth > 1 and not function.is_global:
            return blocks.starts
        goals = [index for index in self._watched if function.start <= index < function.end]
        if any(map(self._waits_for_use, self._watched)):
            return blocks.starts
        if len(goals) < len(self._watched):
            goals += [at for at, callee in function.callees.items() if self._leads_on(callee)]
            if any(self._image.code[index].opcode == bpf.LOAD_64 for index in function.callees):
                return blocks.starts  # a callback runs somewhere after its address is taken
        return blocks.leading_to(goals)

    def _run(self, function: Function, index: int, state: State) -> list[tuple[int, State]]:
        """Follow one path until it may meet another. Return where it and its branches arrive."""
        code, watched = self._image.code, self._watched
        blocks = self._object.blocks(function)
        arrivals: list[tuple[int, State]] = []
        while True:
            self._steps += 1
            if self._steps > MAX_STEPS:
                raise _TooComplexError
            instruction = code[index]
            opcode = instruction.opcode
            group = opcode & bpf.CLASS_MASK
            if (
                index in watched
                and not self._waits_for_use(index)
                and not self._passes(index, state)
            ):
                self._reach(index)
            if self._kept_apart:
                copies.track(instruction, index, state)
            if group in (bpf.ALU64, bpf.ALU):
                arithmetic(instruction, state.registers)
            elif group == bpf.LDX:
                state.registers[instruction.dst] = self._load(instruction, state)
            elif group in (bpf.STX, bpf.ST):
                store(instruction, state)
            elif opcode == bpf.LOAD_64:
                state.registers[instruction.dst] = self._image.addresses.get(
                    index
                ) or values.constant(wide_immediate(instruction, code[index + 1]))
                index += 1
            elif group == bpf.LD or opcode == bpf.CALL_REGISTER:  # LD here reads a packet
                state.registers[:6] = [UNKNOWN] * 6
            elif opcode == bpf.CALL:
                outcomes = self._after_call(index, state)
                if len(outcomes) != 1:
                    return arrivals + [(index + 1, outcome) for outcome in outcomes]
                state = outcomes[0]
            elif opcode in bpf.NEVER_FALL_THROUGH:
                return arrivals + [(to, state) for to in blocks.destinations.get(index, [_EXITED])]
            else:
                taken = state.copy()
                if narrow(instruction, True, taken):
                    arrivals.append((index + 1 + instruction.offset, taken))
                if not narrow(instruction, False, state):
                    return arrivals
            index += 1
            if index in blocks.starts or index > function.end:
                return [*arrivals, (index, state)]

    def _waits_for_use(self, index: int) -> bool:
        """Loading a missing variable's address is harmless; merged paths cannot tell the use."""
        address = self._image.addresses.get(index, UNKNOWN)
        return address.kind == MISSING_SYMBOL and self._kept_apart > 0

    def _passes(self, index: int, state: State) -> bool:
        """Whether this is a load stop that does not stop. Merged paths cannot tell that it does."""
        if index not in self._image.load_stops:
            return False
        number = state.registers[self._image.code[index].dst]
        return number == NO_STOP or (self._kept_apart > 0 and number.low != number.high)

    def _use(self, pointer: Value) -> None:
        if pointer.kind == MISSING_SYMBOL and pointer.low in self._watched:
            self._reach(pointer.low)

    def _load(self, instruction: Instruction, state: State) -> Value:
        pointer = state.registers[instruction.src]
        kind, low, high = pointer.span()
        size = bpf.access_size(instruction.opcode)
        address = low + instruction.offset
        value = None
        if kind == STACK and low == high:
            value = state.load(address, size)
        elif kind == values.CONSTANTS and low == high:
            value = self._read_constant(address, size)
        self._use(pointer)
        value = value or values.any_number(8 * size)
        if instruction.opcode & bpf.MODE_MASK == bpf.MEMORY_SIGNED:
            return values.sign_extend(value, 8 * size)
        return value

    def _read_constant(self, address: int, size: int) -> Value | None:
        image = self._image
        self.constants_read.add(address)
        if not 0 <= address <= len(image.constants) - size:
            return None
        if not image.open_addresses.isdisjoint(range(address, address + size)):
            return image.bounds.get((address, size))
        data = image.constants[address : address + size]
        return values.constant(
            int.from_bytes(data, "big" if self._object.btf.big_endian else "little")
        )

    def _after_call(self, index: int, state: State) -> list[State]:
        """The states that follow a call. This may change and return `state`."""
        callee = self._object.calls.get(index)
        arguments = state.registers[_ARGUMENTS]
        if isinstance(callee, Function) and not callee.is_global:
            return self._after_static_call(callee, arguments, state)
        if isinstance(callee, Extern) and callee.declaration.name == "bpf_throw":
            return []
        if isinstance(callee, Function) and self._leads_on(callee):
            self._call(callee, [UNKNOWN] * 5, {})
        instruction = self._image.code[index]
        helper = helpers.name_of(instruction.imm) if instruction.src == 0 else ""
        if helper in ("per_cpu_ptr", "this_cpu_ptr"):
            self._use(arguments[0])
        for argument in arguments:
            kind, low, high = argument.span()
            if kind == values.FUNCTION:
                for callback in self._object.functions:
                    if low <= callback.start <= high:
                        self._call_back(callback, helper, state)
        if helper not in helpers.ONLY_READ and helper not in helpers.CALLS_BACK:
            _forget_written(helper, state)
        state.registers[:6] = [UNKNOWN] * 6
        return [state]

    def _after_static_call(
        self, callee: Function, arguments: list[Value], state: State
    ) -> list[State]:
        shares_stack = any(value.kind == STACK for value in arguments)
        return [
            State(
                [result.registers[0], *[UNKNOWN] * 5, *state.registers[6:]],
                (result.stack if shares_stack else state.stack).copy(),
                state.copies.copy(),
            )
            for result in self._call(callee, arguments, state.stack if shares_stack else {})
        ]

    def _call_back(self, callback: Function, helper: str, state: State) -> None:
        """Follow a callback any number of times, leaving in `state` what the stack may become."""
        arguments = [UNKNOWN] * 5
        if helper in helpers.CALLS_BACK:
            given_in, received_in = helpers.CALLS_BACK[helper]
            arguments[received_in - 1] = state.registers[given_in]
        while True:
            before = state.stack
            for outcome in self._after_static_call(callback, arguments, state):
                state.stack = state.joined(outcome, widen=True).stack
            if state.stack == before:
                return


def arithmetic(instruction: Instruction, registers: list[Value]) -> None:
    opcode, dst, src, offset, imm = instruction.fields()
    bits = 64 if opcode & bpf.CLASS_MASK == bpf.ALU64 else 32
    operand = registers[src] if opcode & bpf.FROM_REGISTER else values.constant(imm)
    operation = opcode & bpf.OPERATION_MASK
    if operation == bpf.END:
        registers[dst] = UNKNOWN
    elif operation != bpf.MOV:
        registers[dst] = values.compute(operation, registers[dst], operand, bits)
    else:
        if offset:  # the width of a signed source, or 1 for an address space cast
            operand = values.sign_extend(operand, offset) if offset in (8, 16, 32) else UNKNOWN
        registers[dst] = operand if bits == 64 else values.truncate(operand, bits)


def store(instruction: Instruction, state: State) -> None:
    opcode, dst, src, offset, imm = instruction.fields()
    registers = state.registers
    size = bpf.access_size(opcode)
    atomic = opcode & bpf.MODE_MASK == bpf.ATOMIC
    if atomic and imm == bpf.ATOMIC_LOAD:
        registers[dst] = UNKNOWN
        return
    kind, low, high = registers[dst].span()
    if kind == STACK and low == high and not atomic:
        from_register = opcode & bpf.CLASS_MASK == bpf.STX
        state.store(low + offset, size, registers[src] if from_register else values.constant(imm))
    elif kind == STACK:
        state.forget(low + offset, high + offset + size)
    if atomic and imm & bpf.ATOMIC_FETCH:
        registers[0 if imm == bpf.ATOMIC_COMPARE_EXCHANGE else src] = UNKNOWN


def narrow(jump: Instruction, taken: bool, state: State) -> bool:
    """Record what one side of a conditional jump shows. Return whether that side is possible."""
    opcode, dst, src, _, imm = jump.fields()
    registers, from_register = state.registers, opcode & bpf.FROM_REGISTER
    operand = registers[src] if from_register else values.constant(imm)
    bits = 64 if opcode & bpf.CLASS_MASK == bpf.JMP else 32
    narrowed = values.assume(opcode & bpf.OPERATION_MASK, taken, registers[dst], operand, bits)
    if narrowed is None:
        return False
    for register, value in zip((dst, src) if from_register else (dst,), narrowed, strict=False):
        if value != registers[register]:
            registers[register] = value
            if register in state.copies:
                copies.share(state, register)
    return True


def _forget_written(helper: str, state: State) -> None:
    """Unless its buffer is known, a helper may write anywhere above a stack address it is given."""
    if helper in helpers.FILLS:
        first = helpers.FILLS[helper]
        buffer, size = state.registers[first : first + 2]
        if buffer.kind == STACK:
            end = buffer.high + (size.high if size.kind == NUMBER else values.FRAME_SPAN)
            state.forget(buffer.low, min(end, values.frame_top(buffer.high)))
        return
    for argument in state.registers[_ARGUMENTS]:
        kind, low, high = argument.span()
        if kind == STACK:
            state.forget(low, values.frame_top(high))
