"""What the three kinds of check hand back for one object and one kernel."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from heapq import nlargest
from typing import Final, NamedTuple

from cfront.btf import types
from cfront.btf.access import Step, type_name
from cfront.btf.compatibility import essential_name
from cfront.btf.core import Kernel, Mismatch, members_of
from cfront.tools.check import report
from cfront.tools.check.report import Layout, Location

_LEAST_LIKENESS: Final = 0.6
_SHORTLIST: Final = 50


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


def nearest(name: str, names: Iterable[str], least_likeness: float = _LEAST_LIKENESS) -> str:
    """A remark that names the most similar of `names`, or nothing if none is similar enough."""
    # A kernel has some 50,000 functions: rank them cheaply first, by the words that they share.
    words = set(name.split("_"))
    shortlist = list(names)
    if len(shortlist) > 10 * _SHORTLIST:
        shortlist = nlargest(
            _SHORTLIST,
            (each for each in shortlist if each[:4] == name[:4] or each[-4:] == name[-4:]),
            key=lambda each: (
                len(words.intersection(each.split("_"))),
                -abs(len(each) - len(name)),
            ),
        )
    scored = [
        (SequenceMatcher(None, each, name).ratio(), each) for each in shortlist if each != name
    ]
    likeness, best = max(scored, key=lambda pair: pair[0], default=(0.0, ""))
    return f"; the nearest is '{best}'" if best and likeness >= least_likeness else ""


def explain_no_type(kernel: Kernel, keyword: str, name: str, kind: int) -> str:
    name = essential_name(name)
    return f"there is no '{f'{keyword} {name}'.lstrip()}'{nearest(name, kernel.btf.names(kind))}"


def explain_mismatch(mismatch: Mismatch, wanted: Step) -> str:
    """Why a path stops at the step `wanted`."""
    btf = mismatch.btf
    container = btf[mismatch.container]
    described = type_name(btf, container.id)
    if mismatch.found_type is not None:
        found = type_name(btf, mismatch.found_type)
        return f"member '{wanted.name}' of '{described}' has the incompatible type '{found}'"
    if not wanted.name:
        return f"'{described}' has no element {wanted.position}"
    if container.kind in types.ENUMS:
        name = essential_name(wanted.name)
        hint = nearest(name, [entry.name for entry in container.enumerators], 0)
        return f"'{described}' has no enumerator '{name}'{hint}"
    hint = nearest(wanted.name, [step.name for step, _, _ in members_of(btf, container)], 0)
    return f"'{described}' has no member '{wanted.name}'{hint}"
