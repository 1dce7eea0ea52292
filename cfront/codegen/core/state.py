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
from cfront.ast.facts import Access
from cfront.ast.node import Expr
from cfront.ast.types import VOID, Type, as_record, pointee_of
from cfront.basic.source import NOWHERE, Sources
from cfront.codegen.core.chains import Step
from cfront.codegen.core.layouts import Holders, Layouts, Path
from cfront.codegen.debug.types import described_fields
from cfront.codegen.place import Place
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
        self.enumerator_texts = 0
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
            self._contexts = {
                (pointee_of(decl.parameters[0].type) or VOID).proper
                for item in self._unit.items
                if isinstance(item, Declaration)
                for decl in item.decls
                if isinstance(decl, FunctionDecl) and decl.body is not None
                if decl.parameters and decl.has("section") and decl.entity.linkage == "external"
            }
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
        # For a record that is about to be copied: the parts that its local size may not cover.
        self.may_lie_beyond: Final[dict[Place, list[Path]]] = {}

    def record(self, root: Type, indices: list[int], kind: str, offset: int | None) -> Relocation:
        relocation = Relocation(self, root, indices, kind, offset)
        self._module.relocations.append(relocation)
        return relocation
