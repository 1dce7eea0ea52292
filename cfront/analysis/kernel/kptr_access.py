"""`-Wbpf-tag`: accesses that the verifier refuses on a kptr in a global or a looked-up value."""

from __future__ import annotations

from typing import Final

from cfront.analysis.kernel import messages
from cfront.analysis.kernel.survey import Survey, assigned_values
from cfront.analysis.plan import Definition
from cfront.ast.declarations import FieldDecl, RecordDecl, VarDecl
from cfront.ast.expressions import (
    LOAD,
    Assignment,
    Call,
    Cast,
    Member,
    Reference,
    Subscript,
    Unary,
    as_written,
    is_null_pointer,
    start_of,
    unwrapped,
)
from cfront.ast.layout import size_of
from cfront.ast.node import Decl, Expr
from cfront.ast.places import pointer_behind, without_casts
from cfront.ast.types import as_record, pointee_of, type_tags
from cfront.basic.messages import Message
from cfront.bpf import helpers


def check(survey: Survey, kptrs: dict[Decl, str], values: set[RecordDecl]) -> None:
    """`kptrs` has the members and variables that are kptrs, each with its tag.

    `values` has the structs that maps hold. Any other may be a mere view of one of those.
    """
    for function in survey.functions.values():
        _Accesses(survey, function, kptrs, values).check()


class _Accesses:
    def __init__(
        self, survey: Survey, function: Definition, kptrs: dict[Decl, str], values: set[RecordDecl]
    ) -> None:
        self._survey: Final = survey
        self._function: Final = function
        self._kptrs: Final = kptrs
        self._value_records: Final = values
        self._values: dict[Decl, list[Expr]] | None = None

    def check(self) -> None:
        for node in self._function.nodes:
            if isinstance(node, Assignment):
                self._check_access(node.target, True)
            elif isinstance(node, Cast) and node.kind == LOAD:
                self._check_access(node.operand, False)
            elif isinstance(node, Call) and node in self._survey.helper_calls:
                name = self._survey.helper_calls[node].name
                if name == "kptr_xchg" and len(node.arguments) == 2:
                    self._check_exchange(node)
                for position, argument in enumerate(node.arguments, 1):
                    lvalue = _addressed(argument) if helpers.needs_memory(name, position) else None
                    if lvalue is not None:
                        reason = "no helper may use it as memory"
                        self._warn_if_kptr(lvalue, messages.KPTR_AS_MEMORY, reason)

    def _check_exchange(self, call: Call) -> None:
        slot = _addressed(call.arguments[0])
        decl = None if slot is None else _named(slot)
        held = None if slot is None else pointee_of(slot.type)
        if slot is None or decl is None or held is None:
            return
        if isinstance(decl, FieldDecl) and decl.parent not in self._value_records:
            return
        if [each.tag for each in type_tags(held)] in ([], ["kptr_untrusted"]):
            finding = self._survey.warn(call.warnings, messages.NOT_EXCHANGEABLE, slot.loc, decl)
            finding.add(messages.DEFINED_HERE, decl.loc, decl)
            return
        value = as_written(call.arguments[1])
        pointee = pointee_of(value.type)
        ours, theirs = None if pointee is None else as_record(pointee), as_record(held)
        if ours is not None and theirs is not None and _kernel_name(ours) != _kernel_name(theirs):
            message, loc = messages.WRONG_KPTR_TYPE, start_of(value)
            self._survey.warn(call.warnings, message, loc, decl, theirs, ours)

    def _check_access(self, lvalue: Expr, is_store: bool) -> None:
        lvalue = unwrapped(lvalue)
        inner = _addressed(lvalue.operand) if isinstance(lvalue, Unary) else None
        if inner is not None and size_of(lvalue.type) != 8:
            reason = "it must be read or written as 8 bytes"
            self._warn_if_kptr(inner, messages.KPTR_AS_MEMORY, reason)
        elif is_store:
            decl = _named(inner or lvalue)
            if decl is not None and self._kptrs.get(decl) in ("kptr", "percpu_kptr"):
                self._warn_if_kptr(inner or lvalue, messages.KPTR_ASSIGNED, "")

    def _warn_if_kptr(self, lvalue: Expr, message: Message, reason: str) -> None:
        decl = _named(lvalue)
        if decl in self._kptrs and self._is_in_map(lvalue):
            self._survey.warn(self._function.decl.warnings, message, lvalue.loc, decl, reason)

    def _is_in_map(self, lvalue: Expr) -> bool:
        """A copy of the value on the stack, as for an update, is plain memory."""
        pointer = pointer_behind(lvalue)
        if pointer is None:
            while isinstance(lvalue, (Member, Subscript)):
                lvalue = without_casts(lvalue.base)
            variable = lvalue.decl if isinstance(lvalue, Reference) else None
            return isinstance(variable, VarDecl) and variable.has_static_storage
        name = without_casts(pointer)
        if not isinstance(name, Reference) or name.decl not in self._function.locals:
            return False
        if self._values is None:
            self._values = assigned_values(self._function)
        sources = [
            each
            for each in self._values.get(name.decl, [])
            if not is_null_pointer(without_casts(each))
        ]
        return bool(sources) and all([self._is_lookup(without_casts(each)) for each in sources])

    def _is_lookup(self, expr: Expr) -> bool:
        helper = self._survey.helper_calls.get(expr) if isinstance(expr, Call) else None
        return helper is not None and helper.name in helpers.MAP_ACCESS


def _kernel_name(record: RecordDecl) -> str:
    return record.name.partition("___")[0]


def _addressed(pointer: Expr) -> Expr | None:
    """`x`, for `&x` and casts of it."""
    address = without_casts(pointer)
    is_address = isinstance(address, Unary) and address.operator == "&"
    return unwrapped(address.operand) if isinstance(address, Unary) and is_address else None


def _named(lvalue: Expr) -> Decl | None:
    """The member or variable that the lvalue is, or is an element of."""
    while isinstance(lvalue, Subscript) and pointer_behind(lvalue) is not unwrapped(lvalue.base):
        lvalue = without_casts(lvalue.base)
    if isinstance(lvalue, Reference) and isinstance(lvalue.decl, VarDecl):
        return lvalue.decl.entity.definition
    return lvalue.field if isinstance(lvalue, Member) else None
