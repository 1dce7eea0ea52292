"""The types of an object's BTF: which it holds, in what order, and in a form the kernel accepts.

The choice and the order are those of LLVM's BTF writer. From each root every type is followed,
except that a named record behind a member's pointer stays a forward declaration.
"""

from __future__ import annotations

from typing import Final

from cfront.backend.writer.elf import Strings
from cfront.basic.source import encode
from cfront.btf import types as btf
from cfront.ir import debug
from cfront.ir.debug import DebugType, Member, unwrapped

_WRAPPERS: Final = {
    debug.POINTER: btf.PTR,
    debug.TYPEDEF: btf.TYPEDEF,
    debug.VOLATILE: btf.VOLATILE,
    debug.CONST: btf.CONST,
    debug.RESTRICT: btf.RESTRICT,
}
# After a type's name, kind and target come this many more words, or items of this many words.
_EXTRA_WORDS: Final = {btf.INT: 1, btf.ARRAY: 3, btf.VAR: 1, btf.DECL_TAG: 1}
_ITEM_WORDS: Final = {
    btf.STRUCT: 3,
    btf.UNION: 3,
    btf.ENUM: 2,
    btf.FUNC_PROTO: 2,
    btf.DATASEC: 3,
    btf.ENUM64: 3,
}
_MOST_ITEMS: Final = 0xFFFF
_KIND_FLAG: Final = 1 << 31
_WORD: Final = 0xFFFFFFFF
_OFFSET_BITS: Final = 24  # of a member, in a record that has bit-fields
_LONGEST_NAME: Final = 511
_NAME_CHARACTERS: Final = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."
_UNSIGNED_NAMES: Final = {1: "char", 2: "short", 4: "int", 8: "long", 16: "__int128"}

# Steps of the walk. The first three visit a type, and say how it is used.
_ROOT: Final = 0
_MEMBER: Final = 1
_POINTEE: Final = 2  # of a member
_ADD_ARRAY: Final = 3
_ADD_MEMBER_TAGS: Final = 4
_MAP: Final = 5


def words_in(kind: int, count: int) -> int:
    return 3 + _EXTRA_WORDS.get(kind, 0) + _ITEM_WORDS.get(kind, 0) * count


def valid_name(name: str) -> str:
    """The kernel refuses all of an object's BTF for one name that is not a short identifier."""
    if name.strip(_NAME_CHARACTERS):
        name = "".join([c if c in _NAME_CHARACTERS else f"_{ord(c):x}_" for c in name])
    if len(name) <= _LONGEST_NAME:
        return name
    from zlib import crc32

    return f"{name[: _LONGEST_NAME - 9]}_{crc32(name.encode()):08x}"


class Entry:
    """One type. `words` follow the name and kind; those that need `type` are filled in last."""

    def __init__(self, kind: int, name: str, words: list[int], type: DebugType | None) -> None:
        self.kind: Final = kind
        self.name: Final = name
        self.words: Final = words
        self.type: Final = type
        self.info = 0  # the count of items, a linkage or the kind flag
        self.parameter_names: list[str] = []
        self.position = 0  # of its first word, once it is encoded


class BtfTypes:
    def __init__(self) -> None:
        self.entries: Final[list[Entry]] = []
        self.ids: Final[dict[DebugType, int]] = {}
        self._declared: Final[dict[DebugType, int]] = {}  # pointed at, and perhaps never defined
        self._stand_ins: Final[dict[object, DebugType]] = {}
        self._maps: Final[set[DebugType]] = set()
        self._index_type = 0
        self._steps: Final[list[tuple[int, DebugType, int]]] = []

    def add(self, entry: Entry) -> int:
        self.entries.append(entry)
        return len(self.entries)

    def add_root(self, type: DebugType | None, is_map: bool = False) -> int:
        """In a map definition, and in those nested in it, what members point to is defined."""
        self._push(_MAP if is_map else _ROOT, type)
        self._walk()
        return self._id(type)

    def add_prototype(self, function: DebugType, names: list[str]) -> int:
        """A prototype of its own, for a FUNC. A defined function has `names`."""
        for parameter in function.parameters if names else []:
            self.add_root(self._passed(parameter))
        entry = Entry(btf.FUNC_PROTO, "", [], function)
        entry.parameter_names = names
        number = self.add(entry)
        if not names:
            self.ids.setdefault(function, number)
        self._push_signature(function)
        self._walk()
        return number

    def add_tags(self, tags: list[str], target: int, component: int) -> None:
        for tag in tags:
            self.add(Entry(btf.DECL_TAG, tag, [target, component & _WORD], None))

    def bytes_of_size(self, size: int) -> DebugType:
        """An unsigned integer if there is one of that size, or else an array."""
        type = self._stand_ins.get(size)
        if type is None and size in _UNSIGNED_NAMES:
            type = DebugType(debug.INTEGER, "unsigned " + _UNSIGNED_NAMES[size], None, size)
            type.encoding = "unsigned"
        elif type is None:
            type = DebugType(debug.ARRAY, "", self.bytes_of_size(1), size)
            type.counts = [size]
        return self._stand_ins.setdefault(size, type)

    def encode(self, strings: Strings) -> list[int]:
        """Ends the list with the forward declarations, and gives its words."""
        for record in self._declared:
            if record not in self.ids:
                self._declared[record] = self._add_declaration(record)
        words: list[int] = []
        for entry in self.entries:
            name = strings.add(encode(entry.name))
            if entry.type is not None:
                self._fill(entry, entry.type, strings)
            entry.position = len(words)
            words.append(name)
            words.append(entry.kind << 24 | entry.info)
            words.extend(entry.words)
        return words

    def _id(self, type: DebugType | None) -> int:
        type = _plain(type)
        return 0 if type is None else self.ids.get(type) or self._declared[type]

    def _push(self, step: int, type: DebugType | None) -> None:
        type = _plain(type)
        if type is not None:
            self._steps.append((step, type, 0))

    def _push_signature(self, function: DebugType) -> None:
        for type in reversed([function.base, *function.parameters]):
            self._push(_ROOT, self._passed(type))

    def _walk(self) -> None:
        """Depth first, with no recursion: a chain of types can be long."""
        steps = self._steps
        while steps:
            step, type, index = steps.pop()
            if step == _ADD_ARRAY:
                self._add_array(type)
            elif step == _ADD_MEMBER_TAGS:
                self.add_tags(type.members[index].tags, self.ids[type], index)
            elif step == _MAP:
                self._enter_map(type)
            elif type not in self.ids:
                self._enter(type, step)
            elif step != _POINTEE:
                self._enter_again(type, step)

    def _enter(self, type: DebugType, use: int) -> None:
        kind = type.kind
        if kind >= debug.POINTER:
            self._enter_wrapper(type, use)
        elif kind == debug.ARRAY:
            self._steps.append((_ADD_ARRAY, type, 0))
            self._push(_ROOT, type.base)
        elif kind == debug.FUNCTION:
            self.ids[type] = self.add(Entry(btf.FUNC_PROTO, "", [], type))
            self._push_signature(type)
        elif kind == debug.ENUM:
            is_wide = type.base is not None and type.base.size > 4
            self.ids[type] = self.add(
                Entry(btf.ENUM64 if is_wide else btf.ENUM, valid_name(type.name), [], type)
            )
        elif kind == debug.FLOAT:
            self.ids[type] = self.add(Entry(btf.FLOAT, type.name, [type.size], None))
        elif kind == debug.INTEGER:
            sign = btf.INT_SIGNED if type.is_signed else 0
            encoding = btf.INT_BOOL if type.encoding == "boolean" else sign
            words = [type.size, encoding << 24 | type.size * 8]
            self.ids[type] = self.add(Entry(btf.INT, type.name, words, None))
        elif type.is_defined:
            self._enter_record(type.complete())
        else:
            self.ids[type] = self._add_declaration(type)

    def _enter_wrapper(self, type: DebugType, use: int) -> None:
        base = _plain(type.base)
        is_pointer = type.kind == debug.POINTER
        if use == _MEMBER and is_pointer and not type.tags:
            use = _POINTEE
        words: list[int] = []
        for tag in type.tags if is_pointer else []:
            words = [self.add(Entry(btf.TYPE_TAG, tag, words, None if words else type))]
        entry = Entry(_WRAPPERS[type.kind], valid_name(type.name), words, None if words else type)
        self.ids[type] = self.add(entry)
        if not is_pointer:
            self.add_tags(type.tags, self.ids[type], -1)
        if use == _POINTEE and base is not None and _can_be_declared(base):
            self._declared[base] = 0
        else:
            self._push(use, base)

    def _enter_again(self, type: DebugType, use: int) -> None:
        """A wrapper that was first met behind a member's pointer may lead to a missing record."""
        while type.kind >= debug.POINTER:
            base = _plain(type.base)
            if base is None:
                return
            if base not in self.ids:
                if use == _MEMBER and type.kind == debug.POINTER and not type.tags:
                    use = _POINTEE
                if use != _POINTEE or not _can_be_declared(base):
                    self._push(use, base)
                return
            type = base

    def _enter_record(self, record: DebugType) -> None:
        kind = btf.STRUCT if record.kind == debug.STRUCT else btf.UNION
        number = self.ids[record] = self.add(Entry(kind, valid_name(record.name), [], record))
        self.add_tags(record.tags, number, -1)
        for index in range(min(len(record.members), _MOST_ITEMS) - 1, -1, -1):
            member = record.members[index]
            if member.tags:
                self._steps.append((_ADD_MEMBER_TAGS, record, index))
            self._push(_MEMBER, self._member_type(record, member))

    def _enter_map(self, type: DebugType) -> None:
        if type in self.ids or type in self._maps:
            return
        self._maps.add(type)
        self._push(_ROOT, type)
        if type.kind >= debug.POINTER or type.kind == debug.ARRAY:
            self._push(_MAP, type.base)
        elif type.kind == debug.STRUCT:
            for member in reversed(type.complete().members):
                is_nested = member.type.is_record or member.type.kind == debug.ARRAY
                self._push(_MAP if is_nested else _ROOT, member.type)

    def _add_array(self, type: DebugType) -> None:
        if type in self.ids:  # by way of its own element
            return
        number = self._id(type.base)
        index_type = self._index_type or len(self.entries) + len(type.counts) + 1
        for count in reversed(type.counts):
            number = self.add(
                Entry(btf.ARRAY, "", [0, number, index_type, max(count, 0) & _WORD], None)
            )
        self.ids[type] = number
        if not self._index_type:
            self._index_type = self.add(Entry(btf.INT, "__ARRAY_SIZE_TYPE__", [4, 32], None))

    def _add_declaration(self, record: DebugType) -> int:
        entry = Entry(btf.FWD, valid_name(record.name), [0], None)
        entry.info = _KIND_FLAG if record.kind == debug.UNION else 0
        return self.add(entry)

    def _passed(self, type: DebugType | None) -> DebugType | None:
        """The kernel wants a size of each parameter and result, unless it is plainly `void`."""
        proper = unwrapped(type)
        if proper is None:
            return None
        if proper.is_defined or not proper.is_record:
            return type
        return self._stand_ins.setdefault(proper, DebugType(proper.kind, proper.name, None, 0))

    def _member_type(self, record: DebugType, member: Member) -> DebugType:
        """The kernel refuses a misaligned float, and beside bit-fields gives an enum 32 bits."""
        type = unwrapped(member.type)
        assert type is not None
        if type.kind == debug.FLOAT and member.offset % (min(type.size, 8) * 8):
            return self.bytes_of_size(type.size)
        if type.kind == debug.ENUM and type.base is not None:
            if member.is_bit_field:
                return type.base if member.size > 32 else member.type
            if member.offset + 32 > record.size * 8 and _has_bit_fields(record):
                return type.base
        return member.type

    def _fill(self, entry: Entry, type: DebugType, strings: Strings) -> None:
        words = entry.words
        if entry.kind == btf.STRUCT or entry.kind == btf.UNION:
            members = type.members[:_MOST_ITEMS]
            has_widths = _has_bit_fields(type)
            entry.info = len(members) | (_KIND_FLAG if has_widths else 0)
            words.append(type.size & _WORD)
            for member in members:
                width = member.size if has_widths and member.is_bit_field else 0
                words.append(strings.add(encode(valid_name(member.name))))
                words.append(self._id(self._member_type(type, member)))
                words.append((width << _OFFSET_BITS | member.offset) & _WORD)
        elif entry.kind == btf.ENUM or entry.kind == btf.ENUM64:
            enumerators = type.enumerators[:_MOST_ITEMS]
            is_signed = type.base is not None and type.base.is_signed
            entry.info = len(enumerators) | (_KIND_FLAG if is_signed else 0)
            words.append(min(type.size, 8) or 4)
            for enumerator in enumerators:
                words.append(strings.add(encode(valid_name(enumerator.name))))
                words.append(enumerator.value & _WORD)
                if entry.kind == btf.ENUM64:
                    words.append(enumerator.value >> 32 & _WORD)
        elif entry.kind == btf.FUNC_PROTO:
            entry.info = len(type.parameters)
            words.append(self._id(self._passed(type.base)))
            names = entry.parameter_names
            for index, parameter in enumerate(type.parameters):
                is_named = parameter is not None and index < len(names)
                words.append(strings.add(encode(valid_name(names[index]))) if is_named else 0)
                words.append(self._id(self._passed(parameter)))
        else:
            words.append(self._id(type.base))


def _plain(type: DebugType | None) -> DebugType | None:
    """BTF has no `_Atomic`."""
    return type.base if type is not None and type.kind == debug.ATOMIC else type


def _can_be_declared(type: DebugType) -> bool:
    return type.is_record and type.is_defined and type.name != ""


def _has_bit_fields(record: DebugType) -> bool:
    """Widths share a word with offsets, so a record of 2 MiB or more has to go without."""
    members = record.members
    fits = not members or members[-1].offset >> _OFFSET_BITS == 0
    return fits and any([member.is_bit_field for member in members])
