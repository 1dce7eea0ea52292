"""Takes records out of ring buffers and perf buffers, as bytes."""

from __future__ import annotations

import mmap
import select
import struct
from _thread import allocate_lock
from ctypes import CFUNCTYPE, POINTER, c_char, c_int, c_uint32, c_uint64, c_void_p

from cfront.runtime.libbpf import InterruptsHeld, Libbpf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OnRecord = CFUNCTYPE(None, c_void_p, c_int, POINTER(c_char), c_uint32)
_OnLoss = CFUNCTYPE(None, c_void_p, c_int, c_uint64)
_PERF_PAGES = 256  # for each CPU

# A ring's record starts with 8 bytes, of which the first word is its length and these bits.
_HEADER, _BUSY, _DISCARDED = 8, 1 << 31, 1 << 30
_BATCH_BYTES = 256 << 10  # so that a busy program gets its room back soon


class Reader:
    """A consumer of one map. `lost` counts what the kernel dropped from a full perf buffer."""

    def __init__(self, fd: int) -> None:
        self.lost = 0
        self._fd = fd

    def read(self, seconds: float) -> list[bytes]:
        """The next batch. If the buffer is empty, waits up to `seconds` for a record."""
        batch = self._take()
        if not batch and seconds > 0:
            waiting = select.poll()
            waiting.register(self._fd, select.POLLIN)
            waiting.poll(seconds * 1000)
            batch = self._take()
        return batch

    def close(self) -> None:
        raise NotImplementedError

    def _take(self) -> list[bytes]:
        raise NotImplementedError


class RingReader(Reader):
    """Reads the kernel's own memory: a call from libbpf for each record takes many times as long.

    The layout is that of the kernel's Documentation/bpf/ringbuf.rst: a page with the consumer's
    position, one with the producer's, and the data twice over, so that no record wraps.
    """

    def __init__(self, map_fd: int, size: int) -> None:
        super().__init__(map_fd)
        page = mmap.PAGESIZE
        self._size = size
        self._consumed = memoryview(mmap.mmap(map_fd, page)).cast("L")
        self._memory = mmap.mmap(map_fd, page + 2 * size, prot=mmap.PROT_READ, offset=page)
        self._produced = memoryview(self._memory).cast("L")
        self._words = memoryview(self._memory).cast("I")
        self._lock, self._fence = allocate_lock(), allocate_lock()
        self._fence.acquire()

    def close(self) -> None:
        with self._lock:
            for view in (self._consumed, self._produced, self._words):
                view.release()
            self._memory.close()

    def _take(self) -> list[bytes]:
        batch: list[bytes] = []
        with self._lock:
            while not batch and not self._memory.closed:  # all may have been discarded
                position = self._consumed[0]
                waiting = self._produced[0] - position
                self._order_memory()
                start = mmap.PAGESIZE + position % self._size
                end = start + min(waiting, _BATCH_BYTES)
                batch, stop = self._alike(start, end) or self._one_by_one(start, end)
                if stop == start:
                    break
                self._order_memory()
                self._consumed[0] = position + stop - start
        return batch

    def _alike(self, start: int, end: int) -> tuple[list[bytes], int] | None:
        """The records and their end, in the usual case that all are finished and of one length."""
        length = self._words[start // 4]
        stride = _stride(length)
        count = (end - start) // stride
        stop = start + count * stride
        lengths = self._words[start // 4 : stop // 4 : stride // 4].tobytes()
        if not count or lengths != struct.pack("I", length) * count:
            return None
        self._order_memory()
        layout = f"{_HEADER}x{length}s{-length % 8}x"
        return [record for (record,) in struct.iter_unpack(layout, self._memory[start:stop])], stop

    def _one_by_one(self, start: int, end: int) -> tuple[list[bytes], int]:
        words, memory, places = self._words, self._memory, []
        while start < end and (length := words[start // 4]) < _BUSY:
            if length < _DISCARDED:
                places.append(slice(start + _HEADER, start + _HEADER + length))
            start += _stride(length & ~_DISCARDED)
        self._order_memory()
        return [memory[place] for place in places], start

    def _order_memory(self) -> None:
        """No access moves across a release and an acquisition, which matters on ARM."""
        self._fence.release()
        self._fence.acquire()


def _stride(length: int) -> int:
    return _HEADER + length + -length % 8


class PerfReader(Reader):
    def __init__(self, libbpf: Libbpf, name: str, map_fd: int) -> None:
        self._libbpf = libbpf
        self._records: list[bytes] = []
        self._callbacks = _OnRecord(self._on_record), _OnLoss(self._on_loss)
        self._handle = libbpf.perf_buffer__new(map_fd, _PERF_PAGES, *self._callbacks, None, None)
        if not self._handle:
            raise libbpf.failure(f"read from '{name}'")
        super().__init__(libbpf.perf_buffer__epoll_fd(self._handle))

    def close(self) -> None:
        self._libbpf.perf_buffer__free(self._handle)
        self._handle = None

    def _take(self) -> list[bytes]:
        if self._handle:
            with InterruptsHeld():
                self._libbpf.perf_buffer__consume(self._handle)
        batch, self._records = self._records, []
        return batch

    def _on_record(self, context: object, cpu: int, data: Any, size: int) -> None:
        self._records.append(data[:size])

    def _on_loss(self, context: object, cpu: int, count: int) -> None:
        self.lost += count
