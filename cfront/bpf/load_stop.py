"""How a program stops its own load, once the loader has filled in the kernel's layout.

A register gets a number that is negative if all is well, and then `r |= STOP_MASK; r += r10`. That
adds -1 to the frame pointer, or more than the verifier allows (BPF_MAX_VAR_OFF, in Linux's
`check_reg_sane_offset`). It has no branch: without CAP_PERFMON the verifier walks dead ones.
"""

from typing import Final

STOP_MASK: Final = (1 << 30) - 1
# Of the inline assembly, in IR. No C source can spell the clobber, so it marks such a check.
CHECK_CONSTRAINTS: Final = "=r,0,i,~{load stop}"
# Of the empty assembly that gives back a value, and keeps a check alive while that is used.
TIE_CONSTRAINTS: Final = "=r,0,r"
