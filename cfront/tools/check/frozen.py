"""Check the sizes, offsets, strides and enumerators that a source file compiled into constants.

Also what the compiler had to assume of a layout, where it could not see a record's uses.
"""

import re
from collections.abc import Sequence
from typing import Final

from cfront.ast.facts import Frozen
from cfront.btf import core, types
from cfront.btf.access import Access, Step
from cfront.btf.compatibility import UnresolvableError, essential_name
from cfront.btf.core import Kernel, Mismatch, Place
from cfront.btf.reader import Btf
from cfront.tools.check import findings, report
from cfront.tools.check.findings import Fault, Finding, Need
from cfront.tools.check.report import Extent, Location

_ROOT_KINDS: Final = {
    "struct": types.STRUCT, "union": types.UNION, "enum": types.ENUM, "": types.TYPEDEF,
}  # fmt: skip
_ADVICE: Final = {
    "sizeof": "bpf_core_type_size",
    "stride": "bpf_core_type_size",
    "offsetof": "bpf_core_field_offset",
    "enumerator": "bpf_core_enum_value",
}
# By the compiler's name for an assumption: the row's kind, and what follows if it is false.
_ASSUMPTIONS: Final = {
    "offsetof": (
        "initializer",
        "the initial value of '{name}' stays at byte {ours}, but the kernel has it at {theirs}",
    ),
    "room": (
        "room",
        "'{name}' ends at byte {theirs} in the kernel, but this pointer may lead to only {ours}",
    ),
    "sizeof": ("copy", "this copy of '{name}' takes {ours} bytes of the kernel's {theirs}"),
}
_LEFT_OVER: Final = (
    "the initial value of '{name}' stays at byte {ours}, but the kernel lacks that member"
)


def check_frozen(constants: Sequence[Frozen], kernel: Kernel) -> list[Finding]:
    """A difference is a warning: the object loads, but may compute with the wrong number."""
    return [_check(constant, kernel) for constant in constants]


def check_assumptions(assumptions: Sequence[Frozen], kernel: Kernel) -> list[Finding]:
    return [_check_assumption(assumption, kernel) for assumption in assumptions]


def _check_assumption(assumption: Frozen, kernel: Kernel) -> Finding:
    """One that does not hold is a warning: the unseen use may not exist."""
    kind, consequence = _ASSUMPTIONS[assumption.kind]
    need = _need_of(assumption, kind, None)
    values = _values_in(kernel, assumption)
    is_offset = assumption.kind == "offsetof"
    if not values and is_offset and _candidates(kernel, assumption):
        message = _LEFT_OVER.format(name=need.name, ours=assumption.value)
        return Finding(need, report.MISSING, None, (Fault(message, None, report.WARNING),))
    if not values:
        return Finding(need, report.MISSING)
    if assumption.value in values if is_offset else assumption.value >= min(values):
        return Finding(need, report.SAME)
    message = consequence.format(name=need.name, ours=assumption.value, theirs=values[0])
    status = report.MOVED if is_offset else report.RESIZED
    return Finding(need, status, None, (Fault(message, None, report.WARNING),))


def _need_of(constant: Frozen, kind: str, local: Extent | None) -> Need:
    place = constant.location
    name = f"{constant.root}::{constant.member}" if constant.member else constant.root
    return Need(kind, name, Location(place.file, place.line, place.column), (), local)


def _check(constant: Frozen, kernel: Kernel) -> Finding:
    local = _layout(constant.kind, constant.value)
    need = _need_of(constant, constant.kind, local)
    values = _values_in(kernel, constant)
    if not values:
        return Finding(need, report.MISSING)
    if constant.value in values:
        return Finding(need, report.SAME, local)
    layout = _layout(constant.kind, values[0])
    of_member = constant.kind == "sizeof" and constant.member
    advice = "bpf_core_field_size" if of_member else _ADVICE[constant.kind]
    message = (
        f"{constant.kind} '{need.name}' is fixed at {constant.value} but is {values[0]} in the "
        f"kernel; {advice} would be relocated"
    )
    return Finding(
        need,
        findings.compare(local, layout),
        layout,
        (Fault(message, None, report.WARNING),),
    )


def _layout(kind: str, number: int) -> Extent:
    if kind == "offsetof":
        return Extent(offset=number)
    return Extent(value=number) if kind == "enumerator" else Extent(size=number)


def _values_in(kernel: Kernel, constant: Frozen) -> list[int]:
    """The constant's value for each of the kernel's types of that name."""
    try:
        values = [_value_in(btf, root, constant) for btf, root in _candidates(kernel, constant)]
    except UnresolvableError:
        return []
    return [value for value in values if value is not None]


def _candidates(kernel: Kernel, constant: Frozen) -> Sequence[tuple[Btf, int]]:
    if constant.root == "enum":
        return _enums_with(kernel.btf, essential_name(constant.member))
    keyword, _, name = constant.root.rpartition(" ")
    return kernel.candidates(name, _ROOT_KINDS.get(keyword, types.TYPEDEF))


def _enums_with(btf: Btf, enumerator: str) -> list[tuple[Btf, int]]:
    """An anonymous enum can be found only through its enumerators."""
    enums = btf.ids_of_kind(types.ENUM) + btf.ids_of_kind(types.ENUM64)
    return [(btf, enum) for enum in enums if enumerator in btf.enumerator_names(enum)]


def _value_in(btf: Btf, root: int, constant: Frozen) -> int | None:
    access: Access | Mismatch
    if constant.kind == "enumerator":
        access = core.find_enumerator(btf, root, constant.member)
        return None if isinstance(access, Mismatch) else core.enumerator_value(Place(btf, access))
    path = [Step(0, 0, "")] + [
        Step(0, int(index or 0), member)
        for index, member in re.findall(r"\[(\d+)\]|([^.\[\]]+)", constant.member)
    ]
    access = core.follow(btf, root, path)
    if isinstance(access, Mismatch):
        return None
    field = core.field_at(Place(btf, access))
    if constant.kind == "room":
        return -(-(field.bit_offset + field.bit_size) // 8)
    return (field.bit_offset if constant.kind == "offsetof" else field.bit_size) // 8
