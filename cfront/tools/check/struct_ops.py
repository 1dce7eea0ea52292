"""Check an object's struct_ops variables against the kernel's structs, as libbpf copies them."""

from collections.abc import Iterator
from typing import Final

from cfront.btf import types
from cfront.btf.access import type_name
from cfront.btf.compatibility import essential_name
from cfront.btf.reader import Btf
from cfront.btf.types import BtfType, Member
from cfront.tools.check import findings, report
from cfront.tools.check.bpf_object import BpfObject, Variable
from cfront.tools.check.findings import Finding, Need
from cfront.tools.check.loader import needs_libbpf
from cfront.tools.check.parameters import Prototype, check_parameters
from cfront.tools.check.spelling import nearest
from cfront.tools.check.target_kernel import TargetKernel

_SECTIONS: Final = (".struct_ops", ".struct_ops.link")
_VALUE_PREFIX: Final = "bpf_struct_ops_"  # of the struct that wraps each one that BPF may implement


def check_struct_ops(subject: BpfObject, target: TargetKernel) -> Iterator[Finding]:
    for variable in subject.variables:
        if variable.section.name.removeprefix("?") in _SECTIONS:
            found = _check_variable(subject, target, variable)
            yield from map(_optional, found) if variable.section.name[0] == "?" else found


def _optional(finding: Finding) -> Finding:
    faults = [
        fault._replace(
            message=f"if the loader switches the map on: {fault.message}", severity=report.WARNING
        )
        for fault in finding.faults
    ]
    return finding._replace(faults=tuple(faults))


def _check_variable(
    subject: BpfObject, target: TargetKernel, variable: Variable
) -> Iterator[Finding]:
    ours = subject.btf.strip(variable.type)
    name = essential_name(ours.name)
    programs = {
        offset - variable.offset: function
        for offset, function in subject.functions_in(variable.section).items()
        if 0 <= offset - variable.offset < variable.size
    }
    first = min((program.start for program in programs.values()), default=None)
    need = Need("struct_ops", name, subject.locate(first))
    btf, theirs = _kernel_struct(target, name)
    whole = _check_struct(subject, target, variable, need, btf, theirs)
    yield whole
    by_name = {member.name: member for member in theirs.members} if theirs else {}
    data = subject.elf.data(variable.section)[variable.offset :]
    for member in ours.members:
        start = member.bit_offset // 8
        program = programs.get(start)
        if program is None and not any(
            data[start : start + (subject.btf.size_of(member.type) or 0)]
        ):
            continue
        place = subject.locate(program.start) if program else need.location
        row = Need("struct_ops", f"{name}::{member.name}", place)
        other = by_name.get(member.name)
        if theirs is None:
            faults = tuple(fault._replace(location=need.location) for fault in whole.faults)
            yield Finding(row, report.MISSING, None, faults)
        elif other is None:
            hint = nearest(member.name, by_name)
            yield findings.missing(row, f"'struct {name}' has no member '{member.name}'{hint}")
        else:
            yield Finding(row, report.SAME)
        if program is not None:
            prototype = Prototype.of(btf, other.type, other.name, False) if other else None
            yield from check_parameters(subject, target, program, prototype)


def _kernel_struct(target: TargetKernel, name: str) -> tuple[Btf, BtfType | None]:
    btf, _ = target.kernel.find(_VALUE_PREFIX + name, types.STRUCT) or (None, 0)
    ids = btf.find(name, types.STRUCT) if btf else []
    return (btf, btf[ids[0]]) if btf and ids else (target.btf, None)


def _check_struct(
    subject: BpfObject,
    target: TargetKernel,
    variable: Variable,
    need: Need,
    btf: Btf,
    theirs: BtfType | None,
) -> Finding:
    """What libbpf asks of every member, set or not."""
    ours, name = subject.btf.strip(variable.type), need.name
    if theirs is None:
        hint = target.speller.nearest(name, types.STRUCT, _VALUE_PREFIX)
        return findings.missing(need, f"the kernel lets BPF implement no 'struct {name}'{hint}")
    if variable.section.name.endswith(".link") and target.has("bpf_struct_ops_link") is False:
        return findings.missing(need, "the section '.struct_ops.link' needs Linux 6.4")
    by_name = {member.name: member for member in theirs.members}
    for member in ours.members:
        other = by_name.get(member.name)
        if other is not None and (problem := _copying_problem(subject.btf, member, btf, other)):
            return findings.missing(need, f"member '{member.name}' of 'struct {name}' {problem}")
    if ours.name != name:
        return needs_libbpf(need, target, (1, 4), "a struct_ops type's ___flavor")
    for member in ours.members:
        if member.name not in by_name:
            feature = f"a member that the kernel lacks, set or not, such as '{member.name}'"
            return needs_libbpf(need, target, (1, 4), feature)
    return Finding(need, report.SAME)


def _copying_problem(local: Btf, ours: Member, btf: Btf, theirs: Member) -> str:
    if ours.bit_size or theirs.bit_size:
        return "is a bit-field, which libbpf cannot set"
    same_kind = local.strip(ours.type).kind == btf.strip(theirs.type).kind
    if same_kind and local.size_of(ours.type) == btf.size_of(theirs.type):
        return ""
    return f"has the type '{type_name(btf, theirs.type)}', not '{type_name(local, ours.type)}'"
