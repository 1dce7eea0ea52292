"""Which functions a loader gives to the kernel together."""

from __future__ import annotations

from typing import Final

from cfront.analysis.plan import Definition
from cfront.ast.declarations import FunctionDecl
from cfront.bpf.sections import NEED_PERFMON, program_section

_Edges = dict[Definition, list[Definition]]


class CallGraph:
    def __init__(self, definitions: list[Definition]) -> None:
        functions = {d.decl.entity: d for d in definitions if isinstance(d.decl, FunctionDecl)}
        self._callees: Final[_Edges] = {}
        self._callers: Final[_Edges] = {}
        for caller in functions.values():
            for decl in caller.references:
                if (callee := functions.get(decl.entity)) is not None:
                    self._callees.setdefault(caller, []).append(callee)
                    self._callers.setdefault(callee, []).append(caller)

    def loaded_with(self, function: Definition) -> set[Definition]:
        """All the functions of each program that reaches it."""
        return _reached(_reached({function}, self._callers), self._callees)

    def needs_perfmon(self, function: Definition) -> bool:
        """Whether some program reaches it, and each that does is of a type that needs that."""
        callers = _reached({function}, self._callers)
        sections = [each.decl.entity.latest.attribute("section") for each in callers]
        kinds = [program_section(each.text) for each in sections if each is not None]
        return bool(kinds) and all([each and each.program_type in NEED_PERFMON for each in kinds])


def _reached(found: set[Definition], edges: _Edges) -> set[Definition]:
    pending = list(found)
    while pending:
        new = {each for each in edges.get(pending.pop(), []) if each not in found}
        found.update(new)
        pending.extend(new)
    return found
