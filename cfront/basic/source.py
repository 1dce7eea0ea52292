"""Source files, and locations in them.

A location is one int. Its low 31 bits say where the token is spelled, as an offset into a space
that all files of a compile share. Bit 31 marks a token that passed through a macro argument. The
bits above name the macro expansion that made the token, or are 0 for a token straight from a file.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

NOWHERE: Final = 0
SPELLING_MASK: Final = (1 << 31) - 1
VIA_ARGUMENT: Final = 1 << 31
EXPANSION_SHIFT: Final = 32

_BLOCK_BITS: Final = 10


def from_macro(loc: int) -> bool:
    """Whether a macro's body or argument gave the token; many warnings stay silent then."""
    return loc > SPELLING_MASK


def decode(data: bytes) -> str:
    """Text in which bytes that are not UTF-8 survive, so that `encode` gives them back."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def is_raw_byte(letter: str) -> bool:
    """Whether `decode` made the letter from a byte that is not UTF-8."""
    return 0xDC80 <= ord(letter) <= 0xDCFF


def _source_text(data: bytes) -> str:
    text = decode(data).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class Position:
    """A place as people name it. Lines and columns start at 1, and columns count bytes."""

    def __init__(self, file: str, line: int, column: int) -> None:
        self.file: Final = file
        self.line: Final = line
        self.column: Final = column

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def __repr__(self) -> str:
        return f"<Position {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[object, ...]:
        """Without this, the class cannot be pickled once mypyc has compiled it."""
        return Position, (self.file, self.line, self.column)


class LineMarker:
    """What `#line`, a GNU line marker or `#pragma GCC system_header` says of the text after it."""

    def __init__(self, name: str, line_shift: int, is_system: bool) -> None:
        self.name: Final = name
        self.line_shift: Final = line_shift
        self.is_system: Final = is_system


class SourceFile:
    """One inclusion of a file: a header that is read twice is two of these.

    Plain ASCII is decoded only when `text` is asked for, which it seldom is of a cached header.
    """

    def __init__(
        self,
        name: str,
        data: bytes,
        twin: SourceFile | None,
        base: int,
        included_at: int,
        system: bool,
    ) -> None:
        """A `twin` has the same data, and lends its text."""
        self.name: Final = name
        self.data = data
        self._text: str | None = None
        self._letters: bytes = data  # a byte for each letter of the text
        if twin is not None:
            self._text, self._letters = twin.text, twin._letters
        elif not data.isascii() or b"\r" in data:
            self._text = _source_text(data)
            self._letters = self._text.encode("ascii", "replace")
        self.size: Final = len(self._letters)
        self.base: Final = base
        self.included_at: Final = included_at
        self.on_disk = False
        self.marker_offsets: Final[list[int]] = [0]
        self.markers: Final = [LineMarker(name, 0, system)]
        # Newlines before each block of text: far cheaper to build than a table of all lines.
        self._lines_before: Final[list[int]] = [0]

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = self.data.decode("ascii")
        return self._text

    def between(self, start: int, end: int) -> str:
        if self._text is None:
            return self.data[start:end].decode("ascii")
        return self._text[start:end]

    def discard(self) -> None:
        self.data, self._text, self._letters = b"", "", b""

    def add_marker(self, offset: int, marker: LineMarker) -> None:
        self.marker_offsets.append(offset)
        self.markers.append(marker)

    def marker_at(self, offset: int) -> LineMarker:
        if len(self.markers) == 1:
            return self.markers[0]
        return self.markers[bisect_right(self.marker_offsets, offset) - 1]

    def physical_line(self, offset: int) -> int:
        block = offset >> _BLOCK_BITS
        counts = self._lines_before
        while len(counts) <= block:
            end = len(counts) << _BLOCK_BITS
            counts.append(counts[-1] + self._letters.count(b"\n", end - (1 << _BLOCK_BITS), end))
        return counts[block] + self._letters.count(b"\n", block << _BLOCK_BITS, offset) + 1

    def line_start(self, offset: int) -> int:
        return self._letters.rfind(b"\n", 0, offset) + 1

    def line_text(self, offset: int) -> str:
        end = self._letters.find(b"\n", offset)
        return self.between(self.line_start(offset), end if end >= 0 else self.size)

    def position(self, offset: int) -> Position:
        marker = self.marker_at(offset)
        start = self.line_start(offset)
        is_ascii = self._text is None or self._text.isascii()
        width = offset - start if is_ascii else len(encode(self.between(start, offset)))
        return Position(marker.name, self.physical_line(offset) + marker.line_shift, width + 1)


class Sources:
    """Every file and macro expansion of one compile."""

    def __init__(self) -> None:
        self.files: Final[list[SourceFile]] = []
        self._bases: Final[list[int]] = []
        self._by_name: Final[dict[str, SourceFile]] = {}  # a file's inclusions share their text
        self._next_base = 1
        # By expansion number: the macro's name, and the location of that name where it was used.
        self.expansion_names: Final[list[str]] = [""]
        self.expansion_sites: Final[list[int]] = [NOWHERE]

    def add_file(
        self, name: str, data: bytes, included_at: int = NOWHERE, system: bool = False
    ) -> SourceFile:
        earlier = self._by_name.get(name)
        twin = earlier if earlier is not None and earlier.data is data else None
        file = SourceFile(name, data, twin, self._next_base, included_at, system)
        self._by_name[name] = file
        self.files.append(file)
        self._bases.append(file.base)
        self._next_base += file.size + 1
        return file

    def add_expansion(self, macro_name: str, site: int) -> int:
        """Gives the bits to `|` into the location of each token from the macro's body."""
        self.expansion_names.append(macro_name)
        self.expansion_sites.append(site)
        return (len(self.expansion_sites) - 1) << EXPANSION_SHIFT

    def outermost(self, loc: int) -> int:
        """The place in a file that gave the token: itself, or the macro use that it came from."""
        while loc >> EXPANSION_SHIFT:
            loc = self.expansion_sites[loc >> EXPANSION_SHIFT]
        return loc & SPELLING_MASK

    def root(self, loc: int) -> int:
        """The place in the main file that led to the token, through macros and `#include`."""
        while loc != NOWHERE and self.file(loc).included_at != NOWHERE:
            loc = self.file(loc).included_at
        return self.outermost(loc)

    def spelling_file(self, loc: int) -> SourceFile:
        return self.files[bisect_right(self._bases, loc & SPELLING_MASK) - 1]

    def file(self, loc: int) -> SourceFile:
        return self.spelling_file(self.outermost(loc))

    def spelling_position(self, loc: int) -> Position:
        file = self.spelling_file(loc)
        return file.position((loc & SPELLING_MASK) - file.base)

    def position(self, loc: int) -> Position:
        return self.spelling_position(self.outermost(loc))

    def spelled_in_system_header(self, loc: int) -> bool:
        if loc == NOWHERE:
            return False
        file = self.spelling_file(loc)
        return file.marker_at((loc & SPELLING_MASK) - file.base).is_system

    def in_system_header(self, loc: int) -> bool:
        return self.spelled_in_system_header(self.outermost(loc))

    def in_main_file(self, loc: int) -> bool:
        return loc != NOWHERE and self.file(loc).included_at == NOWHERE
