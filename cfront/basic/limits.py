"""The limits on a program's shape, each far above what real ones need. lex/ has its own."""

from __future__ import annotations

from typing import Final

# Brackets, blocks, and prefix and postfix operators all count, and so do the levels of a type.
# Chains of binary operators, of `?:`, of `else if` and of labels do not.
NESTING: Final = 1024
# The types that one type is derived from, counted as often as they are used.
TYPE_PARTS: Final = 100_000
# Sizes are counted in bits, in 64-bit numbers.
TYPE_BYTES: Final = (1 << 61) - 1
# BTF holds sizes in 32 bits.
OBJECT_BYTES: Final = (1 << 32) - 1
# LLVM checks a BPF frame against the real limit in 32 bits, and misses one of 2 GiB.
STACK_OBJECT_BYTES: Final = 1 << 24
