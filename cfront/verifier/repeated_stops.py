"""Rule: a CO-RE check is dropped if the verifier cannot come to it and miss an equal one.

Codegen ties a check to each use of a member, so that it goes with a use that is optimised away.
Its last operand is a number that equal checks share. The verifier may skip either side of a branch,
since it knows frozen settings, relocations and the stack. But it knows nothing of what a helper has
fetched, so it walks both sides of the first test of that.
"""

from __future__ import annotations

from typing import Final

from cfront.bpf.load_stop import CHECK_CONSTRAINTS, TIE_CONSTRAINTS
from cfront.verifier.addresses import final_uses
from cfront.verifier.code import BINARY, CASTS, Block, Function, Instruction
from cfront.verifier.flow import Flow
from cfront.verifier.module import Definition, Module
from cfront.verifier.writer import define_as

_CHECK: Final = f'"{CHECK_CONSTRAINTS}"('
_TIE: Final = f'"", "{TIE_CONSTRAINTS}"('
_KEEP: Final = 'asm sideeffect "", "r"('
_FETCHES: Final = (4, 112, 113, 148)  # probe_read, its two kinds, and copy_from_user


def drop_repeated(module: Module, definition: Definition) -> None:
    function = definition.code
    checks = [call.read() for call in function.all("call") if _CHECK in call.text]
    are_different = len({check.operands[-1] for check in checks}) == len(checks)
    repeated = set() if are_different else _repeated(_Walk(function), checks)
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

    def __init__(self, function: Function) -> None:
        self.flow: Final = Flow(function)
        self._function: Final = function
        self._fetched: Final[dict[Instruction, bool]] = {}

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
        if found.opcode == "load" or found.helper:
            return self._is_fetched(found)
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

    def _is_fetched(self, value: Instruction) -> bool:
        if value.opcode == "load":
            return self._holds_only_fetched(value.operands[0])
        return value.helper in _FETCHES

    def _holds_only_fetched(self, address: str) -> bool:
        local = self._function.definition(address)
        if local is not None and local.opcode == "getelementptr":
            return self._holds_only_fetched(local.operands[0])
        if local is None or local.opcode != "alloca":
            return False
        if local not in self._fetched:
            self._fetched[local] = False  # while copies are traced, which may go in a circle
            uses = [use for use, _ in final_uses(self._function, local.name)]
            self._fetched[local] = all([self._adds_no_fact(u.instruction, u.index) for u in uses])
        return self._fetched[local]

    def _adds_no_fact(self, user: Instruction, operand: int) -> bool:
        """About the local whose address is this operand."""
        if user.detail.startswith("@llvm.memcpy"):
            return operand == 1 or self._holds_only_fetched(user.operands[1])
        is_idle = user.opcode == "load" or user.detail.startswith("@llvm.lifetime")
        return is_idle or user.helper in _FETCHES


def _runs_through(block: Block) -> bool:
    """Under some setting, a function other than a helper may never return."""
    return all([each.read().helper for each in block.instructions if each.is_real_call])
