"""Find the kernels that paths name, with their modules, and load them."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

from cfront.basic.paths import real_path
from cfront.btf.core import Kernel
from cfront.btf.reader import Btf, is_btf, is_split
from cfront.elf import contents
from cfront.elf.contents import read_bytes
from cfront.elf.errors import ElfError
from cfront.tools.check import versions
from cfront.tools.check.target_kernel import Release, TargetKernel
from cfront.tools.output import short_names
from cfront.tools.subject import Subject

RUNNING_KERNEL: Final = Path("/sys/kernel/btf")

_PACKED: Final = r"(\.(gz|xz|zst|lz4|bz2|lzma|lzo))?$"
_MODULE_SUFFIX: Final = re.compile(r"\.ko" + _PACKED)
_BTF_SUFFIX: Final = re.compile(r"\.btf(\.tar)?" + _PACKED)
_KERNEL_PREFIX: Final = re.compile(r"(vmlinu[xz]|Image)\b-?")
# New kernels describe their inlined calls in split BTF of this name, which libbpf does not search.
_INLINE_SUFFIX: Final = ".inline"


class TargetFiles:
    """A kernel's file and its modules'. Those met in a folder are read only if they are needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = ""
        self.named_modules: list[Path] = []
        self.found_modules: list[Path] = []

    @property
    def release(self) -> str:
        """What `uname -r` would say, if the file is named after it."""
        return _BTF_SUFFIX.sub("", _KERNEL_PREFIX.sub("", self.path.name, count=1))

    @property
    def config(self) -> Path:
        """Where distributions put the kernel's configuration."""
        return self.path.with_name(f"config-{self.release}".removesuffix("-"))


def find_targets(paths: Iterable[str | os.PathLike[str]]) -> list[TargetFiles]:
    """The kernels in order, each with the modules that belong to it."""
    targets: list[TargetFiles] = []
    for path in map(Path, paths):
        if path.is_dir():
            _add_folder(path, targets)
        elif path.name.endswith(_INLINE_SUFFIX):
            continue
        elif _is_module(path):
            _last_kernel(targets, path).named_modules.append(path)
        else:
            targets.append(TargetFiles(path))
    names = short_names([each.path for each in targets], _BTF_SUFFIX)
    for target, name in zip(targets, names, strict=True):
        target.name = name
    return targets


def _add_folder(folder: Path, targets: list[TargetFiles]) -> None:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and _may_hold_btf(path)]
    if not files:
        raise ElfError(str(folder), "no BTF file in this folder")
    modules = [path for path in files if _is_module(path)]
    others = sorted(set(files) - set(modules))
    # /boot/vmlinuz is often a link to one of the kernels beside it.
    originals = {real_path(str(path)) for path in others if not path.is_symlink()}
    kernels = [
        TargetFiles(path)
        for path in others
        if not (path.is_symlink() and real_path(str(path)) in originals)
    ]
    for module in modules:
        owner = _owner_of(module, kernels, targets) or _last_kernel(targets, module)
        owner.found_modules.append(module)
    targets += kernels


def _owner_of(
    module: Path, in_folder: list[TargetFiles], earlier: list[TargetFiles]
) -> TargetFiles | None:
    """The closest kernel beside or above a module, else the one whose release names its folder."""
    around = [kernel for kernel in in_folder if kernel.path.parent in module.parents]
    depth = max((len(kernel.path.parts) for kernel in around), default=0)
    closest = [kernel for kernel in around if len(kernel.path.parts) == depth]
    if len(closest) == 1:
        return closest[0]
    for kernel in closest or [*in_folder, *reversed(earlier)]:
        if kernel.release in module.parent.parts:
            return kernel
    if closest:
        raise ElfError(str(module), "several kernels could be this module's base")
    return None


def _last_kernel(targets: list[TargetFiles], module: Path) -> TargetFiles:
    if not targets:
        if module.parent != RUNNING_KERNEL:
            raise ElfError(str(module), "a module's BTF needs its kernel's BTF named before it")
        targets.append(TargetFiles(RUNNING_KERNEL / "vmlinux"))
    return targets[-1]


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(contents.START_BYTES)
    except OSError:  # loading it will say so
        return b""


def _may_hold_btf(path: Path) -> bool:
    """Whether a file in a folder is meant as a kernel or a module, even if it is damaged."""
    if _BTF_SUFFIX.search(path.name) or _MODULE_SUFFIX.search(path.name):
        return True
    if path.name.endswith(_INLINE_SUFFIX):
        return False
    start = _start_of(path)
    if is_btf(start) or contents.is_kernel_image(start):
        return True
    is_elf = start.startswith(contents.ELF_MAGIC)
    if _KERNEL_PREFIX.match(path.name):
        return is_elf or contents.is_compressed(start) or start.startswith(contents.EFI_MAGIC)
    return is_elf and not _lacks_btf(path)


def _lacks_btf(elf: Path) -> bool:
    """True for the vDSO and the tools that lie among a distribution's modules."""
    try:
        return Subject(read_bytes(elf), str(elf)).required_elf().section(".BTF") is None
    except ElfError:  # loading it will say so
        return False


def _is_module(path: Path) -> bool:
    if _MODULE_SUFFIX.search(path.name):
        return True
    return path.is_file() and is_btf(_start_of(path)) and is_split(read_bytes(path))


def load(files: TargetFiles, libbpf: Release | None = None) -> TargetKernel:
    """Raises ElfError or BtfError, as may any later use of the kernel."""
    data, image = contents.read_with_image(files.path)
    base = Subject(data, str(files.path))
    btf = base.required_btf()
    named = [
        Subject(read_bytes(path), str(path), base).required_btf() for path in files.named_modules
    ]

    def modules() -> Iterator[Btf]:
        yield from named
        for path in files.found_modules:
            module = Subject(read_bytes(path), str(path), base).btf
            if module is not None:
                yield module

    if files.path.parent == RUNNING_KERNEL:
        version = versions.of_running_kernel()
        configs = [Path(f"/boot/config-{os.uname().release}"), Path("/proc/config.gz")]
    else:
        version = versions.of_file(files.path.name, image)
        configs = [files.config]
    config = next((_read_config(path) for path in configs if path.is_file()), None)
    return TargetKernel(Kernel(btf, modules()), version, config, libbpf)


def _read_config(path: Path) -> dict[str, str] | None:
    """The options that a kernel's configuration sets, or None if it is none or cannot be read."""
    import gzip

    try:
        data = path.read_bytes()
        text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode(errors="replace")
    except OSError:
        return None
    return dict(re.findall(r"^(CONFIG_\w+)=([^\r\n]*)", text, re.MULTILINE)) or None
