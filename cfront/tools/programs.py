"""The forms in which the library takes a program: a file's path, an object's bytes, or a unit."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, Unpack

import cfront
from cfront.elf.contents import read_bytes
from cfront.elf.errors import ElfError

if TYPE_CHECKING:
    from cfront.api.entry import Settings

AnyPath = str | os.PathLike[str]


class Built(NamedTuple):
    """The contents of an ELF or BTF file, and the unit that they were compiled from, if any."""

    name: str
    data: bytes
    unit: cfront.Unit | None = None


Program: TypeAlias = "AnyPath | bytes | cfront.Unit | Built"


def is_c_source(path: str) -> bool:
    return path.endswith((".c", ".h", ".i"))


def build(program: Program, **settings: Unpack[Settings]) -> Built:
    """Reads a file, or compiles it with `settings` if it is C. Raises ElfError or CompileError."""
    if isinstance(program, Built):
        return program
    if isinstance(program, bytes):
        return Built("<bytes>", program)
    if isinstance(program, str | os.PathLike):
        name = os.fspath(program)
        if not is_c_source(name):
            if ";" in name and not os.path.exists(name):
                raise TypeError("a string names a file here; for C text, pass cfront.compile(text)")
            return Built(name, read_bytes(name))
        try:
            program = cfront.compile(Path(name), **settings)
        except OSError as error:
            raise ElfError(name, error.strerror or str(error)) from error
    if not isinstance(program, cfront.Unit):
        raise TypeError(f"expected a path, bytes or a unit, not {type(program).__name__}")
    return Built(program.name, program.object, program)
