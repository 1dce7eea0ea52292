"""The result of a check, as plain records. docs/check.md describes each field."""

from typing import Any, Final, NamedTuple

from cfront.tools.output import to_json

SAME: Final = "same"
MOVED: Final = "moved"
RESIZED: Final = "resized"
MISSING: Final = "missing"
GUARDED: Final = "guarded"  # missing, but the program does not get there
REFUSED: Final = "refused"  # by libbpf, whatever guards there are
UNCHECKED: Final = "unchecked"  # BTF cannot tell, or the target could not be read
STATUSES: Final = (SAME, MOVED, RESIZED, GUARDED, MISSING, REFUSED, UNCHECKED)

ERROR: Final = "error"
WARNING: Final = "warning"


class Location(NamedTuple):
    file: str
    line: int = 0
    column: int = 0
    function: str = ""
    text: str = ""  # the source line, where the object has it


class Extent(NamedTuple):
    """What is known of a member, type or enumerator on one side. Bits are given for bit-fields."""

    offset: int | None = None
    size: int | None = None
    bit_offset: int | None = None
    bit_size: int | None = None
    value: int | None = None


class Result(NamedTuple):
    """How one access fares on one target."""

    status: str
    layout: Extent | None = None
    severity: str | None = None  # of its Problem, if it has one
    reason: str | None = None  # why it is unchecked


class Access(NamedTuple):
    """One thing that a program needs of the kernel. `results` has an entry for each target."""

    input: str
    kind: str
    name: str
    location: Location
    relocations: list[str]
    local: Extent | None
    results: list[Result]


class Problem(NamedTuple):
    severity: str
    message: str
    location: Location
    program: str  # one that gets there, where that matters
    targets: list[str]


class Target(NamedTuple):
    name: str
    path: str
    modules: int
    version: str | None
    error: str | None  # why it could not be read
    ok: bool


class Report(NamedTuple):
    """As a string it is what `cfront check` prints."""

    ok: bool
    targets: list[Target]
    accesses: list[Access]
    problems: list[Problem]

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints, as dictionaries and lists."""
        return {name: to_json(value) for name, value in self._asdict().items()}

    def __str__(self) -> str:
        from cfront.tools.check import text

        return "\n".join([*text.table_lines(self), *text.problem_lines(self), text.summary(self)])
