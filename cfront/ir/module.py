"""A module: its functions and variables, what each of them uses, and their text."""

from __future__ import annotations

from typing import Final

from cfront.ir.builder import Assembly, Builder
from cfront.ir.debug import DebugSymbol, DebugUnit
from cfront.ir.metadata import Metadata
from cfront.ir.values import Value, quote

# Linkages, as LLVM spells them.
EXTERNAL: Final = ""
INTERNAL: Final = "internal"
PRIVATE: Final = "private"  # as INTERNAL, with no symbol
WEAK: Final = "weak"
COMMON: Final = "common"
ELSEWHERE: Final = "available_externally"  # defined here only for the optimiser to read
EXTERN_WEAK: Final = "extern_weak"
APPENDING: Final = "appending"


class Rendering:
    """How a module's text is to differ from what the front end emitted."""

    def __init__(self) -> None:
        self.for_code_generator = False
        self.templates: dict[Assembly, str] = {}
        self.file_assembly: str | None = None
        self.added_attributes: list[str] = []
        self.removed_attributes: list[str] = []
        self.hides_products = False


class Global:
    """A function, a variable or an alias."""

    def __init__(self, name: str, address: Value) -> None:
        self.name: Final = name
        self.address: Final = address
        self.linkage = EXTERNAL
        self.visibility = ""  # such as `hidden `, with its space
        self.section: str | None = None
        self.alignment = 0
        self.loc = 0  # where the source has it
        self.uses: dict[str, int] = {}  # how often it names each global, once loops are unrolled
        self.has_only_plain_uses = False  # calls of a function, or loads from a variable
        self.debug_node = ""
        self.description: DebugSymbol | None = None

    @property
    def is_defined(self) -> bool:
        return True

    @property
    def is_local(self) -> bool:
        return self.linkage == INTERNAL or self.linkage == PRIVATE

    def text(self, rendering: Rendering) -> str:
        raise NotImplementedError

    def variant(self, linkage: str, with_definition: bool) -> Global:
        """A copy to be changed, for another module."""
        raise NotImplementedError

    def _prefix(self) -> str:
        return f"{self.linkage} {self.visibility}" if self.linkage else self.visibility

    def _copy_to(self, other: Global, linkage: str) -> None:
        other.linkage = linkage
        other.visibility = self.visibility
        other.section = self.section
        other.alignment = self.alignment
        other.loc, other.uses, other.description = self.loc, self.uses, self.description
        other.has_only_plain_uses = self.has_only_plain_uses


class Function(Global):
    """`prototype` is the result, the name and the parameters."""

    def __init__(self, name: str, address: Value, prototype: str) -> None:
        super().__init__(name, address)
        self.prototype: Final = prototype
        self.attributes: list[str] = []
        self.attribute_group = ""  # such as ` #3`
        self.body: Builder | None = None
        self.nodes: list[str] = []  # the metadata that only this body refers to
        self.sequences: list[Function] = []  # parts of the body, to inline after the optimiser

    @property
    def is_defined(self) -> bool:
        return self.body is not None

    def text(self, rendering: Rendering) -> str:
        section = "" if self.section is None else f" section {quote(self.section)}"
        head = f"{self._prefix()}{self.prototype}{self.attribute_group}{section}"
        debug = f" !dbg {self.debug_node}" if self.debug_node else ""
        if self.body is None:
            return f"declare{debug} {head}"
        alignment = f" align {self.alignment}" if self.alignment else ""
        body = self.body.text(rendering.templates, rendering.hides_products)
        sequences = "".join(["\n\n" + each.text(rendering) for each in self.sequences])
        return f"define {head}{alignment}{debug} {{\n{body}\n}}{sequences}"

    def variant(self, linkage: str, with_definition: bool) -> Global:
        other = Function(self.name, self.address, self.prototype)
        self._copy_to(other, linkage)
        other.attributes, other.attribute_group = self.attributes, self.attribute_group
        if with_definition:
            other.body, other.nodes, other.debug_node = self.body, self.nodes, self.debug_node
            other.sequences = self.sequences
        return other


class Variable(Global):
    """`value` is None in a declaration."""

    def __init__(self, name: str, address: Value, type: str, value: str | None) -> None:
        super().__init__(name, address)
        self.type: Final = type
        self.value: Final = value
        self.storage = ""  # such as `thread_local `, `unnamed_addr ` or `addrspace(1) `
        self.is_constant = False
        self.is_volatile = False
        self.is_zero = False
        self.attribute_group = ""  # such as ` #3`

    @property
    def is_defined(self) -> bool:
        return self.value is not None

    def text(self, rendering: Rendering) -> str:
        is_plain_declaration = self.value is None and self.linkage == EXTERNAL
        return (
            f"{self.address.text} = {'external ' if is_plain_declaration else ''}{self._prefix()}"
            f"{self.storage}{'constant' if self.is_constant else 'global'} {self.type}"
            f"{'' if self.value is None else ' ' + self.value}"
            f"{'' if self.section is None else ', section ' + quote(self.section)}"
            f"{f', align {self.alignment}' if self.alignment else ''}"
            f"{', !dbg ' if self.debug_node else ''}{self.debug_node}{self.attribute_group}"
        )

    def variant(self, linkage: str, with_definition: bool) -> Global:
        other = Variable(
            self.name, self.address, self.type, self.value if with_definition else None
        )
        self._copy_to(other, linkage)
        other.storage, other.attribute_group = self.storage, self.attribute_group
        other.is_constant, other.is_volatile = self.is_constant, self.is_volatile
        other.debug_node = self.debug_node if with_definition else ""
        return other


class Alias(Global):
    def __init__(self, name: str, address: Value, type: str, target: Value) -> None:
        super().__init__(name, address)
        self.type: Final = type
        self.target: Final = target

    def text(self, rendering: Rendering) -> str:
        return f"{self.address.text} = {self._prefix()}alias {self.type}, {self.target.typed}"


class Module:
    def __init__(self, metadata: Metadata) -> None:
        self.metadata: Final = metadata
        self.header: list[str] = []  # the file's name and the target
        self.file_assembly: list[str] = []  # line by line
        self.types: list[str] = []  # definitions of named types
        self.globals: Final[dict[str, Global]] = {}  # by name, in the order they are printed
        self.used: Final[list[str]] = []  # kept from the optimiser
        self.retained: Final[list[str]] = []  # kept from the linker too
        self.intrinsics: dict[str, str] = {}  # their declarations, by name
        self.attribute_groups: dict[tuple[str, ...], str] = {}
        self.has_relocations = False  # for CO-RE
        self.has_debug_info = False
        self.debug: DebugUnit | None = None  # if cfront is to write the object's BTF
        self._foreign_nodes: set[str] = set()

    def add(self, item: Global) -> None:
        self.globals[item.name] = item

    def attributes(self, words: list[str]) -> str:
        """What follows a function's parameters or a call's arguments."""
        if not words:
            return ""
        groups = self.attribute_groups
        return groups.setdefault(tuple(dict.fromkeys(words)), f" #{len(groups)}")

    def functions(self) -> list[Function]:
        return [item for item in self.globals.values() if isinstance(item, Function)]

    def sequences(self) -> list[Function]:
        return [each for function in self.functions() for each in function.sequences]

    def assembly(self) -> list[Assembly]:
        """The `asm` statements that have a template."""
        bodies = [function.body for function in self.functions() + self.sequences()]
        return [site for body in bodies if body is not None for site in body.sites]

    def with_globals(self, items: list[Global]) -> Module:
        """The same module, but with these in place of its functions and variables."""
        other = Module(self.metadata)
        other.header, other.file_assembly, other.types = self.header, self.file_assembly, self.types
        other.intrinsics, other.attribute_groups = self.intrinsics, self.attribute_groups
        other.has_relocations, other.has_debug_info = self.has_relocations, self.has_debug_info
        other.debug = self.debug
        for item in items:
            other.add(item)
        for ours, theirs in ((self.used, other.used), (self.retained, other.retained)):
            theirs.extend([name for name in ours if other._defines(name)])
        other._foreign_nodes.update(self._foreign_nodes)
        for function in self.functions():
            if not other._defines(function.name):
                other._foreign_nodes.update(function.nodes)
        return other

    def text(self, rendering: Rendering) -> str:
        data, code = self._data_and_code(rendering)
        return self.metadata.module_text(
            data, code, self._foreign_nodes, rendering.for_code_generator
        )

    def readable_text(self) -> str:
        """With the metadata that is used, numbered as LLVM would print it."""
        data, code = self._data_and_code(Rendering())
        return self.metadata.renumbered_module_text(data, code)

    def _defines(self, name: str) -> bool:
        item = self.globals.get(name)
        return item is not None and item.is_defined

    def _data_and_code(self, rendering: Rendering) -> tuple[str, str]:
        variables: list[str] = []
        code: list[str] = []
        for item in self.globals.values():
            (code if isinstance(item, Function) else variables).append(item.text(rendering))
        variables += self._kept("llvm.used", self.retained)
        variables += self._kept("llvm.compiler.used", self.used)
        code += self.intrinsics.values()
        groups: list[str] = []
        for words, group in self.attribute_groups.items():
            kept = [word for word in words if word not in rendering.removed_attributes]
            groups.append(
                f"attributes{group} = {{ {' '.join(kept + rendering.added_attributes)} }}"
            )
        replacement = rendering.file_assembly
        lines = self.file_assembly if replacement is None else [replacement]
        head = [self.header, [f"module asm {quote(line)}" for line in lines], self.types, variables]
        return (
            "".join(["\n".join(lines) + "\n\n" for lines in head if lines]),
            "\n\n".join([*code, "\n".join(groups)]) + "\n",
        )

    def _kept(self, array_name: str, names: list[str]) -> list[str]:
        items = [
            address.typed
            if address.type == "ptr"
            else f"ptr addrspacecast ({address.typed} to ptr)"
            for address in [self.globals[name].address for name in names]
        ]
        array = f"[{len(items)} x ptr] [{', '.join(items)}]"
        line = f'@{array_name} = appending global {array}, section "llvm.metadata"'
        return [line] if items else []
