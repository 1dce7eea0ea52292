"""Digests of texts and of files' contents."""

from __future__ import annotations

import os
from _blake2 import blake2b  # `hashlib` would load OpenSSL, which takes 3 ms
from typing import Final

from cfront.basic.source import encode
from cfront.headers.store import Store

_SLOW_TO_HASH: Final = 64 << 10
# File systems keep times as coarsely as this, so a newer file may change again unnoticed.
_SETTLED_SECONDS: Final = 2
_ENTRY_NAME: Final = "digest"


def digest(text: str) -> str:
    return _digest(encode(text))


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=16, usedforsecurity=False).hexdigest()


class Digests:
    """Remembers a large file's digest, in the store, for as long as its inode is unchanged."""

    def __init__(self, store: Store, start_time: float, salt: str) -> None:
        """Files were read after `start_time`. `salt` names any change made to their bytes since."""
        self._store: Final = store
        self._settled_before: Final = start_time - _SETTLED_SECONDS
        self._salt: Final = salt

    def of(self, data: bytes, path: str, on_disk: bool) -> str:
        key = self._key(path) if on_disk and len(data) >= _SLOW_TO_HASH else ""
        stored = self._store.read(key, _ENTRY_NAME) if key else None
        if stored is not None:
            return stored[0].decode()
        result = _digest(data)
        if key:
            self._store.later(lambda: self._store.write(key, _ENTRY_NAME, [result.encode()]))
        return result

    def _key(self, path: str) -> str:
        """Empty if the file may have changed since it was read."""
        try:
            status = os.stat(path)
        except OSError:
            return ""
        if os.name != "posix" or max(status.st_ctime, status.st_mtime) >= self._settled_before:
            return ""
        facts = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
        return digest(f"{facts} {status.st_ctime_ns} {self._salt}")
