"""A program to check: its object, and what only its source knows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cfront.ast.facts import Frozen
from cfront.basic.paths import absolute_path
from cfront.basic.source import Position
from cfront.tools.check import declarations
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.check.declarations import Parameter
from cfront.tools.programs import Built
from cfront.tools.subject import Subject


class Input(NamedTuple):
    name: str
    data: bytes
    frozen: Sequence[Frozen] = ()  # the constants that hold a kernel type's local layout
    assumptions: Sequence[Frozen] = ()  # as `Unit.assumptions` gives them
    parameters: Mapping[str, list[Parameter]] | None = None  # of each `BPF_PROG`

    @classmethod
    def of(cls, built: Built) -> "Input":
        name, data, unit = built
        if unit is None:
            return cls(name, data)
        symbols = Subject(data, name).required_elf().symbols
        functions = [symbol.name for symbol in symbols if symbol.type == "FUNC"]
        parameters = {function: declarations.in_unit(unit, function) for function in functions}
        frozen, assumptions = (
            list(map(_with_absolute_path, each)) for each in (unit.frozen, unit.assumptions)
        )
        return cls(name, data, frozen, assumptions, parameters)

    def read(self) -> BpfObject:
        """Raises ElfError or BtfError."""
        return BpfObject(self.data, self.name, self.parameters)


def _with_absolute_path(constant: Frozen) -> Frozen:
    """The object's line records have absolute paths, and one file should have one name."""
    place = constant.location
    position = Position(absolute_path(place.file), place.line, place.column)
    return Frozen(position, constant.kind, constant.root, constant.member, constant.value)
