"""The verifier's refusals in plain words: one function for each, found by the kernel's wording.

The patterns are from kernel/bpf/verifier.c, in the forms of Linux 6.1, 6.12 and 7.3.
"""

import re
from collections.abc import Callable

from cfront.basic.diagnostics import Diagnostic
from cfront.bpf.load_stop import STOP_MASK
from cfront.runtime.refusals.places import LinkedProgram, Place
from cfront.runtime.refusals.trace import Step, Trace

TOO_MANY_STEPS = "BPF program is too large"

_MOST_LOOPS_SHOWN = 8
_MOVES_PACKET = "a helper that changes the packet makes every earlier pointer into it stale"


class Refusal:
    """One refused program. A cause sets `message`, and may move `place` and add notes."""

    def __init__(self, program: LinkedProgram, section: str, trace: Trace) -> None:
        self.program, self.section, self.trace = program, section, trace
        self.place = self.at(trace.steps[-1]) if trace.steps else program.start()
        self.message = ""
        self.notes: list[Diagnostic] = []

    def at(self, step: Step) -> Place:
        return self.program.place(step.instruction)

    def note(self, place: Place, message: str) -> None:
        self.notes.append(place.diagnostic("note", message))

    def advise(self, message: str) -> None:
        self.notes.append(Diagnostic("note", message))

    def diagnostic(self) -> Diagnostic:
        words, first_guess = "; ".join(self.trace.words), self.place
        for pattern, cause in _CAUSES:
            if found := pattern.search(words):
                cause(self, found)
                self.advise(f"the verifier says: {words}")
                break
        if self.place is first_guess and not self.trace.steps:
            self.advise("the log names no instruction, so the line is the program's first")
        error = self.place.diagnostic(
            "error", self.message or f"the verifier refuses this: {words}"
        )
        error.notes.extend(self.notes)
        return error


_Cause = Callable[[Refusal, re.Match[str]], None]
_CAUSES: list[tuple[re.Pattern[str], _Cause]] = []


def _cause(*patterns: str) -> Callable[[_Cause], _Cause]:
    def register(cause: _Cause) -> _Cause:
        _CAUSES.extend((re.compile(pattern), cause) for pattern in patterns)
        return cause

    return register


def _quoted(name: str, otherwise: str) -> str:
    return f"'{name}'" if name else otherwise


def _callee(step: Step) -> str:
    return step.text.removeprefix("call ").partition("#")[0]


@_cause(f"math between fp pointer and {STOP_MASK} is not allowed")
def _stopped_by_cfront(refusal: Refusal, found: re.Match[str]) -> None:
    members = (refusal.program.relocated_member(s.instruction) for s in refusal.trace.steps[::-1])
    member = _quoted(next(filter(None, members), ""), "a member")
    refusal.message = (
        f"cfront stops the load, since this kernel has {member} outside the bytes that this"
        " program keeps for it: declare the record as this kernel does, or read single members"
    )


@_cause(
    r"R(?P<register>\d+) invalid mem access '\w*_or_null",
    r"R(?P<register>\d+) pointer arithmetic on \w*_or_null",
    r"R(?P<register>\d+) type=\w*_or_null\w* expected",
    r"Possibly NULL pointer passed to \w+ arg(?P<argument>\d+)",
)
def _may_be_null(refusal: Refusal, found: re.Match[str]) -> None:
    groups, steps = found.groupdict(), refusal.trace.steps
    register = int(groups.get("register") or int(groups["argument"]) + 1)
    name = refusal.place.pointer if "mem access" in found[0] else ""
    if steps and steps[-1].text.startswith("call "):
        name = refusal.place.argument(_callee(steps[-1]), register)
    origin = refusal.trace.origin(register)
    if origin and origin.text.startswith("call "):
        source = refusal.at(origin)
        name = name or source.assigned
        refusal.note(source, f"it comes from '{_callee(origin)}', which may return null")
    refusal.message = f"{_quoted(name, 'this pointer')} may be null here: test it first"


@_cause(r"invalid access to packet, off=(-?\d+) size=(\d+), R\d+\(id=(\d+),off=-?\d+,r=(\d+)\)")
def _outside_packet(refusal: Refusal, found: re.Match[str]) -> None:
    what = _quoted(refusal.place.access, "this access")
    refusal.message = f"{what} may be past the end of the packet: compare with data_end first"
    start = "the packet" if found[3] == "0" else "a variable offset"
    refusal.advise(
        f"counting from {start}, it reaches byte {int(found[1]) + int(found[2]) - 1},"
        f" and the tests before it cover {found[4]} bytes"
    )


@_cause(
    r"invalid access to (?:map value|memory), \w+_size=(?P<size>\d+) off=(?P<at>-?\d+) size=(\d+)",
    r"unbounded memory access|min value is negative|register with unbounded min value",
    r"invalid (unbounded )?variable-offset|makes \w+ pointer be out of bounds",
)
def _outside_memory(refusal: Refusal, found: re.Match[str]) -> None:
    what = _quoted(refusal.place.access, "this access")
    refusal.message = f"{what} may be out of bounds: test its index or size first"
    if "size" in found.groupdict():
        reach = int(found["at"]) + int(found[3]) - 1 if int(found["at"]) >= 0 else found["at"]
        refusal.advise(f"it may reach byte {reach} of an object that has {found['size']} bytes")


@_cause(r"Unreleased reference id=\d+ alloc_insn=(\d+)")
def _unreleased(refusal: Refusal, found: re.Match[str]) -> None:
    taken = refusal.program.place(int(found[1]))
    name = _quoted(taken.assigned, "a reference")
    refusal.message = f"{name} is still held when the program ends here: release it on every path"
    refusal.note(taken, "it was taken here")
    branches = [step for step in refusal.trace.steps if step.text.startswith("if ")]
    if branches:
        refusal.note(refusal.at(branches[-1]), "the last test on that path is this one")


@_cause(r"R(\d+) invalid mem access '(scalar|inv)'")
def _not_a_pointer(refusal: Refusal, found: re.Match[str]) -> None:
    name = _quoted(refusal.place.pointer, "this address")
    origin = refusal.trace.origin(int(found[1]))
    kind = origin.result if origin else ""
    if origin and kind == "pkt":
        refusal.message = f"{name} no longer points into the packet: read it from the context again"
        if call := refusal.trace.last_call():
            refusal.note(refusal.at(call), _MOVES_PACKET)
    elif origin and ("_or_null" in kind or kind == "0"):
        refusal.message = f"{name} is null on this path, or has been released"
        refusal.note(refusal.at(origin), "it comes from here")
    else:
        refusal.message = (
            f"{name} is only a number to the verifier, so memory cannot be reached through it:"
            " read kernel memory with BPF_CORE_READ or bpf_probe_read_kernel"
        )
        if origin:
            refusal.note(refusal.at(origin), "it comes from here")


@_cause(r"(?:unknown func|program of this type cannot use helper) (bpf_\w+)#")
def _helper_not_allowed(refusal: Refusal, found: re.Match[str]) -> None:
    refusal.message = (
        f"this kernel does not let a '{refusal.section}' program call '{found[1]}',"
        " or not with the loader's capabilities"
    )


@_cause(r"cannot call GPL-restricted function")
def _helper_needs_license(refusal: Refusal, found: re.Match[str]) -> None:
    name = _quoted(_callee(refusal.trace.steps[-1]) if refusal.trace.steps else "", "this function")
    refusal.message = f"{name} needs a GPL-compatible licence in the section 'license'"


@_cause(r"failed to resolve CO-RE relocation <(\w+)> \[\d+\] (.*?)(?: \(\d[^()]*\)| = -?\d+)?(;|$)")
def _missing_in_kernel(refusal: Refusal, found: re.Match[str]) -> None:
    kind = "enum_value" if "enum" in found[1] else "type" if "type" in found[1] else "field"
    refusal.message = (
        f"this kernel has no '{found[2]}', or none that fits: guard it with bpf_core_{kind}_exists"
    )


@_cause(r"invalid func unknown#\d{1,4}\b")
def _helper_too_new(refusal: Refusal, found: re.Match[str]) -> None:
    refusal.message = "this kernel is too old for the helper that is called here"


@_cause(r"uses reserved fields|unknown opcode")
def _instruction_too_new(refusal: Refusal, found: re.Match[str]) -> None:
    refusal.message = "this kernel lacks an instruction that the program has: lower -mcpu"


@_cause(r"infinite loop detected at insn (\d+)", r"back-edge from insn (\d+)")
def _endless_loop(refusal: Refusal, found: re.Match[str]) -> None:
    refusal.place = _busiest_loop(refusal) or refusal.program.place(int(found[1]))
    refusal.message = "the verifier cannot see that this loop ends: give it a constant bound"


@_cause(TOO_MANY_STEPS, r"The sequence of \d+ jumps is too complex")
def _too_complex(refusal: Refusal, found: re.Match[str]) -> None:
    busiest = _busiest_loop(refusal)
    loops = [busiest] if busiest else refusal.program.loops()
    if len(loops) == 1:
        refusal.place = loops[0]
        refusal.message = (
            "the verifier gave up on this loop, whose every path it follows through every turn:"
            " give it a small constant bound, or use bpf_loop"
        )
        return
    refusal.place = refusal.program.start()
    refusal.message = (
        "this program has too many paths for the verifier:"
        " move parts into global functions, which it checks once"
    )
    for loop in loops[:_MOST_LOOPS_SHOWN]:
        refusal.note(loop, "it follows every turn of this loop, unless that becomes a bpf_loop")


def _busiest_loop(refusal: Refusal) -> Place | None:
    """The loop with the most turns on the verifier's path."""
    repeated = [at for at, turns in refusal.trace.visits().most_common() if turns > 1]
    return refusal.program.loop_head(repeated) if repeated else None
