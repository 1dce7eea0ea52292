"""The tables that LLVM makes of a `switch` whose cases only choose a constant."""

from __future__ import annotations

from cfront.verifier.addresses import Address
from cfront.verifier.code import Function, Instruction
from cfront.verifier.module import Module
from cfront.verifier.syntax import number_of, split, value_in, width_of


def table_entries(module: Module, function: Function, lookup: Instruction) -> list[int]:
    """The numbers that an instruction may give if it reads such a table, and else none."""
    if lookup.opcode == "trunc" and lookup.operands[0].startswith("%switch.downshift"):
        return _packed_entries(function, lookup)
    if lookup.opcode != "load":
        return []
    name = Address(module, function, lookup.operands[0]).base
    table = module.variable(name) if name.startswith("@switch.table") else None
    if table is None or not table.type.endswith(f" x {lookup.type}]"):
        return []
    entries = table.typed_value[len(table.type) + 1 :]
    if not entries.startswith('c"'):
        return [number_of(value_in(each)) or 0 for each in split(entries[1:-1])]
    first, *pieces = entries[2:-1].replace("\\\\", "\\5C").split("\\")
    letters = first + "".join([piece[2:] for piece in pieces])
    return [int(piece[:2], 16) for piece in pieces] + [ord(each) for each in letters]


def _packed_entries(function: Function, lookup: Instruction) -> list[int]:
    """A small table is the bits of one number, which is shifted by a multiple of their width."""
    shift = function.definition(lookup.operands[0])
    if shift is None or shift.opcode != "lshr":
        return []
    packed, amount = number_of(shift.operands[0]), function.definition(shift.operands[1])
    step = number_of(amount.operands[1]) if amount and amount.opcode == "shl" else None
    if packed is None or step is None:
        return []
    whole, mask = width_of(shift.type), (1 << width_of(lookup.type)) - 1
    return [(packed % (1 << whole)) >> start & mask for start in range(0, whole, 1 << step)]
