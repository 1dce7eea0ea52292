"""Where headers are looked for. Every look-up and every read of a file goes through here."""

from __future__ import annotations

import os
import sys
from io import BufferedReader
from typing import Final

import cfront
from cfront.basic.options import Options
from cfront.basic.paths import absolute_path
from cfront.basic.source import encode
from cfront.lex import limits

OWN_HEADERS: Final = os.path.join(os.path.dirname(cfront.__file__), "include")
NOT_SEARCHED: Final = -1
# For BPF, x86's glibc wants its 32-bit half. Where that is not installed, cfront has these two.
_GLIBC_STAND_INS: Final = ("gnu/stubs-32.h", "bits/wordsize.h")


class Folder:
    def __init__(self, path: str, system: bool, quoted_only: bool = False) -> None:
        self.path: Final = path
        self.prefix: Final = os.path.join(path, "")
        self.system: Final = system
        self.quoted_only: Final = quoted_only


class Header:
    """A file that was found. `index` is its folder's place in the search list, or NOT_SEARCHED."""

    def __init__(self, path: str, system: bool, index: int, on_disk: bool = True) -> None:
        self.path: Final = path
        self.system: Final = system
        self.index: Final = index
        self.on_disk: Final = on_disk


class Question:
    """What an `#include`, or its kin, asks for."""

    def __init__(self, name: str, angled: bool, is_next: bool) -> None:
        self.name: Final = name
        self.angled: Final = angled
        self.is_next: Final = is_next


class HeaderSearch:
    def __init__(self, options: Options) -> None:
        self._options: Final = options
        self._folders: list[Folder] | None = None
        self.contents: Final[dict[str, bytes]] = {}  # a compile reads each file once
        self.found: Final[dict[tuple[str, bool, str | None, int], Header | None]] = {}

    def repeat(self, earlier: HeaderSearch) -> None:
        """Finds and reads what `earlier` did, whatever has happened to the files since."""
        self.found.update(earlier.found)
        self.contents.update(earlier.contents)

    @property
    def folders(self) -> list[Folder]:
        if self._folders is None:
            self._folders = _search_list(self._options)
        return self._folders

    def answer(self, question: Question, asker: str, asker_index: int) -> Header | None:
        """`asker` is the path of the file that asks, and `asker_index` its `Header.index`."""
        if question.is_next and asker_index != NOT_SEARCHED:
            return self.find(question.name, question.angled, None, asker_index + 1)
        beside = None if question.angled else os.path.dirname(asker)
        return self.find(question.name, question.angled, beside, 0)

    def find(self, name: str, angled: bool, beside: str | None, first: int) -> Header | None:
        """Looks in the folder `beside`, if given, and then in the search list from `first` on."""
        question = (name, angled, beside, first)
        if question not in self.found:
            self.found[question] = self._look_for(name, angled, beside, first)
        return self.found[question]

    def _look_for(self, name: str, angled: bool, beside: str | None, first: int) -> Header | None:
        if not first and self._options.headers:
            for key in (os.path.join(beside or "", name), name):
                key = os.path.normpath(key).replace(os.sep, "/")
                if key in self._options.headers:
                    return Header(key, False, NOT_SEARCHED, on_disk=False)
        if name in _GLIBC_STAND_INS and self._lacks_32_bit_glibc():
            return Header(os.path.join(OWN_HEADERS, "glibc64", name), True, NOT_SEARCHED)
        if not name.isascii():
            name = os.fsdecode(encode(name))  # the bytes as written name the file, in any locale
        is_absolute = os.path.isabs(name)
        if beside is not None or is_absolute:
            path = os.path.join(beside or os.curdir, name)
            if _is_file(path) or path == os.devnull:
                return Header(path, False, NOT_SEARCHED)
        folders = self.folders
        for index in range(first, len(folders)):
            folder = folders[index]
            path = name if is_absolute else folder.prefix + name
            if not (angled and folder.quoted_only) and _is_file(path):
                return Header(path, folder.system, index)
        return None

    def _lacks_32_bit_glibc(self) -> bool:
        def has(name: str) -> bool:
            return any(_is_file(folder.prefix + name) for folder in self.folders)

        is_bpf = self._options.target.is_bpf
        return is_bpf and has("gnu/stubs-64.h") and not has("gnu/stubs-32.h")

    def read(self, header: Header, most: int) -> bytes:
        """At most `most` bytes of the file. Raises OSError."""
        if not header.on_disk:
            return self._options.headers[header.path][:most]
        if header.path not in self.contents:
            self.contents[header.path] = read_source(header.path)
        data = self.contents[header.path]
        return data if len(data) <= most else data[:most]  # compiled, a whole slice is a copy


def _is_file(path: str) -> bool:
    """Most paths that are tried do not exist, and `access` tells so without an exception."""
    return "\0" not in path and os.access(path, os.F_OK) and os.path.isfile(path)


def read_source(path: str) -> bytes:
    """Stops one byte past the limit, which is enough for the file to be refused. Raises OSError."""
    with open(path, "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        data = file.read(min(size, limits.FILE_BYTES) + 1)
        if len(data) != size:  # it is a pipe, which has no size, or the read fell short
            data += BufferedReader(file).read(limits.FILE_BYTES + 1 - len(data))
        return data


def _search_list(options: Options) -> list[Folder]:
    system = options.system_paths + _standard_paths(options)
    # A folder keeps its first place, except that -I does not move a system folder forward.
    angled: dict[str, Folder] = {}
    system_keys = {absolute_path(path) for path in system}
    for path in options.include_paths:
        if absolute_path(path) not in system_keys:
            angled.setdefault(absolute_path(path), Folder(path, False))
    for path in system + _host_paths(options):
        angled.setdefault(absolute_path(path), Folder(path, True))
    return [Folder(path, False, True) for path in options.quote_paths] + list(angled.values())


def _standard_paths(options: Options) -> list[str]:
    """The default folders in clang's order, and those of `-idirafter`."""
    own = [OWN_HEADERS] if options.standard_includes and options.own_includes else []
    if not (options.standard_includes and options.system_includes):
        return own + options.after_paths
    root = options.sysroot + "/usr"
    local, shared = f"{root}/local/include", f"{root}/include"
    if not options.target.is_bpf:
        return [*own, local, f"{shared}/x86_64-linux-gnu", shared, *options.after_paths]
    return [local, *own, shared, *options.after_paths]


def _host_paths(options: Options) -> list[str]:
    """Debian keeps <asm/types.h> in the host's own folder. clang does not look there for BPF."""
    host: str = vars(sys.implementation).get("_multiarch", "")
    wanted = options.target.is_bpf and options.standard_includes and options.system_includes
    return [f"{options.sysroot}/usr/include/{host}"] if host and wanted else []
