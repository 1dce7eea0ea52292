"""Writes raw BTF by hand, for inputs that no compiler produces."""

import struct

from cfront.btf import types
from cfront.btf.reader import Btf


class Builder:
    """Each method that adds a type returns its id."""

    def __init__(self, order="<", base=None):
        self.order = order
        self.words = []
        self.strings = b"" if base else b"\0"
        self.first_string = len(base.strings) if base else 0
        self.last_id = base.last_id if base else 0

    def string(self, text):
        if not text:
            return 0
        offset = self.first_string + len(self.strings)
        self.strings += text.encode("utf-8", "surrogateescape") + b"\0"
        return offset

    def add(self, kind, name="", size_or_type=0, *tail, vlen=0, flag=False):
        """Strings in `tail` become their offsets."""
        words = [name, flag << 31 | kind << 24 | vlen, size_or_type, *tail]
        self.words += [self.string(w) if isinstance(w, str) else w & 0xFFFFFFFF for w in words]
        self.last_id += 1
        return self.last_id

    def integer(self, name="int", size=4, encoding=types.INT_SIGNED):
        return self.add(types.INT, name, size, encoding << 24 | size * 8)

    def array(self, element, count):
        return self.add(types.ARRAY, "", 0, element, element, count)

    def entries(self, kind, name, size_or_type, *entries, flag=False):
        """A record, enum, prototype or section, from the words of each entry."""
        tail = [word for entry in entries for word in entry]
        return self.add(kind, name, size_or_type, *tail, vlen=len(entries), flag=flag)

    def struct(self, name, size, *members):
        """Each member is a name, a type and a bit offset."""
        return self.entries(types.STRUCT, name, size, *members)

    def data(self, layout=b""):
        """`layout` holds four bytes for each kind: its record's tail, its entries, and no flags."""
        body = struct.pack(f"{self.order}{len(self.words)}I", *self.words)
        sizes = [0, len(body), len(body) + len(layout), len(self.strings)]
        sizes += [len(body), len(layout)] if layout else []
        header = struct.pack(
            f"{self.order}HBB{1 + len(sizes)}I", 0xEB9F, 1, 0, 8 + 4 * len(sizes), *sizes
        )
        return header + body + layout + self.strings

    def btf(self, base=None):
        return Btf(self.data(), "test.btf", base)


def every_kind(order="<"):
    """Type n has kind n."""
    b = Builder(order)
    b.integer()
    b.add(types.PTR, "", 18)
    b.array(1, 3)
    b.entries(types.STRUCT, "s", 16, ("a", 2, 0), ("b", 1, 3 << 24 | 65), flag=True)
    b.entries(types.UNION, "u", 12, ("c", 3, 0))
    b.entries(types.ENUM, "e", 4, ("LOW", -2), ("HIGH", 7), flag=True)
    b.add(types.FWD, "f", flag=True)
    b.add(types.TYPEDEF, "t", 9)
    b.add(types.VOLATILE, "", 10)
    b.add(types.CONST, "", 11)
    b.add(types.RESTRICT, "", 2)
    b.add(types.FUNC, "call", 13, vlen=types.EXTERN)
    b.entries(types.FUNC_PROTO, "", 1, ("x", 8), ("", 0))
    b.add(types.VAR, "v", 4, types.GLOBAL)
    b.entries(types.DATASEC, ".data", 24, (14, 8, 16))
    b.add(types.FLOAT, "double", 8)
    b.add(types.DECL_TAG, "bpf_kfunc", 12, -1)
    b.add(types.TYPE_TAG, "user", 1)
    b.entries(types.ENUM64, "wide", 8, ("BIG", 1, 0x80000000))
    return b


def mutate(rng, data, start=0, size=None):
    """Small numbers in aligned words make ids, kinds and counts that pass the first checks."""
    result = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 4))):
        at = start + rng.randrange(size or len(data))
        choice = rng.random()
        if choice < 0.6:
            at -= (at - start) % 4
            result[at + rng.choice((0, 0, 3)) % (len(data) - at)] = rng.randrange(40)
        elif choice < 0.9:
            result[at] ^= 1 << rng.randrange(8)
        else:
            result[at] = rng.choice((0, 0x7F, 0x80, 0xFF))
    return bytes(result)
