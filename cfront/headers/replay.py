"""A stored run, put to use in this compile."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from cfront.basic.source import EXPANSION_SHIFT, SPELLING_MASK, VIA_ARGUMENT, decode
from cfront.headers.conditions import Match
from cfront.headers.name_table import TAG_MARK, Key
from cfront.headers.on_demand import KnownTag, OrderedHeader, Piece
from cfront.headers.run import AT_FILE_SCOPE, IS_PRAGMA, IS_USED, SEPARATOR, WORD_SHIFT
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
        # For each outside macro, in the order of their old locations: where it lies now.
        macros = [pp.macros[name] for name in summary.used_macros]
        order = sorted(range(len(macros)), key=summary.macro_locs.__getitem__)
        self._macros: Final = [macros[place] for place in order]
        self._old_macro_locs: Final = [summary.macro_locs[place] for place in order]
        self._expansions: Final[dict[int, int]] = {0: 0}
        self._vocabulary: list[str] = []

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
        numbers: list[int] = memoryview(summary.definitions).cast("i").tolist()
        for place, name in enumerate(summary.defined.split(SEPARATOR) if numbers else []):
            file, start = self._readers[numbers[3 * place]].file, numbers[3 * place + 1]
            text = file.text[start : start + numbers[3 * place + 2]]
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
        if len(names) + len(tags) < table.rough_size:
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
        if self.run.names.rough_size > _FEW_NAMES:
            return None
        return [key.removeprefix(TAG_MARK) for key in self.run.names.with_values()]

    def tokens(self, piece: Piece) -> list[Token]:
        run, lexer = self.run, self._pp.lexer
        start, end = _int32s(run.spans, 2 * piece.number, 2 * piece.number + 2)
        if start >= 0:
            loc = self._in_file(start)
            file = self._pp.sources.spelling_file(loc)
            offset = loc - file.base
            return lexer.tokenize(file.text[offset : offset + end - start], loc, True)
        locs = _int64s(run.token_locs, -1 - start, -1 - end)
        tokens: list[Token] = []
        for place, word in enumerate(_int32s(run.token_words, -1 - start, -1 - end)):
            text = self._word(word >> WORD_SHIFT)
            kind = PRAGMA if word & IS_PRAGMA else lexer.classify(text) if text else PRAGMA_END
            tokens.append(Token(kind, text, self._moved(locs[place]), word & (IS_PRAGMA - 1)))
        return tokens

    def _word(self, place: int) -> str:
        if not self._vocabulary:
            self._vocabulary = decode(self.run.vocabulary).split(SEPARATOR)
        return self._vocabulary[place]

    def _in_file(self, old: int) -> int:
        number = _last_at_most(self._old_bases, old)
        return old - self._old_bases[number] + self._readers[number].file.base

    def _moved(self, old: int) -> int:
        """A location of the compile that recorded the run, as one of this compile."""
        if not old:
            return 0
        spelling = old & SPELLING_MASK
        place = _last_at_most(self._old_macro_locs, spelling)
        if place >= 0 and spelling - self._old_macro_locs[place] < len(self._macros[place].text):
            spelling += self._macros[place].loc - self._old_macro_locs[place]
        else:
            spelling = self._in_file(spelling)
        return spelling | old & VIA_ARGUMENT | self._expansion(old >> EXPANSION_SHIFT)

    def _expansion(self, old: int) -> int:
        bits = self._expansions.get(old)
        if bits is None:
            place = old - self.run.summary.first_expansion
            site = self._moved(_int64s(self.run.expansion_sites, place, place + 1)[0])
            name = self._word(_int32s(self.run.expansion_words, place, place + 1)[0])
            bits = self._expansions[old] = self._pp.sources.add_expansion(name, site)
        return bits


def _last_at_most(rising: list[int], value: int) -> int:
    return bisect_right(rising, value) - 1


def _int32s(data: bytes, start: int, end: int) -> list[int]:
    return memoryview(data[4 * start : 4 * end]).cast("i").tolist()


def _int64s(data: bytes, start: int, end: int) -> list[int]:
    return memoryview(data[8 * start : 8 * end]).cast("q").tolist()
