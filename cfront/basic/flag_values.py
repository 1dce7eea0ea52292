"""Reads the values of the flags that need more than storing."""

from __future__ import annotations

from typing import Final

from cfront.basic.invocation import Invocation, UsageError, quote_for_make
from cfront.basic.options import DWARF_LINES, DWARF_NONE, DWARF_TYPES, Options
from cfront.basic.target import BPFEB, BPFEL, X86_64

RUNNING_KERNEL_BTF: Final = "/sys/kernel/btf/vmlinux"
# For `probe`, clang tries programs on the running kernel, and finds v3 on Linux 5.1 and later.
CPUS: Final = {"generic": "v1", "v1": "v1", "v2": "v2", "v3": "v3", "v4": "v4", "probe": "v3"}

_TARGETS: Final = {
    "bpf": BPFEL,
    "bpfel": BPFEL,
    "bpf_le": BPFEL,
    "bpfeb": BPFEB,
    "bpf_be": BPFEB,
    "x86_64": X86_64,
    "amd64": X86_64,
}
_OTHER_X86_ABIS: Final = ("windows", "win32", "mingw", "cygwin", "uefi", "x32")
_STANDARDS: Final = {
    1989: ("89", "90", "1990"),
    1999: ("99", "9x", "1999"),
    2011: ("11", "1x", "2011"),
    2017: ("17", "18", "2017", "2018"),
    2023: ("23", "2x", "2024"),
}
_LEVELS: Final = {"": "1", "g": "1", "4": "3", "fast": "3"}


def choice(flag: str, value: str, allowed: str) -> str:
    if value not in allowed.split():
        listed = ", ".join(allowed.split())
        raise UsageError(f"invalid value '{value}' in '{flag}'; valid values are {listed}")
    return value


def _count(flag: str, value: str) -> int:
    if not value.isdecimal() or len(value) > 9:
        raise UsageError(f"invalid integral value '{value}' in '{flag}'")
    return int(value)


def _mapping(flag: str, value: str) -> tuple[str, str]:
    old, equals, new = value.partition("=")
    if not equals:
        raise UsageError(f"invalid argument '{value}' to {flag}; write OLD=NEW")
    return old, new


def target(call: Invocation, value: str) -> None:
    found = _TARGETS.get(value.partition("-")[0])
    if found is None or any(abi in value for abi in _OTHER_X86_ABIS):
        raise UsageError(f"unknown target triple '{value}'; use bpf, bpfel, bpfeb or x86_64")
    call.options.target = found


def cpu(call: Invocation, value: str) -> None:
    if value not in CPUS:
        raise UsageError(f"unknown target CPU '{value}'; valid values are {', '.join(CPUS)}")
    call.options.cpu = CPUS[value]


def standard(call: Invocation, value: str) -> None:
    for year, names in _STANDARDS.items():
        if any(value in (f"c{name}", f"gnu{name}", f"iso9899:{name}") for name in names):
            call.options.standard, call.options.gnu = year, value.startswith("gnu")
            return
    raise UsageError(
        f"invalid value '{value}' in '-std={value}'; use c89 to c23, or gnu89 to gnu23"
    )


def language(call: Invocation, value: str) -> None:
    if value not in ("c", "c-header", "cpp-output", "none"):
        raise UsageError(f"language not recognized: '{value}'; cfront compiles only C")
    call.language = None if value == "none" else value


def optimization(call: Invocation, value: str) -> None:
    call.options.optimization = choice(f"-O{value}", _LEVELS.get(value, value), "0 1 2 3 s z")


def freestanding(call: Invocation, value: str) -> None:
    call.options.hosted = call.options.builtins = False


def visibility(call: Invocation, value: str) -> None:
    call.options.visibility = choice("-fvisibility=", value, "default hidden protected")


def define(call: Invocation, value: str) -> None:
    name, equals, body = value.partition("=")
    call.options.macros.append((name, body if equals else "1"))


def undefine(call: Invocation, value: str) -> None:
    call.options.macros.append((value, None))


def usual_debug_info(call: Invocation, value: str) -> None:
    _set_debug_info(call.options, DWARF_TYPES)


def line_tables(call: Invocation, value: str) -> None:
    _set_debug_info(call.options, DWARF_LINES)


def btf_only(call: Invocation, value: str) -> None:
    _set_debug_info(call.options, DWARF_NONE)


def _set_debug_info(options: Options, dwarf: int) -> None:
    """`-gbtf` holds, since tools such as bpf2go put `-g` after the user's flags."""
    options.debug_info = True
    if options.dwarf != DWARF_NONE:
        options.dwarf = dwarf


def debug_prefix_map(call: Invocation, value: str) -> None:
    call.options.debug_prefix_map.append(_mapping("-fdebug-prefix-map", value))


def macro_prefix_map(call: Invocation, value: str) -> None:
    """As in clang, the longest prefix wins here, and of two equal ones the first."""
    pairs = dict([_mapping("-fmacro-prefix-map", value), *call.options.macro_prefix_map])
    call.options.macro_prefix_map = sorted(pairs.items())


def file_prefix_map(call: Invocation, value: str) -> None:
    call.options.debug_prefix_map.append(_mapping("-ffile-prefix-map", value))
    macro_prefix_map(call, value)


def warning(call: Invocation, value: str) -> None:
    call.options.warnings.append(value.replace("error-implicit-", "error=implicit-") or "extra")


def error_limit(call: Invocation, value: str) -> None:
    call.options.error_limit = _count("-ferror-limit=", value)


def list_headers(call: Invocation, value: str) -> None:
    call.lists_headers = True
    call.options.use_cache = False  # each header must be entered


def program_to_find(call: Invocation, value: str) -> None:
    call.question, call.program_to_find = "program", value


def jobs(call: Invocation, value: str) -> None:
    call.jobs = _count("-j", value)


def color(call: Invocation, value: str) -> None:
    choice("-fdiagnostics-color=", value, "always auto never")
    call.color = None if value == "auto" else value == "always"


def diagnostics_format(call: Invocation, value: str) -> None:
    call.sarif = choice("-fdiagnostics-format=", value.lower(), "clang sarif") == "sarif"


def verify(call: Invocation, value: str) -> None:
    call.verify += value.split(",") if value else ["expected"]
    call.options.error_limit = 0
    call.options.use_cache = False  # the headers' comments count too


def verify_ignores(call: Invocation, value: str) -> None:
    call.verify_ignores += (value or "error,warning,note").split(",")


def all_dependencies(call: Invocation, value: str) -> None:
    call.writes_dependencies, call.system_dependencies = True, True


def user_dependencies(call: Invocation, value: str) -> None:
    call.writes_dependencies, call.system_dependencies = True, False


def quoted_dependency_target(call: Invocation, value: str) -> None:
    call.dependency_targets.append(quote_for_make(value))
