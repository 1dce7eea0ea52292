"""Follow a function's arguments through registers, stack slots and static functions.

Only exact copies count, and only those that hold on every path, so all that is found is certain.
"""

from typing import Final

from cfront.bpf import instructions as bpf
from cfront.btf import ext
from cfront.tools.check.bpf_object import BpfObject, Function

# What a register or a stack slot holds. A number from 0 up is that word of the context.
CONTEXT: Final = -1
_FIRST_OFFSET: Final = -2  # downwards from here: the offset that a relocation gives
_MAX_CALL_DEPTH: Final = 8
_WORD: Final = 8

# By register, or by the negative offset of a stack slot.
Contents = dict[int, int]


class Provenance:
    """What a function does with `arguments`. Each table is by instruction."""

    def __init__(self, subject: BpfObject, function: Function, arguments: Contents) -> None:
        self.reads: dict[int, int] = {}  # the word that it loads from the context
        self.members: dict[
            int, tuple[int, int]
        ] = {}  # a word, and the record it is taken to point at
        self.tests: dict[int, int] = {}  # the word that it compares
        self.dereferences: dict[int, int] = {}  # the word that it loads or stores through
        self._noted: set[int] = set()  # the instructions that may be in a table
        self._object = subject
        self._calls: dict[int, Contents] = {}
        self._follow(function, arguments, 0)

    def _follow(self, function: Function, arguments: Contents, depth: int) -> None:
        self._calls = {}
        entries = {function.start: arguments}
        pending = {function.start}
        while pending:
            start = min(pending)
            pending.remove(start)
            for to, contents in self._run(function, start, entries[start].copy()):
                known = entries.get(to)
                if known is not None:
                    contents = {at: held for at, held in known.items() if contents.get(at) == held}
                if (
                    known is None or len(contents) < len(known)
                ) and function.start <= to < function.end:
                    entries[to] = contents
                    pending.add(to)
        for index, passed in list(self._calls.items()):
            callee = function.callees.get(index)
            if callee is not None and not callee.is_global and depth < _MAX_CALL_DEPTH:
                self._follow(callee, passed, depth + 1)

    def _run(
        self, function: Function, index: int, contents: Contents
    ) -> list[tuple[int, Contents]]:
        """Go through one block, replacing what an earlier, more hopeful visit recorded."""
        blocks = self._object.blocks(function)
        code = self._object.code
        arrivals: list[tuple[int, Contents]] = []
        while True:
            opcode = code[index].opcode
            self._step(index, contents)
            for to in blocks.destinations.get(index, ()):
                arrivals.append((to, contents.copy()))
            if opcode in bpf.NEVER_FALL_THROUGH:
                return arrivals
            index += 2 if opcode == bpf.LOAD_64 else 1
            if index in blocks.starts or index > function.end:
                return [*arrivals, (index, contents)]

    def _step(self, index: int, contents: Contents) -> None:
        opcode, dst, src, offset, _ = self._object.code[index].fields()
        group = opcode & bpf.CLASS_MASK
        if index in self._noted:
            self.reads.pop(index, None)
            self.members.pop(index, None)
            self.dereferences.pop(index, None)
        result: int | None = None
        if group == bpf.LDX:
            base = contents.get(src)
            if src == bpf.FRAME_POINTER and offset < 0:
                result = contents.get(offset) if bpf.access_size(opcode) == _WORD else None
            elif base == CONTEXT and offset >= 0:
                result = self.reads[index] = offset // _WORD
                self._noted.add(index)
            else:
                self._note_access(index, base, index)
        elif group == bpf.ALU or group == bpf.ALU64:
            if opcode == bpf.ALU64 | bpf.MOV | bpf.FROM_REGISTER and not offset:
                result = contents.get(src)
            elif opcode == bpf.ALU64 | bpf.MOV and index in self._object.relocation_at:
                result = _FIRST_OFFSET - index
            elif opcode == bpf.ADD_REGISTER and dst in contents and src in contents:
                low, high = min(contents[dst], contents[src]), max(contents[dst], contents[src])
                self._note_access(index, high, _FIRST_OFFSET - low)
        elif group == bpf.ST or group == bpf.STX:
            if dst != bpf.FRAME_POINTER or offset >= 0:
                self._note_access(index, contents.get(dst), index)
            elif opcode == bpf.STX | bpf.MEMORY | 0x18 and src in contents:
                contents[offset] = contents[src]
            else:
                contents.pop(offset - offset % _WORD, None)
            return
        elif opcode == bpf.CALL or opcode == bpf.CALL_REGISTER:
            passed = {at: contents.pop(at) for at in range(6) if at in contents}
            passed.pop(0, None)
            self._calls.pop(index, None)
            if passed:
                self._calls[index] = passed
            return
        elif group != bpf.LD:
            if dst in contents and opcode not in bpf.NEVER_FALL_THROUGH:
                self.tests[index] = contents[dst]
            return
        if result is None:
            contents.pop(dst, None)
        else:
            contents[dst] = result

    def _note_access(self, index: int, base: int | None, relocated: int) -> None:
        if base is None or base < 0:
            return
        self._noted.add(index)
        if relocated == index:
            self.dereferences[index] = base
        relocation = self._object.relocation_at.get(relocated)
        if relocation is not None and relocation.kind == ext.FIELD_BYTE_OFFSET:
            self.members[index] = (base, relocation.type_id)
