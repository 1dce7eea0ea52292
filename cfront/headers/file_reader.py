"""Reads a whole file through the parser, taking what it can of its headers from the cache."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.attributes import NEVER_DROPPED
from cfront.ast.declarations import Declaration, ValueDecl, VarDecl
from cfront.ast.node import Stmt
from cfront.ast.statements import Asm
from cfront.headers.on_demand import OnDemand
from cfront.headers.recorder import Recorder, is_worth_recording
from cfront.headers.replay import Replay
from cfront.lex.preprocessor import Observer, Preprocessor
from cfront.lex.reader import Reader
from cfront.lex.tokens import END, Token
from cfront.parser import file_scope
from cfront.parser.cursor import Parser
from cfront.sema import file_end
from cfront.sema.context import Sema
from cfront.sema.scopes import Journal

if TYPE_CHECKING:
    from cfront.headers.cache import Cache
    from cfront.headers.kernel_btf import KernelSearch

_EMITTED_UNASKED: Final = (*NEVER_DROPPED, "alias")
_TOKENS_KEPT: Final = 8192


class FileReader(Observer):
    """The unit's items are the same with and without a cache. The `whole_tree` uses none."""

    def __init__(
        self, pp: Preprocessor, sema: Sema, kernel: KernelSearch | None, whole_tree: bool
    ) -> None:
        self.parser: Final = file_scope.new_parser(sema, pp.read)
        self.on_demand: Final = OnDemand(sema)
        self._pp: Final = pp
        self._sema: Final = sema
        self._kernel: Final = kernel
        self._whole_tree: Final = whole_tree
        if kernel is not None:
            kernel.whole_text = whole_tree
        self._uses_cache: Final = pp.options.use_cache and not whole_tree
        self._cache: Cache | None = None
        self._early_declarations: Final[list[str]] = []  # from before the cache was needed
        self._recorder: Recorder | None = None
        self._between_items = False
        # Static names whose every use must be seen, so that `-Wunused` is right about them.
        self._watched: Final[set[str]] = set()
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
            self._read_item(parser, True)
        parser.obey_held_pragmas()
        file_end.finish(self._sema)

    def run_starts(self, reader: Reader) -> None:
        if not self._uses_cache or len(self._pp.readers) == 1:
            return
        if not self._between_items or not is_worth_recording(reader):
            return
        if self._kernel is not None and not self._kernel.digest:
            return  # BTF, if it comes, is checked against every earlier declaration
        cache = self._open_cache()
        cache.end_stretch()
        key = cache.key()
        run = cache.find(key)
        if run is None:
            self._recorder = Recorder(self._pp, self._sema, key)
        else:
            self._replay(Replay(run, self._pp, self._sema, self.on_demand.next_position))
            cache.note_run(run.digest)

    def run_ends(self, offset: int) -> None:
        recorder, self._recorder = self._recorder, None
        if recorder is not None and self._between_items:
            self._open_cache().keep(recorder, offset)

    def pasted(self, text: str) -> None:
        if self._recorder is not None:
            self._recorder.pasted.add(text)

    def _open_cache(self) -> Cache:
        if self._cache is None:
            from cfront.headers.cache import Cache  # hashlib is slow to import

            self._cache = Cache(self._pp, self._sema)
            for text in self._early_declarations:
                self._cache.note_declaration(text)
        return self._cache

    def _add_kernel_types(self, kernel: KernelSearch) -> None:
        from cfront.headers.kernel_btf import KernelTypes

        types = KernelTypes(kernel, self._pp, self._sema, self.on_demand.next_position)
        # What is declared already is completed from BTF, or checked against it.
        scope = self._sema.scopes.file
        self.on_demand.add(types, 1, list(scope.names), list(scope.tags))
        self.on_demand.catch_up()
        if self._uses_cache:
            self._open_cache().note_declaration(types.description)

    def _replay(self, replay: Replay) -> None:
        replay.skip_text()
        if not replay.size:
            return
        names, tags = replay.declared_again()
        self.on_demand.add(replay, replay.size, names, tags)
        for number in replay.run.eager:
            piece = replay.piece(number)
            self.on_demand.parse_in_place(piece)
            self._read_item(file_scope.parser_of(self._sema, replay.tokens(piece)), False)
            replay.note_pragmas_after(piece)
        self.on_demand.catch_up()

    def _read_item(self, parser: Parser, is_fresh: bool) -> None:
        sema, diagnostics = self._sema, self._sema.diagnostics
        start, first = parser.index, parser.token
        journal = sema.scopes.journal = Journal()
        before = (sema.pragmas, diagnostics.state, len(diagnostics.reported))
        item = file_scope.parse_item(parser)
        sema.scopes.journal = None
        in_main_file = sema.sources.in_main_file(first.loc)
        matters = journal.has_other_effects or (item is not None and _gives_output(item))
        if item is not None and (matters or in_main_file or self._whole_tree):
            sema.unit.items.append(item)
        if not self._uses_cache:
            return
        tokens = parser.tokens[start : parser.index]
        is_watched = self._watch(tokens, item, in_main_file, matters)
        if not is_fresh:
            return
        text = " ".join([token.text for token in tokens]) + ("." if in_main_file else "")
        if self._cache is None:
            self._early_declarations.append(text)
        else:
            self._cache.note_declaration(text)
        if self._recorder is not None:
            after = (sema.pragmas, diagnostics.state, len(diagnostics.reported))
            self._recorder.add(tokens, journal, matters or is_watched or before != after)

    def _watch(
        self, tokens: list[Token], item: Stmt | None, in_main_file: bool, matters: bool
    ) -> bool:
        """Whether the item declares or mentions a static that the main file may define."""
        watched = self._watched
        found = bool(watched) and not in_main_file and any(t.text in watched for t in tokens)
        for decl in item.decls if isinstance(item, Declaration) else []:
            if isinstance(decl, ValueDecl) and decl.entity.linkage == "internal":
                if in_main_file or matters or decl.entity.definition is None:
                    watched.add(decl.name)
                    found = True
                elif decl.entity.definition is decl:
                    watched.discard(decl.name)
        return found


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
