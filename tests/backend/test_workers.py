"""LLVM's processes never end, hang or outlive their caller."""

import os
import select
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.backend import RETURNS_SEVEN, build, run_backend
from support.tools import ROOT, needs

import cfront
from cfront.backend import process
from cfront.backend.client import Backend
from cfront.backend.errors import InternalError

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    needs("pgrep"),
]

ABORTS = (
    "define i64 @f(i64 %x) {\n %y = call i64 @llvm.bpf.btf.type.id(i32 0, i64 0)\n ret i64 %y\n}"
)
# LLVM reads the source of a function that has debug information: a pipe makes it wait for ever.
WAITS_FOR_SOURCE = """
define void @f() !dbg !3 {{
  ret void, !dbg !DILocation(line: 1, scope: !3)
}}
!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "{path}", directory: "")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !DISubroutineType(types: !{{null}}),
                            unit: !0, spFlags: DISPFlagDefinition)
"""


@pytest.fixture
def backend():
    pool = Backend()
    yield pool
    pool.close()


def start_host(script, *arguments):
    environment = {**os.environ, "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'tests'}"}
    return subprocess.Popen(
        [sys.executable, "-c", script, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        text=True,
    )


def descendants(pid):
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    return [each for child in map(int, found) for each in (child, *descendants(child))]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def returns(number):
    return RETURNS_SEVEN.replace("7", str(number))


def test_one_worker_serves_many_jobs(backend):
    before = set(descendants(os.getpid()))
    backend.prepare()
    backend.prepare()
    for number in range(3):
        assert f"w0 = {number}".encode() in build(returns(number), "assembly", backend=backend)
    wait_until(lambda: len(set(descendants(os.getpid())) - before) == 1)
    backend.close()
    assert set(descendants(os.getpid())) <= before


def test_threads_get_their_own_results(backend):
    with ThreadPoolExecutor(3) as pool:
        texts = list(pool.map(lambda n: build(returns(n), "ir", backend=backend), range(12)))
    assert all(f"ret i32 {n}\n".encode() in text for n, text in enumerate(texts))


@pytest.mark.parametrize(
    ("ir", "cause", "detail"),
    [
        ("define nonsense", "does not accept", "expected type"),
        ("define i32 @f() {\n %a = add i32 %a, 1\n ret i32 %a\n}", "does not accept", "own value"),
        (ABORTS, "signal", "Cannot select"),
    ],
)
def test_failure_of_llvm_is_an_internal_error_and_the_next_job_runs(backend, ir, cause, detail):
    with pytest.raises(InternalError, match=cause) as raised:
        run_backend(ir, backend=backend)
    assert detail in raised.value.detail
    assert build(RETURNS_SEVEN, backend=backend).startswith(b"\x7fELF")


def test_killed_worker_is_replaced(backend):
    before = set(descendants(os.getpid()))
    expected = build(RETURNS_SEVEN, backend=backend)
    wait_until(lambda: len(set(descendants(os.getpid())) - before) == 1)
    (worker,) = set(descendants(os.getpid())) - before
    os.kill(worker, signal.SIGKILL)
    assert build(RETURNS_SEVEN, backend=backend) == expected


def test_worker_that_cannot_start_is_an_internal_error(backend, monkeypatch):
    monkeypatch.setattr(process, "_BOOTSTRAP", "import no_such_module")
    with pytest.raises(InternalError) as raised:
        run_backend(RETURNS_SEVEN * 10_000, backend=backend)
    assert "no_such_module" in raised.value.detail


def test_without_fork_each_job_has_a_worker(backend, monkeypatch):
    monkeypatch.setattr(process, "CAN_FORK", False)
    monkeypatch.setattr(
        process, "_BOOTSTRAP", "import os, posix; del os.fork, posix.fork; " + process._BOOTSTRAP
    )
    backend.adopt(process.Worker.fork(True))
    assert build(RETURNS_SEVEN, backend=backend) == build(RETURNS_SEVEN, backend=backend)
    _, [error] = run_backend("define void @f(...) {\n ret void\n}", backend=backend)
    assert "variadic" in error.message


def test_options_and_long_logs_do_not_reach_the_next_job(backend, capsys):
    ir = "".join(RETURNS_SEVEN.replace("seven", f"f{number}") for number in range(10))
    expected = build(ir, backend=backend)
    assert build(ir, backend=backend, llvm_arguments=["-print-after-all"]) == expected
    assert len(capsys.readouterr().err) > 1 << 16
    build(ir, backend=backend, llvm_arguments=["-bpf-expand-memcpy-in-order"])
    assert capsys.readouterr().err == ""


def test_forked_worker_is_reused_and_a_forked_host_gets_its_own():
    host = start_host("""
import os, sys
from cfront.backend.process import Worker
assert not {"re", "typing", "ctypes", "subprocess"} & set(sys.modules) - set(sys.argv)
worker = Worker.fork(True)
from support.backend import RETURNS_SEVEN, build, default_backend
default_backend().adopt(worker)
expected = build(RETURNS_SEVEN)
if os.fork() == 0:
    sys.exit(worker.is_usable or build(RETURNS_SEVEN) != expected)
print(os.wait()[1], build(RETURNS_SEVEN) == expected, worker.is_usable, "llvmlite" in sys.modules)
""", *start_host("import sys; print(*sys.modules)").communicate()[0].split())  # fmt: skip
    assert host.communicate()[0] == "0 True True False\n"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_busy_worker_ends_with_its_host(tmp_path, ending):
    fifo = tmp_path / "source.c"
    os.mkfifo(fifo)
    script = """
import signal, sys
from support.backend import build
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    build(sys.argv[1])
except KeyboardInterrupt:
    pass
"""
    host = start_host(script, WAITS_FOR_SOURCE.format(path=fifo))
    with open(fifo, "wb"):  # returns once LLVM has opened it too
        workers = descendants(host.pid)
        assert len(workers) == 2
        assert not select.select([host.stdout], [], [], 0)[0]
        host.send_signal(ending)
        assert host.communicate()[0] == ""
        wait_until(lambda: not any(map(is_alive, workers)))


def test_a_worker_for_one_request_ends_with_its_host(tmp_path):
    fifo = tmp_path / "source.c"
    os.mkfifo(fifo)
    script = """
import sys
from cfront.backend.process import Worker
worker = Worker.fork(is_lasting=False)
from support.backend import build, default_backend
default_backend().adopt(worker)
build(sys.argv[1])
"""
    host = start_host(script, WAITS_FOR_SOURCE.format(path=fifo))
    with open(fifo, "wb"):
        (worker,) = descendants(host.pid)
        host.kill()
        host.communicate()
        wait_until(lambda: not is_alive(worker))


def test_timeout_ends_the_worker(backend, tmp_path):
    fifo = tmp_path / "source.c"
    os.mkfifo(fifo)
    before = set(descendants(os.getpid()))
    with pytest.raises(TimeoutError, match="did not finish"):
        run_backend(WAITS_FOR_SOURCE.format(path=fifo), backend=backend, timeout=0.3)
    assert set(descendants(os.getpid())) <= before
    assert build(RETURNS_SEVEN, backend=backend, timeout=60).startswith(b"\x7fELF")


def test_a_unit_that_timed_out_does_not_claim_an_error():
    unit = cfront.compile("int f(void) { return 7; }", timeout=0)
    for _ in range(2):
        with pytest.raises(TimeoutError):
            _ = unit.object
    assert unit.diagnostics == []


def test_files_that_took_the_pipes_numbers_are_left_alone(tmp_path):
    script = """
import os, sys, cfront
expected = cfront.compile("int f(void) { return 7; }").object
os.closerange(3, 64)
files = [open(f"{sys.argv[1]}/{number}", "wb") for number in range(8)]
print(cfront.compile("int f(void) { return 7; }").object == expected)
print([os.fstat(file.fileno()).st_size for file in files] == [0] * 8)
"""
    assert start_host(script, tmp_path).communicate()[0] == "True\nTrue\n"


def test_the_command_counts_llvm_s_time_as_its_own(tmp_path):
    (tmp_path / "a.c").write_text("int f(void) { return 7; }")
    script = """
import os, resource, sys
from cfront.cli.main import main
def leave(status, leave=os._exit, command=os.getpid()):
    if os.getpid() == command:
        print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt > 1000, flush=True)
    leave(status)
os._exit = leave
main()
"""
    host = start_host(script, "-c", tmp_path / "a.c", "-o", tmp_path / "a.o")
    assert host.communicate()[0] == "0 True\n"


def test_source_named_stdin_does_not_read_the_worker_s_input():
    assert b".BTF.ext" in build(WAITS_FOR_SOURCE.format(path="/dev/stdin"))
