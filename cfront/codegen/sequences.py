"""Code that LLVM's optimiser is to take for one instruction.

Where clang has one load or copy, a CO-RE correction has many instructions and branches. In sight of
the optimiser they would keep functions from being inlined and loops from being unrolled, and let it
move other code past them, which costs registers. So each is a function until the optimiser has run.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ir.module import Function
from cfront.ir.values import NOTHING, Value

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.codegen.context import FunctionState

# What a sequence does to the memory that its inputs point to. To LLVM, other memory must be sure to
# stay as it is, or a value that the program has tested is loaded again.
# Inaccessible memory keeps it from being dropped.
CONSTANT: Final = "memory(none)"
READS: Final = "memory(argmem: read)"
READS_VOLATILE: Final = "memory(argmem: read, inaccessiblemem: readwrite)"
WRITES: Final = "memory(argmem: readwrite, inaccessiblemem: readwrite)"
NO_INLINING_COST: Final = '"call-inline-cost"="0"'


def sequence(
    fn: FunctionState,
    effect: str,
    inputs: list[Value],
    emit: Callable[[], Value | None],
    key: object = None,
) -> Value:
    """`inputs` has every value from before that `emit` uses, and each constant address.

    Those with one `key` do the same to their inputs, so LLVM may compute one for all.
    """
    ir, module = fn.ir, fn.module
    if not module.has_verifier_marks or ir.is_diverted:
        return emit() or NOTHING
    ir.divert()
    result = emit() or NOTHING
    ir.terminate(f"ret {result.typed}")
    body = ir.resume()
    # A parameter has the name of its argument, and LLVM wants numbered names in rising order.
    named = {each.text: each.typed for each in inputs if each.text.startswith("%")}
    names = [name for _, name in sorted([(len(name), name) for name in named])]
    fixed = [each for each in inputs if each.type[0] == "p" and each.text not in named]
    parameters = [named[name] for name in names]
    parameters += [f"{each.type} %fixed{number}" for number, each in enumerate(fixed)]
    name = f"cfront.sequence.{module.serial}"
    module.serial += 1
    prototype = f"{result.type} @{name}({', '.join(parameters)})"
    function = Function(name, Value("ptr", f"@{name}"), prototype)
    # With this linkage LLVM goes by the attributes alone, and changes no parameter.
    function.linkage, function.body = "linkonce_odr", body
    words = ["noinline", "nounwind", "willreturn", NO_INLINING_COST, effect]
    function.attribute_group = module.attributes(words)
    order = tuple([names.index(each.text) if each.text in named else each.text for each in inputs])
    called = fn.sequences.setdefault((key or name, order), function).address
    arguments = ", ".join([named[name] for name in names] + [each.typed for each in fixed])
    return ir.compute(result.type, f"call {result.type} {called.text}({arguments})")
