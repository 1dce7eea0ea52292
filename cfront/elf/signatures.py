"""Type, ODR and compile-unit signatures, after section 7.27 of DWARF 4.

A signature is the last 8 bytes of the MD5 of a flattened entry. GCC and LLVM each depart from the
section in small ways, so there is a signer for each, and a unit's producer decides between them.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from elftools.dwarf.enums import ENUM_DW_AT, ENUM_DW_TAG

from cfront.elf.dwarf import RECORD_KINDS, Entry, Signed, Unit, Value, member_offset

# Step 4's attributes in its order. The type comes after them.
_ATTRIBUTES = """
    name accessibility address_class allocated artificial associated binary_scale bit_offset
    bit_size bit_stride byte_size byte_stride const_expr const_value containing_type count
    data_bit_offset data_location data_member_location decimal_scale decimal_sign default_value
    digit_count discr discr_list discr_value encoding enum_class endianity explicit is_optional
    location lower_bound mutable ordering picture_string prototyped small segment string_length
    threads_scaled upper_bound use_location use_UTF8 variable_parameter virtuality visibility
    vtable_elem_location type friend
""".split()
_STRING, _BLOCK, _FLAG, _SDATA = b"\x08", b"\x09", b"\x0c", b"\x0d"  # their DW_FORM codes
_POINTERS = {"pointer_type", "reference_type", "rvalue_reference_type", "ptr_to_member_type"}
_TYPES = {
    *RECORD_KINDS,
    *_POINTERS,
    *("array_type", "base_type", "const_type", "file_type", "interface_type", "packed_type"),
    *("set_type", "string_type", "subrange_type", "subroutine_type", "typedef", "volatile_type"),
}
# DW_OP_deref, dup, minus, plus and lit0 to lit31: what finds a virtual base or follows a `T::*`.
_OPERATIONS_WITHOUT_OPERANDS = {0x06, 0x12, 0x1C, 0x22, *range(0x30, 0x50)}
_TEMPLATE_PARAMETERS = {
    "template_type_param",
    "template_value_param",
    "GNU_template_template_param",
    "GNU_template_parameter_pack",
}


class Signature(int):
    """A 64-bit signature, shown in hex."""

    def __repr__(self) -> str:
        return f"{self:#018x}"

    def to_json(self) -> str:
        return repr(self)


class _Flattened(NamedTuple):
    """An entry and its children, cut wherever the bytes depend on which types came before."""

    steps: list[tuple[bytes, bytes, Entry]]  # fixed bytes, then an attribute code and its target
    rest: bytes


class LlvmSigner:
    """Signatures as LLVM's DIEHash computes them."""

    attribute_order = tuple(_ATTRIBUTES)

    def __init__(self) -> None:
        self._flattened: dict[Entry, _Flattened] = {}
        self._codes = {name: _uleb(ENUM_DW_AT[f"DW_AT_{name}"]) for name in self.attribute_order}
        # Entries have few distinct sets of attributes.
        self._in_order: Callable[[tuple[str, ...]], list[str]] = cache(
            lambda names: [name for name in self.attribute_order if name in names]
        )

    def signature(self, entry: Entry) -> Signature:
        """The signature of a type, or of a compile unit given its root."""
        parts = [self._context(entry)]
        visited = {entry: _uleb(1)}
        flattened = self._flatten(entry)
        stack = [(iter(flattened.steps), flattened.rest)]
        while stack:
            for fixed, code, target in stack[-1][0]:
                if target in visited:
                    parts += fixed, b"R", code, visited[target]
                    continue
                visited[target] = _uleb(len(visited) + 1)
                parts += fixed, b"T", code, self._referenced_context(target)
                flattened = self._flatten(target)
                stack.append((iter(flattened.steps), flattened.rest))
                break
            else:
                parts.append(stack.pop()[1])
        return _digest(b"".join(parts))

    def odr_signature(self, entry: Entry) -> Signature | None:
        """The signature of a type's qualified name; None if it has no name outside a function."""
        if not entry.name or any(scope.tag == "subprogram" for scope in entry.scopes()):
            return None
        return _digest(self._context(entry) + _tag_code(entry.tag) + _string(entry.name))

    def _flatten(self, entry: Entry) -> _Flattened:
        if entry in self._flattened:
            return self._flattened[entry]
        steps = []
        fixed = bytearray()
        work: list[Entry | bytes] = [entry]
        while work:
            item = work.pop()
            if isinstance(item, bytes):
                fixed += item
                continue
            fixed += b"D" + _tag_code(item.tag)
            for name, value in self._ordered_attributes(item):
                code = self._codes[name]
                if not isinstance(value, Entry):
                    fixed += b"A" + code + self._value(name, value)
                elif value.name and (
                    name == "friend" or (name == "type" and item.tag in _POINTERS)
                ):
                    fixed += b"N" + code + self._context(value) + b"E" + _string(value.name)
                else:
                    steps.append((bytes(fixed), code, value))
                    fixed.clear()
            work.append(b"\0")
            work.extend(self._child(child) for child in reversed(item.children))
        self._flattened[entry] = _Flattened(steps, bytes(fixed))
        return self._flattened[entry]

    def _ordered_attributes(self, entry: Entry) -> Iterator[tuple[str, Value]]:
        attributes = entry.attributes
        if "specification" in attributes:
            attributes = entry.declaration.attributes | attributes
        for name in self._in_order(tuple(attributes)):
            yield name, attributes[name]

    def _child(self, child: Entry) -> Entry | bytes:
        """Step 7: a nested type or function that has a name counts by that name alone."""
        name = child.attributes.get("name")
        if isinstance(name, str) and (child.tag in _TYPES or child.tag == "subprogram"):
            return b"S" + _tag_code(child.tag) + _string(name)
        return child

    def _value(self, attribute: str, value: int | str | bytes) -> bytes:
        if isinstance(value, bool):
            return _FLAG + bytes([value])
        if isinstance(value, int):
            return _SDATA + _sleb(_wrap(value, 64))
        if isinstance(value, str):
            return _STRING + _string(value)
        return _BLOCK + _uleb(len(value)) + value

    def _context(self, entry: Entry) -> bytes:
        return b"".join(
            b"C" + _tag_code(scope.tag) + (_string(scope.name) if scope.name else b"")
            for scope in reversed(self._scopes(entry))
        )

    def _scopes(self, entry: Entry) -> list[Entry]:
        return entry.scopes()

    def _referenced_context(self, entry: Entry) -> bytes:
        """The standard repeats step 2 for a type that an attribute refers to; LLVM does not."""
        return b""


class GccSigner(LlvmSigner):
    """Signatures as GCC computes them for -fdebug-types-section."""

    attribute_order = (
        *(a for a in _ATTRIBUTES if a not in ("const_expr", "data_bit_offset", "enum_class")),
        "alignment",
    )

    def _child(self, child: Entry) -> Entry | bytes:
        is_template = any(grandchild.tag in _TEMPLATE_PARAMETERS for grandchild in child.children)
        if is_template and (child.tag in _TYPES or child.tag == "subprogram"):
            return b""
        if child.is_record_definition and not child.name:
            # By now it is in a type unit of its own, and has left only a declaration here.
            declaration = Entry(child.tag)
            if underlying := child.reference("type"):
                declaration.attributes["type"] = underlying
            return declaration
        return super()._child(child)

    def _value(self, attribute: str, value: int | str | bytes) -> bytes:
        if isinstance(value, bytes) and attribute in ("data_member_location", "use_location"):
            if _OPERATIONS_WITHOUT_OPERANDS.issuperset(value) and len(value) < 16:
                # GCC hashes every tail of the expression, and a word for each step's operands.
                steps = [bytes([0, operation, 0, 0, 0, 0]) for operation in value]
                return b"".join(step for start in range(len(steps)) for step in steps[start:])
            offset = member_offset(value)
            value = value if offset is None else offset
        elif isinstance(value, int) and not isinstance(value, Signed | bool):
            value = _wrap(value, 32)  # GCC passes unsigned constants through an int
        return super()._value(attribute, value)

    def _scopes(self, entry: Entry) -> list[Entry]:
        """The context ends at the first scope that is no namespace, struct or class."""
        scopes = []
        for scope in entry.scopes():
            if scope.tag not in ("namespace", "structure_type", "class_type"):
                break
            scopes.append(scope)
        return scopes

    def _referenced_context(self, entry: Entry) -> bytes:
        return self._context(entry)


class FileSigner:
    """Signs the entries of one file, each by the rules of its unit's producer."""

    def __init__(self) -> None:
        self._gcc = GccSigner()
        self._llvm = LlvmSigner()

    def signature(self, unit: Unit, entry: Entry) -> Signature:
        signer = self._signer(unit)
        # GCC signs a type before it moves it to a type unit, and the move changes the entries.
        # What clang stores there is a hash of the name, and no such signature.
        if signer is self._gcc and entry in unit.stored_signatures:
            return Signature(unit.stored_signatures[entry])
        return signer.signature(entry)

    def odr_signature(self, unit: Unit, entry: Entry) -> Signature | None:
        return self._signer(unit).odr_signature(entry)

    def _signer(self, unit: Unit) -> LlvmSigner:
        return self._gcc if unit.producer.startswith("GNU ") else self._llvm


def _digest(data: bytes) -> Signature:
    return Signature.from_bytes(hashlib.md5(data, usedforsecurity=False).digest()[8:], "little")


@cache
def _tag_code(tag: str) -> bytes:
    known = ENUM_DW_TAG.get(f"DW_TAG_{tag}")
    return _uleb(int(tag, 16) if known is None else known)


def _string(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape") + b"\0"


def _wrap(value: int, bits: int) -> int:
    """`value` as a signed integer of `bits` bits."""
    sign = 1 << (bits - 1)
    return (value + sign) % (2 * sign) - sign


@lru_cache(1024)
def _uleb(value: int) -> bytes:
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(encoded) + bytes([value])


def _sleb(value: int) -> bytes:
    encoded = bytearray()
    while not -0x40 <= value < 0x40:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(encoded) + bytes([value & 0x7F])
