"""Prints every program that starts on this machine. Run it as root, with libbpf 1 installed.

It compiles exec_trace.bpf.c against the running kernel's types, checks it, loads it through libbpf
and decodes its events with a class that the compiler made from `struct event`.
"""

import ctypes
import os
import platform
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import cfront

KERNEL_BTF = Path("/sys/kernel/btf/vmlinux")
SOURCE = Path(__file__).with_name("exec_trace.bpf.c")
ARCHITECTURES = {"x86_64": "x86", "aarch64": "arm64"}  # as libbpf's bpf_tracing.h names them

Handler = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)


def build(btf: Path = KERNEL_BTF) -> cfront.Unit:
    machine = ARCHITECTURES.get(platform.machine(), platform.machine())
    unit = cfront.compile(
        SOURCE, defines={f"__TARGET_ARCH_{machine}": 1}, flags=[f"--kernel-btf={btf}"]
    )
    report = cfront.check(unit, btf)
    if not report.ok:
        sys.exit("\n".join(problem.message for problem in report.problems))
    return unit


def describe(unit: cfront.Unit, record: bytes) -> str:
    event = unit.ctypes("struct event").from_buffer_copy(record)
    parent, path = os.fsdecode(event.parent_name), os.fsdecode(event.path)
    return f"{parent!r} ({event.parent_pid}) started {path!r} ({event.pid})"


def trace(elf: bytes, on_record: Callable[[bytes], None]) -> None:
    """Loads and attaches the program, and hands over its events until the process ends."""
    libbpf = ctypes.CDLL("libbpf.so.1", use_errno=True)

    def call(name: str, result: Any, *arguments: object) -> Any:
        function = libbpf[name]
        function.restype = result
        value = function(*arguments)
        if value is None or value < 0:  # a null pointer, or an error number
            raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
        return result(value)

    def receive(context: int, data: int, size: int) -> int:
        on_record(ctypes.string_at(data, size))
        return 0

    pointer, number, handler = ctypes.c_void_p, ctypes.c_int, Handler(receive)
    loaded = call("bpf_object__open_mem", pointer, elf, ctypes.c_size_t(len(elf)), None)
    call("bpf_object__load", number, loaded)
    program = call("bpf_object__find_program_by_name", pointer, loaded, b"on_exec")
    call("bpf_program__attach", pointer, program)
    events = call("bpf_object__find_map_fd_by_name", number, loaded, b"events")
    ring = call("ring_buffer__new", pointer, events, handler, None, None)
    while True:
        with suppress(InterruptedError):
            call("ring_buffer__poll", number, ring, -1)


if __name__ == "__main__":
    tracer = build()
    with suppress(KeyboardInterrupt):
        trace(tracer.object, lambda record: print(describe(tracer, record), flush=True))
