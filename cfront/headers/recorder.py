"""Watches a run being compiled in full, and makes the `Run` to store."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from cfront.basic.source import decode, encode
from cfront.headers import conditions
from cfront.headers.digests import Digests, digest
from cfront.headers.index import Index
from cfront.headers.name_table import build_table
from cfront.headers.run import SEPARATOR, Run, StoredLookup, StoredReader, Summary
from cfront.lex.lexer import remove_splices
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.reader import Reader
from cfront.lex.search import Header, Question

_WORDS_APART: Final = bytes(
    [byte if byte > 127 or chr(byte).isalnum() or byte in b"_$" else 32 for byte in range(256)]
)


class _Mark:
    """A place where the run could end, and how long each of the recorder's lists was there."""

    def __init__(self, recorder: Recorder, pp: Preprocessor, readers: list[StoredReader]) -> None:
        self.readers: Final = readers
        self.declarations: Final = recorder.index.size
        self.files: Final = len(recorder.readers)
        self.lookups: Final = len(recorder.lookups)
        self.once: Final = len(pp.once)
        self.counter: Final = pp.counter
        self.expansions: Final = len(pp.sources.expansion_sites)


class Recorder:
    """The run ends at the last mark: an `#include` or a file's end, between declarations."""

    def __init__(self, pp: Preprocessor, key: str) -> None:
        self.key: Final = key
        self.index: Final = Index(pp.sources)
        self.macro_changes: Final[list[tuple[str, Macro | None]]] = []
        self.marked_changes = 0  # how many of those came before the last mark
        self.lookups: Final[list[StoredLookup]] = []
        self.readers: Final = [pp.readers[-1]]  # of the run's files
        self.depth: Final = len(pp.readers)

        self._pp: Final = pp
        self._start: Final = conditions.Start(pp)
        self._offset: Final = pp.readers[-1].offset
        self._macros: Final = pp.macros.copy()
        self._first_expansion: Final = len(pp.sources.expansion_sites)
        self._first_skipped: Final = len(pp.skipped)
        self._unrepeatable: Final = pp.context_uses - pp.counter + pp.diagnostic_count
        self._is_spoiled = False
        self._numbers: Final = {pp.readers[-1]: 0}
        self._found_by: Final = [0]  # each file's look-up
        self._asked: Final[dict[StoredLookup, int]] = {}
        self._last_lookup = 0
        self._mark: _Mark | None = None

    def note_lookup(self, question: Question, header: Header | None) -> None:
        depends_on_asker = question.is_next or not question.angled
        asker = self._numbers[self._pp.readers[-1]] if depends_on_asker else 0
        is_system = header is not None and header.system
        lookup = (asker, question.name, question.angled, question.is_next, is_system)
        self._last_lookup = self._asked.setdefault(lookup, len(self.lookups))
        if self._last_lookup == len(self.lookups):
            self.lookups.append(lookup)

    def note_macro(self, name: str, macro: Macro | None) -> None:
        self.macro_changes.append((name, macro))
        if macro is not None and not macro.text:
            self._is_spoiled = True  # a poisoned name has no definition to store

    def note_reader(self, reader: Reader) -> None:
        """It may be a file's that the last look-up found."""
        if reader not in self._numbers:
            self._numbers[reader] = len(self.readers)
            self.readers.append(reader)
            self._found_by.append(self._last_lookup)
            self._is_spoiled = self._is_spoiled or not is_storable(reader.file.text)

    def is_spoiled(self) -> bool:
        """Whether something has happened that a stored run cannot repeat."""
        pp = self._pp
        return (
            self._is_spoiled
            or pp.diagnostics.error_count > 0
            or pp.context_uses - pp.counter + pp.diagnostic_count != self._unrepeatable
            or len(pp.readers[-1].file.markers) > 1
        )

    def mark(self, offset: int) -> None:
        readers: list[StoredReader] = []
        top = self._pp.readers[-1]
        for reader in self._pp.readers[self.depth - 1 :]:
            base = reader.file.base
            open_ifs = [(c.loc - base, c.guard, c.taken, c.seen_else) for c in reader.conditionals]
            reached = offset if reader is top else reader.offset
            readers.append((self._numbers[reader], reached, reader.guard, open_ifs))
        self._mark = _Mark(self, self._pp, readers)
        self.marked_changes = len(self.macro_changes)

    def finish(self, digests: Digests) -> Run | None:
        """None if no mark was reached."""
        mark, pp = self._mark, self._pp
        if mark is None:
            return None
        summary = Summary()
        summary.lookups, summary.readers = self.lookups[: mark.lookups], mark.readers
        summary.counter_steps = mark.counter - self._start.counter
        summary.eager = [number for number in self.index.eager if number < mark.declarations]
        summary.tagged = [number for number in self.index.tagged if number < mark.declarations]
        summary.first_expansion = self._first_expansion
        self._store_files(summary, mark, digests)
        found = conditions.look_up_again(summary, pp, self._start)
        self._store_once(summary, mark, found)
        self._store_macro_changes(summary)
        words = self._words(mark, found)
        for macro in self._used_macros(words):
            summary.used_macros[macro.name] = conditions.describe_macro(macro, pp)
            summary.macro_locs.append(macro.loc)
            if not is_storable(macro.text):
                return None
        self.index.fill_in(words, mark.declarations)
        names = build_table(words)
        summary.surroundings = conditions.surroundings(summary, names, found, pp, self._start)
        contents = [file[1] for file in summary.files]
        facts = (self.key, summary.used_macros, summary.surroundings, contents, summary.readers)
        summary.identity = digest(repr(facts))
        bulk = self.index.bulk(mark.declarations, self._first_expansion, mark.expansions)
        return Run(summary, names, bulk)

    def _store_files(self, summary: Summary, mark: _Mark, digests: Digests) -> None:
        still_open = [number for number, _, _, _ in mark.readers]
        for number, reader in enumerate(self.readers[: mark.files]):
            file = reader.file
            content = digests.of(file.data, file.name, file.on_disk) if number else ""
            guard = "" if number in still_open else reader.guard
            found_by = self._found_by[number]
            summary.files.append((found_by, content, file.base, file.included_at, guard))

    def _store_once(self, summary: Summary, mark: _Mark, found: list[Header | None]) -> None:
        lookups = {header.path: place for place, header in enumerate(found) if header is not None}
        paths = list(self._pp.once.values())[len(self._start.once) : mark.once]
        summary.once = [lookups.get(path, -1) for path in paths]

    def _store_macro_changes(self, summary: Summary) -> None:
        from array import array

        bases = [reader.file.base for reader in self.readers]
        defined: list[str] = []
        numbers: list[int] = []
        for name, macro in dict(self.macro_changes[: self.marked_changes]).items():
            if macro is self._macros.get(name):
                continue
            if macro is None:
                summary.undefined.append(name)
                continue
            file = bisect_right(bases, macro.loc) - 1
            defined.append(name)
            numbers.extend((file, macro.loc - bases[file], len(macro.text)))
        summary.defined = SEPARATOR.join(defined)
        summary.definitions = array("i", numbers).tobytes()

    def _words(self, mark: _Mark, found: list[Header | None]) -> dict[str, str]:
        """Every name that could have been a macro to the run, each with an empty value."""
        reached = {number: offset for number, offset, _, _ in mark.readers}
        words = self.index.words
        gaps = self._gaps()
        for number, reader in enumerate(self.readers[: mark.files]):
            text, start = reader.file.text, 0 if number else self._offset
            end = reached.get(number, len(text))
            for gap_start, gap_end in sorted(gaps[number]):
                _add_words(words, text[start : min(gap_start, end)])
                start = gap_end
            _add_words(words, text[start:end])
        for header in found:
            if header is not None and header.path in self._start.guards:
                words[self._start.guards[header.path]] = ""
        return words

    def _gaps(self) -> list[list[tuple[int, int]]]:
        """For each file, the stretches whose words are known already, or were never read."""
        gaps: list[list[tuple[int, int]]] = [[] for _ in self.readers]
        gaps[0] += self.index.skimmed
        bases = [reader.file.base for reader in self.readers]
        for start, end in self._pp.skipped[self._first_skipped :]:
            number = bisect_right(bases, start) - 1
            start, end = start - bases[number], end - bases[number]
            if "elif" not in remove_splices(self.readers[number].file.text[start:end]):
                gaps[number].append((start, end))
        return gaps

    def _used_macros(self, words: dict[str, str]) -> list[Macro]:
        """The outside macros that the words reach; their own words are added."""
        used: list[Macro] = []
        macros = self._macros
        if len(words) < len(macros):
            names = [name for name in words if name in macros]
        else:
            names = [name for name in macros if name in words]
        pending = [macros[name] for name in sorted(names)]
        while pending:
            macro = pending.pop()
            used.append(macro)
            for word in _words(macro.text):
                if word not in words:
                    words[word] = ""
                    if word in macros:
                        pending.append(macros[word])
        return used


def is_storable(text: str) -> bool:
    """A NUL would split the vocabulary, and a universal character name hide a word."""
    return SEPARATOR not in text and not ("\\" in text and ("\\u" in text or "\\U" in text))


def _words(text: str) -> list[str]:
    return decode(encode(remove_splices(text)).translate(_WORDS_APART)).split()


def _add_words(words: dict[str, str], text: str) -> None:
    for word in _words(text):
        words[word] = ""
