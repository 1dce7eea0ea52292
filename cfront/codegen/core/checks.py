"""Checks on a whole module, once its definitions have been emitted."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import VarDecl
from cfront.ast.expressions import CompoundLiteral
from cfront.ast.node import Decl, Expr
from cfront.basic.source import NOWHERE
from cfront.codegen.core.messages import NEEDS_BTF, STATIC_INITIALIZER

if TYPE_CHECKING:
    from cfront.codegen.context import ModuleState

# The loader reads what is in these through its BTF, and matches the members by name.
_DESCRIBED_SECTIONS: Final = (".maps", ".struct_ops", ".struct_ops.link", ".ksyms", ".kconfig")


def check(module: ModuleState) -> None:
    if not module.target.is_bpf:
        return
    if module.debug is None:
        _check_sections(module)
    for decl in module.emitted:
        if isinstance(decl, VarDecl) and decl.initializer and not _described_section(decl):
            _check_static(module, decl, decl.initializer, decl.describe())
    for literal in module.literals:
        if isinstance(literal, CompoundLiteral):
            _check_static(module, literal, literal.initializer, "this compound literal")


def _described_section(decl: Decl) -> str:
    section = decl.attribute("section")
    name = "" if section is None else section.text.removeprefix("?")
    return name if name in _DESCRIBED_SECTIONS else ""


def _check_sections(module: ModuleState) -> None:
    if module.options.keep_types:
        module.diagnostics.report(NEEDS_BTF, NOWHERE, "--keep-type")
    for symbol in module.symbols.values():
        decl = symbol.decl
        if decl is not None and _described_section(decl):
            what = f"{decl.describe()} in section '{_described_section(decl)}'"
            module.diagnostics.report(NEEDS_BTF, decl.loc, what)
            return


def _check_static(module: ModuleState, owner: VarDecl | Expr, value: Expr, name: str) -> None:
    """Data cannot be relocated, which matters if code reaches it at the kernel's offsets."""
    records = module.core.placed_records(value)
    if not records:
        return
    layouts = module.core.layouts
    group = layouts.group(owner)
    assert group is not None
    if not group.is_private and any([field.parent in records for field in layouts.accessed]):
        state = owner.warnings if isinstance(owner, VarDecl) else None
        module.diagnostics.report_under(state, STATIC_INITIALIZER, owner.loc, name, group.exposure)
