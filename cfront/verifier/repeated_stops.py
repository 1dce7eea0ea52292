"""Rule: a CO-RE check is dropped if the verifier cannot come to it and miss an equal one.

Codegen ties a check to each use of a member, so that it goes with a use that is optimised away.
Its last operand is a number that equal checks share. The verifier may skip either side of a branch,
since it knows frozen settings, relocations and the stack. But it knows nothing of what a helper has
fetched, so it walks both sides of the first test of that.
"""

from __future__ import annotations

from typing import Final

from cfront.bpf.load_stop import CHECK_CONSTRAINTS, TIE_CONSTRAINTS
from cfront.verifier.addresses import Address, accessed, is_transfer
from cfront.verifier.code import BINARY, CASTS, Block, Function, Instruction
from cfront.verifier.flow import Flow
from cfront.verifier.module import Definition, Module
from cfront.verifier.writer import define_as

_CHECK: Final = f'"{CHECK_CONSTRAINTS}"('
_TIE: Final = f'"", "{TIE_CONSTRAINTS}"('
_KEEP: Final = 'asm sideeffect "", "r"('
_FETCHES: Final = (4, 112, 113, 148)  # probe_read, its two kinds, and copy_from_user
_FARTHEST_FETCH: Final = 64  # instructions before its test


def drop_repeated(module: Module, definition: Definition) -> None:
    function = definition.code
    checks = [call.read() for call in function.all("call") if _CHECK in call.text]
    are_different = len({check.operands[-1] for check in checks}) == len(checks)
    repeated = set() if are_different else _repeated(_Walk(module, function), checks)
    for check in checks:
        if check in repeated:
            define_as(function, check, "i64", "0")
        else:
            function.edit(check).text = check.text.replace(' asm "', ' asm sideeffect "')
        # The optimiser has had its say, and a tie would only hinder the choice of registers.
        for user in function.users(check.name):
            if _TIE in user.text:
                define_as(function, user, user.types[0], user.operands[0])
            elif _KEEP in user.text:
                function.edit(user).text = ""


def _repeated(walk: _Walk, checks: list[Instruction]) -> set[Instruction]:
    repeated: set[Instruction] = set()
    checked_from: dict[str, list[Block]] = {}
    for check in checks:
        blocks = checked_from.setdefault(check.operands[-1], [])
        if any([walk.flow.dominates(block, check.block) for block in blocks]):
            repeated.add(check)
        else:
            blocks += walk.leading_to(check.block)
    return repeated


class _Walk:
    """The ways that the verifier takes on any kernel and under any settings."""

    def __init__(self, module: Module, function: Function) -> None:
        self._module: Final = module
        self.flow: Final = Flow(function)
        self._function: Final = function

    def leading_to(self, target: Block) -> list[Block]:
        """The blocks from which it is sure to walk all of `target`."""
        found = [target]
        for block in found if _runs_through(target) else []:
            for earlier in self.flow.predecessors[block]:
                if earlier not in found and self._goes_every_way(earlier):
                    found.append(earlier)
        return found

    def _goes_every_way(self, block: Block) -> bool:
        branch = block.instructions[-1].read()
        if branch.opcode != "br" or not _runs_through(block):
            return False
        return len(branch.operands) == 1 or self._is_unknown(branch.operands[0], block, set())

    def _is_unknown(self, value: str, block: Block, tested: set[Instruction]) -> bool:
        """Whether the block computes it from constants and fetched values, each used once."""
        found = self._function.definition(value)
        if found is None or found.block is not block or found in tested:
            return False
        tested.add(found)
        if found.opcode == "load":
            return self._is_fetched(found)
        if found.helper:
            return found.helper in _FETCHES
        if _TIE in found.text:
            return self._is_unknown(found.operands[0], block, tested)
        variables = [each for each in found.operands if each.startswith("%")]
        if found.detail in ("eq", "ne"):  # a fetched value may equal anything, or differ from it
            for each in variables:
                side = self._function.definition(each)
                if side and side.opcode == "load" and self._is_unknown(each, block, tested):
                    return True
        is_computed = found.opcode in BINARY or found.opcode in CASTS or found.type == "i1"
        if not is_computed or found.opcode in ("phi", "call") or not variables:
            return False
        return all([self._is_unknown(each, block, tested) for each in variables])

    def _is_fetched(self, read: Instruction, operand: int = 0) -> bool:
        """Whether it reads a local whose last write was a fetch of all of it, or a copy of one."""
        local = self._local(read.operands[operand])
        if local is None:
            return False
        size = self._module.local_size(local)
        for each in self._leading_up_to(read):
            if each.helper in _FETCHES:
                if each.operands[:2] == [local.name, str(size)]:
                    return True
            elif each.opcode == "store" or is_transfer(each):
                target = each.operands[accessed(each)[0]]
                written = self._local(target)
                if written is None or written is local:
                    # Unlike fetched bytes, a copy learns from a test, so no branch may follow it.
                    is_near = target == local.name and each.block is read.block
                    return is_near and self._copies_fetched(each, size)
            elif each.opcode != "call" or each.is_real_call or _is_writing_assembly(each):
                break
        return False

    def _copies_fetched(self, write: Instruction, size: int) -> bool:
        if write.opcode != "store":
            is_whole = "memset" not in write.detail and write.operands[2] == str(size)
            return is_whole and self._is_fetched(write, 1)
        load = self._function.definitions.get(write.operands[0])
        if load is None or load.opcode != "load" or self._function.users(load.name) != [write]:
            return False
        return self._module.size_of(write.type) == size and self._is_fetched(load.read())

    def _leading_up_to(self, last: Instruction) -> list[Instruction]:
        """The effects that always come just before it, the latest first."""
        block, instructions = last.block, last.block.instructions
        found = instructions[: instructions.index(last)]
        while len(self.flow.predecessors[block]) == 1 and len(found) < _FARTHEST_FETCH:
            block = self.flow.predecessors[block][0]
            found = block.instructions + found
        return [each.read() for each in found[::-1] if each.has_effect]

    def _local(self, address: str) -> Instruction | None:
        found = self._function.definition(Address(self._module, self._function, address).base)
        return found if found is not None and found.opcode == "alloca" else None


def _runs_through(block: Block) -> bool:
    """Under some setting, a function other than a helper may never return."""
    return all([each.read().helper for each in block.instructions if each.is_real_call])


def _is_writing_assembly(call: Instruction) -> bool:
    return "~{memory}" in call.text or "=*" in call.text
