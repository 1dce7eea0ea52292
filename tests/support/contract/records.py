"""Random relocatable records, and the ways in which a kernel may have changed them."""

from dataclasses import dataclass, replace

LAYOUTS = ("same", "reordered", "grown", "shrunk", "resized", "removed")
UNSIGNED = ("unsigned char", "unsigned short", "unsigned", "unsigned long")
SIGNED = ("signed char", "short", "int", "long")
RUN = ("source", "dest")  # neighbours in every layout


@dataclass(frozen=True)
class Member:
    """`role` is "plain", "resizable", "optional" (a kernel may lack it) or "unused"."""

    name: str
    type: str
    role: str = "plain"
    bits: int = 0
    count: int = 0
    is_flexible: bool = False  # then memory has `count` elements

    @property
    def is_record(self):
        return self.type.startswith("struct")

    def declaration(self):
        length = "[]" if self.is_flexible else f"[{self.count}]" if self.count else ""
        return f"{self.type} {self.name}{f' : {self.bits}' if self.bits else length};"


@dataclass(frozen=True)
class Leaf:
    """A scalar inside a record, such as `pair[1].b`."""

    path: str
    member: Member


class Records:
    """As members by name: `inner`, `outer` which holds some, and `list` with a flexible array."""

    def __init__(self, members):
        self.members = members

    @classmethod
    def random(cls, rng):
        inner = [
            Member("a", "unsigned"),
            Member("b", rng.choice(UNSIGNED[:3]), "resizable"),
            Member("c", rng.choice(SIGNED[:3]), "optional"),
        ]
        inner += rng.choice([[], [Member("spare", "int", "unused")], [_bit_field(rng, "d")]])
        outer = [
            Member("e", rng.choice(SIGNED)),
            Member("f", rng.choice(UNSIGNED), "resizable"),
            Member("g", rng.choice(UNSIGNED), "optional"),
            Member("idle", rng.choice(SIGNED), "unused"),
            Member("in", "struct inner"),
        ]
        outer += rng.choice([[], [Member(name, "unsigned") for name in RUN]])
        outer += rng.sample(
            [
                Member("pair", "struct inner", count=2),
                Member("name", "char", count=rng.choice([3, 4, 8])),
                *(_bit_field(rng, name) for name in "xyz"),
            ],
            rng.randint(1, 4),
        )
        listed = [
            Member("count", "unsigned"),
            Member("kind", rng.choice(UNSIGNED), "resizable"),
            Member("idle", rng.choice(SIGNED), "unused"),
            Member("items", rng.choice([*UNSIGNED, "struct inner"]), count=3, is_flexible=True),
        ]
        records = {"inner": inner, "outer": outer, "list": listed}
        return cls({name: _in_order(_shuffled(rng, own)) for name, own in records.items()})

    def changed(self, layout, rng):
        return Records({n: _in_order(_change(rng, layout, own)) for n, own in self.members.items()})

    def find(self, record, name):
        return next((member for member in self.members[record] if member.name == name), None)

    def definitions(self, attribute=""):
        records = "".join(
            f"struct {name} {{ {' '.join(m.declaration() for m in members)} }}{attribute};\n"
            for name, members in self.members.items()
        )
        return f"{records}typedef struct inner inner_0;\n"

    def leaves(self, record):
        """The scalars that a program may name."""
        found = []
        for member in self.members[record]:
            indices = [f"[{index}]" for index in range(member.count)] or [""]
            for path in (member.name + index for index in indices):
                if member.is_record:
                    found += [Leaf(f"{path}.{f.path}", f.member) for f in self.leaves("inner")]
                elif member.role != "unused":
                    found.append(Leaf(path, member))
        return found


def _bit_field(rng, name):
    # A unit of its own type holds it, so it never crosses a multiple of 8 bytes.
    type, most = rng.choice([("unsigned char", 7), ("unsigned", 20), ("int", 20)])
    return Member(name, type, "resizable", bits=rng.randint(4, most))


def _shuffled(rng, members):
    return rng.sample(members, len(members))


def _in_order(members):
    """With the run of members together, and the flexible array last."""
    places = {member.name: place for place, member in enumerate(members)}
    if RUN[0] in places:
        places[RUN[1]] = places[RUN[0]] + 0.5
    return sorted(members, key=lambda member: (member.is_flexible, places[member.name]))


def _change(rng, layout, members):
    if layout == "reordered":
        return _shuffled(rng, members)
    if layout == "grown":
        members = [replace(m, count=m.count and m.count + rng.randint(0, 1)) for m in members]
        for number in range(rng.randint(0, 2)):
            added = Member(f"new{number}", rng.choice(UNSIGNED), "unused")
            members.insert(rng.choice([len(members), rng.randint(0, len(members))]), added)
        return members
    if layout == "resized":
        return [_resized(rng, m) if m.role == "resizable" else m for m in members]
    gone = {"shrunk": "unused", "removed": "optional"}.get(layout)
    return [member for member in members if member.role != gone]


def _resized(rng, member):
    if member.bits:
        return replace(member, bits=rng.randint(4, 7 if "char" in member.type else 24))
    return replace(member, type=rng.choice(UNSIGNED))
