"""Fixtures for the whole suite, and the rule that nothing is skipped in CI."""

import os
import shutil
from pathlib import Path

import pytest
from support import kernel as guest
from support.golden import Golden
from support.interpreter import Executor
from support.tools import output_of

import cfront

pytest_plugins = ["pytester"]


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="rewrite the files under Expected/")


@pytest.fixture
def golden(request):
    return Golden(request.path.parent, request.config.getoption("--refresh"))


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """A header cache of the run's own, and the cfront under test for each process it starts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CFRONT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("PYTHONPATH", str(Path(cfront.__file__).parents[1]))
        patch.setenv("CFRONT_TRACEBACK", "1")  # so that no fault in a verifier rule is hidden
        yield


@pytest.fixture(scope="session")
def runner(request):
    """The plugin's `kernel` behind the one-call interface. Without its parts, the test skips."""
    if missing := guest.missing_parts():
        pytest.skip(f"needs {', '.join(missing)}")
    return guest.Kernel(request.getfixturevalue("kernel"))


@pytest.fixture(scope="session")
def executor(request):
    """For tests of values: `runner`, checked by an interpreter that also does without it."""
    goes_without = guest.missing_parts() and os.environ.get("CI") != "true"
    return Executor(None if goes_without else request.getfixturevalue("runner"))


@pytest.fixture(scope="session")
def old_runner():
    """A second guest, with Linux 6.1."""
    if guest.missing_parts() or (image := guest.find_image(guest.OLD)) is None:
        pytest.skip("needs a guest with Linux 6.1")
    with guest.Kernel(image) as running:
        yield running


@pytest.fixture(scope="session")
def kernel_btf(runner, tmp_path_factory):
    """The path of the guest kernel's raw BTF."""
    path = tmp_path_factory.mktemp("btf") / "vmlinux"
    path.write_bytes(runner.guest.get("/sys/kernel/btf/vmlinux"))
    return path


@pytest.fixture(scope="session")
def vmlinux_dir(kernel_btf, tmp_path_factory):
    """A folder with the guest kernel's vmlinux.h, as bpftool writes it."""
    if shutil.which("bpftool") is None:
        pytest.skip("needs bpftool")
    folder = tmp_path_factory.mktemp("include")
    header = output_of("bpftool", "btf", "dump", "file", kernel_btf, "format", "c")
    (folder / "vmlinux.h").write_bytes(header)
    return folder


def _fail_skip_in_ci(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI has every tool, so nothing may be skipped: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))
