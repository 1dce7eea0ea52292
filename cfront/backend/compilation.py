"""One module's way through LLVM: usually a single job, and more to find out why one failed."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from cfront.backend import split_variables
from cfront.backend.btf_order import sort_trailing_types
from cfront.backend.errors import InternalError
from cfront.backend.llvm_options import LIST_OPTIONS, WITHOUT_LIBRARY_CALLS, LlvmOptions
from cfront.backend.object_file import ObjectFile
from cfront.backend.protocol import RELOCATION_MARK, SUCCEEDED, Job, Reply
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.source import decode, encode

if TYPE_CHECKING:
    from cfront.backend.asm.module import ModuleAssembly
    from cfront.backend.llvm_log import Interpreter

_HAS_ASSEMBLY: Final = r' asm (?:(?<=module asm )"|(?:[a-z]+ )*"[^"\n]+", "[^"\n]*"\()'
_DECLARED_NAME: Final = r'\n(?:declare [^@\n]*)?@"?(?:\\01)?(\w+)'
_STACK_ERROR: Final = "BPF stack limit"
# A loop that has become a `memmove` is written out with all its loads first, which spill.
_LIBRARY_CALL_ERRORS: Final = (
    "built-in function",
    "unable to allocate function return",
    _STACK_ERROR,
)
# The rules for the verifier can cost stack, and keep a sixth parameter that is never used.
_LIMIT_ERRORS: Final = (_STACK_ERROR, "too many arguments", "stack arguments", "aggregate returns")
_PRODUCT_OR_QUOTIENT: Final = r"\n  (%[\w.]+) = ((?:mul (?:nsw )?i64 %|udiv i64 )[^,]+, %.*)"
_HIDDEN_RESULT: Final = (
    r'\n  %"hidden\1" = \2\n  \1 = call i64 asm "", "=r,0"(i64 %"hidden\1") nounwind memory(none)'
)
_TRAP: Final = "__bpf_trap"  # the kernel provides it


class ModuleCompilation:
    def __init__(
        self,
        execute: Callable[[Job], Reply],
        ir: str,
        options: Options,
        diagnostics: Diagnostics,
        detailed_ir: Callable[[], str | None],
    ) -> None:
        self._execute = execute
        self._ir = ir
        self._detailed_ir = detailed_ir
        self._options = options
        self._diagnostics = diagnostics
        self._llvm_options = LlvmOptions(options)
        self._assembly: ModuleAssembly | None = None
        self._avoid_library_calls = False
        self._hide_products = False
        self._verifier_rules = options.applies_verifier_rules
        self._whole_variables: list[str] = []
        self._errors_before = diagnostics.error_count

    def produce(self, output: str) -> bytes | None:
        if self._llvm_options.passed_on:
            listing = self._run("", "ir", LIST_OPTIONS).log
            self._llvm_options.report_mistakes(listing, self._diagnostics)
            if self._has_failed():
                return None
        if output in ("ir", "bitcode") or not self._options.target.is_bpf:
            return self._accept(self._run(self._ir, output))
        # A listing is made only of a program that has an object, and with the same settings.
        data = self._bpf_object()
        return data if data is None or output == "object" else self._bpf_listing()

    def _bpf_object(self) -> bytes | None:
        ir = self._translate_assembly()
        if self._has_failed():
            return None
        reply = self._run(ir, "object")
        strays = self._stray_symbols(reply)
        if strays or any(error in reply.log for error in _LIBRARY_CALL_ERRORS):
            self._avoid_library_calls = True
            reply = self._run(ir, "object")
            if "'__multi3'" in reply.log:
                # LLVM has made a 128-bit product of 64-bit code, such as `a > ULONG_MAX / b`.
                self._hide_products = True
                reply = self._run(ir, "object")
            strays = self._stray_symbols(reply)
        if self._verifier_rules and any(error in reply.log for error in _LIMIT_ERRORS):
            self._verifier_rules = False
            reply = self._run(ir, "object")
        if reply.status == SUCCEEDED:
            self._whole_variables = split_variables.misdescribed(ir, reply.output)
            if self._whole_variables:
                reply = self._run(ir, "object")
        for name in strays:
            self._interpreter().report_library_call(name)
        if _STACK_ERROR in reply.log:
            self._report_large_frames(reply)
            return None
        if reply.status != SUCCEEDED and self._assembly and self._assembly.fault_in(reply.log):
            exact = self._run(self._assembly.for_object(tell_copies_apart=True), "object")
            reply = reply if exact.status == SUCCEEDED else exact
        data = self._accept(reply)
        return None if data is None else self._finish(ObjectFile(data))

    def _finish(self, file: ObjectFile) -> bytes:
        sort_trailing_types(file)
        if self._assembly:
            from cfront.backend.asm.relocations import finish_instructions

            finish_instructions(file)
        return bytes(file.data)

    def _bpf_listing(self) -> bytes:
        from cfront.backend.asm.module import finish_listing

        reply = self._run(self._assembly.for_listing() if self._assembly else self._ir, "assembly")
        if reply.status != SUCCEEDED:
            raise _internal_error(reply)
        return finish_listing(reply.output)

    def _translate_assembly(self) -> str:
        if " asm " not in self._ir or not re.search(_HAS_ASSEMBLY, self._ir):
            return self._ir
        from cfront.backend.asm.module import ModuleAssembly

        self._assembly = ModuleAssembly(self._ir, self._options.target.big_endian)
        ir = self._assembly.for_object()
        for fault in self._assembly.faults:
            self._interpreter().report_fault(fault)
        return ir

    def _run(self, ir: str, output: str, *arguments: str) -> Reply:
        options = self._options
        if self._avoid_library_calls:
            ir = re.sub(r"(\nattributes #\d+ = \{)", r'\1 "no-builtins"', ir)
            arguments = (*WITHOUT_LIBRARY_CALLS, *arguments)
        if self._hide_products:
            ir = re.sub(_PRODUCT_OR_QUOTIENT, _HIDDEN_RESULT, ir)
        if self._whole_variables:
            ir = split_variables.keep_whole(ir, self._whole_variables)
        if options.optimization_level == "0" and output != "ir" and RELOCATION_MARK in ir:
            ir = re.sub(r"(\nattributes #\d+ = \{[^\n]*) optnone", r"\1", ir)
        job = Job(
            encode(ir),
            output,
            options.target.triple,
            options.cpu if options.target.is_bpf else "x86-64",
            options.optimization_level,
            optimize=not options.disable_llvm_passes,
            unroll=options.unroll_loops,
            arguments=(*self._llvm_options.arguments(self._verifier_rules), *arguments),
            directory=_current_directory(),
            repair=self._verifier_rules,
        )
        return self._execute(job)

    def _stray_symbols(self, reply: Reply) -> list[str]:
        """The functions that an object refers to although the program does not."""
        if reply.status != SUCCEEDED:
            return []
        names = [decode(name) for name in ObjectFile(reply.output).undefined_symbols()]
        # Only a plain name can be LLVM's invention.
        names = [name for name in names if name.isascii() and name.isidentifier() and name != _TRAP]
        if not names:
            return []
        known = set(re.findall(_DECLARED_NAME, "\n" + self._ir))
        if self._assembly:
            known.update(re.findall(r"\w+", " ".join(s.template for s in self._assembly.sites)))
        names = [name for name in names if name not in known]
        if names and self._assembly:
            # An assembler macro can piece a name together, so only the IR shows which are calls.
            optimized = self._optimized_ir()
            names = [name for name in names if f"@{name}(" in optimized]
        return names

    def _report_large_frames(self, failure: Reply) -> None:
        from cfront.backend.stack import LAYOUT_ARGUMENTS, report_large_frames

        self._ir = self._detailed_ir() or self._ir
        reply = self._run(self._translate_assembly(), "object", *LAYOUT_ARGUMENTS)
        limit = self._llvm_options.stack_limit
        report_large_frames(reply.log, limit, self._interpreter().places, self._diagnostics)
        # Another error may have come before the frame's description.
        if not self._has_failed() and self._accept(reply) is not None:
            raise _internal_error(failure)

    def _accept(self, reply: Reply) -> bytes | None:
        """Reports what LLVM has said, and gives its output unless that includes an error."""
        if reply.log:
            from cfront.backend.llvm_log import entries

            interpreter = self._interpreter()
            unknown = [entry for entry in entries(reply.log) if not interpreter.report(entry)]
            if reply.status == SUCCEEDED:
                if self._llvm_options.passed_on:
                    sys.stderr.write("".join(unknown))  # the dumps that -mllvm asked for
            elif unknown and not self._has_failed():
                self._blame_assembly(unknown[-1])
        if self._has_failed():
            return None
        if reply.status != SUCCEEDED:
            raise _internal_error(reply)
        return reply.output

    def _blame_assembly(self, entry: str) -> None:
        """A failure with no place is the assembly's if the rest compiles without it."""
        assembly = self._assembly
        if assembly and self._run(assembly.for_listing(), "object").status == SUCCEEDED:
            self._interpreter().report_fault(assembly.suspect(entry), entry)

    def _has_failed(self) -> bool:
        return self._diagnostics.error_count > self._errors_before

    def _optimized_ir(self) -> str:
        return decode(self._run(self._ir, "ir").output)

    def _interpreter(self) -> Interpreter:
        from cfront.backend.llvm_log import Interpreter

        return Interpreter(self._ir, self._assembly, self._diagnostics, self._optimized_ir)


def _current_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.curdir


def _internal_error(reply: Reply) -> InternalError:
    if "LlvmError: " in reply.log:
        return InternalError("LLVM does not accept the generated IR", reply.log)
    how = f"signal {-reply.status}" if reply.status < 0 else f"status {reply.status}"
    return InternalError(f"LLVM stopped with {how}", reply.log)
