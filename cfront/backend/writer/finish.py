"""The steps between LLVM's objects and cfront's, under the options that shape them."""

from __future__ import annotations

from cfront.backend.writer import elf
from cfront.backend.writer.btf import BtfWriter
from cfront.backend.writer.btf_types import BtfTypes
from cfront.backend.writer.dwarf import add_dwarf
from cfront.backend.writer.elf import ObjectFile
from cfront.backend.writer.records import take_records
from cfront.basic.options import DWARF_NONE, DWARF_TYPES, Options
from cfront.ir.module import COMMON, PRIVATE, Function, Global, Module, Variable


def with_own_sections(module: Module, options: Options) -> Module:
    """Carries out `-ffunction-sections` and `-fdata-sections`."""
    if not (options.function_sections or options.data_sections):
        return module
    items: list[Global] = []
    for item in module.globals.values():
        prefix = ""
        if isinstance(item, Function) and options.function_sections:
            prefix = ".text"
        elif isinstance(item, Variable) and options.data_sections and not item.storage:
            prefix = ".rodata" if item.is_constant else ".bss" if item.is_zero else ".data"
        is_placed = item.section is not None or item.linkage == COMMON or item.linkage == PRIVATE
        if prefix and item.is_defined and not is_placed and not item.name.startswith("llvm."):
            item = item.variant(item.linkage, True)
            item.section = f"{prefix}.{item.name}"
        items.append(item)
    return module.with_globals(items)


def complete_records(module: Module) -> None:
    """Reads the bodies that BTF is likely to need, most of which are still in the header cache."""
    unit = module.debug
    if unit is not None:
        types = BtfTypes()
        for item in module.globals.values():
            if item.description is not None and not item.is_local:
                types.add_root(item.description.type, item.section == ".maps")
        for type in unit.numbered_types:
            types.add_root(type)


def read(data: bytes, module: Module, options: Options) -> ObjectFile:
    file = elf.read(data)
    if module.debug is not None:
        take_records(file, options.full_debug_info and options.dwarf != DWARF_NONE)
    return file


def write(file: ObjectFile, module: Module, survivors: set[str], options: Options) -> bytes:
    """`survivors` names the variables that the optimiser left."""
    unit = module.debug
    if unit is not None:
        btf = BtfWriter(file, module, unit, survivors)
        btf.write()
        if options.dwarf != DWARF_NONE and not options.full_debug_info:
            add_dwarf(file, module, unit, btf, options.dwarf == DWARF_TYPES)
    return elf.write(file)
