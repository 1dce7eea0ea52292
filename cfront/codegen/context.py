"""The state that the topic modules share: one object for the module, and one for each function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.plan import Definition, Plan
from cfront.ast.declarations import (
    Entity,
    FunctionDecl,
    LabelDecl,
    ValueDecl,
    VarDecl,
)
from cfront.ast.node import Expr
from cfront.ast.types import VOID, Type
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.codegen.aliasing import Aliasing
from cfront.codegen.debug.info import DebugInfo
from cfront.codegen.place import Place
from cfront.codegen.scopes import Scopes, Target
from cfront.codegen.symbols import Symbol, Uses
from cfront.codegen.types import TypeLowering
from cfront.ir.builder import Builder
from cfront.ir.metadata import Metadata
from cfront.ir.module import Function, Module
from cfront.ir.values import Value

if TYPE_CHECKING:
    from cfront.codegen.abi import Signature
    from cfront.codegen.debug.function import FunctionScope
    from cfront.codegen.statements import SwitchState

Relocated = tuple[str, Expr, Type, str, str, int | None]


class ModuleState:
    def __init__(
        self, plan: Plan, options: Options, diagnostics: Diagnostics, for_object: bool
    ) -> None:
        self.plan: Final = plan
        self.options: Final = options
        self.target: Final = options.target
        self.optimizing: Final = options.optimization_level != "0"
        self.has_optnone: Final = any(
            [each.decl.entity.latest.has("optnone") for each in plan.definitions]
        )
        self.diagnostics: Final = diagnostics
        self.sources: Final = diagnostics.sources
        self.metadata: Final = Metadata()
        self.ir: Final = Module(self.metadata)
        self.debug: Final = (
            DebugInfo(self.ir, self.sources, options, plan.unit, for_object)
            if options.emits_debug_info
            else None
        )
        # Each relocation's function, expression, root, indices, kind and local offset.
        self.accesses: Final[dict[Relocated, None]] = {}
        self.checks: Final[dict[object, int]] = {}  # a number for each different load stop
        self.serial = 0  # keeps equal calls of an intrinsic apart
        self.types: Final = TypeLowering(self.target)
        self.aliasing: Final = Aliasing(self.metadata, self.optimizing and options.strict_aliasing)

        self.symbols: Final[dict[str, Symbol]] = {}  # by name, in the order they are printed
        self.symbol_of: Final[dict[Entity, Symbol]] = {}
        self.literals: Final[dict[object, Symbol]] = {}  # strings and static compound literals
        self.name_clashes = 0
        self.unnamed_symbols = 0
        self.uses: Final = Uses()
        self.emitted: Final[list[ValueDecl]] = []
        self.function: FunctionState | None = None  # the one being emitted

        self.for_object: Final = for_object
        self.has_verifier_marks = False
        self.signatures: Final[dict[object, Signature]] = {}

    def attributes(self, words: list[str]) -> str:
        """What follows a function's parameters or a call's arguments."""
        return self.ir.attributes(words)

    def source_location(self, loc: int) -> str:
        """The attachment by which the back end says where an instruction came from."""
        if not self.for_object:
            loc = self.sources.root(loc)  # other locations depend on what the header cache spared
        return ", !srcloc " + self.metadata.group([f"i64 {loc}"])

    def note_definition(self, decl: ValueDecl, symbol: Symbol) -> None:
        self.emitted.append(decl)
        latest = decl.entity.latest
        if not decl.entity.inline_only and (latest.has("used") or latest.has("retain")):
            (self.ir.retained if latest.has("retain") else self.ir.used).append(symbol.name)

    def declare_intrinsic(self, name: str, result: str, parameters: list[str]) -> None:
        """LLVM knows an intrinsic's attributes, so the types are enough."""
        if name not in self.ir.intrinsics:
            self.ir.intrinsics[name] = f"declare {result} @{name}({', '.join(parameters)})"


class FunctionState:
    def __init__(
        self,
        module: ModuleState,
        decl: FunctionDecl,
        found: Definition,
        name: str,
        scope: FunctionScope | None,
    ) -> None:
        self.module: Final = module
        self.types: Final = module.types
        self.decl: Final = decl
        self.found: Final = found
        self.unreached: Final = found.unreached
        self.name: Final = name  # of its symbol
        self.debug: Final = scope
        self.loc = decl.loc  # of the code being emitted
        self.relocating = Expr(decl.loc, VOID)  # what the next relocation is for
        self.chain_ends: Final[set[Value]] = set()  # the addresses that relocations have given
        self.bases: Final[dict[Expr, Place]] = {}  # what chains and copies start at
        self.ir: Final = Builder()
        self.sequences: Final[dict[object, Function]] = {}
        self.scopes: Final = Scopes(self.ir)
        self.variables: Final[dict[VarDecl, Place]] = {}
        # Array bounds, the condition of `?:`, and whatever else is evaluated once and used again.
        self.evaluated: Final[dict[Expr, Value]] = {}
        self.copied: Final[dict[Expr, Place]] = {}  # the same for records
        self.unused: Expr | None = None  # the latest expression whose value is thrown away
        self.call_attributes: tuple[str, ...] = ()  # of the statements around, outermost first
        self.result: Place | None = None
        self.result_variable: VarDecl | None = None  # a local that lives in `result`
        self.call_results: Final[list[Value]] = []  # temporaries that end with their statement
        self.exit: Final = self.scopes.target("return")
        self.labels: Final[dict[LabelDecl, Target]] = {}
        self.addressed_labels: Final[dict[str, None]] = {}
        self.label_seen = False  # in the innermost block
        self.break_target: Target | None = None
        self.continue_target: Target | None = None
        self.switch: SwitchState | None = None
        self.computed_gotos: Final[list[tuple[Value, str]]] = []  # address, and the block it leaves

    @property
    def optimizes_for_speed(self) -> bool:
        latest = self.decl.entity.latest
        level = self.module.options.optimization_level
        return level not in ("0", "z") and not (latest.has("optnone") or latest.has("minsize"))

    @property
    def may_stay_unoptimized(self) -> bool:
        """Whether the code, where it stands or inlined, may reach the back end as it is written."""
        module, latest = self.module, self.decl.entity.latest
        if not module.optimizing:
            return True
        return module.has_optnone and (latest.has("optnone") or latest.has("always_inline"))

    def locate(self, loc: int) -> None:
        """Sets the source location of the instructions that follow."""
        self.loc = loc
        if self.debug is not None:
            self.ir.location = ", !dbg " + self.debug.location(loc)

    def intrinsic(self, name: str, result: str, arguments: list[Value]) -> Value:
        self.module.declare_intrinsic(name, result, [argument.type for argument in arguments])
        operands = ", ".join([argument.typed for argument in arguments])
        return self.ir.compute(result, f"call {result} @{name}({operands})")
