"""Each rule beyond relocations, on miniatures of Linux 6.1 and 6.12, and on the kernels themselves.

On each kernel a case `loads`, also `attaches`, is `refused`, or loads but stays `unattached` or
`misreads`.
"""

import ctypes
import os
import random
import re
from pathlib import Path

import pytest
from support import kernel as guests
from support.btf_builder import mutate

import cfront
from cfront.elf.file import ElfFile
from cfront.runtime.libbpf import find_libbpf
from cfront.tools.check import Input

INPUTS = Path(__file__).with_name("Inputs")
_, *PARTS = re.split(r"^// (.*): (\w+ \w+)$", (INPUTS / "rules.c").read_text(), flags=re.MULTILINE)
OUTCOMES = dict(zip(PARTS[::3], map(str.split, PARTS[1::3]), strict=True))
SOURCES = dict(zip(PARTS[::3], PARTS[2::3], strict=True))
DAMAGED_COPIES = int(os.environ.get("CFRONT_FUZZ_RUNS", "1500")) // 40
FINE = ("loads", "attaches")


def unit_of(case, **settings):
    flags = ["-w", "-Wno-int-conversion", "-mcpu=v4" if "v4" in case else "-mcpu=v3"]
    return cfront.compile(
        f'#include "{INPUTS}/prelude.h"\n{SOURCES[case]}', flags=flags, **settings
    )


@pytest.fixture(scope="module")
def units():
    return {case: unit_of(case) for case in SOURCES}


@pytest.fixture(scope="module")
def miniatures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    for name, flags, config in (("6.1", [], "HZ"), ("6.12", ["-DNEW"], "NETFILTER_BPF_LINK")):
        (folder / f"{name}.btf").write_bytes(
            cfront.compile(INPUTS / "kernel.c", flags=flags).object
        )
        (folder / f"config-{name}").write_text(f"CONFIG_{config}=y\n")
    return [folder / "6.1.btf", folder / "6.12.btf"]


def complaints(report, target):
    name = report.targets[target].name
    return [problem for problem in report.problems if name in problem.targets]


@pytest.mark.parametrize("case", SOURCES)
def test_verdicts(case, units, miniatures):
    report = cfront.check(units[case], miniatures, libbpf="1.8")
    for target, outcome in enumerate(OUTCOMES[case]):
        severities = {problem.severity for problem in complaints(report, target)}
        assert bool(severities) == (outcome not in FINE), report
        if case not in (
            "kptr_untrusted",
            "uptr",
        ):  # whether a program relies on such a field is not followed
            assert ("error" in severities) == (outcome in ("refused", "misreads")), report


def test_messages(units, miniatures, golden):
    lines = []
    for case, unit in units.items():
        report = cfront.check(unit, miniatures)
        lines += [f"{case}:"] * bool(report.problems)
        lines += [
            f"    {p.severity} on {', '.join(p.targets)}: {p.message}" for p in report.problems
        ]
    golden("rules.txt", "\n".join([*lines, ""]))


@pytest.mark.parametrize("producer", ["source", "DWARF", "all DWARF", "code"])
def test_where_a_parameters_type_comes_from(producer, miniatures):
    """Without its declaration, only a member that is read through a parameter tells its type."""
    statuses = []
    for case in ("parameter of another type", "parameter that is only passed on"):
        program = unit_of(case, full_debug_info=producer == "all DWARF")
        if producer != "source":
            program = program.object.replace(b"____", b"gone" if producer == "code" else b"____")
        accesses = cfront.check(program, miniatures[0]).accesses
        statuses += [each.results[0].status for each in accesses if each.kind == "parameter"]
    assert statuses == ["missing", "unchecked" if producer == "code" else "missing"]


def test_damaged_objects_give_errors(miniatures):
    cases = ("struct_ops", "kptr", "arg:nonnull", "parameter that is only passed on")
    rng = random.Random(3)
    refused = 0
    for program in (unit_of(case).object for case in cases):
        parts = [section for section in ElfFile(program).sections if section.size]
        for part in rng.choices(parts, k=DAMAGED_COPIES):
            try:
                cfront.check(mutate(rng, program, part.offset, part.size), miniatures[1])
            except (cfront.BtfError, cfront.ElfError):
                refused += 1
    assert 0 < refused < 2 * DAMAGED_COPIES


def outcome_in(guest, program, attaches):
    try:
        result = guest.load(program, command="true" if attaches else "")
    except guests.KernelError as error:
        return "unattached", str(error)
    return ("attaches" if attaches else "loads") if result.loaded else "refused", result.log


def test_the_kernels_agree(units, old_runner, runner):
    """With the guests' own libbpf, which may refuse what a later one takes."""
    libbpf = f"1.{ctypes.CDLL(str(find_libbpf().path())).libbpf_minor_version()}"
    inputs = [Input(case, unit.object) for case, unit in units.items()]
    disagreements = []
    for number, (guest, version) in enumerate(((old_runner, guests.OLD), (runner, guests.NEW))):
        image = guests.find_image(version)
        config = image.with_name(image.name.replace("vmlinuz", "config"))
        guest.guest.put(f"/boot/{config.name}", config.read_bytes())
        report = cfront.check(inputs, image, libbpf=libbpf)
        for case, unit in units.items():
            results = [each.results[0] for each in report.accesses if each.input == case]
            is_old_libbpf = any(result.status == "refused" for result in results)
            expected = "refused" if is_old_libbpf else OUTCOMES[case][number]
            outcome, log = outcome_in(guest, unit.object, "attach" in expected)
            complains = any(result.severity for result in results)
            if outcome != expected.replace("misreads", "loads") or complains != (
                expected not in FINE
            ):
                disagreements.append(f"{case} on {version}: {outcome}\n{log[-600:]}")
    assert not disagreements, "\n".join(disagreements)


def test_a_parameter_of_another_type_is_misread(units, old_runner, runner):
    connect = "nc -l -p 7777 & until nc 127.0.0.1 7777 </dev/null; do :; done; wait"
    program = units["parameter of another type"].object
    ports = [
        guest.load(program, command=connect).globals["output"] for guest in (old_runner, runner)
    ]
    assert [int.from_bytes(port, "little") == 7777 for port in ports] == [False, True]
