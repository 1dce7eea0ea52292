"""The `DIFile` nodes, and where a location lies in one."""

from __future__ import annotations

import os
from typing import Final

from cfront.basic.options import Options, remapped
from cfront.basic.paths import absolute_path, working_directory
from cfront.basic.source import NOWHERE, SourceFile, Sources
from cfront.ir.debug import DebugFile
from cfront.ir.metadata import Metadata
from cfront.ir.values import quote

_BYTE_ORDER_MARK: Final = b"\xef\xbb\xbf"
_LAST_COLUMN: Final = 0xFFFF
# A line record in `.BTF.ext` has ten bits for the column; LLVM lets more spill into the line.
_LAST_BTF_COLUMN: Final = 0x3FF


class Place:
    """`file` is a reference to a `DIFile`. Line and column are 0 where they are not known."""

    def __init__(self, file: str, line: int, column: int) -> None:
        self.file: Final = file
        self.line: Final = line
        self.column: Final = column

    @property
    def file_and_line(self) -> str:
        return f", file: {self.file}, line: {self.line}" if self.line else f", file: {self.file}"

    @property
    def column_field(self) -> str:
        return f", column: {self.column}" if self.column else ""


class Files:
    def __init__(
        self, metadata: Metadata, sources: Sources, options: Options, for_object: bool, pruned: bool
    ) -> None:
        self._metadata: Final = metadata
        self._sources: Final = sources
        self._prefix_map: Final = options.debug_prefix_map
        self._for_object: Final = for_object
        self._pruned: Final = pruned
        self._last_column: Final = _LAST_BTF_COLUMN if options.target.is_bpf else _LAST_COLUMN
        self._directory: Final = self._remap(options.compilation_directory or working_directory())
        self._moved: Final = options.compilation_directory not in (None, "", ".")
        self._nodes: Final[dict[str, str]] = {}
        self.described: Final[dict[str, DebugFile]] = {}  # by node

    def place(self, loc: int) -> Place:
        """Code from a macro stands where the macro was used."""
        offset = self._sources.outermost(loc)
        file = self._sources.spelling_file(offset)
        if loc == NOWHERE:
            return Place(self._node(file, file.name), 0, 0)
        position = file.position(offset - file.base)
        column = position.column if position.column <= self._last_column else 0
        return Place(self._node(file, position.file), position.line, column)

    def main_file(self, loc: int) -> str:
        """The compile unit names its file as the command line did."""
        file = self._sources.file(loc)
        return self._make(file, file.name, self._remap(file.name), self._directory)

    def _node(self, file: SourceFile, name: str) -> str:
        node = self._nodes.get(name)
        if node is None:
            path, directory = self._split(name)
            node = self._nodes[name] = self._make(file, name, path, directory)
        return node

    def _make(self, file: SourceFile, name: str, path: str, directory: str) -> str:
        text = f"!DIFile(filename: {quote(path)}, directory: {quote(directory)}"
        is_read = name == file.name  # otherwise `#line` chose the name, and the text is unknown
        if self._pruned:  # cfront adds the text to line records, so LLVM must not read any
            text += ', source: ""'
        elif is_read and not self._for_object:
            text += f', checksumkind: CSK_MD5, checksum: "{_checksum(file.data)}"'
        node = self._metadata.node(text + ")")
        if is_read and not self._pruned and self._llvm_cannot_read(file):
            self._metadata.sources[node] = file.text
        data = file.data.removeprefix(_BYTE_ORDER_MARK) if is_read else None
        if node not in self.described:
            self.described[node] = DebugFile(path, directory, data)
        return node

    def _llvm_cannot_read(self, file: SourceFile) -> bool:
        """LLVM opens each file itself, to copy the text of its lines into BTF."""
        path = absolute_path(file.name)
        renamed = self._moved or self._remap(path) != path or self._remap(file.name) != file.name
        return not file.on_disk or renamed or file.data.startswith(_BYTE_ORDER_MARK)

    def _split(self, name: str) -> tuple[str, str]:
        """Gives (path, directory), moving into the directory what the working one shares."""
        path = self._remap(name)
        if not os.path.isabs(path):
            return path, "" if os.path.isabs(name) else self._directory
        parts = path.split(os.sep)
        shared = 0
        for ours, working in zip(parts, self._directory.split(os.sep), strict=False):
            if ours != working:
                break
            shared += 1
        if shared <= 1:
            return path, ""
        return os.sep.join(parts[shared:]), os.sep.join(parts[:shared])

    def _remap(self, path: str) -> str:
        return remapped(path, self._prefix_map)


def _checksum(data: bytes) -> str:
    import hashlib

    return hashlib.md5(data, usedforsecurity=False).hexdigest()
