"""What can be reported about relocations."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error

NEEDS_BTF: Final = error("{0} needs BTF, which is made from debug information; remove -g0")
REGION_WITHOUT_DEBUG_INFO: Final = error("using builtin_preserve_access_index() without -g")
UNNAMED_ROOT: Final = error(
    "cannot relocate member {0}: the loader finds types by name, and this {1} has none; "
    "give it a tag or a typedef"
)
UNNAMED_ENUM: Final = error(
    "cannot relocate this enumerator: the loader finds types by name, and its enum has none; "
    "give it a tag or a typedef"
)
VOID_TYPE_ID: Final = error("'void' has no BTF type id")
NOT_A_MEMBER: Final = error(
    "cannot relocate this operand: it must be a member of a struct or union, "
    "or an element of one at a constant index within its bounds"
)
UNKNOWN_KIND: Final = error("{0} argument 2 must be between 0 and {1}, not {2}")
UNNAMED_TARGET_TYPE: Final = error(
    "cannot relocate against {0}: the loader finds the target's type by name, and this type has "
    "none; use a struct, union, enum or typedef name"
)
NO_SIGNEDNESS: Final = error("{0} has no signedness, since it is not an integer type")
NO_SHIFT: Final = error("{0} has no shift count, since it is wider than 64 bits")
BIT_FIELD_TOO_WIDE: Final = error(
    "cannot relocate bit-field {0}: the loader handles only one that lies within 8 aligned bytes"
)
