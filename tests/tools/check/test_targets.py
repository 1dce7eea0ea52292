import gzip
import io
import lzma
import sys
import tarfile

import pytest
from support.btf_builder import Builder
from support.kernel import UNPACKED_KERNEL
from support.tools import cfront_object, output_of

import cfront
from cfront.btf import types
from cfront.elf.errors import ElfError
from cfront.tools.check import check
from cfront.tools.subject import Subject


@pytest.fixture(scope="module")
def program():
    return cfront_object("""struct s { int a; } __attribute__((preserve_access_index));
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
    results = zip(
        report.targets,
        next(each for each in report.accesses if each.kind == "field").results,
        strict=True,
    )
    return {target.name: result.layout and result.layout.offset for target, result in results}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_of_every_format(program, tmp_path, jobs):
    (tmp_path / "deep").mkdir()
    (tmp_path / "README").write_text("not a target")
    (tmp_path / "raw").write_bytes(kernel_with("s", 4).data())
    (tmp_path / "elf").write_bytes(cfront_object("struct s { long x; int a; } s;"))
    (tmp_path / "deep/5.4.0-1.btf.tar.xz").write_bytes(archive(kernel_with("s", 12).data()))
    (tmp_path / "cut.btf").write_bytes(kernel_with("s").data()[:-3])
    calls = []
    report = check(program, tmp_path, jobs=jobs, progress=lambda *counts: calls.append(counts))
    assert offsets(report) == {"cut": None, "5.4.0-1": 12, "elf": 8, "raw": 4}
    assert calls == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert [target.ok for target in report.targets] == [False, True, True, True]
    assert report.targets[0].error == f"{tmp_path}/cut.btf: BTF is truncated"
    assert report.targets[1].version == "5.4"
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


def test_a_distributions_folders(program, tmp_path):
    """Modules find their kernel by its release, and what else lies there is passed over."""
    base = kernel_with("other")
    for release, offset in (("6.1.0-9-amd64", 4), ("6.12.3-amd64", 8)):
        files = {
            f"boot/vmlinuz-{release}": gzip.compress(base.data()),
            f"boot/initrd.img-{release}": gzip.compress(b"070701"),
            f"lib/modules/{release}/fs/a.ko.gz": gzip.compress(
                kernel_with("s", offset, base).data()
            ),
            f"lib/modules/{release}/vmlinux.inline": kernel_with("s", 40, base).data(),
            f"lib/modules/{release}/vdso.so": cfront.compile("int x;", flags=["-g0"]).object,
        }
        for name, data in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(data)
    (tmp_path / "boot/vmlinuz").symlink_to("vmlinuz-6.12.3-amd64")
    expected = {"vmlinuz-6.1.0-9-amd64": 4, "vmlinuz-6.12.3-amd64": 8}
    assert offsets(check(program, tmp_path)) == expected
    assert offsets(check(program, [tmp_path / "boot", tmp_path / "lib"])) == expected


@pytest.mark.parametrize(
    ("name", "banner", "version"),
    [
        ("a", "6.1.0-9-amd64 (gcc (Debian 12.2.0-14)) #1 SMP Debian 6.1.27-1 (2023)", "6.1.27"),
        (
            "a",
            "5.4.0-12-generic (gcc (Ubuntu 9.2.1) 9.2.1) #15 (Ubuntu 5.4.0-12.15 5.4.8)",
            "5.4.8",
        ),
        ("5.4.btf", "6.9.3 (gcc (Debian 12.2.0-14) 12.2.0) #1 SMP", "6.9.3"),
        ("5.4.0-42-generic.btf", "", "5.4"),
        ("vmlinux-6.6.0", "", "6.6.0"),
        ("5.10.102-99.473.amzn2.btf", "", "5.10.102"),
        ("custom", "", None),
    ],
)
def test_versions(name, banner, version, program, tmp_path):
    text = f"Linux version {banner}\n\0" if banner else ""
    (tmp_path / name).write_bytes(kernel_with("s").data() + text.encode())
    assert check(program, tmp_path / name).targets[0].version == version


def test_debians_images_and_modules(runner, old_runner):
    """They hold the BTF and the version of the running kernels."""
    program = cfront_object("""
        struct tun_struct { unsigned flags; } __attribute__((preserve_access_index));
        __attribute__((section("tc"))) int offset(void)
        { return __builtin_preserve_field_info(((struct tun_struct *)0)->flags, 0); }""")
    for guest in (runner, old_runner):
        release = guest.shell("uname -r").decode().strip()
        module = next(UNPACKED_KERNEL.glob(f"lib/modules/{release}/kernel/drivers/net/tun.ko*"))
        image = UNPACKED_KERNEL / "boot" / f"vmlinuz-{release}"
        report = check(program, [image, module])
        assert (
            next(each for each in report.accesses if each.kind == "field").results[0].status
            == "moved"
        )
        assert f"Debian {report.targets[0].version}-" in guest.shell("uname -v").decode()
        assert Subject.open(image).elf.section_data(".BTF") == guest.shell(
            "cat /sys/kernel/btf/vmlinux"
        )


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
    assert [
        problem.message for problem in check(cfront_object(source), tmp_path, libbpf="1.5").problems
    ] == [
        "there is no function 'vfs_reed' to attach to; the nearest is 'vfs_read'",
        "there is no function 'vmlinux:veth_xmit' to attach to",
        "there is no LSM hook 'vfs_read' to attach to",
        "there is no tracepoint 'sched_swatch' to attach to; the nearest is 'sched_switch'",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: archive(kernel_with("s").data())[:60], "damaged archive"),
        (lambda: lzma.compress(b"no tar"), "nor a whole Linux kernel"),
        (lambda: archive(b"text"), "holds 0 BTF files"),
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


def test_jobs_in_a_script_without_a_main_guard(program, tmp_path):
    """Python 3.14 starts processes through a fork server, which would run the script again."""
    (tmp_path / "program.o").write_bytes(program)
    (tmp_path / "kernel").write_bytes(kernel_with("s").data())
    (tmp_path / "script.py").write_text(
        "import cfront, multiprocessing\n"
        "multiprocessing.set_start_method('forkserver', force=True)\n"
        "print(cfront.check('program.o', ['kernel'] * 4, jobs=2).ok)\n"
    )
    assert output_of(sys.executable, "script.py", cwd=tmp_path) == b"True\n"
