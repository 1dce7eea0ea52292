"""Drives the back end alone, on IR from a test or from clang, and takes objects apart."""

import re

from cfront.backend.client import default_backend
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.source import Sources, encode
from cfront.basic.warning_state import WarningState
from cfront.btf.ext import BtfExt
from cfront.btf.reader import Btf
from cfront.elf.file import ElfFile
from cfront.ir.builder import Assembly, Builder
from cfront.ir.metadata import Metadata
from cfront.ir.module import Function, Module, Variable
from cfront.ir.values import Value
from support.tools import CLANG, output_of

RETURNS_SEVEN = "define i32 @seven() {\n  ret i32 7\n}\n"


def module_of(text):
    """A module that is just this text, so that LLVM's object is passed on as it is."""
    module = Module(Metadata())
    module.header = [text]
    return module


def run_backend(ir, output="object", *, source="", backend=None, **settings):
    """The output, and the diagnostics. `source` is a file t.c whose first location is 1."""
    ir = module_of(ir) if isinstance(ir, str) else ir
    options = Options()
    options.verifier_rules = False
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
    module = Module(Metadata())
    module.add(Variable("array", Value("ptr", "@array"), "[4 x i64]", "zeroinitializer"))
    function = Function("f", Value("ptr", "@f"), "void @f()")
    function.attribute_group = module.attributes(["naked", "noinline"])
    function.body = Builder()
    site = Assembly(template, constraints, True, [start + 1 for start in starts])
    origin = module.metadata.group([f"i64 {location}" for location in site.locations])
    function.body.assembly("void", site, [operands], "", f", !srcloc {origin}")
    function.body.terminate("unreachable")
    module.add(function)
    return run_backend(module, output, source=template, **settings)


def clang_ir(source, *flags):
    """What clang's front end hands to LLVM."""
    command = [CLANG, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-", "-w"]
    return output_of(*command, *flags, "-x", "c", "-", stdin=source.encode()).decode()


def clang_backend(ir, *flags):
    """The object that clang makes of IR."""
    # clang adds a pass of its own that only refines DWARF's variable locations.
    plain = ["-Xclang", "-fexperimental-assignment-tracking=disabled"]
    command = [CLANG, "-c", "-o", "-", "-w", *plain, *flags, "-x", "ir", "-"]
    return output_of(*command, stdin=ir.encode())


def line_records(data):
    elf = ElfFile(data)
    tables = BtfExt(elf.section_data(".BTF.ext"), Btf(elf.section_data(".BTF")))
    return sorted(tables.lines)


def contents(data, debug_info=True):
    """Every section's bytes and relocations by its name, and the named symbols under None."""
    elf = ElfFile(data)
    result = {
        section.name: (
            elf.data(section),
            sorted((r.offset, r.type, r.symbol.name) for r in elf.relocations(section)),
        )
        for section in elf.sections
        if section.type in ("PROGBITS", "NOBITS")
        and (debug_info or not section.name.startswith((".debug", ".BTF")))
    }
    result[None] = sorted(
        (s.name, s.value, s.size, s.type, s.binding, s.defined)
        for s in elf.symbols
        if s.type != "SECTION"
    )
    return result
