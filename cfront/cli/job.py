"""One input, from its bytes to its output files and messages."""

from __future__ import annotations

from cfront.api.interpreter import TunedInterpreter
from cfront.api.pipeline import Compilation
from cfront.basic import invocation
from cfront.basic.diagnostics import Diagnostic, FatalError
from cfront.basic.invocation import Invocation, UsageError
from cfront.basic.messages import ERROR
from cfront.basic.paths import reason
from cfront.basic.source import encode
from cfront.cli import failures, outputs
from cfront.lex.search import read_source

_OTHER_LANGUAGES = (".cc", ".cpp", ".cxx", ".m", ".s", ".S", ".ll", ".bc", ".o", ".a", ".so", ".rs")


class Outcome:
    """Plain values, so that it can come from another process."""

    def __init__(
        self,
        status: int,
        standard_output: bytes,
        messages: str,
        sarif_results: list[dict[str, object]],
    ) -> None:
        self.status = status
        self.standard_output = standard_output
        self.messages = messages
        self.sarif_results = sarif_results


class Job:
    def __init__(
        self, call: Invocation, source: str, color: bool, stdin: bytes, open_inputs: list[int]
    ) -> None:
        self._call = call
        self._source = source
        self._color = color
        self._stdin = stdin
        self._open_inputs = open_inputs  # the descriptors of those that have no name
        self._product_path = outputs.product_path(call, source)
        self._rule_path = outputs.rule_path(call, source)
        self._compilation: Compilation | None = None
        self._shown: list[Diagnostic] | None = None  # in place of the compile's own
        self._standard_output = b""

    def run(self) -> Outcome:
        status, complaint = failures.FAILED, ""
        try:
            status = self._produce()
        except UsageError as problem:
            complaint = str(problem)
        except BrokenPipeError:
            raise
        except Exception as failure:
            place = self._compilation and self._compilation.current_position()
            status, complaint = failures.describe(failure, place or self._source)
        finally:
            if status:
                self.discard_outputs()
        return self._outcome(status, complaint)

    def discard_outputs(self) -> None:
        for path in self._output_paths():
            # Swapped arguments, or a header that was never reached, must cost no source.
            is_source = path.endswith((".c", ".h"))
            if not is_source and not outputs.is_one_of(path, self._input_paths()):
                outputs.discard(path)

    def _output_paths(self) -> list[str]:
        return [path for path in (self._product_path, self._rule_path) if path is not None]

    def _input_paths(self) -> list[str | int]:
        options = self._call.options
        headers = self._compilation.preprocessor.dependencies if self._compilation else {}
        named = [*options.macro_includes, *options.forced_includes, options.kernel_btf or ""]
        return [
            *self._call.inputs,
            *self._call.response_files,
            *named,
            *headers,
            *self._open_inputs,
        ]

    def _protect_inputs(self) -> None:
        for path in self._output_paths():
            if outputs.is_one_of(path, self._input_paths()):
                raise UsageError(f"output file '{path}' is also an input")

    def _produce(self) -> int:
        call = self._call
        if outputs.collide(self._product_path, self._rule_path):
            raise UsageError(f"'{self._rule_path}' is both the output and the dependency file")
        self._protect_inputs()
        from_stdin = self._source == outputs.STANDARD_STREAM
        name, data = ("<stdin>", self._stdin) if from_stdin else (self._source, self._read())
        compilation = self._compilation = Compilation(call.options, name, data)
        compilation.lists_tags = False
        product = self._act(compilation)
        failed = compilation.failed
        if call.verify:
            self._shown = _verify(call, compilation)
            if self._shown or failed:
                return failures.FAILED if self._shown else 0
        if failed:
            # As with clang, what could be preprocessed or parsed is shown.
            is_partial = call.action in (invocation.PREPROCESS, invocation.AST_DUMP)
            if is_partial and self._product_path == "-":
                self._standard_output = product or b""
            return failures.FAILED
        self._protect_inputs()
        if self._rule_path is not None:
            headers = compilation.preprocessor.dependencies
            self._write(self._rule_path, outputs.make_rule(call, self._source, headers))
        if self._product_path is not None and product is not None:
            self._write(self._product_path, product)
        return 0

    def _read(self) -> bytes:
        path = self._source
        if self._call.language is None and path.endswith(_OTHER_LANGUAGES):
            raise UsageError(f"'{path}' is not named as C source; if it is C, add -x c")
        try:
            return read_source(path)
        except OSError as problem:
            raise UsageError(f"{reason(problem, path).lower()}: '{path}'") from None

    def _write(self, path: str, data: bytes) -> None:
        if path == outputs.STANDARD_STREAM:
            self._standard_output += data
        else:
            outputs.write(path, data)

    def _act(self, compilation: Compilation) -> bytes | None:
        call = self._call
        action = call.action
        try:
            compilation.check_warning_flags()
        except FatalError:
            return None
        text: str | None = None
        if action in (invocation.PREPROCESS, invocation.DEPENDENCIES):
            with TunedInterpreter():
                text = _preprocess(call, compilation)
        elif action == invocation.SYNTAX_ONLY:
            compilation.analyze()
        elif action == invocation.AST_DUMP:
            text = compilation.ast_dump()
        elif call.emit_llvm and action == invocation.OBJECT:
            return compilation.bitcode()
        elif call.emit_llvm:
            text = compilation.optimized_ir() if call.needs_llvm else compilation.ir()
        elif action == invocation.ASSEMBLY:
            text = compilation.assembly()
        else:
            return compilation.object()
        return None if text is None else encode(text)

    def _outcome(self, status: int, complaint: str) -> Outcome:
        shown = self._shown
        if shown is None:
            shown = self._compilation.diagnostics.reported if self._compilation else []
        if self._call.sarif:
            from cfront.basic.sarif import results

            extra = [Diagnostic(ERROR, complaint)] if complaint else []
            return Outcome(status, self._standard_output, "", results(shown + extra))
        text = ""
        if self._call.lists_headers and self._compilation is not None:
            from cfront.cli.reports import header_tree

            pp = self._compilation.preprocessor
            text = header_tree(pp.sources, pp.main_file, pp.entered)
        if shown or complaint:
            from cfront.basic.render import printable, render, summary

            text += render(shown, self._color, self._call.carets)
            text += f"cfront: error: {printable(complaint)}\n" if complaint else summary(shown)
        return Outcome(status, self._standard_output, text, [])


def _preprocess(call: Invocation, compilation: Compilation) -> str:
    from cfront.lex import printer

    pp = compilation.preprocessor
    pp.missing_headers_are_dependencies = call.missing_dependencies
    text = printer.Printer(pp, call.line_markers)
    try:
        if call.action == invocation.DEPENDENCIES:
            printer.read_all(pp)
        elif call.dump_macros:
            return printer.macro_definitions(pp)
        else:
            text.print_all()
    except FatalError:
        pass  # it has been reported
    return text.text()


def _verify(call: Invocation, compilation: Compilation) -> list[Diagnostic]:
    from cfront.tools.verify import verify

    reported, files = compilation.diagnostics.reported, compilation.sources.files
    skipped = compilation.preprocessor.skipped
    return verify(reported, files, skipped, call.verify, call.verify_ignores)
