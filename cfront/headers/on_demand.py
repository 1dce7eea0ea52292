"""Parses a header's declarations when their names are first looked up.

Each is parsed as if in its own place: at file scope, under the pragmas in force there, and blind
to the declarations after it. A record is first an empty shell, so that a pointer to it costs
nothing; its body is parsed when something needs it.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from cfront.ast.declarations import RecordDecl, ValueDecl
from cfront.ast.node import Decl
from cfront.basic.warning_state import WarningState
from cfront.headers.name_table import Key, tag_key
from cfront.lex.tokens import Token
from cfront.parser.cursor import Parser
from cfront.parser.file_scope import parse_item, parser_of
from cfront.sema import attributes
from cfront.sema.context import Sema
from cfront.sema.pragma_state import PragmaState
from cfront.sema.scopes import Journal, LazyDeclarations

_NO_HORIZON: Final = 1 << 60
# A piece is parsed in the middle of the one that needs it, and a chain of those has no limit.
_PIECES_PER_STACK: Final = 64


class Piece:
    """One declaration that can be parsed later. It sees the pieces placed below `horizon`."""

    def __init__(self, header: LazyHeader, number: int, position: int, horizon: int) -> None:
        self.header: Final = header
        self.number: Final = number
        self.position: Final = position
        self.horizon: Final = horizon
        self.is_taken = False


class KnownTag:
    """`pieces` give it attributes or a body; if it `is_defined`, the last of them has the body."""

    def __init__(
        self, keyword: str, loc: int, first: Piece, pieces: list[Piece], is_defined: bool
    ) -> None:
        self.keyword: Final = keyword
        self.loc: Final = loc
        self.first: Final = first
        self.pieces: Final = pieces
        self.is_defined: Final = is_defined


class LazyHeader:
    def ordinary(self, key: Key) -> list[Piece]:
        raise NotImplementedError

    def tag(self, key: Key) -> KnownTag | None:
        """The key's name starts with `TAG_MARK`."""
        raise NotImplementedError

    def ordinary_names(self) -> list[str]:
        raise NotImplementedError

    def few_names(self) -> list[str] | None:
        """Every name and tag that it declares; None if they are too many to go through."""
        return None

    def uses(self, key: Key) -> bool:
        """Whether any of its declarations refers to the function or variable."""
        return False

    def tokens(self, piece: Piece) -> list[Token]:
        raise NotImplementedError

    def pragmas(self, piece: Piece) -> tuple[PragmaState, WarningState]:
        raise NotImplementedError

    def accepts_repeat(self, decl: Decl) -> bool:
        return False

    def prevails(self, decl: Decl) -> bool:
        return False


class OrderedHeader(LazyHeader):
    """One whose pieces are numbered in the order of its text; each sees those before it."""

    def __init__(self, sema: Sema, first_position: int) -> None:
        self._sema: Final = sema
        self.first_position: Final = first_position
        self._pieces: Final[dict[int, Piece]] = {}
        self._pragmas_start: Final = [0]
        self._pragmas: Final = [(sema.pragmas, sema.diagnostics.state)]

    def piece(self, number: int) -> Piece:
        piece = self._pieces.get(number)
        if piece is None:
            position = self.first_position + number
            piece = self._pieces[number] = Piece(self, number, position, position)
        return piece

    def note_pragmas(self, first_number: int) -> None:
        """The pragmas now in force hold from that piece on."""
        self._pragmas_start.append(first_number)
        self._pragmas.append((self._sema.pragmas, self._sema.diagnostics.state))

    def pragmas(self, piece: Piece) -> tuple[PragmaState, WarningState]:
        return self._pragmas[bisect_right(self._pragmas_start, piece.number) - 1]


class OnDemand(LazyDeclarations):
    def __init__(self, sema: Sema) -> None:
        self._sema: Final = sema
        self._headers: Final[list[LazyHeader]] = []
        self._asked: Final[set[str]] = set()  # names whose pieces are all parsed or postponed
        self.next_position = 0
        self._horizon = _NO_HORIZON
        self._open_pieces = 0
        self._interrupted: Journal | None = None  # of the declaration that the open pieces serve
        # Names that were looked up while some piece of theirs lay past the horizon: with the
        # position of that piece, and whether the name is a tag.
        self._postponed: list[tuple[int, str, bool]] = []
        # For a name or tag: the first horizon that sees it, and what earlier ones see.
        self._places: Final[dict[Decl, tuple[int, Decl | None]]] = {}
        self._unread_bodies: Final[dict[RecordDecl, list[Piece]]] = {}

    def add(self, header: LazyHeader, size: int, names: list[str], tags: list[str]) -> None:
        """`names` and `tags` are declared already, and may be declared again by the header."""
        self._asked.clear()
        if header not in self._headers:
            self._headers.append(header)
        self._postponed += [(self.next_position, name, False) for name in names]
        self._postponed += [(self.next_position, name, True) for name in tags]
        self.next_position += size

    def parse_in_place(self, piece: Piece) -> None:
        """Until `catch_up`, names resolve as they do at the piece, which the caller parses."""
        piece.is_taken = True
        self.catch_up(piece.horizon)

    def catch_up(self, horizon: int = _NO_HORIZON) -> None:
        self._horizon = horizon
        while self._postponed and min(self._postponed)[0] < horizon:
            due = [entry for entry in self._postponed if entry[0] < horizon]
            self._postponed = [entry for entry in self._postponed if entry[0] >= horizon]
            for _, name, is_tag in due:
                if is_tag:
                    self.bring_in_tag(name)
                else:
                    self._parse_due(name)

    def few_names(self) -> list[str] | None:
        found: list[str] = []
        for header in self._headers:
            names = header.few_names()
            if names is None:
                return None
            found += names
        return found

    def mark_used(self) -> None:
        """Marks what only unparsed declarations refer to, as parsing them would have."""
        for name, decl in self._sema.scopes.file.names.items():
            if isinstance(decl, ValueDecl) and not decl.entity.referenced:
                key = Key(name)
                decl.entity.referenced = any([header.uses(key) for header in self._headers])

    def bring_in(self, name: str) -> None:
        if self._headers and name not in self._asked:
            self._asked.add(name)
            self._parse_due(name)

    def _parse_due(self, name: str) -> None:
        key = Key(name)
        for header in self._headers:
            for piece in header.ordinary(key):
                if self._is_due(piece, name, False):
                    self._parse(piece)

    def bring_in_tag(self, name: str) -> None:
        key = tag_key(name)
        for header in self._headers:
            known = header.tag(key)
            if known is None:
                continue
            if known.keyword == "enum":
                for piece in known.pieces:
                    if self._is_due(piece, name, True):
                        self._parse(piece)
            elif known.first.position < self._horizon:
                self._prepare_record(name, known)
            else:
                self._postponed.append((known.first.position, name, True))

    def names(self) -> list[str]:
        return [name for header in self._headers for name in header.ordinary_names()]

    def note_declared(self, decl: Decl, earlier: Decl | None) -> None:
        if self._headers:
            self._places[decl] = (min(self._horizon, self.next_position), earlier)

    def as_seen_here(self, decl: Decl) -> Decl | None:
        seen: Decl | None = decl
        while self._horizon != _NO_HORIZON and seen is not None:
            place = self._places.get(seen)
            if place is None or place[0] <= self._horizon:
                break
            seen = place[1]
        return seen

    def accepts_repeat(self, decl: Decl) -> bool:
        return any(header.accepts_repeat(decl) for header in self._headers)

    def prevails(self, decl: Decl) -> bool:
        return any(header.prevails(decl) for header in self._headers)

    def _is_due(self, piece: Piece, name: str, is_tag: bool) -> bool:
        if piece.is_taken:
            return False
        if piece.position >= self._horizon:
            self._postponed.append((piece.position, name, is_tag))
        return piece.position < self._horizon

    def _prepare_record(self, name: str, known: KnownTag) -> None:
        sema = self._sema
        record = sema.scopes.file.tags.get(name)
        if record is None:
            record = sema.scopes.file.tags[name] = RecordDecl(known.loc, known.keyword, name)
            self._places[record] = (known.first.horizon, None)
            outer = _Setting(sema, known.first)
            attributes.apply_pushed(sema, record)
            outer.restore()
        if not isinstance(record, RecordDecl):
            return
        for piece in known.pieces:
            if self._is_due(piece, name, True):
                self._unread_bodies.setdefault(record, []).append(piece)
                record.loader = self._read_body
                if known.is_defined and piece is known.pieces[-1]:
                    record.is_defined = True
        if record.own_body is not None:
            record.load()  # a second definition is checked at once

    def _read_body(self, record: RecordDecl) -> None:
        record.is_defined = record.own_body is not None and not record.being_defined
        for piece in self._unread_bodies.pop(record):
            if not piece.is_taken:
                self._parse(piece)
        journal = self._interrupted if self._open_pieces else self._sema.scopes.journal
        if journal is not None:
            journal.loaded(record)

    def _parse(self, piece: Piece) -> None:
        piece.is_taken = True
        horizon, self._horizon = self._horizon, piece.horizon
        if not self._open_pieces:
            self._interrupted = self._sema.scopes.journal
        outer = _Setting(self._sema, piece)
        parser = parser_of(self._sema, piece.header.tokens(piece))
        self._open_pieces += 1
        if self._open_pieces % _PIECES_PER_STACK:
            parse_item(parser)
        else:
            _parse_on_new_stack(parser)
        self._open_pieces -= 1
        outer.restore()
        self.catch_up(horizon)


def _parse_on_new_stack(parser: Parser) -> None:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        pool.submit(parse_item, parser).result()


class _Setting:
    """Moves Sema to a piece's place, and back."""

    def __init__(self, sema: Sema, piece: Piece) -> None:
        diagnostics, scopes = sema.diagnostics, sema.scopes
        self._sema: Final = sema
        self._place: Final = (scopes.current, sema.function, sema.record, sema.unevaluated)
        self._state: Final = (sema.pragmas, diagnostics.state, diagnostics.muted, scopes.journal)
        scopes.current, sema.function, sema.record, sema.unevaluated = scopes.file, None, None, 0
        sema.pragmas, diagnostics.state = piece.header.pragmas(piece)
        diagnostics.muted, scopes.journal = True, None

    def restore(self) -> None:
        sema = self._sema
        diagnostics, scopes = sema.diagnostics, sema.scopes
        scopes.current, sema.function, sema.record, sema.unevaluated = self._place
        sema.pragmas, diagnostics.state, diagnostics.muted, scopes.journal = self._state
