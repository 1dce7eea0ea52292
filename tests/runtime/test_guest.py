"""A guest's files and commands, and how it fails."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.kernel import OLD, find_image

import cfront


def processes_with(image):
    """QEMU and its supervisor have the image on their command lines."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] if os.fsencode(image) in path.read_bytes().split(b"\0") else []
        except OSError:  # it has just ended
            continue
    return found


@pytest.fixture
def image(old_runner, tmp_path):
    """The older kernel, under a name that only this test's processes have."""
    (tmp_path / "vmlinuz").symlink_to(find_image(OLD))
    return tmp_path / "vmlinuz"


def test_files_larger_than_the_shared_memory(guest):
    data = os.urandom(1 << 20) * 5
    guest.put("new/folder/file", data)
    assert guest.get("/new/folder/file") == data
    guest.put("new/folder/file", b"")
    with pytest.raises(cfront.BpfError, match="No such file"):
        guest.get("/absent")


def test_commands_come_from_this_machine_with_their_libraries(guest):
    assert guest.run("/usr/bin/tac", input=b"1\n2\n").stdout == b"2\n1\n"
    assert guest.run("/usr/bin/uname", "-r").stdout.decode().strip() == guest.release
    assert guest.run("false", check=False).returncode == 1
    with pytest.raises(subprocess.CalledProcessError) as caught:
        guest.run("ls", "/absent")
    assert b"No such file" in caught.value.stderr
    with pytest.raises(cfront.BpfError, match="cannot find 'absent-program'"):
        guest.run("absent-program")


def test_capabilities_hold_for_one_object(guest, tour):
    with pytest.raises(cfront.BpfError, match="may not load"):
        guest.load(tour, programs=["on_exec"], capabilities=["bpf", "net_admin"])
    guest.load(tour, programs=["landing"], capabilities=["bpf", "net_admin"]).close()
    guest.load(tour, programs=["on_exec"]).close()


def test_it_outlives_a_crash_of_the_loader(runner, tour):
    with runner.guest.load(tour, programs=["landing"]) as before:
        with pytest.raises(cfront.BpfError, match="libbpf crashed"):
            runner.shell("kill -SEGV $PPID")
        with pytest.raises(cfront.BpfError, match="lost when libbpf crashed"):
            before.programs["landing"].run()
    assert runner.run(tour.object, "landing", only="landing") == 2


def test_a_boot_that_takes_too_long(image):
    with pytest.raises(cfront.GuestError, match=r"did not boot within 0\.1 s"):
        cfront.Guest(image, timeout=0.1)
    assert processes_with(image) == []


def test_two_cpus_and_then_a_panic(image, tour):
    with cfront.Guest(image, cpus=2) as guest, guest.load(tour, programs=["count"]) as bpf:
        bpf.maps["per_cpu"][0] = [10, 20]
        bpf.programs["count"].run()
        assert bpf.maps["per_cpu"][0] in ([11, 20], [10, 21])
        assert len(processes_with(image)) == 2
        with pytest.raises(cfront.GuestError, match=r"(?s)died before.*Kernel panic"):
            guest.run("tee", "/proc/sysrq-trigger", input=b"c")
        assert processes_with(image) == []
        with pytest.raises(cfront.GuestError, match="has been stopped"):
            guest.get("/init")


def test_qemu_ends_with_a_process_that_is_killed(image):
    script = f"import cfront; cfront.Guest({str(image)!r})"
    with subprocess.Popen([sys.executable, "-c", script]) as owner:
        while len(processes_with(image)) < 2 and owner.poll() is None:
            time.sleep(0.05)
        owner.kill()
    assert owner.returncode == -9
    end = time.monotonic() + 30
    while processes_with(image) and time.monotonic() < end:
        time.sleep(0.05)
    assert processes_with(image) == []


def test_images_that_cannot_boot(guest, tmp_path):
    with pytest.raises(cfront.GuestError, match=r"cannot read the kernel image.*No such file"):
        cfront.Guest(tmp_path / "absent")
    (tmp_path / "text").write_text("no kernel\n" * 1000)
    with pytest.raises(cfront.GuestError, match=r"(?s)died before it could boot.*qemu"):
        cfront.Guest(tmp_path / "text")


def test_it_outlives_wrong_arguments(guest, tour):
    with guest.load(tour, programs=["landing"]) as bpf:
        for mistake in (
            lambda: bpf.programs["landing"].run(repeat=1e3),
            lambda: guest.run("true", input="text"),
            lambda: guest.run("true", input=Path("file")),
            guest.run,
        ):
            with pytest.raises((cfront.BpfError, TypeError)):
                mistake()
            assert bpf.programs["landing"].run().value == 2
    guest.put(Path("/tmp/file"), b"x")
    assert guest.get(Path("/tmp/file")) == b"x"


@pytest.mark.parametrize("seconds", [-1, float("inf"), float("nan")])
def test_a_timeout_that_would_never_end(image, seconds):
    with pytest.raises(cfront.BpfError, match="timeout must be"):
        cfront.Guest(image, timeout=seconds)
