"""`cfront.Guest`: `cfront.load` in a kernel of one's choice, with no root."""

from __future__ import annotations

import itertools
import os
import posixpath
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack, cast

from cfront.runtime.errors import BpfError, GuestError
from cfront.runtime.guest import files
from cfront.runtime.guest.agent import ALL_CAPABILITIES
from cfront.runtime.guest.machine import Machine
from cfront.runtime.libbpf import find_libbpf
from cfront.runtime.loaded import Loaded, LoadOptions, load_with
from cfront.runtime.names import Named
from cfront.runtime.raw import RawObject
from cfront.tools.check.targets import TargetFiles
from cfront.tools.programs import AnyPath, Program

TIMEOUT = 120.0  # under emulation, the verifier's million steps take about 30 seconds

# Those that matter to BPF, with their numbers in linux/capability.h.
_CAPABILITIES = Named(
    "capability", {"net_admin": 12, "sys_admin": 21, "perfmon": 38, "bpf": 39}.items()
)


class Guest:
    """Linux under QEMU, with no network and no disk. Closing it, as `with` does, stops it.

    `memory` is in MiB. If booting or any one call takes more than `timeout` seconds, the guest is
    stopped and `GuestError` is raised.
    """

    def __init__(
        self,
        image: AnyPath,
        *,
        kvm: bool = False,
        cpus: int = 1,
        memory: int = 1024,
        timeout: float = TIMEOUT,
        libbpf: AnyPath | None = None,
    ) -> None:
        self._machine = Machine(Path(image), find_libbpf(libbpf), kvm, cpus, memory, timeout)
        self._numbers = itertools.count()
        self.release = self._machine.release
        config = TargetFiles(Path(image)).config
        if config.is_file():  # libbpf reads `__kconfig` variables from there
            self.put(f"/boot/config-{self.release}", config.read_bytes())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Guest {self.release}{'' if self.is_running else ', stopped'}>"

    @property
    def is_running(self) -> bool:
        return self._machine.stop.alive

    def close(self) -> None:
        self._machine.stop()

    def load(
        self,
        program: Program,
        *,
        capabilities: Iterable[str] | None = None,
        **options: Unpack[LoadOptions],
    ) -> Loaded:
        """As `cfront.load`. `capabilities`, such as `["bpf", "net_admin"]`, replace root's."""
        mask = ALL_CAPABILITIES
        if capabilities is not None:
            mask = sum({1 << _CAPABILITIES[name] for name in capabilities})

        def open_object(elf: bytes, name: str, target: bytes) -> RawObject:
            number = next(self._numbers)
            description = self._machine.ask("open", number, mask, elf, name, target)
            return cast("RawObject", _RemoteObject(self._machine, number, description))

        return load_with(open_object, program, options, self._machine.timeout)

    def put(self, path: AnyPath, content: bytes | AnyPath) -> None:
        """Writes an executable file: these bytes, or a file of this machine with its libraries."""
        path = posixpath.join("/", path)
        if isinstance(content, bytes):
            self._send({path: content})
        else:
            libraries = files.libraries_of(os.path.abspath(content))
            new = {
                name: each for name, each in libraries.items() if name not in self._machine.paths
            }
            self._send({**new, path: Path(content).read_bytes()})

    def get(self, path: AnyPath) -> bytes:
        """The contents of a file in the guest, such as /sys/kernel/btf/vmlinux."""
        content: bytes = self._machine.ask("get", os.fspath(path))
        return content

    def run(
        self, *command: AnyPath, input: bytes = b"", check: bool = True
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs a program to its end, as root. One that the guest lacks comes from this machine."""
        words = [os.fspath(word) for word in command]
        outcome = self._machine.ask("run", words, input)
        if outcome is None and (found := shutil.which(words[0])):
            self.put(words[0] if "/" in words[0] else f"/bin/{words[0]}", found)
            outcome = self._machine.ask("run", words, input)
        if outcome is None:
            raise BpfError(f"the guest cannot find '{words[0]}', or the interpreter that it names")
        done = subprocess.CompletedProcess(words, *outcome)
        if check and done.returncode:
            error = subprocess.CalledProcessError(done.returncode, words, done.stdout, done.stderr)
            error.add_note(done.stderr.decode(errors="replace").rstrip())
            raise error
        return done

    def _send(self, sent: files.Files) -> None:
        self._machine.ask("put", sent)
        self._machine.paths.update(sent)


class _RemoteObject:
    """Stands in for the `RawObject` that the agent holds."""

    def __init__(self, machine: Machine, number: int, description: object) -> None:
        self._machine, self._number, self._description = machine, number, description

    def __getattr__(self, method: str) -> Any:
        return partial(self._machine.ask, "call", self._number, method)

    def describe(self) -> object:
        return self._description

    def close(self) -> None:
        with suppress(GuestError):  # a stopped guest has freed everything
            self._machine.ask("close", self._number)
