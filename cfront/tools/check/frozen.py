"""Check the sizes, offsets, strides and enumerators that a source file compiled into constants."""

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
from cfront.tools.check.report import Layout, Location

_ROOT_KINDS: Final = {
    "struct": types.STRUCT, "union": types.UNION, "enum": types.ENUM, "": types.TYPEDEF,
}  # fmt: skip
_ADVICE: Final = {
    "sizeof": "bpf_core_type_size",
    "stride": "bpf_core_type_size",
    "offsetof": "bpf_core_field_offset",
    "enumerator": "bpf_core_enum_value",
}


def check_frozen(constants: Sequence[Frozen], kernel: Kernel) -> list[Finding]:
    """A difference is a warning: the object loads, but may compute with the wrong number."""
    return [_check(constant, kernel) for constant in constants]


def _check(constant: Frozen, kernel: Kernel) -> Finding:
    position = constant.location
    name = f"{constant.root}::{constant.member}" if constant.member else constant.root
    local = _layout(constant.kind, constant.value)
    need = Need(
        constant.kind, name, Location(position.file, position.line, position.column), (), local
    )
    try:
        values = _values_in(kernel, constant)
    except UnresolvableError:
        values = []
    if not values:
        return Finding(need, report.MISSING)
    if constant.value in values:
        return Finding(need, report.SAME, local)
    layout = _layout(constant.kind, values[0])
    of_member = constant.kind == "sizeof" and constant.member
    advice = "bpf_core_field_size" if of_member else _ADVICE[constant.kind]
    message = (
        f"{constant.kind} '{name}' is fixed at {constant.value} but is {values[0]} in the kernel; "
        f"{advice} would be relocated"
    )
    return Finding(
        need,
        findings.compare(local, layout),
        layout,
        (Fault(message, None, report.WARNING),),
    )


def _layout(kind: str, number: int) -> Layout:
    if kind == "offsetof":
        return Layout(offset=number)
    return Layout(value=number) if kind == "enumerator" else Layout(size=number)


def _values_in(kernel: Kernel, constant: Frozen) -> list[int]:
    """The constant's value for each of the kernel's types of that name."""
    keyword, _, name = constant.root.rpartition(" ")
    if constant.root == "enum":
        candidates = _enums_with(kernel.btf, essential_name(constant.member))
    else:
        candidates = kernel.candidates(name, _ROOT_KINDS.get(keyword, types.TYPEDEF))
    values = [_value_in(btf, root, constant) for btf, root in candidates]
    return [value for value in values if value is not None]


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
    return (field.bit_offset if constant.kind == "offsetof" else field.bit_size) // 8
