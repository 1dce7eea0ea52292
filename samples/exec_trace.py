"""Prints every program that starts on this machine. Run it as root, with libbpf 1 installed."""

import os
from contextlib import suppress
from pathlib import Path

import cfront

SOURCE = Path(__file__).with_name("exec_trace.bpf.c")
FLAGS = ["--kernel-btf=/sys/kernel/btf/vmlinux"]

with cfront.load(SOURCE, flags=FLAGS) as bpf, suppress(KeyboardInterrupt):
    bpf.attach()
    for event in bpf.maps["events"].records("struct event"):
        parent, path = os.fsdecode(event.parent_name), os.fsdecode(event.path)
        print(f"{parent!r} ({event.parent_pid}) started {path!r} ({event.pid})", flush=True)
