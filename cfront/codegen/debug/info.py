"""The debug information of a module: its compile unit, global variables and subprograms."""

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
from cfront.ast.layout import size_of
from cfront.ast.node import Decl
from cfront.ast.types import EnumType, RecordType, Type
from cfront.basic.options import Options
from cfront.basic.source import Sources
from cfront.codegen.debug import redeclared
from cfront.codegen.debug.files import Files
from cfront.codegen.debug.function import FunctionScope
from cfront.codegen.debug.types import TypeNodes, tags_of
from cfront.ir.debug import DebugSymbol, DebugType, DebugUnit, Parameter
from cfront.ir.module import PRIVATE, Function, Global, Module, Variable
from cfront.ir.type_text import NULL, LayoutText, TypeText, name_field, number_field
from cfront.ir.values import Value, quote


class DebugInfo:
    """Gives each symbol a description, from which cfront writes an object's BTF, and metadata.

    When `pruned`, the metadata is only what LLVM needs to make line records and relocations.
    """

    def __init__(
        self,
        module: Module,
        sources: Sources,
        options: Options,
        unit: TranslationUnit,
        for_object: bool,
    ) -> None:
        self._module: Final = module
        self.metadata: Final = module.metadata
        self.sources: Final = sources
        self._is_bpf: Final = options.target.is_bpf
        self._optimized: Final = options.optimization_level != "0"
        self._for_object: Final = for_object
        self.pruned: Final = for_object and not options.full_debug_info
        self.files: Final = Files(self.metadata, sources, options, for_object, self.pruned)
        self.types: Final = TypeNodes(self.files, options, self.pruned)
        self._main_file: Final = self.files.main_file(unit.loc)
        standard = options.standard
        language = "C11" if standard >= 2011 else "C99" if standard >= 1999 else "C89"
        self._description: Final = DebugUnit(self.files.described[self._main_file], language)
        self._text: Final = TypeText(self.metadata)
        self._layouts: Final = LayoutText(self.metadata, self._description.numbered_types)
        self._unit: Final = self.metadata.reserve()
        self._function: FunctionScope | None = None
        self._globals: Final[list[str]] = []
        self._retained_types: Final[dict[str, None]] = {}
        self._constants: Final[dict[VarDecl, int]] = {}
        self._defined: Final[set[ValueDecl]] = set()
        self._as_called: Final[dict[Entity, FunctionDecl]] = {}
        self.past_end_of_file = False  # only deferred definitions are left to emit
        self.metadata.add_named("llvm.dbg.cu", self._unit)
        for flag in ('i32 7, !"Dwarf Version", i32 5', 'i32 2, !"Debug Info Version", i32 3'):
            self.metadata.add_named("llvm.module.flags", self.metadata.group([flag]))

    def global_variable(self, variable: Global, decl: VarDecl) -> None:
        self._defined.add(decl.entity.first)
        self._variable(variable, decl, True)

    def extern_variable(self, variable: Global, decl: ValueDecl) -> None:
        """Only BPF describes these: the loader resolves them by their BTF."""
        if self._is_bpf:
            self._variable(variable, decl.entity.first, False)

    def string_literal(self, variable: Global, literal: StringLiteral) -> None:
        type = self.types.node(literal.type)
        variable.description = DebugSymbol("", type, [])
        if not self.pruned:
            variable.debug_node = self._unnamed(self.files.place(literal.loc).file_and_line, type)
            self._globals.append(variable.debug_node)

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
            self._retained_types[self._reference(type)] = None

    def relocated_type(self, type: Type) -> str:
        """The node for an intrinsic's `!llvm.preserve.access.index`."""
        self._module.has_relocations = True
        # The unit's list decides how nodes are numbered, and clang leaves named tags out of it.
        if self._for_object or not (isinstance(type, (RecordType, EnumType)) and type.decl.name):
            self.explicit_cast(type)
        node = self.types.node(type)
        if self._for_object and node is not None:
            return self._layouts.root(node)
        return self._text.reference(node)

    def note_call(self, decl: FunctionDecl) -> None:
        """An extern function is spelled as an optimised call sees it, or else as first declared."""
        if self._optimized and not self.past_end_of_file:
            self._as_called.setdefault(decl.entity, decl)

    def declared_function(self, function: Function, decl: FunctionDecl) -> None:
        """BPF describes each one for the loader, and other targets only for optimised calls."""
        if not (self._is_bpf or (self._optimized and decl.entity.linkage == "external")):
            return
        spelled = self._as_called.get(decl.entity, decl.entity.first)
        description = function.description = self._describe_function(decl, spelled, decl)
        if self.pruned:
            return
        node = function.debug_node = self.metadata.reserve()
        parameters: list[str] = []
        if self._is_bpf:
            for number, parameter in enumerate(decl.parameters, 1):
                parameters.append(self.local_variable(parameter, node, number))
        self.metadata.define(
            node,
            f"{self._subprogram_head(decl, description)}{self._flags(decl, False)}"
            f", spFlags: {'DISPFlagOptimized' if self._optimized else '0'}"
            f", retainedNodes: {self.metadata.group(parameters)}{self._tags(description.tags)})",
        )

    def begin_function(self, decl: FunctionDecl) -> FunctionScope:
        scope = self._function = FunctionScope(self, decl)
        self.types.subprograms[decl] = scope.subprogram
        return scope

    def end_function(self, function: Function, scope: FunctionScope) -> None:
        self._function = None
        decl = scope.decl
        assert decl.body is not None
        description = function.description = self._describe_function(decl, decl, decl.entity.latest)
        place = self.files.place(decl.loc)
        description.file, description.line = self.files.described[place.file], place.line
        function.debug_node, function.nodes = scope.subprogram, scope.nodes
        kind = "DISPFlagDefinition | DISPFlagOptimized" if self._optimized else "DISPFlagDefinition"
        if decl.entity.linkage == "internal":
            kind = "DISPFlagLocalToUnit | " + kind
        start = f", scopeLine: {self.files.place(decl.body.loc).line}"
        if self.pruned:
            type = self.metadata.node("!DISubroutineType(types: !{null})")
            text = f"!DISubprogram(type: {type}{place.file_and_line}{start}"
            ending = ""
        else:
            text = f"{self._subprogram_head(decl, description)}{start}{self._flags(decl, True)}"
            ending = self._tags(description.tags)
        if scope.retained:
            # Unoptimised code keeps its variables without help, but LLVM's BTF looks only here.
            listed = scope.retained if self._optimized or self._for_object else []
            ending = f", retainedNodes: {self.metadata.group(listed)}{ending}"
        self.metadata.define(
            scope.subprogram, f"distinct {text}, spFlags: {kind}, unit: {self._unit}{ending})"
        )

    def local_variable(self, decl: VarDecl, scope: str, argument: int) -> str:
        """`argument` counts parameters from 1, and is 0 for any other variable."""
        fields = name_field(decl.name) + number_field("arg", argument)
        fields += f", scope: {scope}{self.types.place_fields(decl)}"
        fields += f", type: {self._reference(decl.type)}"
        fields += number_field("align", decl.requested_alignment * 8) + self._tags(tags_of(decl))
        return self.metadata.node(f"!DILocalVariable({fields.removeprefix(', ')})")

    def finish(self, unit: TranslationUnit) -> None:
        for type in unit.kept_types:
            self._keep(self.types.node(type))
        for decl, value in self._constants.items():
            if decl.entity.first not in self._defined:
                fields = self._variable_fields(decl, self.types.node(decl.type), True)
                expression = f"DW_OP_constu, {value % (1 << 64)}, DW_OP_stack_value"
                self._globals.append(self._global(fields, expression))
        self._layouts.finish()
        self._define_unit()
        self._description.files.extend(self.files.described.values())
        self._module.has_debug_info = True
        self._module.debug = self._description if self._for_object else None

    def _keep(self, type: DebugType | None) -> None:
        """LLVM's BTF takes in a private global's type but not its name."""
        if type is not None:
            self._description.kept_types.append(type)
        if not self.pruned:
            name = f".kept_type.{len(self._module.globals)}"
            carrier = Variable(name, Value("ptr", "@" + name), "i8", "0")
            carrier.linkage, carrier.is_constant = PRIVATE, True
            carrier.section = "llvm.metadata"  # which is not written
            carrier.debug_node = self._unnamed("", type)
            self._module.add(carrier)
            self._module.used.append(name)

    def _define_unit(self) -> None:
        enums: list[str] = []
        self._text.finish()  # records bring in enums, and an enum the record that it stands in
        while not self.pruned and len(enums) < len(self.types.enums):
            enums = [self._text.reference(enum) for enum in self.types.enums]
            self._text.finish()
        text = (
            f"distinct !DICompileUnit(language: DW_LANG_{self._description.language}"
            f', file: {self._main_file}, producer: "cfront"'
            f", isOptimized: {_boolean(self._optimized)}, runtimeVersion: 0"
            f", emissionKind: {'DebugDirectivesOnly' if self.pruned else 'FullDebug'}"
        )
        for name, nodes in (
            ("enums", enums),
            ("retainedTypes", [node for node in self._retained_types if node != NULL]),
            ("globals", self._globals),
        ):
            if nodes:
                text += f", {name}: {self.metadata.group(nodes)}"
        self.metadata.define(self._unit, text + ", splitDebugInlining: false, nameTableKind: None)")

    def _reference(self, type: Type) -> str:
        return self._text.reference(self.types.node(type))

    def _tags(self, tags: list[str]) -> str:
        return self._text.annotations("btf_decl_tag", tags)

    def _variable(self, variable: Global, decl: ValueDecl, is_definition: bool) -> None:
        latest = decl.entity.latest
        type = self.types.node(redeclared.variable_type(decl))
        variable.description = DebugSymbol(decl.name, type, tags_of(latest))
        proper = latest.type.proper
        if not isinstance(proper, RecordType) or proper.decl.is_defined:
            variable.description.size = size_of(latest.type)
        if not self.pruned:
            variable.debug_node = self._global(self._variable_fields(decl, type, is_definition), "")
            self._globals.append(variable.debug_node)

    def _variable_fields(self, decl: ValueDecl, type: DebugType | None, is_definition: bool) -> str:
        function = self._function
        is_local = function is not None and not decl.entity.linkage
        scope = function.subprogram if function is not None and is_local else self._unit
        return (
            f"{_names(decl)}, scope: {scope}{self.types.place_fields(decl)}"
            f"{'' if type is None else ', type: ' + self._text.reference(type)}"
            f", isLocal: {_boolean(decl.entity.linkage != 'external')}"
            f", isDefinition: {_boolean(is_definition)}"
            f"{number_field('align', decl.requested_alignment * 8)}"
            f"{self._tags(tags_of(decl.entity.latest))}"
        )

    def _unnamed(self, place: str, type: DebugType | None) -> str:
        fields = f"scope: null{place}, type: {self._text.reference(type)}"
        return self._global(fields + ", isLocal: true, isDefinition: true", "")

    def _global(self, fields: str, expression: str) -> str:
        variable = self.metadata.distinct(f"!DIGlobalVariable({fields})")
        return self.metadata.node(
            f"!DIGlobalVariableExpression(var: {variable}, expr: !DIExpression({expression}))"
        )

    def _describe_function(
        self, decl: FunctionDecl, spelled: ValueDecl, tagged: Decl
    ) -> DebugSymbol:
        type = self.types.node(redeclared.function_type(decl, spelled))
        description = DebugSymbol(decl.name, type, tags_of(tagged))
        for parameter in decl.parameters:
            description.parameters.append(Parameter(parameter.name, tags_of(parameter)))
        return description

    def _subprogram_head(self, decl: FunctionDecl, description: DebugSymbol) -> str:
        place = self.files.place(decl.loc)
        type = self._text.reference(description.type)
        return (
            f"!DISubprogram({_names(decl)}, scope: {place.file}{place.file_and_line}, type: {type}"
        )

    def _flags(self, decl: FunctionDecl, is_definition: bool) -> str:
        flags: list[str] = []
        if decl.signature.prototyped and decl.old_style is None:
            flags.append("DIFlagPrototyped")
        if decl.has("noreturn"):
            flags.append("DIFlagNoReturn")
        if is_definition and self._optimized:
            flags.append("DIFlagAllCallsDescribed")
        return f", flags: {' | '.join(flags)}" if flags else ""


def _names(decl: ValueDecl) -> str:
    label = decl.entity.latest.asm_label
    return f"name: {quote(decl.name)}" + (f", linkageName: {quote(label)}" if label else "")


def _boolean(value: bool) -> str:
    return "true" if value else "false"
