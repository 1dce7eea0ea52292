"""Describes a BPF object in lines of text that do not depend on type ids or on order."""

from collections import Counter
from typing import NamedTuple

from cfront.btf import ext, types
from cfront.btf.access import describe, parse_access
from cfront.btf.reader import Btf
from cfront.elf.file import ElfFile, Symbol

LOAD, STORE_IMMEDIATE, STORE, JUMPS = 1, 2, 3, (5, 6)  # classes of instruction
ADD_NUMBER, MOVE_REGISTER = 0x07, 0xBF
FRAME_POINTER = 10


class Relocation(NamedTuple):
    function: str
    kind: str
    path: str
    access: str
    is_bit_field: bool

    def __str__(self) -> str:
        return f"{self.function}: {self.kind} {self.path} ({self.access})"


class ObjectFacts:
    def __init__(self, data: bytes) -> None:
        self.data = data
        elf = ElfFile(data)
        symbols = [symbol for symbol in elf.symbols if _is_from_source(symbol)]
        self.symbols = {_describe_symbol(symbol) for symbol in symbols}
        self.values = {_describe_value(elf, s) for s in symbols if s.type == "OBJECT" and s.section}
        self.instructions = sum(section.size for section in elf.sections if section.executable) // 8
        self.programs = [
            symbol.name
            for symbol in symbols
            if symbol.type == "FUNC" and symbol.section and symbol.section.name != ".text"
        ]
        self.types: set[str] = set()
        self.relocations: Counter[Relocation] = Counter()
        self.stored_on_stack: set[Relocation] = set()
        self.not_on_stack: set[Relocation] = set()

        if btf_data := elf.section_data(".BTF"):
            btf = Btf(btf_data)
            self.types = TypeText(btf).all_lines()
            if ext_data := elf.section_data(".BTF.ext"):
                self._read_relocations(elf, ext.BtfExt(ext_data, btf))

    def _read_relocations(self, elf: ElfFile, tables: ext.BtfExt) -> None:
        code = {section.name: elf.data(section) for section in elf.sections if section.executable}
        for record in tables.relocations:
            relocation = _read_relocation(tables, record)
            self.relocations[relocation] += 1
            kind = _stack_access(code[record.section], record.offset)
            if kind in (STORE_IMMEDIATE, STORE):
                self.stored_on_stack.add(relocation)
            if kind is None:
                self.not_on_stack.add(relocation)


def _stack_access(code: bytes, offset: int) -> int | None:
    """The class of a little-endian load or store, if its base was last set to r10 plus a number."""
    kind, registers = code[offset] & 7, code[offset + 1]
    if kind not in (LOAD, STORE_IMMEDIATE, STORE):
        return None
    base = registers >> 4 if kind == LOAD else registers & 15
    for at in range(offset - 8, -1, -8):
        opcode, source, target = code[at], code[at + 1] >> 4, code[at + 1] & 15
        if opcode & 7 in JUMPS:
            break
        if target == base and opcode & 7 not in (STORE_IMMEDIATE, STORE) and opcode != ADD_NUMBER:
            return kind if (opcode, source) == (MOVE_REGISTER, FRAME_POINTER) else None
    return None


def _is_from_source(symbol: Symbol) -> bool:
    is_label = symbol.type == "NOTYPE" and symbol.binding == "LOCAL"
    return not is_label and symbol.type not in ("SECTION", "FILE") and symbol.name[:2] != ".L"


def _describe_symbol(symbol: Symbol) -> str:
    place = symbol.section.name if symbol.section else "undefined"
    size = f" size={symbol.size}" if symbol.type == "OBJECT" else ""
    return f"{symbol.name} {symbol.type} {symbol.binding} {symbol.visibility} {place}{size}"


def _describe_value(elf: ElfFile, symbol: Symbol) -> str:
    """The initial bytes. A pointer shows as its target, since its offset depends on order."""
    value = bytearray(elf.data(symbol.section)[symbol.value : symbol.value + symbol.size])
    pointers = ""
    for relocation in sorted(elf.relocations(symbol.section), key=lambda r: r.offset):
        offset = relocation.offset - symbol.value
        if 0 <= offset < symbol.size:
            value[offset : offset + 8] = bytes(8)
            pointers += f" +{offset}:&{relocation.symbol.name}"
    return f"{symbol.name} = {bytes(value).rstrip(bytes(1)).hex() or 0}{pointers}"


def _read_relocation(tables: ext.BtfExt, relocation: ext.CoreRelocation) -> Relocation:
    btf = tables.btf
    access = parse_access(btf, relocation)
    last = access.steps[-1] if relocation.kind in ext.FIELD_KINDS else None
    return Relocation(
        tables.function_at(relocation.section, relocation.offset),
        ext.RELOCATION_NAMES[relocation.kind],
        describe(btf, access),
        relocation.access,
        bool(last and last.name and btf[last.type_id].members[last.position].bit_size),
    )


class TypeText:
    """Spells types with names in place of ids; a type with no name is spelled out in full."""

    def __init__(self, btf: Btf) -> None:
        self.btf = btf
        self._references = {0: "void"}

    def all_lines(self) -> set[str]:
        """One line for each type and each of its members, so that a difference is short."""
        lines = set()
        for type_id in self.btf.ids():
            type_ = self.btf[type_id]
            if type_.name:
                lines.add(self._head(type_))
                lines.update(f"{self._reference(type_id)}: {part}" for part in self._parts(type_))
            else:
                lines.add(self._reference(type_id))
        return lines

    def _reference(self, type_id: int) -> str:
        if type_id not in self._references:
            type_ = self.btf[type_id]
            if type_.name and type_.kind != types.TYPE_TAG:
                text = f"{types.KIND_NAMES[type_.kind]} {type_.name}"
            else:
                parts = "; ".join(self._parts(type_))
                text = self._head(type_) + (f" {{{parts}}}" if parts else "")
            self._references[type_id] = text
        return self._references[type_id]

    def _head(self, type_: types.BtfType) -> str:
        words = [types.KIND_NAMES[type_.kind], type_.name]
        for field in ("kind_flag", "size", "encoding", "bit_size", "count", "linkage", "component"):
            if value := getattr(type_, field):
                words.append(f"{field}={value:d}")
        if type_.kind not in types.SIZED and type_.kind != types.FWD:
            words.append(f"-> {self._reference(type_.type)}")
        return " ".join(filter(None, words))

    def _parts(self, type_: types.BtfType) -> list[str]:
        parts = [f"#{n} {item.name}={item.value}" for n, item in enumerate(type_.enumerators)]
        for number, member in enumerate(type_.members):
            text = self._reference(member.type)
            if type_.kind == types.DATASEC:
                parts.append(f"{text} size={member.bit_size // 8}")
            elif type_.kind == types.FUNC_PROTO:
                parts.append(f"{member.name}: {text}")
            else:
                width = f":{member.bit_size}" if member.bit_size else ""
                parts.append(f"#{number} {member.name}{width} at bit {member.bit_offset}: {text}")
        return parts
