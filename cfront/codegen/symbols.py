"""The module's global names: their order and their linkage.

Names and order follow clang's, because they decide where data lies in its section, and what a
skeleton calls a static local.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import FunctionDecl, ValueDecl
from cfront.ast.types import ArrayType
from cfront.codegen import messages
from cfront.codegen.types import pointer_to
from cfront.ir.values import Value, identifier, quote

if TYPE_CHECKING:
    from cfront.codegen.context import ModuleState


class Symbol:
    """Until it has a `definition`, it is printed as a declaration of `decl`."""

    def __init__(self, name: str, pointer_type: str, decl: ValueDecl | None) -> None:
        self.name: Final = name
        self.address: Final = Value(pointer_type, identifier("@", name))
        self.decl = decl
        self.is_function = isinstance(decl, FunctionDecl)
        self.definition = ""
        self.was_unsized = False  # it was first referred to as `[]`
        self.is_weakref = False  # nothing but a `weakref` has named it
        self.library_declaration = ""  # stands in for `decl` if only a builtin calls the function


def by_name(module: ModuleState, name: str, decl: ValueDecl | None) -> Symbol:
    symbol = module.symbols.get(name)
    if symbol is None:
        pointer_type = "ptr" if decl is None else pointer_to(decl.type)
        symbol = module.symbols[name] = Symbol(name, pointer_type, decl)
    return symbol


def unique(module: ModuleState, stem: str, pointer_type: str = "ptr") -> Symbol:
    """A new symbol. As in LLVM, one counter tells all names that clash apart."""
    name = stem
    while name in module.symbols:
        module.name_clashes += 1
        name = f"{stem}.{module.name_clashes}"
    symbol = module.symbols[name] = Symbol(name, pointer_type, None)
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
    if not target and not symbol.definition:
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


def linkage(module: ModuleState, decl: ValueDecl) -> str:
    """The words that open a definition, with a space after them."""
    if decl.entity.linkage != "external":
        return "internal "
    if decl.entity.inline_only:
        kind = "available_externally "
    else:
        kind = "weak " if decl.has("weak") else ""
    return kind + _visibility(decl, module.options.visibility, "dso_local ")


def external_linkage(module: ModuleState, symbol: Symbol, decl: ValueDecl, plain: str) -> str:
    kind = "extern_weak " if symbol.is_weakref or decl.has("weak") else plain
    return kind + _visibility(decl, "default", "dso_local " if module.target.is_bpf else "")


def _visibility(decl: ValueDecl, usual: str, locality: str) -> str:
    attribute = decl.attribute("visibility")
    visibility = usual if attribute is None else attribute.text
    if visibility == "default":
        return locality
    return "protected " if visibility == "protected" else "hidden "


def section_of(decl: ValueDecl, separator: str) -> str:
    section = decl.attribute("section")
    return "" if section is None else f"{separator}section {quote(section.text)}"
