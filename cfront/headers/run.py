"""What the cache knows of a *run*: a stretch of a header's text, with all that it includes.

A run was checked in full once. To use it again is to repeat its effect on the preprocessor, and to
parse its declarations only as they are needed. A stored run is plain text and numbers.

Its files are numbered from 0, the one that it starts in. Its locations are those of the compile
that recorded it; `Replay` moves them.
"""

from __future__ import annotations

import marshal
from typing import Final

from cfront.basic.fields import field_names
from cfront.headers.name_table import NameTable

# An ordinary name's value in the table starts with the sum of these, as one digit.
AT_FILE_SCOPE: Final = 1
IS_USED: Final = 2

# A token's word is its text's place in the vocabulary, then this bit, then its flags.
IS_PRAGMA: Final = 1 << 4
WORD_SHIFT: Final = 5

# A file's look-up, its digest, its first location, where it was included, and its guard.
StoredFile = tuple[int, str, int, int, str]
# The file that asks, the name, if it is angled, if it is `_next`, and if it found the system's.
StoredLookup = tuple[int, str, bool, bool, bool]
# A file, the offset reached, its guard, and each open `#if`: offset, guard, if taken, if in else.
StoredReader = tuple[int, int, str, list[tuple[int, str, bool, bool]]]


class Summary:
    """The part of a run that is always read."""

    def __init__(self) -> None:
        self.identity = ""  # runs with the same one give the same tokens

        # What it depends on
        self.used_macros: dict[str, str] = {}  # the outside macros that it reaches, described
        self.macro_history = ""  # if this digest is the same, so are all macros
        self.skimmed: list[tuple[int, int]] = []  # text of file 0 in which no word may be a macro
        self.lookups: list[StoredLookup] = []
        self.files: list[StoredFile] = []
        self.surroundings = ""  # a digest of the look-ups' results, the counter and the like

        # What it does to the preprocessor
        self.readers: list[StoredReader] = []  # the files that are open at its end
        self.counter_steps = 0
        self.once: list[int] = []  # look-ups whose files are now included only once; -1 for file 0
        self.undefined: list[str] = []
        self.defined: list[str] = []
        self.definitions = b""  # file, offset and length of each, in 32 bits

        # Its declarations
        self.eager: list[int] = []  # those that cannot wait
        self.tagged: list[int] = []  # those that have BTF tags, which the library lists
        self.macro_locs: list[int] = []  # of `used_macros`
        self.first_expansion = 0


class Run:
    """Numbers in bulk are bytes, little-endian, and are read only where needed."""

    def __init__(self, summary: Summary, names: NameTable, bulk: list[bytes]) -> None:
        self.summary: Final = summary
        # Every name that the run declares, or that the preprocessor asked about. An ordinary
        # name's value is its digit and then the declarations of it, with commas. A tag's is
        # whether it is defined, its keyword, its location, its first mention, and then the
        # declarations that shape it.
        self.names: Final = names
        self.bulk: Final = bulk
        # For each declaration, in 32 bits, a start and an end: of text to lex, or, negated, of
        # stored tokens.
        self.spans: Final = bulk[0]
        self.vocabulary: Final = bulk[1]  # the texts of tokens and names of macros, marshalled
        self.token_words: Final = bulk[2]  # 32 bits
        self.token_locs: Final = bulk[3]  # 64 bits
        self.expansion_words: Final = bulk[4]  # 32 bits: the macro's place in the vocabulary
        self.expansion_sites: Final = bulk[5]  # 64 bits
        self.size: Final = len(self.spans) // 8


def to_parts(run: Run) -> list[bytes]:
    summary = {name: getattr(run.summary, name) for name in field_names(run.summary)}
    return [marshal.dumps(summary), run.names.lines, run.names.slots, *run.bulk]


def from_parts(parts: list[bytes]) -> Run:
    summary = Summary()
    for name, value in marshal.loads(parts[0]).items():
        setattr(summary, name, value)
    return Run(summary, NameTable(parts[1], parts[2]), parts[3:])
