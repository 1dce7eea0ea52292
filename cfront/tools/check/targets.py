"""Find the kernels that paths name, and load them: raw BTF, ELF, xz archives, folders, modules."""

import os
import platform
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

from cfront.btf.core import Kernel
from cfront.btf.reader import Btf, is_btf, is_split
from cfront.elf.errors import ElfError
from cfront.elf.file import is_elf_or_btf, read_bytes
from cfront.tools.subject import Subject

RUNNING_KERNEL: Final = Path("/sys/kernel/btf")

_MODULE_SUFFIXES: Final = (".ko", ".ko.xz")
_BTF_SUFFIXES: Final = (".btf.tar.xz", ".btf.xz", ".btf")
_RELEASE: Final = r"([3-9])\.(\d{1,3})(?!\d)(?:\.(\d+))?"

Version = tuple[int, int, int]


@dataclass
class TargetFiles:
    """A kernel's file and its modules'. Those met in a folder are read only if they are needed."""

    path: Path
    name: str = ""
    named_modules: list[Path] = field(default_factory=list)
    found_modules: list[Path] = field(default_factory=list)


def find_targets(paths: Iterable[str | os.PathLike[str]]) -> list[TargetFiles]:
    """A module belongs to the kernel in its own or an enclosing folder, else to the one before."""
    targets: list[TargetFiles] = []
    for path in map(Path, paths):
        if path.is_dir():
            _add_folder(path, targets)
        elif _is_module(path):
            _last_kernel(targets, path).named_modules.append(path)
        else:
            targets.append(TargetFiles(path))
    _name(targets)
    return targets


def _add_folder(folder: Path, targets: list[TargetFiles]) -> None:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and _may_hold_btf(path)]
    if not files:
        raise ElfError(str(folder), "no BTF file in this folder")
    modules = [path for path in files if _is_module(path)]
    kernels = [TargetFiles(path) for path in sorted(set(files) - set(modules))]
    for module in modules:
        around = [kernel for kernel in kernels if kernel.path.parent in module.parents]
        depth = max((len(kernel.path.parts) for kernel in around), default=0)
        closest = [kernel for kernel in around if len(kernel.path.parts) == depth]
        if len(closest) > 1:
            raise ElfError(str(module), "several kernels could be this module's base")
        (closest[0] if closest else _last_kernel(targets, module)).found_modules.append(module)
    targets += kernels


def _last_kernel(targets: list[TargetFiles], module: Path) -> TargetFiles:
    if not targets:
        if module.parent != RUNNING_KERNEL:
            raise ElfError(str(module), "a module's BTF needs its kernel's BTF named before it")
        targets.append(TargetFiles(RUNNING_KERNEL / "vmlinux"))
    return targets[-1]


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(4)
    except OSError:  # loading it will say so
        return b""


def _may_hold_btf(path: Path) -> bool:
    if path.name.endswith(_BTF_SUFFIXES + _MODULE_SUFFIXES):
        return True
    return is_elf_or_btf(_start_of(path))


def _is_module(path: Path) -> bool:
    if path.name.endswith(_MODULE_SUFFIXES):
        return True
    return path.is_file() and is_btf(_start_of(path)) and is_split(read_bytes(path))


def _name(targets: list[TargetFiles]) -> None:
    """Name each target by as many of its path's last parts as tell them all apart."""
    distinct = len({target.path for target in targets})
    for count in range(1, max((len(target.path.parts) for target in targets), default=0) + 1):
        for target in targets:
            target.name = "/".join(target.path.parts[-count:])
            for suffix in _BTF_SUFFIXES:
                target.name = target.name.removesuffix(suffix)
        if len({target.name for target in targets}) == distinct:
            return
    for target in targets:
        target.name = str(target.path)


def load(files: TargetFiles) -> tuple[Kernel, Version | None]:
    """Raises ElfError or BtfError, as may any later use of the kernel."""
    data = read_bytes(files.path)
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

    return Kernel(btf, modules()), _version(files.path, data)


def _version(path: Path, data: bytes) -> Version | None:
    """BTF does not record it, but a kernel image's banner and most file names do."""
    if path.parent == RUNNING_KERNEL:
        name = platform.release()
    else:
        banner = re.search(rb"Linux version (\d[\d.]*)", data)
        name = banner[1].decode() if banner else path.name
    match = re.match(r"(?:(?:vm)?linu[xz]-)?" + _RELEASE, name)
    return None if match is None else (int(match[1]), int(match[2]), int(match[3] or 0))
