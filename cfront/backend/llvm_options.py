"""The `-mllvm` options of a job: the user's, and those that cfront adds."""

from __future__ import annotations

from typing import Final

from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.source import NOWHERE
from cfront.verifier.options import LLVM_OPTIONS, NO_JUMP_TABLES

LIST_OPTIONS: Final = "-help-list-hidden"

_STACK_SIZE: Final = "bpf-stack-size"
_KERNEL_STACK_LIMIT: Final = 512
# A copy, fill or comparison of constant size is written out up to this; LLVM would stop at 128.
_MAX_INLINE_ACCESSES: Final = 8192


class LlvmOptions:
    def __init__(self, options: Options) -> None:
        self.stack_limit = _KERNEL_STACK_LIMIT
        self.passed_on: Final[list[str]] = []
        self._is_bpf = options.target.is_bpf
        self._no_jump_tables = options.verifier_rules and not options.jump_tables
        self._spares_stack = options.verifier_rules and options.optimization_level == "0"
        for argument in _with_values_joined(options.llvm_arguments):
            name, _, value = argument.lstrip("-").partition("=")
            if name == _STACK_SIZE and value.isdecimal() and len(value) < 10:
                self.stack_limit = int(value)
            else:
                self.passed_on.append(argument)

    def arguments(self, verifier_rules: bool) -> tuple[str, ...]:
        if not self._is_bpf:
            return tuple(self.passed_on)
        limits = ["max-store-memset", "max-loads-per-memcmp", "max-loads-per-memcmp-opt-size"]
        # That option works by forbidding the usual expansion.
        if not any("bpf-expand-memcpy-in-order" in argument for argument in self.passed_on):
            limits.append("max-store-memcpy")
        return (
            # LLVM refuses a frame of exactly its limit, which the kernel accepts.
            f"-{_STACK_SIZE}={self.stack_limit + 1}",
            "-disable-loop-idiom-strlen",
            "-disable-loop-idiom-wcslen",
            # A long sum would become one vector, whose elements all spill to the stack.
            "-slp-vectorize-hor=false",
            *(f"-{name}={_MAX_INLINE_ACCESSES}" for name in limits),
            *(LLVM_OPTIONS if verifier_rules else ()),
            *([NO_JUMP_TABLES] if self._no_jump_tables else []),
            # The quick allocator gives a stack slot to each value that outlives its block.
            *(["-optimize-regalloc"] if self._spares_stack else []),
            *self.passed_on,
        )

    def report_mistakes(self, listing: str, diagnostics: Diagnostics) -> None:
        """`listing` is what LLVM printed for these options followed by LIST_OPTIONS.

        Through its C interface, LLVM skips an unknown option in silence, and goes on after a bad
        value.
        """
        import re

        from cfront.backend import messages
        from cfront.basic.suggest import nearest

        known = set(re.findall(r"(?m)^ +--?([\w-]+)", listing))
        for argument in self.passed_on:
            name = argument.lstrip("-").partition("=")[0]
            if argument.startswith("-") and name in known:
                continue
            if suggestion := nearest(name, known):
                diagnostics.report(messages.UNKNOWN_OPTION_SUGGEST, NOWHERE, argument, suggestion)
            else:
                diagnostics.report(messages.UNKNOWN_OPTION, NOWHERE, argument)
        for name in re.findall(r"for the --?(\S+) option: ", listing):
            diagnostics.report(messages.BAD_OPTION_VALUE, NOWHERE, name)


def _with_values_joined(arguments: list[str]) -> list[str]:
    """LLVM gets one argument at a time, so `-mllvm -x -mllvm 1` has to become `-x=1`."""
    joined: list[str] = []
    for argument in arguments:
        if joined and not argument.startswith("-") and "=" not in joined[-1]:
            joined[-1] += "=" + argument
        else:
            joined.append(argument)
    return joined
