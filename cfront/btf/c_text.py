"""The header that `bpftool btf dump format c` writes, served one declaration at a time.

A declaration is normally written on its own, from the types it mentions. Only a name that the BTF
uses twice may need the whole header, because its `___2` suffix depends on the order of everything.

The one difference from bpftool: it loses whichever type it sorts first, and that is kept here.
"""

from __future__ import annotations

from typing import Final

from cfront.btf import types
from cfront.btf.c_order import header_order, integer_typedef_order
from cfront.btf.c_writer import INTEGER_ALIASES, CWriter, Names, is_forward, with_suffix
from cfront.btf.reader import MAX_DEPTH, Btf
from cfront.btf.types import BtfType

PROLOGUE: Final = """\
#ifndef __VMLINUX_H__
#define __VMLINUX_H__

#ifndef BPF_NO_PRESERVE_ACCESS_INDEX
#pragma clang attribute push (__attribute__((preserve_access_index)), apply_to = record)
#endif

#ifndef __ksym
#define __ksym __attribute__((section(".ksyms")))
#endif

#ifndef __weak
#define __weak __attribute__((weak))
#endif

#ifndef __bpf_fastcall
#if __has_attribute(bpf_fastcall)
#define __bpf_fastcall __attribute__((bpf_fastcall))
#else
#define __bpf_fastcall
#endif
#endif

"""
EPILOGUE: Final = """\
#ifndef BPF_NO_PRESERVE_ACCESS_INDEX
#pragma clang attribute pop
#endif

#endif /* __VMLINUX_H__ */
"""

_TAG_KINDS: Final = (types.STRUCT, types.UNION, types.ENUM, types.ENUM64, types.FWD)


class Declaration:
    """One file-scope declaration. All the names that it declares give the same object."""

    def __init__(self, type_id: int, kind: str, text: str, defined: bool) -> None:
        self.type_id = type_id
        self.kind = kind  # "struct", "union", "enum", "typedef" or "kfunc"
        self.text = text  # ends with its semicolon
        self.defined = defined  # False for `struct s;`


class Declarations:
    def tag(self, name: str) -> Declaration | None:
        raise NotImplementedError

    def ordinary(self, name: str) -> Declaration | None:
        raise NotImplementedError

    def ordinary_names(self) -> list[str]:
        raise NotImplementedError


class CHeader(Declarations):
    """Finds declarations by name. One instance serves one thread."""

    def __init__(self, btf: Btf) -> None:
        self._btf = btf
        self._files = [btf] if btf.base is None else [btf.base, btf]
        self._enumerators: dict[str, int] = {}  # the enum that has each one
        self._repeated_enumerators: set[str] = set()
        self._enum_owners: dict[int, list[int]] = {}
        self._typedef_orders: dict[str, list[int]] = {}
        self._kfuncs: dict[str, int] = {}
        self._fastcalls: set[int] = set()
        for file in self._files:
            self._index_enumerators(file)
            self._index_kfuncs(file)
        self._written: dict[int, Declaration] = {}
        self._whole: _WholeHeader | None = None

    def tag(self, name: str) -> Declaration | None:
        """The definition of `struct name`, `union name` or `enum name`, or else its mention."""
        ids = self._tag_ids(name)
        if len(ids) == 1:
            return self._declaration(ids[0])
        base, number = _split_suffix(name)
        if ids or (number and len(self._tag_ids(base)) >= number):
            return self._whole_header().tags.get(name)
        return None

    def ordinary(self, name: str) -> Declaration | None:
        """The declaration of a typedef name, an enumerator or a kfunc.

        An enumerator's may be that of the record or typedef in which its enum is written.
        """
        owners = self._owners(name)
        if len(owners) == 1:
            return self._declaration(owners[0])
        base, number = (name, 1) if owners else _split_suffix(name)
        if not number or len(self._owners(base)) < 2:
            return None
        typedefs = self._integer_typedefs(base)
        if typedefs:
            return self._declaration(typedefs[number - 1]) if number <= len(typedefs) else None
        return self._whole_header().ordinary.get(name)

    def tag_names(self) -> list[str]:
        """Every tag. This and the two methods below write the whole header, which is slow."""
        return list(self._whole_header().tags)

    def ordinary_names(self) -> list[str]:
        return list(self._whole_header().ordinary)

    def text(self) -> str:
        whole = self._whole_header()
        return "".join(
            [PROLOGUE]
            + [declaration.text + "\n\n" for declaration in whole.types]
            + ["\n/* BPF kfuncs */\n#ifndef BPF_NO_KFUNC_PROTOTYPES\n"]
            + [declaration.text + "\n" for declaration in whole.kfuncs]
            + ["#endif\n\n", EPILOGUE]
        )

    def spelling(self, named: BtfType) -> str:
        """A tag's or typedef's name in the header, or nothing if only the whole header can tell."""
        if named.kind != types.TYPEDEF:
            return named.name if is_forward(named) or len(self._tag_ids(named.name)) < 2 else ""
        if len(self._owners(named.name)) < 2:
            return named.name
        typedefs = self._integer_typedefs(named.name)
        return with_suffix(named.name, typedefs.index(named.id) + 1) if typedefs else ""

    def has_repeated_enumerators(self, enum: BtfType) -> bool:
        return any(len(self._owners(entry.name)) > 1 for entry in enum.enumerators)

    def _index_enumerators(self, file: Btf) -> None:
        enumerators = self._enumerators
        for enum in file.ids_of_kind(types.ENUM) + file.ids_of_kind(types.ENUM64):
            for name in file.enumerator_names(enum):
                if name in enumerators:
                    self._repeated_enumerators.add(name)
                enumerators[name] = enum

    def _index_kfuncs(self, file: Btf) -> None:
        for tag_id in file.ids_of_kind(types.DECL_TAG):
            tag = file[tag_id]
            if tag.component == -1 and file.kind_of(tag.type) == types.FUNC:
                if tag.name == "bpf_kfunc":
                    self._kfuncs[file.name_of(tag.type)] = tag.type
                elif tag.name == "bpf_fastcall":
                    self._fastcalls.add(tag.type)

    def _tag_ids(self, name: str) -> list[int]:
        """The definitions of a tag, or else one forward declaration."""
        ids: list[int] = []
        for kind in _TAG_KINDS:
            ids += self._btf.find(name, kind)
        if len(ids) < 2:
            return ids
        return [each for each in ids if not is_forward(self._btf[each])] or ids[:1]

    def _owners(self, name: str) -> list[int]:
        """The types whose declarations declare an ordinary name. Two stand for "two or more"."""
        owners = self._btf.find(name, types.TYPEDEF) if name != "__builtin_va_list" else []
        enum = self._enumerators.get(name)
        if name in self._repeated_enumerators:
            owners += [self._enumerators[name]] * 2
        elif enum is not None:
            owners += self._owners_of_enum(enum)
        if name in self._kfuncs:
            owners.append(self._kfuncs[name])
        if name in INTEGER_ALIASES:
            owners += self._btf.find(name, types.INT)[:1]
        return owners

    def _integer_typedefs(self, repeated_name: str) -> list[int]:
        ordered = self._typedef_orders.get(repeated_name)
        if ordered is None:
            ordered = integer_typedef_order(self._btf, self._owners(repeated_name))
            self._typedef_orders[repeated_name] = ordered
        return ordered

    def _owners_of_enum(self, enum: int) -> list[int]:
        owners = self._enum_owners.get(enum)
        if owners is None:
            stands_alone = self._btf.name_of(enum) != "" or not self._btf.referrers(enum)
            owners = [enum] if stands_alone else self._writers_of(enum)
            self._enum_owners[enum] = owners
        return owners

    def _writers_of(self, anonymous: int) -> list[int]:
        """The declarations in whose text an anonymous type is written out."""
        writers: list[int] = []
        pending = [anonymous]
        for _ in range(MAX_DEPTH):
            if not pending or len(writers) > 1:
                return writers
            for user_id in self._btf.referrers(pending.pop()):
                user = self._btf[user_id]
                if user.kind == types.FUNC:
                    writers += [user_id] if self._kfuncs.get(user.name) == user_id else []
                elif user.kind == types.TYPEDEF or (user.kind in types.RECORDS and user.name):
                    writers.append(user_id)
                elif user.kind != types.VAR and user.kind != types.DECL_TAG:
                    pending.append(user_id)
        return [anonymous] * 2  # too tangled to follow: let the whole header decide

    def _declaration(self, type_id: int) -> Declaration | None:
        declaration = self._written.get(type_id)
        if declaration is None:
            names = _LocalNames(self)
            declaration = _write(CWriter(self._btf, names), self._btf[type_id], self._fastcalls)
            if names.met_repeated:
                return self._whole_header().by_id.get(type_id)
            self._written[type_id] = declaration
        return declaration

    def _whole_header(self) -> _WholeHeader:
        if self._whole is None:
            self._whole = _WholeHeader(self._btf, self._written)
            for name in sorted(self._kfuncs):
                self._whole.add_kfunc(self._btf[self._kfuncs[name]], self._fastcalls)
        return self._whole


def _split_suffix(name: str) -> tuple[str, int]:
    """`a___2` gives ("a", 2). The number is 0 where there is no such suffix."""
    base, _, digits = name.rpartition("___")
    if base and digits.isascii() and digits.isdigit() and len(digits) < 8 and int(digits) > 1:
        return base, int(digits)
    return name, 0


def _write(writer: CWriter, declared: BtfType, fastcalls: set[int]) -> Declaration:
    if declared.kind == types.FUNC:
        text = writer.kfunc(declared, declared.id in fastcalls)
        return Declaration(declared.id, "kfunc", text, True)
    kind = declared.keyword or "typedef"
    return Declaration(declared.id, kind, writer.definition(declared), not is_forward(declared))


class _LocalNames(Names):
    """Spells names without the whole header, and notes when that is not possible."""

    def __init__(self, header: CHeader) -> None:
        super().__init__()
        self.met_repeated = False
        self._header = header

    def of_type(self, named: BtfType) -> str:
        spelling = self._header.spelling(named)
        if not spelling:
            self.met_repeated = True
        return spelling

    def of_enumerators(self, enum: BtfType) -> list[str]:
        if self._header.has_repeated_enumerators(enum):
            self.met_repeated = True
        return [entry.name for entry in enum.enumerators]


class _WholeHeader:
    """Every declaration, written in order. Those in `written` keep their identity."""

    def __init__(self, btf: Btf, written: dict[int, Declaration]) -> None:
        self.types: list[Declaration] = []
        self.kfuncs: list[Declaration] = []
        self.tags: dict[str, Declaration] = {}
        self.ordinary: dict[str, Declaration] = {}
        self.by_id = written
        self._names = Names()
        self._writer = CWriter(btf, self._names)
        for declared, in_full in header_order(btf):
            if in_full:
                declaration = self._add(declared, set())
            else:
                text = self._writer.forward(declared)
                declaration = Declaration(declared.id, declared.keyword or "typedef", text, False)
            self.types.append(declaration)
            if declared.keyword and declared.name:
                tag = self._names.of_type(declared)
                if declaration.defined or tag not in self.tags:
                    self.tags[tag] = declaration
            elif declared.name:
                self.ordinary[self._names.of_type(declared)] = declaration

    def add_kfunc(self, function: BtfType, fastcalls: set[int]) -> None:
        declaration = self.ordinary[function.name] = self._add(function, fastcalls)
        self.kfuncs.append(declaration)

    def _add(self, declared: BtfType, fastcalls: set[int]) -> Declaration:
        self._writer.enumerators = []
        declaration = self.by_id.setdefault(declared.id, _write(self._writer, declared, fastcalls))
        for name in self._writer.enumerators:
            self.ordinary[name] = declaration
        return declaration
