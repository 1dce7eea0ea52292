"""Runs a batch from both compilers, and judges cfront by the contract of docs/attributes.md."""

import struct
from dataclasses import dataclass

from support.contract.batch import SIZE
from support.contract.records import LAYOUTS
from support.kernel import Run

WRONG, REFUSED, MORE_STACK = "wrong value", "refused where clang is right", "more stack than clang"
FAULTS = (WRONG, REFUSED, MORE_STACK)
AGREED, CORRECTED = "right from both", "right only from cfront"
STOPPED = "stopped where clang is wrong or refused"
OUTGROWN = "stopped where clang overruns an object and happens to be right"
OUT_OF_SIGHT = "wrong from both, where a linked file reads a static initial value"
# Debian's cilium/ebpf leaves a load as wide as it was, whichever compiler wrote it.
CILIUM_LAYOUTS = tuple(layout for layout in LAYOUTS if layout != "resized")


@dataclass(frozen=True)
class Outcome:
    value: int | None  # None if the program was refused
    stack: int = 0
    log: str = ""


@dataclass(frozen=True)
class Verdict:
    kind: str
    program: object
    layout: str
    detail: str


def through_libbpf(runner, perfmon=True):
    """A loader: from an object, its programs' names and a target, to each program's Outcome."""

    def attempt(elf, names, target, only=""):
        result = runner.load(
            elf,
            btf=target.btf,
            only=only,
            perfmon=perfmon,
            measure=True,
            globals=settings(target),
            runs=[Run(name, target.memory) for name in names],
        )
        if not result.loaded:
            return {name: Outcome(None, log=result.log) for name in names}
        values = zip(names, result.runs, strict=True)
        return {name: Outcome(run.value, result.costs[name].stack) for name, run in values}

    def load(elf, names, target):
        outcomes = attempt(elf, names, target)
        if outcomes[names[0]].value is None:
            for name in names:
                outcomes |= attempt(elf, [name], target, only=name)
        return outcomes

    return load


def through_cilium(cilium):
    """The same with cilium/ebpf, which does not tell the stack's depth."""

    def load(elf, names, target):
        found = cilium.run(
            elf, names, btf=target.btf, packet=target.memory, globals=settings(target)
        )
        return {name: Outcome(**outcome) for name, outcome in found.items()}

    return load


def settings(target):
    return {"memory": target.memory * SIZE, "has_optional": struct.pack("<i", target.has_optional)}


def verdicts(batch, load, layouts=LAYOUTS):
    names = [program.name for program in batch.programs]
    objects = batch.cfront_object(), batch.clang_object()
    refused = dict.fromkeys(names, Outcome(None))
    for target in batch.targets():
        if target.layout not in layouts:
            continue
        ours, theirs = (load(elf, names, target) if elf else refused for elf in objects)
        for program in batch.programs:
            name = program.name
            right, our, their = target.values[name], ours[name], theirs[name]
            detail = f"model {right}; cfront {our.value}, clang {their.value}; "
            detail += our.log or f"stack {our.stack}, clang {their.stack}"
            may_outgrow = program.has_storage and target.has_grown
            kind = _judge(right, our, their, may_outgrow)
            is_excused = program.is_out_of_sight and target.layout != "same"
            if kind == WRONG and is_excused and their.value != right:
                kind = OUT_OF_SIGHT
            yield Verdict(kind, program, target.layout, detail)


def _judge(right, ours, theirs, may_outgrow):
    if ours.value is None:
        if theirs.value != right:
            return STOPPED
        return OUTGROWN if may_outgrow else REFUSED
    if ours.value != right:
        return WRONG
    if theirs.value != right:
        return CORRECTED
    return MORE_STACK if ours.stack > theirs.stack else AGREED
