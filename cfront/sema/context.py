"""The state that Sema's topic modules share."""

from __future__ import annotations

from typing import Final

from cfront.ast import types
from cfront.ast.declarations import RecordDecl, TranslationUnit
from cfront.ast.node import Decl
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.messages import Message
from cfront.basic.options import Options
from cfront.sema.function_state import FunctionState
from cfront.sema.pragma_state import PragmaState
from cfront.sema.predeclared import predeclared_names, va_list_type
from cfront.sema.scopes import Scopes
from cfront.sema.warnings.deferred import DeferredWarning


class Sema:
    def __init__(self, options: Options, diagnostics: Diagnostics, start: int) -> None:
        self.options: Final = options
        self.target: Final = options.target
        self.diagnostics: Final = diagnostics
        self.sources: Final = diagnostics.sources
        self.unit: Final = TranslationUnit(start)
        self.pragmas = PragmaState()
        self.function: FunctionState | None = None
        self.deferred_warnings: Final[list[DeferredWarning]] = []
        self.undeclared_library_functions: Final[set[str]] = set()  # each is reported once
        self.record: RecordDecl | None = None  # the innermost one being defined
        # How many `sizeof`, `typeof` or `_Generic` operands the parser is inside.
        self.unevaluated = 0
        self.char: Final = types.CHAR_WITHOUT_SIGN if options.unsigned_char else types.CHAR
        self.long_double: Final = (
            types.LONG_DOUBLE_64 if self.target.is_bpf else types.LONG_DOUBLE_80
        )
        self.va_list: Final = va_list_type(self.target)
        self.scopes: Final = Scopes(predeclared_names(self.va_list))

    def report(self, message: Message, loc: int, *values: object) -> None:
        self.diagnostics.report(message, loc, *values)

    def lookup(self, name: str) -> Decl | None:
        return self.scopes.lookup(name)
