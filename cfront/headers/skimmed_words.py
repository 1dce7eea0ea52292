"""The words of a run's skimmed text, which matter only to a compile that has other macros.

Gathering them would add a fifth to the first sight, so the first such compile does it.
"""

from __future__ import annotations

from typing import Final

from cfront.basic.source import SourceFile
from cfront.headers.digests import digest
from cfront.headers.name_table import NameTable, build_table
from cfront.headers.store import Store
from cfront.lex.macros import Macro

_WORTH_STORING: Final = 16 << 10  # letters of text


class SkimmedWords:
    def __init__(self, store: Store, key: str, file: SourceFile) -> None:
        """`key` is that of the runs that start here in the file, and so stands for its content."""
        self._store: Final = store
        self._key: Final = key
        self._file: Final = file

    def among(self, stretches: list[tuple[int, int]], macros: dict[str, Macro]) -> list[str]:
        """The names of the macros that the stretches mention."""
        if sum([end - start for start, end in stretches]) < _WORTH_STORING:
            return [word for word in words_in(self._file, stretches) if word in macros]
        key = digest(f"{self._key} {stretches}")
        parts = self._store.read(key, "words")
        if parts is not None:
            return NameTable(parts[0], parts[1]).among(macros)
        words = dict.fromkeys(words_in(self._file, stretches), "")
        self._store.later(lambda: self._write(key, words))
        return [name for name in macros if name in words]

    def _write(self, key: str, words: dict[str, str]) -> None:
        table = build_table(words)
        self._store.write(key, "words", [table.lines, table.slots])


def words_in(file: SourceFile, stretches: list[tuple[int, int]]) -> list[str]:
    """Skimmed text is ASCII."""
    text = " ".join([file.between(start, end) for start, end in stretches])
    spaces = {code: " " for code in range(128) if not f"_{chr(code)}".isidentifier()}
    return text.translate(spaces).split()
