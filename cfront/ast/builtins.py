"""The table of builtin functions.

Sema and codegen dispatch on a row's `family`. The comment on each family says what the
`arguments` of its `BuiltinCall` are once Sema has converted them.

A `signature` is the result and then the parameters, a letter each; it is empty where the types
depend on the arguments.

    v void      b _Bool     H unsigned short    p void *          f float
    i int       u unsigned  l long              P const void *    d double
    q long long             L unsigned long     s char *          D long double
    Q unsigned long long    . more arguments    S const char *    a pointer into a va_list
    C unsigned char
"""

from __future__ import annotations

from typing import Final

from cfront.basic.target import Target

# (expression): loaded or decayed, and the call has its type.
ACCESS_INDEX: Final = "access index"
# (member or element, kind): the first is an lvalue as written. A kind always has a `value`.
FIELD_INFO: Final = "field info"
# (expression, kind): the first is not converted or evaluated; only its type matters.
TYPE_ID: Final = "type id"
TYPE_INFO: Final = "type info"
# (`*(enum e *)NAME`, kind): `enumerator_operand` takes the first apart.
ENUM_VALUE: Final = "enum value"
# (context, offset): `operation` is byte, half or word.
PACKET_LOAD: Final = "packet load"

# The atomic families take a pointer first. Values have its unqualified pointee type, without
# `_Atomic`. Memory orders are ints and come last; `__sync` forms have none and mean seq_cst.
# (pointer, order) | "generic": (pointer, result pointer, order)
ATOMIC_LOAD: Final = "atomic load"
# (pointer, value, order) | "generic": (pointer, value pointer, order)
# "init": (pointer, value), a plain store | "release": (pointer), stores 0 with release order
ATOMIC_STORE: Final = "atomic store"
# (pointer, value[, order]) | "generic": (pointer, value pointer, result pointer, order)
ATOMIC_EXCHANGE: Final = "atomic exchange"
# (pointer, value[, order]); `operation` is add, sub, and, or, xor, nand, min or max. On an atomic
# pointer the value is a long that counts bytes: Sema has scaled it where C11 asks for that.
ATOMIC_FETCH_OP: Final = "atomic fetch, then operate"
ATOMIC_OP_FETCH: Final = "atomic operate, then fetch"
# "n": (pointer, expected pointer, value, weak, order, failure order) | "generic": the value comes
# by pointer | "strong", "weak": as "n" without `weak` | "val", "bool": (pointer, expected, value)
ATOMIC_COMPARE: Final = "atomic compare and exchange"
# "test_and_set", "clear": (pointer to a byte, order)
ATOMIC_FLAG: Final = "atomic flag"
# "thread", "signal": ([order])
FENCE: Final = "fence"

# The arguments of these follow the signature, and `operation` is the name without `__builtin_`.
MEMORY: Final = "memory"  # memcpy, memcpy_inline, mempcpy, memmove, memset, memset_inline, bzero...
LIBRARY: Final = "library"  # a call of the C function named `operation`, unless it folds
ALLOCA: Final = "alloca"
HINT: Final = "hint"  # expect, unpredictable, assume_aligned...: gives its first argument
CONTROL: Final = "control"  # trap, debugtrap, unreachable
ASSUME: Final = "assume"  # the argument is not evaluated
PREFETCH: Final = "prefetch"  # (pointer[, constant[, constant]])
OBJECT_SIZE: Final = "object size"  # (pointer, constant); the pointer is not evaluated
FRAME: Final = "frame"  # return_address, frame_address
# va_start, va_end, va_copy, va_arg: each va_list is passed by address. va_start's second argument
# is not evaluated; va_arg has its type in `types`.
VARIADIC: Final = "variadic"
# (integer[, count]): `operation` is bswap, bitreverse, rotateleft, rotateright, clz, ctz, clrsb,
# ffs, popcount, parity or abs; the width is the argument's. A second argument of clz or ctz is
# the answer for zero. For ALIGNMENTS: (integer or pointer, alignment in as many bits).
BITS: Final = "bits"
# (a, b, result pointer): `operation` is add, sub or mul. The three may be of any integer types.
OVERFLOW: Final = "overflow"
# (floats of one type): fabs, copysign, isnan, isinf, isinf_sign, isfinite, isnormal, signbit,
# isgreater, isgreaterequal, isless, islessequal, islessgreater, isunordered
FLOATING: Final = "floating"
FLOAT_CONSTANT: Final = "float constant"  # inf, nan: `evaluate` always folds it
# (expression): `value` is set if Sema knows; otherwise the optimiser decides, on a loaded scalar
# argument that has no side effects.
CONSTANT_P: Final = "constant_p"
# These always have a `value`, or become another kind of node.
QUERY: Final = "query"


class Builtin:
    def __init__(self, name: str, family: str, operation: str, signature: str) -> None:
        self.name: Final = name
        self.family: Final = family
        self.operation: Final = operation
        self.signature: Final = signature

    def __repr__(self) -> str:
        return f"<Builtin {self.name}>"


# Name: (family, operation, signature). An empty operation stands for the name without its prefix.
_Rows = dict[str, tuple[str, str, str]]

_BPF_ROWS: Final[_Rows] = {
    "__builtin_preserve_field_info": (FIELD_INFO, "", ""),
    "__builtin_btf_type_id": (TYPE_ID, "", ""),
    "__builtin_preserve_type_info": (TYPE_INFO, "", ""),
    "__builtin_preserve_enum_value": (ENUM_VALUE, "", ""),
    "__builtin_bpf_load_byte": (PACKET_LOAD, "byte", "QpQ"),
    "__builtin_bpf_load_half": (PACKET_LOAD, "half", "QpQ"),
    "__builtin_bpf_load_word": (PACKET_LOAD, "word", "QpQ"),
}

# C library functions, also known with `__builtin_` in front: (family, signature, header).
_LIBRARY_ROWS: Final[_Rows] = {
    "memcpy": (MEMORY, "ppPL", "string.h"),
    "mempcpy": (MEMORY, "ppPL", "string.h"),
    "memmove": (MEMORY, "ppPL", "string.h"),
    "memset": (MEMORY, "ppiL", "string.h"),
    "memcmp": (MEMORY, "iPPL", "string.h"),
    "bcmp": (MEMORY, "iPPL", "strings.h"),
    "bzero": (MEMORY, "vpL", "strings.h"),
    "memchr": (LIBRARY, "pPiL", "string.h"),
    "strlen": (LIBRARY, "LS", "string.h"),
    "strcmp": (LIBRARY, "iSS", "string.h"),
    "strncmp": (LIBRARY, "iSSL", "string.h"),
    "strcasecmp": (LIBRARY, "iSS", "strings.h"),
    "strncasecmp": (LIBRARY, "iSSL", "strings.h"),
    "strcpy": (LIBRARY, "ssS", "string.h"),
    "stpcpy": (LIBRARY, "ssS", "string.h"),
    "strncpy": (LIBRARY, "ssSL", "string.h"),
    "strcat": (LIBRARY, "ssS", "string.h"),
    "strncat": (LIBRARY, "ssSL", "string.h"),
    "strchr": (LIBRARY, "sSi", "string.h"),
    "strrchr": (LIBRARY, "sSi", "string.h"),
    "strstr": (LIBRARY, "sSS", "string.h"),
    "strpbrk": (LIBRARY, "sSS", "string.h"),
    "strspn": (LIBRARY, "LSS", "string.h"),
    "strcspn": (LIBRARY, "LSS", "string.h"),
    "printf": (LIBRARY, "iS.", "stdio.h"),
    "sprintf": (LIBRARY, "isS.", "stdio.h"),
    "snprintf": (LIBRARY, "isLS.", "stdio.h"),
    "malloc": (LIBRARY, "pL", "stdlib.h"),
    "calloc": (LIBRARY, "pLL", "stdlib.h"),
    "realloc": (LIBRARY, "ppL", "stdlib.h"),
    "free": (LIBRARY, "vp", "stdlib.h"),
    "abort": (LIBRARY, "v", "stdlib.h"),
    "alloca": (ALLOCA, "pL", "stdlib.h"),
    "abs": (BITS, "ii", "stdlib.h"),
}

_ROWS: Final[_Rows] = {
    "__builtin_preserve_access_index": (ACCESS_INDEX, "", ""),
    "__builtin_memcpy_inline": (MEMORY, "", "vpPL"),
    "__builtin_memset_inline": (MEMORY, "", "vpiL"),
    "__builtin_expect": (HINT, "", "lll"),
    "__builtin_expect_with_probability": (HINT, "", "llld"),
    "__builtin_unpredictable": (HINT, "", "ll"),
    "__builtin_assume_aligned": (HINT, "", "pPL."),
    "__builtin_extract_return_addr": (HINT, "", "pp"),
    "__builtin_trap": (CONTROL, "", "v"),
    "__builtin_debugtrap": (CONTROL, "", "v"),
    "__builtin_unreachable": (CONTROL, "", "v"),
    "__builtin_assume": (ASSUME, "", "vb"),
    "__builtin_prefetch": (PREFETCH, "", "vP."),
    "__builtin_object_size": (OBJECT_SIZE, "", "LPi"),
    "__builtin_dynamic_object_size": (OBJECT_SIZE, "", "LPi"),
    "__builtin_return_address": (FRAME, "", "pu"),
    "__builtin_frame_address": (FRAME, "", "pu"),
    "__builtin_va_start": (VARIADIC, "", "va."),
    "__builtin_c23_va_start": (VARIADIC, "va_start", "va."),
    "__builtin_va_end": (VARIADIC, "", "va"),
    "__builtin_va_copy": (VARIADIC, "", "vaa"),
    "__builtin_va_arg": (VARIADIC, "", ""),
    "__builtin_labs": (BITS, "abs", "ll"),
    "__builtin_llabs": (BITS, "abs", "qq"),
    "__builtin_clzs": (BITS, "clz", "iH"),
    "__builtin_ctzs": (BITS, "ctz", "iH"),
    "__builtin_align_up": (BITS, "", ""),
    "__builtin_align_down": (BITS, "", ""),
    "__builtin_is_aligned": (BITS, "", ""),
    "__builtin_clzg": (BITS, "clz", ""),
    "__builtin_ctzg": (BITS, "ctz", ""),
    "__builtin_popcountg": (BITS, "popcount", ""),
    "__builtin_constant_p": (CONSTANT_P, "", ""),
    "__builtin_bit_cast": (QUERY, "", ""),
    "__builtin_choose_expr": (QUERY, "", ""),
    "__builtin_types_compatible_p": (QUERY, "", ""),
    "__builtin_classify_type": (QUERY, "", ""),
    "__builtin_offsetof": (QUERY, "", ""),
    "__builtin_LINE": (QUERY, "", "u"),
    "__builtin_COLUMN": (QUERY, "", "u"),
    "__builtin_FILE_NAME": (QUERY, "", "S"),
    "__builtin_FILE": (QUERY, "", "S"),
    "__builtin_FUNCTION": (QUERY, "", "S"),
    "__atomic_always_lock_free": (QUERY, "lock_free", "bLP"),
    "__atomic_is_lock_free": (QUERY, "lock_free", "bLP"),
    "__c11_atomic_is_lock_free": (QUERY, "lock_free", "bL"),
    "__atomic_load_n": (ATOMIC_LOAD, "n", ""),
    "__atomic_load": (ATOMIC_LOAD, "generic", ""),
    "__c11_atomic_load": (ATOMIC_LOAD, "n", ""),
    "__atomic_store_n": (ATOMIC_STORE, "n", ""),
    "__atomic_store": (ATOMIC_STORE, "generic", ""),
    "__c11_atomic_store": (ATOMIC_STORE, "n", ""),
    "__c11_atomic_init": (ATOMIC_STORE, "init", ""),
    "__sync_lock_release": (ATOMIC_STORE, "release", ""),
    "__atomic_exchange_n": (ATOMIC_EXCHANGE, "n", ""),
    "__atomic_exchange": (ATOMIC_EXCHANGE, "generic", ""),
    "__c11_atomic_exchange": (ATOMIC_EXCHANGE, "n", ""),
    "__sync_lock_test_and_set": (ATOMIC_EXCHANGE, "n", ""),
    "__sync_swap": (ATOMIC_EXCHANGE, "n", ""),
    "__atomic_compare_exchange_n": (ATOMIC_COMPARE, "n", ""),
    "__atomic_compare_exchange": (ATOMIC_COMPARE, "generic", ""),
    "__c11_atomic_compare_exchange_strong": (ATOMIC_COMPARE, "strong", ""),
    "__c11_atomic_compare_exchange_weak": (ATOMIC_COMPARE, "weak", ""),
    "__sync_val_compare_and_swap": (ATOMIC_COMPARE, "val", ""),
    "__sync_bool_compare_and_swap": (ATOMIC_COMPARE, "bool", ""),
    "__atomic_test_and_set": (ATOMIC_FLAG, "test_and_set", ""),
    "__atomic_clear": (ATOMIC_FLAG, "clear", ""),
    "__sync_synchronize": (FENCE, "thread", "v"),
    "__atomic_thread_fence": (FENCE, "thread", "vi"),
    "__atomic_signal_fence": (FENCE, "signal", "vi"),
    "__c11_atomic_thread_fence": (FENCE, "thread", "vi"),
    "__c11_atomic_signal_fence": (FENCE, "signal", "vi"),
}


def _regular_rows() -> _Rows:
    """The builtins that come in a version for each operation or each type."""
    rows: _Rows = {}
    for name, (family, signature, _) in _LIBRARY_ROWS.items():
        rows[name] = rows["__builtin_" + name] = (family, name, signature)
    for name in ("add", "sub", "and", "or", "xor", "nand", "min", "max"):
        for prefix in ("__atomic_fetch_", "__c11_atomic_fetch_", "__sync_fetch_and_"):
            rows[prefix + name] = (ATOMIC_FETCH_OP, name, "")
        rows[f"__atomic_{name}_fetch"] = (ATOMIC_OP_FETCH, name, "")
        if name not in ("min", "max"):
            rows[f"__sync_{name}_and_fetch"] = (ATOMIC_OP_FETCH, name, "")
    for name in ("add", "sub", "mul"):
        rows[f"__builtin_{name}_overflow"] = (OVERFLOW, name, "")
    for suffix, signed, unsigned in (("", "i", "u"), ("l", "l", "L"), ("ll", "q", "Q")):
        for name in ("clz", "ctz", "popcount", "parity"):
            rows[f"__builtin_{name}{suffix}"] = (BITS, name, "i" + unsigned)
        for name in ("ffs", "clrsb"):
            rows[f"__builtin_{name}{suffix}"] = (BITS, name, "i" + signed)
        for name in ("add", "sub", "mul"):
            rows[f"__builtin_s{name}{suffix}_overflow"] = (OVERFLOW, name, signed)
            rows[f"__builtin_u{name}{suffix}_overflow"] = (OVERFLOW, name, unsigned)
    for width, letter in (("8", "C"), ("16", "H"), ("32", "u"), ("64", "L")):
        if width != "8":
            rows[f"__builtin_bswap{width}"] = (BITS, "bswap", letter * 2)
        rows[f"__builtin_bitreverse{width}"] = (BITS, "bitreverse", letter * 2)
        for name in ("rotateleft", "rotateright"):
            rows[f"__builtin_{name}{width}"] = (BITS, name, letter * 3)
    for suffix, letter in (("", "d"), ("f", "f"), ("l", "D")):
        rows["__builtin_inf" + suffix] = (FLOAT_CONSTANT, "inf", letter)
        rows["__builtin_huge_val" + suffix] = (FLOAT_CONSTANT, "inf", letter)
        rows["__builtin_nan" + suffix] = (FLOAT_CONSTANT, "nan", letter + "S")
        rows["__builtin_fabs" + suffix] = (FLOATING, "fabs", letter * 2)
        rows["__builtin_copysign" + suffix] = (FLOATING, "copysign", letter * 3)
    for name in (*FLOAT_TESTS, *FLOAT_COMPARISONS):
        rows["__builtin_" + name] = (FLOATING, name, "")
    return rows


ALIGNMENTS: Final = ("align_up", "align_down", "is_aligned")
FLOAT_TESTS: Final = ("isnan", "isinf", "isinf_sign", "isfinite", "isnormal", "signbit")
FLOAT_COMPARISONS: Final = (
    "isgreater",
    "isgreaterequal",
    "isless",
    "islessequal",
    "islessgreater",
    "isunordered",
)
_PORTABLE_ROWS: Final = {**_ROWS, **_regular_rows()}


def find_builtin(name: str, target: Target) -> Builtin | None:
    # `__sync_fetch_and_add_4` and its kin are the same builtins, with the size spelled out.
    key = name[:-2] if name.startswith("__sync") and name[-2:] in ("_1", "_2", "_4", "_8") else name
    row = _PORTABLE_ROWS.get(key) or (_BPF_ROWS.get(name) if target.is_bpf else None)
    if row is None:
        return None
    family, operation, signature = row
    return Builtin(name, family, operation or name.removeprefix("__builtin_"), signature)


def header_of(name: str) -> str | None:
    """The header that declares a library function; None for a name that needs no declaration."""
    row = _LIBRARY_ROWS.get(name)
    return None if row is None else row[2]
