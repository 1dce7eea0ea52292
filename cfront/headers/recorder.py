"""Watches a run of a header being compiled in full, and makes the `Run` to store."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from typing import Final

from cfront.ast.declarations import EnumDecl, TagDecl
from cfront.basic.messages import IGNORED
from cfront.basic.source import (
    EXPANSION_SHIFT,
    SPELLING_MASK,
    VIA_ARGUMENT,
    decode,
    encode,
    from_macro,
)
from cfront.headers import conditions
from cfront.headers.name_table import build_table
from cfront.headers.run import Run, tag_key
from cfront.lex.lexer import remove_splices
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.reader import Reader
from cfront.lex.tokens import PRAGMA, Token
from cfront.sema.context import Sema
from cfront.sema.scopes import Journal

# Stored in a token's flags, since its text does not tell.
IS_PRAGMA: Final = 1 << 16

_SHORTEST_WORTH_STORING: Final = 4096
_WORDS_APART: Final = bytes(
    [byte if byte > 127 or chr(byte).isalnum() or byte in b"_$" else 32 for byte in range(256)]
)


def is_worth_recording(reader: Reader) -> bool:
    """No run is stored for a place after a `#line`, so none may be used there."""
    file = reader.file
    return len(file.text) - reader.offset >= _SHORTEST_WORTH_STORING and len(file.markers) == 1


class Recorder:
    def __init__(self, pp: Preprocessor, sema: Sema, key: str) -> None:
        self.key: Final = key
        self.earlier_names: Final = conditions.earlier_names(sema)
        self.pasted: Final[set[str]] = set()
        self._pp: Final = pp
        self._sema: Final = sema
        self._reader: Final = pp.readers[-1]
        self._file: Final = self._reader.file

        self._start: Final = self._reader.offset
        self._skipped: Final = self._reader.skipped
        self._macros: Final = pp.macros.copy()
        self._counter: Final = pp.counter
        self._other_context_uses: Final = pp.context_uses - pp.counter
        self._pp_diagnostics: Final = pp.diagnostic_count
        self._once_count: Final = len(pp.once)
        self._warnings: Final = sema.diagnostics.state
        self._pushed_warnings: Final = len(sema.pragmas.pushed_warnings)
        self.spoiled = bool(pp.pushed_macros)  # by something that a stored run cannot repeat
        sema.diagnostics.consulted = set()

        self._expansions_seen = len(pp.sources.expansion_sites)
        self._macro_uses: Final[list[int]] = []  # where in the file, in rising order
        self._spans: Final[list[int]] = []
        self._eager: Final[list[int]] = []
        self._tokens: Final[list[Token]] = []
        self._ordinary: Final[dict[str, str]] = {}
        self._first_mentions: Final[dict[TagDecl, tuple[int, int]]] = {}
        self._shapers: Final[dict[TagDecl, list[int]]] = {}

    def add(self, tokens: list[Token], journal: Journal, eager: bool) -> None:
        """One file-scope declaration or pragma."""
        number = len(self._spans) // 2
        if self._is_plain_text(tokens):
            last = tokens[-1]
            self._spans.append(tokens[0].loc - self._file.base)
            self._spans.append(last.loc + len(last.text) - self._file.base)
        else:
            self._spans.append(-1 - len(self._tokens))
            self._tokens.extend(tokens)
            self._spans.append(-1 - len(self._tokens))
        if eager:
            self._eager.append(number)
        text = str(number)
        for name in journal.names:
            earlier = self._ordinary.get(name)
            self._ordinary[name] = text if earlier is None else f"{earlier},{text}"
        for tag, loc in journal.mentioned_tags:
            self._first_mentions[tag] = (number, loc)
            if isinstance(tag, EnumDecl):
                self._shapers[tag] = [number]
        for tag in journal.shaped_tags:
            self._shapers.setdefault(tag, []).append(number)

    def finish(self, end: int, digest: str) -> Run | None:
        """None if the run is too short to be worth storing, or cannot be repeated."""
        pp = self._pp
        skipped = self._reader.skipped - self._skipped
        if end - self._start - skipped < _SHORTEST_WORTH_STORING:
            return None
        text = self._file.text[self._start : end]
        if not self._is_repeatable(text):
            return None
        words = _words(text) | {encode(word) for word in self.pasted}
        used = self._used_macros(words)
        locations = _LocalLocations(pp, self._reader, used)
        run = Run(build_table(self._entries(words, locations)))
        for macro in used:
            run.used_macros += [macro.name, conditions.describe_macro(macro, pp)]
        run.surroundings = conditions.surroundings(run.names, pp, self._counter)
        run.ignored_warnings = sorted(
            {
                conditions.describe_warning(message)
                for message in self._sema.diagnostics.consulted
                if self._warnings.severity(message) == IGNORED
            }
        )
        run.end, run.digest = end, digest
        self._note_preprocessor_effects(run)
        self._note_declarations(run, locations)
        return None if self.spoiled else run

    def _is_repeatable(self, text: str) -> bool:
        pp = self._pp
        return not (
            self.spoiled
            or self._sema.diagnostics.error_count
            or pp.diagnostic_count != self._pp_diagnostics
            or pp.pushed_macros
            or pp.context_uses - pp.counter != self._other_context_uses
            or len(self._file.markers) > 1
            or len(self._sema.pragmas.pushed_warnings) < self._pushed_warnings
            or "\0" in text
            or ("\\" in text and ("\\u" in text or "\\U" in text))
        )

    def _is_plain_text(self, tokens: list[Token]) -> bool:
        """Whether lexing the text between its ends gives these very tokens."""
        for token in tokens:
            if from_macro(token.loc) or token.kind == PRAGMA:
                return False
        sources = self._pp.sources
        uses = self._macro_uses
        while self._expansions_seen < len(sources.expansion_sites):
            site = sources.expansion_sites[self._expansions_seen]
            self._expansions_seen += 1
            # A declaration parsed on demand brings in the macro uses of another file.
            is_here = self._file.base <= site <= self._file.base + len(self._file.text)
            if is_here and (not uses or site > uses[-1]):
                uses.append(site)
        first, last = tokens[0].loc, tokens[-1].loc
        if uses and bisect_left(uses, first) != bisect_left(uses, last):
            return False
        text = self._file.text[first - self._file.base : last - self._file.base + 1]
        return "#" not in text and "%:" not in text and "_Pragma" not in text

    def _used_macros(self, words: set[bytes]) -> list[Macro]:
        """The outside macros that the words reach; their own words are added."""
        used: list[Macro] = []
        pending = [macro for name, macro in self._macros.items() if encode(name) in words]
        while pending:
            macro = pending.pop()
            used.append(macro)
            for word in sorted(_words(macro.text) - words):
                words.add(word)
                if decode(word) in self._macros:
                    pending.append(self._macros[decode(word)])
            self.spoiled = self.spoiled or "\0" in macro.text
        return used

    def _entries(self, words: set[bytes], locations: _LocalLocations) -> dict[bytes, bytes]:
        entries = dict.fromkeys(words, b"")
        for name, numbers in self._ordinary.items():
            entries[encode(name)] = numbers.encode()
        for tag in {**self._first_mentions, **self._shapers}:
            shapers = sorted(set(self._shapers.get(tag, [])))
            first, loc = self._first_mentions.get(tag) or (shapers[0], tag.loc)
            loc = locations.local(loc) if tag in self._first_mentions else 0
            is_defined = int(tag.is_defined and bool(shapers))
            fields = [tag.keyword, str(is_defined), str(loc), str(first), *map(str, shapers)]
            entries[tag_key(tag.name)] = ",".join(fields).encode()
        return entries

    def _note_preprocessor_effects(self, run: Run) -> None:
        pp, base = self._pp, self._file.base
        run.counter_steps = pp.counter - self._counter
        run.includes_once = len(pp.once) > self._once_count
        run.guard = self._reader.guard
        for each in self._reader.conditionals:
            state = f"{int(each.taken)} {int(each.seen_else)}"
            run.conditionals.append(f"{each.loc - base} {state} {each.guard}")
        for name, macro in pp.macros.items():
            if self._macros.get(name) is not macro:
                self.spoiled = self.spoiled or not macro.text
                run.changed_macros.append(name)
                run.macro_spans.extend((macro.loc - base, len(macro.text)))
        for name in self._macros:
            if name not in pp.macros:
                run.changed_macros.append(name)
                run.macro_spans.extend((0, 0))

    def _note_declarations(self, run: Run, locations: _LocalLocations) -> None:
        run.spans, run.eager = array("q", self._spans), array("q", self._eager)
        numbers: list[int] = []
        text_end = 0
        for token in self._tokens:
            text_end += len(token.text)
            flags = token.flags | (IS_PRAGMA if token.kind == PRAGMA else 0)
            numbers.extend((locations.local(token.loc), flags, text_end))
        run.token_numbers = array("q", numbers)
        run.token_text = "".join([token.text for token in self._tokens])
        run.expansion_names = locations.expansion_names
        run.expansion_sites = array("q", locations.expansion_sites)


class _LocalLocations:
    """Turns this compile's locations into those of a `Run`."""

    def __init__(self, pp: Preprocessor, reader: Reader, used: list[Macro]) -> None:
        self._sources: Final = pp.sources
        regions = [(reader.file.base, 1)]
        start = len(reader.file.text) + 2
        for macro in used:
            # A macro from an earlier run of the same file is already in the file's region.
            if not reader.file.base <= macro.loc <= reader.file.base + len(reader.file.text):
                regions.append((macro.loc, start))
            start += len(macro.text) + 1
        regions.sort()
        self._starts: Final = [start for start, _ in regions]
        self._shifts: Final = [local - start for start, local in regions]
        self._numbers: Final[dict[int, int]] = {0: 0}
        self.expansion_names: Final[list[str]] = []
        self.expansion_sites: Final[list[int]] = []

    def local(self, loc: int) -> int:
        spelling = loc & SPELLING_MASK
        spelling += self._shifts[bisect_right(self._starts, spelling) - 1]
        return (
            spelling | loc & VIA_ARGUMENT | self._number(loc >> EXPANSION_SHIFT) << EXPANSION_SHIFT
        )

    def _number(self, expansion: int) -> int:
        number = self._numbers.get(expansion)
        if number is None:
            site = self.local(self._sources.expansion_sites[expansion])
            self.expansion_sites.append(site)
            self.expansion_names.append(self._sources.expansion_names[expansion])
            number = self._numbers[expansion] = len(self.expansion_sites)
        return number


def _words(text: str) -> set[bytes]:
    return set(encode(remove_splices(text)).translate(_WORDS_APART).split())
