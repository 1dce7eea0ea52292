"""The result of `compile` or `parse`."""

from __future__ import annotations

import builtins
from _thread import RLock
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from cfront.analysis.relocations.plan import Relocations
from cfront.api.errors import CompileError
from cfront.api.interpreter import TunedInterpreter
from cfront.api.pipeline import Compilation
from cfront.ast import types
from cfront.ast.facts import Access, Decision, Frozen
from cfront.basic.diagnostics import Diagnostic
from cfront.sema.warnings.core_portability import frozen_constants

if TYPE_CHECKING:
    from pycparser import c_ast

    from cfront.codegen.module import Generated
    from cfront.views.ctypes_view import Classes
    from cfront.views.tags import Tag, TaggedPointer
    from cfront.views.tree import Node, Origin, Type

_Result = TypeVar("_Result")


class _Guard:
    """Lets one thread at a time work on a unit: even a look-up may parse more of a header.

    The unit and all its nodes and types hold this, so it lives as long as any of them.
    """

    def __init__(self, compilation: Compilation) -> None:
        self._lock = RLock()
        self._tuning = TunedInterpreter()
        self.compilations = [compilation]

    def __del__(self) -> None:
        for compilation in self.compilations:
            compilation.discard()

    def __enter__(self) -> None:
        self._lock.acquire()
        self._tuning.__enter__()

    def __exit__(self, *problem: object) -> None:
        self._tuning.__exit__(*problem)
        self._lock.release()


class Unit:
    """One C file, compiled as far as has been asked for. Threads may share it."""

    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        self._guard = _Guard(compilation)
        self._outputs: dict[str, Any] = {}
        self._whole: Compilation | None = None
        self._classes: Classes | None = None

    @property
    def name(self) -> str:
        return self._compilation.preprocessor.main_file.name

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Of the stages that have run: asking for an output may add to them."""
        with self._guard:
            return list(self._compilation.diagnostics.reported)

    @property
    def ir(self) -> str:
        """The front end's LLVM IR, before any optimisation."""
        return self._output("ir", self._compilation.ir)

    @property
    def optimized_ir(self) -> str:
        return self._output("optimized_ir", self._compilation.optimized_ir)

    @property
    def assembly(self) -> str:
        return self._output("assembly", self._compilation.assembly)

    @property
    def object(self) -> bytes:
        """A BPF object. Raises `CompileError` for what only LLVM finds, such as stack use."""
        return self._output("object", self._compilation.object)

    @property
    def accesses(self) -> list[Access]:
        """The CO-RE accesses of the functions that are emitted."""
        return list(self._generate().accesses)

    @property
    def frozen(self) -> list[Frozen]:
        """The constants in emitted code and data that hold the local layout of a kernel type."""
        sema = self._compilation.sema
        with self._guard:
            emitted = self._generate().emitted
            constants = [each for decl in emitted for _, each in frozen_constants(sema, decl)]
            return constants + [
                each for each in self._relocations().assumptions if each.kind == "stride"
            ]

    @property
    def assumptions(self) -> list[Frozen]:
        """What copies and accesses take on trust about a layout, where a use is out of sight."""
        return [each for each in self._relocations().assumptions if each.kind != "stride"]

    @property
    def decisions(self) -> list[Decision]:
        """The layout of each variable that holds a relocatable record, and each copy's plan."""
        decisions = self._relocations().decisions
        return sorted(
            decisions,
            key=lambda each: (each.location.file, each.location.line, each.location.column),
        )

    def _relocations(self) -> Relocations:
        return self._output("plan", self._compilation.analyze).relocations

    @property
    def tags(self) -> list[Tag]:
        """The declaration and type tags of the file and its headers."""
        from cfront.views.tags import tags_of

        with self._guard:
            return tags_of(self._compilation.sema.unit, self._compilation.sources)

    @property
    def tagged_pointers(self) -> list[TaggedPointer]:
        """The declarations that have a pointer with type tags, each with its chain of BTF types."""
        from cfront.views.tags import tagged_pointers

        with self._guard:
            return tagged_pointers(self._compilation.sema.unit, self._compilation.sources)

    @property
    def ast(self) -> Node:
        """Every declaration, so the first use reads all of each header. `lookup` does not."""
        from cfront.views.tree import Node

        whole = self._whole_tree()
        return Node(whole.sema.unit, self._origin(whole))

    def lookup(self, name: str) -> Node | None:
        """The last file-scope declaration of a name, or a tag such as `struct event`."""
        from cfront.api.type_lookup import find_tag
        from cfront.views.tree import Node

        sema = self._compilation.sema
        with self._guard:
            decl = sema.lookup(name) or find_tag(sema, name)
            return None if decl is None else Node(decl, self._origin(self._compilation))

    def type(self, name: str) -> Type:
        """A type name in C, or a bare tag. Raises LookupError."""
        from cfront.views.tree import Type

        return Type(self._find_type(name), self._origin(self._compilation))

    def ctypes(self, name: str) -> builtins.type[Any]:
        """A ctypes class for `type(name)`. Raises `LayoutError` if there can be none."""
        from cfront.views.ctypes_view import Classes

        with self._guard:
            self._classes = self._classes or Classes(self._compilation.options.target)
            return self._classes.of(self._find_type(name))

    def to_pycparser(self) -> c_ast.FileAST:
        """A new tree of pycparser's nodes, with every declaration."""
        from cfront.views.pycparser_view.statements import convert

        with self._guard:
            whole = self._whole_tree()
            return convert(whole.sema.unit, whole.sources)

    def __repr__(self) -> str:
        errors = sum(diagnostic.is_error for diagnostic in self.diagnostics)
        outcome = f", {errors} error{'s' * (errors > 1)}" if errors else ""
        return f"<Unit {self.name} for {self._compilation.options.target.name}{outcome}>"

    def _generate(self) -> Generated:
        """Makes the form of IR that is likelier to be wanted. Both report the same."""
        compilation = self._compilation
        is_snippet = not (compilation.has_headers or compilation.preprocessor.main_file.on_disk)
        with self._guard:
            generated = compilation.generate(compilation.options.target.is_bpf and not is_snippet)
        if generated is None:
            raise CompileError(self.diagnostics)
        return generated

    def _output(self, name: str, produce: Callable[[], _Result | None]) -> _Result:
        with self._guard:
            self._generate()
            if name not in self._outputs:
                self._outputs[name] = produce()
        output: _Result | None = self._outputs[name]
        if output is None:
            raise CompileError(self.diagnostics)
        return output

    def _whole_tree(self) -> Compilation:
        with self._guard:
            if self._whole is None:
                self._whole = self._compilation.with_whole_tree()
                self._guard.compilations.append(self._whole)
            return self._whole

    def _origin(self, compilation: Compilation) -> Origin:
        from cfront.views.tree import Origin

        return Origin(compilation.sources, self._guard)

    def _find_type(self, name: str) -> types.Type:
        from cfront.api.type_lookup import find_type, parse_type, suggestion

        sema, pp = self._compilation.sema, self._compilation.preprocessor
        with self._guard:
            found = find_type(sema, name) or parse_type(sema, pp, name)
            if found is None:
                raise LookupError(f"{self.name} has no type '{name}'{suggestion(sema, name)}")
            return found


def checked(unit: Unit) -> Unit:
    """The unit, once its code has been generated. Raises `CompileError`."""
    unit._generate()
    return unit
