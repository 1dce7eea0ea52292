"""What each check hands back for one object and one kernel."""

from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from cfront.tools.check import report
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.check.report import Extent, Location

PARTIAL_BTF: Final = "not a whole kernel's BTF"


class Need(NamedTuple):
    """One row of the report. Every kernel yields the same needs in the same order."""

    kind: str
    name: str
    location: Location
    relocations: tuple[str, ...] = ()
    local: Extent | None = None


class Fault(NamedTuple):
    """Something wrong with a need. With an `instruction`, it counts only if that is reachable."""

    message: str
    instruction: int | None = None
    severity: str = report.ERROR
    location: Location | None = None  # if it is neither the instruction's nor the need's


class Finding(NamedTuple):
    need: Need
    status: str
    layout: Extent | None = None
    faults: tuple[Fault, ...] = ()
    reason: str | None = None  # why it is unchecked


def unchecked(need: Need, reason: str) -> Finding:
    return Finding(need, report.UNCHECKED, reason=reason)


def missing(
    need: Need,
    message: str,
    instructions: Iterable[int | None] = (None,),
    severity: str = report.ERROR,
) -> Finding:
    """A lack that counts if one of `instructions` is reached; None stands for any load."""
    faults = tuple(Fault(message, index, severity) for index in instructions)
    return Finding(need, report.MISSING, None, faults)


def presence(
    need: Need,
    is_present: bool | None,
    message: str,
    instructions: Iterable[int | None] = (None,),
    severity: str = report.ERROR,
) -> Finding:
    """The finding for an answer of `TargetKernel.has`. The other arguments are `missing`'s."""
    if is_present is None:
        return unchecked(need, PARTIAL_BTF)
    return (
        Finding(need, report.SAME) if is_present else missing(need, message, instructions, severity)
    )


def on_sight(subject: BpfObject, instructions: list[int], message: str) -> Iterator[Fault]:
    """Faults for instructions that the kernel refuses in any program that has them, even dead."""
    first_in = {subject.function_at(index): index for index in reversed(instructions)}
    for program in subject.programs if instructions else ():
        found = [first_in[each] for each in subject.call_tree(program) if each in first_in]
        if found:
            yield Fault(message, program.start, location=subject.locate(found[0]))


def compare(local: Extent | None, target: Extent | None) -> str:
    """The status of something that the target has."""
    if local is None or target is None or local == target:
        return report.SAME
    same_size = (local.bit_size or 8 * (local.size or 0)) == (
        target.bit_size or 8 * (target.size or 0)
    )
    return report.MOVED if same_size else report.RESIZED
