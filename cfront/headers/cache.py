"""Finds the stored run for a place in a header, and stores new ones."""

from __future__ import annotations

from typing import Final

from cfront.headers import conditions
from cfront.headers.conditions import Match
from cfront.headers.digests import Digests, digest
from cfront.headers.effects import SemaState
from cfront.headers.on_demand import OnDemand
from cfront.headers.recorder import Recorder
from cfront.headers.run import Summary, from_parts, to_parts
from cfront.headers.skimmed_words import SkimmedWords
from cfront.headers.store import Store
from cfront.headers.writer import WRITER
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.tokens import Token
from cfront.sema.context import Sema

_ALONE: Final = "-alone"  # ends the name of a run that used nothing declared before it
# Past this many earlier names, a run is taken to depend on them without a look.
_MOST_NAMES_COMPARED: Final = 4096


class Cache:
    """A run is stored under its file's content and place, and named for the declarations before it.

    The *history* stands for all of those: a digest of earlier runs, and of other tokens.
    """

    def __init__(self, pp: Preprocessor, sema: Sema, on_demand: OnDemand) -> None:
        self.state: Final = SemaState(sema)
        self.store: Final = Store()
        self._pp: Final = pp
        self._sema: Final = sema
        self._on_demand: Final = on_demand
        options = pp.options
        self._setting: Final = digest(WRITER + repr(options.language()))
        self._digests: Final = Digests(self.store, pp.start_time, self._setting)
        self._contents: Final[dict[tuple[str, bool], str]] = {}  # a file is read only once
        self._history = "0"
        self._recent: list[str] = []  # the declarations that the history does not hold yet
        self._macro_history = digest(pp.sources.files[0].text)  # the predefined ones
        self._recent_macros: list[str] = []
        self._earlier_names: list[str] | None = None  # at the start of the run being recorded

    def note_tokens(self, tokens: list[Token]) -> None:
        """A declaration that belongs to no run."""
        in_main_file = self._pp.sources.in_main_file(tokens[0].loc)
        self.note_text(" ".join([token.text for token in tokens]) + ("." if in_main_file else ""))

    def note_text(self, text: str) -> None:
        self._recent.append(text)

    def note_macro(self, name: str, macro: Macro | None) -> None:
        """A `#define` or `#undef` that belongs to no run."""
        described = "" if macro is None else conditions.describe_macro(macro, self._pp)
        self._recent_macros.append(f"{len(described)} {name} {described}")

    def key(self) -> str:
        """For the run that starts here."""
        reader, warnings = self._pp.readers[-1], self._pp.diagnostics.state
        file = reader.file
        place = (file.name, file.on_disk)
        if place not in self._contents:
            self._contents[place] = self._digests.of(file.data, file.name, file.on_disk)
        facts = (
            (self._setting, warnings.settings, warnings.silent),
            (self._contents[place], file.markers[-1].is_system, reader.offset),
            [(c.loc - file.base, c.guard, c.taken, c.seen_else) for c in reader.conditionals],
        )
        return digest(repr(facts))

    def find(self, key: str) -> Match | None:
        """The caller must replay the run that this gives, or else record one."""
        if self._recent:
            self._history = digest("\n".join([self._history, *self._recent]))
            self._recent = []
        if self._recent_macros:
            self._macro_history = digest("\n".join([self._macro_history, *self._recent_macros]))
            self._recent_macros = []
        names = self.store.names(key)
        for name in names:
            if name.startswith(self._history + "-") and (found := self._match(key, name, False)):
                return found
        self._earlier_names = self._names_so_far()
        for name in names:
            is_other = name.endswith(_ALONE) and not name.startswith(self._history + "-")
            if is_other and (found := self._match(key, name, True)):
                return found
        return None

    def keep(self, recorder: Recorder) -> None:
        """The entry itself is made by `store.flush`."""
        summary = recorder.stop(self._digests)
        if summary is not None:
            summary.macro_history = self._macro_history
            history, earlier = self._history, self._earlier_names
            self.store.later(lambda: self._write(recorder, summary, history, earlier))
            self._note_run(summary, recorder.has_declarations)
        for name, macro in recorder.macro_changes[
            0 if summary is None else recorder.marked_changes :
        ]:
            self.note_macro(name, macro)

    def _write(
        self, recorder: Recorder, summary: Summary, history: str, earlier: list[str] | None
    ) -> None:
        run = recorder.finish(summary)
        mark = _ALONE if conditions.stands_alone(run, earlier) else ""
        # Not the files' contents: the run of an edited header takes the place of the old one.
        paths = [reader.file.name for reader in recorder.readers[1:]]
        variant = digest(repr((summary.used_macros, summary.surroundings, paths)))
        self.store.write(recorder.key, f"{history}-{variant}{mark}", to_parts(run))

    def _match(self, key: str, name: str, must_stand_alone: bool) -> Match | None:
        parts = self.store.read(key, name)
        if parts is None:
            return None
        run = from_parts(parts)
        if must_stand_alone and not conditions.stands_alone(run, self._earlier_names):
            return None
        words = None
        if run.summary.macro_history != self._macro_history:
            words = SkimmedWords(self.store, key, self._pp.readers[-1].file)
        found = conditions.match(run, self._pp, self._digests, words)
        if found is not None:
            self._note_run(run.summary, run.size > 0)
        return found

    def _note_run(self, summary: Summary, has_declarations: bool) -> None:
        self._macro_history = digest(self._macro_history + summary.identity)
        if has_declarations:
            self._history = digest(self._history + summary.identity)

    def _names_so_far(self) -> list[str] | None:
        """All that is declared; None if a run must be taken to depend on what came before it."""
        scopes = self._sema.scopes
        count = len(scopes.file.names) + len(scopes.file.tags)
        if count > _MOST_NAMES_COMPARED or self.state.now() != self.state.at_start:
            return None
        unparsed = self._on_demand.few_names()
        if unparsed is None:
            return None
        return [*scopes.file.names, *scopes.file.tags, *scopes.local_externs, *unparsed]
