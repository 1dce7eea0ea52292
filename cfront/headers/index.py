"""The declarations of a run that is being recorded: their tokens, and the names they declare."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import EnumDecl
from cfront.basic.source import Sources, encode, from_macro
from cfront.headers.effects import Watch
from cfront.headers.name_table import TAG_MARK
from cfront.headers.run import AT_FILE_SCOPE, IS_PRAGMA, IS_USED, SEPARATOR, WORD_SHIFT
from cfront.lex.tokens import PRAGMA, Token

# How a declaration bears on a tag.
MENTIONS: Final = 0
SHAPES: Final = 1
DEFINES: Final = 2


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
        # Words that a search of the text would miss: pasted ones, and those of skimmed stretches.
        self.words: Final[dict[str, str]] = {}
        self.skimmed: Final[list[tuple[int, int]]] = []  # offsets in the run's own file
        self._names: Final[list[str]] = []
        self._name_facts: Final[list[int]] = []  # a declaration's number, then two bits of flags
        self._tags: Final[list[TagEvent]] = []
        self._vocabulary: Final[dict[str, int]] = {}
        self._token_words: Final[list[int]] = []
        self._token_locs: Final[list[int]] = []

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
        self.spans.append(-1 - len(self._token_locs))
        for token in tokens:
            flags = token.flags | (IS_PRAGMA if token.kind == PRAGMA else 0)
            self._token_words.append(self._word(token.text) << WORD_SHIFT | flags)
            self._token_locs.append(token.loc)
        self.spans.append(-1 - len(self._token_locs))

    def fill_in(self, entries: dict[str, str], size: int) -> None:
        """Sets the name table's values, for the first `size` declarations."""
        last_facts, first_value = -1, ""
        for place, name in enumerate(self._names):
            facts = self._name_facts[place]
            number, flags = facts >> 2, facts & 3
            if number >= size:
                break
            if facts != last_facts:
                last_facts = facts
                first_value = str(flags) if flags == IS_USED else f"{flags},{number}"
            known = entries.get(name)
            if not known:
                entries[name] = first_value
            elif flags != IS_USED or known[0] < "2":
                entries[name] = f"{int(known[0]) | flags}{known[1:]}{first_value[1:]}"
        for event in self._tags:
            if event.number >= size:
                break
            key = TAG_MARK + event.name
            value = entries.get(key) or f"0,{event.keyword},{event.loc},{event.number}"
            if event.effect != MENTIONS:
                value += f",{event.number}"
            entries[key] = "1" + value[1:] if event.effect == DEFINES else value

    def bulk(self, size: int, first_expansion: int, end_expansion: int) -> list[bytes]:
        """As `Run.bulk`."""
        from array import array

        names = self._sources.expansion_names[first_expansion:end_expansion]
        sites = self._sources.expansion_sites[first_expansion:end_expansion]
        if not self._token_locs:
            names, sites = [], []
        words = [self._word(name) for name in names]
        return [
            array("i", self.spans[: 2 * size]).tobytes(),
            encode(SEPARATOR.join(self._vocabulary)),
            array("i", self._token_words).tobytes(),
            array("q", self._token_locs).tobytes(),
            array("i", words).tobytes(),
            array("q", sites).tobytes(),
        ]

    def _note_names(self, names: list[str], flags: int) -> None:
        facts = self.size << 2 | flags
        for name in names:
            self._names.append(name)
            self._name_facts.append(facts)

    def _word(self, text: str) -> int:
        word = self._vocabulary.get(text)
        if word is None:
            word = self._vocabulary[text] = len(self._vocabulary)
        return word

    def _is_plain_text(self, tokens: list[Token]) -> bool:
        """Whether the text between its ends is these very tokens, and white space."""
        letters = 0
        for token in tokens:
            if from_macro(token.loc) or token.kind == PRAGMA:
                return False
            letters += len(token.text)
        file = self._sources.spelling_file(tokens[0].loc)
        start, end = tokens[0].loc - file.base, tokens[-1].loc + len(tokens[-1].text) - file.base
        text = file.text[start:end]
        spaces = text.count(" ") + text.count("\t") + text.count("\n")
        return letters + spaces == len(text) == end - start and '"' not in text and "'" not in text
