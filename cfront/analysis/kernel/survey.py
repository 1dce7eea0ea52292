"""A file's programs, variables and helper calls, and the warnings that are found about them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.plan import Definition, Plan
from cfront.ast.declarations import Entity, FunctionDecl, ValueDecl, VarDecl
from cfront.ast.evaluate import Address, evaluate
from cfront.ast.expressions import Assignment, Call, Reference, named_callee, unwrapped
from cfront.ast.node import Decl, Expr
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.messages import IGNORED, Message
from cfront.basic.options import Options
from cfront.basic.source import EXPANSION_SHIFT
from cfront.basic.suggest import nearest
from cfront.basic.warning_state import WarningState
from cfront.bpf import helpers
from cfront.bpf.sections import ProgramSection, program_section

if TYPE_CHECKING:
    from cfront.analysis.btf_types import BtfTypes


class Program:
    """A global function with a section of its own. `kind` is None unless libbpf knows the name."""

    def __init__(self, definition: Definition, section: str) -> None:
        self.definition: Final = definition
        self.decl: Final = definition.decl
        self.section: Final = section
        self.kind: Final[ProgramSection | None] = program_section(section)


class HelperCall:
    def __init__(self, name: str, call: Call, function: Definition, index: int) -> None:
        self.name: Final = name
        self.call: Final = call
        self.function: Final = function
        self.index: Final = index  # of the call in `function.nodes`


class Finding:
    """A warning and its notes, under the `-W` settings of the code that it is about."""

    def __init__(self, state: WarningState | None) -> None:
        self.state: Final = state
        self.reports: Final[list[tuple[Message, int, tuple[object, ...]]]] = []

    def add(self, message: Message, loc: int, *values: object) -> None:
        self.reports.append((message, loc, values))


class Survey:
    """`btf_types` is given only for a file that has tags."""

    def __init__(
        self, plan: Plan, btf_types: BtfTypes | None, options: Options, diagnostics: Diagnostics
    ) -> None:
        self.plan: Final = plan
        self.btf_types: Final = btf_types
        self.options: Final = options
        self.functions: Final[dict[Entity, Definition]] = {}
        self.programs: Final[list[Program]] = []
        self.variables: Final[list[VarDecl]] = []  # those with static storage, locals too
        self.helper_calls: Final[dict[Call, HelperCall]] = {}
        self.called: Final[set[str]] = set()  # the names of those helpers
        self.diagnostics: Final = diagnostics
        self._findings: Final[dict[tuple[int, Message], Finding]] = {}
        self._helper_names: Final[dict[Entity, str]] = {}
        self._reached_by: Final[dict[Entity, list[Program]]] = {}
        for definition in plan.definitions:
            decl = definition.decl
            if isinstance(decl, FunctionDecl) and decl.body is not None:
                self._add_function(definition)
            elif isinstance(decl, VarDecl) and not decl.has("alias"):
                self.variables.append(decl)

    def _add_function(self, definition: Definition) -> None:
        decl = definition.decl
        self.functions[decl.entity] = definition
        self.variables.extend([each for each in definition.locals if each.has_static_storage])
        section = section_of(decl)
        if section and not section.startswith(".") and decl.entity.linkage == "external":
            self.programs.append(Program(definition, section))
        index = 0
        for call in definition.calls:
            name = self._helper_name(call)
            if name:
                self.called.add(name)
                while definition.nodes[index] is not call:
                    index += 1
                self.helper_calls[call] = HelperCall(name, call, definition, index)

    def _helper_name(self, call: Call) -> str:
        """A helper is called through a constant number, or a static variable that holds it."""
        callee = named_callee(call)
        if callee is None:
            return _helper_at(evaluate(call.callee))
        name = self._helper_names.get(callee.entity)
        if name is None:
            holder, pointer = callee.entity.definition, call.callee
            if isinstance(holder, VarDecl) and holder.entity.linkage == "internal":
                pointer = holder.initializer or pointer
            name = self._helper_names[callee.entity] = _helper_at(evaluate(pointer))
        return name

    def callee_of(self, call: Call) -> Definition | None:
        """The function of this file that is called."""
        callee = named_callee(call)
        return None if callee is None else self.functions.get(callee.entity)

    def programs_reaching(self, function: ValueDecl) -> list[Program]:
        """Those that are the function, or name it through any chain of functions."""
        if not self._reached_by:
            for program in self.programs:
                pending = [program.definition]
                while pending:
                    definition = pending.pop()
                    found = self._reached_by.setdefault(definition.decl.entity, [])
                    if not found or found[-1] is not program:
                        found.append(program)
                        named = [self.functions.get(each.entity) for each in definition.references]
                        pending.extend([each for each in named if each is not None])
        return self._reached_by.get(function.entity, [])

    def is_visible(self, decl: ValueDecl) -> bool:
        """Whether libbpf treats it as global; a hidden symbol counts as static."""
        attribute = decl.entity.latest.attribute("visibility")
        visibility = self.options.visibility if attribute is None else attribute.text
        return decl.entity.linkage == "external" and visibility != "hidden"

    def is_verified_alone(self, function: ValueDecl) -> bool:
        """Whether it is sure to stay a global subprogram, which is verified by its types."""
        latest = function.entity.latest
        is_kept = latest.has("noinline") or latest.has("weak")
        return is_kept and not latest.has("section") and self.is_visible(function)

    def is_enabled(self, state: WarningState | None, message: Message) -> bool:
        return (state or self.diagnostics.state).severity(message) != IGNORED

    def warn(
        self, state: WarningState | None, message: Message, loc: int, *values: object
    ) -> Finding:
        """Notes can be added to the result. Of equal messages at one place, the first is kept."""
        finding = Finding(state)
        finding.add(message, loc, *values)
        self._findings.setdefault((loc, message), finding)
        return finding

    def report(self) -> None:
        """Gives the warnings in the order of their places."""
        diagnostics = self.diagnostics
        sources = diagnostics.sources
        places = {key: (sources.root(key[0]), sources.outermost(key[0])) for key in self._findings}
        for key in sorted(places, key=lambda each: places[each]):
            finding = self._findings[key]
            for message, loc, values in finding.reports:
                # `SEC` and `bpf_printk` are often a system header's macros, but the use is not.
                while loc >> EXPANSION_SHIFT and sources.spelled_in_system_header(loc):
                    loc = sources.expansion_sites[loc >> EXPANSION_SHIFT]
                diagnostics.report_under(finding.state, message, loc, *values)


def section_of(decl: ValueDecl) -> str:
    attribute = decl.entity.latest.attribute("section")
    return "" if attribute is None else attribute.text


def assigned_values(function: Definition) -> dict[Decl, list[Expr]]:
    """By variable, its initialiser and the right side of each assignment to it."""
    found: dict[Decl, list[Expr]] = {}
    for node in function.nodes:
        if isinstance(node, VarDecl) and node.initializer is not None:
            found.setdefault(node, []).append(node.initializer)
        elif isinstance(node, Assignment):
            target = unwrapped(node.target)
            if isinstance(target, Reference):
                found.setdefault(target.decl, []).append(node.source)
    return found


def suggestion(name: str, candidates: list[str]) -> str:
    """The end of a message about a name that is not among the candidates."""
    meant = nearest(name, candidates)
    return "" if meant is None else f"; did you mean '{meant}'?"


def _helper_at(address: object) -> str:
    if isinstance(address, Address) and address.base is None:
        return helpers.name_of(address.offset)
    return ""
