"""The guest's first process: it prepares the system, and then does what the host asks.

A request is a method of `Agent` with its arguments; a reply, an error's text or None and a result.
"""

from __future__ import annotations

import ctypes
import mmap
import os
import struct

from cfront.runtime.errors import BpfError
from cfront.runtime.guest.channel import MEMORY_BYTES, Channel
from cfront.runtime.libbpf import LIBC, find_libbpf, memory_file
from cfront.runtime.raw import RawObject

LIBBPF = "/lib/libbpf-cfront.so"
ALL_CAPABILITIES = -1

_PINS = "/sys/fs/bpf"
_MOUNTS = {
    "/dev": "devtmpfs",
    "/proc": "proc",
    "/sys": "sysfs",
    "/sys/kernel/debug": "debugfs",
    "/sys/kernel/tracing": "tracefs",
    "/sys/fs/cgroup": "cgroup2",
    _PINS: "bpf",
}
_SHARED_MEMORY = "/sys/bus/pci/devices/0000:00:10.0"  # where the host plugs it in
_PORT = "/dev/ttyS1"
_CAPABILITY_VERSION = 0x20080522
_SIGPIPE, _SIGXFSZ = 13, 25  # Python ignores these, and a command should not inherit that


class Agent:
    def __init__(self) -> None:
        self._objects: dict[int, tuple[RawObject, int]] = {}  # each with its capabilities
        self._capabilities = ALL_CAPABILITIES

    def open(self, number: int, capabilities: int, elf: bytes, name: str, target: bytes) -> object:
        # libbpf remembers which features it found, and fewer capabilities find fewer.
        library = f"{LIBBPF}.{capabilities}"
        if not os.path.exists(library):
            self.put({library: _read(LIBBPF)})
        self._use(capabilities)
        raw = RawObject(find_libbpf(library), elf, name, target)
        self._objects[number] = raw, capabilities
        return raw.describe()

    def call(self, number: int, method: str, *arguments: object) -> object:
        if number not in self._objects:
            raise BpfError("the object was lost when libbpf crashed")
        raw, capabilities = self._objects[number]
        self._use(capabilities)
        return getattr(raw, method)(*arguments)

    def close(self, number: int) -> None:
        if number in self._objects:
            self._objects.pop(number)[0].close()
        if not self._objects and os.listdir(_PINS):  # so that one test's maps miss the next test
            self._use(ALL_CAPABILITIES)
            LIBC.umount(_PINS.encode())
            _mount(_PINS)

    def put(self, files: dict[str, bytes | str]) -> None:
        """Text in place of bytes is the target of a symbolic link."""
        self._use(ALL_CAPABILITIES)
        for path, content in files.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if os.path.lexists(path):
                os.unlink(path)
            if isinstance(content, str):
                os.symlink(content, path)
            else:
                with open(path, "wb") as file:
                    file.write(content)
                os.chmod(path, 0o755)

    def get(self, path: str) -> bytes:
        self._use(ALL_CAPABILITIES)
        return _read(path)

    def run(self, command: list[str], input: bytes) -> tuple[int, bytes, bytes] | None:
        """The status and the two outputs, or None if there is no such program."""
        self._use(ALL_CAPABILITIES)
        streams = [memory_file() for _ in range(3)]
        try:
            os.pwrite(streams[0], input, 0)
            actions = [(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate(streams)]
            child = os.posix_spawnp(
                command[0],
                command,
                os.environ,
                file_actions=actions,
                setsigdef=[_SIGPIPE, _SIGXFSZ],
            )
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            return (
                status,
                _read(f"/proc/self/fd/{streams[1]}"),
                _read(f"/proc/self/fd/{streams[2]}"),
            )
        except FileNotFoundError:
            return None
        finally:
            for fd in streams:
                os.close(fd)

    def _use(self, capabilities: int) -> None:
        """Changes only the effective set, so that there is a way back."""
        if capabilities != self._capabilities:
            header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION)
            sets = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, in two halves
            LIBC.capget(header, sets)
            sets[0], sets[3] = capabilities & sets[1], capabilities >> 32 & sets[4]
            if LIBC.capset(header, sets):
                raise BpfError("cannot change the guest's capabilities")
            self._capabilities = capabilities


def main() -> None:
    """Serves from a child process, and from a new one whenever libbpf crashes."""
    for path in _MOUNTS:
        _mount(path)
    _start_loopback()
    channel = _connect()
    reply: tuple[str | None, object] = None, os.uname().release
    while True:
        server = os.fork()
        if not server:
            _serve(channel, reply)
        ended, status = os.wait()
        while ended != server:  # an orphan of some command
            ended, status = os.wait()
        if not os.WIFSIGNALED(status):
            return  # the console has the traceback
        reply = f"libbpf crashed, or ran out of memory (signal {os.WTERMSIG(status)})", None


def _serve(channel: Channel, reply: tuple[str | None, object]) -> None:
    agent = Agent()
    while True:
        channel.send(reply)
        method, *arguments = channel.receive()
        try:
            reply = None, getattr(agent, method)(*arguments)
        except BpfError as error:
            reply = str(error), None
        except (
            Exception
        ) as error:  # a caller's wrong argument must not end a guest that tests share
            reply = f"in the guest: {error}", None


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _mount(path: str) -> None:
    """A kernel may lack the file system; whatever needs it says so later."""
    kind = _MOUNTS[path].encode()
    LIBC.mount(kind, path.encode(), kind, ctypes.c_ulong(0), None)


def _start_loopback() -> None:
    internet, datagrams, set_flags, up = 2, 2, 0x8914, 1
    socket = LIBC.socket(internet, datagrams, 0)
    LIBC.ioctl(socket, ctypes.c_ulong(set_flags), struct.pack("16sH22x", b"lo", up))
    LIBC.close(socket)


def _connect() -> Channel:
    with open(f"{_SHARED_MEMORY}/resource2", "r+b", buffering=0) as device:
        memory = mmap.mmap(device.fileno(), MEMORY_BYTES)
    port = os.open(_PORT, os.O_RDWR | os.O_NOCTTY)
    settings = ctypes.create_string_buffer(256)  # at least a struct termios
    LIBC.tcgetattr(port, settings)
    LIBC.cfmakeraw(settings)
    LIBC.tcsetattr(port, 0, settings)
    return Channel(memory, port)
