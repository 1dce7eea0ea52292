"""A stored run, put to use in this compile."""

from __future__ import annotations

import marshal
from struct import unpack_from
from typing import Final

from cfront.basic.source import EXPANSION_SHIFT, SPELLING_MASK, VIA_ARGUMENT
from cfront.headers.conditions import Match
from cfront.headers.name_table import TAG_MARK, Key, number_at
from cfront.headers.on_demand import KnownTag, OrderedHeader, Piece
from cfront.headers.run import AT_FILE_SCOPE, IS_PRAGMA, IS_USED, WORD_SHIFT
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.reader import Conditional
from cfront.lex.search import Header
from cfront.lex.tokens import PRAGMA, PRAGMA_END, Token
from cfront.sema.context import Sema

_FEW_NAMES: Final = 4096


class Replay(OrderedHeader):
    """Making one leaves the preprocessor as reading the run would have."""

    def __init__(self, match: Match, pp: Preprocessor, sema: Sema, first_position: int) -> None:
        super().__init__(sema, first_position)
        self.run: Final = match.run
        self._pp: Final = pp
        summary = match.run.summary
        self._readers: Final = [pp.readers[-1]]
        self._old_bases: Final = [base for _, _, base, _, _ in summary.files]
        self._macros: Final = [pp.macros[name] for name in summary.used_macros]
        # From each of these old locations on, text has moved by the distance beside it.
        self._old_starts: list[int] = []
        self._distances: list[int] = []
        self._expansions: Final[dict[int, int]] = {}
        self._vocabulary: list[str] = []
        self._kinds: list[str] = []  # of the vocabulary's words, as they are needed
        self._few_names: list[str] | None = None

        self._enter_files(match)
        self._define_macros()
        self._move_readers()

    def _enter_files(self, match: Match) -> None:
        pp, summary = self._pp, self.run.summary
        for place, header in enumerate(match.found):
            if header is not None and header.on_disk:
                pp.dependencies.setdefault(header.path, summary.lookups[place][4])
        for place, data in enumerate(match.contents):
            lookup, _, _, included_at, guard = summary.files[place + 1]
            found = match.found[lookup]
            assert found is not None
            header = Header(found.path, summary.lookups[lookup][4], found.index, found.on_disk)
            self._readers.append(pp.open(header, data, self._in_file(included_at)))
            if guard:
                pp.guards[header.path] = guard
        for lookup in summary.once:
            header = match.found[lookup] if lookup >= 0 else None
            pp.include_once(self._readers[0].file.name if header is None else header.path)

    def _define_macros(self) -> None:
        pp, summary = self._pp, self.run.summary
        macros = pp.macros
        for name in summary.undefined:
            del macros[name]
        numbers = summary.definitions
        for place, name in enumerate(summary.defined):
            file = self._readers[number_at(numbers, 3 * place)].file
            start = number_at(numbers, 3 * place + 1)
            text = file.between(start, start + number_at(numbers, 3 * place + 2))
            macros[name] = Macro(name, file.base + start, text)
        pp.counter += summary.counter_steps
        pp.context_uses += summary.counter_steps

    def _move_readers(self) -> None:
        pp = self._pp
        for number, offset, guard, open_ifs in self.run.summary.readers:
            reader = self._readers[number]
            if number:
                pp.readers[-1].resumes = True
                pp.readers.append(reader)
            reader.offset, reader.guard, reader.resumes = offset, guard, False
            reader.items_read += 1
            reader.conditionals.clear()
            for start, if_guard, taken, seen_else in open_ifs:
                conditional = Conditional(reader.file.base + start, if_guard)
                conditional.taken, conditional.seen_else = taken, seen_else
                reader.conditionals.append(conditional)

    def declared_again(self) -> tuple[list[str], list[str]]:
        """The names and the tags that Sema has, and that the run also declares."""
        scopes, table = self._sema.scopes, self.run.names
        names, tags = {**scopes.file.names, **scopes.local_externs}, scopes.file.tags
        if len(names) + len(tags) < table.size:
            return table.among(names), [name for name in tags if table.has(TAG_MARK + name)]
        own = table.with_values()
        own_tags = [key[1:] for key in own if key.startswith(TAG_MARK) and key[1:] in tags]
        return [name for name in own if name in names], own_tags

    def ordinary(self, key: Key) -> list[Piece]:
        value = self.run.names.get(key)
        return [self.piece(int(number)) for number in value.split(",")[1:]] if value else []

    def uses(self, key: Key) -> bool:
        return int((self.run.names.get(key) or "0")[0]) & IS_USED != 0

    def tag(self, key: Key) -> KnownTag | None:
        value = self.run.names.get(key)
        if value is None:
            return None
        is_defined, keyword, loc, first, *shapers = value.split(",")
        pieces = [self.piece(int(number)) for number in dict.fromkeys(shapers)]
        return KnownTag(
            keyword, self._moved(int(loc)), self.piece(int(first)), pieces, is_defined == "1"
        )

    def ordinary_names(self) -> list[str]:
        values = self.run.names.with_values().items()
        return [
            key for key, value in values if key[0] != TAG_MARK and int(value[0]) & AT_FILE_SCOPE
        ]

    def few_names(self) -> list[str] | None:
        if self._few_names is None and self.run.names.size <= _FEW_NAMES:
            self._few_names = [key.removeprefix(TAG_MARK) for key in self.run.names.with_values()]
        return self._few_names

    def tokens(self, piece: Piece) -> list[Token]:
        run, lexer = self.run, self._pp.lexer
        span: tuple[int, int] = unpack_from("<2i", run.spans, 8 * piece.number)
        start, end = span
        if start >= 0:
            loc = self._in_file(start)
            file = self._pp.sources.spelling_file(loc)
            offset = loc - file.base
            return lexer.tokenize(file.between(offset, offset + end - start), loc, True)
        first = -1 - start
        locs: tuple[int, ...] = unpack_from(f"<{start - end}q", run.token_locs, 8 * first)
        tokens: list[Token] = []
        for place, loc in enumerate(locs):
            word = number_at(run.token_words, first + place)
            text = self._word(word >> WORD_SHIFT)
            kind = PRAGMA if word & IS_PRAGMA else self._kind(word >> WORD_SHIFT)
            tokens.append(Token(kind, text, self._moved(loc), word & (IS_PRAGMA - 1)))
        return tokens

    def _word(self, place: int) -> str:
        if not self._vocabulary:
            self._vocabulary = marshal.loads(self.run.vocabulary)
            self._kinds = [""] * len(self._vocabulary)
        return self._vocabulary[place]

    def _kind(self, place: int) -> str:
        if not self._kinds[place]:
            text = self._vocabulary[place]
            self._kinds[place] = self._pp.lexer.classify(text) if text else PRAGMA_END
        return self._kinds[place]

    def _in_file(self, old: int) -> int:
        number = _last_at_most(self._old_bases, old)
        return old - self._old_bases[number] + self._readers[number].file.base

    def _moved(self, old: int) -> int:
        """A location of the compile that recorded the run, as one of this compile."""
        if not old:
            return 0
        if not self._old_starts:
            self._map_locations()
        spelling = old & SPELLING_MASK
        spelling += self._distances[_last_at_most(self._old_starts, spelling)]
        return spelling | old & VIA_ARGUMENT | self._expansion(old >> EXPANSION_SHIFT)

    def _map_locations(self) -> None:
        """An outside macro moves on its own, though it may lie in the run's first file."""
        distances = {base: self._in_file(base) - base for base in self._old_bases}
        for place, old in enumerate(self.run.summary.macro_locs):
            macro = self._macros[place]
            end = old + len(macro.text)
            distances[end] = self._in_file(end) - end
            distances[old] = macro.loc - old
        self._old_starts = sorted(distances)
        self._distances = [distances[start] for start in self._old_starts]

    def _expansion(self, old: int) -> int:
        bits = self._expansions.get(old) if old else 0
        if bits is None:
            run = self.run
            place = old - run.summary.first_expansion
            site = self._moved(unpack_from("<q", run.expansion_sites, 8 * place)[0])
            name = self._word(number_at(run.expansion_words, place))
            bits = self._expansions[old] = self._pp.sources.add_expansion(name, site)
        return bits


def _last_at_most(rising: list[int], value: int) -> int:
    """Its place, or 0 if there is none. Compiled, this is several times quicker than `bisect`."""
    low, high = 0, len(rising)
    while high - low > 1:
        middle = (low + high) >> 1
        if rising[middle] <= value:
            low = middle
        else:
            high = middle
    return low
