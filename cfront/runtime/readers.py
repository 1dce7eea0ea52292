"""Takes records out of ring buffers and perf buffers, as bytes."""

from __future__ import annotations

import ctypes
import select
from ctypes import CFUNCTYPE, POINTER, c_char, c_int, c_size_t, c_uint32, c_uint64, c_void_p

from cfront.runtime.libbpf import InterruptsHeld, Libbpf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OnRingRecord = CFUNCTYPE(c_int, c_void_p, POINTER(c_char), c_size_t)
_OnPerfRecord = CFUNCTYPE(None, c_void_p, c_int, POINTER(c_char), c_uint32)
_OnPerfLoss = CFUNCTYPE(None, c_void_p, c_int, c_uint64)
_LARGEST_BATCH = 8192  # libbpf would go on for as long as a busy program refills the ring
_STOP = -1
_PERF_PAGES = 256  # for each CPU


class Reader:
    """A consumer of one map. `lost` counts what the kernel dropped from a full perf buffer."""

    def __init__(self, libbpf: Libbpf, name: str, map_fd: int, is_perf: bool) -> None:
        self.lost = 0
        self._records: list[bytes] = []
        records = self._records

        def on_ring_record(context: object, data: Any, size: int) -> int:
            records.append(data[:size])
            return 0 if len(records) < _LARGEST_BATCH else _STOP

        def on_perf_record(context: object, cpu: int, data: Any, size: int) -> None:
            records.append(data[:size])

        def on_perf_loss(context: object, cpu: int, count: int) -> None:
            self.lost += count

        self._callbacks: list[ctypes._CFunctionType]
        if is_perf:
            self._callbacks = [_OnPerfRecord(on_perf_record), _OnPerfLoss(on_perf_loss)]
            self._handle = libbpf.perf_buffer__new(
                map_fd, _PERF_PAGES, *self._callbacks, None, None
            )
        else:
            self._callbacks = [_OnRingRecord(on_ring_record)]
            self._handle = libbpf.ring_buffer__new(map_fd, *self._callbacks, None, None)
        if not self._handle:
            raise libbpf.failure(f"read from '{name}'")
        kind = "perf_buffer" if is_perf else "ring_buffer"
        self._consume = getattr(libbpf, f"{kind}__consume")
        self._free = getattr(libbpf, f"{kind}__free")
        self._epoll_fd = getattr(libbpf, f"{kind}__epoll_fd")(self._handle)

    def read(self, seconds: float) -> list[bytes]:
        """The next batch. If the buffer is empty, waits up to `seconds` for a record."""
        batch = self._take()
        if not batch and seconds > 0:
            waiting = select.poll()
            waiting.register(self._epoll_fd)
            waiting.poll(seconds * 1000)
            batch = self._take()
        return batch

    def close(self) -> None:
        self._free(self._handle)
        self._handle = None

    def _take(self) -> list[bytes]:
        if self._handle:
            with InterruptsHeld():
                self._consume(self._handle)
        batch = self._records.copy()
        self._records.clear()
        return batch
