"""Finds the stored run for a place in a header, and stores new ones."""

from __future__ import annotations

import os
from hashlib import sha256
from typing import Final

from cfront.basic.source import encode
from cfront.headers import conditions
from cfront.headers.recorder import Recorder
from cfront.headers.run import Run, from_bytes, to_bytes
from cfront.headers.store import Store
from cfront.headers.writer import WRITER
from cfront.lex.preprocessor import Preprocessor
from cfront.sema.context import Sema

_ALONE: Final = "-alone"  # ends the name of a run that used nothing declared before it


def digest(text: str) -> str:
    return sha256(encode(text)).hexdigest()[:32]


class Cache:
    """A run is stored under its file's content and place, and named for the declarations before it.

    `history` stands for all of those, as a digest of their tokens.
    """

    def __init__(self, pp: Preprocessor, sema: Sema) -> None:
        self._pp: Final = pp
        self._sema: Final = sema
        self._store: Final = Store()
        self._contents: Final[dict[str, str]] = {}
        self._runs: Final[dict[tuple[str, str], Run | None]] = {}
        self._history = "0"
        self._recent: list[str] = []  # the declarations since the last run began or ended

    def note_declaration(self, text: str) -> None:
        self._recent.append(text)

    def end_stretch(self) -> str:
        """Folds the recent declarations into the history, and gives their own digest."""
        own = digest("\n".join(self._recent)) if self._recent else ""
        self._recent = []
        self.note_run(own)
        return own

    def note_run(self, own_digest: str) -> None:
        if own_digest:
            self._history = digest(self._history + own_digest)

    def key(self) -> str:
        """For the run that starts here."""
        options, reader = self._pp.options, self._pp.readers[-1]
        file = reader.file
        if file.name not in self._contents:
            self._contents[file.name] = sha256(file.data).hexdigest()
        facts = (
            WRITER,
            options.language(),
            bool(self._pp.once) and os.path.realpath(file.name) in self._pp.once,
            (self._contents[file.name], file.markers[-1].is_system, reader.offset),
            [(each.loc - file.base, each.taken, each.guard) for each in reader.conditionals],
        )
        return digest(repr(facts))

    def find(self, key: str) -> Run | None:
        for name in self._store.names(key):
            same_history = name.startswith(self._history + "-")
            run = self._load(key, name) if same_history or name.endswith(_ALONE) else None
            if run is None or not conditions.holds(run, self._pp):
                continue
            if same_history or conditions.stands_alone(run, conditions.earlier_names(self._sema)):
                return run
        return None

    def _load(self, key: str, name: str) -> Run | None:
        if (key, name) not in self._runs:
            data = self._store.read(key, name)
            self._runs[key, name] = None if data is None else from_bytes(data)
        return self._runs[key, name]

    def keep(self, recorder: Recorder, end: int) -> None:
        history = self._history
        run = recorder.finish(end, self.end_stretch())
        if run is not None:
            mark = _ALONE if conditions.stands_alone(run, recorder.earlier_names) else ""
            variant = digest(repr((run.used_macros, run.surroundings, run.ignored_warnings)))
            self._store.write(recorder.key, f"{history}-{variant}{mark}", to_bytes(run))
