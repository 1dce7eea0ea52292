"""Rule: code reads no address from data."""

from __future__ import annotations

from typing import Final

from cfront.verifier.addresses import Address, accessed, final_uses
from cfront.verifier.code import Instruction
from cfront.verifier.module import Definition, Module
from cfront.verifier.options import TABLE_ERROR
from cfront.verifier.syntax import number_of, split, type_in
from cfront.verifier.writer import before, define_as

_MOST_SOURCES: Final = 64
_DATA_SECTIONS: Final = (".data", ".rodata")


def find_tables(module: Module) -> None:
    """Fills in `module.tables`. No loader relocates an address that data holds."""
    for name in module.variables_with("ptr @") + module.variables_with("ptr getelementptr"):
        variable = module.variable(name)
        if variable is None or name.startswith("@llvm.") or " addrspace(" in variable.line:
            continue
        if not variable.section or variable.section.startswith(_DATA_SECTIONS):
            # What is not constant may come to hold anything, so it has no known entries.
            typed = variable.typed_value
            module.tables[name] = _addresses_in(module, typed, 0) if variable.is_constant else {}


def _addresses_in(module: Module, typed: str, start: int) -> dict[int, str]:
    type = type_in(typed)
    value = typed[len(type) + 1 :]
    if type == "ptr":
        return {start: "null" if value == "zeroinitializer" else value}
    if value == "zeroinitializer" and type.startswith(("%", "{", "<{")):
        elements = [f"{member} zeroinitializer" for _, member in module.members(type)]
    elif value == "zeroinitializer" and type[0] == "[" and ("ptr" in type or "%" in type):
        count, _, element = type[1:-1].partition(" x ")
        elements = [f"{element} zeroinitializer"] * int(count)
    elif value.startswith(("[", "{", "<{")):
        elements = split(value.removeprefix("<").removesuffix(">")[1:-1].strip())
    else:
        return {}
    if type.startswith("[") and elements:
        size = module.size_of(type_in(elements[0]))
        offsets = [index * size for index in range(len(elements))]
    else:
        offsets = [offset for offset, _ in module.members(type)]
    found: dict[int, str] = {}
    for offset, element in zip(offsets, elements, strict=False):
        found.update(_addresses_in(module, element, start + offset))
    return found


def choose_addresses(module: Module, definition: Definition) -> None:
    """Turns a read of a table of addresses into a choice between them."""
    function = definition.code
    if not module.tables:
        return
    for load in function.all("load"):
        address = Address(module, function, load.read().operands[0])
        table = module.tables.get(address.base, {})
        if table and load.type in ("ptr", "i64") and "volatile" not in load.flags:
            _choose(module, definition, load, address, table)
        elif load.type == "ptr":
            _refuse_if_in_table(module, definition, load)
    for call in function.all("call"):
        if "@llvm.memcpy.p0.p0" in call.text and " i1 false)" in call.text:
            address = Address(module, function, call.read().operands[1])
            following = function.following(call)
            size = number_of(call.operands[2]) or 0
            for offset, value in module.tables.get(address.base, {}).items():
                if not address.indices and 0 <= offset - address.offset <= size - 8:
                    out = before(function, following)
                    distance = offset - address.offset
                    slot = out.compute(f"getelementptr i8, ptr {call.operands[0]}, i64 {distance}")
                    out.emit(f"store volatile ptr {value}, ptr {slot}, align 8")


def _refuse_if_in_table(module: Module, definition: Definition, load: Instruction) -> None:
    """Makes LLVM report a use of an address from a table that `_choose` cannot see through."""
    function = definition.code
    name = _table_behind(module, definition, load.operands[0], set())
    ends = final_uses(function, load.name) if name else []
    # A variable may have been given a kernel address, which a helper can read.
    is_passed = any([use.instruction.helper != 0 for use, _ in ends]) and bool(module.tables[name])
    is_passed = is_passed and "volatile" not in load.flags
    if is_passed or any([use.index in accessed(use.instruction) for use, _ in ends]):
        refusal = f"@{TABLE_ERROR}.{list(module.tables).index(name)}"
        before(function, load).emit(f"call void {refusal}()")
        shown = name.strip('@"')
        module.added[f'declare void {refusal}() "dontcall-error"="{shown}"'] = None


def _table_behind(
    module: Module, definition: Definition, pointer: str, seen: set[tuple[str, str]]
) -> str:
    """A table that a pointer may lead into, through choices and static functions' parameters."""
    base = Address(module, definition.code, pointer).base
    if base in module.tables or (definition.name, base) in seen or len(seen) > _MOST_SOURCES:
        return base if base in module.tables else ""
    seen.add((definition.name, base))
    found = definition.code.definition(base)
    sources: list[tuple[Definition, str]] = []
    if found is not None and found.opcode in ("phi", "select"):
        sources = [(definition, operand) for operand in found.operands]
    elif base in definition.parameters and definition.is_static:
        index = list(definition.parameters).index(base)
        for caller in module.functions.values():
            calls = [each for each in caller.code.all("call") if definition.name + "(" in each.text]
            sources += [
                (caller, each) for call in calls for each in call.read().operands[index:][:1]
            ]
    names = [_table_behind(module, owner, source, seen) for owner, source in sources]
    return max(names, default="")


def _choose(
    module: Module,
    definition: Definition,
    load: Instruction,
    address: Address,
    table: dict[int, str],
) -> None:
    stride = min([scale for _, scale in address.indices] or [1 << 62])
    if any([scale % stride for _, scale in address.indices]):
        stride = 1
    entries = {at: value for at, value in table.items() if (at - address.offset) % stride == 0}
    variable = module.variable(address.base)
    assert variable is not None
    slots = len(range(address.offset % stride, module.size_of(variable.type) - 7, stride))
    # The other slots hold numbers. C reads no pointer from those, except in a union.
    is_typed = load.type == "ptr" and variable.type.startswith(("%struct", "["))
    if not entries or (len(entries) < slots and not is_typed):
        return
    if all(
        [
            use.index in accessed(use.instruction)
            for use, _ in final_uses(definition.code, load.name)
        ]
    ):
        # Any test for null has become one of the index, and the verifier might not follow that.
        entries = {at: value for at, value in entries.items() if value != "null"} or entries
    out = before(definition.code, load)
    offset = str(address.offset)
    for index, scale in address.indices:
        offset = out.compute(f"add i64 {offset}, {out.compute(f'mul i64 {index}, {scale}')}")
    offset = out.hidden("i64", offset) if address.indices else offset
    result = "null" if "null" in entries.values() else entries[max(entries)]
    for start, value in [entry for entry in entries.items() if entry[1] != result]:
        result = out.choose(out.compute(f"icmp eq i64 {offset}, {start}"), "ptr", value, result)
    if load.type != "ptr":
        result = out.compute(f"ptrtoint ptr {result} to i64")
    define_as(definition.code, load, load.type, result)
