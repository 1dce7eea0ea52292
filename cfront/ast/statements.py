"""Statement nodes. A condition is any scalar, loaded but not converted."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import LabelDecl
from cfront.ast.expressions import StringLiteral
from cfront.ast.node import Expr, Node, Stmt, present


class Empty(Stmt):
    pass


class ExprStmt(Stmt):
    def __init__(self, loc: int, expr: Expr) -> None:
        self.loc = loc
        self.expr = expr

    def children(self) -> list[Node]:
        return [self.expr]


class Block(Stmt):
    def __init__(self, loc: int, items: list[Stmt], end: int) -> None:
        self.loc = loc
        self.items: Final = items
        self.end: Final = end  # the closing brace

    def children(self) -> list[Node]:
        return list(self.items)


class If(Stmt):
    def __init__(self, loc: int, condition: Expr, then: Stmt) -> None:
        self.loc = loc
        self.condition: Final = condition
        self.then: Final = then
        self.otherwise: Stmt | None = None
        self.else_loc = loc

    def children(self) -> list[Node]:
        return present(self.condition, self.then, self.otherwise)


class Loop(Stmt):
    """`keyword` is for, while or do.

    `hints` come from pragmas, in the words of `#pragma clang loop`: `unroll` is "enable", "full" or
    "disable", `unroll_count` is a number, and so on.
    """

    def __init__(self, loc: int, keyword: str) -> None:
        self.loc = loc
        self.keyword: Final = keyword
        self.setup: Stmt | None = None
        self.condition: Expr | None = None
        self.step: Expr | None = None
        self.body: Stmt = Empty(loc)
        self.hints: dict[str, int | str] = {}

    def children(self) -> list[Node]:
        if self.keyword == "do":
            return present(self.body, self.condition)
        return present(self.setup, self.condition, self.step, self.body)


class Labelled(Stmt):
    """A label and the statement after it. A run of labels nests: walk it with a loop."""

    def __init__(self, loc: int) -> None:
        self.loc = loc
        self.body: Stmt = Empty(loc)

    def children(self) -> list[Node]:
        return [self.body]


class Label(Labelled):
    def __init__(self, loc: int, decl: LabelDecl) -> None:
        super().__init__(loc)
        self.decl: Final = decl


class Case(Labelled):
    """`first` is None for `default`. `low` and `high` are in the type of the switch's condition."""

    def __init__(self, loc: int, first: Expr | None, last: Expr | None) -> None:
        super().__init__(loc)
        self.first: Final = first
        self.last: Final = last
        self.low = 0
        self.high = 0

    def children(self) -> list[Node]:
        return present(self.first, self.last, self.body)


class Switch(Stmt):
    """`condition` is promoted. `cases` are in source order, without the default."""

    def __init__(self, loc: int, condition: Expr) -> None:
        self.loc = loc
        self.condition: Final = condition
        self.body: Stmt = Empty(loc)
        self.cases: Final[list[Case]] = []
        self.default: Case | None = None
        self.covers_enum = False  # the condition is an enumeration, and each value has a case

    def children(self) -> list[Node]:
        return [self.condition, self.body]


class Break(Stmt):
    pass


class Continue(Stmt):
    pass


class Goto(Stmt):
    def __init__(self, loc: int, label: LabelDecl) -> None:
        self.loc = loc
        self.label: Final = label


class ComputedGoto(Stmt):
    def __init__(self, loc: int, address: Expr) -> None:
        self.loc = loc
        self.address: Final = address

    def children(self) -> list[Node]:
        return [self.address]


class Return(Stmt):
    def __init__(self, loc: int, result: Expr | None) -> None:
        self.loc = loc
        self.result: Final = result

    def children(self) -> list[Node]:
        return present(self.result)


class AsmOperand:
    """An output and an operand that can only be memory is an lvalue; any other input is loaded."""

    def __init__(self, loc: int, name: str, constraint: str, expr: Expr) -> None:
        self.loc: Final = loc
        self.name: Final = name
        self.constraint: Final = constraint
        self.expr = expr
        self.allows_register = False
        self.allows_memory = False
        self.needs_constant = False
        self.tied_to = -1  # the output that an input such as "0" shares a register with


class Asm(Stmt):
    """Inline assembly, in a function or at file scope.

    `pieces` is the template taken apart: text, or (operand number, modifier letter). Operands are
    numbered as in `%N`: outputs, inputs, then labels. `%=` is (-1, "=").
    """

    def __init__(self, loc: int, template: StringLiteral) -> None:
        self.loc = loc
        self.template: Final = template
        self.pieces: Final[list[str | tuple[int, str]]] = []
        self.is_volatile = False
        self.is_basic = True  # has no colon, so `%` is plain text
        self.outputs: list[AsmOperand] = []
        self.inputs: list[AsmOperand] = []
        self.clobbers: Final[list[str]] = []
        self.labels: Final[list[LabelDecl]] = []

    def children(self) -> list[Node]:
        return [self.template, *[operand.expr for operand in self.outputs + self.inputs]]


def unlabelled(statement: Stmt) -> Stmt:
    while isinstance(statement, Labelled):
        statement = statement.body
    return statement
