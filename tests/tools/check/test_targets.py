import io
import lzma
import tarfile

import pytest
from support.btf_builder import Builder
from support.tools import clang_object, needs_clang

from cfront.btf import types
from cfront.btf.reader import MAX_BTF_BYTES
from cfront.elf.errors import ElfError
from cfront.tools.check import check

pytestmark = needs_clang


@pytest.fixture(scope="module")
def program():
    return clang_object("""struct s { int a; } __attribute__((preserve_access_index));
        __attribute__((section("tc"))) int read(struct s *s) { return s->a; }""")


def kernel_with(name, offset=0, base=None):
    builder = Builder(base=base)
    builder.struct(name, offset + 4, ("a", builder.integer(), 8 * offset))
    return builder


def archive(*contents):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz", preset=0) as tar:
        for number, data in enumerate(contents):
            member = tarfile.TarInfo(f"{number}.btf")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def offsets(report):
    results = zip(report.targets, report.accesses[0].results, strict=True)
    return {target.name: result.layout and result.layout.offset for target, result in results}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_of_every_format(program, tmp_path, jobs):
    (tmp_path / "deep").mkdir()
    (tmp_path / "README").write_text("not a target")
    (tmp_path / "raw").write_bytes(kernel_with("s", 4).data())
    (tmp_path / "elf").write_bytes(clang_object("struct s { long x; int a; } s;"))
    (tmp_path / "deep/5.4.0-1.btf.tar.xz").write_bytes(archive(kernel_with("s", 12).data()))
    (tmp_path / "cut.btf").write_bytes(kernel_with("s").data()[:-3])
    calls = []
    report = check(program, tmp_path, jobs=jobs, progress=lambda *counts: calls.append(counts))
    assert offsets(report) == {"cut": None, "5.4.0-1": 12, "elf": 8, "raw": 4}
    assert calls == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert [target.ok for target in report.targets] == [False, True, True, True]
    assert report.targets[0].error == f"{tmp_path}/cut.btf: BTF is truncated"
    assert report.targets[1].version == "5.4.0"
    assert not report.ok


def test_modules_go_on_their_kernel(program, tmp_path):
    base = kernel_with("other")
    for name, offset in (("one", 4), ("two", 8)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "vmlinux").write_bytes(base.data())
        (tmp_path / name / "module").write_bytes(kernel_with("s", offset, base).data())
    assert offsets(check(program, tmp_path)) == {"one/vmlinux": 4, "two/vmlinux": 8}
    named = [tmp_path / "one/vmlinux", tmp_path / "two/vmlinux", tmp_path / "one/module"]
    assert offsets(check(program, named)) == {"one/vmlinux": None, "two/vmlinux": 4}
    with pytest.raises(ElfError, match="needs its kernel's BTF named before it"):
        check(program, named[::-1])


def test_attach_targets(tmp_path):
    base = Builder()
    prototype = base.add(types.FUNC_PROTO)
    for name in ("vfs_read", "bpf_lsm_file_open"):
        base.add(types.FUNC, name, prototype)
    base.add(types.TYPEDEF, "btf_trace_sched_switch", prototype)
    module = Builder(base=base)
    module.add(types.FUNC, "veth_xmit", prototype)
    (tmp_path / "vmlinux").write_bytes(base.data())
    (tmp_path / "veth").write_bytes(module.data())
    good = ["fentry/vfs_read", "fexit.s/veth_xmit", "fentry/veth:veth_xmit", "lsm/file_open"]
    good += ["tp_btf/sched_switch", "fentry", "kprobe/anything"]
    bad = ["fexit/vfs_reed", "fentry/vmlinux:veth_xmit", "lsm.s/vfs_read", "tp_btf/sched_swatch"]
    source = "".join(
        f'__attribute__((section("{section}"))) int p{number}(void) {{ return 0; }}\n'
        for number, section in enumerate(good + bad)
    )
    assert [problem.message for problem in check(clang_object(source), tmp_path).problems] == [
        "there is no function 'vfs_reed' to attach to; the nearest is 'vfs_read'",
        "there is no function 'vmlinux:veth_xmit' to attach to",
        "there is no LSM hook 'vfs_read' to attach to",
        "there is no tracepoint 'sched_swatch' to attach to; the nearest is 'sched_switch'",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: archive(kernel_with("s").data())[:60], "damaged archive"),
        (lambda: lzma.compress(b"no tar"), "damaged archive"),
        (lambda: archive(b"text"), "holds 0 BTF files"),
        (lambda: lzma.compress(bytes(MAX_BTF_BYTES + 1), preset=0), "limit of 64 MiB"),
        (lambda: b"text", "not an ELF or BTF file"),
    ],
)
def test_bad_archives(program, tmp_path, content, message):
    path = tmp_path / "bad.btf.tar.xz"
    path.write_bytes(content())
    error = check(program, path).targets[0].error
    assert error.startswith(f"{path}: ") and message in error


def test_an_empty_folder_is_no_success(program, tmp_path):
    with pytest.raises(ElfError, match="no BTF file"):
        check(program, tmp_path)
