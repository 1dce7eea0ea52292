"""Programs with `asm` give clang's object: code, symbols, relocations and line records."""

import pytest
from support.backend import clang_backend, contents, line_records
from support.tools import needs, needs_clang, output_of

import cfront
from cfront.basic.target import BPFEB, BPFEL

PROGRAM = r"""
#define SEC(name) __attribute__((section(name), used))
struct packet { int length, mark; } __attribute__((preserve_access_index));
long counter;
static long hidden[2] SEC(".data");
extern long kernel_function(long) SEC(".ksyms");
char LICENSE[] SEC("license") = "GPL";

asm(".macro double_it reg\n \\reg += \\reg\n.endm");

__attribute__((naked, noinline, used)) static long forty(void) { asm("r0 = 40; exit"); }

static inline __attribute__((always_inline)) long clamp(long value) {
    asm volatile("if %0 <= %[limit] goto done%=\n %0 = %[limit]\n done%=:"
                 : "+r"(value) : [limit] "i"(100));
    return value;
}

SEC("tc") int operands(struct packet *packet) {
    long sum = 0, slot = 3, address;
    int narrow = packet->length;
#pragma unroll
    for (int i = 0; i < 3; i++)
        sum += clamp(packet->mark + 70 * i);
    asm volatile("%0 |= %1; %0 += %2" : "+w"(narrow) : "wi"(packet->mark), "wi"(8));
    asm volatile("lock *(u64 *)%0 += %1" : "+m"(slot) : "r"(sum));
    asm volatile("%0 = %1 ll; *(u64 *)(%0 + 0) = %2" : "=&r"(address) : "i"(&counter), "r"(sum));
    asm volatile("%0 = hidden + 8 ll; %0 = *(u64 *)(%0 + 0)" : "=r"(address));
    asm volatile("double_it %0" : "+r"(slot));
    register long result asm("r0");
    asm volatile("call forty" : "=r"(result) : : "r1", "r2", "r3", "r4", "r5");
    return slot + narrow + address + result;
}

SEC("tc") int jumps(struct packet *packet) {
    int turns = 0;
    for (; turns < packet->length; turns++) {
        asm goto("may_goto %l0" :::: out);
        asm goto("if %0 s> %1 goto %l[out]" :: "r"((long)turns), "ri"(9) :: out);
        asm goto("1: .byte 0xe5, 0; .long ((%l0 - 1b - 8) / 8) & 0xffff; .short 0" :::: out);
    }
    asm volatile("goto shared");
    asm volatile("r0 = 0; shared:" ::: "r0");
    asm goto("may_goto %l0" :::: out); /* jumps by 0, so it has to go */
out:
    return turns;
}

SEC("tc") int calls(struct packet *packet) {
    asm volatile("call %0; call %1" :: "i"(7), "i"(kernel_function) : "r0", "r1", "r2");
    asm volatile("1: .pushsection .marks, \"a\"; .quad 1b; .popsection");
    switch (packet->mark) {
    case 0: return packet->length;
    case 1: return clamp(counter);
    }
    return kernel_function(1);
}

long same_section(void) { asm volatile("call forty" ::: "r0"); return 0; }
"""


@needs_clang
@pytest.mark.parametrize(("target", "level"), [(BPFEL, "2"), (BPFEB, "2"), (BPFEL, "0")])
def test_object_is_clang_s(target, level, tmp_path):
    flags = ["-target", target.triple, "-g", f"-O{level}", "-mcpu=v3"]
    if level == "0":
        # With a relocation, the code differs from that of clang, which does not load.
        flags.append("-Dpreserve_access_index=")
    source = tmp_path / "program.c"
    source.write_text(PROGRAM)
    unit = cfront.compile(source, flags=[*flags, "-fno-verifier-rules"])
    theirs = clang_backend(unit.ir, *flags)
    assert contents(unit.object, debug_info=False) == contents(theirs, debug_info=False)
    assert line_records(unit.object) == line_records(theirs)


@needs("llvm-mc-22")
def test_listing_assembles_to_the_object():
    unit = cfront.compile(PROGRAM)
    command = ["llvm-mc-22", "-triple", "bpfel", "-mcpu=v4", "-filetype=obj"]
    assembled = output_of(*command, stdin=unit.assembly.encode())
    assert contents(assembled)["tc"] == contents(unit.object)["tc"]


@needs("llvm-strip-22", "bpftool")
def test_object_survives_strip_link_and_skeleton(tmp_path):
    source = PROGRAM.replace(".quad 1b", ".quad 1")  # libbpf's linker takes no pointer to code
    (tmp_path / "a.o").write_bytes(cfront.compile(source).object)
    output_of("llvm-strip-22", "-g", "a.o", cwd=tmp_path)
    output_of("bpftool", "gen", "object", "linked.o", "a.o", cwd=tmp_path)
    assert b"*operands;" in output_of("bpftool", "gen", "skeleton", "linked.o", cwd=tmp_path)


def test_program_runs_in_the_kernel(runner):
    source = PROGRAM[: PROGRAM.index('SEC("tc") int jumps')].replace(
        "struct packet *packet", "void"
    )
    source = source.replace("packet->length", "1").replace("packet->mark", "2")
    sum_of_clamps = 2 + 72 + 100
    expected = 2 * (3 + sum_of_clamps) + ((1 | 2) + 8) + 40
    assert runner.run(cfront.compile(source).object, "operands") == expected
