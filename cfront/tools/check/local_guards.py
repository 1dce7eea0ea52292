"""Rule out instructions whose guard stands right before them, without following a whole program.

Each block is entered knowing nothing, and only its registers are followed.
"""

from typing import Final

from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction
from cfront.tools.check import flow
from cfront.tools.check.blocks import Blocks
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.check.state import REGISTERS, State
from cfront.tools.check.values import UNKNOWN

_MAX_BLOCKS: Final = 12  # looked at for one instruction


class LocalGuards:
    def __init__(self, subject: BpfObject, code: list[Instruction]) -> None:
        self._object = subject
        self._code = code
        self._load_stops = set(subject.load_stops)
        self._passed_stops: set[int] = set()
        self._followed: dict[int, tuple[int, list[int]]] = {}

    def rule_out(self, index: int) -> bool:
        """Whether every way back from an instruction soon meets a branch that is never taken."""
        function = self._object.function_at(index)
        if function is None:
            return False
        blocks = self._object.blocks(function)
        ways = [blocks.start_of(index)]
        if self._follow(blocks, ways[0])[0] < index or index in self._passed_stops:
            return True
        done = 0
        while done < len(ways):
            block = ways[done]
            if block == function.start or len(ways) > _MAX_BLOCKS:
                return False
            for earlier in blocks.predecessors.get(block, []):
                if earlier not in ways and block in self._follow(blocks, earlier)[1]:
                    ways.append(earlier)
            done += 1
        return True

    def _follow(self, blocks: Blocks, start: int) -> tuple[int, list[int]]:
        """The last instruction that a block can get to, and where it can go on."""
        if start not in self._followed:
            self._followed[start] = self._run(blocks, start)
        return self._followed[start]

    def _run(self, blocks: Blocks, index: int) -> tuple[int, list[int]]:
        state = State([UNKNOWN] * REGISTERS, {}, {})
        exits: list[int] = []
        while True:
            instruction = self._code[index]
            opcode = instruction.opcode
            group = opcode & bpf.CLASS_MASK
            if group in (bpf.ALU64, bpf.ALU):
                if index in self._load_stops and state.registers[instruction.dst] == flow.NO_STOP:
                    self._passed_stops.add(index)
                flow.arithmetic(instruction, state.registers)
            elif group == bpf.LDX or opcode == bpf.LOAD_64:
                state.registers[instruction.dst] = UNKNOWN
            elif group in (bpf.STX, bpf.ST):
                flow.store(instruction, state)
            elif (group == bpf.LD and opcode) or opcode in (bpf.CALL, bpf.CALL_REGISTER):
                state.registers[:6] = [UNKNOWN] * 6
            elif opcode in bpf.NEVER_FALL_THROUGH:
                return index, exits + blocks.destinations.get(index, [])
            elif opcode in bpf.JUMPS:
                if flow.narrow(instruction, True, state.copy()):
                    exits.append(index + 1 + instruction.offset)
                if not flow.narrow(instruction, False, state):
                    return index, exits
            index += 1  # the second half of a LOAD_64 has opcode 0, and does nothing here
            if index in blocks.starts:
                return index, [*exits, index]
