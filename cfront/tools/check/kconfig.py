"""The values that libbpf gives an object's `__kconfig` variables on one kernel."""

from typing import Final

from cfront.btf import types
from cfront.btf.reader import Btf
from cfront.tools.check.bpf_object import Extern
from cfront.tools.check.target_kernel import TargetKernel

_VERSION: Final = "LINUX_KERNEL_VERSION"
_TRISTATE: Final = {"n": 0, "y": 1, "m": 2}


def bounds(btf: Btf, extern: Extern, target: TargetKernel) -> tuple[int, int] | None:
    """The least and the greatest value that a variable may get, or None if it may be any."""
    name = extern.declaration.name
    if name == _VERSION:
        return None if target.version is None else target.version.codes()
    if target.config is None or not name.startswith("CONFIG_"):
        return None
    text = target.config.get(name)
    if text is None:
        return 0, 0
    declared = btf.strip(extern.declaration.type)
    if text in _TRISTATE:
        is_char = declared.kind == types.INT and declared.encoding != types.INT_BOOL
        return (ord(text) if is_char else _TRISTATE[text],) * 2
    try:
        return (int(text, 0),) * 2
    except ValueError:  # a string
        return None
