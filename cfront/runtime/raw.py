"""One object in libbpf's hands. This is all the loading logic, for this machine and for guests.

Arguments and results are bytes, numbers, text and their containers, so that they can be sent.
"""

from __future__ import annotations

import ctypes
import errno
import mmap
import os
from ctypes import addressof, byref, create_string_buffer

from cfront.runtime.errors import BpfError
from cfront.runtime.libbpf import (
    LIBC,
    InterruptsHeld,
    Libbpf,
    OpenOptions,
    RunOptions,
    TcHook,
    TcOptions,
    memory_file,
)
from cfront.runtime.readers import PerfReader, Reader, RingReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    ProgramFacts = tuple[str, str, str]  # name, section, type
    # Name, type, whether it holds globals, and the size and BTF id of its key and of its value.
    MapFacts = tuple[str, str, bool, int, int, int, int]
    # An error number or 0, libbpf's messages, and the verifier's log of each program that it saw.
    Outcome = tuple[int, str, dict[str, str]]

# The verifier's log levels, which are bits, and room for each. Untouched pages cost nothing.
STATISTICS, PATH, EVERYTHING = 4, 4 | 1, 4 | 2 | 1
_LOG_BYTES = {STATISTICS: 1 << 20, PATH: 16 << 20, EVERYTHING: 128 << 20}

_MMAPABLE = 1 << 10
_XDP, _TCX_INGRESS, _TCX_EGRESS = 37, 46, 47  # of enum bpf_attach_type
_TC_INGRESS, _TC_EGRESS = 1, 2
_RUN_WITHOUT_PACKET = ("syscall", "raw_tracepoint", "tracing", "sk_lookup", "netfilter")
_RUN_WITHOUT_CONTEXT_OUT = ("syscall", "raw_tracepoint")
_BLANK_PACKET = bytes(64)
_ROOM_TO_GROW = 1 << 14
_LARGEST_CONTEXT = 512


class RawObject:
    """Open from the start, and loaded by `load`. `target` replaces the kernel's BTF for CO-RE."""

    def __init__(self, libbpf: Libbpf, elf: bytes, name: str, target: bytes) -> None:
        self._libbpf, self._elf, self._name, self._target = libbpf, elf, name, target
        self._undo: list[Callable[[], object]] = []
        self._programs: dict[str, int] = {}
        self._maps: dict[str, int] = {}
        self._readers: dict[str, Reader] = {}
        self._windows: dict[str, mmap.mmap] = {}
        self._attached: set[str] = set()
        self._has_started = False
        self._handle = self._open()

    def describe(self) -> tuple[bytes, list[ProgramFacts], list[MapFacts], int] | str:
        """The BTF with its variables placed, the programs, the maps and the number of CPUs.

        If libbpf could not open the object, the result is its messages.
        """
        libbpf = self._libbpf
        if not self._handle:
            return libbpf.take_messages()
        btf, size, data = libbpf.bpf_object__btf(self._handle), ctypes.c_uint32(), b""
        if btf:
            data = ctypes.string_at(libbpf.btf__raw_data(btf, byref(size)), size.value)
            self._reopen()  # libbpf keeps those bytes, and would load them without its later edits
        programs = [
            (name, _text(libbpf.bpf_program__section_name(program)), self._program_type(program))
            for name, program in self._programs.items()
        ]
        maps = [
            (
                name,
                self._map_type(map),
                libbpf.bpf_map__is_internal(map),
                libbpf.bpf_map__key_size(map),
                libbpf.bpf_map__btf_key_type_id(map),
                libbpf.bpf_map__value_size(map),
                libbpf.bpf_map__btf_value_type_id(map),
            )
            for name, map in self._maps.items()
        ]
        return data, programs, maps, libbpf.libbpf_num_possible_cpus()

    def load(
        self,
        chosen: list[str] | None,
        values: list[tuple[str, int, bytes]],
        sizes: dict[str, int],
        level: int,
        levels: dict[str, int],
    ) -> Outcome:
        """Loads the `chosen` programs, with `values` (map, offset, bytes) in the global variables.

        `level` is the verifier's log level, and `levels` its exceptions. After a refusal the
        object is open again, as new.
        """
        libbpf = self._libbpf
        for name, offset, data in values:
            start = libbpf.bpf_map__initial_value(self._maps[name], byref(ctypes.c_size_t()))
            ctypes.memmove(start + offset, data, len(data))
        for name, count in sizes.items():
            if libbpf.bpf_map__set_max_entries(self._maps[name], count):
                raise libbpf.failure(f"resize map '{name}'")
        buffers = {}
        for name, program in self._programs.items():
            if chosen is not None:
                libbpf.bpf_program__set_autoload(program, name in chosen)
            if chosen is None or name in chosen or self._program_type(program) == "struct_ops":
                buffers[name] = self._log_into_buffer(program, levels.get(name, level))
        with InterruptsHeld():
            number = -libbpf.bpf_object__load(self._handle)
        messages = libbpf.take_messages()
        logs = {name: _text(log[: log.find(b"\0")]) for name, log in buffers.items() if log[0]}
        if number:
            self._reopen()
        return number, messages, logs

    def close(self) -> None:
        while self._undo:
            self._undo.pop()()
        self._programs.clear()
        self._maps.clear()

    def program_fd(self, name: str) -> int:
        return int(self._libbpf.bpf_program__fd(self._programs[name]))

    def map_fd(self, name: str) -> int:
        return int(self._libbpf.bpf_map__fd(self._maps[name]))

    def attach(self, name: str) -> bool:
        """Attaches a program where its section says. False if the section names no place."""
        if name in self._attached:
            return True
        self._start()
        libbpf = self._libbpf
        libbpf.take_messages()
        link = libbpf.bpf_program__attach(self._programs[name])
        if not link:
            said = libbpf.has_messages()
            if ctypes.get_errno() == errno.EOPNOTSUPP and not said:
                return False
            raise libbpf.failure(f"attach '{name}'")
        self._keep_link(name, link)
        return True

    def register(self, name: str) -> None:
        """Attaches a struct_ops map."""
        if name not in self._attached:
            self._start()
            link = self._libbpf.bpf_map__attach_struct_ops(self._maps[name])
            if not link:
                raise self._libbpf.failure(f"attach '{name}'")
            self._keep_link(name, link)

    def attach_to_interface(self, name: str, interface: str, egress: bool) -> None:
        action = f"attach '{name}' to '{interface}'"
        index = LIBC.if_nametoindex(os.fsencode(interface))
        if not index:
            raise BpfError(f"cannot {action}: there is no such interface")
        self._start()
        is_xdp = self._program_type(self._programs[name]) == "xdp"
        place = _XDP if is_xdp else _TCX_EGRESS if egress else _TCX_INGRESS
        link = self._libbpf.bpf_link_create(self.program_fd(name), index, place, None)
        if link >= 0:
            self._undo.append(lambda: os.close(link))
        elif is_xdp or link != -errno.EINVAL:
            raise self._libbpf.failure(action)
        else:  # before Linux 6.6, tc has no links
            self._add_tc_filter(self.program_fd(name), index, egress, action)

    def run(self, runs: list[tuple[str, bytes, bytes, int]]) -> list[tuple[int, bytes, bytes, int]]:
        """For each program, packet, context and count: the value, packet, context and time."""
        self._start()
        return [self._run(*each) for each in runs]

    def lookup(self, name: str, key: bytes, value_size: int) -> bytes | None:
        value = create_string_buffer(value_size)
        result = self._libbpf.bpf_map_lookup_elem(self.map_fd(name), key, value)
        return value.raw if self._found(result, "read", name) else None

    def update(self, name: str, entries: list[tuple[bytes, bytes]]) -> None:
        fd = self.map_fd(name)
        for key, value in entries:
            result = self._libbpf.bpf_map_update_elem(fd, key, value, 0)
            if result == -errno.E2BIG:
                raise BpfError(f"cannot write to map '{name}': that is past its max_entries")
            if result:
                raise self._libbpf.failure(f"write to map '{name}'")

    def delete(self, name: str, *keys: bytes) -> int:
        """How many of the keys were there."""
        fd, delete = self.map_fd(name), self._libbpf.bpf_map_delete_elem
        return sum(self._found(delete(fd, key), "delete from", name) for key in keys)

    def entries(self, name: str, key_size: int, value_size: int) -> dict[bytes, bytes]:
        libbpf, fd = self._libbpf, self.map_fd(name)
        next_key, lookup = libbpf.bpf_map_get_next_key, libbpf.bpf_map_lookup_elem
        key, value = create_string_buffer(key_size), create_string_buffer(value_size)
        found = {}
        previous = None
        while self._found(next_key(fd, previous, key), "list", name):
            previous = key.raw
            if self._found(lookup(fd, key, value), "read", name):
                found[previous] = value.raw
        return found

    def read_globals(self, places: list[tuple[str, int, int]]) -> list[bytes]:
        """The bytes at each map, offset and size."""
        sections = {name: self._window(name) or self._section(name) for name, _, _ in places}
        return [sections[name][offset : offset + size] for name, offset, size in places]

    def write_global(self, name: str, offset: int, data: bytes) -> None:
        if window := self._window(name):  # this leaves its neighbours to the running programs
            window[offset : offset + len(data)] = data
        else:
            old = self._section(name)
            self.update(name, [(bytes(4), old[:offset] + data + old[offset + len(data) :])])

    def records(self, name: str, seconds: float) -> tuple[list[bytes], int]:
        """The next batch from a ring or perf buffer, and how many records it has lost so far."""
        reader = self._reader(name)
        return reader.read(seconds), reader.lost

    def _open(self) -> int:
        libbpf = self._libbpf
        options = OpenOptions(object_name=os.fsencode(self._name))
        if self._target:
            fd = memory_file()
            self._undo.append(lambda: os.close(fd))
            os.write(fd, self._target)
            options.btf_custom_path = b"/proc/self/fd/%d" % fd
        libbpf.take_messages()
        with InterruptsHeld():
            handle: int = libbpf.bpf_object__open_mem(self._elf, len(self._elf), byref(options))
        if handle:
            self._undo.append(lambda: libbpf.bpf_object__close(handle))
            self._programs = _named(
                handle, libbpf.bpf_object__next_program, libbpf.bpf_program__name
            )
            self._maps = _named(handle, libbpf.bpf_object__next_map, libbpf.bpf_map__name)
        return handle

    def _reopen(self) -> None:
        self.close()
        self._handle = self._open()

    def _program_type(self, program: int) -> str:
        libbpf = self._libbpf
        return _text(libbpf.libbpf_bpf_prog_type_str(libbpf.bpf_program__type(program)))

    def _map_type(self, map: int) -> str:
        return _text(self._libbpf.libbpf_bpf_map_type_str(self._libbpf.bpf_map__type(map)))

    def _log_into_buffer(self, program: int, level: int) -> mmap.mmap:
        log = mmap.mmap(-1, _LOG_BYTES[level], mmap.MAP_PRIVATE)
        start = addressof(ctypes.c_char.from_buffer(log))
        self._libbpf.bpf_program__set_log_buf(program, start, len(log))
        self._libbpf.bpf_program__set_log_level(program, level)
        return log

    def _start(self) -> None:
        """Opens the perf buffers before any program runs: until then, the kernel drops records."""
        if not self._has_started:
            self._has_started = True
            for name, map in self._maps.items():
                if self._map_type(map) == "perf_event_array":
                    try:
                        self._reader(name)
                    except BpfError:
                        continue  # whoever reads from it is told

    def _reader(self, name: str) -> Reader:
        if name not in self._readers:
            map, fd = self._maps[name], self.map_fd(name)
            if self._map_type(map) == "ringbuf":
                self._readers[name] = RingReader(fd, self._libbpf.bpf_map__max_entries(map))
            else:
                self._readers[name] = PerfReader(self._libbpf, name, fd)
            self._undo.append(self._readers[name].close)
        return self._readers[name]

    def _keep_link(self, name: str, link: int) -> None:
        self._attached.add(name)
        self._undo.append(lambda: self._libbpf.bpf_link__destroy(link))

    def _add_tc_filter(self, fd: int, index: int, egress: bool, action: str) -> None:
        """The clsact queue stays afterwards, since other filters may have joined it."""
        libbpf = self._libbpf
        hook = TcHook(ifindex=index, attach_point=_TC_EGRESS if egress else _TC_INGRESS)
        if libbpf.bpf_tc_hook_create(byref(hook)) not in (0, -errno.EEXIST):
            raise libbpf.failure(f"{action}, which takes the modules sch_ingress and cls_bpf")
        libbpf.take_messages()
        added = TcOptions(prog_fd=fd)
        if libbpf.bpf_tc_attach(byref(hook), byref(added)):
            raise libbpf.failure(action)
        which = TcOptions(handle=added.handle, priority=added.priority)
        self._undo.append(lambda: libbpf.bpf_tc_detach(byref(hook), byref(which)))

    def _run(
        self, name: str, packet: bytes, context: bytes, repeat: int
    ) -> tuple[int, bytes, bytes, int]:
        kind = self._program_type(self._programs[name])
        options = RunOptions()
        options.repeat = repeat if repeat > 1 else 0  # some types refuse any count
        packet_out = create_string_buffer(len(packet) + _ROOM_TO_GROW)
        if packet or kind not in _RUN_WITHOUT_PACKET:
            options.data_in = packet = packet or _BLANK_PACKET
            options.data_size_in = len(packet)
            options.data_out, options.data_size_out = addressof(packet_out), len(packet_out)
        if context:
            changed = create_string_buffer(context, len(context) + _LARGEST_CONTEXT)
            options.ctx_in, options.ctx_size_in = addressof(changed), len(context)
            if kind not in _RUN_WITHOUT_CONTEXT_OUT:
                options.ctx_out, options.ctx_size_out = addressof(changed), len(changed)
        if result := self._libbpf.bpf_prog_test_run_opts(self.program_fd(name), byref(options)):
            if result == -errno.EINVAL:
                raise BpfError(
                    f"cannot run '{name}': the kernel does not take this packet, context or count"
                    f" for a program of type {kind}"
                )
            raise self._libbpf.failure(f"run '{name}', a program of type {kind}")
        packet = ctypes.string_at(packet_out, options.data_size_out)
        return options.retval, packet, context and changed.raw[: len(context)], options.duration

    def _found(self, result: int, action: str, name: str) -> bool:
        if result and result != -errno.ENOENT:
            raise self._libbpf.failure(f"{action} map '{name}'")
        return not result

    def _section(self, name: str) -> bytes:
        size = self._libbpf.bpf_map__value_size(self._maps[name])
        return self.lookup(name, bytes(4), size) or b""

    def _window(self, name: str) -> mmap.mmap | None:
        """The kernel's own memory for a section of variables, if it can be mapped for writing."""
        if name not in self._windows:
            map = self._maps[name]
            if self._libbpf.bpf_map__map_flags(map) != _MMAPABLE:
                return None
            self._windows[name] = mmap.mmap(
                self.map_fd(name), self._libbpf.bpf_map__value_size(map)
            )
            self._undo.append(self._windows[name].close)
        return self._windows[name]


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace")


def _named(handle: int, next_of: Any, name_of: Any) -> dict[str, int]:
    found = {}
    each = None
    while each := next_of(handle, each):
        found[_text(name_of(each))] = each
    return found
