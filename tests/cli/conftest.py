"""Runs the command line in a scratch folder."""

import io
import os
import subprocess
import sys
from typing import NamedTuple

import pytest
from support.tools import ROOT

from cfront.cli.main import run


class Result(NamedTuple):
    status: int
    output: str
    errors: str


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good.c").write_text("int answer(void) { return 6 * 7; }\n")
    (tmp_path / "bad.c").write_text("#error stop\n")
    return tmp_path


@pytest.fixture
def cfront():
    """The command, in this process."""

    def call(*argv, stdin=""):
        output, errors = io.BytesIO(), io.StringIO()
        status = run(list(argv), io.BytesIO(stdin.encode()), output, errors)
        return Result(status, output.getvalue().decode(errors="replace"), errors.getvalue())

    return call


@pytest.fixture
def spawn():
    """The command, started in a process group of its own."""

    def start(*argv, env=None, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "cfront", *argv],
            env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
            start_new_session=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )

    return start
