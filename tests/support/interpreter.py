"""Runs a BPF object without a kernel, so that values can be tested on any machine.

It is no verifier: a load stop or a failed relocation is met only on the path that runs, as is an
access outside its memory. The `executor` fixture holds it to the kernel wherever there is one.
"""

import errno
import operator
import random

from cfront.bpf import helpers
from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction, wide_immediate
from cfront.bpf.maps import MAP_TYPES
from cfront.btf import core, ext, types
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.subject import Subject
from support.kernel import Kernel, Result, RunResult

REGION = 1 << 20  # each piece of memory starts at a multiple, and all fit a 32-bit context field
LARGEST_STACK_OFFSET = 1 << 29
SIZE_BITS = {4: 0x00, 2: 0x08, 1: 0x10, 8: 0x18}
ARITHMETIC = {
    bpf.ADD: operator.add,
    bpf.SUB: operator.sub,
    bpf.MUL: operator.mul,
    bpf.OR: operator.or_,
    bpf.AND: operator.and_,
    bpf.XOR: operator.xor,
    bpf.NEG: lambda left, right: -left,
}
COMPARISONS = {
    bpf.JEQ: operator.eq,
    bpf.JNE: operator.ne,
    bpf.JSET: operator.and_,
    bpf.JGT: operator.gt,
    bpf.JGE: operator.ge,
    bpf.JLT: operator.lt,
    bpf.JLE: operator.le,
}
SIGNED_COMPARISONS = {bpf.JSGT: bpf.JGT, bpf.JSGE: bpf.JGE, bpf.JSLT: bpf.JLT, bpf.JSLE: bpf.JLE}


class RefusedError(Exception):
    """The kernel would not have loaded the program. The text has its words."""


class Executor(Kernel):
    """Runs programs in the interpreter and, if `kernel` is one, there too. The two must agree."""

    def __init__(self, kernel):
        self._kernel = kernel

    def load(self, elf, *, runs, btf=b""):
        result = interpret(elf, runs, btf)
        if self._kernel is None:
            return result
        real = self._kernel.load(elf, runs=runs, btf=btf)
        assert real.loaded == result.loaded, real.log + result.log
        assert [run.value for run in real.runs] == [run.value for run in result.runs]
        return real


def interpret(elf, runs, btf=b""):
    """As `Kernel.load`. Without `btf`, the target is laid out as the object is."""
    machine = Machine(elf, btf)
    try:
        return Result(loaded=True, runs=[machine.run(run.program, run.data) for run in runs])
    except RefusedError as refusal:
        return Result(log=str(refusal))


def signed(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


class Machine:
    def __init__(self, elf, btf):
        self.object = BpfObject(elf, "object")
        self.order = self.object.elf.byte_order
        self.code = self.object.code.copy()
        self.regions = [bytearray()]
        self.addresses = {}  # by instruction
        self.poisoned = set()
        self.value_sizes = {}  # by a map's address
        self.packet = bytearray()
        self.link()
        self.relocate(Subject(btf, "target").required_btf() if btf else self.object.btf)

    def allocate(self, data):
        self.regions.append(data if isinstance(data, bytearray) else bytearray(data))
        return REGION * (len(self.regions) - 1)

    def link(self):
        elf, start = self.object.elf, 0
        data = {
            section: self.allocate(elf.data(section).ljust(section.size, b"\0"))
            for section in elf.sections
            if section.type in ("PROGBITS", "NOBITS")
        }
        for section in filter(operator.attrgetter("executable"), elf.sections):
            for offset, _, symbol, _ in elf.relocations(section):
                index = start + offset // bpf.SIZE
                self.addresses[index] = data[symbol.section] + symbol.value + self.code[index].imm
            start += section.size // bpf.SIZE
        for _, definition, uses in self.object.maps:
            size = self.object.btf.size_of(definition.types["value"])
            is_empty = MAP_TYPES[definition.numbers["type"]].endswith("hash")
            address = self.allocate(0 if is_empty else size * definition.numbers["max_entries"])
            self.value_sizes[address] = size
            self.addresses |= dict.fromkeys(uses, address)

    def relocate(self, target):
        resolver = core.Resolver(self.object.btf, core.Kernel(target))
        for index, relocation in self.object.relocation_at.items():
            value, local, found, _ = resolver.resolve(relocation)
            opcode, dst, src, offset, imm = self.code[index].fields()
            if value is None:
                self.poisoned.add(index)
            elif opcode == bpf.LOAD_64:
                self.addresses[index] = value
            elif opcode & bpf.CLASS_MASK not in bpf.MEMORY_CLASSES:
                self.code[index] = Instruction(opcode, dst, src, offset, signed(value, 32))
            else:
                self.code[index] = Instruction(opcode, dst, src, value, imm)
                if relocation.kind == ext.FIELD_BYTE_OFFSET:
                    self.resize(index, local, found)

    def resize(self, index, local, target):
        """libbpf follows a change of width in an unsigned integer, and poisons any other."""
        if core.load_size(local) == core.load_size(target):
            return
        kinds = [core.field_at(place).type for place in (local, target)]
        if all(each.kind == types.INT and each.encoding != types.INT_SIGNED for each in kinds):
            opcode = self.code[index].opcode & ~0x18 | SIZE_BITS[core.load_size(target)]
            self.code[index] = Instruction(opcode, *self.code[index].fields()[1:])
        else:
            self.poisoned.add(index)

    def memory(self, address, size):
        number, offset = divmod(address % 2**64, REGION)
        if number >= len(self.regions) or offset + size > len(self.regions[number]):
            raise RefusedError(f"invalid access of {size} bytes at {address:#x}")
        return memoryview(self.regions[number])[offset : offset + size]

    def read(self, address, size):
        return int.from_bytes(self.memory(address, size), self.order)

    def write(self, address, size, value):
        self.memory(address, size)[:] = (value % (1 << 8 * size)).to_bytes(size, self.order)

    def run(self, name, data=b""):
        """One test run, whose context is that of an XDP program or else a `__sk_buff`."""
        (program,) = [each for each in self.object.functions if each.name == name]
        self.packet = bytearray(data or 64)
        start, context = self.allocate(self.packet), self.allocate(192)
        end = start + len(self.packet)
        fields = {0: len(self.packet), 40: 1, 76: start, 80: end}
        for offset, value in ({0: start, 4: end} if program.section == "xdp" else fields).items():
            self.write(context + offset, 4, value)
        value = self.call(program.start, [context, 0, 0, 0, 0])
        return RunResult(value % 2**32, bytes(self.packet), b"")

    def call(self, index, arguments):
        frame = self.allocate(b"\xa5" * 512) + 512
        registers = [0, *arguments, 0, 0, 0, 0, frame]
        while True:
            instruction = self.code[index]
            opcode, dst, src, offset, imm = instruction.fields()
            group = opcode & bpf.CLASS_MASK
            if index in self.poisoned:
                self.refuse(index, "failed to resolve CO-RE relocation")
            if opcode == bpf.EXIT:
                return registers[0]
            if opcode == bpf.CALL:
                registers[:6] = [self.call_at(index, registers[1:6]) % 2**64, *[2**63] * 5]
            elif opcode == bpf.LOAD_64:
                constant = wide_immediate(instruction, self.code[index + 1])
                registers[dst] = self.addresses.get(index, constant)
                index += 1
            elif group in (bpf.ALU, bpf.ALU64):
                if opcode == bpf.ADD_REGISTER and src == bpf.FRAME_POINTER:
                    self.check_stack_offset(index, signed(registers[dst], 64))
                registers[dst] = self.compute(instruction, registers)
            elif group in bpf.MEMORY_CLASSES:
                self.access(instruction, registers)
            elif opcode == bpf.GOTO_LONG:
                index += imm
            elif opcode == bpf.GOTO or holds(instruction, registers):
                index += offset
            index += 1

    def refuse(self, index, words):
        raise RefusedError(f"; {self.object.locate(index).text}\n{words}")

    def check_stack_offset(self, index, number):
        if abs(number) >= LARGEST_STACK_OFFSET:
            self.refuse(index, f"math between fp pointer and {number} is not allowed")

    def compute(self, instruction, registers):
        opcode, dst, src, offset, imm = instruction.fields()
        bits = 64 if opcode & bpf.CLASS_MASK == bpf.ALU64 else 32
        operation, from_register = opcode & bpf.OPERATION_MASK, opcode & bpf.FROM_REGISTER
        if operation == bpf.END:
            swaps = bits == 64 or bool(from_register) != (self.order == "big")
            data = (registers[dst] % (1 << imm)).to_bytes(imm // 8, "little")
            return int.from_bytes(data, "big" if swaps else "little")
        left = registers[dst] % (1 << bits)
        right = (registers[src] if from_register else imm) % (1 << bits)
        if operation == bpf.MOV:
            result = signed(right, offset) if offset else right
        elif operation == bpf.LSH:
            result = left << right % bits
        elif operation in (bpf.RSH, bpf.ARSH):
            result = (left if operation == bpf.RSH else signed(left, bits)) >> right % bits
        elif operation in (bpf.DIV, bpf.MOD):
            if offset:
                left, right = signed(left, bits), signed(right, bits)
            quotient = right and abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
            result = quotient if operation == bpf.DIV else left - quotient * right
        else:
            result = ARITHMETIC[operation](left, right)
        return result % (1 << bits)

    def access(self, instruction, registers):
        opcode, dst, src, offset, imm = instruction.fields()
        group, mode = opcode & bpf.CLASS_MASK, opcode & bpf.MODE_MASK
        size = bpf.access_size(opcode)
        if group == bpf.LDX:
            value = self.read(registers[src] + offset, size)
            registers[dst] = signed(value, 8 * size) % 2**64 if mode == bpf.MEMORY_SIGNED else value
            return
        address, value = registers[dst] + offset, registers[src] if group == bpf.STX else imm
        if mode == bpf.ATOMIC:
            old = self.read(address, size)
            if imm == bpf.ATOMIC_COMPARE_EXCHANGE:
                value, src = value if old == registers[0] % (1 << 8 * size) else old, 0
            elif imm != bpf.ATOMIC_EXCHANGE:
                value = ARITHMETIC[imm & bpf.OPERATION_MASK](old, value)
            if imm & bpf.ATOMIC_FETCH:
                registers[src] = old
        self.write(address, size, value)

    def call_at(self, index, arguments):
        if index in self.object.calls:
            return self.call(self.object.calls[index].start, arguments)
        first, second, third, fourth, _ = arguments
        match helpers.name_of(self.code[index].imm):
            case "probe_read_kernel":
                data = bytes(self.memory(third, second)) if third else bytes(second)
                self.memory(first, second)[:] = data
                return 0 if third else -errno.EFAULT
            case "skb_load_bytes":
                if second + fourth > len(self.packet):
                    return -errno.EFAULT
                self.memory(third, fourth)[:] = self.packet[second : second + fourth]
            case "map_lookup_elem":
                offset = self.read(second, 4) * self.value_sizes[first]
                return first + offset if offset < len(self.regions[first // REGION]) else 0
            case "get_prandom_u32" | "ktime_get_ns":
                return random.getrandbits(32)
            case name:
                raise NotImplementedError(f"bpf_{name} needs the `runner` fixture")
        return 0


def holds(jump, registers):
    opcode, dst, src, _, imm = jump.fields()
    bits = 64 if opcode & bpf.CLASS_MASK == bpf.JMP else 32
    operation = opcode & bpf.OPERATION_MASK
    operands = [registers[dst], registers[src] if opcode & bpf.FROM_REGISTER else imm]
    if operation in SIGNED_COMPARISONS:
        return COMPARISONS[SIGNED_COMPARISONS[operation]](*(signed(n, bits) for n in operands))
    return COMPARISONS[operation](*(n % (1 << bits) for n in operands))
