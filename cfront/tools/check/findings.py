"""What the three kinds of check hand back for one object and one kernel."""

from typing import NamedTuple

from cfront.tools.check import report
from cfront.tools.check.report import Layout, Location


class Need(NamedTuple):
    """One row of the report. Every kernel yields the same needs in the same order."""

    kind: str
    name: str
    location: Location
    relocations: tuple[str, ...] = ()
    local: Layout | None = None


class Fault(NamedTuple):
    """Something wrong with a need. With an `instruction`, it counts only if that is reachable."""

    message: str
    location: Location
    instruction: int | None = None
    severity: str = report.ERROR


class Finding(NamedTuple):
    need: Need
    status: str
    layout: Layout | None = None
    faults: tuple[Fault, ...] = ()


def compare(local: Layout | None, target: Layout | None) -> str:
    """The status of something that the target has."""
    if local is None or target is None or local == target:
        return report.SAME
    same_size = (local.bit_size or 8 * (local.size or 0)) == (
        target.bit_size or 8 * (target.size or 0)
    )
    return report.MOVED if same_size else report.RESIZED
