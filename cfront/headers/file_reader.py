"""Reads a whole file through the parser, taking what it can of its headers from the cache."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.attributes import NEVER_DROPPED
from cfront.ast.declarations import Declaration, ValueDecl, VarDecl
from cfront.ast.node import Stmt
from cfront.ast.statements import Asm
from cfront.headers.cache import Cache
from cfront.headers.effects import Watch
from cfront.headers.on_demand import OnDemand
from cfront.headers.recorder import Recorder
from cfront.headers.replay import Replay
from cfront.headers.skimmed import Skimmed
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Observer, Preprocessor
from cfront.lex.reader import LONG_FILE, Reader
from cfront.lex.search import NOT_SEARCHED, Header, Question
from cfront.lex.tokens import END, STRING, Token
from cfront.parser import file_scope
from cfront.parser.cursor import Parser
from cfront.sema import file_end
from cfront.sema.context import Sema
from cfront.sema.scopes import Journal

if TYPE_CHECKING:
    from cfront.headers.kernel_btf import KernelSearch

# A header of this many characters starts a run of its own.
LARGE_HEADER: Final = 256 << 10

_EMITTED_UNASKED: Final = (*NEVER_DROPPED, "alias")
_TOKENS_KEPT: Final = 8192


class FileReader(Observer):
    """The unit's items are the same with and without a cache. The `whole_tree` uses none."""

    def __init__(
        self, pp: Preprocessor, sema: Sema, kernel: KernelSearch | None, whole_tree: bool
    ) -> None:
        self.parser: Final = file_scope.new_parser(sema, pp.read)
        self.on_demand: Final = OnDemand(sema)
        self.lists_tags = True  # whether a header's declaration is an item for having a BTF tag
        self._pp: Final = pp
        self._sema: Final = sema
        self._kernel: Final = kernel
        self._whole_tree: Final = whole_tree
        if kernel is not None:
            kernel.whole_text = whole_tree
        uses_cache = pp.options.use_cache and not whole_tree
        self._cache: Final = Cache(pp, sema, self.on_demand) if uses_cache else None
        self._recorder: Recorder | None = None
        self._skimmed: Skimmed | None = None  # of the run being recorded
        self._unmarked: Final[list[list[Token]]] = []  # its declarations after its last mark
        self._watch: Watch | None = None  # of the last declaration, if only lexing has followed
        self._between_items = False
        sema.scopes.lazy = self.on_demand
        pp.observer = self

    def read_all(self) -> None:
        parser = self.parser
        while True:
            if parser.index >= len(parser.tokens):
                self._between_items = True
                parser.resume(self._pp.read())
                self._between_items = False
            elif parser.index > _TOKENS_KEPT:
                parser.resume(parser.tokens[parser.index :])
            if parser.token.kind == END:
                break
            if self._kernel is not None and self._kernel.marks_declarations(parser.token):
                self._add_kernel_types(self._kernel)
            self._read_fresh_item(parser)
        parser.obey_held_pragmas()
        self.on_demand.mark_used()
        file_end.finish(self._sema)

    def store_headers(self) -> None:
        """Makes the cache's new entries. Nothing in this compile waits for them."""
        if self._cache is not None:
            self._cache.store.flush()

    def text_resumes(self, reader: Reader) -> None:
        cache, recorder = self._cache, self._recorder
        if cache is None:
            return
        if recorder is not None:
            if reader.offset or not self._stands_apart(reader, recorder):
                recorder.note_reader(reader)
                return
            self._stop_recording()
        if not self._may_start_run(reader):
            return
        key = cache.key()
        found = cache.find(key)
        if found is not None:
            self._replay(Replay(found, self._pp, self._sema, self.on_demand.next_position))
        else:
            self._recorder = Recorder(self._pp, key)

    def text_pauses(self, offset: int) -> None:
        recorder, pp = self._recorder, self._pp
        if recorder is None:
            return
        if recorder.is_spoiled():
            self._stop_recording()
            return
        if self._between_items and not pp.pushed_macros:
            recorder.mark(offset)
            self._unmarked.clear()
        reader = pp.readers[-1]
        if len(pp.readers) == recorder.depth and reader.ends_at(offset):
            self._stop_recording()

    def item_starts(self, reader: Reader) -> None:
        recorder = self._recorder
        if recorder is None or not self._between_items or reader.file.size < LONG_FILE:
            return
        if self._skimmed is None:
            self._skimmed = Skimmed(self._pp, self._sema, self.on_demand, recorder, self.lists_tags)
        described = self._skimmed.skim(reader)
        if described:
            self._unmarked.append([Token(STRING, described, reader.file.base, 0)])
        self._watch = None

    def looked_up(self, question: Question, header: Header | None) -> None:
        if self._recorder is not None:
            self._recorder.note_lookup(question, header)

    def macro_changed(self, name: str, macro: Macro | None) -> None:
        if self._recorder is not None:
            self._recorder.note_macro(name, macro)
        elif self._cache is not None:
            self._cache.note_macro(name, macro)

    def _may_start_run(self, reader: Reader) -> bool:
        pp, kernel = self._pp, self._kernel
        if not self._between_items or pp.pushed_macros or pp.diagnostics.error_count:
            return False
        if len(pp.readers) == 1 or len(reader.file.markers) > 1:
            return False  # the main file, the flags, or text after a `#line`
        # BTF, if it is yet to come, is checked against every earlier declaration.
        return kernel is None or (kernel.digest != "" and not kernel.serves(reader.file))

    def _stands_apart(self, entered: Reader, recorder: Recorder) -> bool:
        """Whether a header gets its own run, so that an edit to its includer does not cost it."""
        if self._kernel is not None and self._kernel.serves(entered.file):
            return True
        is_library = entered.search_index != NOT_SEARCHED
        leaves_project = is_library and recorder.readers[0].search_index == NOT_SEARCHED
        return leaves_project or entered.file.size >= LARGE_HEADER

    def _stop_recording(self) -> None:
        cache, recorder = self._cache, self._recorder
        assert cache is not None and recorder is not None
        self._recorder = self._skimmed = self._watch = None
        cache.keep(recorder)
        for tokens in self._unmarked:
            cache.note_tokens(tokens)
        self._unmarked.clear()

    def _add_kernel_types(self, kernel: KernelSearch) -> None:
        from cfront.headers.kernel_btf import KernelTypes

        types = KernelTypes(kernel, self._pp, self._sema, self.on_demand.next_position)
        # What is declared already is completed from BTF, or checked against it.
        scope = self._sema.scopes.file
        self.on_demand.add(types, 1, list(scope.names), list(scope.tags))
        self.on_demand.catch_up()
        if self._cache is not None:
            self._cache.note_text(types.description)

    def _replay(self, replay: Replay) -> None:
        if not replay.run.size:
            return
        names, tags = replay.declared_again()
        self.on_demand.add(replay, replay.run.size, names, tags)
        eager, tagged = replay.run.summary.eager, replay.run.summary.tagged
        for number in sorted({*eager, *tagged}) if self.lists_tags else eager:
            piece = replay.piece(number)
            self.on_demand.parse_in_place(piece)
            self._read_item(file_scope.parser_of(self._sema, replay.tokens(piece)), Journal())
            replay.note_pragmas(number + 1)
        self.on_demand.catch_up()

    def _read_fresh_item(self, parser: Parser) -> None:
        cache, start = self._cache, parser.index
        watch = None
        if cache is not None and self._recorder is not None:
            watch = self._watch = Watch(cache.state, self._watch)
        matters = self._read_item(parser, watch or Journal())
        if cache is None:
            return
        tokens = parser.tokens[start : parser.index]
        if watch is None or self._recorder is None:
            cache.note_tokens(tokens)
            return
        self._recorder.index.add_parsed(tokens, watch, matters or not watch.may_wait())
        self._unmarked.append(tokens)
        if self._skimmed is not None:
            self._skimmed.note_parsed(watch)

    def _read_item(self, parser: Parser, journal: Journal) -> bool:
        """Gives whether the item matters even to a program that never names it."""
        sema, first = self._sema, parser.token
        sema.scopes.journal = journal
        item = file_scope.parse_item(parser)
        sema.scopes.journal = None
        matters = journal.has_other_effects or (item is not None and _gives_output(item))
        is_listed = matters or self._whole_tree or (self.lists_tags and journal.has_btf_tags)
        if item is not None and (is_listed or sema.sources.in_main_file(first.loc)):
            sema.unit.items.append(item)
        return matters


def _gives_output(item: Stmt) -> bool:
    """Whether the object depends on the item even if nothing refers to it."""
    if not isinstance(item, Declaration):
        return isinstance(item, Asm)
    for decl in item.decls:
        if isinstance(decl, ValueDecl) and decl.entity.definition is not None:
            if decl.entity.linkage == "external" and not decl.entity.inline_only:
                return True
            if isinstance(decl, VarDecl) and decl.initializer is None:
                return True  # tentative: settled at the end of the file
            if any(attribute.name in _EMITTED_UNASKED for attribute in decl.attributes):
                return True
    return False
