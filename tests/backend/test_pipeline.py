"""The same IR gives the same object as clang makes of it, every time."""

import pytest
from support.backend import RETURNS_SEVEN, build, clang_backend, clang_ir, contents, run_backend
from support.tools import needs_clang

import cfront
from cfront.basic.target import BPFEB, X86_64
from cfront.btf.reader import Btf
from cfront.elf.file import ElfFile

LOOPS = """
struct task { int pid; char name[16]; } __attribute__((preserve_access_index));
static long (*const emit)(void *, long) = (void *)6;
static int mix(int a, int b) { return a * 31 + b; }
__attribute__((section("tc"))) int hash(struct task *task, int *values, int count) {
    int sum = task->pid;
    for (int i = 0; i < 12; i++) sum = mix(sum, values[i]);
    for (int i = 0; i < count; i++) sum += emit(values, i);
    return sum;
}
"""
NAMES = [f"record{number}" for number in range(60)]
POINTER_MEMBERS = f"""
#define user __attribute__((btf_type_tag("user")))
#define rcu __attribute__((btf_type_tag("rcu")))
{"".join(f"struct {name} {{ int x; }};" for name in NAMES)}
struct holder {{
    {"".join(f"struct {name} *{name}; struct {name} user rcu *p{name};" for name in NAMES[:30])}
    {"".join(f"const struct {name} *q{name};" for name in NAMES[30:])}
}};
int first(struct holder *holder, struct record1 *known) {{ return holder->record0 != 0; }}
"""


@needs_clang
@pytest.mark.parametrize(
    ("level", "cpu"), [("0", "v3"), ("1", "v1"), ("2", "v2"), ("2", "v3"), ("3", "v4"), ("s", "v3")]
)
def test_object_is_clang_s(level, cpu):
    flags = ["-target", "bpf", "-g", f"-O{level}", f"-mcpu={cpu}"]
    # At -O0, clang's relocations do not load, and cfront's are different for that reason.
    source = LOOPS.replace("preserve_access_index", "") if level == "0" else LOOPS
    ir = clang_ir(source, *flags)
    ours = build(ir, optimization=level, cpu=cpu)
    assert contents(ours) == contents(clang_backend(ir, *flags))


@needs_clang
def test_big_endian_without_unrolling():
    flags = ["-target", "bpfeb", "-g", "-O2", "-fno-unroll-loops"]
    ir = clang_ir(LOOPS, *flags).replace("llvm.loop.unroll.disable", "unused")
    ours = build(ir, target=BPFEB, unroll_loops=False)
    assert contents(ours) == contents(clang_backend(ir, *flags))
    assert ours != build(ir, target=BPFEB)


@needs_clang
def test_x86_is_vectorised_and_keeps_its_assembly():
    source = 'void add(int *a) { asm("pause"); for (int i = 0; i < 999; i++) a[i] += i; }'
    ir = clang_ir(source, "-target", X86_64.triple, "-O2")
    assert b"<4 x i32>" in build(ir, "ir", target=X86_64, optimization="2")
    assert b"paddd" in build(ir.replace("pause", ""), "assembly", target=X86_64, optimization="2")


def test_passes_can_be_switched_off():
    ir = "define i32 @f() {\n  %sum = add i32 3, 4\n  ret i32 %sum\n}\n"
    assert b"ret i32 7" in build(ir, "ir")
    assert b"add i32 3, 4" in build(ir, "ir", disable_llvm_passes=True)


def test_records_behind_members_pointers_are_only_declared():
    only = cfront.compile(POINTER_MEMBERS).object
    btf = Btf(ElfFile(only).section_data(".BTF"))

    def chain(type_id):
        found = btf[type_id]
        if found.name.startswith("record"):
            return [found.name]
        return [found.name, *chain(found.type)]

    holder = btf[btf.find("holder")[0]]
    assert len(holder.members) == 90
    for member in holder.members:
        prefix, _, number = member.name.partition("record")
        wrappers = {"": [""], "p": ["", "rcu", "user"], "q": ["", ""]}[prefix]
        assert chain(member.type) == [*wrappers, f"record{number}"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-nonsense"], "unknown argument '-mllvm -nonsense'"),
        (["-bpf-stack-sise=9"], "did you mean '-mllvm -bpf-stack-size'?"),
        (["-bpf-stack-size", "large"], "invalid value for '-mllvm -bpf-stack-size'"),
    ],
)
def test_bad_llvm_option_is_an_error(arguments, message):
    result, [error] = run_backend(RETURNS_SEVEN, llvm_arguments=arguments)
    assert result is None
    assert message in error.message
