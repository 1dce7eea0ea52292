"""Bit-fields of relocatable records give the right bits, and load, whatever the target's layout."""

import itertools

import pytest
from support.core import RELOCATABLE, SEC, packet_program, target_btf
from support.interpreter import interpret
from support.kernel import Run

import cfront

FIELDS = ["flag", "small", "minus", "twelve", "wide"]
LOCAL = """short id; unsigned flag : 1, small : 4; int minus : 3; unsigned twelve : 12;
           unsigned long wide : 40;"""
TARGETS = {
    "same": LOCAL,
    "reversed": """unsigned long wide : 40; unsigned twelve : 12; int minus : 3;
                   unsigned small : 4, flag : 1; short id;""",
    "straddling": """unsigned : 6, small : 4, : 5; int minus : 3; unsigned : 5, flag : 1;
                     unsigned : 0, : 13, twelve : 12; unsigned long : 0, : 17, wide : 40;""",
    "wider": """unsigned char flag : 2; unsigned short small : 9; long minus : 20;
                unsigned long twelve : 30, wide : 64;""",
    "whole": "unsigned char flag; short minus; unsigned small, twelve; unsigned long wide;",
}
PACKED = "__attribute__((packed))"
PATTERN = bytes((37 * n + 0x9D) % 256 for n in range(64))


def operations(attributes, members):
    """The same programs serve as the oracle, when built for the target's layout as it stands."""
    source = f"struct state {{ {members} }} {attributes};\n"
    for field in FIELDS:
        for name, body in [
            ("read", f"long value = s->{field}; return value ^ value >> 32;"),
            ("write", f"long value = s->{field} = 0x1234567895L; return value ^ value >> 32;"),
            ("update", f"s->{field} -= 5; return s->{field}++;"),
        ]:
            source += packet_program(f"{name}_{field}", "struct state *s", body)
    return cfront.compile(source, flags=["-w"]).object


def results(executor, data, btf=b""):
    names = itertools.product(["read", "write", "update"], FIELDS)
    runs = [Run(f"{operation}_{field}", PATTERN) for operation, field in names]
    outcome = executor.load(data, btf=btf, runs=runs)
    assert outcome.loaded, outcome.log
    return {run.program: (got.value, got.data) for run, got in zip(runs, outcome.runs, strict=True)}


@pytest.mark.parametrize("local_attribute", ["", PACKED], ids=["aligned", "packed"])
@pytest.mark.parametrize("target", TARGETS)
def test_reads_and_writes_agree_with_code_built_for_the_target(executor, target, local_attribute):
    local = LOCAL.replace("unsigned long wide", "unsigned long : 0, wide")
    relocated = operations(f"{local_attribute} {RELOCATABLE}", local)
    btf = target_btf(f"struct state {{ {TARGETS[target]} }}")
    assert results(executor, relocated, btf) == results(executor, operations("", TARGETS[target]))


@pytest.mark.parametrize("members", ["char a; unsigned x : 3;", "char a; unsigned : 4, x : 20;"])
def test_packed_header_at_the_end_of_a_packet(executor, members):
    record = f"struct header {{ char before[4]; {members} }} {PACKED}"
    source = f"{record} {RELOCATABLE};" + packet_program(
        "run", "struct header *h", "h->x = 5; return h->x;", size="sizeof(struct header)"
    )
    assert executor.run(cfront.compile(source).object, "run", btf=target_btf(record)) == 5


def test_variable_on_the_stack_is_accessed_at_aligned_addresses(executor):
    source = f"""
    struct state {{ unsigned x : 8; }} {RELOCATABLE};
    static long (*load_bytes)(void *, int, void *, int) = (void *)26;
    {SEC("tc")} int run(void *packet) {{
      struct state copy;
      return load_bytes(packet, 20, &copy, 4) ?: copy.x;
    }}"""
    btf = target_btf("struct state { unsigned : 12, x : 8; }")
    data = bytes(20) + (0xAB << 12).to_bytes(4, "little")
    assert executor.run(cfront.compile(source).object, "run", data, btf=btf) == 0xAB


def test_kernel_and_context_pointers_pass_the_verifier(runner):
    source = f"""
    #pragma clang attribute push({RELOCATABLE}, apply_to = record)
    struct net_device {{ unsigned long fcoe_mtu : 1; }};
    struct sk_buff {{ struct net_device *dev; unsigned char pkt_type : 3; }};
    struct pt_regs {{ struct fred_cs {{ unsigned long cs : 16, sl : 2; }} fred_cs; }};
    #pragma clang attribute pop
    {SEC("tp_btf/netif_receive_skb")} int receive(unsigned long *arguments) {{
      struct sk_buff *packet = (void *)arguments[0];
      return packet->pkt_type + packet->dev->fcoe_mtu > 9;
    }}
    {SEC("kprobe")} int probe(void *context) {{ return ((struct pt_regs *)context)->fred_cs.sl; }}
    char terms[] {SEC("license")} = "GPL";"""
    outcome = runner.load(cfront.compile(source).object)
    assert outcome.loaded, outcome.log


def test_context_that_is_cast_from_a_void_pointer(runner):
    source = f"""
    struct arguments {{ long common; unsigned first : 20, flag : 3; }} {RELOCATABLE};
    {SEC("tracepoint")} int probe(void *context) {{
      struct arguments *arguments = context;
      return arguments->flag;
    }}"""
    btf = target_btf("struct arguments { long common, more; unsigned first : 20, flag : 3; }")
    outcome = runner.load(cfront.compile(source).object, btf=btf)
    assert outcome.loaded, outcome.log


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_target_needs_no_typedef_of_the_programs(executor, level):
    source = f"typedef struct state {{ unsigned x : 4; }} {RELOCATABLE} mine_t;"
    source += packet_program("run", "mine_t *s", "s->x = 21; return s->x;")
    btf = target_btf("struct state { unsigned : 9, x : 4; }")
    assert executor.run(cfront.compile(source, flags=[level]).object, "run", btf=btf) == 5


@pytest.mark.parametrize("attribute", ["", PACKED], ids=["aligned", "packed"])
@pytest.mark.parametrize("pointer", ["(void *)s", "(void *)(long)s"], ids=["packet", "kernel"])
@pytest.mark.parametrize(("start", "width"), [(0, 1), (6, 4), (13, 12), (17, 40), (0, 64), (61, 3)])
def test_big_endian(start, width, pointer, attribute):
    """No big-endian kernel is at hand, so this is the interpreter's word alone."""
    source = f"struct state {{ unsigned long x : 12; }} {attribute} {RELOCATABLE};"
    body = f"""struct state *t = {pointer}; unsigned long value = t->x;
               t->x = 0x123456789abcdef1UL; return value ^ value >> 32;"""
    elf = cfront.compile(
        source + packet_program("run", "char *s", body), target="bpfeb", flags=["-w"]
    ).object
    gap = f": {start}," if start else ""
    kernel = f"struct state {{ unsigned long {gap} x : {width}; }} variable;"
    btf = cfront.compile(kernel, target="bpfeb").object
    (result,) = interpret(elf, [Run("run", PATTERN)], btf).runs
    unit, shift, mask = int.from_bytes(PATTERN[16:24], "big"), 64 - start - width, (1 << width) - 1
    value = unit >> shift & mask
    after = unit & ~(mask << shift) | (0x123456789ABCDEF1 & mask) << shift
    assert result.value == (value ^ value >> 32) % 2**32
    assert result.data == PATTERN[:16] + after.to_bytes(8, "big") + PATTERN[24:]
