"""The kind of each keyword and punctuator."""

from __future__ import annotations

from sys import intern
from typing import Final

from cfront.basic.memo import cache

_PUNCTUATORS: Final = (
    "[ ] ( ) { } . -> ++ -- & * + - ~ ! / % << >> < > <= >= == != ^ | && || ? : ; ... "
    "= *= /= %= += -= <<= >>= &= ^= |= , # ## <:@[ :>@] <%@{ %>@} %:@# %:%:@##"
)
_ALWAYS: Final = (
    "auto break case char const continue default do double else enum extern float for goto if int "
    "long register return short signed sizeof static struct switch typedef union unsigned void "
    "volatile while _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Generic _Noreturn _Nullable "
    "_Static_assert _Thread_local __alignof__ __attribute__ __auto_type __extension__ __imag__ "
    "__int128 __label__ __real__ _ExtInt@_BitInt _Nonnull@_Nullable _Null_unspecified@_Nullable "
    "__alignof@__alignof__ __attribute@__attribute__ __imag@__imag__ __real@__real__ "
    "__complex@_Complex __complex__@_Complex __thread@_Thread_local __asm@asm __asm__@asm "
    "__const@const __const__@const __inline@inline __inline__@inline __restrict@restrict "
    "__restrict__@restrict __signed@signed __signed__@signed __typeof@typeof __typeof__@typeof "
    "__typeof_unqual@typeof_unqual __typeof_unqual__@typeof_unqual __volatile@volatile "
    "__volatile__@volatile _Countof"
)
_GNU: Final = "asm inline typeof"
_C99: Final = "inline restrict"
_C23: Final = (
    "constexpr false nullptr true typeof typeof_unqual alignas@_Alignas alignof@_Alignof "
    "bool@_Bool static_assert@_Static_assert thread_local@_Thread_local"
)


def _table(rows: str) -> dict[str, str]:
    """A row is a spelling that is its own kind, or `spelling@kind`."""
    return {row.partition("@")[0]: intern(row.rpartition("@")[2]) for row in rows.split()}


_COMMON_KINDS: Final = _table(f"{_PUNCTUATORS} {_ALWAYS}")


@cache
def fixed_kinds(standard: int, gnu: bool) -> dict[str, str]:
    dialect = [_GNU * gnu, _C99 * (standard >= 1999), _C23 * (standard >= 2023)]
    return _COMMON_KINDS | _table(" ".join(dialect))
