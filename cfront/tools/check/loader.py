"""Check what an object needs of libbpf. Debian 12 and its like still ship 1.1.

Each release was found in libbpf's history, as the first whose libbpf.c handles the feature.
"""

from collections.abc import Iterable, Iterator

from cfront.bpf.maps import MAP_TYPES
from cfront.bpf.sections import program_section
from cfront.btf import types
from cfront.btf.compatibility import essential_name
from cfront.tools.check import findings, report
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.check.findings import Finding, Need
from cfront.tools.check.target_kernel import OLDEST_LIBBPF, Release, TargetKernel


def check_loader(subject: BpfObject, target: TargetKernel) -> Iterator[Finding]:
    features: dict[tuple[str, Release], list[tuple[int | None, int | None]]] = {}
    for feature, release, place, condition in _features(subject):
        if release > OLDEST_LIBBPF:
            features.setdefault((feature, release), []).append((place, condition))
    for (feature, release), uses in features.items():
        need = Need("libbpf", feature, subject.locate(uses[0][0]))
        yield needs_libbpf(need, target, release, feature, [condition for _, condition in uses])


def needs_libbpf(
    need: Need,
    target: TargetKernel,
    release: Release,
    feature: str,
    instructions: Iterable[int | None] = (None,),
) -> Finding:
    """An error if the user's libbpf is older than `release`, and a warning if it is not known."""
    if target.libbpf is not None and target.libbpf >= release:
        return Finding(need, report.SAME)
    first = ".".join(map(str, release))
    message = f"libbpf before {first} refuses {feature}"
    if target.libbpf is not None:
        return findings.missing(need, message, instructions)._replace(status=report.REFUSED)
    found = findings.missing(need, message, instructions, report.WARNING)
    return found._replace(status=report.UNCHECKED, reason=f"needs libbpf {first}")


def _features(subject: BpfObject) -> Iterator[tuple[str, Release, int | None, int | None]]:
    """Each feature, its release, an instruction that shows it, and one without which it is idle."""
    for program in subject.programs:
        section, start = program_section(program.section), program.start
        if section is None:
            continue
        yield f"the section '{section.name}'", section.libbpf, start, start
        if section.program_type == "tracing" and ":" in program.section:
            yield "a module's name in a section", (1, 5), start, start
        if program.exception_callback is not None:
            yield "an exception callback", (1, 4), start, start
    for name, extern in subject.externs.items():
        if extern.declaration.kind == types.FUNC and essential_name(name) != name:
            yield "a kfunc's ___flavor", (1, 3), min(extern.uses, default=None), None
    for _, definition, uses in subject.maps:
        if definition.numbers.get("type") == MAP_TYPES.index("arena"):
            yield "an arena", (1, 4), min(uses, default=None), None
        elif definition.wide_numbers:
            yield "__ulong in a map", (1, 4), min(uses, default=None), None
    for name, release in (
        (".struct_ops.link", (1, 2)),
        ("?.struct_ops", (1, 4)),
        ("?.struct_ops.link", (1, 4)),
        (".jumptables", (1, 7)),
    ):
        if subject.elf.section(name) is not None:
            yield f"the section '{name}'", release, None, None
