"""Every instruction has llvm-mc's bytes, and a bad one is an error at its line."""

from itertools import product

import pytest
from support.backend import assemble, contents
from support.tools import ROOT, needs, output_of

from cfront.backend.asm.generate import tables_module
from cfront.basic.target import BPFEB, BPFEL

SIZES = ("u8", "u16", "u32")
ATOMICS = {"add": "+=", "and": "&=", "or": "|=", "xor": "^="}


def instructions():
    arithmetic = "= += -= *= /= %= s/= s%= &= |= ^= <<= >>= s>>=".split()
    comparisons = "== != & > >= < <= s> s>= s< s<=".split()
    for bank in "rw":
        for source in (f"{bank}10", "-5", "0x7fffffff", "0xffffffff"):
            yield from (f"{bank}3 {operator} {source}" for operator in arithmetic)
            for operator, target in product(comparisons, ("+2", "-32768", "1f", "top")):
                yield f"if {bank}9 {operator} {source} goto {target}"
        yield from (f"{bank}4 = -{bank}4", f"{bank}1 = (s8){bank}2", f"{bank}1 = (s16){bank}2")
        for size in SIZES:
            yield f"{bank}1 = *({size} *)(r10 - 8)"
            yield f"*({size} *)(r2 + 32767) = {bank}7"
    for size in (*SIZES, "u64"):
        bank = "r" if size == "u64" else "w"
        yield f"*({size} *)(r1 - 1) = -7"
        yield f"{bank}3 = load_acquire(({size} *)(r1 + 2))"
        yield f"store_release(({size} *)(r1 - 2), {bank}3)"
    for (size, bank), (name, operator) in product((("u32", "w"), ("u64", "r")), ATOMICS.items()):
        yield f"lock *({size} *)(r1 + 8) {operator} {bank}2"
        yield f"{bank}2 = atomic_fetch_{name}(({size} *)(r1 - 8), {bank}2)"
    for order, bits in product(("le", "be", "bswap"), (16, 32, 64)):
        yield f"r5 = {order}{bits} r5"
    for size, index in product(SIZES, ("r3", "14")):
        yield f"r0 = *({size} *)skb[{index}]"
    yield from (f"r1 = *(s{bits} *)(r2 + 1)" for bits in (8, 16, 32))
    yield from (f"{jump} {to}" for jump in ("goto", "gotol", "may_goto") for to in ("-1", "1f"))


OTHERS = r"""
1: r1 = (s32)r2; r1 = *(u64 *)(r2 + 0); *(u64*)(r1+0)=r2; lock *(u32 *)(r1 + 0) += r2
r2 = xchg_64(r1 + 8, r2); w2 = xchg32_32(r1 + 8, w2)
r0 = cmpxchg_64(r1 + 8, r0, r2); w0 = cmpxchg32_32(r1 + 8, w0, w2)
r1 = addr_space_cast(r2, 1, 0); r1 = addr_space_cast(r2, 0, 1)
r1 = 0x1122334455667788 ll; r2 = -2 ll; ld_pseudo r1, 1, 5
r3 = external ll; r3 = external + 8 ll; r3 = top ll; r3 = datum + 4 ll
call 5; call external; call top; call elsewhere; call f; callx r2; gotox r2; goto 1b
r1 = 1 + 2 * (3 << 1) | 64; r1 = 'a'; r1 = ';'; r1 = 0b11; r1 = 010; r1 = 5UL; R1 = 1; EXIT
r1 = *(u32 *)(r2 - 1 + 4); r1 = *(u32 *)(r2 -4); r1 s >>= 3
exit: goto exit // a keyword is a fine label; and this is a comment
/* so is
   this */ exit # and this
.set four, 4; r1 = four; .byte 0xbf, 0x21; .short 0; .long four; .quad 0x95
.rept 3; r0 += 1; .endr
.ifc r1, r2; r0 = 1; .else; r0 = 2; .endif
.macro assign to, from; \to = \from; .endm; assign r1, r2; assign w3, 9
.irp n, 1, 2; r\n = \n; .endr
.pushsection other, "ax"; exit; elsewhere: call top; .popsection
.pushsection .rodata.text, "a"; .asciz "a;b#c"; .balign 8; datum: .quad top; .popsection
"""


def test_tables_match_the_grammar():
    assert (ROOT / "cfront/backend/asm/tables.py").read_text() == tables_module()


@needs("llvm-mc-22")
@pytest.mark.parametrize("target", [BPFEL, BPFEB])
def test_bytes_and_relocations_are_llvm_mc_s(target):
    text = "top:\n" + "\n".join(instructions()) + OTHERS
    command = ["llvm-mc-22", "-triple", target.triple, "-mcpu=v4", "-filetype=obj"]
    expected = contents(output_of(*command, stdin=f".globl f\nf:\n{text}".encode()))
    data, reported = assemble(text, target=target)
    assert reported == []
    for section in (".text", "other", ".rodata.text"):
        assert contents(data)[section] == expected[section]


def test_symbol_operand_keeps_its_offset():
    element = "ptr getelementptr (i64, ptr @array, i64 3)"
    data, _ = assemble("r1 = $0 ll", constraints="i", operands=element)
    code = bytes([0x18, 1, 0, 0, 24]).ljust(16, b"\0")
    assert contents(data)[".text"] == (code, [(0, 1, "array")])


def test_listing_shows_the_template():
    template = 'again: r1 |= $0 // "é" \\\n  goto again'
    text, _ = assemble(template, "assembly", constraints="i", operands="i32 5")
    assert '\tagain: r1 |= 5 // "é" \\\n\tgoto again\n' in text.decode()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("mov r1, r2", "invalid register/token name"),
        ("r1 = w2", "invalid operand for instruction"),
        ("r12 = 1", "invalid register/token name"),
        ("w1 = *(u64 *)(r2 + 0)", "invalid operand for instruction"),
        ("r1 = cmpxchg_64(r1 + 0, r1, r2)", "invalid operand for instruction"),
        ("r1 +=", "too few operands"),
        ("r1 = $3", "invalid operand for instruction"),
        ("r1 = -r2", "not the same as the dst register"),
        ("r1 = *(u8 *)(r2 + 32768)", "not a 16-bit signed integer"),
        ("goto -32769", "not a 16-bit signed integer"),
        ("r1 = 0x100000000", "not a 32-bit integer"),
        ("r1 = array", "not a 32-bit integer"),
        ("goto nowhere", "not a label in this section"),
        ("goto 1f; .fill 32768, 8, 0; 1:", "longer than 32767 instructions"),
        ("twice: twice:", "symbol 'twice' is already defined"),
        (".byte 256", "out of range literal value"),
        (".byte later - .; later:", "only '.long' and '.quad'"),
        ('.error "my words"', "my words"),
        (".popsection", ".popsection without corresponding .pushsection"),
        ('.include "other.s"', "unknown directive"),
        (".rept 2", "is not closed"),
        (".endif", "unexpected token"),
        ("exit /* open", "unexpected token"),
        ('.ascii "a\rb"', "unexpected token"),
        (".rept 1000; .rept 1000; .endr; .endr", "repeats more than"),
        (".zero 1 << 40", "padding past"),
        ("r1 = " + "(" * 5000, "too long"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_statement_is_an_error_at_its_line(statement, message):
    data, [error] = assemble(f"r0 = 0\n{statement}")
    assert data is None
    assert message in error.message
    assert error.location.line == 2


def test_longest_jump_fits():
    data, _ = assemble("goto 1f; .fill 32767, 8, 0; 1:")
    assert contents(data)[".text"][0][:4] == b"\x05\x00\xff\x7f"


def test_every_bad_line_is_reported():
    _, reported = assemble("nonsense\nexit\nr1 = = 2")
    assert [error.location.line for error in reported] == [1, 3]
