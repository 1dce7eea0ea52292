"""Function definitions and declarations: attributes, the prologue and the return."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import FunctionDecl, ValueDecl, VarDecl
from cfront.ast.expressions import Reference, as_written, unwrapped
from cfront.ast.layout import alignment_of, declared_alignment
from cfront.ast.node import Decl, Node, Stmt, descendants
from cfront.ast.statements import Label, Return
from cfront.ast.types import INT, RESTRICT, VOLATILE, PointerType, Type, is_aggregate
from cfront.codegen import (
    abi,
    access,
    calls,
    conversions,
    scalars,
    statements,
    symbols,
    variables,
    verifier_marks,
)
from cfront.codegen.context import FunctionState
from cfront.codegen.place import Place
from cfront.ir.module import Function
from cfront.ir.values import Value, integer, quote

if TYPE_CHECKING:
    from cfront.analysis.plan import Definition
    from cfront.codegen.abi import Passing, Signature
    from cfront.codegen.context import ModuleState
    from cfront.codegen.symbols import Symbol

# What a C attribute on the callee says, of the function and of each call to it.
_BEHAVIOUR: Final = {
    "noreturn": "noreturn",
    "nothrow": "nounwind",
    "returns_twice": "returns_twice",
    "cold": "cold",
    "hot": "hot",
    "nomerge": "nomerge",
    "noduplicate": "noduplicate",
    "convergent": "convergent",
    "disable_tail_calls": '"disable-tail-calls"="true"',
    "const": "nounwind willreturn memory(none)",
    "pure": "nounwind willreturn memory(read)",
    "bpf_fastcall": '"bpf_fastcall"',
}
_FORBIDDEN: Final = {"error": "dontcall-error", "warning": "dontcall-warn"}
_RESULT: Final = {"malloc": "noalias ", "returns_nonnull": "nonnull "}
_RETURN_TWICE: Final = ("setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext")


def behaviour(decl: ValueDecl, signature: Signature) -> list[str]:
    words = [_BEHAVIOUR[each.name] for each in decl.attributes if each.name in _BEHAVIOUR]
    for attribute in decl.attributes:
        if attribute.name in _FORBIDDEN:
            words.append(f'"{_FORBIDDEN[attribute.name]}"={quote(attribute.text)}')
    if decl.name in _RETURN_TWICE and decl.entity.definition is None:
        words.append("returns_twice")
    # Even a `const` function reads its arguments and writes its result.
    if any([each.kind == abi.IN_MEMORY for each in (signature.result, *signature.parameters)]):
        return [word for word in words if "memory(" not in word]
    return words


def declaration(module: ModuleState, symbol: Symbol, decl: FunctionDecl) -> Function:
    signature = abi.declared_signature(module, decl.signature)
    parameters = [
        f"{type} {passing.attributes}".rstrip()
        for passing in _incoming(signature)
        for type, _ in passing.pieces
    ]
    function = Function(symbol.name, symbol.value, _prototype(symbol, decl, signature, parameters))
    symbols.describe_declaration(module, function, symbol, decl)
    function.attribute_group = module.attributes(behaviour(decl, signature))
    if module.debug is not None:
        module.debug.declared_function(function, decl)
    return function


def define(module: ModuleState, decl: FunctionDecl, found: Definition) -> None:
    latest = decl.entity.latest
    assert decl.body is not None
    symbol = symbols.reference(module, decl)
    type = decl.signature
    fixed = len(type.parameters) if type.variadic else -1
    signature = abi.arrange(module, type.result, type.parameters, fixed)
    scope = None
    if module.debug is not None and not latest.has("nodebug"):
        scope = module.debug.begin_function(decl)
    fn = module.function = FunctionState(module, decl, found, symbol.name, scope)
    outer_uses = module.uses.begin()
    try:
        parameters = _prologue(fn, signature)
        _epilogue(fn, signature, _body(fn, signature, decl.body.items), decl.body.end)
    finally:
        module.function = None
        uses = module.uses.end(outer_uses)
    prototype = _prototype(symbol, latest, signature, parameters)
    function = symbol.definition = Function(symbol.name, symbol.value, prototype)
    symbols.describe_definition(module, function, latest)
    function.attributes = _attributes(module, decl, signature)
    function.attribute_group = module.attributes(function.attributes)
    function.alignment = latest.requested_alignment
    function.body, function.sequences = fn.ir, list(fn.sequences.values())
    function.uses = uses
    if module.debug is not None and scope is not None:
        module.debug.end_function(function, scope)
    module.note_definition(decl, symbol)


def _incoming(signature: Signature) -> list[Passing]:
    hidden = [signature.result] if signature.result.kind == abi.IN_MEMORY else []
    return hidden + signature.parameters


def _prototype(symbol: Symbol, decl: Decl, signature: Signature, parameters: list[str]) -> str:
    result = signature.return_attributes
    if signature.returns.startswith("ptr"):
        result += "".join([word for name, word in _RESULT.items() if decl.has(name)])
    listed = ", ".join(parameters + ["..."] * signature.variadic)
    return f"{result}{signature.returns} {symbol.value.text}({listed})"


def _attributes(module: ModuleState, decl: FunctionDecl, signature: Signature) -> list[str]:
    latest = decl.entity.latest
    options = module.options
    level = options.optimization_level
    words = ["nounwind", *behaviour(latest, signature)]
    always_inline = latest.has("always_inline")
    if latest.has("naked"):
        words += ["naked", "noinline"]
    elif latest.has("optnone") or (level == "0" and not always_inline):
        words += ["noinline", "optnone"]
    elif latest.has("noinline") or not (always_inline or options.inline_functions):
        words.append("noinline")
    elif always_inline:
        words.append("alwaysinline")
    elif decl.is_inline:
        words.append("inlinehint")
    if "optnone" not in words:
        if level == "z" or latest.has("minsize"):
            words.append("minsize")
        if level in ("s", "z") or latest.has("cold"):
            words.append("optsize")
    if options.keep_null_checks:
        words.append("null_pointer_is_valid")
    if options.jump_tables is False:
        words.append('"no-jump-tables"="true"')
    no_builtin = latest.attribute("no_builtin")
    if not options.builtins or (no_builtin is not None and not no_builtin.arguments):
        words.append('"no-builtins"')
    else:
        names = list(options.plain_functions)
        if no_builtin is not None:
            names += [name for name in no_builtin.arguments if isinstance(name, str)]
        words += [f'"no-builtin-{name}"' for name in names if name.isidentifier()]
    return [*words, f'"target-cpu"="{options.cpu if module.target.is_bpf else "x86-64"}"']


def _prologue(fn: FunctionState, signature: Signature) -> list[str]:
    """Puts each parameter in memory, and gives the IR parameters."""
    decl = fn.decl
    type = decl.signature
    listed: list[str] = []
    if signature.result.kind == abi.IN_MEMORY:
        listed.append(f"ptr noalias {signature.result.attributes}%result")
        fn.result = Place(Value("ptr", "%result"), type.result, alignment_of(type.result))
        fn.result_variable = _result_variable(fn)
    elif signature.result.kind != abi.IGNORED or is_aggregate(type.result):
        fn.result = variables.temporary(fn, type.result)
        fn.result.may_alias = True
        if decl.name == "main" and type.result.proper is INT:
            fn.ir.store(integer(32, 0), fn.result.pointer, 4)
    is_naked = decl.entity.latest.has("naked")
    for index, parameter in enumerate(decl.parameters):
        passing = signature.parameters[index]
        values = [Value(piece, fn.ir.new_name("%p")) for piece, _ in passing.pieces]
        promises = _pointer_promises(fn, parameter, index)
        listed += [f"{value.type} {promises}{passing.attributes}{value.text}" for value in values]
        if not is_naked:
            _receive(fn, parameter, type.parameters[index], passing, values)
    for parameter in decl.parameters if not is_naked else []:
        fn.locate(parameter.loc)
        variables.bind_lengths(fn, parameter.written_type)
    variables.prepare_bypassed(fn)
    return listed


def _result_variable(fn: FunctionState) -> VarDecl | None:
    """A local that every later `return` names. Building it in the caller's object saves stack."""
    result = fn.decl.signature.result
    candidates: list[VarDecl] = []
    in_returns: set[Node] = set()  # these are evaluated while the result is being written
    for node in fn.found.nodes:
        if isinstance(node, Label) or (isinstance(node, VarDecl) and node.has("cleanup")):
            return None
        if isinstance(node, VarDecl) and node.type.proper is result.proper:
            is_plain = not node.has_static_storage and not node.type.qualifiers & VOLATILE
            if (
                is_plain
                and node not in in_returns
                and node not in fn.found.bypassed
                and declared_alignment(node) <= alignment_of(result)
            ):
                candidates.append(node)
        elif isinstance(node, Return):
            in_returns.update(descendants(node))
            named = None if node.result is None else as_written(node.result)
            returned = named.decl if isinstance(named, Reference) else None
            if (
                node.result is not None
                and unwrapped(node.result) in fn.module.plan.relocations.copies
            ):
                returned = None  # the result has another layout
            candidates = [each for each in candidates if each is returned]
    return candidates[0] if candidates else None


def _pointer_promises(fn: FunctionState, parameter: VarDecl, index: int) -> str:
    if not isinstance(parameter.type.proper, PointerType):
        return ""
    promises = "noalias " if parameter.type.qualifiers & RESTRICT else ""
    promises += verifier_marks.of_parameter(fn, parameter)
    on_function = [each for each in fn.decl.entity.latest.attributes if each.name == "nonnull"]
    is_nonnull = parameter.has("nonnull") or any(
        [not each.arguments or index + 1 in each.arguments for each in on_function]
    )
    return promises + ("nonnull " if is_nonnull and not fn.module.options.keep_null_checks else "")


def _receive(
    fn: FunctionState, parameter: VarDecl, passed: Type, passing: Passing, values: list[Value]
) -> None:
    if passing.kind == abi.IN_MEMORY:
        place = Place(values[0], parameter.type, passing.alignment)
    else:
        place = variables.allocate(fn, parameter)
        if passing.kind == abi.SCALAR:
            value = conversions.convert(fn, values[0], passed, parameter.type)
            access.initialize(fn, place, value)
        elif passing.kind == abi.IN_PIECES:
            calls.store_pieces(fn, place, passing, values)
    variables.bind(fn, parameter, place)


def _body(fn: FunctionState, signature: Signature, items: list[Stmt]) -> Value | None:
    """Gives the result if the last statement is the only way out, since it then needs no slot."""
    last = items[-1] if items and signature.result.kind == abi.SCALAR else None
    if not isinstance(last, Return) or last.result is None or fn.decl.name == "main":
        statements.emit_all(fn, items)
        return None
    statements.emit_all(fn, items[:-1])
    if last in fn.unreached:
        return None
    assert fn.result is not None
    fn.locate(last.loc)
    value = scalars.emit(fn, last.result)
    fn.locate(last.loc)
    if fn.exit.is_used or fn.scopes.has_jumps(None):
        access.initialize(fn, fn.result, value)
        fn.scopes.jump(fn.exit)
        return None
    fn.ir.release(fn.result.pointer)
    return value


def _epilogue(fn: FunctionState, signature: Signature, result: Value | None, loc: int) -> None:
    ir = fn.ir
    if result is None:
        fn.locate(loc)
    if fn.decl.entity.latest.has("naked"):
        if not ir.lines:  # LLVM asserts on a function that has no instruction at all
            ir.emit('call void asm sideeffect "", ""()')
        ir.terminate("unreachable")
    fn.scopes.leave(None)
    if fn.exit.is_used:
        ir.start(fn.exit.label)
    if ir.block:
        ir.terminate("ret " + (_returned(fn, signature) if result is None else result.typed))
    statements.finish_computed_gotos(fn)
    fn.scopes.finish()


def _returned(fn: FunctionState, signature: Signature) -> str:
    if signature.returns == "void":
        return "void"
    assert fn.result is not None
    if signature.result.kind == abi.SCALAR:
        return access.plain_load(fn, fn.result).typed
    values = calls.load_pieces(fn, fn.result, signature.result)
    if len(values) == 1:
        return values[0].typed
    pair = Value(signature.returns, "poison")
    for index, value in enumerate(values):
        pair = fn.ir.compute(pair.type, f"insertvalue {pair.typed}, {value.typed}, {index}")
    return pair.typed
