"""The debug metadata of a module: its compile unit, global variables and subprograms."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import (
    Entity,
    EnumeratorDecl,
    FunctionDecl,
    TranslationUnit,
    ValueDecl,
    VarDecl,
)
from cfront.ast.expressions import StringLiteral
from cfront.ast.node import Decl
from cfront.ast.types import EnumType, RecordType, Type
from cfront.basic.options import Options
from cfront.basic.source import Sources
from cfront.codegen.debug import redeclared
from cfront.codegen.debug.files import Files
from cfront.codegen.debug.function import FunctionScope
from cfront.codegen.debug.types import NULL, TypeNodes
from cfront.ir.metadata import Metadata
from cfront.ir.values import quote


class DebugInfo:
    """On the way to an object it is `pruned`: left with what BTF and line records are made from."""

    def __init__(
        self,
        metadata: Metadata,
        sources: Sources,
        options: Options,
        for_object: bool,
    ) -> None:
        self.metadata: Final = metadata
        self.sources: Final = sources
        self._is_bpf: Final = options.target.is_bpf
        self._standard: Final = options.standard
        self._optimized: Final = options.optimization_level != "0"
        self._for_object: Final = for_object
        self.files: Final = Files(metadata, sources, options, for_object)
        self.types: Final = TypeNodes(metadata, self.files, options, for_object)
        self.pruned: Final = self.types.pruned
        self._unit: Final = metadata.reserve()
        self._function: FunctionScope | None = None
        self._globals: Final[list[str]] = []
        self._retained_types: Final[dict[str, None]] = {}
        self._constants: Final[dict[VarDecl, int]] = {}
        self._defined: Final[set[ValueDecl]] = set()
        self._as_called: Final[dict[Entity, FunctionDecl]] = {}
        self.past_end_of_file = False  # only deferred definitions are left to emit
        metadata.add_named("llvm.dbg.cu", self._unit)
        for flag in ('i32 7, !"Dwarf Version", i32 5', 'i32 2, !"Debug Info Version", i32 3'):
            metadata.add_named("llvm.module.flags", metadata.group([flag]))

    def global_variable(self, decl: VarDecl) -> str:
        self._defined.add(decl.entity.first)
        return self._symbol(decl, True)

    def extern_variable(self, decl: ValueDecl) -> str:
        """Only BPF describes these: the loader resolves them by their BTF."""
        return self._symbol(decl.entity.first, False) if self._is_bpf else ""

    def string_literal(self, literal: StringLiteral) -> str:
        place = "" if self.pruned else self.files.place(literal.loc).file_and_line
        type = self.types.root(literal.type)
        fields = f"scope: null{place}, type: {type}, isLocal: true, isDefinition: true"
        self._globals.append(self._global(fields, ""))
        return self._globals[-1]

    def folded_reference(self, decl: Decl, value: int) -> None:
        """Keeps for a debugger the names of constants that leave no trace in the code."""
        if self.pruned:
            return
        if isinstance(decl, EnumeratorDecl):
            self.types.node(decl.parent.type)
        elif isinstance(decl, VarDecl) and decl.at_file_scope:
            self._constants[decl] = value

    def explicit_cast(self, type: Type) -> None:
        if not self.pruned:
            self._retained_types[self.types.node(type)] = None

    def relocated_type(self, type: Type) -> str:
        """The node for an intrinsic's `!llvm.preserve.access.index`."""
        # The unit's list decides how nodes are numbered, and clang leaves named tags out of it.
        if not (isinstance(type, (RecordType, EnumType)) and type.decl.name):
            self.explicit_cast(type)
        return self.types.root(type)

    def note_call(self, decl: FunctionDecl) -> None:
        """An extern function is spelled as an optimised call sees it, or else as first declared."""
        if self._optimized and not self.past_end_of_file:
            self._as_called.setdefault(decl.entity, decl)

    def declared_function(self, decl: FunctionDecl) -> str:
        """BPF describes each one for the loader, and other targets only for optimised calls."""
        if not (self._is_bpf or (self._optimized and decl.entity.linkage == "external")):
            return ""
        node = self.metadata.reserve()
        parameters: list[str] = []
        if self._is_bpf:
            for number, parameter in enumerate(decl.parameters, 1):
                parameters.append(self.local_variable(parameter, node, number))
        self.metadata.define(
            node,
            f"{self._subprogram_head(decl, False)}{self._flags(decl, False)}"
            f", spFlags: {'DISPFlagOptimized' if self._optimized else '0'}"
            f", retainedNodes: {self.metadata.group(parameters)}{self.types.tags_field(decl)})",
        )
        return node

    def begin_function(self, decl: FunctionDecl) -> FunctionScope:
        scope = self._function = FunctionScope(self, decl)
        self.types.subprograms[decl] = scope.subprogram
        return scope

    def end_function(self, scope: FunctionScope) -> None:
        decl = scope.decl
        assert decl.body is not None
        kind = "DISPFlagDefinition | DISPFlagOptimized" if self._optimized else "DISPFlagDefinition"
        if decl.entity.linkage == "internal":
            kind = "DISPFlagLocalToUnit | " + kind
        retained = ""
        if scope.retained:
            # Unoptimised code keeps its variables without help, but BTF looks only here.
            listed = scope.retained if self._optimized or self._for_object else []
            retained = f", retainedNodes: {self.metadata.group(listed)}"
        self.metadata.define(
            scope.subprogram,
            f"distinct {self._subprogram_head(decl, True)}"
            f", scopeLine: {self.files.place(decl.body.loc).line}{self._flags(decl, True)}"
            f", spFlags: {kind}, unit: {self._unit}{retained}"
            f"{self.types.tags_field(decl.entity.latest)})",
        )
        self._function = None

    def local_variable(self, decl: VarDecl, scope: str, argument: int) -> str:
        """`argument` counts parameters from 1, and is 0 for any other variable."""
        types = self.types
        fields = types.name_field(decl.name) + (f", arg: {argument}" if argument else "")
        fields += f", scope: {scope}{types.place_fields(decl)}, type: {types.node(decl.type)}"
        fields += types.alignment_field(decl.requested_alignment) + types.tags_field(decl)
        return self.metadata.node(f"!DILocalVariable({fields.removeprefix(', ')})")

    def finish(self, unit: TranslationUnit) -> list[tuple[str, str]]:
        """Gives the name and definition of each global that the module must add and keep."""
        carriers = [self._carrier(type, number) for number, type in enumerate(unit.kept_types)]
        for decl, value in self._constants.items():
            if decl.entity.first not in self._defined:
                fields = self._variable_fields(decl, self.types.node(decl.type), True)
                expression = f"DW_OP_constu, {value % (1 << 64)}, DW_OP_stack_value"
                self._globals.append(self._global(fields, expression))
        self.types.finish()
        self._define_unit(unit)
        return carriers

    def _carrier(self, type: Type, number: int) -> tuple[str, str]:
        """BTF takes in a private global's type but not its name; this section is not written."""
        fields = f"scope: null, type: {self.types.root(type)}, isLocal: true, isDefinition: true"
        name = f".kept_type.{number}"
        node = self._global(fields, "")
        return name, f'@{name} = private constant i8 0, section "llvm.metadata", !dbg {node}'

    def _define_unit(self, unit: TranslationUnit) -> None:
        language = "C11" if self._standard >= 2011 else "C99" if self._standard >= 1999 else "C89"
        text = (
            f"distinct !DICompileUnit(language: DW_LANG_{language}"
            f', file: {self.files.main_file(unit.loc)}, producer: "cfront"'
            f", isOptimized: {_boolean(self._optimized)}"
            ", runtimeVersion: 0, emissionKind: FullDebug"
        )
        for name, nodes in (
            ("enums", [] if self.pruned else self.types.enums),
            ("retainedTypes", [node for node in self._retained_types if node != NULL]),
            ("globals", self._globals),
        ):
            if nodes:
                text += f", {name}: {self.metadata.group(nodes)}"
        self.metadata.define(self._unit, text + ", splitDebugInlining: false, nameTableKind: None)")

    def _symbol(self, decl: ValueDecl, is_definition: bool) -> str:
        section = decl.entity.latest.attribute("section")
        is_map = section is not None and section.text.startswith(".maps")
        written = redeclared.variable_type(decl)
        type = self.types.map_root(written) if is_map else self.types.root(written)
        self._globals.append(self._global(self._variable_fields(decl, type, is_definition), ""))
        return self._globals[-1]

    def _variable_fields(self, decl: ValueDecl, type: str, is_definition: bool) -> str:
        types = self.types
        function = self._function
        is_local = function is not None and not decl.entity.linkage
        scope = function.subprogram if function is not None and is_local else self._unit
        return (
            f"{_names(decl)}, scope: {scope}{types.place_fields(decl)}"
            f"{'' if type == NULL else ', type: ' + type}"
            f", isLocal: {_boolean(decl.entity.linkage != 'external')}"
            f", isDefinition: {_boolean(is_definition)}"
            f"{types.alignment_field(decl.requested_alignment)}"
            f"{types.tags_field(decl.entity.latest)}"
        )

    def _global(self, fields: str, expression: str) -> str:
        variable = self.metadata.distinct(f"!DIGlobalVariable({fields})")
        return self.metadata.node(
            f"!DIGlobalVariableExpression(var: {variable}, expr: !DIExpression({expression}))"
        )

    def _subprogram_head(self, decl: FunctionDecl, is_definition: bool) -> str:
        spelled = decl if is_definition else self._as_called.get(decl.entity, decl.entity.first)
        type = self.types.root(redeclared.function_type(decl, spelled))
        if self.pruned and not is_definition:
            return f"!DISubprogram({_names(decl)}, type: {type}"
        place = self.files.place(decl.loc)
        return (
            f"!DISubprogram({_names(decl)}, scope: {place.file}{place.file_and_line}, type: {type}"
        )

    def _flags(self, decl: FunctionDecl, is_definition: bool) -> str:
        flags: list[str] = []
        if decl.signature.prototyped and decl.old_style is None:
            flags.append("DIFlagPrototyped")
        if decl.has("noreturn"):
            flags.append("DIFlagNoReturn")
        if is_definition and self._optimized and not self.pruned:
            flags.append("DIFlagAllCallsDescribed")
        return f", flags: {' | '.join(flags)}" if flags else ""


def _names(decl: ValueDecl) -> str:
    label = decl.entity.latest.asm_label
    return f"name: {quote(decl.name)}" + (f", linkageName: {quote(label)}" if label else "")


def _boolean(value: bool) -> str:
    return "true" if value else "false"
