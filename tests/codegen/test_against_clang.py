"""Seeded random records: cfront and clang must agree on their bytes, accesses and passing."""

import random
import re

import pytest
from support.tools import CLANG, needs, needs_clang, output_of

import cfront

INTEGERS = {"char": 8, "unsigned char": 8, "short": 16, "unsigned": 32, "int": 32, "long": 64}
SCALARS = [*INTEGERS, "float", "float", "double", "double", "long double", "__int128"]
RECORDS = 60


def record(rng, name, types, most, bit_field_share):
    """Gives a definition, and the members that can be set to 1 or more."""
    lines, members = [], []
    for index in range(rng.randint(1, most)):
        member = f"m{index}"
        if rng.random() < bit_field_share:
            type = rng.choice(list(INTEGERS))
            if members and rng.random() < 0.15:
                lines.append(f"{type} : {rng.choice([0, 3, 8])};")
                continue
            lines.append(f"{type} {member} : {rng.randint(2, INTEGERS[type])};")
        elif rng.random() < 0.2:
            lines.append(f"{rng.choice(types)} {member}[2];")
            member += "[1]"
        else:
            lines.append(f"{rng.choice(types)} {member};")
        members.append(member)
    keyword = "union" if rng.random() < 0.15 else "struct"
    packed = "__attribute__((packed))" if rng.random() < 0.2 else ""
    text = f"typedef {keyword} {packed} {{ {' '.join(lines)} }} {name};\n"
    return text, members[-1:] if keyword == "union" else members


@needs_clang
@pytest.mark.parametrize("target", ["bpfel", "bpfeb"])
def test_bit_fields_give_the_same_code_and_data(target):
    rng = random.Random(1)
    source = ""
    for index in range(RECORDS):
        text, members = record(rng, f"r{index}", list(INTEGERS), 7, 0.8)
        values = ", ".join(f".{member} = {rng.getrandbits(60)}" for member in members)
        read, written = rng.choice(members), rng.choice(members)
        source += (
            f"{text}r{index} g{index} = {{ {values} }};\n"
            f"long f{index}(r{index} *p, long v) {{ long old = p->{read}; p->{written} = v; "
            "return old; }\n"
        )
    flags = ["-target", target, "-O2", "-g0", "-w"]
    theirs = output_of(CLANG, *flags, "-c", "-xc", "-", "-o", "-", stdin=source.encode())
    ours = cfront.compile(source, flags=flags).object

    def contents(data):
        dump = output_of("llvm-objdump-22", "-s", "-j", ".data", "-j", ".text", "-", stdin=data)
        return re.findall(rb"(?m)^ [0-9a-f]{4} .*", dump)

    assert contents(ours) == contents(theirs) != []


@needs_clang
@needs("lli-22", "llvm-link-22")
def test_records_cross_between_the_compilers(tmp_path):
    """clang's code calls cfront's, with a fixed and with a variable argument list."""
    rng = random.Random(2)
    callees = "#include <stdarg.h>\n"
    callers = "int printf(const char *, ...);\n"
    checks = ""
    for index in range(RECORDS):
        name = f"r{index}"
        text, members = record(rng, name, SCALARS, 3, 0.15)
        before = [rng.choice(["long", "double"]) for _ in range(rng.randint(1, 12))]
        parameters = ", ".join(f"{type} a{number}" for number, type in enumerate(before))
        head = f"{name} f{index}({parameters}, {name} x, int last, ...)"
        copies = " ".join(f"r.{m} = x.{m} && y.{m} && last == 7;" for m in members)
        callees += (
            f"{text}{head} {{ va_list list; va_start(list, last); "
            f"{name} r, y = va_arg(list, {name}); {copies} return r; }}\n"
        )
        callers += f"{text}{head};\n"
        values = ", ".join(f".{member} = 1" for member in members)
        wrong = " || ".join(f"r.{member} != 1" for member in members)
        checks += (
            f"{{ {name} v = {{ {values} }}, r = f{index}({'0, ' * len(before)}v, 7, v); "
            f'if ({wrong}) printf("{name} "); }}\n'
        )
    callers += f'int main(void) {{ {checks} printf("done"); }}'
    (tmp_path / "ours.ll").write_text(cfront.compile(callees, target="x86_64").ir)
    flags = ["-target", "x86_64-pc-linux-gnu", "-w", "-S", "-emit-llvm", "-xc", "-", "-o", "-"]
    theirs = output_of(CLANG, *flags, stdin=callers.encode())
    linked = output_of("llvm-link-22", "-", str(tmp_path / "ours.ll"), stdin=theirs)
    assert output_of("lli-22", "-O0", stdin=linked) == b"done"
