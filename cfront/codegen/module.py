"""The entry point: emits what the plan lists, and puts the module's text together."""

from __future__ import annotations

from typing import Final

from cfront.analysis.emission import alias_target
from cfront.analysis.plan import Definition, Plan
from cfront.ast.declarations import (
    FunctionDecl,
    TranslationUnit,
    ValueDecl,
    VarDecl,
)
from cfront.ast.facts import Access
from cfront.ast.statements import Asm
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options, remapped
from cfront.codegen import abi, data, functions, symbols
from cfront.codegen.context import ModuleState
from cfront.codegen.core import checks
from cfront.codegen.core.state import CoreState
from cfront.codegen.messages import Refusal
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


def generate(plan: Plan, options: Options, diagnostics: Diagnostics, for_object: bool) -> Generated:
    """The text is of no use if errors were reported."""
    module = ModuleState(plan, options, diagnostics, for_object)
    _define_all(module, plan.eager[: plan.first_tentative])
    if module.debug is not None:
        module.debug.past_end_of_file = True
    _define_all(module, plan.eager[plan.first_tentative :])
    for decl in plan.announced:
        symbols.reference(module, decl)
    _define_all(module, plan.deferred)
    checks.check(module)
    return Generated(_text(module, plan.unit, not for_object), module.core, module.emitted)


def _define_all(module: ModuleState, definitions: list[Definition]) -> None:
    for definition in definitions:
        decl = definition.decl
        try:
            if decl.has("alias"):
                _define_alias(module, decl)
            elif isinstance(decl, VarDecl):
                data.define_variable(module, decl)
            elif isinstance(decl, FunctionDecl):
                functions.define(module, decl, definition)
        except Refusal as refusal:
            module.diagnostics.report(refusal.message, refusal.loc, *refusal.values)


def _define_alias(module: ModuleState, decl: ValueDecl) -> None:
    target = symbols.by_name(module, alias_target(decl), decl)
    symbol = symbols.reference(module, decl)
    if isinstance(decl, FunctionDecl):
        type = abi.declared_signature(module, decl.signature).type
    else:
        type = module.types.memory(decl.type)
    linkage = symbols.linkage(module, decl)
    symbol.definition = f"{symbol.address.text} = {linkage}alias {type}, {target.address.typed}"
    symbol.is_function = False
    if decl.has("used"):
        module.used.append(symbol.address)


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
