"""A function of optimised IR, read back from its text so that instructions can be added."""

from __future__ import annotations

from typing import Final

from cfront.verifier.syntax import between, opening_of, replaced, split, type_in, value_in

BINARY: Final = frozenset("add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split())
CASTS: Final = frozenset("trunc zext sext ptrtoint inttoptr bitcast addrspacecast".split())
_FLAGS: Final = frozenset(
    "nuw nsw nusw exact disjoint nneg samesign inbounds volatile atomic weak".split()
)
_WITH_OPERANDS: Final = (
    BINARY | CASTS | frozenset("icmp select freeze load store getelementptr ret br".split())
)
_EFFECTS: Final = ("store", "atomicrmw", "cmpxchg", "fence")
_NONE: Final[list[str]] = []
_MOST_SEARCHES: Final = 8
_PASSTHROUGH: Final = "@llvm.bpf.passthrough"


class Block:
    def __init__(self, label: str) -> None:
        self.label: Final = label  # with its `%`
        self.instructions: Final[list[Instruction]] = []
        self.last_label = label  # of the part that holds the terminator, once code has split it


def _end_of_word(text: str, start: int) -> int:
    end = text.find(" ", start)
    return len(text) if end < 0 else end


class Instruction:
    """`read` fills in `operands` and the fields that follow it, which edits do not update."""

    def __init__(self, text: str, line: int, block: Block) -> None:
        self.text = text
        self.line: Final = line
        self.block: Final = block
        end = _end_of_word(text, 2)
        name, opcode = "", text[2:end]
        if opcode.startswith("%"):
            name, opcode = opcode, text[end + 3 : _end_of_word(text, end + 3)]
        self.name: Final = name
        self.opcode: Final = "call" if opcode.endswith("tail") else opcode.rstrip(",")
        # LLVM's and the rules' own calls that give back their last argument, and emit nothing.
        self.is_mark: Final = self.opcode == "call" and (
            _PASSTHROUGH in text or (" asm " in text and self.name.startswith("%kept."))
        )
        self.before: list[str] | None = None
        self._is_read = False
        self.operands = _NONE
        self.types = _NONE  # of the operands
        self.type = ""  # of the result, of what is stored, or of the elements of `getelementptr`
        self.flags = _NONE
        self.detail = ""  # the predicate of `icmp`, or the callee
        self.labels = _NONE  # the sources of `phi`

    def read(self) -> Instruction:
        if not self._is_read:
            self._is_read = True
            rest = self.text.partition(f" {self.opcode} ")[2].partition(", !")[0]
            if self.opcode == "call":
                self._read_call()
            elif self.opcode == "phi":
                self._read_phi(rest)
            elif self.opcode in _WITH_OPERANDS:
                self._read_operands(rest)
            elif self.opcode in ("atomicrmw", "cmpxchg"):
                address = split(rest[rest.index("ptr ") :])[0]
                self.operands, self.types = [value_in(address)], [type_in(address)]
        return self

    @property
    def location(self) -> str:
        reference = between(self.text, ", !dbg ", ",")
        return ", !dbg " + reference if reference else ""

    @property
    def values(self) -> list[str]:
        """The operands, less the condition of a `select`."""
        return self.operands[1:] if self.opcode == "select" else self.operands

    @property
    def alignment(self) -> int:
        return int(between(self.text, ", align ", ",") or "1")

    @property
    def is_real_call(self) -> bool:
        return self.opcode == "call" and "@llvm." not in self.text and " asm " not in self.text

    @property
    def has_effect(self) -> bool:
        is_call = self.opcode == "call" and not self.is_mark
        return (
            is_call
            or self.opcode in _EFFECTS
            or " volatile " in self.text
            or " atomic " in self.text
        )

    @property
    def helper(self) -> int:
        """The number of the kernel's helper that is called, or 0."""
        number = between(self.detail, "inttoptr (i64 ", " ")
        return int(number) if number.isdigit() else 0

    def replace(self, old: str, new: str) -> None:
        self.text = replaced(self.text, old, new)

    def _read_operands(self, rest: str) -> None:
        word, _, others = rest.partition(" ")
        while word in _FLAGS:
            self.flags = [*self.flags, word]
            rest = others
            word, _, others = rest.partition(" ")
        opcode = self.opcode
        if opcode == "icmp":
            self.detail, rest = word, others
        elif opcode in CASTS:
            rest, _, self.type = rest.rpartition(" to ")
        parts = split(rest)
        if opcode == "load" or opcode == "getelementptr":
            self.type = parts.pop(0)
        if opcode == "load" or opcode == "store":
            parts.pop()
            if "atomic" in self.flags:
                parts[-1] = parts[-1].rpartition(" ")[0]
        self.operands = [value_in(part) for part in parts]
        self.types = [type_in(part) for part in parts]
        if opcode in BINARY or opcode == "icmp":
            self.types[1] = self.types[0]
        if not self.type:
            self.type = "i1" if opcode == "icmp" else self.types[1 if opcode == "select" else 0]

    def _read_phi(self, rest: str) -> None:
        self.type = type_in(rest)
        self.operands, self.types, self.labels = [], [], []
        for edge in split(rest[len(self.type) + 1 :]):
            value, _, label = edge[2:-2].rpartition(", ")
            self.operands.append(value)
            self.types.append(self.type)
            self.labels.append(label)

    def _read_call(self) -> None:
        text = self.text
        end = text.rindex(")")
        start = opening_of(text, end)
        head = text[:start]
        self.detail = "asm" if " asm " in head else value_in(head)
        arguments = split(text[start + 1 : end]) if end > start + 1 else []
        self.operands = [value_in(each) for each in arguments]
        self.types = [type_in(each) for each in arguments]
        if self.detail != "asm":
            self.type = value_in(head[: -len(self.detail) - 1])


class Function:
    def __init__(self, text: str, names: int = 0) -> None:
        # LLVM prints the cases of a `switch` and the labels of a `callbr` on lines of their own.
        text = text.replace("\n    i", " i").replace("\n  ]", " ]").replace("\n          to", " to")
        self.text: Final = text
        self.lines: Final = text.split("\n")
        self.head: Final = self.lines[0]
        self.blocks: Final[dict[str, Block]] = {}
        self.definitions: Final[dict[str, Instruction]] = {}
        self._by_opcode: Final[dict[str, list[Instruction]]] = {}
        self._at_line: Final[list[Instruction | None]] = [None] * len(self.lines)
        self._users: Final[dict[str, list[Instruction]]] = {}
        self._is_indexed = False
        self.edited: Final[dict[Instruction, None]] = {}
        self.added_blocks: Final[list[list[str]]] = []
        self.names = names  # how many new names have been taken
        self._read_body()

    def _read_body(self) -> None:
        # An entry with no name takes the number after the parameters that have none.
        unnamed = [piece for piece in self.head.split(" %")[1:] if piece[:1].isdigit()]
        block = Block(f"%{len(unnamed)}")
        if self.lines[1].startswith(" "):
            self.blocks[block.label] = block
        for number, line in enumerate(self.lines):
            if number == 0 or not line or line.startswith("    #"):
                continue
            if line.startswith("  "):
                instruction = self._at_line[number] = Instruction(line, number, block)
                block.instructions.append(instruction)
                if instruction.name:
                    self.definitions[instruction.name] = instruction
                alike = self._by_opcode.get(instruction.opcode)
                if alike is None:
                    alike = self._by_opcode[instruction.opcode] = []
                alike.append(instruction)
            else:
                block = Block("%" + line.partition(":")[0])
                self.blocks[block.label] = block

    def all(self, opcode: str) -> list[Instruction]:
        """In the order of the text, and not yet read."""
        return self._by_opcode.get(opcode, [])

    def definition(self, value: str) -> Instruction | None:
        """What computes a value, looking through marks."""
        found = self.definitions.get(self.plain(value))
        return None if found is None else found.read()

    def plain(self, value: str) -> str:
        """The value that marks wrap."""
        found = self.definitions.get(value)
        while found is not None and found.is_mark:
            value = found.read().operands[-1]
            found = self.definitions.get(value)
        return value

    def users(self, value: str) -> list[Instruction]:
        """As of the text that was read. A few searches of it are quicker than an index."""
        if value not in self._users and not self._is_indexed:
            if len(self._users) < _MOST_SEARCHES:
                self._users[value] = self._search(value)
            else:
                self._index()
        users = self._users.get(value, [])
        for user in users:
            user.read()
        return users

    def _search(self, value: str) -> list[Instruction]:
        text, word = self.text, " " + value
        found: dict[Instruction, None] = {}
        line = counted = 0
        position = text.find(word)
        while position >= 0:
            end = position + len(word)
            if text[end : end + 1] in ",) \n" and text[position - 1] != " ":
                line += text.count("\n", counted, position)
                counted = position
                user = self._at_line[line]
                if user is not None:
                    found[user] = None
            position = text.find(word, end)
        return list(found)

    def _index(self) -> None:
        self._is_indexed = True
        self._users.clear()
        for user in self._at_line:
            if user is not None:
                for piece in self.lines[user.line].split(" %")[2 if user.name else 1 :]:
                    users = self._users.setdefault("%" + piece.partition(" ")[0].rstrip(",)"), [])
                    if not users or users[-1] is not user:
                        users.append(user)

    def following(self, instruction: Instruction) -> Instruction:
        """The next in the block of one that is not its last."""
        line = instruction.line + 1
        while (found := self._at_line[line]) is None:
            line += 1
        return found

    def edit(self, instruction: Instruction) -> Instruction:
        """Must be called for an instruction whose text is changed."""
        self.edited[instruction] = None
        return instruction

    def render(self) -> str:
        is_split = False
        for instruction in sorted(self.edited, key=lambda each: each.line):
            for line in instruction.before or []:
                if line.endswith(":"):
                    instruction.block.last_label, is_split = "%" + line[:-1], True
        for phi in self.all("phi"):
            for label in phi.read().labels if is_split else []:
                last = self.blocks[label].last_label
                if last != label:
                    old, new = f", {label} ]", f", {last} ]"
                    self.edit(phi).text = phi.text.replace(old, new)
                    phi.before = [line.replace(old, new) for line in phi.before or []]
        lines = list(self.lines)
        for instruction in self.edited:
            lines[instruction.line] = "\n".join([*(instruction.before or []), instruction.text])
        return "\n".join(lines + [line for block in self.added_blocks for line in block])
