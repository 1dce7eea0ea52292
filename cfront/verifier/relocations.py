"""Rule: a relocation is read at its use, behind its guard. Also makes one for part of a member."""

from __future__ import annotations

from cfront.verifier.addresses import CORRECTION, RELOCATION, repeat
from cfront.verifier.code import Function, Instruction
from cfront.verifier.flow import successors
from cfront.verifier.module import Definition, Module
from cfront.verifier.syntax import between, split
from cfront.verifier.writer import uses


def read_again(module: Module, definition: Definition) -> None:
    """Only a relocation that is read just before its use becomes part of the access."""
    function = definition.code
    joined: set[Instruction] = set()
    for first in function.all("phi"):
        load = function.definitions.get(between(first.text, "[ ", ","))
        if load is None or load.opcode != "load" or RELOCATION not in load.text or first in joined:
            continue
        for phi in _joined_reads(function, load.read(), first.read()):
            joined.add(phi)
            for use in uses(function, phi.name):
                if use.instruction.opcode != "phi":
                    use.set(function, use.writer(function).copy(load, {}))


def keep_behind_guards(module: Module, definition: Definition) -> None:
    """LLVM's mark stays where the source has the relocation, so its value is read again there."""
    function = definition.code
    for load in function.all("load"):
        if RELOCATION not in load.text or _is_marked_in_place(function, load):
            continue
        marks: list[list[Instruction]] = []
        for user in function.users(load.name):
            if user.opcode == "getelementptr":
                marks += [[load, user, mark] for mark in function.users(user.name)]
            else:
                marks.append([load, user])
        is_marked = all([chain[-1].is_mark for chain in marks])
        blocks = {chain[-1].block for chain in marks}
        # What every branch needs may as well be read before them.
        if (
            is_marked
            and load.block not in blocks
            and not blocks.issuperset(successors(function, load.block))
        ):
            for chain in marks:
                for use in uses(function, chain[-2].name):
                    if use.instruction is chain[-1]:
                        use.set(function, repeat(use.writer(function), chain[:-1], {}))


def share_no_reads(module: Module, definition: Definition) -> None:
    """LLVM would keep a correction's numbers in registers, or spill them, and not set them anew."""
    function = definition.code
    for load in function.all("load") if CORRECTION in function.text else []:
        name = load.read().operands[0] if RELOCATION in load.text else ""
        variable = module.variable(name)
        if variable is None or ":" not in name:  # a type's id has no colon, and one read
            continue
        users = function.users(load.name)
        if any([user.opcode != "getelementptr" or user.operands[0] == "null" for user in users]):
            own = name.replace(":", f".{len(module.added)}:", 1)
            module.added[own + variable.line[len(name) :]] = None
            function.edit(load).replace(name, own)


def _joined_reads(function: Function, load: Instruction, first: Instruction) -> list[Instruction]:
    """The `phi`s by which LLVM reuses reads of one relocation from several branches."""
    phis = [first]
    for phi in phis:
        sources = [function.definition(operand) for operand in phi.operands]
        for source in sources:
            is_same = source is not None and (source.opcode, source.operands) == (
                "load",
                load.operands,
            )
            if source is None or (source.opcode != "phi" and not is_same):
                return []
        for other in [*sources, *function.users(phi.name)]:
            if other is not None and other.opcode == "phi" and other not in phis:
                phis.append(other)
    return phis


def _is_marked_in_place(function: Function, load: Instruction) -> bool:
    """A quick answer for the usual case."""
    user = function.following(load)
    if user.opcode == "getelementptr" and user.text.partition(", !")[0].endswith(load.name):
        load, user = user, function.following(user)
    return user.is_mark and f" {load.name})" in user.text


def further(module: Module, relocation: str, offset: int) -> str:
    """The relocation of what starts `offset` bytes into a member, or nothing if nothing does.

    LLVM names one `llvm.TYPE:KIND:OFFSET$INDEX:INDEX...`.
    """
    variable = module.variable(relocation)
    if not offset or variable is None:
        return relocation
    head, _, path = relocation[:-1].rpartition("$")
    name, _, start = head.rpartition(":")
    parts = _parts(module, between(variable.line, "!llvm.preserve.access.index ", " "), [])
    for index in path.split(":")[1:]:
        _, type, counts = parts[min(int(index), len(parts) - 1)] if parts else (0, "", [])
        parts = _parts(module, type, counts[1:])
    left = offset
    while left:
        if len(parts) == 1 and parts[0][0] < 0:
            stride, type, counts = parts[0]
            index_number, left = divmod(left, -stride)
            if index_number >= counts[0] > 0:
                return ""  # libbpf would refuse the whole object
        else:
            starts = [number for number, part in enumerate(parts) if 0 <= part[0] <= left]
            if not starts:
                return ""
            # Of a union's members, the first is the likeliest to be in every kernel.
            holding = [n for n in starts if left < parts[n][0] + _size(module, parts[n][1])]
            index_number = holding[0] if holding else starts[-1]
            skipped, type, counts = parts[index_number]
            if not type:
                return ""  # a bit-field's relocation would give the start of its unit
            left -= skipped
        path += f":{index_number}"
        parts = _parts(module, type, counts[1:])
    moved = f'{name}:{int(start) + offset}${path}"'
    if module.variable(moved) is None:
        module.added[moved + variable.line[len(relocation) :]] = None
    return moved if offset > 0 else ""


def _parts(module: Module, type: str, counts: list[int]) -> list[tuple[int, str, list[int]]]:
    """Each member's offset, type and array bounds; or an array's element, with minus its size."""
    node = _underlying(module, type)
    if not counts and "DW_TAG_array_type" in node:
        counts = [int(_field(each, "count") or "0") for each in _elements(module, node)]
        type = _field(node, "baseType")
    if counts:
        size = _size(module, type)
        for count in counts[1:]:
            size *= count
        return [(-size, type, counts)] if size else []
    members = _elements(module, node) if "DW_TAG_enumeration_type" not in node else []
    types = ["" if "DIFlagBitField" in each else _field(each, "baseType") for each in members]
    offsets = [int(_field(each, "offset") or "0") // 8 for each in members]
    return [(offset, type, []) for offset, type in zip(offsets, types, strict=True)]


def _size(module: Module, type: str) -> int:
    return int(_field(_underlying(module, type), "size") or "0") // 8


def _underlying(module: Module, type: str) -> str:
    node = module.node(type) if type else ""
    while "!DIDerivedType" in node and "DW_TAG_pointer_type" not in node:
        node = module.node(_field(node, "baseType") or "none")
    return node


def _field(node: str, name: str) -> str:
    return between(node.replace("(", " ").replace(")", ","), f" {name}: ", ",")


def _elements(module: Module, node: str) -> list[str]:
    listed = module.node(_field(node, "elements") or "none")[2:-1]
    return [module.node(each) for each in split(listed)] if listed else []
