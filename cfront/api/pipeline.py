"""One source file on its way through the stages. Each stage runs at most once."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Final, TypeVar

from cfront.api import messages
from cfront.api.interpreter import TunedInterpreter
from cfront.ast.attributes import attribute_version
from cfront.ast.builtins import find_builtin
from cfront.ast.declarations import TranslationUnit
from cfront.basic.diagnostics import Diagnostics, FatalError
from cfront.basic.options import Options
from cfront.basic.source import NOWHERE, Position, Sources, decode
from cfront.basic.suggest import nearest
from cfront.basic.warning_groups import is_known_group, known_groups
from cfront.basic.warning_state import WarningState
from cfront.headers.file_reader import FileReader
from cfront.lex.preprocessor import Preprocessor
from cfront.sema.context import Sema

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.analysis.plan import Plan
    from cfront.backend.client import Output
    from cfront.codegen.module import Generated
    from cfront.headers.kernel_btf import KernelSearch
    from cfront.ir.module import Module

_Result = TypeVar("_Result")


class Compilation:
    """Each method reports to `diagnostics`, and gives None if there has been an error."""

    def __init__(self, options: Options, name: str, data: bytes) -> None:
        self.options: Final = options
        self.sources: Final = Sources()
        state = WarningState(tuple(options.warnings), options.no_warnings)
        self.diagnostics: Final = Diagnostics(self.sources, state, options.error_limit)
        target = options.target
        self.preprocessor: Final = Preprocessor(
            options,
            self.diagnostics,
            name,
            data,
            lambda spelling, bracketed: attribute_version(spelling, bracketed, target),
            lambda builtin: find_builtin(builtin, target) is not None,
        )
        self.preprocessor.main_file.on_disk = os.path.isfile(name)
        self.sema: Final = Sema(options, self.diagnostics, self.preprocessor.main_file.base)
        self._kernel: KernelSearch | None = None
        if options.kernel_btf is not None:
            from cfront.headers import kernel_btf

            self._kernel = kernel_btf.KernelSearch(self.preprocessor, options.kernel_btf)
            self.preprocessor.search = self._kernel
        self.lists_tags = True  # false spares parsing what only `Unit.tags` would show
        self._reader: FileReader | None = None
        self._stores_later = False  # the cache's new entries are made while LLVM works
        self._data: Final = data
        self._is_valid = False  # by the front end: a later stage's error stops only that output
        self._plan: Plan | None = None
        self._generated: Final[dict[tuple[bool, bool], Generated | None]] = {}

    @property
    def failed(self) -> bool:
        return self.diagnostics.error_count > 0

    def current_position(self) -> Position | None:
        """What was being compiled, for the report of a bug in cfront."""
        loc = self.diagnostics.working_on
        if loc == NOWHERE and self._reader is not None:
            loc = self._reader.parser.token.loc or self._reader.parser.previous.loc
        return None if loc == NOWHERE else self.sources.position(loc)

    def check_warning_flags(self) -> None:
        """Reports each `-W` flag that names no group. Raises FatalError at the error limit."""
        for flag in self.options.warnings:
            group = flag.removeprefix("no-").removeprefix("error=").removeprefix("fatal-errors=")
            if group not in ("error", "system-headers") and not is_known_group(group):
                meant = nearest(group, known_groups())
                hint = f"; did you mean '-W{flag.removesuffix(group)}{meant}'?" if meant else ""
                self.diagnostics.report(messages.UNKNOWN_WARNING, NOWHERE, flag, hint)

    def parse(self, whole_tree: bool = False) -> TranslationUnit | None:
        """Without `whole_tree`, a header's declarations are items only if they give output."""
        if self._reader is None:
            self._reader = FileReader(self.preprocessor, self.sema, self._kernel, whole_tree)
            self._reader.lists_tags = self.lists_tags
            self._run(self._reader.read_all)
            scopes = self.sema.scopes
            scopes.current = scopes.file  # a fatal error may have stopped the parser anywhere
            self._is_valid = not self.failed
            if not self._stores_later:
                self._run(self._store_headers)
        return self.sema.unit if self._is_valid else None

    def analyze(self) -> Plan | None:
        """What will be emitted, with the diagnostics that depend on it."""
        unit = self.parse()
        if unit is not None and self._plan is None:
            from cfront.analysis.analyze import analyze

            self._plan = self._run(lambda: analyze(unit, self.options, self.diagnostics))
            self._is_valid = self._plan is not None
        return self._plan if self._is_valid else None

    @property
    def has_headers(self) -> bool:
        return bool(self.preprocessor.search.found) or self._kernel is not None

    def with_whole_tree(self) -> Compilation:
        """A parse of the very same bytes in which every declaration is an item."""
        if not self.has_headers:
            return self
        main_file = self.preprocessor.main_file
        whole = Compilation(self.options, main_file.name, self._data)
        whole.preprocessor.search.repeat(self.preprocessor.search)
        whole.preprocessor.start_time = self.preprocessor.start_time
        whole.parse(whole_tree=True)
        return whole

    def discard(self) -> None:
        """Frees the texts at once. The rest has cycles, and the collector is blind to its size."""
        self.preprocessor.search.contents.clear()
        for file in self.sources.files:
            file.discard()

    def ast_dump(self) -> str | None:
        """After an error, the tree as far as the parser got."""
        from cfront.ast.dump import dump

        self.parse(whole_tree=True)
        with TunedInterpreter():
            return dump(self.sema.unit, self.sources)

    def generate(self, for_object: bool, for_code: bool = False) -> Generated | None:
        """The front end's IR. Of several forms, only the first reports its warnings."""
        from cfront.codegen.module import generate

        plan = self.analyze()
        form = (for_object, for_code)
        if plan is not None and form not in self._generated:
            self.diagnostics.muted = bool(self._generated)
            self._generated[form] = self._run(
                lambda: generate(plan, self.options, self.diagnostics, for_object, for_code)
            )
            self.diagnostics.muted = False
        return self._generated.get(form)

    def ir(self) -> str | None:
        generated = self.generate(False)
        return None if generated is None else generated.module.readable_text()

    def optimized_ir(self) -> str | None:
        output = self._through_llvm("ir")
        return None if output is None else decode(output)

    def bitcode(self) -> bytes | None:
        return self._through_llvm("bitcode")

    def assembly(self) -> str | None:
        output = self._through_llvm("assembly")
        return None if output is None else decode(output)

    def object(self) -> bytes | None:
        target = self.options.target
        if not target.is_bpf:
            self.diagnostics.report(messages.OBJECTS_ARE_BPF_ONLY, NOWHERE, target.name)
            return None
        return self._through_llvm("object")

    def _through_llvm(self, output: Output) -> bytes | None:
        from cfront.backend.client import default_backend

        backend = default_backend()
        self._stores_later = self.options.timeout is None  # a time limit is for LLVM alone
        generated = self.generate(output in ("assembly", "object") and self.options.target.is_bpf)
        product = None
        if generated is not None:
            module, readable, store = generated.module, self._readable_module, self._store_headers
            product = self._run(
                lambda: backend.run(module, self.options, output, self.diagnostics, readable, store)
            )
        self._run(self._store_headers)
        return product

    def _store_headers(self) -> None:
        if self._reader is not None:
            self._reader.store_headers()

    def _readable_module(self) -> Module | None:
        generated = self.generate(False, for_code=True)
        return None if generated is None else generated.module

    def _run(self, stage: Callable[[], _Result]) -> _Result | None:
        errors = self.diagnostics.error_count
        try:
            with TunedInterpreter():
                result = stage()
        except FatalError:
            return None
        return result if self.diagnostics.error_count == errors else None
