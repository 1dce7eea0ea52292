"""The declarations of a run that is being recorded: their tokens, and the names they declare."""

from __future__ import annotations

import marshal
from struct import Struct
from typing import Final

from cfront.ast.declarations import EnumDecl
from cfront.basic.source import Sources, from_macro
from cfront.headers.effects import Watch
from cfront.headers.name_table import TAG_MARK
from cfront.headers.run import AT_FILE_SCOPE, IS_PRAGMA, IS_USED, WORD_SHIFT
from cfront.lex.reader import blank_end
from cfront.lex.tokens import PRAGMA, Token

# How a declaration bears on a tag.
MENTIONS: Final = 0
SHAPES: Final = 1
DEFINES: Final = 2

_WORD_UNIT: Final = 1 << WORD_SHIFT
_WITHOUT_SHARING: Final = 2  # the version of `marshal` that looks for no repeats


class TagEvent:
    """`loc` is that of a first mention, and otherwise 0."""

    def __init__(self, number: int, keyword: str, name: str, loc: int, effect: int) -> None:
        self.number: Final = number
        self.keyword: Final = keyword
        self.name: Final = name
        self.loc: Final = loc
        self.effect: Final = effect


class Index:
    """It only grows, so that a run can be cut short after any of its declarations."""

    def __init__(self, sources: Sources) -> None:
        self._sources: Final = sources
        self.spans: Final[list[int]] = []
        self.eager: Final[list[int]] = []
        self.tagged: Final[list[int]] = []
        # The names that the run depends on, besides the words of skimmed text.
        self.asked: Final[set[str]] = set()
        self.skimmed: Final[list[tuple[int, int]]] = []  # offsets in the run's own file
        self._names: Final[list[list[str]]] = []
        self._name_facts: Final[list[int]] = []  # a declaration's number, then two bits of flags
        self._tags: Final[list[TagEvent]] = []
        self._vocabulary: Final[dict[str, int]] = {}
        # Packed a declaration at a time: as objects, a kernel's would fill 50 MiB.
        self._token_words: Final[list[bytes]] = []
        self._token_locs: Final[list[bytes]] = []
        self._token_count = 0

    @property
    def size(self) -> int:
        return len(self.spans) // 2

    def add_text(self, start: int, end: int, names: list[str], tag: TagEvent | None) -> None:
        """A declaration that is plain text between two locations, and can wait."""
        self._note_names(names, AT_FILE_SCOPE)
        if tag is not None:
            self._tags.append(tag)
        self.spans.append(start)
        self.spans.append(end)

    def add_parsed(self, tokens: list[Token], watch: Watch, is_eager: bool) -> None:
        number = self.size
        self._note_names(watch.names, AT_FILE_SCOPE)
        self._note_names(watch.local_externs, 0)
        self._note_names(watch.used_names(), IS_USED)
        for tag, loc in watch.mentioned_tags:
            effect = SHAPES if isinstance(tag, EnumDecl) else MENTIONS
            self._tags.append(TagEvent(number, tag.keyword, tag.name, loc, effect))
        for tag in watch.shaped_tags:
            effect = DEFINES if tag.is_defined else SHAPES
            self._tags.append(TagEvent(number, tag.keyword, tag.name, 0, effect))
        if is_eager:
            self.eager.append(number)
        if watch.has_btf_tags:
            self.tagged.append(number)
        if self._is_plain_text(tokens):
            self.spans.append(tokens[0].loc)
            self.spans.append(tokens[-1].loc + len(tokens[-1].text))
            return
        words: list[int] = []
        for token in tokens:
            flags = token.flags | (IS_PRAGMA if token.kind == PRAGMA else 0)
            words.append(self._word(token.text) * _WORD_UNIT + flags)
        self._token_words.append(packed("i", words))
        self._token_locs.append(packed("q", [token.loc for token in tokens]))
        self.spans.append(-1 - self._token_count)
        self._token_count += len(tokens)
        self.spans.append(-1 - self._token_count)

    def entries(self, size: int) -> dict[str, str]:
        """Those of the name table, for the first `size` declarations."""
        entries: dict[str, str] = {}
        for place, names in enumerate(self._names):
            number, flags = self._name_facts[place] >> 2, self._name_facts[place] & 3
            if number >= size:
                break
            first_value = str(flags) if flags == IS_USED else f"{flags},{number}"
            for name in names:
                count = len(entries)
                known = entries.setdefault(name, first_value)
                if len(entries) == count and (flags != IS_USED or known[0] < "2"):
                    entries[name] = f"{int(known[0]) | flags}{known[1:]}{first_value[1:]}"
        for event in self._tags:
            if event.number >= size:
                break
            key, piece = TAG_MARK + event.name, str(event.number)
            value = entries.get(key) or f"0,{event.keyword},{event.loc},{piece}"
            state = "1" if event.effect == DEFINES else value[0]
            entries[key] = value if event.effect == MENTIONS else f"{state}{value[1:]},{piece}"
        for name in self.asked:
            if " " not in name and "\n" not in name:  # `push_macro` takes any string
                entries.setdefault(name, "")
        return entries

    def bulk(self, size: int, first_expansion: int, end_expansion: int) -> list[bytes]:
        """As `Run.bulk`."""
        names = self._sources.expansion_names[first_expansion:end_expansion]
        sites = self._sources.expansion_sites[first_expansion:end_expansion]
        if not self._token_locs:
            names, sites = [], []
        words = [self._word(name) for name in names]
        return [
            packed("i", self.spans[: 2 * size]),
            marshal.dumps(list(self._vocabulary), _WITHOUT_SHARING),
            b"".join(self._token_words),
            b"".join(self._token_locs),
            packed("i", words),
            packed("q", sites),
        ]

    def _note_names(self, names: list[str], flags: int) -> None:
        if names:
            self._names.append(names)
            self._name_facts.append(self.size * 4 + flags)

    def _word(self, text: str) -> int:
        word = self._vocabulary.get(text)
        if word is None:
            word = self._vocabulary[text] = len(self._vocabulary)
        return word

    def _is_plain_text(self, tokens: list[Token]) -> bool:
        """Whether the text between its ends is these very tokens, white space and comments."""
        for token in tokens:
            if from_macro(token.loc) or token.kind == PRAGMA:
                return False
        file = self._sources.spelling_file(tokens[0].loc)
        text, end = file.text, tokens[0].loc - file.base
        for token in tokens:
            start = token.loc - file.base
            if start != end and start != blank_end(text, end):
                return False
            end = start + len(token.text)
        return end <= file.size


def packed(code: str, numbers: list[int]) -> bytes:
    """`code` is `struct`'s for one number."""
    return Struct(f"<{len(numbers)}{code}").pack(*numbers)
