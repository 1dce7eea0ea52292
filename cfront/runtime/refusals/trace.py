"""The verifier's log as the path that it took, and the words with which it stopped."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

# libbpf rewrites the line of an instruction that it has spoilt, as `7: <invalid kfunc call>`.
_STEP = re.compile(r"^(\d+): (?:\([0-9a-f]{2}\) |<)([^;\n]*)(?:; ?([^\n]*))?$", re.M)
# Source lines, states, the changes of path and frame, remarks, and the closing statistics.
_BOOKKEEPING = re.compile(
    r"; |\d+: |from \d+ to \d+| ?(frame\d+: )?R\d+(_\w+)?=|call(er|ee):$|returning from callee|"
    r"to caller at|Validating |Func#\d|verification time|stack depth|processed \d+ insns|"
    r"(cur|old) state:|reg type unsupported for arg|arg#0 reference type\('(UNKNOWN|FWD)|"
    r"func '\w+' arg\d+ has btf_id|subprog \d+ \(|$"
)
# Newer kernels follow their words with a long report, which stays in the raw log.
_REPORT = "\nVerification failed: "
_ENDING = 500  # characters, more than the statistics take
_STACK_SLOT = r"\*\(u64 \*\)\(r10 -\d+\)"
_COPY = re.compile(rf"(r\d+|{_STACK_SLOT}) = (r\d+|{_STACK_SLOT})")
_ASSIGNMENT = re.compile(r"[rw](\d+) = ")


class Step(NamedTuple):
    instruction: int  # in the program as libbpf linked it
    text: str  # such as `r0 = *(u32 *)(r1 +4)`
    state: str  # of the registers that it used

    @property
    def result(self) -> str:
        """What the verifier calls the value that this step made, such as `pkt` or `scalar`."""
        assigned = _ASSIGNMENT.match(self.text)
        found = re.search(rf"\bR{assigned[1] if assigned else 0}(?:_w)?=(\w+)", self.state)
        return found[1] if found else ""


def complaints(log: str) -> list[str]:
    """The lines of a log that are neither steps nor bookkeeping."""
    lines = log.partition(_REPORT)[0].splitlines()
    return [line for line in lines if not _BOOKKEEPING.match(line)]


class Trace:
    """`brief` is a log without the path, and `full` one with it, which may have been cut short."""

    def __init__(self, brief: str, full: str) -> None:
        found = list(_STEP.finditer(full))
        self._logged = [Step(int(each[1]), each[2].rstrip(), each[3] or "") for each in found]
        self.is_whole = "\nprocessed " in full[-_ENDING:]
        self.steps = self._logged if self.is_whole else []  # those that lead to the refusal
        last_words = full[found[-1].end() :] if found and self.is_whole else brief
        self.words = complaints(last_words) or complaints(brief)

    def visits(self) -> Counter[int]:
        return Counter(step.instruction for step in self._logged)

    def origin(self, register: int) -> Step | None:
        """The step that made the value which is in a register at the last step.

        It is followed back through copies, calls, the stack, and the addition of offsets.
        """
        place = f"r{register}"
        depth = 0  # of the calls being stepped over, which have registers of their own
        for step, following in reversed(list(pairwise(self.steps))):
            is_call = step.text.startswith("call ")
            enters = is_call and following.instruction != step.instruction + 1
            if depth or (step.text == "exit" and place != "r0"):
                depth += (step.text == "exit") - enters
                continue
            if enters and not step.text.startswith("call pc"):
                return None  # a helper made this argument for its callback
            copy = _COPY.fullmatch(step.text)
            if copy and copy[1] == place and copy[2] != "r10":
                place = copy[2]
                continue
            assigned = _ASSIGNMENT.match(step.text)
            if (is_call and place == "r0") or (assigned and f"r{assigned[1]}" == place):
                return step
        return None

    def last_call(self) -> Step | None:
        return next((s for s in reversed(self.steps[:-1]) if s.text.startswith("call ")), None)
