"""Declarations in a block: storage, lifetime, initial values and cleanups."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import Declaration, FunctionDecl, TypedefDecl, VarDecl
from cfront.ast.expressions import literal_braces
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.node import Expr, Stmt
from cfront.ast.types import (
    ArrayType,
    Type,
    has_variable_size,
    is_aggregate,
    is_variably_modified,
    length_expressions,
)
from cfront.basic import limits
from cfront.codegen import aggregates, calls, constants, data, memory, scalars, symbols
from cfront.codegen.messages import HUGE_ON_STACK, Refusal
from cfront.codegen.place import Place, alignment_at
from cfront.codegen.scopes import Cleanup
from cfront.codegen.types import is_signed
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.constants import Constant
    from cfront.codegen.context import FunctionState

# As in clang: a constant of up to 32 bytes is copied. A larger one that is zero but for a few
# scalars is cleared and then stored.
_ALWAYS_COPIED: Final = 32
_STORE_BUDGET: Final = 6


class _Lifetime(Cleanup):
    def __init__(self, fn: FunctionState, pointer: Value) -> None:
        super().__init__()
        self.fn: Final = fn
        self.pointer: Final = pointer
        fn.intrinsic("llvm.lifetime.start.p0", "void", [pointer])

    def run(self) -> None:
        self.fn.intrinsic("llvm.lifetime.end.p0", "void", [self.pointer])


class _RestoreStack(Cleanup):
    def __init__(self, fn: FunctionState) -> None:
        super().__init__()
        self.fn: Final = fn
        self.saved: Final = fn.ir.alloca("ptr", 8)
        fn.ir.store(fn.intrinsic("llvm.stacksave.p0", "ptr", []), self.saved, 8)

    def run(self) -> None:
        self.fn.intrinsic("llvm.stackrestore.p0", "void", [self.fn.ir.load("ptr", self.saved, 8)])


class _CallCleanup(Cleanup):
    def __init__(self, fn: FunctionState, function: FunctionDecl, pointer: Value) -> None:
        super().__init__()
        self.fn: Final = fn
        self.function: Final = function
        self.pointer: Final = pointer

    def run(self) -> None:
        calls.call_with_pointer(self.fn, self.function, self.pointer)


def slot(fn: FunctionState, type: Type, alignment: int, loc: int) -> Place:
    if fn.module.target.is_bpf and size_of(type) > limits.STACK_OBJECT_BYTES:
        raise Refusal(HUGE_ON_STACK, loc, type, size_of(type))
    return Place(fn.ir.alloca(fn.types.memory(type), alignment), type, alignment)


def temporary(fn: FunctionState, type: Type) -> Place:
    return slot(fn, type, alignment_of(type), fn.loc)


def begin_call_result(fn: FunctionState, place: Place) -> None:
    """Lets the temporary share its stack slot once `end_call_results` has been called."""
    if fn.module.optimizing:
        fn.intrinsic("llvm.lifetime.start.p0", "void", [place.pointer])
        fn.call_results.append(place.pointer)


def end_call_results(fn: FunctionState, kept: int) -> None:
    while len(fn.call_results) > kept:
        pointer = fn.call_results.pop()
        if fn.ir.block:
            fn.intrinsic("llvm.lifetime.end.p0", "void", [pointer])


def allocate(fn: FunctionState, decl: VarDecl) -> Place:
    alignment = data.variable_alignment(fn.module, decl)
    return slot(fn, decl.type, alignment, decl.loc)


def bind(fn: FunctionState, decl: VarDecl, place: Place) -> None:
    fn.variables[decl] = place
    if fn.debug is not None:
        record = fn.debug.variable(decl, place.pointer.text)
        if fn.ir.block:
            fn.ir.lines.append(record)


def declare(fn: FunctionState, declaration: Declaration, is_reached: bool) -> None:
    for decl in declaration.decls:
        if isinstance(decl, (VarDecl, TypedefDecl)):
            bind_lengths(fn, decl.type)
        if isinstance(decl, VarDecl) and not decl.entity.linkage:
            if decl.has_static_storage:
                data.define_static_local(fn, decl)
            else:
                _automatic(fn, decl, is_reached)


def bind_lengths(fn: FunctionState, type: Type) -> None:
    """Evaluates the array bounds that are written in the type."""
    for expr in length_expressions(type):
        if is_variably_modified(expr.type):  # the operand of `typeof`
            scalars.discard(fn, expr)
        else:
            _length(fn, expr)


def _length(fn: FunctionState, expr: Expr) -> Value:
    length = fn.evaluated.get(expr)
    if length is None:
        length = fn.evaluated[expr] = fn.ir.resize(scalars.emit(fn, expr), 64, is_signed(expr.type))
    return length


def variable_size(fn: FunctionState, type: Type) -> Value:
    """In bytes."""
    proper = type.proper
    if not isinstance(proper, ArrayType) or not has_variable_size(proper):
        return integer(64, size_of(proper))
    return fn.ir.binary("mul nuw", element_count(fn, proper), variable_size(fn, proper.element))


def element_count(fn: FunctionState, type: Type) -> Value:
    array = type.proper
    assert isinstance(array, ArrayType)
    bound = array.length if array.variable else None
    return integer(64, array.count or 0) if bound is None else _length(fn, bound)


def _automatic(fn: FunctionState, decl: VarDecl, is_reached: bool) -> None:
    ir = fn.ir
    fn.locate(decl.loc)
    if has_variable_size(decl.type):
        place = _allocate_variable_length(fn, decl)
    elif decl is fn.result_variable and fn.result is not None:
        place = Place(fn.result.pointer, decl.type, fn.result.alignment)
    elif decl in fn.found.bypassed or decl in fn.variables:
        place = fn.variables.get(decl) or allocate(fn, decl)
    else:
        place = allocate(fn, decl)
        # After a label, a jump back can reach the declaration while the variable still lives.
        if fn.module.optimizing and ir.block and not (fn.label_seen or fn.found.has_computed_goto):
            fn.scopes.push(_Lifetime(fn, place.pointer))
    bind(fn, decl, place)
    if is_reached:
        _initialize(fn, decl, place)
    cleanup = decl.attribute("cleanup") if decl.own_attributes else None
    if cleanup is not None:
        function = cleanup.arguments[0]
        assert isinstance(function, FunctionDecl)
        symbols.reference(fn.module, function)  # here, for clang's order of definitions
        fn.scopes.push(_CallCleanup(fn, function, place.pointer))


def prepare_bypassed(fn: FunctionState) -> None:
    """A jump would pass the clearing of their padding, so it is also done on entry."""
    for decl in fn.found.padding:
        if decl in fn.found.bypassed:
            fn.variables[decl] = allocate(fn, decl)
            _clear_padding(fn, decl, fn.variables[decl])


def clear_padding_after(fn: FunctionState, stmt: Stmt) -> None:
    for decl in fn.found.cleared_after.get(stmt, []) if fn.ir.block else []:
        _clear_padding(fn, decl, fn.variables[decl])


def _clear_padding(fn: FunctionState, decl: VarDecl, place: Place) -> None:
    for start, end in fn.found.padding.get(decl, []):
        memory.clear_range(fn, place, start, end)


def _allocate_variable_length(fn: FunctionState, decl: VarDecl) -> Place:
    fn.scopes.push(_RestoreStack(fn))
    alignment = max(data.variable_alignment(fn.module, decl), 8)
    size = variable_size(fn, decl.type)
    pointer = fn.ir.compute("ptr", f"alloca i8, {size.typed}, align {alignment}")
    return Place(pointer, decl.type, alignment)


def _initialize(fn: FunctionState, decl: VarDecl, place: Place) -> None:
    initializer = decl.initializer
    if initializer is None:
        if fn.module.options.zero_locals and not decl.has("uninitialized"):
            memory.clear(fn, place, variable_size(fn, decl.type))
        elif decl not in fn.found.cleared_late:
            _clear_padding(fn, decl, place)
    elif has_variable_size(decl.type):
        memory.clear(fn, place, variable_size(fn, decl.type))
    else:
        value = None
        braces = literal_braces(initializer) or initializer
        if is_aggregate(decl.type) and braces not in fn.module.plan.relocations.copies:
            value = constants.of(fn.module, braces, decl.type, False)
        if value is None:
            aggregates.initialize(fn, place, initializer)
        else:
            _store_constant(fn, decl, place, value)


def _store_constant(fn: FunctionState, decl: VarDecl, place: Place, value: Constant) -> None:
    size = integer(64, value.size)
    stores: list[tuple[int, Constant]] = []
    if value.is_zero or (value.size > _ALWAYS_COPIED and _gather_stores(value, 0, stores)):
        memory.clear(fn, place, size)
        for offset, part in stores:
            fn.ir.store(
                Value(part.type, part.text),
                fn.ir.offset(place.pointer, offset),
                alignment_at(place.alignment, offset),
                place.volatile,
            )
    else:
        symbol = data.private(fn.module, f"__const.{fn.name}.{decl.name}", value, place.alignment)
        memory.copy(fn, place, Place(symbol.address, decl.type, place.alignment), size)


def _gather_stores(value: Constant, offset: int, stores: list[tuple[int, Constant]]) -> bool:
    """Lists the non-zero scalars, and gives False once they are too many."""
    if value.data:
        for index, byte in enumerate(value.data):
            if byte and len(stores) <= _STORE_BUDGET:
                stores.append((offset + index, constants.Constant("i8", integer(8, byte).text, 1)))
    elif value.parts:
        for start, part in value.parts:
            if not _gather_stores(part, offset + start, stores):
                return False
    elif not value.is_zero:
        stores.append((offset, value))
    return len(stores) <= _STORE_BUDGET
