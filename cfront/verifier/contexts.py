"""Rule: each access to a context has one base, one constant offset and its written width.

Sockets and the kernel's other objects have much the same needs, so they are treated alike where
LLVM has merged their accesses.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals, relocations
from cfront.verifier.addresses import (
    Address,
    accessed,
    argument_alignment,
    has_index,
    is_transfer,
    relocation_in,
    step_to,
)
from cfront.verifier.code import BINARY, Instruction
from cfront.verifier.conditions import at
from cfront.verifier.exact import ExactRanges
from cfront.verifier.kinds import is_from_kernel, is_kernel_object
from cfront.verifier.module import Definition, Module
from cfront.verifier.ranges import Ranges
from cfront.verifier.seen import SeenRanges
from cfront.verifier.switches import table_entries
from cfront.verifier.syntax import number_of, width_of
from cfront.verifier.writer import Use, Writer, before, define_as, make_phi

_ATOMIC: Final = ("atomicrmw", "cmpxchg")  # which no context allows
_MOST_PLACES: Final = 64
_MOST_MEMBERS: Final = 8  # of a kernel object, which may also be memory
_BASES_APART: Final = 1 << 20  # in a tag; no context or object is this large
# The sections whose contexts are made of 8-byte words. The others have mostly 4-byte members.
_WORD_CONTEXTS: Final = (
    *("kprobe", "kretprobe", "uprobe", "uretprobe", "ksyscall", "kretsyscall", "usdt", "tp"),
    *("tracepoint", "raw_t", "perf_event", "fentry", "fexit", "fmod_ret", "fsession", "lsm"),
    *("iter", "struct_ops", "syscall", "netfilter"),
)

# A pointer that no arithmetic has made, the relocation that is added to it if any, and an offset.
Place = tuple[str, str, int]
_ELSEWHERE: Final[Place] = ("", "", 0)


def _accesses(definition: Definition) -> list[Instruction]:
    function = definition.code
    calls = [each for each in function.all("call") if "@llvm.mem" in each.text]
    return [*function.all("load"), *function.all("store"), *calls]


def separate_accesses(module: Module, definition: Definition) -> None:
    """Where an access may go to one of several places, branches to a copy of it for each."""
    function = definition.code
    starts = [each for each in function.all("phi") if " phi ptr " in each.text]
    starts += [each for each in function.all("select") if ", ptr " in each.text]
    starts += [each for each in function.all("getelementptr") if has_index(function, each)]
    choices = _Choices(module, definition)
    starts = [each for each in starts if choices.is_strict(each.name)]
    pending, seen = list(starts), set(starts)
    while pending:
        address = pending.pop()
        for user in function.users(address.name):
            if user.opcode == "getelementptr" or user.is_mark:
                pending += [] if user in seen else [user]
                seen.add(user)
            for index in accessed(user):
                if user.operands[index] == address.name and user not in choices.done:
                    choices.separate(Use(user, index))


class _Choices:
    def __init__(self, module: Module, definition: Definition) -> None:
        self._module: Final = module
        self._definition: Final = definition
        self._function: Final = definition.code
        self._conditions: Final = definition.conditions
        self._quick: Final = Ranges(module, definition)
        self._exact: Final = ExactRanges(self._quick, is_eager=True)
        self._seen: Final = SeenRanges(module, definition)
        self._bases: Final[dict[tuple[str, str], int]] = {("", ""): 0}
        self._places: Final[dict[str, list[Place] | None]] = {}
        self._tags: Final[dict[str, str]] = {}
        self.done: Final[set[Instruction]] = set()

    def is_strict(self, address: str) -> bool:
        return any([place[0] for place in self._places_of(address) or []])

    def separate(self, use: Use) -> None:
        function, access = self._function, use.instruction
        places = self._places_of(use.value)
        if not places or access.types[use.index] != "ptr" or access.opcode in _ATOMIC:
            return
        if len(places) == 1:
            if places[0][0] in self._definition.contexts and places[0][1:] != ("", 0):
                use.set(function, _address_of(use.writer(function), places[0]))
            return
        bases = {place[0] for place in places if place[0]}
        if not bases & self._definition.contexts and not self._was_merged(use.value, places):
            return
        if not all([self._precedes(base, access) for base in bases]):
            return
        self.done.add(access)
        tag = self._tag_of(use.value)
        out = before(function, access)
        end = out.new_name()
        edges = []
        for place in places:
            this, rest = out.new_name(), out.new_name()
            if place == places[-1]:
                out.emit(f"br label {this}")
            else:
                matches = out.compute(f"icmp eq i64 {tag}, {self._number(place)}")
                out.emit(f"br i1 {matches}, label {this}, label {rest}")
            out.start(this)
            out.fence()
            address = _address_of(out, place) if place[0] else use.value
            edges.append(f"[ {out.copy(access, {use.value: address})}, {this} ]")
            out.fence()
            out.emit(f"br label {end}")
            out.start(end if place == places[-1] else rest)
        result = f"  {access.name} = phi {access.type} {', '.join(edges)}"
        access.text = result if access.name else ""

    def _was_merged(self, address: str, places: list[Place]) -> bool:
        """Whether only this access uses the choice, and the choice is more than one of objects."""
        function = self._function
        found = function.definitions.get(address)
        while found is not None and len(function.users(found.name)) == 1:
            if found.read().opcode != "getelementptr" or found.operands[-1].startswith("%"):
                return len({place[1:] for place in places}) > 1 or _ELSEWHERE in places
            found = function.definitions.get(found.operands[0])
        return False

    def _precedes(self, base: str, access: Instruction) -> bool:
        found = self._function.definitions.get(base)
        if found is None or found.block is access.block:
            return found is None or (found.line < access.line and access.opcode != "phi")
        return self._conditions.flow.dominates(found.block, access.block)

    def _number(self, place: Place) -> int:
        return self._bases.setdefault(place[:2], len(self._bases)) * _BASES_APART + place[2]

    def _places_of(self, address: str) -> list[Place] | None:
        """Where an address may point, `_ELSEWHERE` last. None if they cannot be listed."""
        address = self._function.plain(address)
        if address not in self._places:
            self._places[address] = None  # the answer for a pointer that a loop advances
            places = self._find_places(address) if len(self._places) < 1 << 16 else None
            if places is not None and len(set(places)) <= _MOST_PLACES:
                self._places[address] = sorted(set(places), key=lambda place: (not place[0], place))
        return self._places[address]

    def _find_places(self, address: str) -> list[Place] | None:
        function = self._function
        found = function.definition(address)
        if found is not None and found.opcode in ("phi", "select"):
            places: list[Place] = []
            for operand in found.values:
                some = [] if operand in ("poison", "undef") else self._places_of(operand)
                if some is None:
                    return None
                if found.opcode == "phi":
                    some = self._past(found, some)
                    if some is None:
                        return None
                places += some
            return places
        step = step_to(self._module, function, address)
        if found is None or step is None:
            is_strict = address in self._definition.contexts
            is_strict = is_strict or is_kernel_object(self._module, function, address)
            return [(address, "", 0) if is_strict else _ELSEWHERE]
        bases = self._places_of(step.base)
        if bases is None or bases == [_ELSEWHERE]:
            return bases
        offsets = {step.offset}
        for index, scale in step.indices:
            if relocation := relocation_in(function, index):
                is_plain = step.indices == [(index, 1)] and bases == [(bases[0][0], "", 0)]
                return [(bases[0][0], relocation, step.offset)] if is_plain else None
            # Any other pointer may be to memory, which can be indexed.
            is_context = all([place[0] in self._definition.contexts for place in bases])
            is_direct = all([is_from_kernel(self._module, self._definition, b[0]) for b in bases])
            guess: Ranges | None = self._exact if is_context else None
            if not is_context and is_direct and not self._seen.is_counted(index):
                guess = self._quick
            values = self._values(index, found, guess, 0)
            if values is not None and guess and not is_context and len(values) > _MOST_MEMBERS:
                return None
            if values is None or len(values) * len(offsets) > _MOST_PLACES:
                return None
            offsets = {offset + value * scale for offset in offsets for value in values}
        if any([abs(offset) > _BASES_APART >> 4 for offset in offsets]):
            return None
        return [
            (base, relocation, start + offset) if base else _ELSEWHERE
            for base, relocation, start in bases
            for offset in offsets
        ]

    def _past(self, phi: Instruction, places: list[Place]) -> list[Place] | None:
        """The places as seen after a `phi`, where a base from one of its branches is gone."""
        kept: list[Place] = []
        for place in places:
            if self._precedes(place[0], phi):
                kept.append(place)
            elif self._conditions.flow.dominates(
                phi.block, self._function.definitions[place[0]].block
            ):
                return None  # the next round of a loop gives that name to another pointer
            else:
                kept.append(_ELSEWHERE)
        return kept

    def _values(
        self, value: str, user: Instruction, guess: Ranges | None, depth: int
    ) -> set[int] | None:
        """Each value of an offset. Without `guess`, only of one that LLVM has made of branches."""
        number = number_of(value)
        found = self._function.definition(value)
        if number is not None or depth > 8:
            return None if number is None else {number}
        guess = self._exact if value.startswith("%switch.") else guess
        width = width_of(user.types[user.operands.index(value)]) if value in user.operands else 64
        values = None if found is None else self._computed_values(found, user, guess, depth)
        if values is None and guess and width:
            low, high = intervals.signed(guess.of(value, width, at(user)), width)
            return set(range(low, high + 1)) if high - low < _MOST_PLACES else None
        return values

    def _computed_values(
        self, found: Instruction, user: Instruction, guess: Ranges | None, depth: int
    ) -> set[int] | None:
        opcode, width = found.opcode, width_of(found.type)
        if entries := table_entries(self._module, self._function, found):
            return {intervals.signed((each, each), width)[0] for each in entries}
        if opcode not in BINARY and opcode not in ("phi", "select", "zext", "sext", "trunc"):
            return None
        sets: list[set[int]] = []
        for operand in found.values:
            is_bit = found.types[0] == "i1" and opcode != "select"
            values = {0, -1} if is_bit else self._values(operand, found, guess, depth + 1)
            if values is None and guess and opcode == "and" and not sets:
                values = _masked_values(number_of(found.operands[1]))
            if values is None:
                return None
            sets.append(values)
        if opcode in BINARY:
            results = [
                intervals.combined(opcode, (left, left), (right, right), width)
                for left in sets[0]
                for right in sets[1]
            ]
        else:
            view = intervals.unsigned if opcode == "zext" else intervals.signed
            old = width_of(found.types[-1])
            results = [view((each, each), old) for values in sets for each in values]
        if len(results) > _MOST_PLACES or any([intervals.span(each) for each in results]):
            return None
        return {intervals.signed(each, width)[0] for each in results}

    def _tag_of(self, address: str) -> str:
        """An integer that is `_number` of the place, computed beside the address itself."""
        function = self._function
        address = function.plain(address)
        places = self._places_of(address) if address not in ("poison", "undef") else None
        found = function.definition(address)
        if places is None or len(places) == 1 or found is None:
            return str(self._number(places[0] if places else _ELSEWHERE))
        if address not in self._tags:
            self._tags[address] = self._compute_tag(found)
        return self._tags[address]

    def _compute_tag(self, found: Instruction) -> str:
        step = step_to(self._module, self._function, found.name)
        if step is None:
            tags = [self._tag_of(each) for each in found.values]
            out = before(self._function, found)
            # Two choices on one condition would be two branches, which the verifier may not link.
            labels = found.labels or make_phi(self._function, found)
            edges = [f"[ {tag}, {label} ]" for tag, label in zip(tags, labels, strict=True)]
            return out.compute("phi i64 " + ", ".join(edges))
        tag = self._tag_of(step.base)
        out = before(self._function, found)
        for index, scale in step.indices:
            tag = out.compute(f"add i64 {tag}, {out.compute(f'mul i64 {index}, {scale}')}")
        return out.compute(f"add i64 {tag}, {step.offset}")


def _masked_values(mask: int | None) -> set[int] | None:
    if mask is None or not 0 <= mask < 1 << 10:
        return None
    return {each for each in range(mask + 1) if each & mask == each}


def _address_of(out: Writer, place: Place) -> str:
    base, relocation, offset = place
    if relocation:
        distance = out.compute(f"load i64, ptr {relocation}, align 8")
        base = out.compute(f"getelementptr i8, ptr {base}, i64 {distance}")
    return out.compute(f"getelementptr i8, ptr {base}, i64 {offset}") if offset else base


def keep_accesses(module: Module, definition: Definition) -> None:
    """Stops the code generator from joining, narrowing or offsetting accesses to a context."""
    function = definition.code
    neighbours: dict[tuple[str, str, str, int], Instruction] = {}
    for access, index, place in _context_accesses(module, definition):
        base, relocation, offset = place
        if is_transfer(access):
            if access not in function.edited:
                _write_out(module, definition, access, index, place)
            continue
        size = module.size_of(access.type)
        if not relocation and _is_shared(definition, access, access.operands[index]):
            access.replace(access.operands[index], _address_of(before(function, access), place))
        if access.opcode == "load" and relocation and (offset or access.alignment < size):
            _load_in_pieces(module, definition, access, place)
        elif relocation and offset:
            moved = relocations.further(module, relocation, offset)
            if moved:
                address = _address_of(before(function, access), (base, moved, 0))
                access.replace(access.operands[index], address)
        elif access.opcode == "store" and _changes_part(definition, access):
            _make_volatile(definition, access)
        elif not relocation and size < 8:
            key = (access.block.label, access.opcode, base, offset // (2 * size))
            other, neighbours[key] = neighbours.get(key), access
            if other is not None and _may_be_joined(other, access, size):
                _make_volatile(definition, access)
                _make_volatile(definition, other)


def _context_accesses(
    module: Module, definition: Definition
) -> list[tuple[Instruction, int, Place]]:
    function = definition.code
    derived = set(definition.contexts)
    for _ in range(2 if derived else 0):  # the text may have a use before its definition
        for each in [*function.all("getelementptr"), *function.all("call")]:
            if each.opcode != "call" or each.is_mark:
                base = each.text.rpartition(" ptr ")[2].partition(",")[0].partition(")")[0]
                derived.update([each.name] if base.rpartition(" ")[2] in derived else [])
    found = []
    for access in _accesses(definition) if derived else []:
        if (
            access.opcode != "call"
            and access.text.rpartition(", ptr ")[2].partition(",")[0] not in derived
        ):
            continue
        for index in accessed(access.read()):
            address = Address(module, function, access.operands[index])
            names = [relocation_in(function, v) if n == 1 else "" for v, n in address.indices]
            if address.base in definition.contexts and all(names) and len(names) < 2:
                found.append((access, index, (address.base, "".join(names), address.offset)))
    return found


def _is_shared(definition: Definition, access: Instruction, address: str) -> bool:
    """LLVM folds an offset from another block into an access only if it can for every use."""
    found = definition.code.definitions.get(address)
    if found is None or found.block is access.block:
        return False
    users = definition.code.users(address)
    return any([each.opcode not in ("load", "store") for each in users])


def _may_be_joined(first: Instruction, second: Instruction, size: int) -> bool:
    first, second = (first, second) if first.line < second.line else (second, first)
    passed = [each for each in first.block.instructions if first.line < each.line < second.line]
    is_aligned = max(first.alignment, second.alignment) > size
    return is_aligned and not any([each.is_real_call for each in passed])


def _changes_part(definition: Definition, store: Instruction) -> bool:
    """Whether it stores what it has just loaded, with some bits changed."""
    pending = [(store.operands[0], 0)]
    while pending:
        value, depth = pending.pop()
        found = definition.code.definition(value)
        if found is not None and found.opcode == "load" and depth and found.block is store.block:
            return True
        if found is not None and found.opcode in ("and", "or", "xor") and depth < 2:
            pending += [(operand, depth + 1) for operand in found.operands]
    return False


def _make_volatile(definition: Definition, access: Instruction) -> None:
    if " volatile " not in access.text and " atomic " not in access.text:
        word = f" {access.opcode} "
        definition.code.edit(access).text = access.text.replace(word, word + "volatile ", 1)


def _pieces(module: Module, place: Place, size: int, unit: int) -> list[tuple[int, int, Place]]:
    """The start, size and place of each access that covers a run of bytes; none if one has none."""
    base, relocation, offset = place
    pieces: list[tuple[int, int, Place]] = []
    start = 0
    while start < size:
        unit = min(unit, 1 << (size - start).bit_length() - 1)
        moved = relocations.further(module, relocation, offset + start) if relocation else ""
        if relocation and not moved:
            return []
        pieces.append((start, unit, (base, moved, 0 if moved else offset + start)))
        start += unit
    return pieces


def _load_in_pieces(
    module: Module, definition: Definition, load: Instruction, place: Place
) -> None:
    size = module.size_of(load.type)
    pieces = _pieces(module, place, size, load.alignment if width_of(load.type) else size)
    if len(pieces) == 1:
        load.replace(load.operands[0], _address_of(before(definition.code, load), pieces[0][2]))
    elif pieces and width_of(load.type) == size * 8:
        out = before(definition.code, load)
        whole = "0"
        for start, unit, where in pieces:
            part = out.compute(f"load i{unit * 8}, ptr {_address_of(out, where)}, align {unit}")
            shift = 8 * (size - start - unit if module.is_big_endian else start)
            part = out.compute(f"shl {load.type} {out.resize(part, unit * 8, size * 8)}, {shift}")
            whole = out.compute(f"or {load.type} {whole}, {part}")
        define_as(definition.code, load, load.type, whole)


def _write_out(
    module: Module, definition: Definition, call: Instruction, index: int, place: Place
) -> None:
    """Turns a copy or a fill into loads and stores, where LLVM's own would be refused."""
    function = definition.code
    size = number_of(call.operands[2])
    aligned = min(argument_alignment(call, index), 8)
    unit = min(aligned, 8 if _has_word_context(module, definition) else 4)
    source = function.definitions.get(call.operands[index])
    is_near = source is None or source.block is call.block
    is_fill = "memset" in call.detail
    if size is None or (is_near and unit == aligned and not place[1]) or "memmove" in call.detail:
        return
    other = 1 if is_fill else argument_alignment(call, 1 - index)
    pieces = _pieces(module, place, size, unit) if call.types[1 - index] in ("ptr", "i8") else []
    for start, unit, where in pieces:
        out = before(function, call)
        type = f"i{unit * 8}"
        ends = [f"ptr {_address_of(out, where)}, align {unit}"]
        words = ["volatile ", ""]
        if is_fill:
            byte = out.resize(call.operands[1], 8, unit * 8)
            value = out.compute(f"mul {type} {byte}, {int('01' * unit, 16)}")
        else:
            address = out.compute(f"getelementptr i8, ptr {call.operands[1 - index]}, i64 {start}")
            ends.insert(1 - index, f"ptr {address}, align {min(other, start & -start or other)}")
            value = out.compute(f"load {words[1 - index]}{type}, {ends[1]}")
        out.emit(f"store {words[index]}{type} {value}, {ends[0]}")
        call.text = ""


def _has_word_context(module: Module, definition: Definition) -> bool:
    programs = [definition] if definition.is_program else list(module.functions.values())
    sections = [each.section.lstrip("?") for each in programs if each.is_program]
    return bool(sections) and all([section.startswith(_WORD_CONTEXTS) for section in sections])
