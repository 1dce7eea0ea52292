"""One module's way through LLVM: a job for each part, and more to mend or explain a failure."""

from __future__ import annotations

import os
import sys

from cfront.backend import parts, remedies
from cfront.backend.errors import InternalError
from cfront.backend.llvm_options import LIST_OPTIONS, LlvmOptions
from cfront.backend.parts import Part, Split
from cfront.backend.protocol import KILLED, REFUSED, SUCCEEDED, Job, Reply
from cfront.backend.writer import elf, finish
from cfront.backend.writer.btf import TRAP
from cfront.backend.writer.call_chains import deepest_chain
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.paths import working_directory
from cfront.basic.source import decode, encode
from cfront.ir.module import Module, Rendering
from cfront.verifier.options import RULE_FAULT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.backend.asm.module import ModuleAssembly
    from cfront.backend.llvm_log import Interpreter


class _Attempt:
    """A part, the remedies that it has needed, and what came of its latest job."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.remedies: list[remedies.Remedy] = []
        self.reply = Reply(SUCCEEDED, b"", "")
        self.file: elf.ObjectFile | None = None  # None after a failure
        self.stray_calls: list[str] = []


class ModuleCompilation:
    """`readable` gives the module with all its debug metadata, for a listing or a large frame."""

    def __init__(
        self,
        execute: Callable[[list[Job]], list[Reply]],
        module: Module,
        options: Options,
        diagnostics: Diagnostics,
        readable: Callable[[], Module | None],
    ) -> None:
        self._execute = execute
        self._module = module
        self._readable = readable
        self._options = options
        self._diagnostics = diagnostics
        self._llvm_options = LlvmOptions(options)
        self._assembly: ModuleAssembly | None = None
        self._errors_before = diagnostics.error_count

    def produce(self, output: str) -> bytes | None:
        whole = _Attempt(Part(self._module))
        if self._llvm_options.passed_on:
            listing = self._run(whole, "ir", LIST_OPTIONS).log
            self._llvm_options.report_mistakes(listing, self._diagnostics)
            if self._has_failed():
                return None
        if output in ("ir", "bitcode") or not self._options.target.is_bpf:
            return self._accept(whole, self._run(whole, output))
        self._module = finish.with_own_sections(self._module, self._options)
        whole = _Attempt(Part(self._module))
        self._translate_assembly()
        if self._has_failed():
            return None
        data = self._split_object() if output == "object" else None
        if data is None and not self._has_failed():
            data = self._whole_object(whole)
        # A listing is made only of a program that has an object, and with the same remedies.
        return data if data is None or output == "object" else self._listing(whole)

    def read_ahead(self) -> None:
        """Work for the time that LLVM takes."""
        finish.complete_records(self._module)

    def _whole_object(self, whole: _Attempt) -> bytes | None:
        self._compile([whole])
        if whole.file is not None and self._rules_may_cost_too_much_stack(whole.file):
            plain = _Attempt(whole.part)
            plain.remedies = [*whole.remedies, remedies.WITHOUT_RULES]
            self._compile([plain])
            if plain.file is not None and not self._rules_may_cost_too_much_stack(plain.file):
                whole.remedies, whole.reply, whole.file = plain.remedies, plain.reply, plain.file
        if not self._report(whole) or whole.file is None:
            return None
        if self._module.debug is None and self._assembly is None:
            return whole.reply.output
        return finish.write(whole.file, self._module, set(whole.reply.survivors), self._options)

    def _rules_may_cost_too_much_stack(self, file: elf.ObjectFile) -> bool:
        """LLVM holds each frame to the limit, and the verifier each chain of calls."""
        limit = self._llvm_options.stack_limit
        return self._options.applies_verifier_rules and deepest_chain(file) > limit

    def _split_object(self) -> bytes | None:
        """None after an error, or if the module has to be compiled whole."""
        options = self._options
        is_optimized = options.optimization_level != "0" and not options.disable_llvm_passes
        if not is_optimized or options.full_debug_info or self._llvm_options.passed_on:
            return None
        split = parts.split(self._module)
        if split is None:
            return None
        attempts = [_Attempt(part) for part in split.parts]
        self._compile(attempts)
        files = [attempt.file for attempt in attempts if attempt.file is not None]
        for attempt in attempts:
            is_own_fault = not attempt.part.shares_statics and not self._assembly
            if attempt.reply.status == REFUSED and is_own_fault:
                self._report(attempt)
                return None
        can_join = len(files) == len(attempts) and not _hides_a_constant(attempts)
        file = self._joined(split, files) if can_join else None
        if file is None or self._rules_may_cost_too_much_stack(file):
            return None
        if not all([self._report(attempt) for attempt in attempts]):
            return None
        survivors = {name for attempt in attempts for name in attempt.reply.survivors}
        return finish.write(file, self._module, survivors, options)

    def _joined(self, split: Split, files: list[elf.ObjectFile]) -> elf.ObjectFile | None:
        from cfront.backend.writer.join import Mismatch, join

        homes = {encode(name): encode(home) for name, home in split.homes.items()}
        statics = {encode(name) for name, item in self._module.globals.items() if item.is_local}
        kept = {encode(name) for name in self._module.used + self._module.retained}
        try:
            return join(files, homes, statics, kept)
        except Mismatch:
            return None

    def _compile(self, attempts: list[_Attempt]) -> None:
        """Runs each until it has an object, or no remedy is left for it."""
        while attempts:
            replies = self._execute([self._job(attempt, "object") for attempt in attempts])
            failed = []
            for attempt, reply in zip(attempts, replies, strict=True):
                if RULE_FAULT in reply.log and os.environ.get("CFRONT_TRACEBACK"):
                    raise InternalError(RULE_FAULT, reply.log)  # which a remedy would hide
                self._take(attempt, reply)
                log = reply.log + (remedies.STRAY_CALL if attempt.stray_calls else "")
                has_rules = self._options.applies_verifier_rules
                remedy = remedies.next_remedy(log, attempt.remedies, has_rules)
                if attempt.file is None and remedy is not None and reply.status not in KILLED:
                    attempt.remedies.append(remedy)
                    failed.append(attempt)
            attempts = failed

    def _take(self, attempt: _Attempt, reply: Reply) -> None:
        attempt.reply, attempt.file, attempt.stray_calls = reply, None, []
        if reply.status != SUCCEEDED:
            return
        file = finish.read(reply.output, self._module, self._options)
        if self._options.full_debug_info:
            from cfront.backend.void_typedefs import restore_in_object

            restore_in_object(file)
        attempt.stray_calls = self._stray_calls(attempt, file)
        if self._assembly:
            from cfront.backend.asm.relocations import finish_instructions

            finish_instructions(file, any(each.hides_may_goto for each in attempt.remedies))
        attempt.file = None if attempt.stray_calls else file

    def _stray_calls(self, attempt: _Attempt, file: elf.ObjectFile) -> list[str]:
        """The functions that an object refers to although the program does not."""
        known = self._module.globals
        names = [decode(symbol.name) for symbol in file.symbols if symbol.is_undefined]
        # Only a plain name can be LLVM's invention.
        names = [
            name for name in names if name not in known and name.isidentifier() and name != TRAP
        ]
        if names and self._assembly:
            names = [name for name in names if not self._assembly.mentions(name)]
        if names and self._assembly:
            # An assembler macro can piece a name together, so only the IR shows which are calls.
            optimized = self._optimized_ir(attempt)
            names = [name for name in names if f"@{name}(" in optimized]
        return names

    def _report(self, attempt: _Attempt) -> bool:
        """Reports what LLVM has said of its latest job. False if that includes an error."""
        reply, assembly = attempt.reply, self._assembly
        for name in attempt.stray_calls:
            self._interpreter(attempt).report_library_call(name)
        if remedies.STACK_ERROR in reply.log:
            self._report_large_frames(attempt)
            return False
        if reply.status != SUCCEEDED and assembly and assembly.fault_in(reply.log):
            assembly.translate(tell_copies_apart=True)
            exact = self._run(attempt, "object")
            reply = reply if exact.status == SUCCEEDED else exact
        return self._accept(attempt, reply) is not None

    def _listing(self, whole: _Attempt) -> bytes:
        from cfront.backend.asm.module import finish_listing
        from cfront.backend.void_typedefs import restore_in_listing

        self._use_readable_module(whole)
        if self._assembly:
            self._assembly.mark_for_listing()
        reply = self._run(whole, "assembly")
        if reply.status != SUCCEEDED:
            raise _internal_error(reply)
        return restore_in_listing(finish_listing(reply.output))

    def _use_readable_module(self, attempt: _Attempt) -> None:
        readable = self._readable()
        if readable is not None:
            self._module = finish.with_own_sections(readable, self._options)
            attempt.part = Part(self._module)
            self._translate_assembly()

    def _translate_assembly(self) -> None:
        module = self._module
        if module.file_assembly or module.assembly():
            from cfront.backend.asm.module import ModuleAssembly

            self._assembly = ModuleAssembly(module, self._options.target.big_endian)
            for fault in self._assembly.translate():
                self._interpreter(_Attempt(Part(module))).report_fault(fault)

    def _run(self, attempt: _Attempt, output: str, *arguments: str) -> Reply:
        return self._execute([self._job(attempt, output, *arguments)])[0]

    def _job(self, attempt: _Attempt, output: str, *arguments: str) -> Job:
        options, module = self._options, attempt.part.module
        rendering = Rendering()
        rendering.for_code_generator = output in ("object", "assembly") and options.target.is_bpf
        if self._assembly and rendering.for_code_generator:
            rendering.templates = self._assembly.templates
            rendering.file_assembly = self._assembly.file_scope
        has_rules = options.applies_verifier_rules
        for remedy in attempt.remedies:
            arguments = (*remedy.arguments, *arguments)
            rendering.added_attributes += remedy.attributes
            rendering.hides_products |= remedy.hides_products
            has_rules &= not remedy.drops_verifier_rules
            if remedy.hides_may_goto and self._assembly and output == "object":
                rendering.templates = rendering.templates | self._assembly.hidden_may_gotos()
        # LLVM gives a relocation the form that loaders expect only if it picks instructions as
        # for -O1 or more, and not in an `optnone` function.
        is_raised = module.has_relocations and options.target.is_bpf
        if is_raised and options.optimization_level == "0" and output != "ir":
            rendering.removed_attributes.append("optnone")
        job = Job(
            encode(module.text(rendering)),
            output,
            options.target.triple,
            options.cpu if options.target.is_bpf else "x86-64",
            options.optimization_level,
        )
        job.optimize = not options.disable_llvm_passes
        job.unroll = options.unroll_loops
        job.always_picks_instructions = is_raised
        job.arguments = (*self._llvm_options.arguments(has_rules), *arguments)
        job.directory = working_directory()
        job.sequences = tuple(each.name for each in module.sequences())
        job.repair = has_rules
        job.linkages = attempt.part.linkages
        job.watched = tuple(attempt.part.watched)
        job.lists_survivors = module.debug is not None
        return job

    def _report_large_frames(self, attempt: _Attempt) -> None:
        from cfront.backend.stack import LAYOUT_ARGUMENTS, report_large_frames

        failure = attempt.reply
        self._use_readable_module(attempt)
        reply = self._run(attempt, "object", *LAYOUT_ARGUMENTS)
        places = self._interpreter(attempt).places
        report_large_frames(reply.log, self._llvm_options.stack_limit, places, self._diagnostics)
        # Another error may have come before the frame's description.
        if not self._has_failed() and self._accept(attempt, reply) is not None:
            raise _internal_error(failure)

    def _accept(self, attempt: _Attempt, reply: Reply) -> bytes | None:
        """Reports what LLVM has said, and gives its output unless that includes an error."""
        if reply.log:
            from cfront.backend.llvm_log import entries

            interpreter = self._interpreter(attempt)
            unknown = [entry for entry in entries(reply.log) if not interpreter.report(entry)]
            if reply.status == SUCCEEDED:
                if self._llvm_options.passed_on:
                    sys.stderr.write("".join(unknown))  # the dumps that -mllvm asked for
            elif unknown and not self._has_failed():
                self._blame_assembly(attempt, unknown[-1])
        if self._has_failed():
            return None
        if reply.status != SUCCEEDED:
            raise _internal_error(reply)
        return reply.output

    def _blame_assembly(self, attempt: _Attempt, entry: str) -> None:
        """A failure with no place is the assembly's if it does not happen without the assembly."""
        assembly = self._assembly
        if assembly:
            assembly.mark_for_listing()
            if entry not in self._run(attempt, "object").log:
                self._interpreter(attempt).report_fault(assembly.suspect(entry), entry)

    def _has_failed(self) -> bool:
        return self._diagnostics.error_count > self._errors_before

    def _optimized_ir(self, attempt: _Attempt) -> str:
        return decode(self._run(attempt, "ir").output)

    def _interpreter(self, attempt: _Attempt) -> Interpreter:
        from cfront.backend.llvm_log import Interpreter

        return Interpreter(
            self._module, self._assembly, self._diagnostics, lambda: self._optimized_ir(attempt)
        )


def _hides_a_constant(attempts: list[_Attempt]) -> bool:
    """Whether parts read a static variable that none of them is seen to change."""
    uses = [use for attempt in attempts for use in attempt.reply.changes.items()]
    return any((address, True) not in uses for address, _ in uses)


def _internal_error(reply: Reply) -> InternalError:
    if "LlvmError: " in reply.log:
        return InternalError("LLVM does not accept the generated IR", reply.log)
    how = f"signal {-reply.status}" if reply.status < 0 else f"status {reply.status}"
    return InternalError(f"LLVM stopped with {how}", reply.log)
