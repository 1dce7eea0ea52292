"""--kernel-btf gives what the header that bpftool writes would give."""

import lzma

import pytest
from support.tools import ROOT, cfront_object, needs, needs_libbpf, output_of

import cfront
from cfront.elf.file import ElfFile

TYPES = """
typedef unsigned int u32;
enum state { IDLE, BUSY = 5 };
struct far;
struct task { u32 pid; struct task *parent; struct far *far; enum state state; char flag : 3; } t;
"""
PROGRAM = '#include "vmlinux.h"\nint f(struct task *t) { return t->parent->pid + BUSY; }'


def contents(data):
    """All but line info, which names the header."""
    elf = ElfFile(data)
    code = {each.name: elf.data(each) for each in elf.sections if each.executable}
    return code, [symbol.name for symbol in elf.symbols]


@pytest.fixture
def flag(project):
    (project.folder / "kernel.o").write_bytes(cfront_object(TYPES))
    return "--kernel-btf=kernel.o"


def types_of(project, data):
    (project.folder / "out.o").write_bytes(data)
    return output_of("bpftool", "btf", "dump", "file", "out.o")


@needs("bpftool")
def test_it_equals_the_generated_header(project, flag):
    code, served, errors = project.agreed(PROGRAM, "-c", flag)
    assert (code, errors) == (0, "")
    header = output_of("bpftool", "btf", "dump", "file", "kernel.o", "format", "c")
    (project.folder / "vmlinux.h").write_bytes(header)
    generated = project.compile(PROGRAM, "-c")[1]
    assert contents(served) == contents(generated)
    assert types_of(project, served) == types_of(project, generated)
    accesses = cfront.compile(PROGRAM, flags=[flag]).accesses
    assert [access.access for access in accesses] == ["0:1", "0:0"]


# Not inode_times: bpftool 7.1 widens a one-byte enum in `struct inode`, and so moves what follows.
@needs_libbpf
@pytest.mark.parametrize("name", ["exec_trace.bpf.c", "xdp_port_filter.bpf.c"])
def test_samples_against_a_real_kernel(project, name, kernel_btf, vmlinux_dir):
    sample = ROOT / "samples" / name
    flags = ["-c", "-D__TARGET_ARCH_x86", f"-I{sample.parent}"]
    code, served, errors = project.compile(sample.read_text(), *flags, f"--kernel-btf={kernel_btf}")
    assert (code, errors) == (0, "")
    generated = project.compile(sample.read_text(), *flags, f"-I{vmlinux_dir}", "--no-cache")[1]
    assert contents(served) == contents(generated)
    assert types_of(project, served) == types_of(project, generated)


@pytest.mark.parametrize("first", ["vmlinux.h", "linux/if_ether.h"])
def test_a_uapi_header_may_repeat_a_type(project, kernel_btf, first):
    source = f"#include <{first}>\n#include <linux/if_ether.h>\n#include <vmlinux.h>\n"
    source += '_Static_assert(sizeof(__kernel_size_t) == 8, "as in the kernel");\n'
    source += (
        "int f(struct ethhdr *e, struct iphdr *ip) { return e->h_proto + ip->ttl + ETH_P_IP; }"
    )
    assert project.agreed(source, "-c", f"--kernel-btf={kernel_btf}")[::2] == (0, "")


@pytest.mark.parametrize("clash", ["struct task { long pid; };", "enum { BUSY = 6 };"])
def test_a_different_definition_is_refused(project, flag, clash):
    assert "redefinition" in project.compile(f'#include "vmlinux.h"\n{clash}', flag)[2]


def test_btf_may_be_packed_with_xz(project, flag):
    packed = project.folder / "kernel.xz"
    packed.write_bytes(lzma.compress((project.folder / "kernel.o").read_bytes()))
    ir = cfront.compile(PROGRAM, flags=[f"--kernel-btf={packed}"]).ir
    assert ir == cfront.compile(PROGRAM, flags=[flag]).ir


def test_a_macro_can_rename_a_type(project, flag):
    source = '#define task task___kernel\n#include "vmlinux.h"\n#undef task\n'
    source += "struct task { char own; }; int sizes[] = {sizeof(struct task), sizeof(struct task___kernel)};"  # fmt: skip # noqa: E501
    assert b"[i32 1, i32 32]" in project.agreed(source, flag)[1]


def test_preprocessing_shows_the_whole_header(project, flag):
    assert b"struct task *parent;" in project.compile(PROGRAM, "-c", "-E", flag)[1]


@pytest.mark.parametrize("path", ["absent", "main.c"])
def test_a_file_that_is_not_btf(project, path):
    code, _, errors = project.compile(PROGRAM, f"--kernel-btf={path}")
    assert code == 1
    assert f"cannot use --kernel-btf: {path}" in errors
