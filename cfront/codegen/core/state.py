"""What the CO-RE code remembers of a module and of a function."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import (
    Declaration,
    FieldDecl,
    FunctionDecl,
    RecordDecl,
    TranslationUnit,
)
from cfront.ast.expressions import Cast, Reference, as_written
from cfront.ast.facts import Access
from cfront.ast.node import Expr, Node
from cfront.ast.types import VOID, Type, as_record, pointee_of
from cfront.basic.source import NOWHERE, Sources
from cfront.codegen.core.chains import Step
from cfront.codegen.core.layouts import Holders, Layouts
from cfront.codegen.debug.types import described_fields
from cfront.ir.values import Value

# The kernel's context types that have bit-fields; programs often get at them through a cast.
_CONTEXT_NAMES: Final = ("pt_regs", "bpf_perf_event_data")
_TRACEPOINT_PREFIX: Final = "trace_event_raw_"


class Relocation:
    """The makings of an `Access`, whose text is put together only on request."""

    def __init__(
        self, place: CoreFunction, root: Type, indices: list[int], kind: str, offset: int | None
    ) -> None:
        self.function: Final = place.name
        self.expr: Final = place.expr
        self.root: Final = root
        self.indices: Final = indices
        self.kind: Final = kind
        self.offset: Final = offset
        self.superseded = False  # by that of a longer chain


class CoreState:
    def __init__(self, unit: TranslationUnit, sources: Sources) -> None:
        self._unit: Final = unit
        self._sources: Final = sources
        self._layouts: Layouts | None = None
        self._contexts: set[Type] | None = None
        self.holders: Final = Holders()
        self.relocations: Final[list[Relocation]] = []
        self.queries = 0
        self._indices: Final[dict[FieldDecl, int]] = {}

    @property
    def layouts(self) -> Layouts:
        if self._layouts is None:
            self._layouts = Layouts(self._unit, self.holders)
        return self._layouts

    def described_index(self, field: FieldDecl) -> int:
        """The member's number in an access string."""
        if field not in self._indices:
            for index, each in enumerate(described_fields(field.parent)):
                self._indices[each] = index
        return self._indices[field]

    def is_wrapper(self, record: RecordDecl) -> bool:
        """A header's record with one member, such as `atomic_t`, is the same in every kernel.

        One in the main file, or with a `___flavor`, more likely lists a part of a larger record.
        """
        if len(record.body.fields) > 1 or "___" in record.name:
            return False
        return not self._sources.in_main_file(record.loc)

    def placed_records(self, value: Expr) -> set[RecordDecl]:
        """The records whose layout in the kernel decides the bytes of a constant initialiser."""
        records = {field.parent for field in self.holders.placed_values(value)}
        return {record for record in records if not self.is_wrapper(record)}

    def is_context(self, root: Type) -> bool:
        """Whether a pointer to this record is likely to be what the kernel passes a program."""
        record = as_record(root)
        name = "" if record is None else record.name.partition("___")[0]
        if name in _CONTEXT_NAMES or name.startswith(_TRACEPOINT_PREFIX):
            return True
        if self._contexts is None:
            self._contexts = set()
            for item in self._unit.items:
                for decl in item.decls if isinstance(item, Declaration) else []:
                    if isinstance(decl, FunctionDecl) and _is_program(decl):
                        self._contexts.update(_context_types(decl))
        return root.proper in self._contexts

    def accesses(self) -> list[Access]:
        from cfront.ast.expression_text import expression_text

        return [
            Access(
                self._sources.position(each.expr.loc),
                each.function,
                expression_text(each.expr),
                str(each.root),
                ":".join([str(index) for index in each.indices]),
                each.kind,
                each.offset,
            )
            for each in self.relocations
            if not each.superseded
        ]


def _is_program(decl: FunctionDecl) -> bool:
    return decl.body is not None and decl.has("section") and decl.entity.linkage == "external"


def _context_types(program: FunctionDecl) -> list[Type]:
    """What the program's first parameter points to, as declared or as cast."""
    if not program.parameters:
        return []
    context = program.parameters[0]
    pointers = [context.type]
    pending: list[Node] = [program]
    while pending:
        node = pending.pop()
        if isinstance(node, Cast):
            operand = as_written(node.operand)
            if isinstance(operand, Reference) and operand.decl is context:
                pointers.append(node.type)
        pending += node.children()
    return [(pointee_of(pointer) or VOID).proper for pointer in pointers]


class CoreFunction:
    def __init__(self, module: CoreState, name: str) -> None:
        self._module: Final = module
        self.name: Final = name
        self.expr = Expr(NOWHERE, VOID)  # what the next relocation is for
        self.steps: Final[dict[Value, Step]] = {}  # by the pointer that each gave
        self.regions = 0  # how many `__builtin_preserve_access_index` are open
        self.asking = False  # in the operand of `__builtin_preserve_field_info`
        # Addresses inside a `preserve_static_offset` record, where LLVM makes no relocation.
        self.fixed: Final[set[Value]] = set()
        # The bytes that a relocatable record has, where this file sets them aside.
        self.rooms: Final[dict[Value, int]] = {}
        self.checked: Final[set[Expr]] = set()  # members that are known to lie within their room

    def record(self, root: Type, indices: list[int], kind: str, offset: int | None) -> Relocation:
        relocation = Relocation(self, root, indices, kind, offset)
        self._module.relocations.append(relocation)
        return relocation
