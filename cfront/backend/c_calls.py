"""Calls into C libraries. `ctypes` is a layer over the same module, and takes 2 ms to import."""

import _ctypes
import sys
from _ctypes import CFuncPtr, _SimpleCData

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctypes import c_char, c_char_p, c_size_t, c_void_p
else:

    class c_char(_SimpleCData):
        _type_ = "c"

    class c_char_p(_SimpleCData):
        _type_ = "z"

    class c_size_t(_SimpleCData):
        _type_ = "Q" if sys.maxsize >> 32 else "I"

    class c_void_p(_SimpleCData):
        _type_ = "P"


__all__ = ["Library", "c_char_p", "c_size_t", "c_void_p", "string_at"]


class _Function(CFuncPtr):
    _flags_ = _ctypes.FUNCFLAG_CDECL | _ctypes.FUNCFLAG_PYTHONAPI  # keeps the GIL: no thread waits
    _restype_ = c_void_p


class Library:
    def __init__(self, path: str | None) -> None:
        """None stands for the libraries that this process was started with."""
        if sys.platform == "win32":
            self._handle = _ctypes.LoadLibrary(path or "")
        else:
            self._handle = _ctypes.dlopen(path, _ctypes.RTLD_LOCAL)  # type: ignore[arg-type]

    def call(self, name: str, *arguments: object) -> c_void_p:
        """An `int` is passed as C's. Raises AttributeError if there is no such function."""
        return c_void_p(self.function(name)(*arguments))

    def function(self, name: str) -> CFuncPtr:
        return _Function((name, self))  # type: ignore[arg-type]


def string_at(address: c_void_p, size: int | None = None) -> bytes:
    """Without a size, up to the first zero byte."""
    if size is None:
        return c_char_p(address.value).value or b""
    return bytes((c_char * size).from_address(address.value or 0))
