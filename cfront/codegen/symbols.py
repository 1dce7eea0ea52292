"""The module's global names: their order and their linkage.

Names and order follow clang's, because they decide where data lies in its section, and what a
skeleton calls a static local.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import ValueDecl
from cfront.ast.types import ArrayType
from cfront.codegen import messages
from cfront.codegen.types import pointer_to
from cfront.ir import module as ir
from cfront.ir.values import Value, identifier

if TYPE_CHECKING:
    from cfront.codegen.context import ModuleState


class Uses:
    """Counts the symbols that the definition being emitted names."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}

    def begin(self) -> dict[str, int]:
        """Starts on a definition, perhaps inside another. Pass the result to `end`."""
        outer, self.counts = self.counts, {}
        return outer

    def end(self, outer: dict[str, int]) -> dict[str, int]:
        """Gives the counts since `begin`."""
        counts, self.counts = self.counts, outer
        return counts


class Symbol:
    """If it gets no `definition`, the module declares `decl`."""

    def __init__(self, name: str, value: Value, decl: ValueDecl | None, uses: Uses) -> None:
        self.name: Final = name
        self.value: Final = value  # its address, for what is no use of it
        self.decl = decl
        self.definition: ir.Global | None = None
        self.was_unsized = False  # it was first referred to as `[]`
        self.is_weakref = False  # nothing but a `weakref` has named it
        self.library_declaration: ir.Function | None = None  # if only a builtin calls the function
        self.other_uses = 0  # those that are neither a plain load of it nor a call of it
        self._uses: Final = uses

    @property
    def address(self) -> Value:
        """Counts as a use by the definition that is being emitted."""
        counts = self._uses.counts
        counts[self.name] = counts.get(self.name, 0) + 1
        self.other_uses += 1
        return self.value


def by_name(module: ModuleState, name: str, decl: ValueDecl | None) -> Symbol:
    symbol = module.symbols.get(name)
    if symbol is None:
        pointer_type = "ptr" if decl is None else pointer_to(decl.type)
        symbol = _add(module, name, Value(pointer_type, identifier("@", name)), decl)
    return symbol


def unique(module: ModuleState, stem: str, pointer_type: str = "ptr") -> Symbol:
    """A new symbol. As in LLVM, one counter tells all names that clash apart."""
    name = stem
    while name in module.symbols:
        module.name_clashes += 1
        name = f"{stem}.{module.name_clashes}"
    return _add(module, name, Value(pointer_type, identifier("@", name)), None)


def unnamed(module: ModuleState) -> Symbol:
    """A new symbol that spares the counter which numbers other symbols as clang does."""
    name = f"@{module.unnamed_symbols}"
    module.unnamed_symbols += 1
    return _add(module, name, Value("ptr", name), None)


def _add(module: ModuleState, name: str, value: Value, decl: ValueDecl | None) -> Symbol:
    symbol = module.symbols[name] = Symbol(name, value, decl, module.uses)
    return symbol


def reference(module: ModuleState, decl: ValueDecl) -> Symbol:
    """The symbol of a function or a variable with static storage."""
    if decl.is_global_register:
        raise messages.Refusal(messages.UNSUPPORTED, decl.loc, "global register variable")
    entity = decl.entity
    symbol = module.symbol_of.get(entity)
    if symbol is not None:
        return symbol
    assert entity in module.plan.named, f"the plan has no symbol for {decl.name}"
    latest = entity.latest
    target = weakref_target(latest)
    is_new = (target or decl.symbol_name) not in module.symbols
    symbol = module.symbol_of[entity] = by_name(module, target or decl.symbol_name, latest)
    symbol.is_weakref = bool(target) and (is_new or symbol.is_weakref)
    array = decl.type.proper
    symbol.was_unsized = isinstance(array, ArrayType) and array.count is None
    if not target and symbol.definition is None:
        symbol.decl = latest
    return symbol


def weakref_target(decl: ValueDecl) -> str:
    weakref = decl.attribute("weakref")
    if weakref is None:
        return ""
    alias = weakref if weakref.arguments else decl.attribute("alias")
    return "" if alias is None else alias.text


def move_to_end(module: ModuleState, symbol: Symbol) -> None:
    module.symbols[symbol.name] = module.symbols.pop(symbol.name)


def note_plain_use(module: ModuleState, decl: ValueDecl) -> None:
    """Says that the latest use of a symbol was a call of it, or a load from it."""
    symbol = module.symbol_of.get(decl.entity)
    if symbol is not None:
        symbol.other_uses -= 1


def describe_definition(module: ModuleState, item: ir.Global, decl: ValueDecl) -> None:
    """Sets its linkage, visibility, section and location."""
    _describe_place(item, decl)
    if decl.entity.linkage != "external":
        item.linkage = ir.INTERNAL
        return
    if decl.entity.inline_only:
        item.linkage = ir.ELSEWHERE
    elif decl.has("weak"):
        item.linkage = ir.WEAK
    item.visibility = _visibility(decl, module.options.visibility, "dso_local ")


def describe_declaration(
    module: ModuleState, item: ir.Global, symbol: Symbol, decl: ValueDecl
) -> None:
    _describe_place(item, decl)
    if symbol.is_weakref or decl.has("weak"):
        item.linkage = ir.EXTERN_WEAK
    item.visibility = _visibility(decl, "default", "dso_local " if module.target.is_bpf else "")


def _describe_place(item: ir.Global, decl: ValueDecl) -> None:
    section = decl.attribute("section")
    item.section = None if section is None else section.text
    item.loc = (decl.entity.definition or decl).loc


def _visibility(decl: ValueDecl, usual: str, locality: str) -> str:
    attribute = decl.attribute("visibility")
    visibility = usual if attribute is None else attribute.text
    if visibility == "default":
        return locality
    return "protected " if visibility == "protected" else "hidden "
