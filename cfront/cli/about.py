"""What cfront says about itself: `--help`, `--version`, `-v` and the like."""

import os
import shutil

from cfront import __version__
from cfront.basic.flag_table import SECTIONS
from cfront.basic.flag_values import CPUS
from cfront.basic.invocation import Invocation
from cfront.lex.search import OWN_HEADERS, HeaderSearch

_CLANG_VERSION = "22.1.0"
_TARGETS = """\
  Registered Targets:
    bpf    - BPF (little endian)
    bpfeb  - BPF (big endian)
    bpfel  - BPF (little endian)"""
_USAGE = """\
cfront compiles C for BPF, and takes clang's flags.

  cfront [flags] FILE...     compile; - is standard input, and @FILE holds more flags
  cfront check FILE...       resolve a program's CO-RE relocations against kernels
  cfront explain FILE        show a program's tags, accesses and layouts
  cfront inspect FILE...     show the BTF, relocations, notes and signatures in an object

Example:
  cfront -target bpf -O2 -g -c prog.bpf.c -o prog.bpf.o
"""


def answer(call: Invocation) -> str:
    if call.question == "help":
        return _help()
    if call.question == "version":
        return _version(call)
    if call.question == "program":
        return f"{shutil.which(call.program_to_find) or call.program_to_find}\n"
    answers = {
        "clang version": _CLANG_VERSION,
        "triple": call.options.target.triple,
        "resources": os.path.dirname(OWN_HEADERS),
        "headers": OWN_HEADERS,
        "cpus": "\n\t".join(["Available CPUs for this target:\n", *CPUS]),
        "targets": _TARGETS,
    }
    return answers[call.question] + "\n"


def verbose_report(call: Invocation) -> str:
    """Makefiles cut the search list out of this text, so its layout is clang's."""
    if not call.inputs:
        return _version(call)
    folders = [
        folder for folder in HeaderSearch(call.options).folders if os.path.isdir(folder.path)
    ]
    lines = [
        '#include "..." search starts here:',
        *(f" {folder.path}" for folder in folders if folder.quoted_only),
        "#include <...> search starts here:",
        *(f" {folder.path}" for folder in folders if not folder.quoted_only),
        "End of search list.",
    ]
    return _version(call) + "\n".join(lines) + "\n"


def _version(call: Invocation) -> str:
    # Some configure scripts take the first number in the first line for clang's version.
    return (
        f"cfront compatible with clang version {_CLANG_VERSION} (cfront {__version__})\n"
        f"Target: {call.options.target.triple}\n"
    )


def _help() -> str:
    lines = [_USAGE]
    for title, flags in SECTIONS.items():
        lines.append(f"{title}:")
        lines += [f"  {flag.spellings[0]:30} {flag.summary}" for flag in flags if flag.summary]
        lines.append("")
    return "\n".join(lines)
