"""Runs a batch from both compilers, and judges cfront by the contract of docs/attributes.md."""

import tempfile
from dataclasses import dataclass
from functools import cache, cached_property

import cfront
from cfront.bpf.load_stop import STOP_MASK
from support.contract.batch import Target, sources
from support.contract.loaders import Outcome
from support.contract.programs import Program
from support.tools import cfront_object, clang_object

AGREED, CORRECTED = "right from both", "right only from cfront"
CAUGHT, BOTH_REFUSED = "not loaded, where clang is wrong", "loaded from neither"
OUT_OF_SIGHT = "out of sight: not right from either, and reported by check"
WRONG, UNCORRECTED = "wrong where clang is right", "wrong where clang is not right"
STOPPED, REFUSED = "stopped where clang is right", "refused where clang is right"
MORE_STACK, NOT_COMPILED = "right from both, with more stack", "not compiled"
FAULTS = (NOT_COMPILED, WRONG, UNCORRECTED, REFUSED, STOPPED, MORE_STACK)

_NO_OBJECT = "no object: "


@dataclass(frozen=True)
class Verdict:
    program: Program
    target: Target
    ours: Outcome
    theirs: Outcome

    @cached_property
    def kind(self):
        right, ours, theirs = self.target.values[self.program], self.ours, self.theirs
        if ours.log.startswith(_NO_OBJECT) and not ("stack" in ours.log and theirs.value is None):
            return NOT_COMPILED
        if theirs.value == right:
            if ours.value is None:
                return STOPPED if f"pointer and {STOP_MASK} " in ours.log else REFUSED
            if ours.value != right:
                return WRONG
            return MORE_STACK if ours.stack > theirs.stack else AGREED
        if ours.value is None:
            return BOTH_REFUSED if theirs.value is None else CAUGHT
        if ours.value == right:
            return CORRECTED
        return OUT_OF_SIGHT if self._is_out_of_sight() else UNCORRECTED

    def _is_out_of_sight(self):
        """Whether the program has a shape that the docs exclude, and `check` warns of that one."""
        with tempfile.NamedTemporaryFile() as kernel:
            kernel.write(self.target.btf)
            kernel.flush()
            units = [cfront.compile(text) for text in sources([self.program])]
            rows = cfront.check(units, [kernel.name]).accesses
        return any(
            row.kind in self.program.out_of_sight and row.results[0].severity for row in rows
        )

    def __str__(self):
        right = self.target.values[self.program]
        lines = [f"{self.target.layout}: {self.kind}; the model gives {right}"]
        for name, each in ("cfront", self.ours), ("clang", self.theirs):
            said = each.log.partition("verification time")[0].strip()
            is_loaded = each.value is not None
            lines.append(f"{name}: {f'{each.value}, stack {each.stack}' if is_loaded else said}")
        return "\n".join(lines)


def verdicts(batch, loader, layouts=None):
    targets = list(batch.targets(layouts or loader.layouts))
    ours, theirs = (
        _outcomes(batch, each, loader, targets) for each in (cfront_object, clang_object)
    )
    return [
        Verdict(program, target, ours[program, target.layout], theirs[program, target.layout])
        for target in targets
        for program in batch.programs
    ]


def _outcomes(batch, compiler, loader, targets):
    """By program and layout. An object that fails as a whole is halved until one program does."""

    @cache
    def build(programs):
        try:
            return batch.build(compiler, programs)
        except Exception as failure:  # an internal error is a result too
            return Outcome(None, f"{_NO_OBJECT}{failure!r}", was_tried=False)

    found = {}
    trials = [(tuple(batch.programs), target) for target in targets]
    while trials:
        jobs = [t.job(build(group), group) for group, t in trials if type(build(group)) is bytes]
        results, again = iter(loader.run(jobs, batch.has_perfmon)), []
        for group, target in trials:
            built = build(group)
            outcomes = [*next(results).values()] if type(built) is bytes else [built] * len(group)
            if len(group) > 1 and not all(each.was_tried for each in outcomes):
                again += [(group[: len(group) // 2], target), (group[len(group) // 2 :], target)]
            else:
                found |= {(p, target.layout): o for p, o in zip(group, outcomes, strict=True)}
        trials = again
    return found
