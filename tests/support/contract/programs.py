"""A random program with its own records, as text that BPF and the host both compile.

The host compiles the text against the target's own definitions, which is what CO-RE promises to
mean. Every value is small, so that a member holds it at any of its sizes. Each name at file scope
is a tag or ends in a number, so that `renamed` can put many programs in one file.
"""

import random
import re

from support.contract.preludes import MEMORY_BYTES, OFFSETS
from support.contract.records import LAYOUTS, Records
from support.contract.steps import STEPS

ENTRY, MEMORY = "run_0", "memory_0"
_OWN_TYPES = """struct own { int before; struct inner in; int after; };
union view { struct inner in; unsigned word; };
"""
_FILE_SCOPE_NAME = re.compile(r"\b(?:(?:struct|union) \w+|[a-z]+_\d+)\b")


def renamed(text, suffix):
    return _FILE_SCOPE_NAME.sub(rf"\g<0>_{suffix}", text)


def _stores(leaves, start):
    """Values that differ from leaf to leaf, and with the record's index `n`."""
    return "".join(
        f"r->{leaf.path} = n + {(start + number * 11) % (5 if leaf.member.bits else 97) + 1};"
        for number, leaf in enumerate(leaves)
    )


class Program:
    """`text` goes in the main file, and `linked` in the file that is linked to it."""

    def __init__(self, seed, has_perfmon, is_linked):
        self.seed, self.has_perfmon, self.is_linked = seed, has_perfmon, is_linked
        self.rng = rng = random.Random(seed)
        self.records = Records.random(rng)
        self.targets = {layout: self.records.changed(layout, rng) for layout in LAYOUTS}
        self.text = self.linked = ""
        self.lines, self.checks = [], []
        self.out_of_sight = (
            set()
        )  # the kinds of `check`'s rows that excuse a value, if clang fails too
        self._count = 0
        self.in_packet = rng.random() < (0.4 if has_perfmon else 0.2)
        # Without CAP_PERFMON, the verifier lets no register be added to a packet's address.
        self.one = "1" if self.in_packet and not has_perfmon else ("one", "(one & 1)")[seed % 2]
        self.places = {"outer": ["(*p)"], "inner": ["p->in"]}  # each with a known value throughout
        self.steps = rng.choices(STEPS, k=rng.randint(1, 5))
        for step in self.steps:
            step(self)
        self._finish()

    def _finish(self):
        for record, places in self.places.items():
            # Memory is often left unread, so that a copy's members are named only in the copy.
            for place in places[self.rng.randrange(2) :]:
                self.read(record, place)
        body = [
            f"char *base = {self.memory()};",
            "struct outer *p = (void *)base;",
            "unsigned h = 7;",
            *self.lines,
            *self.checks,
            "return h & 0xffffff;",
        ]
        lines = "".join(f"  {line}\n" for line in body if line)
        self.text += f"PROGRAM({ENTRY}) {{\n{lines}}}\n"

    def files(self):
        """The main file and the linked one, without their prelude."""
        types = self.records.definitions(" CORE") + _OWN_TYPES
        memory = f"long {MEMORY}[{MEMORY_BYTES // 8}] = {{1}};\n"
        return types + memory + self.text, self.linked and types + self.linked

    def model(self, layout):
        """The program for the host, with a function `fill_0` that gives memory its values."""
        records = self.targets[layout]
        stores = "".join(
            f"for (int n = 0; n < {1 if record == 'list' else 3}; n++) {{"
            f" struct {record} *r = (struct {record} *)(base + {offset}) + n;"
            f"{_stores(records.leaves(record), offset)}}}"
            for record, offset in OFFSETS.items()
        )
        return f"""{records.definitions()}{_OWN_TYPES}
_Static_assert(3 * sizeof(struct outer) <= {OFFSETS["inner"]}, "");
_Static_assert(3 * sizeof(struct inner) <= {OFFSETS["list"] - OFFSETS["inner"]}, "");
void fill_0(char *base) {{ {stores} }}
{self.text}{self.linked}"""

    # What steps are made of

    def memory(self):
        return "PACKET" if self.in_packet else f"MEMORY({MEMORY})"

    def fresh(self, stem):
        self._count += 1
        return f"{stem}_{self._count}"

    def choose(self, *choices):
        return self.rng.choice(choices)

    def record(self):
        return self.choose("inner", "inner", "outer")

    def element(self, pointer):
        """The record after the one that `pointer` points to."""
        return self.choose("{}[1]", "(*({} + 1))", f"{{}}[{self.one}]").format(pointer)

    def place(self, record, unlike=""):
        """A record with known values; one that the text `unlike` does not name, if there is one."""
        choices = [self._any_place(record) for _ in range(6 if unlike else 1)]
        return next((place for place in choices if place not in unlike), choices[0])

    def _any_place(self, record):
        if self.rng.random() < 0.7:
            return self.choose(*self.places[record][-3:], *self.places[record])
        if record == "outer":
            return self.choose(self.element("p"), "p[2]", f"(*(p + {self.one} + 1))")
        held = ["in"]
        if self.records.find("outer", "pair"):
            held += ["pair[0]", "pair[1]", f"pair[{self.one}]"]
        return f"{self.place('outer')}.{self.choose(*held)}"

    def leaf(self, record, roles=("plain", "resizable")):
        return self.choose(*(f for f in self.records.leaves(record) if f.member.role in roles))

    def number(self, member, is_constant=False):
        if not is_constant and self.rng.random() < 0.3:
            return "(h & 7)"
        low = -7 if member.type in ("int", "long", "short") else 1
        return str(self.rng.randint(low, 7 if member.bits else 100))

    def braces(self, record, is_constant=False):
        """An initialiser, by position or by name."""
        rng, members = self.rng, self.records.members[record]
        by_position = rng.random() < 0.4
        count = rng.randint(0, len(members))
        parts = []
        for member in members[:count] if by_position else rng.sample(members, count):
            if member.role == "unused":
                if by_position:
                    break
                continue
            if not member.is_record:
                value = self.number(member, is_constant)
            elif is_constant or rng.random() < 0.5:
                value = self.braces("inner", is_constant)
            else:
                value = self.place("inner")
            value = f"{{{value}}}" if member.count else value
            part = f"NEXT({member.name}, {value})" if by_position else f".{member.name} = {value},"
            parts.append(f"IF_PRESENT({part})" if member.role == "optional" else part)
        return f"{{{' '.join(parts)}}}"

    def value(self, record, depth=0):
        """An expression of the record's type."""
        kind = self.choose(*["place"] * 4, *["literal", "choice", "block", "result"][: 4 - depth])
        if kind == "place":
            return self.place(record)
        if kind == "literal":
            return f"(struct {record}){self.braces(record)}"
        if kind == "choice":
            return f"(h & 4 ? {self.value(record, 3)} : {self.value(record, 3)})"
        if kind == "block":
            return f"({{ h++; {self.place(record)}; }})"
        name = self.fresh("fetch")
        self.text += f"INLINE struct {record} {name}(struct {record} *r) {{ return *r; }}\n"
        return f"{name}(&{self.place(record)})"

    def function(self, record, pointers, body, may_be_global=True):
        """Defines a function that takes these pointers to a record and returns an int."""
        name = self.fresh("f")
        may_be_global &= not self.in_packet  # the verifier would refuse the argument
        kind = self.choose(*["APART", "INLINE", "static", "GLOBAL"][: 3 + may_be_global])
        type = "inner_0" if record == "inner" and self.rng.random() < 0.2 else f"struct {record}"
        head = f"{kind} int {name}({', '.join(f'{type} *{each}' for each in pointers)})"
        if kind == "GLOBAL":
            body = f"if (!{' || !'.join(pointers)}) return 0; {body}"
        if kind == "GLOBAL" and self.is_linked:
            self.link(head, body)
        else:
            self.text += f"{head} {{ {body} }}\n"
        return name

    def link(self, head, body):
        self.out_of_sight.add("initializer")
        self.text += f"{head};\n"
        self.linked += f"{head} {{ {body} }}\n"

    def storage(self, type, suffix=""):
        """Sets aside an object on the stack, in a global or in a map. Gives the place."""
        name, kind = self.fresh("v"), self.choose("stack", "stack", "global", "map")
        if kind == "stack":
            self.lines.append(f"{type} {name}{suffix} ALIGNED;")
        elif kind == "global":
            self.text += f"{self.choose('static ', '')}{type} {name}{suffix} ALIGNED;\n"
            self.add_neighbour()
        else:
            self.text += f"struct {name} {{ {type} held{suffix} ALIGNED; int after; }};\n"
            self.lookup(name, self.array_map(f"struct {name}"), f"struct {name}")
            self.checks.append(f"SEE({name}->after);")
            return f"{name}->held"
        return name

    def add_neighbour(self):
        """A global that a store beyond the one before it would change."""
        name = self.fresh("next")
        self.text += f"long {name}{self.choose('', ' = 9')};\n"
        self.checks.append(f"FENCE; SEE({name});")

    def array_map(self, type):
        name = self.fresh("map")
        self.text += f"ARRAY({name}, {type});\n"
        return name

    def lookup(self, name, map, type):
        self.lines.append(f"{type} *{name} = LOOKUP({map}, 0); if (!{name}) return -2;")

    def copy_bytes(self, to, size, source):
        """With bpf_probe_read_kernel or in C. The two ranges must be the same or apart."""
        chance = self.rng.random()
        if self.has_perfmon and chance < 0.6:
            return f"PROBE({to}, {size}, {source});"
        return f"__builtin_{'memcpy' if chance < 0.9 else 'memmove'}({to}, {source}, {size});"

    def read(self, record, place):
        self.lines.append(f"SEE({place}.{self.leaf(record).path});")

    def declare(self, record, place, *lines):
        self.lines += lines
        self.places[record].append(place)
