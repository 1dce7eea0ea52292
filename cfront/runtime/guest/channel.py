"""Messages between a guest and its host.

They lie in shared memory, and a serial port says whose turn it is. Neither needs a driver that a
distribution builds as a module.
"""

from __future__ import annotations

import marshal
import os
import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mmap import mmap
    from typing import Any

MEMORY_BYTES = 4 << 20
_HEADER_BYTES = 8  # the number of bytes that are still to come, this part's included
_PART_BYTES = MEMORY_BYTES - _HEADER_BYTES
_SIGNAL = bytes(8)  # with fewer, a 16550 serial port waits for more before it interrupts


class Channel:
    """One end. The two ends take turns to send. A wait raises TimeoutError or EOFError."""

    def __init__(self, memory: mmap, port: int) -> None:
        self._memory = memory
        self._port = port
        self._readable = select.poll()
        self._readable.register(port, select.POLLIN)

    def send(self, message: Any, seconds: float | None = None) -> None:
        data = marshal.dumps(message)
        for start in range(0, len(data), _PART_BYTES):
            if start:
                self._wait(seconds)
            part = data[start : start + _PART_BYTES]
            self._memory[:_HEADER_BYTES] = (len(data) - start).to_bytes(_HEADER_BYTES)
            self._memory[_HEADER_BYTES : _HEADER_BYTES + len(part)] = part
            os.write(self._port, _SIGNAL)

    def receive(self, seconds: float | None = None) -> Any:
        parts = []
        while True:
            self._wait(seconds)
            left = int.from_bytes(self._memory[:_HEADER_BYTES])
            parts.append(self._memory[_HEADER_BYTES : _HEADER_BYTES + left])
            if left <= _PART_BYTES:
                return marshal.loads(b"".join(parts))
            os.write(self._port, _SIGNAL)

    def _wait(self, seconds: float | None) -> None:
        missing = len(_SIGNAL)
        while missing:
            if seconds is not None and not self._readable.poll(seconds * 1000):
                raise TimeoutError
            arrived = os.read(self._port, missing)
            if not arrived:
                raise EOFError
            missing -= len(arrived)
