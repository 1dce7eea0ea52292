"""The result of `compile` or `parse`."""

from __future__ import annotations

from functools import cached_property
from typing import TypeVar

from cfront.api.errors import CompileError
from cfront.api.pipeline import Compilation
from cfront.ast.facts import Access, Frozen
from cfront.basic.diagnostics import Diagnostic
from cfront.codegen.module import Generated
from cfront.sema.expr.portability import frozen_constants

_Result = TypeVar("_Result")


class Unit:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self._compilation.diagnostics.reported)

    def check(self) -> None:
        """Raises `CompileError` if the front end finds an error."""
        self._generate()

    @cached_property
    def ir(self) -> str:
        return self._require(self._compilation.ir())

    @cached_property
    def object(self) -> bytes:
        return self._require(self._compilation.object())

    @property
    def accesses(self) -> list[Access]:
        return list(self._generate().accesses)

    @property
    def frozen(self) -> list[Frozen]:
        sema = self._compilation.sema
        emitted = self._generate().emitted
        return [each for decl in emitted for _, each in frozen_constants(sema, decl)]

    def _generate(self) -> Generated:
        compilation = self._compilation
        return self._require(compilation.generate(compilation.options.target.is_bpf))

    def _require(self, result: _Result | None) -> _Result:
        if result is None:
            raise CompileError(self.diagnostics)
        return result
