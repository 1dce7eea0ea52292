"""The preprocessor's limits. Each is far above what real programs need."""

from __future__ import annotations

from typing import Final

FILE_BYTES: Final = 128 << 20
TOTAL_SOURCE_BYTES: Final = 512 << 20
EMBED_BYTES: Final = 1 << 20
INCLUDE_DEPTH: Final = 200
INCLUSIONS: Final = 50_000
ARGUMENT_DEPTH: Final = 200  # macro uses inside the arguments of macro uses
CONDITION_DEPTH: Final = 256  # brackets and operators in `#if`
# Tokens that are read as arguments or made from bodies: for one use in a file, and for them all.
EXPANSION_TOKENS: Final = 2_000_000
TOTAL_EXPANSION_TOKENS: Final = 50_000_000
