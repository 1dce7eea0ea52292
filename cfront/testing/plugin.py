"""pytest's entry point. Every pytest run imports it, so it imports nothing until it is used."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator

import pytest

import cfront


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "cfront_files",
        type="args",
        help="glob patterns of the C files whose RUN lines are tests, such as *.c (default: none)",
    )
    parser.addini(
        "cfront_kernel",
        help="the vmlinuz of the `kernel` fixture; of a pattern's matches, the newest file",
    )
    parser.addini("cfront_kvm", type="bool", default=False, help="run that kernel under KVM")
    parser.addini("cfront_timeout", help="seconds that it may take to boot, or for one call")


def pytest_configure(config: pytest.Config) -> None:
    if config.getini("cfront_files"):
        config.pluginmanager.import_plugin("cfront.testing.collect")


@pytest.fixture(scope="session")
def kernel(pytestconfig: pytest.Config) -> Iterator[cfront.Guest]:
    """A `cfront.Guest` that all tests share, with the image that `cfront_kernel` names."""
    from cfront.runtime.guest.guest import TIMEOUT

    pattern = os.path.expanduser(pytestconfig.getini("cfront_kernel"))
    root = pytestconfig.rootpath
    images = [root / match for match in glob.glob(pattern, root_dir=root)] if pattern else []
    if not images:
        problem = f"no file matches {pattern}" if pattern else "it is not set"
        pytest.fail(
            f"the `kernel` fixture boots the vmlinuz that cfront_kernel names in pytest's"
            f" configuration, and {problem}",
            pytrace=False,
        )
    image = max(images, key=os.path.getmtime)
    timeout = float(pytestconfig.getini("cfront_timeout") or TIMEOUT)
    with cfront.Guest(image, kvm=pytestconfig.getini("cfront_kvm"), timeout=timeout) as guest:
        yield guest
