"""What a command line asks for: the compile's options, and what to do around the compile."""

from __future__ import annotations

from typing import Final

from cfront.basic.options import Options

# The actions. Where several are asked for, the one that stops earliest wins.
DEPENDENCIES: Final = "-M"
PREPROCESS: Final = "-E"
AST_DUMP: Final = "-ast-dump"
SYNTAX_ONLY: Final = "-fsyntax-only"
ASSEMBLY: Final = "-S"
OBJECT: Final = "-c"
_ACTIONS: Final = (DEPENDENCIES, PREPROCESS, AST_DUMP, SYNTAX_ONLY, ASSEMBLY, OBJECT)


class UsageError(ValueError):
    """The flags are unknown, malformed or contradictory."""


class Invocation:
    def __init__(self, options: Options) -> None:
        self.options: Final = options
        self.inputs: list[str] = []
        # The words that say how to compile each input: no input, no `-p`, and `@file` opened.
        self.flags: list[str] = []
        self.response_files: list[str] = []
        self.output: str | None = None
        self.actions: list[str] = []
        self.emit_llvm = False
        self.cc1 = False
        self.language: str | None = None
        self.big_endian: bool | None = None
        self.target_features: list[str] = []
        self.database: str | None = None
        self.jobs = 0  # 0 is one for each processor

        self.line_markers = True
        self.dump_macros = False

        self.writes_dependencies = False
        self.system_dependencies = True
        self.dependency_file: str | None = None
        self.dependency_targets: list[str] = []  # as Make reads them
        self.phony_dependencies = False
        self.missing_dependencies = False
        self.lists_headers = False
        self.database_entries_file: str | None = None

        self.color: bool | None = None  # None leaves it to the terminal
        self.carets = True
        self.sarif = False
        self.verify: list[str] = []  # the prefixes of `expected-error` and its kin
        self.verify_ignores: list[str] = []  # severities that need no such comment

        self.verbose = False
        self.question = ""  # a flag such as `--version`, which is answered in place of a compile
        self.program_to_find = ""

    @property
    def action(self) -> str:
        """Empty if none was asked for."""
        for action in _ACTIONS:
            if action in self.actions:
                return action
        if self.emit_llvm and self.cc1:
            return ASSEMBLY
        return SYNTAX_ONLY if self.cc1 or self.verify else ""

    @property
    def needs_llvm(self) -> bool:
        """Unoptimised `-S -emit-llvm` gives the front end's own IR."""
        options = self.options
        optimized = options.optimization not in (None, "0") and not options.disable_llvm_passes
        action = self.action
        return action == OBJECT or (action == ASSEMBLY and (optimized or not self.emit_llvm))


def quote_for_make(path: str) -> str:
    """Make has no way to write a newline in a name; one is kept from ending the rule."""
    parts: list[str] = []
    backslashes = 0
    for letter in path:
        if letter in " \t\n#":
            parts.append("\\" * (backslashes + 1))
        parts.append("$$" if letter == "$" else letter)
        backslashes = backslashes + 1 if letter == "\\" else 0
    return "".join(parts)
