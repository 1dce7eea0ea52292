from pathlib import Path

import pytest

import cfront

INPUTS = Path(__file__).with_name("Inputs")


@pytest.fixture(scope="session")
def guest(runner):
    return runner.guest


@pytest.fixture(scope="session")
def tour():
    """A unit with a map, variable or program of each sort."""
    return cfront.compile(INPUTS / "tour.c")
