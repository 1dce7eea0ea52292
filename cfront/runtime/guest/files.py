"""What a guest borrows from this machine: programs, their libraries and Python's modules."""

import marshal
import os
import re
import stat
import struct
import subprocess
import sys
from collections.abc import Iterator
from importlib.machinery import EXTENSION_SUFFIXES, SourceFileLoader, SourcelessFileLoader
from importlib.util import MAGIC_NUMBER
from pathlib import Path, PurePosixPath

import cfront
from cfront.runtime.errors import GuestError

# By path in the guest: a file's bytes, or as text the target of a symbolic link.
Files = dict[str, bytes | str]

LIBRARIES = "/lib"
MODULES = "/lib/python"
PYTHON = "/bin/python"

_LIST_MODULES = """
import marshal, sys
sys.path[:] = sys.argv[2:]
for name in sys.argv[1].split():
    __import__(name)
names = [name for name, module in sys.modules.items() if hasattr(module, "__file__")]
from importlib.machinery import PathFinder  # mypyc gives some modules a wrong __file__
files = {}
for name in names:
    parent = sys.modules.get(name.rpartition(".")[0])
    if spec := PathFinder.find_spec(name, parent and getattr(parent, "__path__", [])):
        files[name] = spec.origin
sys.stdout.buffer.write(marshal.dumps(files))
"""
_LDD_LINE = re.compile(r"^\t(?:(.+) => )?(/.*) \(0x\w+\)$", re.M)
_FOLDERS = ("/dev", "/proc", "/sys", "/tmp")


def libraries_of(*programs: str) -> Files:
    """The shared libraries that programs need, each at its own path and linked from LIBRARIES."""
    listing = subprocess.run(["ldd", *programs], capture_output=True).stdout
    files: Files = {}
    for name, found in _LDD_LINE.findall(os.fsdecode(listing)):
        path = os.path.normpath(found)
        files.setdefault(f"{LIBRARIES}/{os.path.basename(name or path)}", path)
        files[path] = Path(found).read_bytes()
    return files


def python_with(*modules: str) -> Files:
    """This interpreter, as PYTHON, with all that it loads to import the modules."""
    search = [str(Path(cfront.__file__).parents[1]), *sys.path]
    command = [sys.executable, "-S", "-Xutf8", "-c", _LIST_MODULES, " ".join(modules), *search]
    listed = subprocess.run(command, capture_output=True)
    if listed.returncode:
        raise GuestError(f"cannot list the modules of {sys.executable}:\n{listed.stderr.decode()}")
    executable = os.path.realpath(sys.executable)
    files: Files = {PYTHON: executable, executable: Path(executable).read_bytes()}
    binaries = [executable]
    for name, path in marshal.loads(listed.stdout).items():
        is_package = os.path.basename(path).startswith("__init__.")
        stem = f"{MODULES}/{name.replace('.', '/')}{'/__init__' * is_package}"
        if path.endswith(tuple(EXTENSION_SUFFIXES)):
            files[f"{stem}.so"] = Path(path).read_bytes()
            binaries.append(path)
        else:  # as bytecode, since compiling is slow under emulation
            loader = SourcelessFileLoader if path.endswith(".pyc") else SourceFileLoader
            code = loader(name, path).get_code(name)
            files[f"{stem}.pyc"] = MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
    files |= libraries_of(*binaries)
    return {path: _without_debug_info(content) for path, content in files.items()}


def _without_debug_info(content: bytes | str) -> bytes | str:
    """Cuts a large ELF file after its last segment. That is three quarters of some libpythons."""
    if isinstance(content, str) or not content.startswith(b"\x7fELF"):
        return content
    table, size, count = struct.unpack_from("<32xQ14xHH", content)
    ends = [sum(struct.unpack_from("<8xQ16xQ", content, table + n * size)) for n in range(count)]
    # A file that is mostly code keeps its symbols, which uprobes need.
    return content[: max(ends)] if 2 * max(ends) < len(content) else content


def initramfs(files: Files) -> Iterator[bytes]:
    """The parts of a cpio archive, in the "newc" format that the kernel unpacks."""
    parents = {str(parent) for path in files for parent in PurePosixPath(path).parents[:-1]}
    for folder in sorted(parents.union(_FOLDERS)):
        yield from _entry(folder, stat.S_IFDIR, b"")
    for path, content in files.items():
        if isinstance(content, str):
            yield from _entry(path, stat.S_IFLNK, os.fsencode(content))
        else:
            yield from _entry(path, stat.S_IFREG, content)
    yield from _entry("TRAILER!!!", 0, b"")


def _entry(path: str, kind: int, data: bytes) -> Iterator[bytes]:
    name = os.fsencode(path.lstrip("/")) + b"\0"
    fields = (0, kind | 0o755, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name), 0)
    for part in (b"070701" + b"%08x" * len(fields) % fields + name, data):
        yield part
        yield bytes(-len(part) % 4)
