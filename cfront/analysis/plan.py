"""What the analysis stage decides about a file. Codegen and the tools only read it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.relocations.plan import Relocations
from cfront.ast.declarations import Entity, FunctionDecl, TranslationUnit, ValueDecl, VarDecl
from cfront.ast.expressions import BuiltinCall, Call, CompoundLiteral
from cfront.ast.node import Node, Stmt

if TYPE_CHECKING:
    from cfront.basic.source import Sources


class Definition:
    """A function or a variable of the file that is emitted, and what one walk of it found.

    The lists are in the order of evaluation. They leave out what gives no code: the operands of
    constants and of `sizeof`, arms that a constant rules out, and statements that nothing reaches.
    """

    def __init__(self, decl: ValueDecl) -> None:
        self.decl: Final = decl
        # Statements, locals and expressions, each before its parts. Static initialisers, wrappers
        # and integer constants are not listed.
        self.nodes: Final[list[Node]] = []
        self.calls: Final[list[Call]] = []
        self.builtins: Final[list[BuiltinCall]] = []
        self.locals: Final[list[VarDecl]] = []  # static ones too, but no parameters
        self.static_literals: Final[dict[CompoundLiteral, None]] = {}
        self.references: Final[list[ValueDecl]] = []  # to what has linkage, with repeats
        # Of a declaration among these, only the storage is set aside.
        self.unreached: Final[set[Stmt]] = set()
        self.bypassed: Final[set[VarDecl]] = set()  # a jump can enter their scope past them
        self.has_computed_goto = False
        # The byte ranges to clear before a local's first use, for the sake of its padding.
        self.padding: Final[dict[VarDecl, list[tuple[int, int]]]] = {}
        self.cleared_after: Final[dict[Stmt, list[VarDecl]]] = {}  # if not where it is declared
        self.cleared_late: Final[set[VarDecl]] = set()


class Plan:
    """Definitions are emitted in clang's order, which decides names and places in a section.

    First come `eager`, then the symbols of `announced` are made, and then come `deferred`.
    """

    def __init__(self, unit: TranslationUnit) -> None:
        self.unit: Final = unit
        self.eager: Final[list[Definition]] = []  # needed whatever refers to them; aliases too
        self.announced: Final[list[ValueDecl]] = []
        self.deferred: Final[list[Definition]] = []
        self.first_tentative = 0  # the index in `eager` from which the whole file has been read
        self.named: Final[dict[Entity, None]] = {}  # all that has linkage and gets a symbol
        self.externs: Final[list[ValueDecl]] = []  # used and not emitted, as last declared
        self.relocations = Relocations()

    @property
    def definitions(self) -> list[Definition]:
        return self.eager + self.deferred

    def text(self, sources: Sources) -> str:
        """One line for each decision."""
        lines: list[str] = []
        for definition in self.definitions:
            decl = definition.decl
            kind = "function" if isinstance(decl, FunctionDecl) else "variable"
            lines.append(f"{'alias' if decl.has('alias') else kind} {decl.name}")
            for local in definition.locals:
                if local in definition.bypassed:
                    lines.append(f"  bypassed {local.name}")
                for start, end in definition.padding.get(local, []):
                    lines.append(f"  clear {local.name} {start}..{end}")
            for loc in sorted([sources.outermost(stmt.loc) for stmt in definition.unreached]):
                lines.append(f"  unreached {sources.position(loc)}")
        lines += [f"extern {decl.name}" for decl in self.externs]
        return "".join([line + "\n" for line in lines])
