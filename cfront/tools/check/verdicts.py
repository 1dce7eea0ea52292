"""Run every check of one object on one kernel, and weigh each fault by whether it is reached."""

from typing import NamedTuple

from cfront.tools.check import report
from cfront.tools.check.attachments import check_attachments
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.check.features import check_features
from cfront.tools.check.findings import Fault, Finding, Need
from cfront.tools.check.frozen import check_assumptions, check_frozen
from cfront.tools.check.guards import Guards, Reach
from cfront.tools.check.inputs import Input
from cfront.tools.check.loader import check_loader
from cfront.tools.check.relocations import check_relocations
from cfront.tools.check.report import Problem, Result
from cfront.tools.check.shared_records import check_shared_records
from cfront.tools.check.struct_ops import check_struct_ops
from cfront.tools.check.symbols import check_symbols
from cfront.tools.check.tags import check_tags
from cfront.tools.check.target_kernel import TargetKernel


class Verdict(NamedTuple):
    need: Need
    result: Result
    problem: Problem | None


def judge(source: Input, subject: BpfObject, target: TargetKernel) -> list[Verdict]:
    """A verdict on each need of `subject`, which is the object of `source`."""
    guards = Guards(subject, target)
    findings = [
        *check_attachments(subject, target),
        *check_relocations(subject, target, guards),
        *check_symbols(subject, target, guards),
        *check_struct_ops(subject, target),
        *check_shared_records(subject, target),
        *check_features(subject, target),
        *check_tags(subject, target),
        *check_loader(subject, target),
    ]
    reaches = guards.reach([group for finding in findings for group in _groups(finding)])
    verdicts = [_verdict(subject, finding, reaches) for finding in findings]
    # The compiler does not say where a frozen constant ends up, so nothing is known of its guards.
    frozen = check_frozen(source.frozen, target.kernel)
    frozen += check_assumptions(source.assumptions, target.kernel)
    return verdicts + [_verdict(subject, finding, None) for finding in frozen]


def _groups(finding: Finding) -> list[set[int]]:
    """The faulty instructions, by severity: one that is reached speaks for the others."""
    groups: dict[str, set[int]] = {}
    for _, index, severity, _ in finding.faults:
        if index is not None:
            groups.setdefault(severity, set()).add(index)
    return list(groups.values())


def _verdict(subject: BpfObject, finding: Finding, reaches: dict[int, Reach] | None) -> Verdict:
    worst: tuple[Fault, Reach] | None = None
    is_guarded = reaches is not None and finding.status == report.MISSING
    for fault in finding.faults:
        reach = Reach("") if fault.instruction is None else (reaches or {}).get(fault.instruction)
        if reach is None:
            continue
        if reach.condition:
            message = f"if {reach.condition}: {fault.message}"
            fault = fault._replace(message=message, severity=report.WARNING)
        else:
            is_guarded = False
        if worst is None or (fault.severity == report.ERROR and worst[0].severity != report.ERROR):
            worst = fault, reach
    problem = None
    if worst is not None:
        (message, index, severity, location), reach = worst
        location = location or (finding.need.location if index is None else subject.locate(index))
        problem = Problem(severity, message, location, reach.program, [])
    status = report.GUARDED if is_guarded else finding.status
    result = Result(status, finding.layout, problem and problem.severity, finding.reason)
    return Verdict(finding.need, result, problem)
