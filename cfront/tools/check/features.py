"""Check that a kernel has an object's program types, map types, helpers and instructions."""

from collections.abc import Iterator
from typing import Final

from cfront.bpf import helpers
from cfront.bpf.maps import MAP_TYPES, WITHOUT_MAX_ENTRIES
from cfront.bpf.sections import program_section
from cfront.btf.map_definitions import MapDefinition
from cfront.tools.check import findings, report
from cfront.tools.check.bpf_object import BpfObject, Function
from cfront.tools.check.findings import Finding, Need
from cfront.tools.check.instruction_sets import has_new_opcode
from cfront.tools.check.target_kernel import TargetKernel

# By a part of a section's name: what a kernel needs besides the program type, and whether the
# program loads even without it. The first row that fits counts.
_ATTACH_TYPES: Final = (
    ("_unix", "BPF_CGROUP_UNIX_CONNECT", False),
    ("cgroup/getpeername", "BPF_CGROUP_INET4_GETPEERNAME", False),
    ("cgroup/getsockname", "BPF_CGROUP_INET4_GETSOCKNAME", False),
    ("cgroup/sock_release", "BPF_CGROUP_INET_SOCK_RELEASE", False),
    ("sk_reuseport/migrate", "BPF_SK_REUSEPORT_SELECT_OR_MIGRATE", False),
    ("lsm_cgroup", "BPF_LSM_CGROUP", False),
    ("fentry.multi", "BPF_TRACE_FENTRY_MULTI", False),
    ("fexit.multi", "BPF_TRACE_FEXIT_MULTI", False),
    ("fsession.multi", "BPF_TRACE_FSESSION_MULTI", False),
    ("fsession", "BPF_TRACE_FSESSION", False),
    ("fmod_ret", "BPF_MODIFY_RETURN", False),
    ("xdp.frags", "xdp_has_frags", False),
    ("xdp/devmap", "BPF_XDP_DEVMAP", True),
    ("xdp/cpumap", "BPF_XDP_CPUMAP", True),
    ("tcx/", "BPF_TCX_INGRESS", True),
    ("netkit/", "BPF_NETKIT_PRIMARY", True),
    ("uprobe.multi", "BPF_TRACE_UPROBE_MULTI", True),
    ("uretprobe.multi", "BPF_TRACE_UPROBE_MULTI", True),
    ("uprobe.session", "BPF_TRACE_UPROBE_SESSION", True),
    ("probe.multi", "BPF_TRACE_KPROBE_MULTI", True),
    ("kprobe.session", "BPF_TRACE_KPROBE_SESSION", True),
)
# Where a kernel lacks these, libbpf calls `probe_read` or `probe_read_str` in their place.
_REPLACED_BY_LIBBPF: Final = (
    "probe_read_user", "probe_read_kernel", "probe_read_user_str", "probe_read_kernel_str",
)  # fmt: skip
# Witnesses of the versions about which the tables of helpers speak.
_AFTER_6_1: Final = "BPF_MAP_TYPE_CGRP_STORAGE"
_FROM_6_12: Final = "ARG_KPTR_XCHG_DEST"
_AFTER_6_12: Final = "BPF_UPTR"


def check_features(subject: BpfObject, target: TargetKernel) -> Iterator[Finding]:
    yield from _program_types(subject, target)
    yield from _map_types(subject, target)
    for number, calls in subject.helper_calls.items():
        yield _helper(subject, target, number, calls)
    for extension, indices in subject.extensions.items():
        need = Need("instructions", extension.name, subject.locate(indices[0]))
        is_present = target.has(extension.witness)
        message = f"this instruction needs Linux {extension.linux}{extension.remedy}"
        found = findings.presence(need, is_present, message, indices)
        if is_present is False:
            unknown = [index for index in indices if has_new_opcode(subject.code[index])]
            faults = (*findings.on_sight(subject, unknown, message), *found.faults)
            found = found._replace(faults=faults)
        yield found


def _program_types(subject: BpfObject, target: TargetKernel) -> Iterator[Finding]:
    by_type: dict[str, list[int]] = {}
    by_attach_type: dict[tuple[str, str, bool], list[int]] = {}
    for program in subject.programs:
        section = program_section(program.section)
        if section is not None:
            by_type.setdefault(section.program_type, []).append(program.start)
            row = next((row for row in _ATTACH_TYPES if row[0] in section.name), None)
            if row is not None:
                by_attach_type.setdefault((section.name, *row[1:]), []).append(program.start)
        elif program.section != ".text":
            need = Need("section", program.section, subject.locate(program.start))
            yield findings.unchecked(need, "only its loader knows its type")
    for name, starts in by_type.items():
        need = Need("program type", name, subject.locate(starts[0]))
        enumerator = f"BPF_PROG_TYPE_{name.upper()}"
        # `struct bpf_ctx_convert` has a member for each type that the configuration includes.
        is_known = target.has(enumerator)
        is_present = target.has(f"{enumerator}_prog") if target.has("bpf_ctx_convert") else is_known
        message = f"the kernel {'was built without' if is_known else 'has no'} {enumerator}"
        yield findings.presence(need, is_present, message, starts)
    for (name, witness, loads), starts in by_attach_type.items():
        need = Need("section", name, subject.locate(starts[0]))
        outcome = "loads but cannot be attached that way" if loads else "does not load"
        message = f"the kernel is too old for '{name}', so the program {outcome}"
        severity = report.WARNING if loads else report.ERROR
        yield findings.presence(need, target.has(witness), message, starts, severity)


def _map_types(subject: BpfObject, target: TargetKernel) -> Iterator[Finding]:
    first_of_type: dict[int, tuple[str, list[int]]] = {}
    for name, definition, uses in subject.maps:
        if _lacks_size(definition):
            need = Need("map", name, subject.locate(min(uses, default=None)))
            yield findings.unchecked(need, "its loader must size it")
        for part in filter(None, (definition, definition.inner)):
            first_of_type.setdefault(part.numbers.get("type", 0), (name, uses))
    for number, (name, uses) in first_of_type.items():
        location = subject.locate(min(uses, default=None))
        if not 0 < number < len(MAP_TYPES):
            yield findings.unchecked(Need("map type", str(number), location), "cfront knows none")
            continue
        need = Need("map type", MAP_TYPES[number], location)
        enumerator = f"BPF_MAP_TYPE_{MAP_TYPES[number].upper()}"
        message = f"map '{name}' cannot be created: there is no {enumerator}"
        yield findings.presence(need, target.has(enumerator), message)


def _lacks_size(definition: MapDefinition) -> bool:
    """libbpf sizes a perf event array by the number of processors, but no other map."""
    sized_anyway = [MAP_TYPES.index(name) for name in (*WITHOUT_MAX_ENTRIES, "perf_event_array")]
    numbers = definition.numbers
    return not numbers.get("max_entries") and numbers.get("type") not in sized_anyway


def _helper(subject: BpfObject, target: TargetKernel, number: int, calls: list[int]) -> Finding:
    name = helpers.name_of(number)
    need = Need("helper", f"bpf_{name}" if name else str(number), subject.locate(calls[0]))
    if not name:  # programs call such numbers on purpose, to stop a load
        message = f"there is no helper {number}"
        return findings.missing(need, message, calls)
    is_present = target.has(f"BPF_FUNC_{'probe_read' if name in _REPLACED_BY_LIBBPF else name}")
    if not is_present:
        return findings.presence(need, is_present, f"there is no helper '{need.name}'", calls)
    if name == "override_return" and not target.has(need.name):
        return findings.missing(
            need, "the kernel was built without CONFIG_BPF_KPROBE_OVERRIDE", calls
        )
    may_call = {kind: _may_call(target, name, kind) for kind in subject.program_types}
    awake = _cannot_sleep(subject) if name in helpers.MAY_SLEEP else {}
    if all(may_call.values()) and not awake:
        return Finding(need, report.SAME)
    faults = []
    is_doubtful = False
    for index in calls:
        function = subject.function_at(index)
        kinds = subject.types_that_run(function)
        answers = {may_call[kind] for kind in kinds}
        if answers == {False}:
            message = f"a program of type {min(kinds)} may not call '{need.name}'"
            faults.append(findings.Fault(message, index))
        elif function in awake.values():
            message = f"'{need.name}' may sleep, which only a sleepable program can"
            faults.append(findings.Fault(message, index))
        is_doubtful |= not all(answers) or function in awake
    if is_doubtful and not faults:
        return findings.unchecked(need, "not every program may be allowed to call it")
    return Finding(need, report.MISSING if faults else report.SAME, None, tuple(faults))


def _cannot_sleep(subject: BpfObject) -> dict[Function | None, Function]:
    """The functions that run as part of a program that cannot sleep, each with such a program."""
    return {
        function: program
        for program in subject.programs
        if (section := program_section(program.section))
        and not section.sleepable
        and section.program_type != "ext"
        for function in subject.call_tree(program)
    }


def _may_call(target: TargetKernel, helper: str, program_type: str) -> bool | None:
    """None for a kernel between or beyond the versions that the tables know."""
    if helpers.is_refused(helper, program_type):
        return False
    if helpers.is_refused_in_6_12(helper, program_type):
        return None if target.has(_AFTER_6_12) else False
    if helpers.is_refused_in_6_1(helper, program_type) and not target.has(_FROM_6_12):
        return None if target.has(_AFTER_6_1) else False
    return True
