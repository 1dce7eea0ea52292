"""Turns the stand-ins for `typedef void T` (see `ir/type_text.py`) back into typedefs.

That is needed wherever LLVM's own description of types is kept. A stand-in is DWARF's only
unspecified type, and BTF's only integer of no size.
"""

from __future__ import annotations

import re

from cfront.backend.writer.elf import ObjectFile

_INTEGER = rb"INT(\(id = \d+\)\n\t\.long\t).*\n\t\.long\t0\n\t\.long\t0\b.*\n"
_TYPEDEF = rb"TYPEDEF\g<1>134217728\n\t.long\t0\n"  # a word shorter
# In BTF's header, the size of the types is also the offset of the strings.
_TYPES_SIZE = rb"(\t\.long\t24\n\t\.long\t0\n)\t\.long\t(\d+)\n\t\.long\t\2\n"


def restore_in_object(file: ObjectFile) -> None:
    """An abbreviation has its tag, 0 for no children, and then 3 for a name."""
    section = file.section(b".debug_abbrev")
    if section is not None:
        section.data = section.data.replace(b"\x3b\0\3", b"\x16\0\3")


def restore_in_listing(listing: bytes) -> bytes:
    code, start, types = listing.rpartition(b"\t.section\t.BTF,")
    types, count = re.subn(_INTEGER, _TYPEDEF, types)
    types = re.sub(
        _TYPES_SIZE,
        lambda match: match[1] + b"\t.long\t%d\n" % (int(match[2]) - 4 * count) * 2,
        types,
        count=1,
    )
    code = re.sub(rb"\t59( +# DW_TAG_)unspecified_type\n", rb"\t22\1typedef\n", code)
    return code.replace(b" DW_TAG_unspecified_type\n", b" DW_TAG_typedef\n") + start + types
