"""One call that loads an object into a `cfront.Guest`, exercises it, and gives back raw bytes."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import cfront
from cfront.runtime.guest.machine import QEMU
from cfront.runtime.libbpf import find_libbpf

UNPACKED_KERNEL = Path.home() / ".cache/cfront-tests/kernel"
OLD, NEW = "6.1", "6.12"
TIMEOUT_SECONDS = 300

if prefix := os.environ.get("CFRONT_TEST_LIBBPF"):
    os.environ["CFRONT_LIBBPF"] = f"{prefix}/lib/libbpf.so.1"

KernelError = cfront.BpfError  # the guest, or a step other than loading, failed


@dataclass(frozen=True)
class Run:
    """One test run of a program. A packet program gets 64 zero bytes unless `data` is given."""

    program: str
    data: bytes = b""
    context: bytes = b""


@dataclass(frozen=True)
class RunResult:
    value: int  # the kernel reports the low 32 bits, unsigned
    data: bytes
    context: bytes


@dataclass(frozen=True)
class Cost:
    steps: int  # instructions that the verifier went through
    stack: int  # bytes, over all subprograms


@dataclass
class Result:
    loaded: bool = False
    log: str = ""  # libbpf's messages, with the verifier's log of a refused program
    runs: list[RunResult] = field(default_factory=list)
    globals: dict[str, bytes] = field(default_factory=dict)
    maps: dict[str, dict[bytes, bytes]] = field(default_factory=dict)
    events: list[bytes] = field(default_factory=list)
    output: bytes = b""
    costs: dict[str, Cost] = field(default_factory=dict)  # by program, under `measure`


def find_image(version: str = NEW) -> Path | None:
    """The kernel that .ci/install unpacked."""
    images = UNPACKED_KERNEL.glob(f"boot/vmlinuz-{version}.*")
    return max(images, key=os.path.getmtime, default=None)


@cache
def missing_parts() -> list[str]:
    """What this machine lacks to start a guest."""
    missing = [name for name in (QEMU, "busybox") if not shutil.which(name)]
    try:
        find_libbpf()
    except cfront.BpfError:
        missing.append("libbpf")
    if find_image() is None:
        missing.append("a kernel image")
    return missing


class Kernel:
    """Works in a running guest, or boots an image; in that case use it in a `with` statement."""

    def __init__(self, guest: cfront.Guest | Path | None = None):
        if not isinstance(guest, cfront.Guest):
            guest = cfront.Guest(guest or find_image(), memory=2048, timeout=TIMEOUT_SECONDS)
        self.guest = guest
        self._has_shell = False

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.guest.close()

    def load(
        self,
        elf: bytes,
        *,
        btf: bytes = b"",
        only: str = "",
        verbose: bool = False,
        measure: bool = False,
        perfmon: bool = True,
        globals: Mapping[str, bytes] = {},
        maps: Mapping[str, Mapping[bytes, bytes]] = {},
        runs: Sequence[Run] = (),
        command: str = "",
    ) -> Result:
        """Load an object and, if the kernel accepts it, exercise it.

        `btf` is the CO-RE target, raw or in an ELF file, in place of the kernel's own. `only`
        names the one program to load, `verbose` logs every step of the verifier, and `measure`
        asks for the costs. Without `perfmon` the loader has only CAP_BPF and CAP_NET_ADMIN.
        `globals` are set before loading. The `maps` are filled after it, and read back at the end.
        Then come the `runs`, and last the shell `command`, with every program attached.
        """
        try:
            loaded = self.guest.load(
                elf,
                btf=btf,
                programs=[only] if only else None,
                verbose=verbose,
                capabilities=None if perfmon else ["bpf", "net_admin"],
                globals=globals,
            )
        except cfront.LoadError as refusal:
            return Result(log=refusal.log)
        with loaded:
            result = Result(loaded=True, log=loaded.log)
            if measure:
                result.costs = {p.name: Cost(p.steps, p.stack) for p in loaded.programs.values()}
            for name, entries in maps.items():
                loaded.maps[name].update(entries)
            for run in loaded.run_all((run.program, run.data, run.context) for run in runs):
                result.runs.append(RunResult(run.value % 2**32, run.packet, run.context))
            if command:
                loaded.attach()
                result.output = self.shell(command)
            result.maps = {name: loaded.maps[name].as_bytes() for name in maps}
            result.globals = loaded.globals.as_bytes()
            for each in loaded.maps.values():
                result.events += each.records(timeout=0) if each.type == "ringbuf" else []
            return result

    def run(self, elf: bytes, program: str, data: bytes = b"", **options) -> int:
        """The value that one program returns; the object must load."""
        result = self.load(elf, runs=[Run(program, data)], **options)
        if not result.loaded:
            raise KernelError(f"the object does not load:\n{result.log}")
        return result.runs[0].value

    def shell(self, command: str) -> bytes:
        """The output of a busybox shell command in the guest."""
        if not self._has_shell:
            self.guest.run("busybox", "--install", "-s", "/bin")
            self.guest.run("busybox", "ln", "-sf", "busybox", "/bin/sh")
            self._has_shell = True
        done = self.guest.run("sh", "-c", command, check=False)
        if done.returncode:
            raise KernelError(f"cannot finish {command}: {done.stderr.decode(errors='replace')}")
        return done.stdout
