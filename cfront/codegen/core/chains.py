"""Chains of `llvm.preserve.*.access.index` calls, and the relocation that each one becomes.

LLVM joins a call to the one whose result it takes, if their types fit, and makes one relocation of
the whole chain. A `Step` follows the same rules, so it knows its root and its access string.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import FieldDecl, TypedefDecl
from cfront.ast.layout import size_of
from cfront.ast.types import (
    ArrayType,
    EnumType,
    RecordType,
    Sugar,
    Type,
    TypedefType,
    as_record,
)
from cfront.codegen.types import pointer_suffix
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.core.state import Relocation

# The kinds of `__builtin_preserve_field_info`, with libbpf's names for them.
BYTE_OFFSET: Final = 0
BYTE_SIZE: Final = 1
EXISTS: Final = 2
SIGNEDNESS: Final = 3
LEFT_SHIFT: Final = 4
RIGHT_SHIFT: Final = 5
FIELD_KINDS: Final = ("byte_off", "byte_sz", "field_exists", "signed", "lshift_u64", "rshift_u64")

# The kinds of `__builtin_preserve_type_info`.
TYPE_SIZE: Final = 1
TYPE_KINDS: Final = ("type_exists", "type_size", "type_matches")


class Step:
    """One call. `container` is the record, array or pointer that it looks into, as written."""

    def __init__(self, base: Value, container: Type, selected: Type, parent: Step | None) -> None:
        self.base: Final = base
        self.container: Final = container
        self.selected: Final = selected
        self.parent: Final = parent
        self.field: FieldDecl | None = None
        self.kind = ""  # struct, union or array
        self.element_type = ""  # the LLVM type that `base` points to; a union needs none
        self.numbers: list[int] = []  # the intrinsic's constant arguments; the index comes last
        # What the chain gives if it ends here. With no root it is plain arithmetic.
        self.root: Type | None = None
        self.indices: list[int] = []
        self.bit_offset = 0
        self.relocation: Relocation | None = None
        # How far before the program's pointer the chain starts, where its root had to be moved.
        self.lead: Value | None = None
        self.hidden = False  # the program got the result through a barrier, which ends a chain

    @property
    def start(self) -> Value:
        """The address of the root."""
        step = self
        while step.parent is not None:
            step = step.parent
        return step.base

    def continues_into(self, container: Type) -> bool:
        outer, inner = self.selected.proper, container.proper
        if isinstance(outer, ArrayType) and isinstance(inner, ArrayType):
            # LLVM wants the rows of an array to have the same element node as the whole.
            whole = self.container.proper
            is_row = not isinstance(whole, ArrayType) or isinstance(whole.element, ArrayType)
            return is_row and outer.count == inner.count and _same_shape(outer, inner)
        return outer is inner and isinstance(outer, RecordType)

    def select_member(self, field: FieldDecl, index: int) -> None:
        self.field = field
        parent = self.parent
        if parent is not None and parent.root is not None:
            self._extend(parent, index, field.bit_offset)
        else:
            self.root = self.container
            self.indices = [0, index]
            self.bit_offset = field.bit_offset

    def select_element(self, index: int) -> None:
        parent = self.parent
        distance = index * size_of(self.selected) * 8
        if parent is not None and parent.root is not None:
            self._extend(parent, index, distance)
            return
        # Indices in front of the first record add up to the first number of the access string.
        self.bit_offset = distance + (0 if parent is None else parent.bit_offset)
        record = as_record(self.selected)
        if record is not None:
            self.root = record.type
            self.indices = [self.bit_offset // (size_of(record.type) * 8 or 1)]

    def _extend(self, parent: Step, index: int, bits: int) -> None:
        self.root = parent.root
        self.indices = [*parent.indices, index]
        self.bit_offset = parent.bit_offset + bits
        self.lead = parent.lead


def emit(fn: FunctionState, step: Step, afresh: bool = False) -> Value:
    """Emits the step's call; `afresh`, with all those before it.

    LLVM replaces the last call of a chain, so a result that has been used is not built upon.
    """
    base = step.base
    parent = step.parent
    if parent is not None and (afresh or parent.hidden):
        base = emit(fn, parent, True)
    suffix = pointer_suffix(base.type)
    name = f"llvm.preserve.{step.kind}.access.index.{suffix}.{suffix}"
    fn.module.declare_intrinsic(name, base.type, [base.type, *["i32" for _ in step.numbers]])
    element_type = f" elementtype({step.element_type})" if step.element_type else ""
    numbers = "".join([f", i32 {number}" for number in step.numbers])
    return fn.ir.compute(
        base.type,
        f"call {base.type} @{name}({base.type}{element_type} {base.text}{numbers})",
        _attachment(fn, step.container),
    )


def field_info(fn: FunctionState, step: Step, kind: int, unused: Value | None = None) -> Value:
    """An i32 that the loader fills in. A byte offset counts from `step.start`.

    `unused` is the step's result, if nothing else will use it.
    """
    assert step.root is not None
    pointer = emit(fn, step, True) if unused is None or step.hidden else unused
    if 0 <= kind < len(FIELD_KINDS):
        fn.core.record(step.root, step.indices, FIELD_KINDS[kind], step.bit_offset // 8)
    name = f"llvm.bpf.preserve.field.info.{pointer_suffix(pointer.type)}"
    return fn.intrinsic(name, "i32", [pointer, integer(64, kind)])


def type_query(
    fn: FunctionState, intrinsic: str, result: str, type: Type, arguments: list[Value]
) -> Value:
    """Calls an intrinsic that asks about a type. A serial number keeps equal calls apart."""
    core = fn.module.core
    arguments = [integer(32, core.queries), *arguments]
    core.queries += 1
    fn.module.declare_intrinsic(intrinsic, result, [argument.type for argument in arguments])
    operands = ", ".join([argument.typed for argument in arguments])
    return fn.ir.compute(result, f"call {result} @{intrinsic}({operands})", _attachment(fn, type))


def type_info(fn: FunctionState, type: Type, kind: int) -> Value:
    fn.core.record(type, [0], TYPE_KINDS[kind], None)
    return type_query(fn, "llvm.bpf.preserve.type.info", "i32", type, [integer(64, kind)])


def relocation_root(type: Type) -> Type:
    """What a relocation names: the outermost typedef, or else the type itself."""
    while isinstance(type, Sugar) and not isinstance(type, TypedefType):
        type = type.inner
    return type


def with_a_name(type: Type) -> Type | None:
    """The type, or a typedef of it that `typeof` or the like had hidden; None if it has no name."""
    root = relocation_root(type)
    if isinstance(root, (RecordType, EnumType)) and not root.decl.name:
        name = root.decl.typedef_name
        return TypedefDecl(root.decl.loc, name, root).named_type if name else None
    return type


def _attachment(fn: FunctionState, type: Type) -> str:
    debug = fn.module.debug
    assert debug is not None
    return f", !llvm.preserve.access.index {debug.relocated_type(type)}"


def _same_shape(left: ArrayType, right: ArrayType) -> bool:
    return left is right or str(left.element) == str(right.element)
