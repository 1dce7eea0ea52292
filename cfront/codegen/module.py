"""The entry point: walks a translation unit, and puts the module's text together."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import (
    Declaration,
    FunctionDecl,
    TranslationUnit,
    ValueDecl,
    VarDecl,
)
from cfront.ast.facts import Access
from cfront.ast.node import Decl
from cfront.ast.statements import Asm
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options, remapped
from cfront.basic.source import NOWHERE, Sources
from cfront.codegen import abi, data, functions, licensing, messages, symbols
from cfront.codegen.context import ModuleState
from cfront.codegen.core import checks
from cfront.codegen.core.state import CoreState
from cfront.codegen.messages import Refusal
from cfront.codegen.symbols import Symbol
from cfront.ir.values import Value, escape_bytes, quote

_DEFAULT_PRIORITY: Final = 65535


class Generated:
    def __init__(self, text: str, core: CoreState, emitted: list[ValueDecl]) -> None:
        self.text: Final = text
        self._core: Final = core
        self.emitted: Final = emitted

    @property
    def accesses(self) -> list[Access]:
        return self._core.accesses()


def generate(
    unit: TranslationUnit, options: Options, diagnostics: Diagnostics, for_object: bool
) -> Generated:
    """The text is of no use if errors were reported."""
    module = ModuleState(unit, options, diagnostics, for_object)
    decls = [
        decl
        for item in unit.items
        if isinstance(item, Declaration)
        for decl in item.decls
        if isinstance(decl, ValueDecl)
    ]
    aliases = _emit_definitions(module, decls)
    _check_aliases(module, aliases)
    licensing.check(module)
    checks.check(module)
    return Generated(_text(module, unit, not for_object), module.core, module.emitted)


def _emit_definitions(module: ModuleState, decls: list[ValueDecl]) -> dict[Symbol, ValueDecl]:
    """Emits in clang's order: what is always needed, tentative definitions, then the rest."""
    module.ahead.update([decl.entity for decl in decls if decl.entity.definition is decl])
    tentative: dict[ValueDecl, None] = {}
    aliases: dict[Symbol, ValueDecl] = {}
    for decl in decls:
        definition = decl.entity.definition
        if decl.has("alias") and not decl.has("weakref"):
            aliases.setdefault(_define_alias(module, decl.entity.latest), decl)
        elif isinstance(definition, VarDecl) and definition.initializer is None:
            if decl.specifiers.storage != "extern":
                tentative[definition] = None
        elif definition is decl:
            module.ahead.discard(decl.entity)
            if symbols.is_always_needed(decl):
                _define(module, decl)
            elif decl.entity in module.symbol_of:
                module.deferred.append(decl)
    if module.debug is not None:
        module.debug.past_end_of_file = True
    for decl in tentative:
        module.ahead.discard(decl.entity)
        if symbols.is_always_needed(decl) or decl.entity in module.symbol_of:
            _define(module, decl)
    if module.target.is_bpf and module.debug is not None:
        _reference_prototyped_functions(module, decls)
    targets = {_alias_target(alias) for alias in aliases.values()}
    for decl in decls if targets else []:
        if decl.entity.definition is decl and symbols.name_of(decl) in targets:
            symbols.reference(module, decl)
    pending: list[ValueDecl] = []
    while module.deferred or pending:
        pending.extend(reversed(module.deferred))
        module.deferred.clear()
        _define(module, pending.pop())
    return aliases


def _reference_prototyped_functions(module: ModuleState, decls: list[ValueDecl]) -> None:
    """clang does, to describe them in BTF. The order shows in names such as `f.____fmt.3`."""
    prototypes: dict[tuple[int, ...], ValueDecl] = {}
    for index, decl in enumerate(decls):
        entity = decl.entity
        is_prototyped = isinstance(decl, FunctionDecl) and entity.first is not entity.definition
        if is_prototyped and entity.definition is not None and entity.referenced:
            prototypes[(*_reading_position(module.sources, entity.first.loc), index)] = decl
    for position in sorted(prototypes):
        symbols.reference(module, prototypes[position])


def _reading_position(sources: Sources, loc: int) -> list[int]:
    """The `#include`s that lead to a location, then itself: these sort in the order of reading."""
    steps: list[int] = []
    while loc != NOWHERE:
        steps.insert(0, sources.outermost(loc))
        loc = sources.file(loc).included_at
    return steps


def _define(module: ModuleState, decl: ValueDecl) -> None:
    entity = decl.entity
    if entity in module.started or entity.latest.has("alias"):
        return
    module.started.add(entity)
    may_inline = module.optimizing or entity.latest.has("always_inline")
    try:
        other = module.symbols.get(symbols.name_of(decl))
        if other is not None and other.definition:
            raise Refusal(messages.SAME_SYMBOL, decl.loc, other.name)
        if isinstance(decl, VarDecl):
            data.define_variable(module, decl)
        elif isinstance(decl, FunctionDecl) and (may_inline or not entity.inline_only):
            functions.define(module, decl)
    except Refusal as refusal:
        module.diagnostics.report(refusal.message, refusal.loc, *refusal.values)


def _alias_target(decl: Decl) -> str:
    attribute = decl.attribute("alias")
    assert attribute is not None
    return attribute.text


def _define_alias(module: ModuleState, decl: ValueDecl) -> Symbol:
    target = symbols.by_name(module, _alias_target(decl), decl)
    symbol = symbols.reference(module, decl)
    if isinstance(decl, FunctionDecl):
        type = abi.declared_signature(module, decl.signature).type
    else:
        type = module.types.memory(decl.type)
    if not symbol.definition:
        linkage = symbols.linkage(module, decl)
        symbol.definition = f"{symbol.address.text} = {linkage}alias {type}, {target.address.typed}"
        symbol.is_function = False
        if decl.has("used"):
            module.used.append(symbol.address)
    return symbol


def _check_aliases(module: ModuleState, aliases: dict[Symbol, ValueDecl]) -> None:
    for symbol, decl in aliases.items():
        seen: set[Symbol] = set()
        while symbol in aliases and symbol not in seen:
            seen.add(symbol)
            symbol = module.symbols[_alias_target(aliases[symbol])]
        attribute = decl.attribute("alias")
        assert attribute is not None
        if symbol in seen:
            module.diagnostics.report(messages.ALIAS_CYCLE, attribute.loc)
        elif not symbol.definition or (symbol.decl is not None and symbol.decl.entity.inline_only):
            module.diagnostics.report(messages.ALIAS_UNDEFINED, attribute.loc)


def _text(module: ModuleState, unit: TranslationUnit, renumber: bool) -> str:
    variables: list[str] = []
    code: list[str] = []
    for symbol in module.symbols.values():
        line = symbol.definition
        if not line and isinstance(symbol.decl, FunctionDecl):
            line = functions.declaration(module, symbol, symbol.decl)
        elif not line and symbol.decl is not None:
            line = data.declaration(module, symbol, symbol.decl)
        (code if symbol.is_function else variables).append(line or symbol.library_declaration)
    if module.debug is not None:
        for name, line in module.debug.finish(unit):
            variables.append(line)
            module.used.append(symbols.unique(module, name).address)
    variables += _structors(module, "constructor", "llvm.global_ctors")
    variables += _structors(module, "destructor", "llvm.global_dtors")
    variables += _kept(module.retained, "llvm.used") + _kept(module.used, "llvm.compiler.used")
    code += module.declarations.values()
    groups = [f"attributes {ref} = {{ {text} }}" for text, ref in module.attribute_groups.items()]
    module.aliasing.finish()
    metadata = module.metadata
    metadata.add_named("llvm.module.flags", metadata.group(["i32 1", '!"wchar_size"', "i32 4"]))
    head = [
        _header(module, unit),
        _file_scope_assembly(unit),
        module.types.definitions(),
        variables,
    ]
    return metadata.module_text(
        "".join(["\n".join(lines) + "\n\n" for lines in head if lines]),
        "\n\n".join([*code, "\n".join(groups)]) + "\n",
        renumber,
    )


def _header(module: ModuleState, unit: TranslationUnit) -> list[str]:
    name = remapped(module.sources.file(unit.loc).name, module.options.debug_prefix_map)
    return [
        f"source_filename = {quote(name)}",
        f'target datalayout = "{module.target.data_layout}"',
        f'target triple = "{module.target.triple}"',
    ]


def _file_scope_assembly(unit: TranslationUnit) -> list[str]:
    return [
        f'module asm "{escape_bytes(line)}"'
        for item in unit.items
        if isinstance(item, Asm)
        for line in item.template.data.splitlines()
    ]


def _kept(addresses: list[Value], name: str) -> list[str]:
    items = [
        address.typed if address.type == "ptr" else f"ptr addrspacecast ({address.typed} to ptr)"
        for address in addresses
    ]
    array = f"[{len(items)} x ptr] [{', '.join(items)}]"
    return [f'@{name} = appending global {array}, section "llvm.metadata"'] if items else []


def _structors(module: ModuleState, attribute_name: str, name: str) -> list[str]:
    entries: list[str] = []
    for decl in module.emitted:
        attribute = decl.entity.latest.attribute(attribute_name)
        if attribute is not None:
            priority = attribute.number if attribute.arguments else _DEFAULT_PRIORITY
            function = module.symbol_of[decl.entity].address.typed
            entries.append(f"{{ i32, ptr, ptr }} {{ i32 {priority}, {function}, ptr null }}")
    if not entries:
        return []
    type = f"[{len(entries)} x {{ i32, ptr, ptr }}]"
    return [f"@{name} = appending global {type} [{', '.join(entries)}]"]
