"""Damaged templates give an object or a located error, never an exception.

For a long run: CFRONT_FUZZ_RUNS=100000 pytest tests/backend/test_template_fuzz.py
"""

import os
import random
import re

from support.backend import assemble

RUNS = int(os.environ.get("CFRONT_FUZZ_RUNS", "600"))
STATEMENTS = r"""
${0} = -${0}
${1} += ${2}
if ${0} s>= ${2} goto 1f; 1:
top: r1 = *(u32 *)${3}; goto top
*(u16 *)(r10 - ${2}) = 'x'
r2 = array + 8 ll; call external; call 6
lock *(u64 *)(${0} + 0) |= ${0}
r0 = cmpxchg_64(r1 + 8, r0, r2)
r1 = addr_space_cast(r1, 0, 1) // comment
may_goto l${:uid}; /* comment */ l${:uid}: gotol -1
.byte 1, 2; .short 3; .long (2f - .) / 8; 2:
.pushsection .data, "aw"; .asciz "text"; .balign 8; .popsection
.rept 2; .ifc ${0}, r1; exit; .else; .quad 0; .endif; .endr
.macro twice x; \x += \x; .endm; twice r3
.set n, 4; .globl g; .type g, @function; g: .zero n * 2; .size g, . - g
""".strip().split("\n")
TOKEN = re.compile(r"\$\{[^}]*\}|[\w.]+|\s+|.")
# Only the `$` forms that the front end can write.
ODD = [*"\0\r\n\"'\\{}é#;:@\udcff", "$$", "$|", "$(a$|b$)", "/*", "9" * 30, "-1", "1b"]
ODD += [f"${{{number}:{modifier}}}" for number, modifier in enumerate("alnc")]
WORDS = sorted({*TOKEN.findall(" ".join(STATEMENTS)), *ODD})


def damaged_template(rng):
    tokens = TOKEN.findall("\n".join(rng.sample(STATEMENTS, rng.randint(1, 2))))
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(tokens))
        tokens[at : at + rng.randint(0, 2)] = rng.sample(WORDS, rng.randint(0, 1))
    return "".join(tokens)


def test_damaged_templates():
    rng = random.Random(1)
    accepted = 0
    for _ in range(RUNS):
        template = damaged_template(rng)
        operands = "i64 1, i32 2, i32 8, ptr elementtype(i64) @array"
        try:
            data, reported = assemble(template, constraints="r,w,i,*m", operands=operands)
        except Exception as error:
            error.add_note(f"template: {template!r}")
            raise
        errors = [each for each in reported if each.is_error]
        assert (data is None) == bool(errors), template
        assert all(error.location for error in errors), template
        accepted += data is not None
    assert RUNS // 50 < accepted < RUNS // 2
