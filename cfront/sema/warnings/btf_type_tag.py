"""`-Wbtf-type-tag`: pointers are checked as sparse checks the kernel's address spaces."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.expressions import ARRAY_DECAY, Cast, Unary, is_null_pointer, start_of, unwrapped
from cfront.ast.node import Expr
from cfront.ast.places import pointer_behind
from cfront.ast.types import Sugar, TaggedType, Type, TypeofType, pointee_of
from cfront.sema.expr import messages
from cfront.sema.warnings.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema

# The tags of pointers that the verifier will not follow, and what to do instead.
_NO_DEREFERENCE: Final = {
    "user": "read through it with bpf_probe_read_user() or bpf_copy_from_user()",
    "percpu": "get one CPU's copy with bpf_per_cpu_ptr() or bpf_this_cpu_ptr()",
}


def check_dereference(sema: Sema, lvalue: Expr) -> None:
    """For an lvalue that is read or written."""
    pointer = pointer_behind(lvalue)
    if pointer is not None and sema.target.is_bpf:
        for tag in _tags(pointer.type):
            if tag in _NO_DEREFERENCE:
                message = messages.TAGGED_DEREFERENCE
                warn_if_reached(sema, lvalue, message, lvalue.loc, tag, _NO_DEREFERENCE[tag])


def _tags(pointer: Type) -> list[str]:
    """`typeof(*p)` names the kind of object, not where `p` points, so the search ends there."""
    found: list[str] = []
    type = pointee_of(pointer)
    while isinstance(type, Sugar):
        if isinstance(type, TaggedType):
            found.append(type.tag)
        elif isinstance(type, TypeofType) and type.operand is not None:
            break
        type = type.inner
    return found


def check_conversion(sema: Sema, pointer: Expr, type: Type, purpose: str) -> None:
    """For an implicit conversion between two pointer types."""
    if not sema.target.is_bpf or not sema.diagnostics.enabled(messages.TAG_CONVERSION):
        return
    # The address of a member points to wherever the whole record is.
    written = unwrapped(pointer)
    takes_address = isinstance(written, Unary) and written.operator == "&"
    decays = isinstance(written, Cast) and written.kind == ARRAY_DECAY
    origin = pointer
    if isinstance(written, (Unary, Cast)) and (takes_address or decays):
        origin = pointer_behind(written.operand) or pointer
    source, target = _tags(origin.type), _tags(type)
    changes = [("drops", tag) for tag in source if tag not in target]
    changes += [("adds", tag) for tag in target if tag not in source]
    if changes and not is_null_pointer(pointer):
        phrase = purpose.format(pointer.type.describe(), type.describe(), "")
        warn_if_reached(
            sema, pointer, messages.TAG_CONVERSION, start_of(pointer), phrase, *changes[0]
        )
