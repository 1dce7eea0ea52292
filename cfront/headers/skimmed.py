"""The first sight of a long header: what the skimmer can vouch for waits, as if it were cached."""

from __future__ import annotations

from typing import Final

from cfront.headers.index import DEFINES, MENTIONS, TagEvent
from cfront.headers.name_table import Key
from cfront.headers.on_demand import KnownTag, OnDemand, OrderedHeader, Piece
from cfront.headers.recorder import Recorder
from cfront.headers.shapes import Shapes
from cfront.headers.skimmed_words import words_in
from cfront.headers.skimmer import FIXED_WORDS, Skimmer
from cfront.lex.comments import is_suspect
from cfront.lex.lexer import code_at
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.reader import Reader, blank_end
from cfront.lex.tokens import Token
from cfront.sema.context import Sema
from cfront.sema.scopes import Journal

# A file is given up once this many more paragraphs are refused than accepted: it is hand-written.
_PATIENCE: Final = 16
_HARMLESS_ATTRIBUTES: Final = ("preserve_access_index", "preserve_static_offset")


class Skimmed(OrderedHeader):
    """Its pieces have the numbers that the run's index gives them, among those that were parsed."""

    def __init__(
        self,
        pp: Preprocessor,
        sema: Sema,
        on_demand: OnDemand,
        recorder: Recorder,
        lists_tags: bool,
    ) -> None:
        """If it `lists_tags`, a declaration that has a BTF tag is left to the parser."""
        super().__init__(sema, on_demand.next_position)
        self._pp: Final = pp
        self._on_demand: Final = on_demand
        self._recorder: Final = recorder
        self._index: Final = recorder.index
        self._lists_tags: Final = lists_tags
        self._ordinary: Final[dict[str, int]] = {}
        is_first = on_demand.next_position == 0
        self._skimmer: Final = Skimmer(
            Shapes(pp, sema, self._index.asked, self._ordinary, is_first)
        )
        self._credits: Final[dict[Reader, int]] = {}
        self._first_mentions: Final[dict[str, TagEvent]] = {}
        self._definitions: Final[dict[str, int]] = {}

    def skim(self, reader: Reader) -> str:
        """Moves the reader past the paragraphs that it can. Gives a text that stands for those."""
        text, start = reader.file.text, reader.offset
        credit, size = self._credits.get(reader, _PATIENCE), self._index.size
        if not credit or code_at(text, blank_end(text, start)) == ord("#"):
            return ""
        if not self._may_skim(text):
            return ""
        self.note_pragmas(size)
        # A unit's first tag changes the unit, so the parser must read that one.
        self._skimmer.start(text, self._sema.unit.has_btf_tags and not self._lists_tags)
        known_tags: list[str] = []
        stretches = self._read_paragraphs(reader, known_tags)
        self._credits[reader] = credit + self._index.size - size - 1
        if not stretches:
            return ""
        on_demand = self._on_demand
        added = self.first_position + self._index.size - on_demand.next_position
        on_demand.add(self, added, [], known_tags)
        on_demand.catch_up()
        if reader is self._recorder.readers[0]:
            self._index.skimmed.extend(stretches)
            return f"{self._recorder.key} {start} {reader.offset}"
        self._index.asked.update(words_in(reader.file, stretches))
        return text[start : reader.offset]

    def _read_paragraphs(self, reader: Reader, known_tags: list[str]) -> list[tuple[int, int]]:
        """Gives their stretches, without comments, and lists the tags that Sema has already."""
        text, base, skimmer = reader.file.text, reader.file.base, self._skimmer
        stretches: list[tuple[int, int]] = []
        first = -1
        while True:
            last = reader.offset
            start = blank_end(text, last)
            has_gap = start > last + 2
            if (has_gap and is_suspect(text, last, start)) or not skimmer.read(start):
                return [*stretches, (first, last)] if first >= 0 else []
            if has_gap and first >= 0:
                stretches.append((first, last))
            if has_gap or first < 0:
                first = start
            self._add(base + start, base + skimmer.end)
            if skimmer.tag in self._sema.scopes.file.tags:
                known_tags.append(skimmer.tag)
            reader.offset = skimmer.end
            reader.items_read += 1

    def note_parsed(self, journal: Journal) -> None:
        """From now on only Sema knows what the names that the parser declared stand for."""
        shapes = self._skimmer.shapes
        for name in journal.names:
            shapes.typedefs.pop(name, None)
        for tag in journal.shaped_tags:
            shapes.tags.pop(tag.name, None)

    def _may_skim(self, text: str) -> bool:
        macros = self._pp.macros
        if not text.isascii() or any([word in macros for word in FIXED_WORDS]):
            return False
        pushed = [each for outer in self._sema.pragmas.attributes for each in outer.attributes]
        return all([each.spec.name in _HARMLESS_ATTRIBUTES for each in pushed])

    def _add(self, start: int, end: int) -> None:
        skimmer, number = self._skimmer, self._index.size
        for name in skimmer.names:
            self._ordinary[name] = number
        event, tag = None, skimmer.tag
        if tag:
            effect = DEFINES if skimmer.defines_tag else MENTIONS
            event = TagEvent(number, skimmer.keyword, tag, start + len(skimmer.keyword) + 1, effect)
            self._first_mentions.setdefault(tag, event)
            if skimmer.defines_tag:
                self._definitions[tag] = number
        if skimmer.has_btf_tags:
            self._index.tagged.append(number)
        self._index.add_text(start, end, skimmer.names, event)

    def ordinary(self, key: Key) -> list[Piece]:
        number = self._ordinary.get(key.name)
        return [] if number is None else [self.piece(number)]

    def tag(self, key: Key) -> KnownTag | None:
        name = key.name[1:]
        first = self._first_mentions.get(name)
        if first is None:
            return None
        number = self._definitions.get(name)
        pieces = [] if number is None else [self.piece(number)]
        return KnownTag(first.keyword, first.loc, self.piece(first.number), pieces, bool(pieces))

    def ordinary_names(self) -> list[str]:
        return list(self._ordinary)

    def tokens(self, piece: Piece) -> list[Token]:
        start, end = self._index.spans[2 * piece.number], self._index.spans[2 * piece.number + 1]
        file = self._pp.sources.spelling_file(start)
        return self._pp.lexer.tokenize(
            file.between(start - file.base, end - file.base), start, True
        )
