"""`_Atomic` objects, and the `__sync`, `__atomic` and `__c11_atomic` builtins."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import builtins as table
from cfront.ast.evaluate import evaluate_integer
from cfront.ast.expressions import BuiltinCall
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import (
    BOOL,
    LONG,
    VOLATILE,
    Type,
    is_aggregate,
    pointee_of,
    qualified,
    unqualified,
)
from cfront.codegen import (
    access,
    aggregates,
    arithmetic,
    lvalues,
    memory,
    messages,
    scalars,
    variables,
)
from cfront.codegen.messages import Refusal
from cfront.codegen.place import Place
from cfront.codegen.types import is_signed, scalar_type, without_atomic
from cfront.ir.values import NOTHING, Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.scalars import Change

SEQUENTIAL: Final = "seq_cst"
_RELAXED: Final = "monotonic"
_ORDERS: Final = (_RELAXED, "acquire", "acquire", "release", "acq_rel", SEQUENTIAL)
_OPERATIONS: Final = {"+": "add", "-": "sub", "&": "and", "|": "or", "^": "xor"}


class _Object:
    """The integer that atomic instructions see at a place."""

    def __init__(self, fn: FunctionState, place: Place) -> None:
        self.fn: Final = fn
        self.size: Final = size_of(place.type)
        self.type: Final = f"i{self.size * 8}"
        self.pointer: Final = place.pointer
        self.address: Final = place.pointer.typed
        self.volatile: Final = "volatile " if place.volatile else ""
        if self.size not in (1, 2, 4, 8):
            self._refuse_size()

    def _refuse_size(self) -> None:
        raise Refusal(messages.ATOMIC_SIZE, self.fn.loc, self.size, self.fn.module.target.name)

    def _require(self, cpu: str, what: str) -> None:
        module = self.fn.module
        if module.target.is_bpf and module.options.cpu < cpu:
            raise Refusal(messages.ATOMIC_CPU, self.fn.loc, what, cpu, module.options.cpu)

    def _require_update(self, is_plain_addition: bool) -> None:
        if self.fn.module.target.is_bpf and self.size < 4:
            self._refuse_size()
        if self.size == 4 and not is_plain_addition:
            self._require("v3", "this 32-bit atomic operation")

    def _is_plain(self, order: str) -> bool:
        """Before v4, BPF has no atomic load or store, but an aligned access is not torn."""
        module = self.fn.module
        return order == _RELAXED and module.target.is_bpf and module.options.cpu < "v4"

    def _one_way(self, order: str, strongest: str, what: str) -> str:
        """On BPF a seq_cst store is an exchange, so an acquiring load is enough for seq_cst."""
        if order == _RELAXED or (order == SEQUENTIAL and not self.fn.module.target.is_bpf):
            return order
        self._require("v4", f"an atomic {what} that is not relaxed")
        return strongest

    def load(self, order: str) -> Value:
        if self._is_plain(order):
            return self.fn.ir.load(self.type, self.pointer, self.size, True)
        order = self._one_way(order, "acquire", "load")
        return self.fn.ir.compute(
            self.type,
            f"load atomic {self.volatile}{self.type}, {self.address} {order}, align {self.size}",
        )

    def store(self, value: Value, order: str) -> None:
        if self._is_plain(order):
            self.fn.ir.store(value, self.pointer, self.size, True)
        elif order == SEQUENTIAL and self.fn.module.target.is_bpf:
            self.update("xchg", value, order)
        else:
            order = self._one_way(order, "release", "store")
            self.fn.ir.emit(
                f"store atomic {self.volatile}{value.typed}, {self.address} {order}, "
                f"align {self.size}"
            )

    def update(self, operation: str, value: Value, order: str, is_used: bool = True) -> Value:
        self._require_update(operation in ("add", "sub"))
        module = self.fn.module
        is_before_v3 = module.target.is_bpf and module.options.cpu < "v3"
        if operation == "sub" and self.size == 4 and is_before_v3:
            # LLVM does this itself only where it has a fetching addition.
            operation, value = "add", self.fn.ir.binary("sub", integer(32, 0), value)
        if operation == "add" and is_used and self.fn.may_stay_unoptimized:
            # Elsewhere LLVM reports this, if the optimiser finds that the result is needed.
            self._require("v3", "using the result of an atomic addition")
        return self.fn.ir.compute(
            value.type,
            f"atomicrmw {self.volatile}{operation} {self.address}, {value.typed} {order}, "
            f"align {self.size}",
        )

    def exchange_if(self, expected: Value, value: Value, orders: str) -> tuple[Value, Value]:
        """Gives the value that was found, and whether it was the expected one."""
        self._require_update(False)
        ir = self.fn.ir
        pair = ir.compute(
            f"{{ {self.type}, i1 }}",
            f"cmpxchg {self.volatile}{self.address}, {expected.typed}, {value.typed} {orders}, "
            f"align {self.size}",
        )
        return ir.extract(pair, 0, self.type), ir.extract(pair, 1, "i1")


class _Retry:
    """A compare-and-exchange loop: compute the new bits from `old`, then `close` it."""

    def __init__(self, target: _Object) -> None:
        ir = target.fn.ir
        if target.fn.module.target.is_bpf:
            raise Refusal(messages.ATOMIC_RETRY, target.fn.loc)
        self._target: Final = target
        self._slot: Final = ir.alloca(target.type, target.size)
        self._head: Final = ir.new_name("retry")
        first = target.load(_RELAXED)
        ir.store(first, self._slot, target.size)
        ir.start(self._head)
        self.old: Final = ir.load(target.type, self._slot, target.size)

    def close(self, new: Value, order: str) -> None:
        ir = self._target.fn.ir
        found, succeeded = self._target.exchange_if(self.old, new, f"{order} {_RELAXED}")
        ir.store(found, self._slot, self._target.size)
        done = ir.new_name("swapped")
        ir.branch(succeeded, done, self._head)
        ir.start(done)


def _to_bits(fn: FunctionState, value: Value, type: Type) -> Value:
    if value.type[0] == "i":
        return access.to_memory(fn, value, type)
    opcode = "ptrtoint" if value.type[0] == "p" else "bitcast"
    return fn.ir.cast(opcode, value, f"i{size_of(type) * 8}")


def _from_bits(fn: FunctionState, bits: Value, type: Type) -> Value:
    lowered = scalar_type(type)
    if lowered[0] == "i":
        return access.from_memory(fn, bits, type)
    return fn.ir.cast("inttoptr" if lowered[0] == "p" else "bitcast", bits, lowered)


def load(fn: FunctionState, place: Place, order: str) -> Value:
    return _from_bits(fn, _Object(fn, place).load(order), place.type)


def store(fn: FunctionState, place: Place, value: Value, order: str) -> None:
    _Object(fn, place).store(_to_bits(fn, value, place.type), order)


def load_object(fn: FunctionState, place: Place) -> Place:
    """Reads an atomic record into a temporary."""
    copy = variables.temporary(fn, place.type)
    fn.ir.store(_Object(fn, place).load(SEQUENTIAL), copy.pointer, copy.alignment)
    return Place(copy.pointer, without_atomic(place.type), copy.alignment)


def store_object(fn: FunctionState, place: Place, source: Place) -> None:
    target = _Object(fn, place)
    copy = variables.temporary(fn, place.type)
    memory.clear(fn, copy, integer(64, target.size))
    memory.copy(fn, copy, source, integer(64, size_of(source.type)))
    target.store(fn.ir.load(target.type, copy.pointer, copy.alignment), SEQUENTIAL)


def modify(fn: FunctionState, place: Place, change: Change, is_used: bool) -> tuple[Value, Value]:
    """A compound assignment or an increment; gives the old and the new value."""
    target = _Object(fn, place)
    type = without_atomic(place.type)
    operation = _OPERATIONS.get(change.operator)
    is_integer = scalar_type(type) == target.type and change.operand.type[0] == "i"
    if operation is not None and is_integer and type.proper is not BOOL:
        operand = fn.ir.resize(change.operand, target.size * 8, is_signed(change.operand_type))
        old = target.update(operation, operand, SEQUENTIAL, is_used)
        return old, fn.ir.binary(operation, old, operand)
    pointee = pointee_of(type)
    if operation is not None and pointee is not None:
        count = fn.ir.resize(change.operand, 64, is_signed(change.operand_type))
        distance = fn.ir.binary("mul", count, variables.variable_size(fn, pointee))
        old = _from_bits(fn, target.update(operation, distance, SEQUENTIAL, is_used), type)
        return old, change.applied(fn, old, type)
    retry = _Retry(target)
    old = _from_bits(fn, retry.old, type)
    new = change.applied(fn, old, type)
    retry.close(_to_bits(fn, new, type), SEQUENTIAL)
    return old, new


def _subject(fn: FunctionState, expr: BuiltinCall) -> Place:
    """What a builtin's first argument points to."""
    place = lvalues.pointee(fn, expr.arguments[0])
    fn.locate(expr.loc)
    if expr.name.startswith("__sync"):
        return Place(place.pointer, unqualified(place.type), place.alignment)
    if is_aggregate(place.type) and expr.builtin.operation != "generic":
        raise Refusal(messages.UNSUPPORTED, expr.loc, "atomic operation on a record")
    return place


def flag(fn: FunctionState, expr: BuiltinCall) -> Value:
    pointer = lvalues.pointee(fn, expr.arguments[0]).pointer
    fn.locate(expr.loc)
    target = _Object(fn, Place(pointer, BOOL, 1))
    if expr.builtin.operation == "clear":
        target.store(integer(8, 0), _order(fn, expr, 1))
        return NOTHING
    found = target.update("xchg", integer(8, 1), _order(fn, expr, 1))
    return fn.ir.compare("icmp ne", found, integer(8, 0))


def transfer(fn: FunctionState, expr: BuiltinCall) -> Value:
    """A load, a store or an exchange."""
    family, form = expr.builtin.family, expr.builtin.operation
    if form == "init":
        aggregates.initialize(fn, lvalues.pointee(fn, expr.arguments[0]), expr.arguments[1])
        return NOTHING
    place = _subject(fn, expr)
    target = _Object(fn, place)
    if form == "release":
        order = SEQUENTIAL if fn.module.target.is_bpf else "release"
        target.store(integer(target.size * 8, 0), order)
        return NOTHING
    is_generic = form == "generic"
    if family == table.ATOMIC_LOAD:
        result = lvalues.pointee(fn, expr.arguments[1]) if is_generic else None
        found = target.load(_order(fn, expr, 1 + is_generic))
    else:
        value = _operand(fn, expr.arguments[1], target, is_generic)
        if family == table.ATOMIC_STORE:
            target.store(value, _order(fn, expr, 2))
            return NOTHING
        result = lvalues.pointee(fn, expr.arguments[2]) if is_generic else None
        found = target.update("xchg", value, _order(fn, expr, 2 + is_generic))
    if result is None:
        return _from_bits(fn, found, place.type)
    fn.ir.store(found, result.pointer, result.alignment)
    return NOTHING


def _order(fn: FunctionState, expr: BuiltinCall, position: int) -> str:
    """The strongest order serves for one that is absent, or known only when the program runs."""
    if position >= len(expr.arguments) or expr.name.startswith("__sync"):
        return SEQUENTIAL
    number = evaluate_integer(expr.arguments[position])
    if number is None:
        scalars.discard(fn, expr.arguments[position])
    return _ORDERS[number] if number is not None and 0 <= number < len(_ORDERS) else SEQUENTIAL


def _operand(fn: FunctionState, expr: Expr, target: _Object, by_pointer: bool) -> Value:
    if not by_pointer:
        return _to_bits(fn, scalars.emit(fn, expr), expr.type)
    place = lvalues.pointee(fn, expr)
    return fn.ir.load(target.type, place.pointer, place.alignment)


def fence(fn: FunctionState, expr: BuiltinCall) -> Value:
    order = _order(fn, expr, 0)
    is_signal = expr.builtin.operation == "signal"
    if order == _RELAXED:
        return NOTHING
    if not fn.module.target.is_bpf:
        fn.ir.emit(f'fence syncscope("singlethread") {order}' if is_signal else f"fence {order}")
    elif is_signal:
        fn.ir.emit('call void asm sideeffect "", "~{memory}"()')
    else:
        # BPF has no fence instruction, but an atomic operation that gives a value orders memory.
        slot = Place(fn.ir.alloca("i64", 8), qualified(LONG, VOLATILE), 8)
        fn.ir.store(integer(64, 0), slot.pointer, 8)
        _Object(fn, slot).update("xchg", integer(64, 0), SEQUENTIAL)
    return NOTHING


def operate(fn: FunctionState, expr: BuiltinCall, operation: table.FetchOperation) -> Value:
    is_used = fn.unused is not expr
    place = _subject(fn, expr)
    target, type = _Object(fn, place), place.type
    operand = _operand(fn, expr.arguments[1], target, False)
    order = _order(fn, expr, 2)
    if is_used and order == _RELAXED and fn.module.target.is_bpf:
        order = SEQUENTIAL  # for a relaxed one, LLVM picks an instruction that fetches nothing
    fn.locate(expr.loc)
    is_float = scalar_type(type)[0] not in "ip"
    is_extreme = operation in ("min", "max")
    if is_float or (fn.module.target.is_bpf and (is_extreme or operation == "nand")):
        retry = _Retry(target)
        old = retry.old
        retry.close(_combine(fn, operation, old, operand, type), order)
    else:
        prefix = "u" if is_extreme and not is_signed(type) else ""
        old = target.update(prefix + operation, operand, order, is_used)
    if expr.builtin.family == table.ATOMIC_OP_FETCH:
        return _from_bits(fn, _combine(fn, operation, old, operand, type), type)
    return _from_bits(fn, old, type)


def _combine(
    fn: FunctionState, operation: table.FetchOperation, old: Value, operand: Value, type: Type
) -> Value:
    ir = fn.ir
    if scalar_type(type)[0] not in "ip":
        old, operand = _from_bits(fn, old, type), _from_bits(fn, operand, type)
        if operation in ("add", "sub"):
            return _to_bits(fn, ir.binary("f" + operation, old, operand), type)
    if operation in ("min", "max"):
        keeps = arithmetic.compare(fn, "<" if operation == "min" else ">", old, operand, type)
        chosen = ir.select(keeps, old, operand)
        return chosen if chosen.type[0] == "i" else _to_bits(fn, chosen, type)
    if operation == "nand":
        return ir.with_number("xor", ir.binary("and", old, operand), -1)
    return ir.binary(operation, old, operand)


def compare_exchange(fn: FunctionState, expr: BuiltinCall, form: table.CompareForm) -> Value:
    ir = fn.ir
    place = _subject(fn, expr)
    target, type = _Object(fn, place), place.type
    if form in ("val", "bool"):
        expected = _operand(fn, expr.arguments[1], target, False)
        value = _operand(fn, expr.arguments[2], target, False)
        found, succeeded = target.exchange_if(expected, value, f"{SEQUENTIAL} {SEQUENTIAL}")
        if form == "val":
            return _from_bits(fn, found, type)
        return ir.resize(succeeded, int(scalar_type(expr.type)[1:]), False)
    holder = lvalues.pointee(fn, expr.arguments[1])
    value = _operand(fn, expr.arguments[2], target, form == "generic")
    last = len(expr.arguments) - 1
    if form in ("n", "generic"):
        scalars.discard(fn, expr.arguments[3])  # a strong exchange serves for a weak one
    order, failure = _order(fn, expr, last - 1), _order(fn, expr, last)
    failure = _RELAXED if failure in ("release", "acq_rel") else failure
    expected = ir.load(target.type, holder.pointer, holder.alignment)
    found, succeeded = target.exchange_if(expected, value, f"{order} {failure}")
    failed, done = ir.new_name("failed"), ir.new_name("exchanged")
    ir.branch(succeeded, done, failed)
    ir.start(failed)
    ir.store(found, holder.pointer, holder.alignment)
    ir.start(done)
    return succeeded
