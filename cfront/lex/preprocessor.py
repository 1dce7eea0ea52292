"""The preprocessor: its state, the stack of open files, and the batches that the parser reads."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Final

from cfront.basic.diagnostics import Diagnostics
from cfront.basic.messages import Message
from cfront.basic.options import Options
from cfront.basic.paths import real_path
from cfront.basic.source import NOWHERE, LineMarker, encode
from cfront.basic.warning_state import WarningState
from cfront.lex import builtin_macros, directives, includes, limits, messages
from cfront.lex.comments import check_comments
from cfront.lex.expander import Expander
from cfront.lex.lexer import Lexer, replace_trigraphs
from cfront.lex.macros import Macro
from cfront.lex.predefined import command_line_text, include_lines, predefined_macros
from cfront.lex.reader import Directive, Reader
from cfront.lex.search import NOT_SEARCHED, Header, HeaderSearch, Question
from cfront.lex.tokens import END, LINE_START, SPACING, Token

if TYPE_CHECKING:
    from collections.abc import Callable


class Observer:
    """Is told what the preprocessor does, and may do some of it in its place. This one is idle."""

    def text_resumes(self, reader: Reader) -> None:
        """At a file's start, or after an `#include`. May move on, also into included files."""

    def text_pauses(self, offset: int) -> None:
        """The file being read has ended at `offset`, or has an `#include` there."""

    def item_starts(self, reader: Reader) -> None:
        """A directive or some text comes next. May move the reader past plain text."""

    def looked_up(self, question: Question, header: Header | None) -> None:
        pass

    def macro_changed(self, name: str, macro: Macro | None) -> None:
        pass


class Preprocessor:
    def __init__(
        self,
        options: Options,
        diagnostics: Diagnostics,
        name: str,
        data: bytes,
        has_attribute: Callable[[str, bool], int],
        has_builtin: Callable[[str], bool],
    ) -> None:
        self.options: Final = options
        self.diagnostics: Final = diagnostics
        self.sources: Final = diagnostics.sources
        self.has_attribute: Final = has_attribute
        self.has_builtin: Final = has_builtin
        self.lexer: Final = Lexer(options, diagnostics)
        self.search = HeaderSearch(options)
        self.start_time = time.time()
        self.text_output = False  # for `-E`: pragmas are passed on as they are written
        self.missing_headers_are_dependencies = False  # for `-MG`
        self.skipped: Final[list[tuple[int, int]]] = []  # for `-verify`: what `#if` left out
        self.pushed_warnings: Final[list[WarningState]] = []  # for `-E`, which has no parser

        self.observer = Observer()
        self.asked: set[str] | None = None  # if set, it gathers each name given to `macro`
        self._diagnostics_seen = 0
        self._own_diagnostics = 0

        # All that an `#include` can change or depend on.
        self.macros: dict[str, Macro] = {}
        self.pushed_macros: Final[dict[str, list[Macro | None]]] = {}
        self.guards: Final[dict[str, str]] = {}  # a header's path, and the macro that guards it
        self.once: Final[dict[str, str]] = {}  # by real path, the path that it was found under
        self.counter = 0
        self.context_uses = 0  # counts embedded files, and `builtin_macros.CONTEXT_NAMES`
        self.dependencies: Final[dict[str, bool]] = {}  # paths found, and if they are the system's

        command_line = self._predefine()
        self._flags_file: Final = command_line.file
        forced = include_lines(options.forced_includes)
        self._forced_includes_start: Final = len(command_line.file.text) - len(forced)
        self.main_file: Final = self.sources.add_file(name, replace_trigraphs(data, options))
        self.entered: Final = [self.main_file]
        self.readers: Final = [Reader(self.main_file, NOT_SEARCHED), command_line]
        self._started = False
        self.expander: Final = Expander(self)

    def read(self) -> list[Token]:
        """The next batch of expanded tokens, never empty. Directives act only as they are reached.

        A batch ends at or before the next directive. After the last token, each batch is one END.
        """
        self._diagnostics_seen = len(self.diagnostics.reported)
        batch = self._read_batch()
        self._own_diagnostics = self.diagnostic_count
        self._diagnostics_seen = len(self.diagnostics.reported)
        return batch

    @property
    def diagnostic_count(self) -> int:
        """How many the preprocessor itself has reported; valid while it is reading."""
        return self._own_diagnostics + len(self.diagnostics.reported) - self._diagnostics_seen

    def _read_batch(self) -> list[Token]:
        if not self._started:
            self._started = True
            includes.require_text(self, self.main_file.name, self.main_file.data, NOWHERE)
        text = self.expander.text
        while True:
            if text.index < len(text.tokens):
                batch = self.expander.expand_text()
                if batch and not self._wants_only_macros():
                    return batch
            elif not self._next_item(True, False):
                if len(self.readers) == 1:
                    self._close_conditionals()
                    end = len(self.main_file.text.removesuffix("\n"))
                    return [Token(END, "", self.main_file.base + end, LINE_START)]
                self.leave()

    def _wants_only_macros(self) -> bool:
        """Whether the text is from a file that `-imacros` named."""
        if not self.options.macro_includes or len(self.readers) < 3:
            return False
        flags = self.readers[1]
        return flags.file is self._flags_file and flags.offset <= self._forced_includes_start

    def classify(self, text: str) -> str:
        """The kind of the token that is spelled `text`."""
        return self.lexer.classify(text)

    def macro(self, name: str) -> Macro | None:
        """All that depends on a macro must ask here, so that the header cache knows of it."""
        if self.asked is not None:
            self.asked.add(name)
        return self.macros.get(name)

    def is_defined(self, name: str) -> bool:
        macro = self.macro(name)
        return macro is not None and (bool(macro.text) or name in builtin_macros.NAMES)

    def set_macro(self, name: str, macro: Macro | None) -> None:
        if macro is None:
            self.macros.pop(name, None)
        else:
            self.macros[name] = macro
        self.observer.macro_changed(name, macro)

    def include_once(self, path: str) -> None:
        self.once.setdefault(real_path(path), path)

    def report(self, message: Message, loc: int, *values: object) -> None:
        self.diagnostics.report(message, loc, *values)

    def enter(self, header: Header, included_at: int) -> None:
        """An `#include` was resolved to a header that no guard keeps out."""
        data = includes.contents(self, header, included_at, limits.FILE_BYTES + 1)
        includes.require_text(self, header.path, data, included_at)
        self.readers.append(self.open(header, replace_trigraphs(data, self.options), included_at))

    def open(self, header: Header, data: bytes, included_at: int) -> Reader:
        """Gives the header's text its locations."""
        file = self.sources.add_file(header.path, data, included_at, header.system)
        file.on_disk = header.on_disk
        self.entered.append(file)
        return Reader(file, header.index)

    def leave(self) -> None:
        """A file other than the main one has ended."""
        self._close_conditionals()
        reader = self.readers.pop()
        if reader.guard:
            self.guards[reader.file.name] = reader.guard

    def continue_text(self, cross_directives: bool) -> bool:
        """Gives the expander more of this file, for a macro use that goes on; false if none."""
        text = self.expander.text
        while text.index == len(text.tokens):
            if not self._next_item(cross_directives, True):
                return False
        return True

    def _next_item(self, cross_directives: bool, in_macro_use: bool) -> bool:
        """Carries out a directive or reads a run of text; false if the file has neither."""
        reader = self.readers[-1]
        if not in_macro_use and not self._wants_only_macros():
            if reader.resumes:
                reader.resumes = False
                self.observer.text_resumes(reader)
                reader = self.readers[-1]
            self.observer.item_starts(reader)
        offset = reader.offset
        item = reader.next_item(not cross_directives)
        check_comments(reader.file, offset, reader.offset, self.diagnostics)
        is_include = isinstance(item, Directive) and item.name in directives.INCLUDING
        if (is_include or not item) and not in_macro_use:
            reader.resumes = True
            self.observer.text_pauses(offset if item else reader.offset)
        if isinstance(item, Directive):
            if in_macro_use and is_include:
                self.report(messages.INCLUDE_IN_ARGUMENTS, item.loc, item.name)
                return True
            tokens = directives.run(self, item)
        elif item:
            tokens = self.lexer.tokenize(item, reader.text_loc)
            if tokens:
                tokens[0].flags |= SPACING
        else:
            return False
        self.expander.text.tokens = tokens
        self.expander.text.index = 0
        return True

    def _close_conditionals(self) -> None:
        conditionals = self.readers[-1].conditionals
        while conditionals:
            self.report(messages.UNTERMINATED_CONDITIONAL, conditionals.pop().loc)

    def _predefine(self) -> Reader:
        """Defines the built-in macros; gives a reader of the `-D`, `-U` and `-include` flags."""
        text, rows = predefined_macros(self.options)
        file = self.sources.add_file(
            "<built-in>", encode(text + command_line_text(self.options)), NOWHERE, True
        )
        for name in builtin_macros.NAMES:
            self.macros[name] = Macro(name, NOWHERE, "")
        for name, offset, definition in rows:
            self.macros[name] = Macro(name, file.base + offset, definition)
        file.add_marker(len(text), LineMarker("<command line>", -len(rows), False))
        reader = Reader(file, NOT_SEARCHED)
        reader.offset = len(text)
        return reader
