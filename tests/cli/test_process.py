"""The command as a process: parallel inputs, signals, pipes and locales."""

import contextlib
import os
import signal
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX processes")


def assert_nothing_is_left_of(process):
    """A worker that was forked in the instant of the signal ends by itself, just afterwards."""
    with pytest.raises(ProcessLookupError):
        for _ in range(500):
            os.killpg(process.pid, 0)
            time.sleep(0.02)


def test_parallel_inputs_give_what_serial_ones_do(spawn, cfront):
    names = [f"{number}.c" for number in range(5)]
    for number, name in enumerate(names):
        Path(name).write_text(f"#warning {number}\nint f(void) {{ return {number}; }}\n")
    serial = cfront("-c", "bad.c", *names)
    objects = {path: path.read_bytes() for path in Path().glob("*.o")}
    for path in objects:
        path.unlink()
    process = spawn("-c", "-j3", "bad.c", *names)
    assert process.communicate() == (b"", serial.errors.encode())
    assert process.returncode == 1
    assert len(objects) == 5
    assert {path: path.read_bytes() for path in Path().glob("*.o")} == objects


@pytest.mark.parametrize("others", [[], ["good.c"]])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_traceback_output_or_child(spawn, number, others):
    os.mkfifo("slow.c")
    Path("slow.o").write_text("old")
    process = spawn(
        "-c", "slow.c", *others, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    with open("slow.c", "w"):  # returns once the compile is reading it
        process.send_signal(number)
        assert process.communicate() == (b"", b"")
    assert process.returncode == -number
    assert not Path("slow.o").exists()
    assert_nothing_is_left_of(process)


def test_a_signal_before_the_flags_are_read_leaves_no_stale_output(spawn):
    os.mkfifo("flags")
    Path("good.o").write_text("old")
    process = spawn(
        "-c", "good.c", "@flags", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    with open("flags", "w"):
        process.send_signal(signal.SIGINT)
    assert process.communicate() == (b"", b"")
    assert process.returncode == -signal.SIGINT
    assert not Path("good.o").exists()
    assert_nothing_is_left_of(process)


def test_the_file_on_standard_input_is_not_overwritten(spawn):
    source = Path("good.c").rename("source")
    before = source.read_bytes()
    with source.open() as stdin:
        _, errors = spawn("-c", "-", "-o", "source", stdin=stdin).communicate()
    assert errors == b"cfront: error: output file 'source' is also an input\n"
    assert source.read_bytes() == before


def test_a_closed_pipe_ends_it_quietly(spawn):
    reading, writing = os.pipe()
    os.close(reading)
    process = spawn("-E", "good.c", stdout=writing)
    os.close(writing)
    assert process.communicate() == (None, b"")


def test_any_locale(spawn):
    Path("ü.h").write_text("")
    Path("é.c").write_text('#include "ü.h"\n#error é\n', encoding="utf-8")
    environment = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    _, errors = spawn("-E", "é.c", env=environment).communicate()
    assert errors.startswith("é.c:2:2: error: é\n".encode())


def test_a_terminal_gets_progress_and_color(spawn):
    import pty

    ours, theirs = pty.openpty()
    process = spawn("-E", "good.c", "bad.c", stderr=theirs, env={"TERM": "xterm", "NO_COLOR": ""})
    process.communicate()
    os.close(theirs)
    shown = b""
    # A terminal hands its text over in pieces, and ends it with an error.
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while piece := terminal.read(4096):
            shown += piece
    assert b"[2/2] bad.c" in shown
    assert b"\x1b[0;1;31merror" in shown
