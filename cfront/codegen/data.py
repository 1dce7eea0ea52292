"""Global variables: those of the file, static locals, strings and other unnamed objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import LabelDecl, ValueDecl, VarDecl
from cfront.ast.expressions import FUNCTION_NAMES, CompoundLiteral, StringLiteral
from cfront.ast.layout import alignment_of, declared_alignment, size_of
from cfront.ast.node import Expr
from cfront.ast.types import CONST, VOLATILE, ArrayType, RecordType, Type, is_aggregate
from cfront.codegen import constants, messages, statements, symbols, verifier_marks
from cfront.codegen.messages import Refusal
from cfront.codegen.types import pointer_to
from cfront.ir.module import COMMON, INTERNAL, PRIVATE, Variable
from cfront.ir.values import Value, escape_bytes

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
    value, uses = _initial_value(module, decl.initializer, latest.type)
    symbol = symbols.reference(module, decl)
    # Here clang replaces the global that earlier references made with a new one.
    if value.reshaped or (symbol.was_unsized and decl.initializer is not None):
        symbols.move_to_end(module, symbol)
    _define(module, symbol, latest, value, uses, decl)


def define_static_local(fn: FunctionState, decl: VarDecl) -> None:
    module = fn.module
    name = decl.asm_label or f"{fn.name}.{decl.name}"
    symbol = module.symbol_of[decl.entity] = symbols.unique(module, name, pointer_to(decl.type))
    value, uses = _initial_value(module, decl.initializer, decl.type)
    _define(module, symbol, decl, value, uses, decl)


def declaration(module: ModuleState, symbol: Symbol, decl: ValueDecl) -> Variable:
    proper = decl.type.proper
    is_opaque = isinstance(proper, RecordType) and not proper.decl.is_defined
    type = "[0 x i8]" if is_opaque else module.types.memory(decl.type)
    variable = _variable(symbol, decl.type, type, None, variable_alignment(module, decl))
    symbols.describe_declaration(module, variable, symbol, decl)
    if decl.has("thread_local"):
        variable.storage = "thread_local " + variable.storage
    if module.debug is not None:
        module.debug.extern_variable(variable, decl)
    return variable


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
            assert symbol.definition is not None
            module.debug.string_literal(symbol.definition, expr)
    return symbol


def private(module: ModuleState, stem: str, value: Constant, alignment: int) -> Symbol:
    symbol = symbols.unique(module, stem)
    if module.target.is_bpf and module.options.cpu >= "v4" and _looks_like_jump_table(value):
        value = constants.Constant(f"{{ {value.type} }}", f"{{ {value.typed} }}", value.size)
    _define_private(symbol, value.type, value.text, alignment)
    return symbol


def unnamed_text(module: ModuleState, text: bytes) -> Value:
    """The address of a string that ends with a zero."""
    symbol = symbols.unnamed(module)
    _define_private(symbol, f"[{len(text) + 1} x i8]", f'c"{escape_bytes(text)}\\00"', 1)
    return symbol.address


def _define_private(symbol: Symbol, type: str, value: str, alignment: int) -> None:
    variable = symbol.definition = Variable(symbol.name, symbol.value, type, value)
    variable.linkage = PRIVATE
    variable.storage = "unnamed_addr "
    variable.is_constant = True
    variable.alignment = alignment


def _looks_like_jump_table(value: Constant) -> bool:
    """From v4 on, LLVM deletes each private constant array of pointers or aggregates as one."""
    return value.text.startswith("[") and "blockaddress(" not in value.text


def static_literal(module: ModuleState, expr: CompoundLiteral) -> Symbol:
    symbol = module.literals.get(expr)
    if symbol is None:
        value, uses = _initial_value(module, expr.initializer, expr.type)
        symbol = symbols.unique(module, ".compoundliteral", pointer_to(expr.type))
        module.literals[expr] = symbol
        variable = _variable(symbol, expr.type, value.type, value, alignment_of(expr.type))
        variable.linkage = INTERNAL
        variable.uses = uses
        symbol.definition = variable
    return symbol


def unfoldable(fn: FunctionState, address: Value, base: ValueDecl | CompoundLiteral) -> Value:
    """The address of an object, hidden where LLVM's BPF back end would misread the object.

    That back end replaces a load from a constant record or array with the value. It loses the
    sign, and in unoptimised code the statements before the load, and it takes no notice of `weak`.
    """
    module = fn.module
    if not (base.type.qualifiers & CONST and module.target.is_bpf and is_aggregate(base.type)):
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


def _initial_value(
    module: ModuleState, initializer: Expr | None, type: Type
) -> tuple[Constant, dict[str, int]]:
    """With the symbols that it uses."""
    if initializer is None:
        return constants.zero(module, type), {}
    outer_uses = module.uses.begin()
    value = constants.of(module, initializer, type, True)
    uses = module.uses.end(outer_uses)
    if value is None:
        raise Refusal(messages.UNSUPPORTED, initializer.loc, "static initializer")
    return value, uses


def _define(
    module: ModuleState,
    symbol: Symbol,
    decl: ValueDecl,
    value: Constant,
    uses: dict[str, int],
    definition: VarDecl,
) -> None:
    variable = _variable(symbol, decl.type, value.type, value, variable_alignment(module, decl))
    symbols.describe_definition(module, variable, decl)
    variable.uses = uses
    variable.attribute_group = verifier_marks.of_map(module, variable.section, decl)
    if decl.has("thread_local"):
        variable.storage = "thread_local " + variable.storage
    is_common = decl.has("common") or (module.options.common_symbols and not decl.has("nocommon"))
    if is_common and definition.initializer is None and _may_be_common(decl):
        variable.linkage = COMMON
    if module.debug is not None and not decl.has("nodebug"):
        module.debug.global_variable(variable, definition)
    symbol.decl = decl
    symbol.definition = variable
    module.note_definition(definition, symbol)


def _may_be_common(decl: ValueDecl) -> bool:
    is_special = any([decl.has(name) for name in ("section", "weak", "thread_local")])
    return decl.entity.linkage == "external" and not is_special and not decl.type.qualifiers & CONST


def _variable(
    symbol: Symbol, type: Type, ir_type: str, value: Constant | None, alignment: int
) -> Variable:
    variable = Variable(symbol.name, symbol.value, ir_type, None if value is None else value.text)
    variable.storage = f"addrspace({type.address_space}) " if type.address_space else ""
    variable.is_constant = bool(type.qualifiers & CONST)
    variable.is_volatile = bool(type.qualifiers & VOLATILE)
    variable.is_zero = value is not None and value.is_zero
    variable.alignment = alignment
    return variable
