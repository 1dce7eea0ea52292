"""Writes the body of one function, an instruction a line."""

from __future__ import annotations

from typing import Final

from cfront.ir.values import NOTHING, Value, integer, quote, width_of

_PRODUCT_OPCODES: Final = ("mul", "mul nsw", "udiv")


class Assembly:
    """An `asm` statement in LLVM's syntax. `locations` has the source's for its first lines."""

    def __init__(
        self, template: str, constraints: str, has_effects: bool, locations: list[int]
    ) -> None:
        self.template: Final = template
        self.constraints: Final = constraints
        self.has_effects: Final = has_effects
        self.locations: Final = locations


class Builder:
    """`lines` may be rewritten in place, and empty ones are dropped.

    Results are numbered, which LLVM reads fastest but wants in rising order: a line that is
    written out of turn takes its result from `new_name`.
    """

    def __init__(self) -> None:
        self.allocas: list[str] = []
        self.lines: list[str] = []
        self.block = "entry"  # empty after a terminator, where no code is reached
        self.location = ""  # `, !dbg !N`, which ends each instruction
        self.repeated = 0  # about as many lines as unrolling and inlining will add
        self.sites: dict[Assembly, int] = {}  # with the line of each
        self._products: list[int] = []  # lines that multiply or divide 64-bit variables
        self._slots: Final[set[Value]] = set()
        self._results = 0
        self._names = 0
        self._suspended: Builder | None = None

    @property
    def weight(self) -> int:
        """A measure of the work that the body gives LLVM."""
        return len(self.lines) + self.repeated

    @property
    def is_diverted(self) -> bool:
        return self._suspended is not None

    def divert(self) -> None:
        """What is written until `resume` is the body of another function, with no locations."""
        self._suspended = Builder()
        self._exchange(self._suspended)

    def resume(self) -> Builder:
        """Gives the body that has been written since `divert`."""
        body, self._suspended = self._suspended, None
        assert body is not None
        self._exchange(body)
        self.repeated += len(body.lines)
        return body

    def _exchange(self, other: Builder) -> None:
        self.allocas, other.allocas = other.allocas, self.allocas
        self.lines, other.lines = other.lines, self.lines
        self.block, other.block = other.block, self.block
        self.location, other.location = other.location, self.location
        self.sites, other.sites = other.sites, self.sites
        self._products, other._products = other._products, self._products

    def new_name(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}"

    def alloca(self, type: str, alignment: int) -> Value:
        name = self.new_name("%a")
        self.allocas.append(f"  {name} = alloca {type}, align {alignment}")
        slot = Value("ptr", name)
        self._slots.add(slot)
        return slot

    def release(self, pointer: Value) -> None:
        """Drops an `alloca` that was never used."""
        self.allocas[:] = [line for line in self.allocas if f" {pointer.text} = " not in line]

    def is_alloca(self, pointer: Value) -> bool:
        return pointer in self._slots

    def ensure_block(self) -> None:
        """Gives code that nothing reaches a block to stand in."""
        if not self.block:
            self.start(self.new_name("dead"))

    def start(self, label: str) -> None:
        """Begins a block; one that is still open falls into it."""
        self.jump(label)
        self.lines.append(f"{label}:")
        self.block = label

    def emit(self, instruction: str, attachments: str = "") -> None:
        self.ensure_block()
        self.lines.append(f"  {instruction}{self.location}{attachments}")

    def compute(self, type: str, instruction: str, attachments: str = "") -> Value:
        """Emits an instruction and gives its result."""
        if type == "void":
            self.emit(instruction, attachments)
            return NOTHING
        self.ensure_block()
        name = f"%{self._results}"
        self._results += 1
        self.lines.append(f"  {name} = {instruction}{self.location}{attachments}")
        return Value(type, name)

    def terminate(self, instruction: str, attachments: str = "") -> None:
        if self.block:
            self.emit(instruction, attachments)
            self.block = ""

    def jump(self, label: str, attachments: str = "") -> None:
        if self.block:
            self.terminate(f"br label %{label}", attachments)

    def branch(self, condition: Value, yes: str, no: str, attachments: str = "") -> None:
        self.ensure_block()
        self.terminate(f"br i1 {condition.text}, label %{yes}, label %{no}", attachments)

    def phi(self, incoming: list[tuple[Value, str]]) -> Value:
        type = incoming[0][0].type
        edges = ", ".join([f"[ {value.text}, %{label} ]" for value, label in incoming])
        return self.compute(type, f"phi {type} {edges}")

    def load(
        self, type: str, pointer: Value, alignment: int, volatile: bool = False, tag: str = ""
    ) -> Value:
        word = "load volatile" if volatile else "load"
        return self.compute(
            type, f"{word} {type}, {pointer.type} {pointer.text}, align {alignment}", tag
        )

    def store(
        self, value: Value, pointer: Value, alignment: int, volatile: bool = False, tag: str = ""
    ) -> None:
        word = "store volatile" if volatile else "store"
        self.emit(
            f"{word} {value.type} {value.text}, {pointer.type} {pointer.text}, align {alignment}",
            tag,
        )

    def binary(self, opcode: str, left: Value, right: Value) -> Value:
        result = self.compute(left.type, f"{opcode} {left.type} {left.text}, {right.text}")
        is_product = right.number is None and left.type == "i64" and opcode in _PRODUCT_OPCODES
        if is_product and (left.number is None or opcode == "udiv"):
            self._products.append(len(self.lines) - 1)
        return result

    def assembly(
        self, type: str, site: Assembly, arguments: list[str], ending: str, attachments: str = ""
    ) -> Value:
        """`ending` is the call's attributes and, for `asm goto`, its `to label` clause."""
        result = self.compute(
            type,
            f"{'callbr' if '!i' in site.constraints else 'call'} {type} asm "
            f"{'sideeffect ' if site.has_effects else ''}{quote(site.template)}, "
            f"{quote(site.constraints)}({', '.join(arguments)}){ending}",
            attachments,
        )
        if site.template:
            self.sites[site] = len(self.lines) - 1
        return result

    def with_number(self, opcode: str, left: Value, number: int) -> Value:
        return self.binary(opcode, left, integer(width_of(left), number))

    def compare(self, predicate: str, left: Value, right: Value) -> Value:
        """`predicate` is such as `icmp slt`."""
        return self.compute("i1", f"{predicate} {left.type} {left.text}, {right.text}")

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        return self.compute(yes.type, f"select i1 {condition.text}, {yes.typed}, {no.typed}")

    def cast(self, opcode: str, value: Value, type: str) -> Value:
        return self.compute(type, f"{opcode} {value.type} {value.text} to {type}")

    def resize(self, value: Value, bits: int, signed: bool) -> Value:
        """Truncates or extends an integer."""
        old = width_of(value)
        if old == bits:
            return value
        number = value.number
        if number is not None:
            return integer(bits, number if signed or number >= 0 else number + (1 << old))
        return self.cast("trunc" if bits < old else "sext" if signed else "zext", value, f"i{bits}")

    def extract(self, aggregate: Value, index: int, type: str) -> Value:
        return self.compute(type, f"extractvalue {aggregate.typed}, {index}")

    def element(self, flags: str, type: str, pointer: Value, index: Value) -> Value:
        """The address `index` elements on; `flags` is empty or ends with a space."""
        if pointer.text == "null":
            flags = ""  # old code makes offsets and addresses from a null pointer
        if index.number is not None and pointer.text.startswith(("@", "getelementptr")):
            # A constant takes no stack slot in unoptimised code, and spares LLVM the folding.
            return Value(
                pointer.type, f"getelementptr {flags}({type}, {pointer.typed}, {index.typed})"
            )
        return self.compute(
            pointer.type,
            f"getelementptr {flags}{type}, {pointer.type} {pointer.text}, i64 {index.text}",
        )

    def offset(self, pointer: Value, count: int) -> Value:
        """The address `count` bytes further into the same object."""
        if count == 0:
            return pointer
        return self.element("inbounds nuw ", "i8", pointer, integer(64, count))

    def text(self, templates: dict[Assembly, str], hides_products: bool) -> str:
        """`templates` replace those of `asm` statements. A hidden product passes through one."""
        lines = self.lines.copy()
        for site, line in self.sites.items():
            if site in templates:
                lines[line] = lines[line].replace(quote(site.template), quote(templates[site]), 1)
        for line in self._products if hides_products else []:
            result, _, product = lines[line].partition(" = ")
            lines[line] = (
                f"  %product{line} = {product}\n"
                f'{result} = call i64 asm "", "=r,0"(i64 %product{line}) nounwind memory(none)'
            )
        return "\n".join(["entry:", *self.allocas, *[line for line in lines if line]])


class CountedLoop:
    """Opens a loop whose body runs with `index` at `first`, and then at each step up to `last`."""

    def __init__(self, ir: Builder, first: int) -> None:
        self._ir: Final = ir
        self._counter: Final = ir.alloca("i64", 8)
        self._head: Final = ir.new_name("bytes")
        ir.store(integer(64, first), self._counter, 8)
        ir.start(self._head)
        self.index: Final = ir.load("i64", self._counter, 8)

    def close(self, step: int, last: int, done: str) -> None:
        ir = self._ir
        self._advance(step)
        ir.branch(ir.compare("icmp eq", self.index, integer(64, last)), done, self._head)

    def repeat(self, step: int) -> None:
        """Closes a loop whose body has a way out."""
        self._advance(step)
        self._ir.jump(self._head)

    def _advance(self, step: int) -> None:
        self._ir.store(self._ir.with_number("add", self.index, step), self._counter, 8)
