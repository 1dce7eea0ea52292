"""libbpf and cilium/ebpf as native programs in the guest, where Python is slow.

Each reads jobs from standard input, as pieces that start with their 32-bit length: the object, the
target's BTF, the name and value of each variable, an empty piece, the name and packet of each
program, and an empty piece. For each program it writes an outcome and a log, each ended by a zero
byte. The outcome is the returned number, "refused", or nothing if the whole object failed.
"""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from cfront.runtime.libbpf import find_libbpf
from support.contract.records import LAYOUTS

DEBIAN_GO_PATH = Path("/usr/share/gocode")
_WITHOUT_PERFMON = ("setpriv", "--bounding-set=-all,+bpf,+net_admin")
_STACK = re.compile(r"^stack depth ([\d+]+)", re.M)


@dataclass(frozen=True)
class Job:
    elf: bytes
    btf: bytes
    variables: dict[str, bytes]
    packets: dict[str, bytes]  # by program

    def encoded(self):
        pieces = [self.elf, self.btf]
        for table in self.variables, self.packets:
            pieces += [*chain(*((name.encode(), data) for name, data in table.items())), b""]
        return b"".join(len(piece).to_bytes(4, "little") + piece for piece in pieces)


@dataclass(frozen=True)
class Outcome:
    value: int | None  # None if the program did not load
    log: str
    was_tried: bool = True  # False if its object failed as a whole

    @property
    def stack(self):
        """In bytes over all functions, each of which gets a multiple of 8."""
        return sum(-(-int(depth) // 8) * 8 for depth in _STACK.search(self.log)[1].split("+"))


class Loader:
    layouts = LAYOUTS

    def __init__(self, guest):
        self._guest, self._path = guest, f"/bin/load-with-{type(self).__name__}"
        with tempfile.TemporaryDirectory() as folder:
            self._build(Path(folder, "loader"))
            guest.put(self._path, Path(folder, "loader"))

    def run(self, jobs, perfmon=True):
        """For each job, the Outcome by program."""
        command = [self._path] if perfmon else [*_WITHOUT_PERFMON, self._path]
        done = self._guest.run(*command, input=b"".join(job.encoded() for job in jobs))
        texts = iter(done.stdout.decode(errors="replace").split("\0"))
        return [{name: _outcome(next(texts), next(texts)) for name in job.packets} for job in jobs]


class Libbpf(Loader):
    def _build(self, output):
        library, source = Path(find_libbpf().path()), Path(__file__).with_name("libbpf.c")
        command = ["gcc", "-O1", "-o", output, source, library, f"-Wl,-rpath,{library.parent}"]
        subprocess.run(command, check=True)


class Cilium(Loader):
    # Debian's cilium/ebpf leaves a load as wide as it was, whichever compiler wrote it.
    layouts = tuple(layout for layout in LAYOUTS if layout != "resized")

    @staticmethod
    def is_installed():
        return bool(shutil.which("go")) and (DEBIAN_GO_PATH / "src/github.com/cilium/ebpf").exists()

    def _build(self, output):
        settings = {"GO111MODULE": "off", "GOPATH": str(DEBIAN_GO_PATH), "CGO_ENABLED": "0"}
        source = Path(__file__).with_name("cilium.go")
        command = ["go", "build", "-ldflags=-s -w", "-o", output, source]
        subprocess.run(command, env=os.environ | settings, check=True)


def _outcome(text, log):
    return Outcome(int(text) if text.isdigit() else None, log, was_tried=bool(text))
