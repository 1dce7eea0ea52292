"""Watches a run being compiled in full, and makes the `Run` to store."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from cfront.headers import conditions
from cfront.headers.digests import Digests, digest
from cfront.headers.index import Index, packed
from cfront.headers.name_table import build_table
from cfront.headers.run import Run, StoredLookup, StoredReader, Summary
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.reader import Reader
from cfront.lex.search import Header, Question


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
        self._unrepeatable: Final = pp.context_uses - pp.counter + pp.diagnostic_count
        self._is_spoiled = False
        self._numbers: Final = {pp.readers[-1]: 0}
        self._found_by: Final = [0]  # each file's look-up
        self._asked: Final[dict[StoredLookup, int]] = {}
        self._last_lookup = 0
        self._mark: _Mark | None = None
        pp.asked = self.index.asked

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

    def stop(self, digests: Digests) -> Summary | None:
        """Gives what the run depends on; None if no mark was reached."""
        mark, pp = self._mark, self._pp
        pp.asked = None
        if mark is None:
            return None
        summary = Summary()
        summary.lookups, summary.readers = self.lookups[: mark.lookups], mark.readers
        summary.counter_steps = mark.counter - self._start.counter
        summary.skimmed = self.index.skimmed
        self._store_files(summary, mark, digests)
        found = conditions.look_up_again(summary, pp, self._start)
        self._store_once(summary, mark, found)
        asked = self.index.asked
        for name in sorted(asked.intersection(self._macros)):
            macro = self._macros[name]
            summary.used_macros[name] = conditions.describe_macro(macro, pp)
            summary.macro_locs.append(macro.loc)
        summary.surroundings = conditions.surroundings(summary, found, pp, self._start)
        contents = [file[1] for file in summary.files]
        facts = (self.key, summary.used_macros, summary.surroundings, contents, summary.readers)
        summary.identity = digest(repr(facts))
        return summary

    @property
    def has_declarations(self) -> bool:
        return self._mark is not None and self._mark.declarations > 0

    def finish(self, summary: Summary) -> Run:
        """Adds what the run does. It may be called at any time after `stop`."""
        mark, index = self._mark, self.index
        assert mark is not None
        summary.eager = [number for number in index.eager if number < mark.declarations]
        summary.tagged = [number for number in index.tagged if number < mark.declarations]
        summary.first_expansion = self._first_expansion
        self._store_macro_changes(summary)
        bulk = index.bulk(mark.declarations, self._first_expansion, mark.expansions)
        return Run(summary, build_table(index.entries(mark.declarations)), bulk)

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
        bases = [reader.file.base for reader in self.readers]
        numbers: list[int] = []
        for name, macro in dict(self.macro_changes[: self.marked_changes]).items():
            if macro is self._macros.get(name):
                continue
            if macro is None:
                summary.undefined.append(name)
                continue
            file = bisect_right(bases, macro.loc) - 1
            summary.defined.append(name)
            numbers.extend((file, macro.loc - bases[file], len(macro.text)))
        summary.definitions = packed("I", numbers)
