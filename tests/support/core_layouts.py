"""Generates a program with one CO-RE relocation in each function, and a kernel that differs."""

import random
from dataclasses import dataclass, field, replace

INTEGERS = [
    f"{sign} {size}" for sign in ("signed", "unsigned") for size in ("char", "short", "int", "long")
]
SCALARS = [*INTEGERS, *INTEGERS, "void *", "enum mode", "word_t", "float", "hook_t"]
ENUMERATORS = ["OFF", "ON", "AUTO", "LAST"]


@dataclass
class Member:
    name: str  # empty for an anonymous record
    type: str
    suffix: str = ""  # array bounds or a bit-field's width
    members: list["Member"] = field(default_factory=list)

    def __str__(self):
        body = f"{{ {' '.join(map(str, self.members))} }}" if self.members else ""
        return f"{self.type} {body} {self.name}{self.suffix};"


def _leaf(rng, name):
    shape = rng.random()
    if shape < 0.25:
        return Member(name, rng.choice(INTEGERS), f" : {rng.randint(1, 8)}")
    return Member(name, rng.choice(SCALARS), f"[{rng.randint(1, 4)}]" if shape < 0.4 else "")


def _members(rng, prefix, depth):
    members = []
    for name in (f"{prefix}{letter}" for letter in "abcde"[: rng.randint(2, 5)]):
        if depth and rng.random() < 0.3:
            keyword, inner = rng.choice(("struct", "union")), _members(rng, name, depth - 1)
            members.append(Member(rng.choice((name, "")), keyword, "", inner))
        else:
            members.append(_leaf(rng, name))
    return members


def _changed(rng, members):
    result = []
    for member in members:
        choice = rng.random()
        if member.members:
            inner = _changed(rng, member.members)
            result += inner if choice < 0.2 else [replace(member, members=inner)]
        elif choice < 0.3:
            result.append(_leaf(rng, member.name))
        elif choice < 0.4:
            result.append(Member("", "union", "", [member]))
        else:
            result.append(member if choice < 0.9 else replace(member, name=f"{member.name}_new"))
    if rng.random() < 0.5:
        rng.shuffle(result)
    return result


def _paths(rng, members, prefix=""):
    for member in members:
        if member.members:
            yield from _paths(
                rng, member.members, f"{prefix}{member.name}." if member.name else prefix
            )
        elif member.suffix.startswith("["):
            yield f"{prefix}{member.name}[{rng.randrange(int(member.suffix[1:-1]))}]", member
        else:
            yield prefix + member.name, member


def _declarations(rng, members, flavor, enumerators):
    values = ", ".join(f"{name} = {rng.choice((0, 1, 2, -5, 1000))}" for name in enumerators)
    return (
        f"enum mode {{ {values} }};\ntypedef {rng.choice(INTEGERS)} word_t;\n"
        f"typedef int (*hook_t)({rng.choice(('void', 'int', 'int', 'char *'))});\n"
        f"struct s{flavor} {{ {' '.join(map(str, members))} }}"
    )


def generate(seed):
    """The program's source, with functions `p0`, `p1` and so on, their count, and the kernel's."""
    rng = random.Random(seed)
    members = _members(rng, "m", 2)
    expressions = []
    for path, member in _paths(rng, members):
        access = f"((struct s___mine *)memory)[{rng.choice((0, 0, 0, 1))}].{path}"
        kinds = range(3) if member.type not in INTEGERS or path.endswith("]") else range(6)
        expressions += [
            f"__builtin_preserve_field_info({access}, {k})" for k in rng.sample(kinds, 2)
        ]
        if member.type != "float" and ":" not in member.suffix:
            expressions.append(f"(long){access}")
    for root in ("struct s___mine", "enum mode", "word_t", "hook_t"):
        expressions.append(f"__builtin_preserve_type_info(*({root} *)0, {rng.randrange(3)})")
        expressions.append(f"__builtin_btf_type_id(*({root} *)0, {rng.randrange(2)})")
    for name in rng.sample(ENUMERATORS, 2):
        expressions += [f"__builtin_preserve_enum_value(*(enum mode *){name}, {k})" for k in (0, 1)]
    program = _declarations(rng, members, "___mine", ENUMERATORS)
    program += " __attribute__((preserve_access_index));\nlong memory[1024];\n" + "".join(
        f'__attribute__((section("tc"))) int p{number}(void) {{ return {expression}; }}\n'
        for number, expression in enumerate(expressions)
    )
    theirs = members if rng.random() < 0.15 else _changed(rng, members)
    kernel = _declarations(rng, theirs, "", rng.sample(ENUMERATORS, 3))
    kernel += f" {rng.choice(('', '', '__attribute__((packed))'))} s;\n"
    kernel += "long l; enum mode mode; word_t word; hook_t hook;\n"
    return program, len(expressions), kernel
