"""Check the relocatable records in maps' keys and values.

A program finds their members where the kernel has them, but user space where it was compiled to.
"""

from collections.abc import Iterator

from cfront.btf import ext, types
from cfront.btf.access import type_name
from cfront.btf.compatibility import UnresolvableError
from cfront.btf.core import members_of
from cfront.btf.reader import MAX_DEPTH, Btf
from cfront.btf.types import BtfType
from cfront.tools.check import report
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.check.findings import Fault, Finding, Need
from cfront.tools.check.target_kernel import TargetKernel


def check_shared_records(subject: BpfObject, target: TargetKernel) -> Iterator[Finding]:
    btf = subject.btf
    roots = {each[2] for each in subject.relocation_at.values() if each[4] in ext.FIELD_KINDS}
    relocated = {btf.strip(root).id: btf[root] for root in sorted(roots)}
    for name, definition, uses in subject.maps if relocated else ():
        for part in ("key", "value"):
            shared = (definition.inner or definition).types.get(part, 0)
            for root in _outermost(btf, shared, relocated):
                title = f"{type_name(btf, root.id)} in the {part} of {name}"
                need = Need("shared", title, subject.locate(min(uses, default=None)))
                yield _check(btf, root, target, need, f"the {part} of map '{name}'")


def _outermost(btf: Btf, type_id: int, wanted: dict[int, BtfType]) -> Iterator[BtfType]:
    """The entries of `wanted` for the records that a type is, or holds by value."""
    seen = set()
    pending = [type_id]
    while pending:
        current = btf.strip(pending.pop())
        if current.id in seen:
            continue
        seen.add(current.id)
        if current.id in wanted:
            yield wanted[current.id]
        elif current.kind == types.ARRAY:
            pending.append(current.type)
        elif current.kind in types.RECORDS:
            pending += [member.type for member in reversed(current.members)]


def _check(btf: Btf, root: BtfType, target: TargetKernel, need: Need, holder: str) -> Finding:
    found = target.kernel.candidates(root.name, root.kind) if root.name else []
    if not found:  # the accesses' own rows say what follows from that
        return Finding(need, report.MISSING)
    try:
        changes = [_first_change(btf, root.id, *candidate, set()) for candidate in found]
    except UnresolvableError:
        return Finding(need, report.REFUSED)
    if changes[0] is None or None in changes:
        return Finding(need, report.SAME)
    status, member, change = changes[0]
    message = (
        f"user space shares '{type_name(btf, root.id)}' in {holder}, but programs use the "
        f"kernel's layout, where '{member}' {change}; copy the members into a struct of your own"
    )
    return Finding(need, status, None, (Fault(message, None, report.WARNING),))


def _first_change(
    local: Btf, ours: int, btf: Btf, theirs: int, seen: set[tuple[int, int]], depth: int = 0
) -> tuple[str, str, str] | None:
    """The status, path and change of the first member that both have, at another place or size."""
    if (ours, theirs) in seen or depth > MAX_DEPTH:
        return None
    seen.add((ours, theirs))
    others = {step.name: (each, at) for step, each, at in members_of(btf, btf.strip(theirs))}
    for step, member, offset in members_of(local, local.strip(ours)):
        if step.name not in others:
            continue
        other, other_offset = others[step.name]
        if offset != other_offset:
            return report.MOVED, step.name, f"is at {_place(other_offset)}, not {_place(offset)}"
        if local.strip(member.type).kind in types.RECORDS:
            if inner := _first_change(local, member.type, btf, other.type, seen, depth + 1):
                return inner[0], f"{step.name}.{inner[1]}", inner[2]
            continue
        bits = member.bit_size or 8 * (local.size_of(member.type) or 0)
        other_bits = other.bit_size or 8 * (btf.size_of(other.type) or 0)
        if bits != other_bits:
            return report.RESIZED, step.name, f"has {other_bits} bits, not {bits}"
    return None


def _place(bit_offset: int) -> str:
    return f"bit {bit_offset}" if bit_offset % 8 else f"byte {bit_offset // 8}"
