"""Rule: a function keeps its parameters, but a static one is not handed what it never reads."""

from __future__ import annotations

from cfront.verifier.module import Definition, Module
from cfront.verifier.syntax import opening_of, split


def drop_unused_arguments(module: Module, definition: Definition) -> None:
    """Their values need not be computed, nor their relocations kept."""
    function = definition.code
    for call in function.all("call"):
        callee = module.functions.get(call.read().detail) if " fastcc " in call.text else None
        if callee is None or len(callee.parameters) != len(call.operands):
            continue
        unused = [not callee.code.users(parameter) for parameter in callee.parameters]
        if any(unused):
            end = call.text.rindex(")")
            start = opening_of(call.text, end) + 1
            arguments = split(call.text[start:end])
            for index, type in enumerate(call.types):
                arguments[index] = f"{type} poison" if unused[index] else arguments[index]
            function.edit(call).text = call.text[:start] + ", ".join(arguments) + call.text[end:]
