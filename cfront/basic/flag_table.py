"""Every flag, as one row. The parser, its suggestions and `--help` all read this table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic import flag_values as read
from cfront.basic.invocation import (
    ASSEMBLY,
    AST_DUMP,
    DEPENDENCIES,
    OBJECT,
    PREPROCESS,
    SYNTAX_ONLY,
    Invocation,
)

if TYPE_CHECKING:
    from collections.abc import Callable


class Flag:
    """`usage` lists the spellings, with `|` between them.

    `-a` takes no value, `-a<x>` one that is joined to it, and `-a <x>` one in the next word.
    `field` names the attribute of the Invocation, or of its `options.`, that gets `value`, or else
    the flag's own value; a list is appended to. `reader` does what a field cannot say.
    """

    def __init__(
        self,
        usage: str,
        summary: str = "",
        field: str = "",
        value: object = None,
        reader: Callable[[Invocation, str], None] | None = None,
    ) -> None:
        self.spellings: Final = usage.split("|")
        self.summary: Final = summary
        self.field: Final = field
        self.value: Final = value
        self.reader: Final = reader


_ACTIONS: Final = (
    Flag("-c|-emit-obj", "write a BPF object", "actions", OBJECT),
    Flag("-S", "write assembly", "actions", ASSEMBLY),
    Flag("-emit-llvm", "write LLVM IR: text with -S, bitcode with -c", "emit_llvm", True),
    Flag("-E", "only preprocess", "actions", PREPROCESS),
    Flag("-P", "with -E: write no line markers", "line_markers", False),
    Flag("-dM", "with -E: list the macros", "dump_macros", True),
    Flag("-fsyntax-only", "only check the source", "actions", SYNTAX_ONLY),
    Flag("-ast-dump", "print the typed syntax tree", "actions", AST_DUMP),
    Flag("-o <file>|--output=<file>", "where to write; - is standard output", "output"),
    Flag("-p <path>", "compile the entries of a compile_commands.json", "database"),
    Flag("-j <n>", "compile at most n inputs at once", reader=read.jobs),
    Flag("--no-cache", "neither read nor write the header cache", "options.use_cache", False),
    Flag("-v|--verbose", "print the version and the header search list", "verbose", True),
    Flag("--help|-h|-help", "print this text", "question", "help"),
    Flag("--version", "print the version", "question", "version"),
    Flag("-dumpversion", "", "question", "clang version"),
    Flag("-dumpmachine|-print-target-triple|--print-target-triple", "", "question", "triple"),
    Flag("-print-resource-dir|--print-resource-dir", "", "question", "resources"),
    Flag("-print-file-name=include|--print-file-name=include", "", "question", "headers"),
    Flag("-print-supported-cpus|--print-supported-cpus|-mcpu=help", "", "question", "cpus"),
    Flag("-print-targets|--print-targets", "", "question", "targets"),
    Flag(
        "--print-prog-name=<name>|-print-prog-name=<name>|--print-prog-name <name>",
        "print a program's path",
        reader=read.program_to_find,
    ),
    Flag("-cc1", "", "cc1", True),
)

_TARGET: Final = (
    Flag(
        "-target <name>|--target=<name>|--target <name>|-triple <name>|-triple=<name>",
        "bpf (the default), bpfel, bpfeb or x86_64",
        reader=read.target,
    ),
    Flag("-mcpu=<v>|-target-cpu <v>", "instruction set: v1, v2, v3 (default), v4", reader=read.cpu),
    Flag("-mlittle-endian|-EL", "the same as -target bpfel", "big_endian", False),
    Flag("-mbig-endian|-EB", "the same as -target bpfeb", "big_endian", True),
    Flag("-target-feature <name>", "", "target_features"),
    Flag("-O<level>", "0, 1, 2 (the default for BPF), 3, s or z", reader=read.optimization),
    Flag(
        "-g|-g2|-g3|-ggdb|-ggdb2|-ggdb3|-glldb|-gdwarf|-gdwarf-<n>|-debug-info-kind=<kind>",
        "write debug info and BTF (the default for BPF)",
        reader=read.usual_debug_info,
    ),
    Flag("-g1|-gline-tables-only", "write BTF, and only lines in DWARF", reader=read.line_tables),
    Flag("-gbtf", "write BTF and no DWARF, whatever -g follows", reader=read.btf_only),
    Flag("-g0", "write no debug info", "options.debug_info", False),
    Flag("--keep-type <name>|--keep-type=<name>", "put a type into BTF", "options.keep_types"),
    Flag(
        "--full-debug-info|-fno-eliminate-unused-debug-types",
        "keep in DWARF the types that BTF does not need",
        "options.full_debug_info",
        True,
    ),
    Flag("-fdebug-prefix-map=<a=b>", "rename paths in debug info", reader=read.debug_prefix_map),
    Flag("-fmacro-prefix-map=<a=b>", "rename paths in __FILE__", reader=read.macro_prefix_map),
    Flag("-ffile-prefix-map=<a=b>", "rename paths in both", reader=read.file_prefix_map),
    Flag(
        "-fdebug-compilation-dir=<dir>|-fdebug-compilation-dir <dir>|-ffile-compilation-dir=<dir>",
        "the working directory to record",
        "options.compilation_directory",
    ),
    Flag("-fvisibility=<kind>", "default, hidden or protected", reader=read.visibility),
    Flag("-ftrap-function=<name>", "make __builtin_trap a call", "options.trap_function"),
    Flag("-mllvm <flag>|-mllvm=<flag>", "pass a flag to LLVM", "options.llvm_arguments"),
    Flag(
        "-disable-llvm-passes|-disable-llvm-optzns",
        "keep the front end's IR at any -O",
        "options.disable_llvm_passes",
        True,
    ),
)

_LANGUAGE: Final = (
    Flag("-std=<name>|--std=<name>", "c89 to c23; gnu17 is the default", reader=read.standard),
    Flag("-ansi", "", value="c89", reader=read.standard),
    Flag("-x <language>", "treat the inputs as c, whatever their names", reader=read.language),
    Flag("-ffreestanding", "assume no C library", reader=read.freestanding),
    Flag("-fno-builtin-<name>", "treat one such function as any other", "options.plain_functions"),
    Flag("-ftrivial-auto-var-init=zero", "clear local variables", "options.zero_locals", True),
    Flag("-ftrivial-auto-var-init=uninitialized", "", "options.zero_locals", False),
    *[Flag(f"-fstrict-flex-arrays={n}", "", "options.strict_flex_arrays", n) for n in range(4)],
    Flag("-fms-anonymous-structs", "", "options.ms_extensions", True),
    Flag("-fsigned-char", "", "options.unsigned_char", False),
    Flag("-fno-signed-char", "", "options.unsigned_char", True),
    Flag("-fno-strict-overflow", "", "options.wrapv", True),
    Flag("-relaxed-aliasing", "", "options.strict_aliasing", False),
)

# `-fNAME` gives the field the value, and `-fno-NAME` the opposite.
_SWITCHES: Final = (
    ("builtin", "builtins", True, "treat memcpy and its kin as built in"),
    ("common", "common_symbols", True, "make tentative definitions common symbols"),
    ("data-sections", "data_sections", True, "give each variable a section of its own"),
    ("delete-null-pointer-checks", "keep_null_checks", False, "assume that null is never read"),
    ("function-sections", "function_sections", True, "give each function a section of its own"),
    ("inline", "inline_functions", True, "inline more than always_inline functions"),
    ("inline-functions", "inline_functions", True, ""),
    ("jump-tables", "jump_tables", True, "let a switch use a jump table"),
    ("ms-extensions", "ms_extensions", True, "allow tagged structs as unnamed members"),
    ("short-enums", "short_enums", True, "make each enum as small as it can be"),
    ("strict-aliasing", "strict_aliasing", True, "assume that different types do not overlap"),
    ("unroll-loops", "unroll_loops", True, "unroll loops that have no pragma"),
    ("unsigned-char", "unsigned_char", True, "make plain char unsigned"),
    ("verifier-rules", "verifier_rules", True, "keep optimised code acceptable to the verifier"),
    ("wrapv", "wrapv", True, "let signed overflow wrap"),
)

_PREPROCESSOR: Final = (
    Flag("-D <name[=value]>|--define-macro=<name>", "define a macro", reader=read.define),
    Flag("-U <name>", "undefine a macro", reader=read.undefine),
    Flag("-I <dir>|--include-directory=<dir>", "search dir for headers", "options.include_paths"),
    Flag("-iquote <dir>", 'search dir first, for "quoted" names', "options.quote_paths"),
    Flag("-isystem <dir>", "search dir for system headers", "options.system_paths"),
    Flag("-idirafter <dir>", "search dir after the default folders", "options.after_paths"),
    Flag("-include <file>|--include=<file>", "include file first", "options.forced_includes"),
    Flag("-imacros <file>", "take only the macros of file, first", "options.macro_includes"),
    Flag("-nostdinc", "search no default folder", "options.standard_includes", False),
    Flag("-nostdlibinc|-nostdsysteminc", "search only cfront's", "options.system_includes", False),
    Flag("-nobuiltininc", "search only the system's", "options.own_includes", False),
    Flag(
        "--sysroot=<dir>|--sysroot <dir>|-isysroot <dir>",
        "find /usr/include under dir",
        "options.sysroot",
    ),
    Flag(
        "--kernel-btf",
        "take vmlinux.h from the running kernel's BTF",
        "options.kernel_btf",
        read.RUNNING_KERNEL_BTF,
    ),
    Flag("--kernel-btf=<path>", "take vmlinux.h from this BTF or ELF file", "options.kernel_btf"),
    Flag("-M", "only write a Make rule", "actions", DEPENDENCIES, read.all_dependencies),
    Flag("-MM", "the same, less system headers", "actions", DEPENDENCIES, read.user_dependencies),
    Flag("-MD", "write a Make rule while compiling", reader=read.all_dependencies),
    Flag("-MMD", "the same, less system headers", reader=read.user_dependencies),
    Flag("-MF <file>", "where to write the rule", "dependency_file"),
    Flag("-MT <target>", "the rule's target", "dependency_targets"),
    Flag("-MQ <target>", "the same, quoted for Make", reader=read.quoted_dependency_target),
    Flag("-MP", "add an empty rule for each header", "phony_dependencies", True),
    Flag("-MG", "with -M: list missing headers too", "missing_dependencies", True),
    Flag("-MJ <file>", "write an entry of compile_commands.json", "database_entries_file"),
    Flag("-H|--trace-includes", "list the headers as they are included", reader=read.list_headers),
)

_DIAGNOSTICS: Final = (
    Flag("-W<group>", "also -Wno-group, -Werror[=group], -Wno-error[=group]", reader=read.warning),
    Flag("-w", "report no warnings", "options.no_warnings", True),
    Flag("-pedantic|--pedantic", "", "options.warnings", "pedantic"),
    Flag("-pedantic-errors", "", "options.warnings", "error=pedantic"),
    Flag("-Wfatal-errors", "", "options.error_limit", 1),
    Flag(
        "-ferror-limit=<n>|-ferror-limit <n>|-fmax-errors=<n>",
        "stop after n errors; 0 never stops",
        reader=read.error_limit,
    ),
    Flag("-fdiagnostics-color=<when>", "always, never or auto", reader=read.color),
    Flag("-fcolor-diagnostics|-fdiagnostics-color", "", "color", True),
    Flag("-fno-color-diagnostics|-fno-diagnostics-color", "", "color", False),
    Flag("-fno-caret-diagnostics", "show no source lines", "carets", False),
    Flag(
        "-fdiagnostics-format=<name>|-fdiagnostics-format <name>",
        "clang or sarif",
        reader=read.diagnostics_format,
    ),
    Flag("-verify|-verify=<prefixes>", "check expected-error comments", reader=read.verify),
    Flag("-verify-ignore-unexpected|-verify-ignore-unexpected=<kinds>", reader=read.verify_ignores),
)

# Each asks for what cfront does anyway, or for something that BPF does not have.
_WITHOUT_EFFECT: Final = Flag(
    "-pipe|-m64|-nostdlib|-pthread|-Qunused-arguments|-no-canonical-prefixes|-integrated-as|"
    "-fintegrated-as|-fident|-fno-ident|-faddrsig|-fno-addrsig|-fmerge-all-constants|-fno-lto|"
    "-fpic|-fPIC|-fpie|-fPIE|-fno-pic|-fno-PIC|-fno-pie|-fno-PIE|-fno-plt|"
    "-fstack-protector<kind>|-fno-stack-protector|-fno-stack-check|-fno-stack-clash-protection|"
    "-fomit-frame-pointer|-fno-omit-frame-pointer|-fno-exceptions|"
    "-funwind-tables|-fno-unwind-tables|-fasynchronous-unwind-tables|"
    "-fno-asynchronous-unwind-tables|"
    "-fno-sanitize=<checks>|-fno-vectorize|-fno-slp-vectorize|-fno-math-errno|-fmath-errno|"
    "-fstrict-overflow|-fno-trigraphs|-fdollars-in-identifiers|-fgnu-keywords|-fasm|"
    "-fno-ms-compatibility|-fno-blocks|-fdouble-square-bracket-attributes|-fno-short-wchar|"
    "-fdiscard-value-names|-fno-discard-value-names|-fverbose-asm|-fno-verbose-asm|"
    "-fstandalone-debug|-fno-standalone-debug|-gcolumn-info|-gz=none|-dwarf-version=<n>|"
    "-debugger-tuning=<name>|-disable-O0-optnone|-no-enable-noundef-analysis|"
    "-fcaret-diagnostics|-fdiagnostics-show-option|-fshow-column|-fansi-escape-codes|"
    "-fmessage-length=<n>|-fmacro-backtrace-limit=<n>|-fspell-checking|-fno-spell-checking|"
    "-fno-crash-diagnostics|-fno-temp-file|-Wno-fatal-errors|-Wl,<flags>|-Wa,--noexecstack|"
    "-Wframe-larger-than=<n>|-Wlarger-than=<n>|-fdebug-default-version=<n>|-frandom-seed=<n>|"
    "-grecord-gcc-switches|-gno-record-gcc-switches|-gno-split-dwarf|-fno-split-dwarf-inlining|"
    "-fno-optimize-sibling-calls|-fno-merge-all-constants|-fzero-initialized-in-bss|-fno-rtti|"
    "-fstack-clash-protection|-fno-semantic-interposition|-fno-gnu89-inline|-fno-fast-math|"
    "-nostdinc++|-static|-L <dir>|--gcc-toolchain=<dir>|"
    "-fdiagnostics-absolute-paths|-fno-diagnostics-show-option|-fno-show-column|"
    "-fno-diagnostics-fixit-info|-fdiagnostics-show-note-include-stack|-fparse-all-comments|"
    "-gno-column-info|-gstrict-dwarf|-gz|-gz=zlib|-fno-limit-debug-info|-fno-debug-macro|"
    "-fno-debug-types-section|-fcoverage-prefix-map=<a=b>|-fno-sanitize-recover=<checks>|"
    "-fvectorize|-fslp-vectorize|-ftree-vectorize|-fno-tree-vectorize|-fsigned-bitfields|"
    "-fno-strict-enums|-fno-modules|-fno-autolink|-fno-profile-instr-generate|"
    "-finput-charset=UTF-8|-fexec-charset=UTF-8|-fbracket-depth=<n>|-fconstexpr-steps=<n>|"
    "--param <setting>|--param=<setting>|-finline-limit=<n>|"
    "-fno-inline-limit|-fkeep-inline-functions|-gno-inline-line-tables|-Rpass<remarks>|"
    "-nodefaultlibs|-nostartfiles|-fuse-ld=<linker>"
)

# Distributions harden and tune every build with these. Each acts on the host's machine code alone.
_HOST_CODE: Final = Flag(
    "-fcf-protection|-fcf-protection=<kind>|-mbranch-protection=<kind>|-mshstk|-mno-shstk|"
    "-fzero-call-used-regs=<kind>|-fstack-check|-fexceptions|-fplt|-fsemantic-interposition|"
    "-momit-leaf-frame-pointer|-mno-omit-leaf-frame-pointer|-mtls-dialect=<kind>|-mtune=<cpu>|"
    "-mretpoline|-mretpoline-external-thunk|-mfunction-return=<kind>|-mindirect-branch-cs-prefix|"
    "-mharden-sls=<kind>|-mstack-protector-guard<how>|-mno-red-zone|-mcmodel=<model>|-mbackchain|"
    "-flto=auto|-mno-stack-arg-probe|-fno-split-lto-unit|"
    "-ffat-lto-objects|-fno-fat-lto-objects|-Wa,--generate-missing-build-notes=<choice>|"
    "-specs=<file>|--specs=<file>|-z <keyword>|-pie|-no-pie|-rdynamic"
)

# clang's flags that would change the result. A row keeps a shorter flag from taking them.
UNSUPPORTED: Final = Flag(
    "-fpack-struct<n>|-fshort-wchar|-fgnu89-inline|"
    "-ftrapv|-ffast-math|-flto<kind>|-fsanitize=<checks>|-ftrivial-auto-var-init=<kind>|"
    "-ftrigraphs|-trigraphs|-fblocks|-m32|-march=<cpu>|-gsplit-dwarf|"
    "-C|-CC|-dD|-undef|-include-pch|-isystem-after|-I-|-Wa,<flags>|"
    "--analyze|-pg|-print-<what>|-save-temps<where>"
)


def _switch_flags() -> list[Flag]:
    flags: list[Flag] = []
    for name, field, value, summary in _SWITCHES:
        flags.append(Flag(f"-f{name}", summary, f"options.{field}", value))
        flags.append(Flag(f"-fno-{name}", "", f"options.{field}", not value))
    return flags


SECTIONS: Final[dict[str, list[Flag]]] = {
    "What to do": [*_ACTIONS],
    "Target and code": [*_TARGET],
    "Language": [*_LANGUAGE],
    "Switches, each with a -fno- form": _switch_flags(),
    "Preprocessor": [*_PREPROCESSOR],
    "Diagnostics": [*_DIAGNOSTICS, _WITHOUT_EFFECT, _HOST_CODE, UNSUPPORTED],
}
