"""A real Linux kernel under QEMU that loads and runs BPF objects.

The guest boots once and then serves jobs, through loader.c, until it is closed. It has no network
and no disk, and nothing is ever loaded into the host's kernel.
"""

import os
import re
import shutil
import struct
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

QEMU = "qemu-system-x86_64"
UNPACKED_KERNEL = Path.home() / ".cache/cfront-tests/kernel"
OLD, NEW = "6.1", "6.12"
TIMEOUT_SECONDS = 300
COST = re.compile(r"prog '(\w+)': -- BEGIN PROG LOAD LOG.*?depth ([\d+]+)\nprocessed (\d+)", re.S)

# The job port's drivers, in order, for a kernel that has them as modules.
DRIVERS = "virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci virtio_console"

INIT_SCRIPT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /dev /proc /sys /tmp
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t debugfs debug /sys/kernel/debug
mount -t tracefs trace /sys/kernel/tracing
for module in /*.ko; do insmod $module; done
ip link set lo up
exec /loader /dev/vport0p1
"""


class KernelError(Exception):
    """The guest, or a step other than loading, failed."""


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
    """The kernel that .ci/install unpacked. CFRONT_TEST_KERNEL names another in place of NEW."""
    if version == NEW and (named := os.environ.get("CFRONT_TEST_KERNEL")):
        return Path(named)
    return max(UNPACKED_KERNEL.glob(f"boot/vmlinuz-{version}.*"), default=None)


def missing_parts() -> list[str]:
    """What this machine lacks to start a guest."""
    missing = [name for name in (QEMU, "busybox", "cpio", "gcc") if not shutil.which(name)]
    if not Path(os.environ.get("CFRONT_TEST_LIBBPF", "/usr"), "include/bpf/libbpf.h").exists():
        missing.append("libbpf")
    if find_image() is None:
        missing.append("a kernel image")
    return missing


class Kernel:
    """A running guest; use it in a `with` statement."""

    def __init__(self, image: Path | None = None):
        self._folder = tempfile.TemporaryDirectory(prefix="cfront-kernel-")
        folder = Path(self._folder.name)
        image = image or find_image()
        self._console = folder / "console"
        self._qemu = subprocess.Popen(
            [
                *(QEMU, "-accel", "tcg", "-m", "2G", "-nic", "none", "-display", "none"),
                *("-nodefaults", "-no-reboot", "-serial", f"file:{self._console}"),
                *("-kernel", image, "-initrd", _build_initramfs(folder, image)),
                "-append",
                "console=ttyS0 quiet panic=-1 cryptomgr.notests no_timer_check",
                *("-chardev", "stdio,id=jobs,signal=off", "-device", "virtio-serial-pci"),
                *("-device", "virtserialport,chardev=jobs,nr=1"),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._exchange(b"")  # the loader sends an empty reply once it is ready

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._qemu.kill()
        self._qemu.communicate()
        self._folder.cleanup()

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
        names the one program to load, and `verbose` logs accepted programs too. `measure` logs
        their costs, but of a refusal only the last words. Without `perfmon` the loader has only
        CAP_BPF and CAP_NET_ADMIN. `globals` are
        set before loading. The `maps` are filled after it, and read back at the end. Then come
        the `runs`, and last the shell `command`, with every program attached.
        """
        steps = ["open", elf, btf, str(2 * verbose + 4 * measure)]
        if not perfmon:
            steps.append("restrict")
        if only:
            steps += ["only", only]
        for name, value in globals.items():
            steps += ["set", name, value]
        steps.append("load")
        for name, entries in maps.items():
            for key, value in entries.items():
                steps += ["update", name, key, value]
        for run in runs:
            steps += ["run", run.program, run.data, run.context]
        if command:
            steps += ["attach", "shell", command]
        for name in maps:
            steps += ["dump", name]
        result = self._perform([*steps, "collect"], Result(maps={name: {} for name in maps}))
        for name, depths, count in COST.findall(result.log) if result.loaded else []:
            result.costs[name] = Cost(int(count), sum(map(int, depths.split("+"))))
        return result

    def run(self, elf: bytes, program: str, data: bytes = b"", **options) -> int:
        """The value that one program returns; the object must load."""
        result = self.load(elf, runs=[Run(program, data)], **options)
        if not result.loaded:
            raise KernelError(f"the object does not load:\n{result.log}")
        return result.runs[0].value

    def shell(self, command: str) -> bytes:
        """The output of a busybox shell command in the guest."""
        return self._perform(["shell", command], Result()).output

    def _perform(self, steps: list[str | bytes], result: Result) -> Result:
        job = b"".join(_blob(step.encode() if isinstance(step, str) else step) for step in steps)
        reply = _split_blobs(self._exchange(_blob(job)))
        for kind in reply:
            match kind:
                case b"loaded":
                    result.loaded = True
                case b"log":
                    result.log += next(reply).decode(errors="replace")
                case b"run":
                    value = int.from_bytes(next(reply), "little")
                    result.runs.append(RunResult(value, next(reply), next(reply)))
                case b"global":
                    name = next(reply).decode()
                    result.globals[name] = next(reply)
                case b"entry":
                    name, key = next(reply).decode(), next(reply)
                    result.maps[name][key] = next(reply)
                case b"event":
                    result.events.append(next(reply))
                case b"output":
                    result.output += next(reply)
                case _:
                    raise KernelError(f"{next(reply).decode()}\n{result.log}")
        return result

    def _exchange(self, request: bytes) -> bytes:
        watchdog = threading.Timer(TIMEOUT_SECONDS, self._qemu.kill)
        watchdog.start()
        try:
            self._qemu.stdin.write(request)
            self._qemu.stdin.flush()
            (size,) = struct.unpack("<I", self._qemu.stdout.read(4))
            return self._qemu.stdout.read(size)
        except (BrokenPipeError, struct.error):
            console = self._console.read_text(errors="replace")
            raise KernelError(f"the guest stopped; its console said:\n{console}") from None
        finally:
            watchdog.cancel()


def _blob(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def _split_blobs(data: bytes):
    offset = 0
    while offset < len(data):
        (size,) = struct.unpack_from("<I", data, offset)
        offset += 4 + size
        yield data[offset - size : offset]


def _build_initramfs(folder: Path, image: Path) -> Path:
    root = folder / "root"
    (root / "bin").mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), root / "bin")
    (root / "init").write_text(INIT_SCRIPT)
    (root / "init").chmod(0o755)
    prefix = os.environ.get("CFRONT_TEST_LIBBPF")
    search = [f"-I{prefix}/include", f"-L{prefix}/lib"] if prefix else []
    source = Path(__file__).with_name("loader.c")
    build = ["gcc", "-static", "-s", *search, source, "-o", "loader", "-lbpf", "-lelf", "-lz"]
    subprocess.run(build, cwd=root, check=True)
    modules = image.parents[1] / "lib/modules" / image.name.removeprefix("vmlinuz-")
    for number, name in enumerate(DRIVERS.split()):
        for module in modules.glob(f"kernel/drivers/*/{name}.ko"):
            shutil.copy(module, root / f"{number}.ko")
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    archive = folder / "initramfs"
    pack = ["cpio", "--quiet", "--create", "--format=newc", "-O", archive]
    subprocess.run(pack, input=names.encode(), cwd=root, check=True)
    return archive
