"""Chooses which definitions are emitted, and in what order."""

from __future__ import annotations

from typing import Final

from cfront.analysis import messages
from cfront.analysis.plan import Definition, Plan
from cfront.analysis.walk import walk
from cfront.ast.attributes import NEVER_DROPPED
from cfront.ast.declarations import Entity, FunctionDecl, ValueDecl, VarDecl
from cfront.ast.node import Decl
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.source import NOWHERE, Sources


def choose(plan: Plan, options: Options, diagnostics: Diagnostics) -> None:
    """Follows clang: what is always needed, tentative definitions, then what those refer to."""
    decls = plan.unit.symbols
    chooser = _Chooser(plan, options, diagnostics)
    chooser.read_file(decls)
    if options.target.is_bpf and options.emits_debug_info:
        plan.announced.extend(_prototyped_functions(diagnostics.sources, decls))
    if chooser.aliases:
        targets = {alias_target(alias) for alias in chooser.aliases.values()}
        defined = [decl for decl in decls if decl.entity.definition is decl]
        plan.announced.extend([decl for decl in defined if decl.symbol_name in targets])
    chooser.follow_references()
    chooser.check_aliases()


def alias_target(decl: Decl) -> str:
    attribute = decl.attribute("alias")
    assert attribute is not None
    return attribute.text


class _Chooser:
    def __init__(self, plan: Plan, options: Options, diagnostics: Diagnostics) -> None:
        self._plan: Final = plan
        self._optimizing: Final = options.optimization_level != "0"
        self._diagnostics: Final = diagnostics
        self._ahead: Final[set[Entity]] = set()  # defined further down the file
        self._named: Final = plan.named
        self._wanted: Final[list[ValueDecl]] = []  # definitions that references have asked for
        self._symbols: Final[dict[str, ValueDecl]] = {}  # those that are defined
        self.aliases: Final[dict[str, ValueDecl]] = {}

    def read_file(self, decls: list[ValueDecl]) -> None:
        eager = self._plan.eager
        self._ahead.update([decl.entity for decl in decls if decl.entity.definition is decl])
        tentative: dict[ValueDecl, None] = {}
        for decl in decls:
            definition = decl.entity.definition
            if decl.has("alias") and not decl.has("weakref"):
                self._add_alias(decl)
            elif isinstance(definition, VarDecl) and definition.initializer is None:
                if decl.specifiers.storage != "extern":
                    tentative[definition] = None
            elif definition is decl:
                self._ahead.discard(decl.entity)
                if is_always_needed(decl):
                    self._define(decl, eager)
                elif decl.entity in self._named:
                    self._wanted.append(decl)
        self._plan.first_tentative = len(eager)
        for decl in tentative:
            self._ahead.discard(decl.entity)
            if is_always_needed(decl) or decl.entity in self._named:
                self._define(decl, eager)

    def follow_references(self) -> None:
        """Depth first: what a deferred definition asks for comes straight after it."""
        plan = self._plan
        for decl in plan.announced:
            self._name(decl.entity)
        pending: list[ValueDecl] = []
        while self._wanted or pending:
            pending.extend(reversed(self._wanted))
            self._wanted.clear()
            self._define(pending.pop(), plan.deferred)
        for entity in self._named:
            if entity.latest.symbol_name not in self._symbols:
                plan.externs.append(entity.latest)

    def check_aliases(self) -> None:
        for name, decl in self.aliases.items():
            seen: set[str] = set()
            while name in self.aliases and name not in seen:
                seen.add(name)
                name = alias_target(self.aliases[name])
            attribute = decl.attribute("alias")
            assert attribute is not None
            target = self._symbols.get(name)
            if name in seen:
                self._diagnostics.report(messages.ALIAS_CYCLE, attribute.loc)
            elif target is None or target.entity.inline_only:
                self._diagnostics.report(messages.ALIAS_UNDEFINED, attribute.loc)

    def _add_alias(self, decl: ValueDecl) -> None:
        self._name(decl.entity)
        self.aliases.setdefault(decl.symbol_name, decl)
        if decl.symbol_name not in self._symbols:
            self._symbols[decl.symbol_name] = decl
            self._plan.eager.append(Definition(decl))

    def _name(self, entity: Entity) -> None:
        if entity not in self._named:
            self._named[entity] = None
            if entity.definition is not None and entity not in self._ahead:
                self._wanted.append(entity.definition)

    def _define(self, decl: ValueDecl, definitions: list[Definition]) -> None:
        entity = decl.entity
        other = self._symbols.get(decl.symbol_name)
        if (other is not None and other.entity is entity) or entity.latest.has("alias"):
            return
        self._named[entity] = None
        if other is not None:
            self._diagnostics.report(messages.SAME_SYMBOL, decl.loc, decl.symbol_name)
        elif not entity.inline_only or self._optimizing or entity.latest.has("always_inline"):
            self._symbols[decl.symbol_name] = decl
            definition = walk(decl)
            definitions.append(definition)
            for used in definition.references:
                self._name(used.entity)


def is_always_needed(decl: ValueDecl) -> bool:
    entity = decl.entity
    if entity.inline_only:
        return False
    return entity.linkage == "external" or any([entity.latest.has(name) for name in NEVER_DROPPED])


def _prototyped_functions(sources: Sources, decls: list[ValueDecl]) -> list[ValueDecl]:
    """clang names these, to describe them in BTF. The order shows in names such as `f.fmt.3`."""
    prototypes: dict[tuple[int, ...], ValueDecl] = {}
    for index, decl in enumerate(decls):
        entity = decl.entity
        is_prototyped = isinstance(decl, FunctionDecl) and entity.first is not entity.definition
        if is_prototyped and entity.definition is not None and entity.referenced:
            prototypes[(*_reading_position(sources, entity.first.loc), index)] = decl
    return [prototypes[position] for position in sorted(prototypes)]


def _reading_position(sources: Sources, loc: int) -> list[int]:
    """The `#include`s that lead to a location, then itself: these sort in the order of reading."""
    steps: list[int] = []
    while loc != NOWHERE:
        steps.insert(0, sources.outermost(loc))
        loc = sources.file(loc).included_at
    return steps
