"""The cache folder. Whatever goes wrong in it only costs time, so nothing here raises."""

from __future__ import annotations

import os
import sys
from time import time
from typing import TYPE_CHECKING, Final
from zlib import crc32

if TYPE_CHECKING:
    from collections.abc import Callable

LARGEST_TOTAL: Final = 256 << 20

_MOST_PARTS: Final = 16
_TOUCH_AFTER_SECONDS: Final = 3600
# Measuring the folder takes a while, so small entries only do it now and then.
_ALWAYS_TRIM_FROM: Final = 256 << 10
_TRIM_ONE_IN: Final = 256


def cache_folder() -> str:
    """As `platformdirs` would name it; importing that takes a tenth of a whole compile."""
    chosen = os.environ.get("CFRONT_CACHE_DIR")
    if chosen:
        return chosen
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return os.path.join(os.environ.get(variable) or os.path.expanduser(usual), "cfront")


class Store:
    """Entries are grouped under a key. Each is written whole or not at all, with a checksum.

    An entry is a list of parts, so that reading it puts each in a `bytes` of its own with no copy.
    """

    def __init__(self) -> None:
        self._outer: Final = cache_folder()
        self._root: Final = os.path.join(self._outer, "headers")
        self._has_folders = False
        self._put_off: Final[list[Callable[[], None]]] = []

    def later(self, write: Callable[[], None]) -> None:
        """Puts off making an entry until `flush`, which may find a time when nothing waits."""
        self._put_off.append(write)

    def flush(self) -> None:
        while self._put_off:
            self._put_off.pop()()

    def names(self, key: str) -> list[str]:
        try:
            return sorted(os.listdir(os.path.join(self._root, key)))
        except OSError:
            return []

    def read(self, key: str, name: str) -> list[bytes] | None:
        path = os.path.join(self._root, key, name)
        parts: list[bytes] = []
        try:
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                if not _is_ours(status) or status.st_size > LARGEST_TOTAL:
                    return None
                checksum, left = file.read(4), status.st_size - 4
                while left > 0 and len(parts) < _MOST_PARTS:
                    size = int.from_bytes(file.read(4), "little")
                    parts.append(file.read(min(size, left)))
                    left -= 4 + size
        except OSError:
            return None
        if left or checksum != _checksum(key, name, parts):
            return None
        _note_use(path, status.st_mtime)
        return parts

    def write(self, key: str, name: str, parts: list[bytes]) -> None:
        folder = os.path.join(self._root, key)
        temporary = os.path.join(folder, f".{os.urandom(8).hex()}")
        checksum = _checksum(key, name, parts)
        try:
            for each in (folder,) if self._has_folders else (self._outer, self._root, folder):
                os.makedirs(each, 0o700, exist_ok=True)
            self._has_folders = True
            with open(temporary, "xb", opener=_open_private) as file:
                file.write(checksum)
                for part in parts:
                    file.write(len(part).to_bytes(4, "little"))
                    file.write(part)
                size = file.tell()
            os.replace(temporary, os.path.join(folder, name))
            if size >= _ALWAYS_TRIM_FROM or checksum[0] % _TRIM_ONE_IN == 0:
                self.trim(LARGEST_TOTAL)
        except OSError:
            pass
        finally:
            _remove(temporary)

    def trim(self, largest_total: int) -> None:
        """Removes the entries that were used longest ago."""
        entries: list[tuple[float, int, str]] = []
        for key in os.listdir(self._root):
            for name in self.names(key):
                path = os.path.join(self._root, key, name)
                status = os.stat(path)
                entries.append((status.st_mtime, status.st_size, path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > largest_total:
                _remove(path)
                if not os.listdir(os.path.dirname(path)):
                    os.rmdir(os.path.dirname(path))


def _checksum(key: str, name: str, parts: list[bytes]) -> bytes:
    """It covers the entry's place too, so that a file under another's name is not trusted."""
    checksum = crc32(os.fsencode(f"{key}{name}{[len(part) for part in parts]}"))
    for part in parts:
        checksum = crc32(part, checksum)
    return checksum.to_bytes(4, "little")


def _is_ours(status: os.stat_result) -> bool:
    return sys.platform == "win32" or status.st_uid == os.geteuid()


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _note_use(path: str, modified: float) -> None:
    if time() - modified > _TOUCH_AFTER_SECONDS:
        try:
            os.utime(path)
        except OSError:
            return


def _remove(path: str) -> None:
    try:
        os.remove(path)
    except OSError:
        return
