"""The table of builtin functions.

A row is a family, one of that family's operations, and a signature. Sema, folding and codegen
match on the first two, and mypy checks that they leave none out. The comment on each family says
what the `arguments` of its `BuiltinCall` are once Sema has converted them.

A `signature` is the result and then the parameters, a letter each; it is empty where the types
depend on the arguments.

    v void      b _Bool     H unsigned short    p void *          f float
    i int       u unsigned  l long              P const void *    d double
    q long long             L unsigned long     s char *          D long double
    Q unsigned long long    . more arguments    S const char *    a pointer into a va_list
    C unsigned char
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Literal, get_args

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
# (context, offset)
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
# (pointer, value[, order]). On an atomic pointer the value is a long that counts bytes: Sema has
# scaled it where C11 asks for that.
ATOMIC_FETCH_OP: Final = "atomic fetch, then operate"
ATOMIC_OP_FETCH: Final = "atomic operate, then fetch"
# "n": (pointer, expected pointer, value, weak, order, failure order) | "generic": the value comes
# by pointer | "strong", "weak": as "n" without `weak` | "val", "bool": (pointer, expected, value)
ATOMIC_COMPARE: Final = "atomic compare and exchange"
# "test_and_set", "clear": (pointer to a byte, order)
ATOMIC_FLAG: Final = "atomic flag"
# "thread", "signal": ([order])
FENCE: Final = "fence"

# The arguments of these follow the signature.
MEMORY: Final = "memory"
LIBRARY: Final = "library"  # a call of the C function named `operation`, unless it folds
ALLOCA: Final = "alloca"
HINT: Final = "hint"  # gives its first argument
CONTROL: Final = "control"
ASSUME: Final = "assume"  # the argument is not evaluated
PREFETCH: Final = "prefetch"  # (pointer[, constant[, constant]])
OBJECT_SIZE: Final = "object size"  # (pointer, constant); the pointer is not evaluated
FRAME: Final = "frame"
# Each va_list is passed by address. va_start's second argument is not evaluated; va_arg has its
# type in `types`.
VARIADIC: Final = "variadic"
# (integer[, integer]): the width and the sign are the first argument's. A second argument of clz or
# ctz is the answer for zero.
BITS: Final = "bits"
# (integer or pointer, alignment in as many bits)
ALIGNMENT: Final = "alignment"
# (a, b, result pointer): the three may be of any integer types.
OVERFLOW: Final = "overflow"
# (a, b, carry, pointer to the next carry): all have one unsigned type.
CARRY: Final = "carry"
# (floats of one type)
FLOATING: Final = "floating"
FLOAT_CONSTANT: Final = "float constant"  # `evaluate` always folds it
# (expression): `value` is set if Sema knows; otherwise the optimiser decides, on a loaded scalar
# argument that has no side effects.
CONSTANT_P: Final = "constant_p"
# These always have a `value`, or become another kind of node.
QUERY: Final = "query"

FetchOperation = Literal["add", "sub", "and", "or", "xor", "nand", "min", "max"]
CompareForm = Literal["n", "generic", "strong", "weak", "val", "bool"]
MemoryOperation = Literal[
    "memcpy", "memcpy_inline", "mempcpy", "memmove", "memset", "memset_inline", "bzero", "memcmp",
    "bcmp",
]  # fmt: skip
HintOperation = Literal[
    "expect", "expect_with_probability", "unpredictable", "assume_aligned", "extract_return_addr"
]
BitOperation = Literal[
    "bswap", "bitreverse", "rotateleft", "rotateright", "clz", "ctz", "clrsb", "ffs", "popcount",
    "parity", "abs", "min", "max", "add_sat", "sub_sat",
]  # fmt: skip
AlignmentOperation = Literal["align_up", "align_down", "is_aligned"]
OverflowOperation = Literal["add", "sub", "mul"]
FloatTest = Literal["isnan", "isinf", "isinf_sign", "isfinite", "isnormal", "signbit"]
FloatComparison = Literal[
    "isgreater", "isgreaterequal", "isless", "islessequal", "islessgreater", "isunordered"
]
FloatOperation = Literal["fabs", "copysign", FloatTest, FloatComparison]
QueryOperation = Literal[
    "bit_cast", "choose_expr", "types_compatible_p", "classify_type", "offsetof", "lock_free",
    "LINE", "COLUMN", "FILE", "FILE_NAME", "FUNCTION", "addressof", "nontemporal_load",
    "nontemporal_store",
]  # fmt: skip

if TYPE_CHECKING:
    # The families that have only one operation.
    _Single = Literal[
        "access index", "field info", "type id", "type info", "enum value", "alloca", "assume",
        "prefetch", "constant_p",
    ]  # fmt: skip
    Row = (
        tuple[_Single, Literal[""], str]
        | tuple[Literal["packet load"], Literal["byte", "half", "word"], str]
        | tuple[Literal["atomic load"], Literal["n", "generic"], str]
        | tuple[Literal["atomic store"], Literal["n", "generic", "init", "release"], str]
        | tuple[Literal["atomic exchange"], Literal["n", "generic"], str]
        | tuple[Literal["atomic fetch, then operate"], FetchOperation, str]
        | tuple[Literal["atomic operate, then fetch"], FetchOperation, str]
        | tuple[Literal["atomic compare and exchange"], CompareForm, str]
        | tuple[Literal["atomic flag"], Literal["test_and_set", "clear"], str]
        | tuple[Literal["fence"], Literal["thread", "signal"], str]
        | tuple[Literal["memory"], MemoryOperation, str]
        | tuple[Literal["library"], str, str]
        | tuple[Literal["hint"], HintOperation, str]
        | tuple[Literal["control"], Literal["trap", "debugtrap", "unreachable"], str]
        | tuple[Literal["object size"], Literal["object_size", "dynamic_object_size"], str]
        | tuple[Literal["frame"], Literal["return_address", "frame_address"], str]
        | tuple[Literal["variadic"], Literal["va_start", "va_end", "va_copy", "va_arg"], str]
        | tuple[Literal["bits"], BitOperation, str]
        | tuple[Literal["alignment"], AlignmentOperation, str]
        | tuple[Literal["overflow"], OverflowOperation, str]
        | tuple[Literal["carry"], Literal["add", "sub"], str]
        | tuple[Literal["floating"], FloatOperation, str]
        | tuple[Literal["float constant"], Literal["inf", "nan"], str]
        | tuple[Literal["query"], QueryOperation, str]
    )


class Builtin:
    """A test of `row[0]` tells mypy which operations `row[1]` can be."""

    def __init__(self, name: str, row: Row) -> None:
        self.name: Final = name
        self.row: Final = row
        self.family: Final = row[0]
        self.operation: Final = row[1]
        self.signature: Final = row[2]

    def __repr__(self) -> str:
        return f"<Builtin {self.name}>"


_BPF_ROWS: Final[dict[str, Row]] = {
    "__builtin_preserve_field_info": (FIELD_INFO, "", ""),
    "__builtin_btf_type_id": (TYPE_ID, "", ""),
    "__builtin_preserve_type_info": (TYPE_INFO, "", ""),
    "__builtin_preserve_enum_value": (ENUM_VALUE, "", ""),
    "__builtin_bpf_load_byte": (PACKET_LOAD, "byte", "QpQ"),
    "__builtin_bpf_load_half": (PACKET_LOAD, "half", "QpQ"),
    "__builtin_bpf_load_word": (PACKET_LOAD, "word", "QpQ"),
}

# C library functions, also known with `__builtin_` in front, each with its header.
_LIBRARY_ROWS: Final[dict[str, tuple[Row, str]]] = {
    "memcpy": ((MEMORY, "memcpy", "ppPL"), "string.h"),
    "mempcpy": ((MEMORY, "mempcpy", "ppPL"), "string.h"),
    "memmove": ((MEMORY, "memmove", "ppPL"), "string.h"),
    "memset": ((MEMORY, "memset", "ppiL"), "string.h"),
    "memcmp": ((MEMORY, "memcmp", "iPPL"), "string.h"),
    "bcmp": ((MEMORY, "bcmp", "iPPL"), "strings.h"),
    "bzero": ((MEMORY, "bzero", "vpL"), "strings.h"),
    "memchr": ((LIBRARY, "memchr", "pPiL"), "string.h"),
    "strlen": ((LIBRARY, "strlen", "LS"), "string.h"),
    "strcmp": ((LIBRARY, "strcmp", "iSS"), "string.h"),
    "strncmp": ((LIBRARY, "strncmp", "iSSL"), "string.h"),
    "strcasecmp": ((LIBRARY, "strcasecmp", "iSS"), "strings.h"),
    "strncasecmp": ((LIBRARY, "strncasecmp", "iSSL"), "strings.h"),
    "strcpy": ((LIBRARY, "strcpy", "ssS"), "string.h"),
    "stpcpy": ((LIBRARY, "stpcpy", "ssS"), "string.h"),
    "strncpy": ((LIBRARY, "strncpy", "ssSL"), "string.h"),
    "strcat": ((LIBRARY, "strcat", "ssS"), "string.h"),
    "strncat": ((LIBRARY, "strncat", "ssSL"), "string.h"),
    "strchr": ((LIBRARY, "strchr", "sSi"), "string.h"),
    "strrchr": ((LIBRARY, "strrchr", "sSi"), "string.h"),
    "strstr": ((LIBRARY, "strstr", "sSS"), "string.h"),
    "strpbrk": ((LIBRARY, "strpbrk", "sSS"), "string.h"),
    "strspn": ((LIBRARY, "strspn", "LSS"), "string.h"),
    "strcspn": ((LIBRARY, "strcspn", "LSS"), "string.h"),
    "printf": ((LIBRARY, "printf", "iS."), "stdio.h"),
    "sprintf": ((LIBRARY, "sprintf", "isS."), "stdio.h"),
    "snprintf": ((LIBRARY, "snprintf", "isLS."), "stdio.h"),
    "malloc": ((LIBRARY, "malloc", "pL"), "stdlib.h"),
    "calloc": ((LIBRARY, "calloc", "pLL"), "stdlib.h"),
    "realloc": ((LIBRARY, "realloc", "ppL"), "stdlib.h"),
    "free": ((LIBRARY, "free", "vp"), "stdlib.h"),
    "abort": ((LIBRARY, "abort", "v"), "stdlib.h"),
    "alloca": ((ALLOCA, "", "pL"), "stdlib.h"),
    "abs": ((BITS, "abs", "ii"), "stdlib.h"),
}

_ROWS: Final[dict[str, Row]] = {
    "__builtin_preserve_access_index": (ACCESS_INDEX, "", ""),
    "__builtin_memcpy_inline": (MEMORY, "memcpy_inline", "vpPL"),
    "__builtin_memset_inline": (MEMORY, "memset_inline", "vpiL"),
    "__builtin_expect": (HINT, "expect", "lll"),
    "__builtin_expect_with_probability": (HINT, "expect_with_probability", "llld"),
    "__builtin_unpredictable": (HINT, "unpredictable", "ll"),
    "__builtin_assume_aligned": (HINT, "assume_aligned", "pPL."),
    "__builtin_extract_return_addr": (HINT, "extract_return_addr", "pp"),
    "__builtin_trap": (CONTROL, "trap", "v"),
    "__builtin_debugtrap": (CONTROL, "debugtrap", "v"),
    "__builtin_unreachable": (CONTROL, "unreachable", "v"),
    "__builtin_assume": (ASSUME, "", "vb"),
    "__builtin_prefetch": (PREFETCH, "", "vP."),
    "__builtin_object_size": (OBJECT_SIZE, "object_size", "LPi"),
    "__builtin_dynamic_object_size": (OBJECT_SIZE, "dynamic_object_size", "LPi"),
    "__builtin_return_address": (FRAME, "return_address", "pu"),
    "__builtin_frame_address": (FRAME, "frame_address", "pu"),
    "__builtin_va_start": (VARIADIC, "va_start", "va."),
    "__builtin_c23_va_start": (VARIADIC, "va_start", "va."),
    "__builtin_va_end": (VARIADIC, "va_end", "va"),
    "__builtin_va_copy": (VARIADIC, "va_copy", "vaa"),
    "__builtin_va_arg": (VARIADIC, "va_arg", ""),
    "__builtin_labs": (BITS, "abs", "ll"),
    "__builtin_llabs": (BITS, "abs", "qq"),
    "__builtin_clzs": (BITS, "clz", "iH"),
    "__builtin_ctzs": (BITS, "ctz", "iH"),
    "__builtin_align_up": (ALIGNMENT, "align_up", ""),
    "__builtin_align_down": (ALIGNMENT, "align_down", ""),
    "__builtin_is_aligned": (ALIGNMENT, "is_aligned", ""),
    "__builtin_clzg": (BITS, "clz", ""),
    "__builtin_ctzg": (BITS, "ctz", ""),
    "__builtin_popcountg": (BITS, "popcount", ""),
    "__builtin_bswapg": (BITS, "bswap", ""),
    "__builtin_addressof": (QUERY, "addressof", ""),
    "__builtin_nontemporal_load": (QUERY, "nontemporal_load", ""),
    "__builtin_nontemporal_store": (QUERY, "nontemporal_store", ""),
    "__builtin_constant_p": (CONSTANT_P, "", ""),
    "__builtin_bit_cast": (QUERY, "bit_cast", ""),
    "__builtin_choose_expr": (QUERY, "choose_expr", ""),
    "__builtin_types_compatible_p": (QUERY, "types_compatible_p", ""),
    "__builtin_classify_type": (QUERY, "classify_type", ""),
    "__builtin_offsetof": (QUERY, "offsetof", ""),
    "__builtin_LINE": (QUERY, "LINE", "u"),
    "__builtin_COLUMN": (QUERY, "COLUMN", "u"),
    "__builtin_FILE_NAME": (QUERY, "FILE_NAME", "S"),
    "__builtin_FILE": (QUERY, "FILE", "S"),
    "__builtin_FUNCTION": (QUERY, "FUNCTION", "S"),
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


def _regular_rows() -> dict[str, Row]:
    """The builtins that come in a version for each operation or each type."""
    rows: dict[str, Row] = {}
    for name, (row, _) in _LIBRARY_ROWS.items():
        rows[name] = rows["__builtin_" + name] = row
    fetch: FetchOperation
    for fetch in get_args(FetchOperation):
        for prefix in ("__atomic_fetch_", "__c11_atomic_fetch_", "__sync_fetch_and_"):
            rows[prefix + fetch] = (ATOMIC_FETCH_OP, fetch, "")
        rows[f"__atomic_{fetch}_fetch"] = (ATOMIC_OP_FETCH, fetch, "")
        if fetch not in ("min", "max"):
            rows[f"__sync_{fetch}_and_fetch"] = (ATOMIC_OP_FETCH, fetch, "")
    bits: BitOperation
    checked: OverflowOperation
    for suffix, signed, unsigned in (("", "i", "u"), ("l", "l", "L"), ("ll", "q", "Q")):
        for bits in ("clz", "ctz", "popcount", "parity"):
            rows[f"__builtin_{bits}{suffix}"] = (BITS, bits, "i" + unsigned)
        for bits in ("ffs", "clrsb"):
            rows[f"__builtin_{bits}{suffix}"] = (BITS, bits, "i" + signed)
        for checked in get_args(OverflowOperation):
            rows[f"__builtin_{checked}_overflow"] = (OVERFLOW, checked, "")
            rows[f"__builtin_s{checked}{suffix}_overflow"] = (OVERFLOW, checked, signed)
            rows[f"__builtin_u{checked}{suffix}_overflow"] = (OVERFLOW, checked, unsigned)
    for suffix, unsigned in (("b", "C"), ("s", "H"), ("", "u"), ("l", "L"), ("ll", "Q")):
        rows["__builtin_addc" + suffix] = (CARRY, "add", unsigned)
        rows["__builtin_subc" + suffix] = (CARRY, "sub", unsigned)
    for bits in ("abs", "bitreverse", "popcount", "min", "max", "add_sat", "sub_sat"):
        rows["__builtin_elementwise_" + bits] = (BITS, bits, "")
    for width, letter in (("8", "C"), ("16", "H"), ("32", "u"), ("64", "L")):
        if width != "8":
            rows[f"__builtin_bswap{width}"] = (BITS, "bswap", letter * 2)
        rows[f"__builtin_bitreverse{width}"] = (BITS, "bitreverse", letter * 2)
        for bits in ("rotateleft", "rotateright"):
            rows[f"__builtin_{bits}{width}"] = (BITS, bits, letter * 3)
    for suffix, letter in (("", "d"), ("f", "f"), ("l", "D")):
        rows["__builtin_inf" + suffix] = (FLOAT_CONSTANT, "inf", letter)
        rows["__builtin_huge_val" + suffix] = (FLOAT_CONSTANT, "inf", letter)
        rows["__builtin_nan" + suffix] = (FLOAT_CONSTANT, "nan", letter + "S")
        rows["__builtin_fabs" + suffix] = (FLOATING, "fabs", letter * 2)
        rows["__builtin_copysign" + suffix] = (FLOATING, "copysign", letter * 3)
        # BPF has no floating point, so these are of use where LLVM works them out.
        for name in "ceil floor round trunc sqrt exp exp2 log log2 log10".split():
            rows[f"__builtin_{name}{suffix}"] = (LIBRARY, name + suffix, letter * 2)
        for name in ("pow", "fmod", "fmin", "fmax"):
            rows[f"__builtin_{name}{suffix}"] = (LIBRARY, name + suffix, letter * 3)
    test: FloatOperation
    for test in (*FLOAT_TESTS, *get_args(FloatComparison)):
        rows["__builtin_" + test] = (FLOATING, test, "")
    return rows


NEVER_RETURN: Final = ("abort", "trap", "unreachable")  # operations
FLOAT_TESTS: Final[tuple[FloatTest, ...]] = get_args(FloatTest)
_PORTABLE_ROWS: Final = {**_ROWS, **_regular_rows()}


def find_builtin(name: str, target: Target) -> Builtin | None:
    # `__sync_fetch_and_add_4` and its kin are the same builtins, with the size spelled out.
    key = name[:-2] if name.startswith("__sync") and name[-2:] in ("_1", "_2", "_4", "_8") else name
    row = _PORTABLE_ROWS.get(key) or (_BPF_ROWS.get(name) if target.is_bpf else None)
    return None if row is None else Builtin(name, row)


def all_names() -> list[str]:
    return [*_PORTABLE_ROWS, *_BPF_ROWS]


def header_of(name: str) -> str | None:
    """The header that declares a library function; None for a name that needs no declaration."""
    row = _LIBRARY_ROWS.get(name)
    return None if row is None else row[1]
