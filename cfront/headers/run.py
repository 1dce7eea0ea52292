"""What the cache knows of one run of a header: its text from one `#include` to the next.

A run was checked in full once. To use it again is to repeat its effect on the preprocessor, and to
parse its declarations only as they are needed. A stored run is plain text and numbers.

Its locations are local: 1 and up are the file's text, and after that come the definitions of
`used_macros`, end to end. Expansions are numbered from 1.
"""

from __future__ import annotations

from array import array
from typing import Final

from cfront.basic.source import decode, encode
from cfront.headers.name_table import NameTable

# In the name table, before a tag; it cannot start an ordinary name.
TAG_MARK: Final = b"."

_SEPARATOR: Final = "\0"


def tag_key(name: str) -> bytes:
    return TAG_MARK + encode(name)


class Run:
    def __init__(self, names: NameTable) -> None:
        # Every word that the run mentions. An ordinary name's value lists the declarations of it;
        # a tag's is its keyword, location, first mention, and then the declarations that shape it.
        self.names: Final = names

        # What it depends on
        self.used_macros: list[str] = []  # name and description of each outside macro it reaches
        self.surroundings = ""  # such as the file's name or the counter, if it mentions those
        self.ignored_warnings: list[str] = []  # that were off, and must be off still

        # What it does to the preprocessor
        self.end = 0
        self.counter_steps = 0
        self.includes_once = False
        self.guard = ""
        self.conditionals: list[str] = []
        self.changed_macros: list[str] = []
        self.macro_spans = array("q")  # offset and length of each, or zeros for `#undef`

        # Its declarations
        self.digest = ""  # of their tokens
        # For each, a start and an end: of text to lex, or, negated, in `token_numbers`.
        self.spans = array("q")
        self.eager = array("q")  # the declarations that cannot wait
        self.token_numbers = array("q")  # location, flags, and where the text ends in `token_text`
        self.token_text = ""
        self.expansion_names: list[str] = []
        self.expansion_sites = array("q")


def to_bytes(run: Run) -> bytes:
    texts = [
        run.used_macros,
        run.ignored_warnings,
        run.conditionals,
        run.changed_macros,
        run.expansion_names,
        [run.surroundings, run.guard, run.digest],
    ]
    numbers = [
        run.names.starts,
        run.macro_spans,
        run.spans,
        run.eager,
        run.token_numbers,
        run.expansion_sites,
        array("q", [run.end, run.counter_steps, run.includes_once]),
    ]
    parts = [run.names.lines, encode(run.token_text)]
    parts += [encode("".join([text + _SEPARATOR for text in listed])) for listed in texts]
    parts += [listed.tobytes() for listed in numbers]
    return join_parts(parts)


def from_bytes(data: bytes) -> Run:
    parts = split_parts(data)
    texts = [decode(part).split(_SEPARATOR)[:-1] for part in parts[2:8]]
    numbers = [array("q", part) for part in parts[8:]]
    run = Run(NameTable(parts[0], numbers[0]))
    run.token_text = decode(parts[1])
    run.used_macros, run.ignored_warnings, run.conditionals = texts[:3]
    run.changed_macros, run.expansion_names = texts[3:5]
    run.surroundings, run.guard, run.digest = texts[5]
    run.macro_spans, run.spans, run.eager, run.token_numbers, run.expansion_sites = numbers[1:6]
    run.end, run.counter_steps, once = numbers[6]
    run.includes_once = bool(once)
    return run


def join_parts(parts: list[bytes]) -> bytes:
    return b"".join([len(part).to_bytes(4, "little") + part for part in parts])


def split_parts(data: bytes, offset: int = 0) -> list[bytes]:
    parts: list[bytes] = []
    while offset < len(data):
        end = offset + 4 + int.from_bytes(data[offset : offset + 4], "little")
        parts.append(data[offset + 4 : end])
        offset = end
    return parts
