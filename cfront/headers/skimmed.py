"""The first sight of a large header: what the skimmer can vouch for waits, as if it were cached."""

from __future__ import annotations

from typing import Final

from cfront.headers.index import DEFINES, MENTIONS, Index, TagEvent
from cfront.headers.name_table import Key
from cfront.headers.on_demand import KnownTag, OnDemand, OrderedHeader, Piece
from cfront.headers.shapes import Shapes
from cfront.headers.skimmer import FIXED_WORDS, Skimmer
from cfront.lex.lexer import code_at
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.reader import Reader
from cfront.lex.tokens import Token
from cfront.sema.context import Sema
from cfront.sema.scopes import Journal

_HARMLESS_ATTRIBUTES: Final = ("preserve_access_index", "preserve_static_offset")


class Skimmed(OrderedHeader):
    """Its pieces have the numbers that `index` gives them, among those that were parsed."""

    def __init__(self, pp: Preprocessor, sema: Sema, on_demand: OnDemand, index: Index) -> None:
        super().__init__(sema, on_demand.next_position)
        self._pp: Final = pp
        self._on_demand: Final = on_demand
        self._index: Final = index
        self._reader: Final = pp.readers[-1]
        self._ordinary: Final[dict[str, int]] = {}
        is_first = on_demand.next_position == 0
        self._skimmer: Final = Skimmer(
            self._reader.file.text, Shapes(pp, sema, index.asked, self._ordinary, is_first)
        )
        self._first_mentions: Final[dict[str, TagEvent]] = {}
        self._definitions: Final[dict[str, int]] = {}

    def skim(self, reader: Reader) -> bool:
        """Moves the reader past the paragraphs that it can, and gives whether there were any.

        The reader is told to stop after the next paragraph, so that skimming can go on from there.
        """
        text, start = reader.file.text, reader.offset
        if reader is not self._reader or start < reader.stop - 1 or not self._may_skim():
            return False
        self.note_pragmas(self._index.size)
        self._skimmer.shapes.forget_spellings()
        skimmer, offset, known = self._skimmer, start, self._sema.scopes.file.tags
        known_tags: list[str] = []
        while True:
            while code_at(text, offset) == ord("\n"):
                offset += 1
            if not skimmer.read(offset):
                break
            self._add(reader.file.base + offset, reader.file.base + skimmer.end)
            if skimmer.tag in known:
                known_tags.append(skimmer.tag)
            reader.offset = offset = skimmer.end
            reader.items_read += 1
        end = text.find("\n\n", offset)
        reader.stop = len(text) + 2 if end < 0 else end + 1
        if reader.offset == start:
            return False
        self._index.skimmed.append((start, reader.offset))
        on_demand = self._on_demand
        added = self.first_position + self._index.size - on_demand.next_position
        on_demand.add(self, added, [], known_tags)
        on_demand.catch_up()
        return True

    def note_parsed(self, journal: Journal) -> None:
        """From now on only Sema knows what the names that the parser declared stand for."""
        shapes = self._skimmer.shapes
        for name in journal.names:
            shapes.typedefs.pop(name, None)
        for tag in journal.shaped_tags:
            shapes.tags.pop(tag.name, None)

    def _may_skim(self) -> bool:
        file, macros = self._reader.file, self._pp.macros
        if not file.text.isascii() or any([word in macros for word in FIXED_WORDS]):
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
        file, spans = self._reader.file, self._index.spans
        start, end = spans[2 * piece.number], spans[2 * piece.number + 1]
        return self._pp.lexer.tokenize(file.text[start - file.base : end - file.base], start, True)
