"""Rule: a local is aligned for the accesses that the program makes to it.

The verifier refuses such an access unless the local happens to lie well. Where it does, aligning it
moves nothing, so a frame that loads from clang never grows.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier.addresses import Address, accessed, argument_alignment, is_transfer, step_to
from cfront.verifier.code import Instruction
from cfront.verifier.module import Definition, Module
from cfront.verifier.syntax import number_of
from cfront.verifier.writer import Use, uses

_WIDEST: Final = 8


def align_locals(module: Module, definition: Definition) -> None:
    function = definition.code
    for local in function.all("alloca"):
        if local.alignment < min(module.local_size(local), _WIDEST):
            accesses = _Accesses(module)
            accesses.through(definition, local.name, 0, None)
            wider = [each for each in accesses.found if each[0] > local.alignment]
            if wider and all([offset % width == 0 for width, offset in wider]):
                old, new = f", align {local.alignment}", f", align {max(wider)[0]}"
                function.edit(local).text = local.text.replace(old, new)


class _Accesses:
    def __init__(self, module: Module) -> None:
        self._module: Final = module
        self._seen: Final[set[tuple[str, str]]] = set()
        self.found: Final[list[tuple[int, int]]] = []  # the width of each, and its offset

    def through(self, owner: Definition, pointer: str, offset: int, slot: int | None) -> None:
        """Follows a pointer to `offset` in the local, or one with that stored `slot` bytes on."""
        pending = [(owner, pointer, offset, slot)]
        while pending:
            owner, pointer, offset, slot = pending.pop()
            if (owner.name, pointer) not in self._seen:
                self._seen.add((owner.name, pointer))
                for use in uses(owner.code, pointer):
                    pending += self._next(owner, use, offset, slot)

    def _next(
        self, owner: Definition, use: Use, offset: int, slot: int | None
    ) -> list[tuple[Definition, str, int, int | None]]:
        module, user = self._module, use.instruction
        if user.is_mark or user.opcode in ("phi", "select"):
            return [(owner, user.name, offset, slot)]
        if (step := step_to(module, owner.code, user.name)) is not None:
            if slot is None:
                return [(owner, user.name, offset + step.offset, None)]
            return [(owner, user.name, offset, slot - step.offset)]
        if user.is_real_call:
            return [(callee, each, offset, slot) for callee, each in self._receivers(use)]
        if slot is not None:
            return [(owner, user.name, offset, None)] if user.opcode == "load" and not slot else []
        if use.index in accessed(user):
            self.found.append((self._width(user, use.index), offset))
        elif user.opcode == "store":
            holder = Address(module, owner.code, user.operands[1])
            return [(owner, holder.base, offset, holder.offset)] if holder.base[0] == "%" else []
        return []

    def _receivers(self, use: Use) -> list[tuple[Definition, str]]:
        """The parameter of a static callee, or the last of a helper's callback."""
        call, functions = use.instruction, self._module.functions
        callee, index = functions.get(call.detail), use.index
        if callee is None and index:
            callee, index = functions.get(call.operands[index - 1]), -1
        if callee is None or not (callee.is_static or callee.is_borrowed):
            return []
        return [(callee, each) for each in list(callee.parameters)[index:][:1]]

    def _width(self, access: Instruction, index: int) -> int:
        if is_transfer(access):
            size, alignment = number_of(access.operands[2]) or 1, argument_alignment(access, index)
        else:
            size, alignment = self._module.size_of(access.type or "i64"), access.alignment
        return min(1 << size.bit_length() - 1, alignment, _WIDEST) if size else 1
