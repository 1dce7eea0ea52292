"""What Sema keeps while it is inside one function's body."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import FunctionDecl, LabelDecl, VarDecl
from cfront.ast.node import Decl
from cfront.ast.statements import Switch
from cfront.basic.warning_state import WarningState
from cfront.sema.scopes import Guard


class Jump:
    def __init__(self, loc: int, label: LabelDecl, guard: Guard | None) -> None:
        self.loc: Final = loc
        self.label: Final = label
        self.guard: Final = guard


class FunctionState:
    def __init__(self, decl: FunctionDecl, errors_before: int) -> None:
        self.decl: Final = decl
        self.errors_before: Final = errors_before
        self.labels: Final[dict[str, LabelDecl]] = {}
        self.label_guards: Final[dict[LabelDecl, Guard | None]] = {}
        self.jumps: Final[list[Jump]] = []
        self.switches: Final[list[tuple[Switch, Guard | None]]] = []
        self.loop_depth = 0
        self.has_new_increment = False  # since the last statement
        self.computed_gotos: Final[dict[Guard | None, int]] = {}  # where one is, for each guard
        # Locals, parameters and labels, each with the warnings in force where it was declared.
        self.locals: Final[list[tuple[Decl, WarningState]]] = []
        self.mentions: Final[dict[Decl, int]] = {}  # how often each name is used, in types too
        self.assignments: Final[dict[Decl, int]] = {}  # the mentions that only store a value
        self.addressed: Final[set[Decl]] = set()  # at their first mention
        # Locals with no initialiser, or one that a jump may pass or that names the variable.
        self.may_start_unset: Final[list[VarDecl]] = []
