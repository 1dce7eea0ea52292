"""What the analysis of a file's symbols can report."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error

SAME_SYMBOL: Final = error("definition with same mangled name '{0}' as another definition")
ALIAS_UNDEFINED: Final = error("alias must point to a defined variable or function")
ALIAS_CYCLE: Final = error("alias definition is part of a cycle")
