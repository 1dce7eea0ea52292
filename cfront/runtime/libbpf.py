"""The part of libbpf 1.x that cfront calls, as ctypes declarations."""

from __future__ import annotations

import ctypes
import os
from _thread import _local
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p

from cfront.runtime.errors import BpfError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LIBC = ctypes.CDLL(None, use_errno=True)

_CODES = {
    "v": None,
    "b": c_bool,
    "i": c_int,
    "u": c_uint32,
    "q": c_uint64,
    "z": c_size_t,
    "p": c_void_p,
    "s": c_char_p,
}
# The result, and after the colon the parameters.
_PROTOTYPES = {
    "bpf_link__destroy": "i:p",
    "bpf_link_create": "i:iiip",
    "bpf_map__attach_struct_ops": "p:p",
    "bpf_map__btf_key_type_id": "u:p",
    "bpf_map__btf_value_type_id": "u:p",
    "bpf_map__fd": "i:p",
    "bpf_map__initial_value": "p:pp",
    "bpf_map__is_internal": "b:p",
    "bpf_map__key_size": "u:p",
    "bpf_map__map_flags": "u:p",
    "bpf_map__max_entries": "u:p",
    "bpf_map__name": "s:p",
    "bpf_map__set_max_entries": "i:pu",
    "bpf_map__type": "i:p",
    "bpf_map__value_size": "u:p",
    "bpf_map_delete_elem": "i:ip",
    "bpf_map_get_next_key": "i:ipp",
    "bpf_map_lookup_elem": "i:ipp",
    "bpf_map_update_elem": "i:ippq",
    "bpf_object__btf": "p:p",
    "bpf_object__close": "v:p",
    "bpf_object__load": "i:p",
    "bpf_object__next_map": "p:pp",
    "bpf_object__next_program": "p:pp",
    "bpf_object__open_mem": "p:pzp",
    "bpf_prog_test_run_opts": "i:ip",
    "bpf_program__attach": "p:p",
    "bpf_program__fd": "i:p",
    "bpf_program__name": "s:p",
    "bpf_program__section_name": "s:p",
    "bpf_program__set_autoload": "i:pb",
    "bpf_program__set_log_buf": "i:ppz",
    "bpf_program__set_log_level": "i:pu",
    "bpf_program__type": "i:p",
    "bpf_tc_attach": "i:pp",
    "bpf_tc_detach": "i:pp",
    "bpf_tc_hook_create": "i:p",
    "btf__raw_data": "p:pp",
    "libbpf_bpf_map_type_str": "s:i",
    "libbpf_bpf_prog_type_str": "s:i",
    "libbpf_num_possible_cpus": "i:",
    "libbpf_set_print": "p:p",
    "perf_buffer__consume": "i:p",
    "perf_buffer__epoll_fd": "i:p",
    "perf_buffer__free": "v:p",
    "perf_buffer__new": "p:izpppp",
}
_DEBUG = 2  # of enum libbpf_print_level
_Printer = ctypes.CFUNCTYPE(c_int, c_int, c_void_p, c_void_p)


class Options(ctypes.Structure):
    """libbpf's option records start with their own size, so any 1.x reads a prefix of one."""

    def __init__(self, **members: object) -> None:
        super().__init__(ctypes.sizeof(self), **members)


def _members(**codes: str) -> list[tuple[str, Any]]:
    return [("sz", c_size_t), *[(name, _CODES[code]) for name, code in codes.items()]]


class OpenOptions(Options):
    _fields_ = _members(
        object_name="s", relaxed_maps="b", pin_root_path="s", unused="u", kconfig="s",
        btf_custom_path="s",
    )  # fmt: skip


class RunOptions(Options):
    _fields_ = _members(
        data_in="s", data_out="p", data_size_in="u", data_size_out="u", ctx_in="p", ctx_out="p",
        ctx_size_in="u", ctx_size_out="u", retval="i", repeat="i", duration="u",
    )  # fmt: skip


class TcHook(Options):
    _fields_ = _members(ifindex="i", attach_point="i", parent="u")


class TcOptions(Options):
    _fields_ = _members(prog_fd="i", flags="u", prog_id="u", handle="u", priority="u")


class Libbpf:
    """A loaded libbpf. Its functions are attributes, and what it prints is kept for each thread."""

    def __init__(self, name: str) -> None:
        remedy = "install libbpf 1.0 or later (Debian's libbpf1), or name it in CFRONT_LIBBPF"
        try:
            self._library = ctypes.CDLL(name, use_errno=True)
        except OSError as error:
            raise BpfError(f"cannot load libbpf ({error}): {remedy}") from None
        if not hasattr(self._library, "libbpf_bpf_map_type_str"):  # new in 1.0
            raise BpfError(f"{name} is not libbpf 1.x: {remedy}")
        self._thread = _local()
        self._printer = _Printer(self._print)
        self.libbpf_set_print(self._printer)

    def __getattr__(self, name: str) -> Any:
        result, _, parameters = _PROTOTYPES[name].partition(":")
        function = self._library[name]
        function.restype = _CODES[result]
        function.argtypes = [_CODES[code] for code in parameters]  # type: ignore[misc]
        setattr(self, name, function)
        return function

    def path(self) -> str:
        """The file that the dynamic linker chose."""
        found = (c_char_p * 4)()  # a Dl_info, which starts with the file's name
        LIBC.dladdr(self.libbpf_set_print, found)
        return os.path.abspath(os.fsdecode(found[0] or b""))

    def has_messages(self) -> bool:
        return "messages" in vars(self._thread)

    def take_messages(self) -> str:
        """What libbpf has printed in this thread since the last call."""
        return "".join(vars(self._thread).pop("messages", ()))

    def failure(self, action: str) -> BpfError:
        """The error for the call that has just failed, in libbpf's words if it had any."""
        number = ctypes.get_errno()
        said = self.take_messages().splitlines()
        reason = said[0].removeprefix("libbpf: ") if said else describe_errno(number)
        return BpfError(f"cannot {action}: {reason}")

    def _print(self, level: int, format: int, arguments: int) -> int:
        if level < _DEBUG:
            text = c_char_p()
            if LIBC.vasprintf(ctypes.byref(text), c_void_p(format), c_void_p(arguments)) >= 0:
                message = (text.value or b"").decode(errors="replace")
                vars(self._thread).setdefault("messages", []).append(message)
                LIBC.free(text)
        return 0


def memory_file() -> int:
    """A descriptor for a new file in memory. conda's Pythons have no `os.memfd_create`."""
    close_on_exec = 1
    fd: int = LIBC.memfd_create(b"cfront", close_on_exec)
    if fd < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return fd


def describe_errno(number: int) -> str:
    kernels_own_enotsupp = 524
    return "Operation not supported" if number == kernels_own_enotsupp else os.strerror(number)


_loaded: dict[str, Libbpf] = {}


def find_libbpf(name: str | os.PathLike[str] | None = None) -> Libbpf:
    """The library that is named here, or else in CFRONT_LIBBPF, or else the system's."""
    name = os.fspath(name or os.environ.get("CFRONT_LIBBPF") or "libbpf.so.1")
    if name not in _loaded:
        _loaded[name] = Libbpf(name)
    return _loaded[name]


class InterruptsHeld:
    """Delays Ctrl-C while libbpf may call back: ctypes drops what a callback raises."""

    _BLOCK, _SET_MASK = 0, 2
    _Signals = ctypes.c_ulong * 32  # at least a sigset_t
    _INTERRUPT = _Signals(0b10)

    def __enter__(self) -> None:
        self._before = self._Signals()
        LIBC.pthread_sigmask(self._BLOCK, self._INTERRUPT, self._before)

    def __exit__(self, *problem: object) -> None:
        LIBC.pthread_sigmask(self._SET_MASK, self._before, None)
