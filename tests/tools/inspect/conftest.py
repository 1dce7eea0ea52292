from typing import NamedTuple

import pytest

from cfront.cli.inspect import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def inspect(tmp_path, monkeypatch, capsys):
    """Runs `cfront inspect`. Arguments that are bytes become the files 0.o, 1.o and so on."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        argv, files = [], 0
        for argument in arguments:
            if isinstance(argument, bytes):
                (tmp_path / f"{files}.o").write_bytes(argument)
                argument, files = f"{files}.o", files + 1
            argv.append(argument)
        return Outcome(main(argv), *capsys.readouterr())

    return run
