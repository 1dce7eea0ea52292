"""Everything that decides what a compile gives."""

from __future__ import annotations

from typing import Final

from cfront.basic.fields import field_names
from cfront.basic.target import BPFEL, Target

# The parser and Sema read none of these, but for the target's name, so compiles that differ only
# in them share cached headers. The cache compares macros, files and warnings by their effect.
NOT_LANGUAGE: Final = frozenset(
    "target macros quote_paths include_paths system_paths after_paths standard_includes "
    "own_includes system_includes sysroot macro_prefix_map macro_includes forced_includes headers "
    "kernel_btf warnings no_warnings error_limit optimization debug_info full_debug_info "
    "debug_prefix_map compilation_directory keep_types disable_llvm_passes llvm_arguments "
    "verifier_rules dwarf function_sections data_sections timeout".split()
)

# What an object's DWARF holds. Its BTF is the same with each.
DWARF_NONE: Final = 0
DWARF_LINES: Final = 1
DWARF_TYPES: Final = 2


class Options:
    def __init__(self) -> None:
        self.target: Target = BPFEL
        self.cpu = "v3"
        self.standard = 2017  # the year of the C standard
        self.gnu = True
        self.hosted = True
        self.unsigned_char = False
        self.short_enums = False
        self.ms_extensions = False
        self.strict_flex_arrays = 0
        self.builtins = True  # whether `memcpy` and its kin mean their `__builtin_` forms
        self.plain_functions: list[str] = []  # those of them that `-fno-builtin-NAME` exempts
        self.wrapv = False
        self.zero_locals = False  # those that have no initialiser
        self.strict_aliasing = True
        self.keep_null_checks = False  # even on a pointer that has been dereferenced
        self.visibility = "default"
        self.common_symbols = False  # for all tentative definitions

        # In command-line order: (name, value), with None for `-U`.
        self.macros: list[tuple[str, str | None]] = []
        self.quote_paths: list[str] = []
        self.include_paths: list[str] = []
        self.system_paths: list[str] = []
        self.after_paths: list[str] = []
        self.standard_includes = True  # false drops both of the next two
        self.own_includes = True
        self.system_includes = True
        self.sysroot = ""
        self.macro_prefix_map: list[tuple[str, str]] = []
        self.macro_includes: list[str] = []  # read for their macros alone, before the next
        self.forced_includes: list[str] = []
        self.headers: dict[str, bytes] = {}  # in-memory headers, by the name in `#include`
        self.kernel_btf: str | None = None
        self.use_cache = True

        self.warnings: list[str] = []  # `-W` flags without the `-W`
        self.no_warnings = False
        self.error_limit = 19

        self.optimization: str | None = None  # what follows `-O`
        self.debug_info: bool | None = None  # None when no `-g` flag was given
        self.full_debug_info = False  # keep in an object's DWARF what BTF does not need
        self.dwarf = DWARF_TYPES
        self.debug_prefix_map: list[tuple[str, str]] = []
        self.compilation_directory: str | None = None  # recorded in place of the working one
        self.inline_functions = True
        self.unroll_loops = True
        self.jump_tables: bool | None = None  # None when no flag has said
        self.verifier_rules = True
        self.function_sections = False
        self.data_sections = False
        self.trap_function = ""  # called in place of a trap instruction
        self.keep_types: list[str] = []
        self.disable_llvm_passes = False
        self.llvm_arguments: list[str] = []
        self.timeout: float | None = None  # in seconds, for LLVM's work on one output

    def language(self) -> list[object]:
        """All that checking a header may depend on: every option but `NOT_LANGUAGE`."""
        names = [name for name in field_names(self) if name not in NOT_LANGUAGE]
        return [self.target.name, *[getattr(self, name) for name in names]]

    def is_builtin(self, library_function: str) -> bool:
        return self.builtins and library_function not in self.plain_functions

    @property
    def optimization_level(self) -> str:
        """BPF defaults to `-O2`, since unoptimised objects do not load."""
        return self.optimization or ("2" if self.target.is_bpf else "0")

    @property
    def applies_verifier_rules(self) -> bool:
        optimizes = self.optimization_level != "0" and not self.disable_llvm_passes
        return self.verifier_rules and self.target.is_bpf and optimizes

    @property
    def emits_debug_info(self) -> bool:
        """BPF defaults to `-g`, since BTF is made from the debug metadata."""
        return self.target.is_bpf if self.debug_info is None else self.debug_info


def remapped(path: str, prefix_map: list[tuple[str, str]]) -> str:
    """The last pair whose first part starts the path wins."""
    for old, new in reversed(prefix_map):
        if path.startswith(old):
            return new + path[len(old) :]
    return path
