"""The macros that are defined before the first line is read, with clang 22's values."""

from __future__ import annotations

from typing import Final

from cfront.basic.memo import cache
from cfront.basic.options import Options

# In these tables `;` separates definitions, and a bare name is defined as 1.
_COMMON: Final = (
    "__llvm__;__clang__;__clang_major__ 22;__clang_minor__ 1;__clang_patchlevel__ 0;"
    '__clang_version__ "22.1.0 (cfront)";__VERSION__ "cfront, compatible with Clang 22.1.0";'
    '__clang_literal_encoding__ "UTF-8";__clang_wide_literal_encoding__ "UTF-32";'
    "__GNUC__ 4;__GNUC_MINOR__ 2;__GNUC_PATCHLEVEL__ 1;__GXX_ABI_VERSION 1002;"
    "__STDC__;__STDC_UTF_16__;__STDC_UTF_32__;"
    "__STDC_EMBED_NOT_FOUND__ 0;__STDC_EMBED_FOUND__ 1;__STDC_EMBED_EMPTY__ 2;"
    "__ATOMIC_RELAXED 0;__ATOMIC_CONSUME 1;__ATOMIC_ACQUIRE 2;__ATOMIC_RELEASE 3;"
    "__ATOMIC_ACQ_REL 4;__ATOMIC_SEQ_CST 5;__GCC_ATOMIC_TEST_AND_SET_TRUEVAL 1;"
    "__MEMORY_SCOPE_SYSTEM 0;__MEMORY_SCOPE_DEVICE 1;__MEMORY_SCOPE_WRKGRP 2;"
    "__MEMORY_SCOPE_WVFRNT 3;__MEMORY_SCOPE_SINGLE 4;__MEMORY_SCOPE_CLUSTR 5;"
    "__ORDER_LITTLE_ENDIAN__ 1234;__ORDER_BIG_ENDIAN__ 4321;__ORDER_PDP_ENDIAN__ 3412;"
    "_LP64;__LP64__;__ELF__;__USER_LABEL_PREFIX__ ;__FINITE_MATH_ONLY__ 0;"
    "__CHAR_BIT__ 8;__BOOL_WIDTH__ 1;__SHRT_WIDTH__ 16;__INT_WIDTH__ 32;__LONG_WIDTH__ 64;"
    "__LLONG_WIDTH__ 64;__POINTER_WIDTH__ 64;__WCHAR_WIDTH__ 32;__WINT_WIDTH__ 32;"
    "__SIG_ATOMIC_WIDTH__ 32;__SCHAR_MAX__ 127;__SHRT_MAX__ 32767;__INT_MAX__ 2147483647;"
    "__LONG_MAX__ 9223372036854775807L;__LONG_LONG_MAX__ 9223372036854775807LL;"
    "__WCHAR_MAX__ 2147483647;__SIG_ATOMIC_MAX__ 2147483647;__WCHAR_TYPE__ int;"
    "__CHAR16_TYPE__ unsigned short;__CHAR32_TYPE__ unsigned int;"
    "__SIZEOF_SHORT__ 2;__SIZEOF_INT__ 4;__SIZEOF_LONG__ 8;__SIZEOF_LONG_LONG__ 8;"
    "__SIZEOF_INT128__ 16;__SIZEOF_POINTER__ 8;__SIZEOF_PTRDIFF_T__ 8;__SIZEOF_SIZE_T__ 8;"
    "__SIZEOF_WCHAR_T__ 4;__SIZEOF_WINT_T__ 4;__SIZEOF_FLOAT__ 4;__SIZEOF_DOUBLE__ 8;"
    "__FLT_RADIX__ 2;__DECIMAL_DIG__ __LDBL_DECIMAL_DIG__"
)
_BPF: Final = (
    "__bpf__;__BPF__;__BIGGEST_ALIGNMENT__ 8;__BITINT_MAXWIDTH__ 128;__SIZEOF_LONG_DOUBLE__ 8;"
    "__WINT_TYPE__ int;__WINT_MAX__ 2147483647;__GCC_CONSTRUCTIVE_SIZE 32;__GCC_DESTRUCTIVE_SIZE 32"
)
_X86_64: Final = (
    "__x86_64;__x86_64__;__amd64;__amd64__;__k8;__k8__;__tune_k8__;__code_model_small__;"
    "__linux;__linux__;__gnu_linux__;__unix;__unix__;__PIC__ 2;__pic__ 2;__PIE__ 2;__pie__ 2;"
    "__FXSR__;__MMX__;__SSE__;__SSE2__;__SSE_MATH__;__SSE2_MATH__;__NO_MATH_INLINES;"
    "__REGISTER_PREFIX__ ;__BIGGEST_ALIGNMENT__ 16;__BITINT_MAXWIDTH__ 8388608;"
    "__SIZEOF_LONG_DOUBLE__ 16;__WINT_TYPE__ unsigned int;__WINT_MAX__ 4294967295U;"
    "__SEG_FS;__SEG_GS;__seg_fs __attribute__((address_space(257)));"
    "__seg_gs __attribute__((address_space(256)));"
    "__WINT_UNSIGNED__;__GCC_CONSTRUCTIVE_SIZE 64;__GCC_DESTRUCTIVE_SIZE 64;"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1;__GCC_HAVE_SYNC_COMPARE_AND_SWAP_2;"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4;__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8"
)
# What each version of the BPF instruction set adds.
_BPF_FEATURES: Final = (
    "ADDR_SPACE_CAST ATOMIC_MEM_ORDERING MAY_GOTO",
    "JMP_EXT",
    "ALU32 JMP32",
    "BSWAP GOTOL GOTOX LDSX LOAD_ACQ_STORE_REL MOVSX SDIV_SMOD ST",
)
_STANDARDS: Final = {1999: "199901L", 2011: "201112L", 2017: "201710L", 2023: "202311L"}
_ATOMIC_TYPES: Final = "BOOL CHAR CHAR16_T CHAR32_T WCHAR_T SHORT INT LONG LLONG POINTER"
_FLOAT_CLASSES: Final = (
    "SNAN QNAN NEGINF NEGNORMAL NEGSUBNORMAL NEGZERO POSZERO POSSUBNORMAL POSNORMAL POSINF"
)

# By width: the signed type, the unsigned type, and printf's length modifier.
_INTEGERS: Final = {
    8: ("signed char", "unsigned char", "hh"),
    16: ("short", "unsigned short", "h"),
    32: ("int", "unsigned int", ""),
    64: ("long int", "long unsigned int", "l"),
}

_FLOAT_COUNTS: Final = "DECIMAL_DIG DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP"
_FLOAT_VALUES: Final = "DENORM_MIN EPSILON MAX MIN"
_SINGLE: Final = (
    "9 6 24 38 128 (-37) (-125)",
    "1.40129846e-45 1.19209290e-7 3.40282347e+38 1.17549435e-38",
)
_DOUBLE: Final = (
    "17 15 53 308 1024 (-307) (-1021)",
    "4.9406564584124654e-324 2.2204460492503131e-16 1.7976931348623157e+308 "
    "2.2250738585072014e-308",
)
_EXTENDED: Final = (
    "21 18 64 4932 16384 (-4931) (-16381)",
    "3.64519953188247460253e-4951 1.08420217248550443401e-19 1.18973149535723176502e+4932 "
    "3.36210314311209350626e-4932",
)


def predefined_macros(options: Options) -> tuple[str, tuple[tuple[str, int, str], ...]]:
    """The `#define` lines, and for each its name, that name's offset, and the text from there."""
    return _lay_out(options.target.is_bpf, options.standard >= 2023, _chosen_by_flags(options))


def command_line_text(options: Options) -> str:
    """`-D`, `-U`, `-imacros` and `-include` as directives."""
    lines: list[str] = []
    for name, value in options.macros:
        if name == "_FORTIFY_SOURCE":  # its checks end in a C library, which BPF lacks
            continue
        line = f"#undef {name}" if value is None else f"#define {name} {value}"
        line = line.partition("\n")[0].partition("\r")[0]
        # A last backslash must not join the next line.
        lines.append(line + "/**/" if line.rstrip().endswith("\\") else line)
    return "\n".join(lines) + "\n" + include_lines(options.macro_includes + options.forced_includes)


def include_lines(paths: list[str]) -> str:
    return "".join([f'#include "{path}"\n' for path in paths])


def _chosen_by_flags(options: Options) -> str:
    order = "BIG" if options.target.big_endian else "LITTLE"
    level = options.optimization_level
    rows = [
        f"__{order}_ENDIAN__",
        f"__BYTE_ORDER__ __ORDER_{order}_ENDIAN__",
        f"__STDC_HOSTED__ {int(options.hosted)}",
        "__GNUC_STDC_INLINE__" if options.standard >= 1999 else "__GNUC_GNU_INLINE__",
    ]
    if level != "0":
        rows.append("__OPTIMIZE__")
    if level == "0" or not options.inline_functions:
        rows.append("__NO_INLINE__")
    if level in ("s", "z"):
        rows.append("__OPTIMIZE_SIZE__")
    if options.standard in _STANDARDS:
        rows.append(f"__STDC_VERSION__ {_STANDARDS[options.standard]}")
    if not options.gnu:
        rows.append("__STRICT_ANSI__")
    if options.unsigned_char:
        rows.append("__CHAR_UNSIGNED__")
    if options.target.is_bpf:
        version = int(options.cpu[1:]) if options.cpu.startswith("v") else 1
        rows.append(f"__BPF_CPU_VERSION__ {version}")
        rows += [f"__BPF_FEATURE_{name}" for name in " ".join(_BPF_FEATURES[:version]).split()]
    elif options.gnu:
        rows += ["linux", "unix"]
    return ";".join(rows)


@cache
def _lay_out(bpf: bool, c23: bool, chosen: str) -> tuple[str, tuple[tuple[str, int, str], ...]]:
    definitions = f"{_COMMON};{_BPF if bpf else _X86_64}".split(";")
    definitions += _integer_macros(c23)
    definitions += _float_macros("FLT", "F", _SINGLE) + _float_macros("DBL", "", _DOUBLE)
    definitions += _float_macros("LDBL", "L", _DOUBLE if bpf else _EXTENDED)
    for bit, name in enumerate(_FLOAT_CLASSES.split()):
        definitions.append(f"__FPCLASS_{name} 0x{1 << bit:04x}")
    for name in (_ATOMIC_TYPES + " CHAR8_T" * c23).split():
        definitions += [f"__CLANG_ATOMIC_{name}_LOCK_FREE 2", f"__GCC_ATOMIC_{name}_LOCK_FREE 2"]
    rows: list[tuple[str, int, str]] = []
    offset = 0
    for definition in definitions + chosen.split(";"):
        text = definition if " " in definition else definition + " 1"
        offset += len("#define ")
        rows.append((text.partition(" ")[0].removesuffix("(c)"), offset, text))
        offset += len(text) + 1
    return "".join([f"#define {row[2]}\n" for row in rows]), tuple(rows)


def _integer_macros(c23: bool) -> list[str]:
    types = [("INTMAX", 64), ("INTPTR", 64), ("PTRDIFF", 64)]
    types += [("UINTMAX", 64), ("UINTPTR", 64), ("SIZE", 64)]
    for family in ("INT", "UINT", "INT_LEAST", "UINT_LEAST", "INT_FAST", "UINT_FAST"):
        types += [(f"{family}{width}", width) for width in _INTEGERS]
    rows = ["__CHAR8_TYPE__ unsigned char"] if c23 else []
    for name, width in types:
        unsigned = name.startswith(("U", "SIZE"))
        signed_type, unsigned_type, length = _INTEGERS[width]
        suffix = ("U" if unsigned and width >= 32 else "") + ("L" if width == 64 else "")
        rows.append(f"__{name}_TYPE__ {unsigned_type if unsigned else signed_type}")
        rows.append(f"__{name}_MAX__ {(1 << (width if unsigned else width - 1)) - 1}{suffix}")
        for letter in "ouxX" + "bB" * c23 if unsigned else "di":
            rows.append(f'__{name}_FMT{letter}__ "{length}{letter}"')
        sized = name[-1].isdigit()
        if not sized or name.startswith("INT_"):
            rows.append(f"__{name}_WIDTH__ {width}")
        if name.endswith("MAX") or (sized and "_" not in name):
            rows.append(f"__{name}_C_SUFFIX__ {suffix}")
            rows.append(f"__{name}_C(c) c##{suffix}" if suffix else f"__{name}_C(c) c")
    return rows


def _float_macros(prefix: str, suffix: str, facts: tuple[str, str]) -> list[str]:
    values = dict(zip(_FLOAT_COUNTS.split(), facts[0].split(), strict=True))
    for name, value in zip(_FLOAT_VALUES.split(), facts[1].split(), strict=True):
        values[name] = value + suffix
    values.update(NORM_MAX=values["MAX"], HAS_DENORM="1", HAS_INFINITY="1", HAS_QUIET_NAN="1")
    return [f"__{prefix}_{name}__ {value}" for name, value in values.items()]
