"""Turns a parsed instruction into data directives, with the encodings of RFC 9669.

Registers, constants and labels are not known until LLVM prints the template, so each field is an
expression that LLVM evaluates. So is each check: it divides by its condition, and the error about a
line tells which problem the line stands for.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.backend.asm.parser import MEMORY_OPERAND, NAME, REGISTER, Node
from cfront.backend.asm.problems import BadStatement
from cfront.backend.asm.relocations import WIDE_MARK
from cfront.bpf import instructions as bpf

if TYPE_CHECKING:
    from collections.abc import Callable

# A directive, and the problem that an error in it means ("" leaves the wording to LLVM).
Line = tuple[str, str]

_SIZES: Final = {"32": 0x00, "16": 0x08, "8": 0x10, "64": 0x18}
_SWAPS: Final = {"le": bpf.ALU, "be": bpf.ALU | bpf.FROM_REGISTER, "bswap": bpf.ALU64}
_ARITHMETIC: Final = {
    "+=": bpf.ADD, "-=": bpf.SUB, "*=": bpf.MUL, "/=": bpf.DIV, "s /=": bpf.DIV, "|=": bpf.OR,
    "&=": bpf.AND, "<<=": bpf.LSH, ">>=": bpf.RSH, "%=": bpf.MOD, "s %=": bpf.MOD, "^=": bpf.XOR,
    "s >>=": bpf.ARSH,
}  # fmt: skip
_ATOMIC_OPERATORS: Final = {"add": "+=", "or": "|=", "and": "&=", "xor": "^="}
_COMPARISONS: Final = {
    "==": bpf.JEQ, ">": bpf.JGT, ">=": bpf.JGE, "&": bpf.JSET, "!=": bpf.JNE, "s >": bpf.JSGT,
    "s >=": bpf.JSGE, "<": bpf.JLT, "<=": bpf.JLE, "s <": bpf.JSLT, "s <=": bpf.JSLE,
}  # fmt: skip

# The symbol .Lr.r3 is 3, so `.Lr.$0` is the number of the register that operand 0 is given.
# A memory operand prints as "(r10 - 8)", which the macro takes apart a character at a time.
PRELUDE: Final = "".join(
    f".set .L{bank}.{bank}{number}, {number}\n" for bank in "rw" for number in range(12)
) + (
    r""".macro .Lsplit_memory text
.set .Lbase, 0; .set .Loffset, 0; .set .Lsign, 0
.irpc c, "\text"
.ifc "\c","+"; .set .Lsign, 1; .endif
.ifc "\c","-"; .set .Lsign, -1; .endif
.ifdef ".Lr.r\c"
.if .Lsign; .set .Loffset, .Loffset * 10 + .Lsign * \c; .else; .set .Lbase, .Lbase * 10 + \c; .endif
.endif
.endr
.endm
"""
)


def check(condition: str, problem: str) -> Line:
    """A directive that takes no room, and fails unless the condition is constant and true."""
    return f".fill 0, 1, 1 / ({condition})", problem


def register_symbol(register: Node) -> str:
    """The symbol that holds a register's number. It is undefined for anything but a register."""
    return f".L{register.bank}.{register.text}"


def encode(instruction: Node, big_endian: bool) -> list[Line]:
    fields = _Fields(big_endian)
    _ENCODERS[instruction.kind](fields, *instruction.children)
    return fields.finish()


class _Fields:
    """An instruction as it is filled in. `lines` come before its bytes."""

    def __init__(self, big_endian: bool) -> None:
        self.big_endian = big_endian
        self.opcode = 0
        self.destination = "0"
        self.source = "0"
        self.offset = "0"
        self.immediate = "0"
        self.lines: list[Line] = []
        self.problems = ("", "")  # of the first four bytes, and of the rest

    def finish(self) -> list[Line]:
        high, low = self.source, self.destination
        if self.big_endian:
            high, low = low, high
        registers = f"(({high} << 4) | {low})"
        if self.opcode == bpf.LOAD_64:
            mark = ", ".join(map(str, WIDE_MARK))
            head, rest = f".byte {bpf.LOAD_64}, {registers}, {mark}", f".quad {self.immediate}"
        else:
            # Whole words, since LLVM's BPF writer can wait for a label only in 4 or 8 bytes.
            shifts = (24, 16, 0) if self.big_endian else (0, 8, 16)
            parts = (self.opcode, registers, f"({self.offset} & 0xffff)")
            word = " | ".join(f"({part} << {by})" for part, by in zip(parts, shifts, strict=True))
            head, rest = f".long {word}", f".long {self.immediate}"
        return [*self.lines, (head, self.problems[0]), (rest, self.problems[1])]

    def bounded(self, value: Node, low: int, high: int, problem: str) -> str:
        self.lines.append(check(_within(f"({value.text})", low, high), problem))
        return f"({value.text})"

    def set_immediate(self, value: Node) -> None:
        self.immediate = self.bounded(value, -(1 << 31), (1 << 32) - 1, "immediate")

    def set_offset(self, value: Node) -> None:
        self.offset = self.bounded(value, -(1 << 15), (1 << 15) - 1, "offset")

    def set_operands(self, destination: Node, source: Node) -> None:
        self.destination = register_symbol(destination)
        if source.kind == REGISTER:
            self.opcode |= bpf.FROM_REGISTER
            self.source = _register(source, destination.bank)
        else:
            self.set_immediate(source)

    def set_memory(self, memory: Node) -> str:
        """Sets the offset, and gives the base register."""
        if memory.kind == MEMORY_OPERAND:
            self.lines.append((f'.Lsplit_memory "{memory.text}"', ""))
            self.set_offset(Node(NAME, ".Loffset"))
            return ".Lbase"
        if len(memory.children) > 1:
            self.set_offset(memory.children[1])
        return _register(memory.children[0], "r")

    def set_target(self, target: Node) -> None:
        if not _is_label(target):
            self.set_offset(target)
            return
        self.offset = f"((({target.text}) - . - 8) / 8)"
        reach = _within(_distance_from_immediate(target), -(1 << 15), (1 << 15) - 1)
        self.immediate += f" + 0 / ({reach})"
        self.problems = ("target", "distance")

    def require_same(self, left: str, right: str) -> None:
        self.lines.append(check(f"{left} == {right}", "same-register"))


def _require(condition: bool) -> None:
    if not condition:
        raise BadStatement("operand")


def _within(value: str, low: int, high: int) -> str:
    return f"({value} >= {low}) && ({value} <= {high})"


def _register(register: Node, bank: str) -> str:
    _require(register.bank == bank)
    return register_symbol(register)


def _is_label(target: Node) -> bool:
    """A signed expression, or one with no name in it, counts instructions instead."""
    pending = [] if target.text[0] in "+-" else [target]
    while pending and pending[-1].kind != NAME:
        pending += pending.pop().children
    return bool(pending)


def _distance_from_immediate(target: Node) -> str:
    return f"((({target.text}) - . - 4) / 8)"


def _alu_class(register: Node) -> int:
    return bpf.ALU64 if register.bank == "r" else bpf.ALU


def _unsigned_size(size: Node) -> int:
    _require(size.text[0] == "u")
    return _SIZES[size.text[1:]]


def _bank_for(size: Node) -> str:
    return "r" if size.text == "u64" else "w"


def _move(fields: _Fields, destination: Node, source: Node) -> None:
    fields.opcode = bpf.MOV | _alu_class(destination)
    fields.set_operands(destination, source)


def _arithmetic(fields: _Fields, destination: Node, operator: Node, source: Node) -> None:
    fields.opcode = _ARITHMETIC[operator.text] | _alu_class(destination)
    fields.offset = "1" if operator.text in ("s /=", "s %=") else "0"
    fields.set_operands(destination, source)


def _negate(fields: _Fields, destination: Node, source: Node) -> None:
    fields.opcode = bpf.NEG | _alu_class(destination)
    fields.destination = register_symbol(destination)
    fields.require_same(fields.destination, _register(source, destination.bank))


def _swap(fields: _Fields, destination: Node, swap: Node, source: Node) -> None:
    fields.opcode = bpf.END | _SWAPS[swap.text[:-2]]
    fields.destination = _register(destination, "r")
    fields.immediate = swap.text[-2:]
    fields.require_same(fields.destination, _register(source, "r"))


def _sign_extend(fields: _Fields, destination: Node, size: Node, source: Node) -> None:
    _require(size.text[0] == "s" and (size.text != "s32" or destination.bank == "r"))
    _move(fields, destination, source)
    fields.offset = size.text[1:]


def _cast(fields: _Fields, destination: Node, source: Node, to: Node, start: Node) -> None:
    _require(destination.bank == "r")
    _move(fields, destination, source)
    high, low = (fields.bounded(space, 0, 0xFFFF, "address-space") for space in (to, start))
    fields.offset = "1"
    fields.immediate = f"({high} << 16) | {low}"


def _load_wide(fields: _Fields, destination: Node, value: Node) -> None:
    fields.opcode = bpf.LOAD_64
    fields.destination = _register(destination, "r")
    fields.immediate = value.text


def _load_pseudo(fields: _Fields, destination: Node, source: Node, value: Node) -> None:
    _load_wide(fields, destination, value)
    fields.source = fields.bounded(source, 0, 15, "pseudo")


def _load(fields: _Fields, destination: Node, size: Node, memory: Node) -> None:
    signed = size.text[0] == "s"
    _require(destination.bank == "r" or not (signed or size.text == "u64"))
    fields.opcode = bpf.LDX | (bpf.MEMORY_SIGNED if signed else bpf.MEMORY) | _SIZES[size.text[1:]]
    fields.destination = register_symbol(destination)
    fields.source = fields.set_memory(memory)


def _load_packet(fields: _Fields, destination: Node, size: Node, index: Node) -> None:
    _require(size.text != "u64")
    fields.lines.append(check(f"{_register(destination, 'r')} == 0", "operand"))
    fields.opcode = (
        bpf.LD | (bpf.INDIRECT if index.kind == REGISTER else bpf.ABSOLUTE) | _unsigned_size(size)
    )
    if index.kind == REGISTER:
        fields.source = _register(index, "r")
    else:
        fields.set_immediate(index)


def _store(fields: _Fields, size: Node, memory: Node, value: Node) -> None:
    fields.opcode = (
        bpf.MEMORY | _unsigned_size(size) | (bpf.STX if value.kind == REGISTER else bpf.ST)
    )
    fields.destination = fields.set_memory(memory)
    if value.kind == REGISTER:
        fields.source = _register(value, "r" if size.text == "u64" else value.bank)
    else:
        fields.set_immediate(value)


def _atomic(fields: _Fields, operation: int, size: Node, memory: Node, value: Node) -> None:
    _require(size.text in ("u32", "u64") or operation in (bpf.ATOMIC_LOAD, bpf.ATOMIC_STORE))
    fields.opcode = bpf.STX | bpf.ATOMIC | _unsigned_size(size)
    fields.destination = fields.set_memory(memory)
    # The one atomic operation that is older than the w registers also takes an r for 32 bits.
    is_legacy = operation == _ARITHMETIC["+="] and value.bank == "r"
    fields.source = _register(value, "r" if is_legacy else _bank_for(size))
    fields.immediate = str(operation)


def _lock(fields: _Fields, size: Node, memory: Node, operator: Node, value: Node) -> None:
    _require(operator.text in _ATOMIC_OPERATORS.values())
    _atomic(fields, _ARITHMETIC[operator.text], size, memory, value)


def _fetch(fields: _Fields, old: Node, name: Node, size: Node, memory: Node, value: Node) -> None:
    operator = _ATOMIC_OPERATORS[name.text.removeprefix("atomic_fetch_")]
    _atomic(fields, _ARITHMETIC[operator] | bpf.ATOMIC_FETCH, size, memory, value)
    fields.require_same(_register(old, value.bank), fields.source)


def _exchange(fields: _Fields, old: Node, name: Node, memory: Node, value: Node) -> None:
    _atomic(fields, bpf.ATOMIC_EXCHANGE, Node(NAME, "u" + name.text[-2:]), memory, value)
    fields.require_same(_register(old, value.bank), fields.source)


def _compare_exchange(
    fields: _Fields, old: Node, name: Node, memory: Node, expected: Node, value: Node
) -> None:
    _atomic(fields, bpf.ATOMIC_COMPARE_EXCHANGE, Node(NAME, "u" + name.text[-2:]), memory, value)
    for register in (old, expected):
        fields.lines.append(check(f"{_register(register, value.bank)} == 0", "operand"))


def _load_acquire(fields: _Fields, destination: Node, size: Node, memory: Node) -> None:
    _atomic(fields, bpf.ATOMIC_LOAD, size, memory, destination)
    fields.destination, fields.source = fields.source, fields.destination


def _store_release(fields: _Fields, size: Node, memory: Node, value: Node) -> None:
    _atomic(fields, bpf.ATOMIC_STORE, size, memory, value)


def _branch(fields: _Fields, left: Node, comparison: Node, right: Node, target: Node) -> None:
    fields.opcode = _COMPARISONS[comparison.text] | (bpf.JMP if left.bank == "r" else bpf.JMP32)
    fields.set_operands(left, right)
    fields.set_target(target)


def _goto(fields: _Fields, target: Node) -> None:
    fields.opcode = bpf.GOTO
    fields.set_target(target)


def _goto_long(fields: _Fields, target: Node) -> None:
    fields.opcode = bpf.GOTO_LONG
    if _is_label(target):
        fields.immediate = _distance_from_immediate(target)
        fields.problems = ("", "target")
    else:
        fields.set_immediate(target)


def _goto_register(fields: _Fields, register: Node) -> None:
    fields.opcode = bpf.GOTO_REGISTER
    fields.destination = _register(register, "r")


def _may_goto(fields: _Fields, target: Node) -> None:
    fields.opcode = bpf.JMP | bpf.JCOND
    fields.set_target(target)


def _call(fields: _Fields, callee: Node) -> None:
    fields.opcode = bpf.CALL
    fields.immediate = callee.text


def _call_register(fields: _Fields, register: Node) -> None:
    fields.opcode = bpf.CALL_REGISTER
    fields.destination = _register(register, "r")


def _exit(fields: _Fields) -> None:
    fields.opcode = bpf.EXIT


_ENCODERS: Final[dict[str, Callable[..., None]]] = {
    "move": _move, "arithmetic": _arithmetic, "negate": _negate, "swap": _swap,
    "sign_extend": _sign_extend, "cast": _cast, "load_wide": _load_wide,
    "load_pseudo": _load_pseudo, "load": _load, "load_packet": _load_packet, "store": _store,
    "lock": _lock, "fetch": _fetch, "exchange": _exchange, "compare_exchange": _compare_exchange,
    "load_acquire": _load_acquire, "store_release": _store_release, "branch": _branch,
    "goto": _goto, "goto_long": _goto_long, "goto_register": _goto_register,
    "may_goto": _may_goto, "call": _call, "call_register": _call_register, "exit": _exit,
}  # fmt: skip
