"""The scopes, locations, variables and labels of one function's body."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import FunctionDecl, LabelDecl, VarDecl
from cfront.basic.source import NOWHERE
from cfront.codegen.debug.files import Place
from cfront.ir.values import quote

if TYPE_CHECKING:
    from cfront.codegen.debug.info import DebugInfo


class _Scope:
    def __init__(self, node: str, file: str) -> None:
        self.node: Final = node
        self.file: Final = file
        self.locations: Final[dict[int, str]] = {}


class FunctionScope:
    def __init__(self, debug: DebugInfo, decl: FunctionDecl) -> None:
        self._debug: Final = debug
        self.decl: Final = decl
        self.subprogram: Final = debug.metadata.reserve()
        self._scopes: Final = [_Scope(self.subprogram, debug.files.place(decl.loc).file)]
        self.nodes: Final = [self.subprogram]  # those that only this function refers to
        self._parameters: Final = {
            parameter: debug.local_variable(parameter, self.subprogram, number)
            for number, parameter in enumerate([] if debug.pruned else decl.parameters, 1)
        }
        # What outlives optimisation. LLVM's BTF takes the names and tags of parameters from here.
        self.retained: Final = list(self._parameters.values())

    @property
    def innermost(self) -> str:
        return self._scopes[-1].node

    def push_block(self, loc: int) -> None:
        if self._debug.pruned:
            return
        place = self._debug.files.place(loc)
        node = self._debug.metadata.distinct(
            f"!DILexicalBlock(scope: {self.innermost}{place.file_and_line}{place.column_field})"
        )
        self._scopes.append(_Scope(node, place.file))

    def pop_block(self) -> None:
        if not self._debug.pruned:
            self._scopes.pop()

    def location(self, loc: int) -> str:
        known = self._scopes[-1].locations
        offset = self._debug.sources.outermost(loc)
        node = known.get(offset)
        if node is None:
            if offset == NOWHERE:
                fields = f"line: 0, scope: {self.innermost}"
            else:
                place = self._debug.files.place(offset)
                fields = f"line: {place.line}{place.column_field}, scope: {self._scope_in(place)}"
            node = known[offset] = self._debug.metadata.node(f"!DILocation({fields})")
            self.nodes.append(node)
        return node

    def variable(self, decl: VarDecl, address: str) -> str:
        """The record that ties a parameter or a local to its address, if one is wanted."""
        debug = self._debug
        if debug.pruned:
            return ""
        node = self._parameters.get(decl)
        if node is None:
            node = debug.local_variable(decl, self.innermost, 0)
            self.retained.append(node)
        return f"#dbg_declare(ptr {address}, {node}, !DIExpression(), {self.location(decl.loc)})"

    def label(self, decl: LabelDecl, loc: int) -> str:
        debug = self._debug
        if debug.pruned:
            return ""
        place = debug.files.place(loc)
        node = debug.metadata.node(
            f"!DILabel(scope: {self.innermost}, name: {quote(decl.name)}"
            f"{place.file_and_line}{place.column_field})"
        )
        self.retained.append(node)
        return f"#dbg_label({node}, {self.location(loc)})"

    def _scope_in(self, place: Place) -> str:
        """A location takes its file from its scope, and a body can `#include` another file."""
        scope = self._scopes[-1]
        if place.file == scope.file:
            return scope.node
        node = self._debug.metadata.node(
            f"!DILexicalBlockFile(scope: {scope.node}, file: {place.file}, discriminator: 0)"
        )
        self.nodes.append(node)
        return node
