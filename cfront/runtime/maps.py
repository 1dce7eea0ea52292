"""Maps and global variables as Python mappings, and buffers as streams of records."""

from __future__ import annotations

import ctypes
import time
from collections.abc import ItemsView, Iterator, MutableMapping, ValuesView
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from cfront.runtime.errors import BpfError
from cfront.runtime.names import Named
from cfront.runtime.values import Codec, ListOf, untyped

if TYPE_CHECKING:
    from cfront.runtime.loaded import Loaded
    from cfront.runtime.raw import MapFacts

_BUFFERS = ("ringbuf", "perf_event_array")
_PER_CPU = ("percpu_hash", "percpu_array", "lru_percpu_hash", "percpu_cgroup_storage")
_ARRAYS = ("array", "percpu_array")
_LONGEST_WAIT = 0.25  # a guest serves one request at a time, and must seem alive


class Map(MutableMapping[Any, Any]):
    """A map in the kernel. What is read is a copy; a per-CPU value is a list.

    `lost` counts the records that a full perf buffer has dropped.
    """

    def __init__(self, owner: Loaded, facts: MapFacts) -> None:
        self._owner = owner
        self.name, self.type, _, self._key_size, self._key_id, self._size, self._value_id = facts
        self.lost = 0
        self._unread: Iterator[bytes] = iter(())
        self._shortest = 0

    @property
    def fd(self) -> int:
        return self._owner._raw.map_fd(self.name)

    def __getitem__(self, key: Any) -> Any:
        data = self._owner._raw.lookup(self.name, self._key.encode(key), self._value.size)
        if data is None:
            raise KeyError(key)
        return self._value.decode(data)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.update([(key, value)])

    def __delitem__(self, key: Any) -> None:
        if self.type in _ARRAYS:
            raise BpfError(f"cannot delete from map '{self.name}': an array keeps its entries")
        if not self._owner._raw.delete(self.name, self._key.encode(key)):
            raise KeyError(key)

    def __iter__(self) -> Iterator[Any]:
        return map(self._decode_key, self.as_bytes())

    def __len__(self) -> int:
        return len(self.as_bytes())

    def __repr__(self) -> str:
        return f"<Map {self.name}, {self.type}>"

    def items(self) -> ItemsView[Any, Any]:
        """As they were at the call: programs may delete entries at any time."""
        decode_key, decode = self._decode_key, self._value.decode
        return {decode_key(key): decode(value) for key, value in self.as_bytes().items()}.items()

    def values(self) -> ValuesView[Any]:
        return dict(self.items()).values()

    def update(self, entries: Any = (), /) -> None:  # type: ignore[override]
        """A value may be a program or a map, where the map holds those."""
        pairs = entries.items() if hasattr(entries, "items") else entries
        encode_key, encode = self._key.encode, self._value.encode
        encoded = [(encode_key(key), encode(_as_value(value))) for key, value in pairs]
        self._owner._raw.update(self.name, encoded)

    def clear(self) -> None:
        """Deletes every entry, or in an array sets it to zero."""
        keys = self.as_bytes()
        if self.type in _ARRAYS:
            self._owner._raw.update(self.name, [(key, bytes(self._value.size)) for key in keys])
        else:
            self._owner._raw.delete(self.name, *keys)

    def as_bytes(self) -> dict[bytes, bytes]:
        """Every entry, undecoded."""
        return self._owner._raw.entries(self.name, self._key.size, self._value.size)

    def records(self, type: Any = None, timeout: float | None = None) -> Iterator[Any]:
        """The records of a ring buffer or perf buffer, as they arrive.

        `type` is a C type's name or a ctypes class; without it, records are bytes. The iteration
        ends once no record has come for `timeout` seconds, so 0 gives what is there.
        """
        if self.type not in _BUFFERS:
            raise BpfError(f"map '{self.name}' is of type {self.type}, and has no records")
        made = self._owner.ctypes(type) if isinstance(type, str) else type
        return chain.from_iterable(self._batches(made, timeout))

    def _batches(self, made: Any, timeout: float | None) -> Iterator[Iterator[Any]]:
        while True:
            # The rest of a batch outlives this iteration, for a caller that stops early.
            yield self._unread if made is None else _decoded(self._unread, made, self._shortest)
            batch = self._next_batch(timeout)
            if not batch:
                return
            self._unread, self._shortest = iter(batch), min(map(len, batch))

    def _next_batch(self, timeout: float | None) -> list[bytes]:
        end = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            left = end - time.monotonic()
            batch, self.lost = self._owner._raw.records(self.name, min(left, _LONGEST_WAIT))
            if batch or left <= 0:
                return batch

    @cached_property
    def _key(self) -> Codec:
        if self.type in _BUFFERS or not self._key_size:
            hint = "; read it with records()" if self.type in _BUFFERS else ""
            raise BpfError(f"map '{self.name}' is of type {self.type}, and is no mapping{hint}")
        return self._codec(self._key_id, self._key_size)

    @cached_property
    def _value(self) -> Codec:
        codec = self._codec(self._value_id, self._size)
        if self.type in _PER_CPU:
            return ListOf(codec, self._owner.cpus, codec.size + -codec.size % 8)
        return codec

    def _codec(self, type_id: int, size: int) -> Codec:
        return self._owner._types.codec(type_id) if type_id else untyped(size)

    def _decode_key(self, data: bytes) -> Any:
        return _hashable(self._key.decode(data))


def _as_value(value: Any) -> Any:
    from cfront.runtime.loaded import Program

    return value.fd if isinstance(value, Program | Map) else value


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def _decoded(records: Iterator[bytes], made: Any, shortest: int) -> Iterator[Any]:
    size = ctypes.sizeof(made)
    if shortest < size:  # programs often send a record only up to the end of a string
        records = (record.ljust(size, b"\0") for record in records)
    decoded = map(made.from_buffer_copy, records)
    return map(attrgetter("value"), decoded) if issubclass(made, ctypes._SimpleCData) else decoded


class Variable(NamedTuple):
    map: str
    offset: int
    size: int
    type_id: int
    is_constant: bool


class Globals(MutableMapping[str, Any]):
    """An object's global variables, by name. What is read is a copy."""

    def __init__(self, owner: Loaded, variables: Named[Variable]) -> None:
        self._owner = owner
        self._variables = variables

    def __getitem__(self, name: str) -> Any:
        variable = self._variables[name]
        (data,) = self._owner._raw.read_globals([variable[:3]])
        return self._owner._types.codec(variable.type_id).decode(data)

    def __setitem__(self, name: str, value: Any) -> None:
        encoded = self._encoded(name, value)
        if self._variables[name].is_constant:
            raise BpfError(f"'{name}' is constant once loaded: give it to load() in `globals`")
        self._owner._raw.write_global(*encoded)

    def __delitem__(self, name: str) -> None:
        raise TypeError("a global variable cannot be deleted")

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def __repr__(self) -> str:
        return f"<Globals {', '.join(self)}>"

    def as_bytes(self) -> dict[str, bytes]:
        """Every variable, undecoded."""
        places = [variable[:3] for variable in self._variables.values()]
        data = self._owner._raw.read_globals(places) if places else []
        return dict(zip(self, data, strict=True))

    def _encoded(self, name: str, value: Any) -> tuple[str, int, bytes]:
        variable = self._variables[name]
        if variable.map.endswith(".kconfig"):
            raise BpfError(f"cannot set '{name}': libbpf takes it from the kernel's configuration")
        try:
            data = self._owner._types.codec(variable.type_id).encode(value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"cannot set '{name}': {error}") from None
        return variable.map, variable.offset, data
