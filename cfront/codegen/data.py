"""Global variables: those of the file, static locals, strings and other unnamed objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import LabelDecl, ValueDecl, VarDecl
from cfront.ast.expressions import FUNCTION_NAMES, CompoundLiteral, StringLiteral
from cfront.ast.layout import alignment_of, declared_alignment, size_of
from cfront.ast.node import Expr
from cfront.ast.types import CONST, VOLATILE, ArrayType, RecordType, Type, is_aggregate
from cfront.codegen import constants, messages, statements, symbols
from cfront.codegen.messages import Refusal
from cfront.codegen.types import pointer_to
from cfront.ir.values import Value

if TYPE_CHECKING:
    from cfront.codegen.constants import Constant
    from cfront.codegen.context import FunctionState, ModuleState
    from cfront.codegen.symbols import Symbol

_LARGE_ARRAY: Final = 16


def variable_alignment(module: ModuleState, decl: ValueDecl) -> int:
    """The x86-64 ABI aligns an array of 16 bytes or more to 16."""
    alignment = declared_alignment(decl)
    if module.target.is_bpf or decl.requested_alignment:
        return alignment
    is_large = isinstance(decl.type.proper, ArrayType) and size_of(decl.type) >= _LARGE_ARRAY
    return max(alignment, _LARGE_ARRAY) if is_large else alignment


def define_variable(module: ModuleState, decl: VarDecl) -> None:
    latest = decl.entity.latest
    value = _initial_value(module, decl.initializer, latest.type)
    symbol = symbols.reference(module, decl)
    # Here clang replaces the global that earlier references made with a new one.
    if value.reshaped or (symbol.was_unsized and decl.initializer is not None):
        symbols.move_to_end(module, symbol)
    _define(module, symbol, latest, value, decl)


def define_static_local(fn: FunctionState, decl: VarDecl) -> None:
    module = fn.module
    name = decl.asm_label or f"{fn.name}.{decl.name}"
    symbol = module.symbol_of[decl.entity] = symbols.unique(module, name, pointer_to(decl.type))
    _define(module, symbol, decl, _initial_value(module, decl.initializer, decl.type), decl)


def declaration(module: ModuleState, symbol: Symbol, decl: ValueDecl) -> str:
    proper = decl.type.proper
    is_opaque = isinstance(proper, RecordType) and not proper.decl.is_defined
    type = "[0 x i8]" if is_opaque else module.types.memory(decl.type)
    linkage = symbols.external_linkage(module, symbol, decl, "external ")
    debug = "" if module.debug is None else module.debug.extern_variable(decl)
    return _line(module, symbol, decl, linkage, type, debug)


def string(module: ModuleState, expr: StringLiteral) -> Symbol:
    value = constants.string(module, expr, expr.type)
    symbol = module.literals.get(value.typed)
    if symbol is None:
        stem = ".str"
        if module.function is not None and expr.spellings and expr.spellings[0] in FUNCTION_NAMES:
            stem = f"{expr.spellings[0]}.{module.function.name}"
        symbol = module.literals[value.typed] = private(
            module, stem, value, alignment_of(expr.type)
        )
        if module.debug is not None:
            symbol.definition += ", !dbg " + module.debug.string_literal(expr)
    return symbol


def private(module: ModuleState, stem: str, value: Constant, alignment: int) -> Symbol:
    symbol = symbols.unique(module, stem)
    if module.for_object and module.options.cpu >= "v4" and _looks_like_jump_table(value):
        value = constants.Constant(f"{{ {value.type} }}", f"{{ {value.typed} }}", value.size)
    symbol.definition = (
        f"{symbol.address.text} = private unnamed_addr constant {value.typed}, align {alignment}"
    )
    return symbol


def _looks_like_jump_table(value: Constant) -> bool:
    """From v4 on, LLVM deletes each private constant array of pointers or aggregates as one."""
    return value.text.startswith("[") and "blockaddress(" not in value.text


def static_literal(module: ModuleState, expr: CompoundLiteral) -> Symbol:
    symbol = module.literals.get(expr)
    if symbol is None:
        value = _initial_value(module, expr.initializer, expr.type)
        symbol = symbols.unique(module, ".compoundliteral", pointer_to(expr.type))
        module.literals[expr] = symbol
        symbol.definition = (
            f"{symbol.address.text} = internal {_kind(expr.type)} {value.typed}, "
            f"align {alignment_of(expr.type)}"
        )
    return symbol


def unfoldable(fn: FunctionState, address: Value, base: ValueDecl | CompoundLiteral) -> Value:
    """The address of an object, hidden where LLVM's BPF back end would misread the object.

    That back end replaces a load from a constant record or array with the value. It loses the
    sign, and in unoptimised code the statements before the load, and it takes no notice of `weak`.
    """
    module = fn.module
    if not (base.type.qualifiers & CONST and module.for_object and is_aggregate(base.type)):
        return address
    is_weak = isinstance(base, ValueDecl) and base.entity.latest.has("weak")
    is_extern = isinstance(base, ValueDecl) and base.entity.linkage and not base.entity.definition
    is_at_risk = fn.may_stay_unoptimized or (is_weak and not base.type.qualifiers & VOLATILE)
    if is_extern or not is_at_risk:
        return address
    pure = module.attributes(["nounwind", "willreturn", "memory(none)"])
    return fn.ir.compute(address.type, f'call {address.type} asm "", "=r,0"({address.typed}){pure}')


def label_address(module: ModuleState, label: LabelDecl) -> Value:
    fn = module.function
    assert fn is not None
    target = statements.label_target(fn, label)
    fn.addressed_labels[target.label] = None
    function = symbols.reference(module, fn.decl).address.text
    return Value("ptr", f"blockaddress({function}, %{target.label})")


def _initial_value(module: ModuleState, initializer: Expr | None, type: Type) -> Constant:
    if initializer is None:
        return constants.zero(module, type)
    value = constants.of(module, initializer, type, True)
    if value is None:
        raise Refusal(messages.UNSUPPORTED, initializer.loc, "static initializer")
    return value


def _define(
    module: ModuleState, symbol: Symbol, decl: ValueDecl, value: Constant, definition: VarDecl
) -> None:
    debug = ""
    if module.debug is not None and not decl.has("nodebug"):
        debug = module.debug.global_variable(definition)
    linkage = symbols.linkage(module, decl)
    is_common = decl.has("common") or (module.options.common_symbols and not decl.has("nocommon"))
    if is_common and definition.initializer is None and _may_be_common(decl):
        linkage = "common " + linkage
    symbol.decl = decl
    symbol.definition = _line(module, symbol, decl, linkage, value.typed, debug)
    module.note_definition(definition, symbol)


def _may_be_common(decl: ValueDecl) -> bool:
    is_special = any([decl.has(name) for name in ("section", "weak", "thread_local")])
    return decl.entity.linkage == "external" and not is_special and not decl.type.qualifiers & CONST


def _kind(type: Type) -> str:
    space = f"addrspace({type.address_space}) " if type.address_space else ""
    return space + ("constant" if type.qualifiers & CONST else "global")


def _line(
    module: ModuleState, symbol: Symbol, decl: ValueDecl, linkage: str, content: str, debug: str
) -> str:
    threaded = "thread_local " if decl.has("thread_local") else ""
    return (
        f"{symbol.address.text} = {linkage}{threaded}{_kind(decl.type)} {content}"
        f"{symbols.section_of(decl, ', ')}, align {variable_alignment(module, decl)}"
        f"{', !dbg ' if debug else ''}{debug}"
    )
