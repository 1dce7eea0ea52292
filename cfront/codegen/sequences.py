"""Code that LLVM's optimiser is to take for one instruction.

Where clang has one load or copy, a CO-RE correction has many instructions and branches. In sight of
the optimiser they would keep functions from being inlined and loops from being unrolled, and let it
move other code past them, which costs registers. So each is a function until the optimiser has run.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ir.module import INTERNAL, Function
from cfront.ir.values import NOTHING, Value

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.codegen.context import FunctionState

# What a sequence does to the program's memory. One that does not write goes if it is not used.
CONSTANT: Final = "memory(none)"
READS: Final = "memory(read)"
WRITES: Final = "memory(readwrite)"
NO_INLINING_COST: Final = '"call-inline-cost"="0"'


def sequence(
    fn: FunctionState, effect: str, inputs: list[Value], emit: Callable[[], Value | None]
) -> Value:
    """`inputs` has every value from before that `emit` uses."""
    ir, module = fn.ir, fn.module
    if not module.has_verifier_marks or ir.is_diverted:
        return emit() or NOTHING
    ir.divert()
    result = emit() or NOTHING
    ir.terminate(f"ret {result.typed}")
    body = ir.resume()
    # A parameter has the name of its argument, and LLVM wants numbered names in rising order.
    named = {each.text: each.typed for each in inputs if each.text.startswith("%")}
    listed = ", ".join([named[name] for _, name in sorted([(len(name), name) for name in named])])
    name = f"cfront.sequence.{module.serial}"
    module.serial += 1
    function = Function(name, Value("ptr", f"@{name}"), f"{result.type} @{name}({listed})")
    function.linkage, function.body = INTERNAL, body
    words = ["noinline", "nounwind", "willreturn", NO_INLINING_COST]
    function.attribute_group = module.attributes(words + ([] if effect == WRITES else [effect]))
    fn.sequences.append(function)
    return ir.compute(result.type, f"call {function.prototype}")
