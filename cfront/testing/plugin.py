"""pytest's entry point. Every pytest run imports it, so it imports nothing until switched on."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "cfront_files",
        type="args",
        help="glob patterns of the C files whose RUN lines are tests, such as *.c (default: none)",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getini("cfront_files"):
        config.pluginmanager.import_plugin("cfront.testing.collect")
