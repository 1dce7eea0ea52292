"""The QEMU process of a guest, and requests to the agent inside it."""

import mmap
import os
import platform
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from cfront.runtime.errors import BpfError, GuestError
from cfront.runtime.guest import agent, files
from cfront.runtime.guest.channel import MEMORY_BYTES, Channel
from cfront.runtime.libbpf import Libbpf, memory_file

QEMU = "qemu-system-x86_64"

# Runs QEMU, talking through standard output, until standard input ends or has a line. So QEMU
# also goes when this process is killed.
_SUPERVISOR = '"$@" <&1 & exec >&-; read line; kill -9 $! 2>&-; wait'
_KERNEL_ARGUMENTS = "console=ttyS0 quiet panic=-1 cryptomgr.notests no_timer_check"
_INIT = f"#!{files.PYTHON} -SP\nfrom {agent.__name__} import main\nmain()\n"
_CONSOLE_LINES_SHOWN = 40
_LONGEST_TIMEOUT = 2_000_000  # poll() takes an int of milliseconds


class Machine:
    """Boots on creation. A request that fails to get an answer stops it."""

    def __init__(
        self, image: Path, libbpf: Libbpf, kvm: bool, cpus: int, memory: int, timeout: float
    ) -> None:
        _check_requirements(image, kvm)
        if not 0 < timeout <= _LONGEST_TIMEOUT:
            raise BpfError(f"the timeout must be above 0 and at most {_LONGEST_TIMEOUT} seconds")
        self.timeout = timeout
        self._lock = threading.Lock()
        self._name = image.name
        system = _system(libbpf)
        self.paths = set(system)  # of the files that the guest has been given
        with ExitStack() as cleanup, tempfile.TemporaryFile() as initramfs:
            initramfs.writelines(files.initramfs(system))
            initramfs.flush()
            self._console = cleanup.enter_context(tempfile.TemporaryFile("a+b"))
            shared = memory_file()
            cleanup.callback(os.close, shared)
            os.ftruncate(shared, MEMORY_BYTES)
            window = cleanup.enter_context(mmap.mmap(shared, MEMORY_BYTES))
            port, far_port = map(cleanup.enter_context, socket.socketpair())
            command = _command(image, initramfs.fileno(), shared, kvm, cpus, memory)
            supervisor = subprocess.Popen(
                ["/bin/sh", "-c", _SUPERVISOR, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=far_port.fileno(),
                stderr=self._console,
                pass_fds=(initramfs.fileno(), shared),
                start_new_session=True,
            )
            cleanup.callback(supervisor.communicate, b"\n")
            far_port.close()
            self._channel = Channel(window, port.fileno())
            self.stop = weakref.finalize(self, _stop, cleanup.pop_all(), os.getpid())
        hint = "; KVM may not work on this machine" if kvm else ""
        self.release: str = self._exchange(None, "boot", hint)

    def ask(self, *request: object) -> Any:
        """Calls a method of the agent."""
        with self._lock:
            if not self.stop.alive:
                raise GuestError(f"the guest with {self._name} has been stopped")
            return self._exchange(request, "answer")

    def _exchange(self, request: object, task: str, hint: str = "") -> Any:
        try:
            if request is not None:
                self._channel.send(request, self.timeout)
            error, result = self._channel.receive(self.timeout)
        except TimeoutError:
            raise self._failure(f"did not {task} within {self.timeout:g} s{hint}") from None
        except (EOFError, ConnectionError):
            raise self._failure(f"died before it could {task}") from None
        except ValueError:  # nothing has been sent
            raise TypeError("a guest takes only plain bytes, numbers and text") from None
        except BaseException:  # such as Ctrl-C: the answer would be taken for the next one's
            self.stop()
            raise
        if error is not None:
            raise BpfError(error)
        return result

    def _failure(self, what: str) -> GuestError:
        said = _last_words(self._console)
        self.stop()
        console = f"; its console said:\n{said}" if said else ""
        return GuestError(f"the guest with {self._name} {what}{console}")


def _stop(cleanup: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked child that exits leaves its parent's guest alone
        cleanup.close()


def _last_words(console: IO[bytes]) -> str:
    console.seek(0)
    lines = console.read().decode(errors="replace").strip().splitlines()
    # The cause comes before a panic's line, and only registers after it.
    end = next((n for n, line in enumerate(lines, 1) if "Kernel panic" in line), len(lines))
    return "\n".join(lines[:end][-_CONSOLE_LINES_SHOWN:])


def _check_requirements(image: Path, kvm: bool) -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise GuestError("a guest needs x86_64 Linux, since it runs this machine's own libbpf")
    if shutil.which(QEMU) is None:
        raise GuestError(f"cannot find {QEMU}: install QEMU (Debian's qemu-system-x86)")
    try:
        image.open("rb").close()
    except OSError as error:
        raise GuestError(f"cannot read the kernel image {image}: {error.strerror}") from None
    if kvm and not os.access("/dev/kvm", os.R_OK | os.W_OK):
        raise GuestError("cannot open /dev/kvm: join the group that owns it, or use emulation")


def _system(libbpf: Libbpf) -> files.Files:
    library = libbpf.path()
    return {
        **files.libraries_of(library),
        **files.python_with(agent.__name__),
        agent.LIBBPF: Path(library).read_bytes(),
        "/init": _INIT.encode(),
    }


def _command(
    image: Path, initramfs: int, shared: int, kvm: bool, cpus: int, memory: int
) -> list[str]:
    environment = {  # the kernel hands to init the settings that it does not know
        "PATH": "/bin:/usr/bin:/sbin:/usr/sbin",
        "LD_LIBRARY_PATH": files.LIBRARIES,
        "PYTHONHOME": "/",
        "PYTHONPATH": files.MODULES,
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",  # the kernel has no random numbers yet
    }
    settings = " ".join(f"{name}={value}" for name, value in environment.items())
    return [
        *(QEMU, "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-nic", "none"),
        *(("-accel", "kvm", "-cpu", "host") if kvm else ("-accel", "tcg")),
        *("-smp", str(cpus), "-m", f"{memory}M"),
        *("-kernel", str(image.absolute()), "-initrd", f"/dev/fd/{initramfs}"),
        *("-append", f"{_KERNEL_ARGUMENTS} {settings}"),
        *("-chardev", "file,id=console,path=/dev/fd/2,append=on", "-serial", "chardev:console"),
        *("-chardev", "stdio,id=port,signal=off", "-serial", "chardev:port"),
        "-object",
        f"memory-backend-file,id=shared,share=on,mem-path=/dev/fd/{shared},size={MEMORY_BYTES}",
        *("-device", "ivshmem-plain,memdev=shared,addr=10"),
    ]
