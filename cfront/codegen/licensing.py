"""Warns of calls to helpers that the kernel keeps for programs with a GPL-compatible licence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import Declaration, TranslationUnit, ValueDecl, VarDecl
from cfront.ast.evaluate import Address, evaluate
from cfront.ast.expressions import Call, StringLiteral, start_of, unwrapped
from cfront.ast.node import Decl
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.source import decode
from cfront.codegen import messages

if TYPE_CHECKING:
    from cfront.codegen.context import ModuleState

# The helpers that are `gpl_only` for every program type in Linux 6.12, by number.
_GPL_ONLY: Final = {
    4: "probe_read",
    6: "trace_printk",
    22: "perf_event_read",
    25: "perf_event_output",
    27: "get_stackid",
    35: "get_current_task",
    36: "probe_write_user",
    45: "probe_read_str",
    55: "perf_event_read_value",
    56: "perf_prog_read_value",
    58: "override_return",
    67: "get_stack",
    69: "fib_lookup",
    77: "rc_repeat",
    78: "rc_keydown",
    92: "rc_pointer_rel",
    100: "tcp_check_syncookie",
    110: "tcp_gen_syncookie",
    111: "skb_output",
    112: "probe_read_user",
    113: "probe_read_kernel",
    114: "probe_read_user_str",
    115: "probe_read_kernel_str",
    119: "read_branch_records",
    121: "xdp_output",
    126: "seq_printf",
    127: "seq_write",
    150: "seq_printf_btf",
    158: "get_current_task_btf",
    163: "check_mtu",
    165: "snprintf",
    169: "timer_init",
    170: "timer_set_callback",
    171: "timer_start",
    172: "timer_cancel",
    175: "task_pt_regs",
    176: "get_branch_snapshot",
    177: "trace_vprintk",
    191: "copy_from_user_task",
    204: "tcp_raw_gen_syncookie_ipv4",
    205: "tcp_raw_gen_syncookie_ipv6",
    206: "tcp_raw_check_syncookie_ipv4",
    207: "tcp_raw_check_syncookie_ipv6",
}
# What the kernel's `license_is_gpl_compatible` accepts.
_COMPATIBLE: Final = (
    "GPL",
    "GPL v2",
    "GPL and additional rights",
    "Dual BSD/GPL",
    "Dual MIT/GPL",
    "Dual MPL/GPL",
)


def note_call(module: ModuleState, call: Call, callee: ValueDecl | None) -> None:
    """A helper is called through a constant number, or through a static variable that holds it."""
    definition = None if callee is None else callee.entity.definition
    pointer = call.callee
    if isinstance(definition, VarDecl) and definition.entity.linkage == "internal":
        pointer = definition.initializer or pointer
    address = evaluate(pointer)
    if isinstance(address, Address) and address.base is None and address.offset in _GPL_ONLY:
        module.helper_calls.setdefault("bpf_" + _GPL_ONLY[address.offset], start_of(call))


def may_warn(unit: TranslationUnit, diagnostics: Diagnostics) -> bool:
    """A quick test, for a check of the file that would not otherwise generate code."""
    items = [item for item in unit.items if isinstance(item, Declaration)]
    holder = _license_variable([decl for item in items for decl in item.decls])
    if holder is None:
        return diagnostics.enabled(messages.NO_LICENSE)
    return _incompatible_license(holder) is not None


def check(module: ModuleState) -> None:
    """Reports the first call of each helper."""
    holder = _license_variable(module.emitted) if module.helper_calls else None
    license = None if holder is None else _incompatible_license(holder)
    for name, loc in module.helper_calls.items():
        if holder is None:
            module.diagnostics.report(messages.NO_LICENSE, loc, name)
        elif license is not None:
            module.diagnostics.report(messages.GPL_ONLY, loc, name, license)
            module.diagnostics.report(messages.LICENSE_HERE, holder.loc)


def _license_variable(decls: Sequence[Decl]) -> VarDecl | None:
    for decl in decls:
        if isinstance(decl, VarDecl) and decl is decl.entity.definition:
            section = decl.entity.latest.attribute("section")
            if section is not None and section.text == "license":
                return decl
    return None


def _incompatible_license(holder: VarDecl) -> str | None:
    text = None if holder.initializer is None else unwrapped(holder.initializer)
    if not isinstance(text, StringLiteral):
        return None
    license = decode(text.data).partition("\0")[0]
    return None if license in _COMPATIBLE else license
