"""Decides whose refusal it is: the verifier's, libbpf's, or for want of rights."""

import errno
import linecache
import re
from collections.abc import Callable

from cfront.basic.diagnostics import Diagnostic
from cfront.btf.types import BtfError
from cfront.elf.errors import ElfError
from cfront.runtime.errors import BpfError, LoadError
from cfront.runtime.libbpf import describe_errno
from cfront.runtime.refusals.causes import TOO_MANY_STEPS, Refusal
from cfront.runtime.refusals.places import LinkedProgram, Place
from cfront.runtime.refusals.trace import Trace, complaints
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.check.report import Location
from cfront.tools.programs import Built

_NO_RIGHTS = (
    "this process may not load this BPF object: run it as root or with CAP_BPF, CAP_PERFMON and"
    " CAP_NET_ADMIN, or load into a cfront.Guest, which needs no rights"
)
_NO_TIME = "finding the line might outlast the guest's timeout: raise that, or use KVM"
_KERNEL_REFUSED = re.compile(r"prog '([^']+)': BPF program load failed")
_ABOUT = re.compile(r"(prog|map|extern(?: \([\w ]+\))?|struct_ops init_kern) '?([\w.$]+)")
_BTF_LOG = re.compile(r"-- BEGIN BTF LOAD LOG.*?([^\n]+)\n+-- END BTF LOAD LOG[^\n]*", re.S)
_NOISE = re.compile(r"skipping|failed to load(: | object)|BTF loading error|^$")
_MOST_NOTES = 4


def explain(
    built: Built,
    number: int,
    messages: str,
    logs: dict[str, str],
    retrace: Callable[[str], str | None] | None,
) -> BpfError:
    """The error for a failed load.

    `retrace` gives one program's log with the verifier's path, or None if that would take too long.
    """
    refused = _KERNEL_REFUSED.search(messages)
    name = refused[1] if refused else ""
    brief = logs.get(name, "")
    has_verdict = bool(complaints(brief))
    if number == errno.EPERM and not has_verdict:
        return BpfError(_NO_RIGHTS)
    try:
        subject = BpfObject(built.data, built.name)
    except (ElfError, BtfError):  # it has no BTF, or is no object at all
        subject = None
    if not has_verdict or retrace is None:
        diagnostic, name = _from_libbpf(built, subject, number, messages)
        return LoadError([diagnostic], name, messages + brief)
    # Under emulation, logging a million steps takes minutes.
    retraced = brief if TOO_MANY_STEPS in brief else retrace(name)
    full = retraced or brief
    trace = Trace(brief, full)
    program = next((f for f in subject.functions if f.name == name), None) if subject else None
    if subject is None or program is None:
        place = Place(Location(built.name, function=name))
        diagnostic = place.diagnostic("error", f"the verifier refuses it: {'; '.join(trace.words)}")
    else:
        diagnostic = Refusal(LinkedProgram(subject, program), program.section, trace).diagnostic()
    if retraced is None:
        diagnostic.notes.append(Diagnostic("note", _NO_TIME))
    return LoadError([diagnostic], name, messages + full + ("" if trace.is_whole else f"\n{brief}"))


def _from_libbpf(
    built: Built, subject: BpfObject | None, number: int, messages: str
) -> tuple[Diagnostic, str]:
    """libbpf's first complaint about something with a name, at that thing; and the program."""
    text = _BTF_LOG.sub(r"the kernel refuses the BTF: \1", messages)
    lines = [line.removeprefix("libbpf: ") for line in text.splitlines()]
    lines = [line for line in lines if not _NOISE.search(line)] or [describe_errno(number)]
    about = next(filter(None, map(_ABOUT.match, lines)), None)
    headline = about.string if about else lines[0]
    place = _declaration(built, subject, about[2]) if about else Location(built.name)
    diagnostic = Place(place).diagnostic("error", f"libbpf cannot load this: {headline}")
    others = [line for line in lines if line != headline][:_MOST_NOTES]
    diagnostic.notes.extend(Diagnostic("note", f"libbpf also says: {line}") for line in others)
    return diagnostic, about[2] if about and about[1] == "prog" else ""


def _declaration(built: Built, subject: BpfObject | None, name: str) -> Location:
    if subject is not None:
        extern = subject.externs.get(name)
        starts = [function.start for function in subject.functions if function.name == name]
        for index in extern.uses if extern else starts:
            return subject.locate(index)
    node = built.unit.lookup(name) if built.unit else None
    if node is None or node.location is None:
        return Location(built.name)
    at = node.location
    return Location(at.file, at.line, at.column, text=linecache.getline(at.file, at.line).rstrip())
