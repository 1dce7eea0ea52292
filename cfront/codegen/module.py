"""The entry point: emits what the plan lists, and puts the module together."""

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
from cfront.basic.source import decode
from cfront.codegen import abi, data, functions, symbols
from cfront.codegen.context import ModuleState
from cfront.codegen.messages import Refusal
from cfront.codegen.symbols import Symbol
from cfront.ir.module import APPENDING, Alias, Global, Variable
from cfront.ir.values import Value, quote

_DEFAULT_PRIORITY: Final = 65535


class Generated:
    def __init__(self, state: ModuleState) -> None:
        self.module: Final = state.ir
        self.emitted: Final = state.emitted
        self._relocated: Final = state.accesses
        self._sources: Final = state.sources

    @property
    def accesses(self) -> list[Access]:
        from cfront.ast.expression_text import expression_text

        position = self._sources.position
        return [
            Access(position(expr.loc), function, expression_text(expr), str(root), access, kind, at)
            for function, expr, root, access, kind, at in self._relocated
        ]


def generate(
    plan: Plan, options: Options, diagnostics: Diagnostics, for_object: bool, for_code: bool = False
) -> Generated:
    """The module is of no use if errors were reported."""
    module = ModuleState(plan, options, diagnostics, for_object)
    module.has_verifier_marks = (for_object or for_code) and options.applies_verifier_rules
    _define_all(module, plan.eager[: plan.first_tentative])
    if module.debug is not None:
        module.debug.past_end_of_file = True
    _define_all(module, plan.eager[plan.first_tentative :])
    for decl in plan.announced:
        symbols.reference(module, decl)
    _define_all(module, plan.deferred)
    _finish(module, plan.unit)
    return Generated(module)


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
    symbol.definition = Alias(symbol.name, symbol.value, type, target.address)
    symbols.describe_definition(module, symbol.definition, decl)
    if decl.has("used"):
        module.ir.used.append(symbol.name)


def _finish(module: ModuleState, unit: TranslationUnit) -> None:
    ir = module.ir
    for symbol in module.symbols.values():
        item = symbol.definition or _declaration(module, symbol)
        if item is not None:  # or an error has been reported
            item.has_only_plain_uses = symbol.other_uses == 0
            ir.add(item)
    if module.debug is not None:
        module.debug.finish(unit)
    _add_structors(module, "constructor", "llvm.global_ctors")
    _add_structors(module, "destructor", "llvm.global_dtors")
    module.aliasing.finish()
    metadata = module.metadata
    metadata.add_named("llvm.module.flags", metadata.group(["i32 1", '!"wchar_size"', "i32 4"]))
    ir.header = _header(module, unit)
    ir.types = module.types.definitions()
    for statement in unit.items:
        if isinstance(statement, Asm):
            ir.file_assembly += [decode(line) for line in statement.template.data.splitlines()]


def _declaration(module: ModuleState, symbol: Symbol) -> Global | None:
    if isinstance(symbol.decl, FunctionDecl):
        return functions.declaration(module, symbol, symbol.decl)
    if symbol.decl is not None:
        return data.declaration(module, symbol, symbol.decl)
    return symbol.library_declaration


def _header(module: ModuleState, unit: TranslationUnit) -> list[str]:
    name = remapped(module.sources.file(unit.loc).name, module.options.debug_prefix_map)
    return [
        f"source_filename = {quote(name)}",
        f'target datalayout = "{module.target.data_layout}"',
        f'target triple = "{module.target.triple}"',
    ]


def _add_structors(module: ModuleState, attribute_name: str, name: str) -> None:
    entries: list[str] = []
    for decl in module.emitted:
        attribute = decl.entity.latest.attribute(attribute_name)
        if attribute is not None:
            priority = attribute.number if attribute.arguments else _DEFAULT_PRIORITY
            function = module.symbol_of[decl.entity].address.typed
            entries.append(f"{{ i32, ptr, ptr }} {{ i32 {priority}, {function}, ptr null }}")
    if entries:
        type = f"[{len(entries)} x {{ i32, ptr, ptr }}]"
        variable = Variable(name, Value("ptr", "@" + name), type, f"[{', '.join(entries)}]")
        variable.linkage = APPENDING
        module.ir.add(variable)
