"""A stored run, put to use in this compile."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right
from typing import Final

from cfront.basic.source import EXPANSION_SHIFT, SPELLING_MASK, VIA_ARGUMENT, decode, encode
from cfront.basic.warning_state import WarningState
from cfront.headers.on_demand import KnownTag, LazyHeader, Piece
from cfront.headers.recorder import IS_PRAGMA
from cfront.headers.run import TAG_MARK, Run, tag_key
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.reader import Conditional
from cfront.lex.tokens import PRAGMA, PRAGMA_END, Token
from cfront.sema.context import Sema
from cfront.sema.pragma_state import PragmaState


class Replay(LazyHeader):
    def __init__(self, run: Run, pp: Preprocessor, sema: Sema, first_position: int) -> None:
        self.run: Final = run
        self.size: Final = len(run.spans) // 2
        self._pp: Final = pp
        self._sema: Final = sema
        self._file: Final = pp.readers[-1].file
        self._first_position: Final = first_position
        self._pieces: Final[dict[int, Piece]] = {}
        # The pragmas in force after each eager piece; no other piece changes them.
        self._after_pieces: Final = [-1]
        self._states: Final = [(sema.pragmas, sema.diagnostics.state)]

        self._local_starts: Final = [1]
        self._real_starts: Final = [self._file.base]
        start = len(self._file.text) + 2
        for name in run.used_macros[::2]:
            macro = pp.macros[name]
            self._local_starts.append(start)
            self._real_starts.append(macro.loc)
            start += len(macro.text) + 1
        self._expansions: Final[dict[int, int]] = {0: 0}

    def skip_text(self) -> None:
        """Leaves the preprocessor as reading the run would have."""
        pp, run, file = self._pp, self.run, self._file
        reader = pp.readers[-1]
        reader.offset, reader.guard = run.end, run.guard
        reader.items_read += 1
        reader.conditionals.clear()
        for line in run.conditionals:
            offset, taken, seen_else, guard = line.split(" ")
            conditional = Conditional(file.base + int(offset), guard)
            conditional.taken, conditional.seen_else = taken == "1", seen_else == "1"
            reader.conditionals.append(conditional)
        spans = run.macro_spans.tolist()
        for index, name in enumerate(run.changed_macros):
            start, length = spans[2 * index], spans[2 * index + 1]
            if length:
                pp.macros[name] = Macro(name, file.base + start, file.text[start : start + length])
            else:
                del pp.macros[name]
        pp.counter += run.counter_steps
        pp.context_uses += run.counter_steps
        if run.includes_once:
            pp.once.add(os.path.realpath(file.name))

    def declared_again(self) -> tuple[list[str], list[str]]:
        """The names and the tags in scope that the run also declares."""
        scope, table = self._sema.scopes.file, self.run.names
        if len(scope.names) + len(scope.tags) < table.rough_size:
            names = [name for name in scope.names if table.get(encode(name))]
            return names, [name for name in scope.tags if table.get(tag_key(name))]
        own = [decode(key) for key in table.names_with_values()]
        names = [name for name in own if name in scope.names]
        return names, [name[1:] for name in own if name[0] == "." and name[1:] in scope.tags]

    def piece(self, number: int) -> Piece:
        piece = self._pieces.get(number)
        if piece is None:
            position = self._first_position + number
            piece = self._pieces[number] = Piece(self, number, position, position)
        return piece

    def note_pragmas_after(self, piece: Piece) -> None:
        self._after_pieces.append(piece.number)
        self._states.append((self._sema.pragmas, self._sema.diagnostics.state))

    def ordinary(self, name: str) -> list[Piece]:
        numbers = self.run.names.get(encode(name))
        return [self.piece(int(number)) for number in numbers.split(b",")] if numbers else []

    def tag(self, name: str) -> KnownTag | None:
        entry = self.run.names.get(tag_key(name))
        if entry is None:
            return None
        keyword, is_defined, loc, first, *shapers = entry.decode().split(",")
        pieces = [self.piece(int(number)) for number in shapers]
        return KnownTag(
            keyword, self._real(int(loc)), self.piece(int(first)), pieces, is_defined == "1"
        )

    def ordinary_names(self) -> list[str]:
        keys = self.run.names.names_with_values()
        return [decode(key) for key in keys if not key.startswith(TAG_MARK)]

    def pragmas(self, piece: Piece) -> tuple[PragmaState, WarningState]:
        return self._states[bisect_left(self._after_pieces, piece.number) - 1]

    def tokens(self, piece: Piece) -> list[Token]:
        run = self.run
        start, end = run.spans[2 * piece.number], run.spans[2 * piece.number + 1]
        if start >= 0:
            return self._pp.lexer.tokenize(
                self._file.text[start:end], self._file.base + start, True
            )
        first, stop = 3 * (-1 - start), 3 * (-1 - end)
        text_start = run.token_numbers[first - 1] if first else 0
        numbers = run.token_numbers[first:stop].tolist()
        tokens: list[Token] = []
        for index in range(0, len(numbers), 3):
            loc, flags, text_end = numbers[index], numbers[index + 1], numbers[index + 2]
            text = run.token_text[text_start:text_end]
            kind = PRAGMA if flags & IS_PRAGMA else self._pp.classify(text) if text else PRAGMA_END
            tokens.append(Token(kind, text, self._real(loc), flags & ~IS_PRAGMA))
            text_start = text_end
        return tokens

    def _real(self, local: int) -> int:
        if not local:
            return 0
        spelling = local & SPELLING_MASK
        region = (
            0
            if spelling <= len(self._file.text)
            else bisect_right(self._local_starts, spelling) - 1
        )
        spelling += self._real_starts[region] - self._local_starts[region]
        return spelling | local & VIA_ARGUMENT | self._expansion(local >> EXPANSION_SHIFT)

    def _expansion(self, number: int) -> int:
        bits = self._expansions.get(number)
        if bits is None:
            site = self._real(self.run.expansion_sites[number - 1])
            bits = self._pp.sources.add_expansion(self.run.expansion_names[number - 1], site)
            self._expansions[number] = bits
        return bits
