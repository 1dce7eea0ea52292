"""Small ELF files for the tests of the ELF reader and of `cfront inspect`."""

import struct
import tempfile
from pathlib import Path

from support.tools import output_of


def compiled(compiler, source, *flags, language="c"):
    """The object that `compiler`, such as gcc, builds from source text."""
    with tempfile.TemporaryDirectory() as folder:
        command = [compiler, "-w", "-c", "-o", "out.o", *flags, "-x", language, "-"]
        output_of(*command, stdin=source.encode(), cwd=folder)
        return Path(folder, "out.o").read_bytes()


def note(owner, type_, data, order="<", alignment=4):
    name = owner + b"\0"
    head = struct.pack(order + "III", len(name), len(data), type_) + name
    return head + bytes(-len(head) % alignment) + data + bytes(-len(data) % alignment)


def words(*values, order="<"):
    return struct.pack(f"{order}{len(values)}I", *values)


def note_file(notes, bits=64, order="<", alignment=4, machine=62, type_=2, sections=True):
    """An ELF file that has `notes` in a segment, and in a section unless `sections` is false."""
    word = "Q" if bits == 64 else "I"
    header = struct.Struct(f"{order}16sHHI3{word}I6H")
    segment = struct.Struct(order + ("II6Q" if bits == 64 else "8I"))
    section = struct.Struct(f"{order}II4{word}II2{word}")
    names = b"\0.note\0.shstrtab\0".ljust(24, b"\0")
    start = 128
    table = start + len(notes) + -len(notes) % 8 + len(names)
    identity = b"\x7fELF" + bytes([bits // 32, 1 if order == "<" else 2, 1])
    data = header.pack(
        identity, type_, machine, 1, 0, header.size, table if sections else 0, 0,
        header.size, segment.size, 1, section.size, 3 if sections else 0, 2 if sections else 0,
    )  # fmt: skip
    place = (start, 0, 0, len(notes), len(notes))
    data += segment.pack(4, *((4, *place) if bits == 64 else (*place, 4)), alignment)
    data = (data.ljust(start, b"\0") + notes).ljust(table - len(names), b"\0") + names
    data += bytes(section.size)
    data += section.pack(1, 7, 2, 0, start, len(notes), 0, 0, alignment, 0)
    return data + section.pack(7, 3, 0, 0, table - len(names), len(names), 0, 0, 1, 0)


def sample_notes(order="<", bits=64, without=b""):
    """One note of each kind that is decoded, and malformed and unknown ones."""

    def w(*values):
        return words(*values, order=order)

    def gnu_property(type_, data):
        return w(type_, len(data)) + data + bytes(-len(data) % (bits // 8))

    properties = [
        (1, struct.pack(order + ("Q" if bits == 64 else "I"), 4096)),
        (2, b""),
        (2, w(1)),
        (0xC0000002, w(0x17)),
        (0xC0000002, w(1, 1)),
        (0xC0008002, w(0xF)),
        (0xC0010001, w(0x3FF)),
        (0xC0010002, w(0)),
        (0xE0000077, b""),
    ]
    isa = struct.pack(order + "HHIII", 4, 7, 9, 0, 1) + b"AMD\0AMDGPU\0"
    notes = [
        (b"GNU", 1, w(0, 3, 2, 0)),
        (b"GNU", 1, w(9, 3, 2, 0)),
        (b"GNU", 1, w(0)),
        (b"GNU", 2, w(0, 3)),
        (b"GNU", 3, b"\1\2\3"),
        (b"GNU", 4, b"gold 1.16"),
        (b"GNU", 5, b"".join(gnu_property(*row) for row in properties) + w(1, 100)),
        (b"GNU", 5, w(1)),
        (b"GNU", 99, b"x"),
        (b"AMD", 1, w(2, 1)),
        (b"AMD", 1, w(2)),
        (b"AMD", 2, w(1, 0) + b"\1\1\0\0"),
        (b"AMD", 2, w(1)),
        (b"AMD", 3, isa),
        (b"AMD", 3, isa[:-3]),
        (b"AMD", 10, b"---\nVersion: [ 1, 0 ]\n...\n\0"),
        (b"AMD", 11, b"amdgcn-amd-amdhsa--gfx900"),
        (b"AMD", 12, w(0x2C0A, 0, 0x10000028, 0x40)),
        (b"AMD", 12, w(1, 2, 3)),
        (b"AMDGPU", 32, b"\x81\xa1a\x94\xa11\xa0\xa3a'b\x82\x02\xc3\x01\x90"),
        (b"AMDGPU", 32, b"\xc1\x00"),
        (b"other", 1, b"a"),
        (b"other", 7, bytes(range(40))),
        (b"other", 7, b""),
    ]
    return b"".join(note(*row, order=order) for row in notes if row[0] != without)


C_TYPES = """
typedef unsigned int u32;
struct opaque;
enum color { RED, GREEN = 200, BLUE = 70000 };
enum below { MINUS = -5, PLUS = 5 };
enum high { TOP = 0x80000000u, ALL = 0xffffffffu };
enum wide { HUGE = 0x123456789abcdefull };
struct node { struct node *next; const struct node *first; struct opaque *data; int a, b; };
union value { long long whole; float real; unsigned char bytes[8]; };
struct flags { u32 a : 1, : 2, b : 7; signed char c : 3; unsigned long long d : 40; };
struct __attribute__((packed)) tight { char c; u32 straddles : 30; short s : 9; };
struct __attribute__((aligned(32))) padded { _Alignas(16) char c; };
typedef struct { short x, y; } point;
struct event {
    volatile u32 pid;
    char comm[2][8];
    point at[3];
    struct { union value v; enum color color; };
    union { int i; struct flags f; } named;
    int (*callback)(struct node *, ...);
    _Bool ok;
    char none[0];
    long long tail[];
};
struct event e; struct tight t; struct padded p; enum below b; enum high h; enum wide w;
"""
