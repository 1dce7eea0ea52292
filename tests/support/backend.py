"""Drives the back end alone, on IR from a test or from clang, and takes objects apart."""

import re

from cfront.backend.btf_order import sort_trailing_types
from cfront.backend.client import default_backend
from cfront.backend.ir_text import quote
from cfront.backend.object_file import ObjectFile
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.source import Sources, encode
from cfront.basic.warning_state import WarningState
from cfront.elf.file import ElfFile
from support.tools import CLANG, output_of

RETURNS_SEVEN = "define i32 @seven() {\n  ret i32 7\n}\n"


def run_backend(ir, output="object", *, source="", backend=None, **settings):
    """The output, and the diagnostics. `source` is a file t.c whose first location is 1."""
    options = Options()
    options.verifier_rules = False  # they are tested through C, and make code unlike clang's
    for name, value in settings.items():
        setattr(options, name, value)
    sources = Sources()
    sources.add_file("t.c", encode(source))
    diagnostics = Diagnostics(sources, WarningState((), silent=False), error_limit=0)
    result = (backend or default_backend()).run(ir, options, output, diagnostics)
    return result, diagnostics.reported


def build(ir, output="object", **settings):
    result, reported = run_backend(ir, output, **settings)
    assert reported == []
    return result


def assemble(template, output="object", constraints="", operands="", **settings):
    """Compiles a function that is just this template, whose lines are those of t.c."""
    starts = [0, *(match.end() for match in re.finditer("\n", template))]
    locations = ", ".join(f"i64 {start + 1}" for start in starts)
    ir = f"""
@array = global [4 x i64] zeroinitializer
define void @f() naked noinline {{
  call void asm sideeffect "{quote(template)}", "{constraints}"({operands}), !srcloc !0
  unreachable
}}
!0 = !{{{locations}}}
"""
    return run_backend(ir, output, source=template, **settings)


def clang_ir(source, *flags):
    """What clang's front end hands to LLVM."""
    command = [CLANG, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-", "-w"]
    return output_of(*command, *flags, "-x", "c", "-", stdin=source.encode()).decode()


def clang_backend(ir, *flags):
    """The object that clang makes of IR, with BTF in cfront's order."""
    # clang adds a pass of its own that only refines DWARF's variable locations.
    plain = ["-Xclang", "-fexperimental-assignment-tracking=disabled"]
    command = [CLANG, "-c", "-o", "-", "-w", *plain, *flags, "-x", "ir", "-"]
    file = ObjectFile(output_of(*command, stdin=ir.encode()))
    sort_trailing_types(file)
    return bytes(file.data)


def contents(data):
    """Every section's bytes and relocations by its name, and the named symbols under None."""
    elf = ElfFile(data)
    result = {
        section.name: (
            elf.data(section),
            sorted((r.offset, r.type, r.symbol.name) for r in elf.relocations(section)),
        )
        for section in elf.sections
        if section.type in ("PROGBITS", "NOBITS")
    }
    result[None] = sorted(
        (s.name, s.value, s.size, s.type, s.binding, s.defined)
        for s in elf.symbols
        if s.type != "SECTION"
    )
    return result
