"""Check that a kernel has what each program's section names, and the parameters that it reads."""

from collections.abc import Iterator
from fnmatch import filter as matching
from pathlib import PurePath
from typing import Final

from cfront.bpf.sections import program_section
from cfront.btf import types
from cfront.btf.reader import Btf
from cfront.tools.check import findings, report
from cfront.tools.check.bpf_object import BpfObject, Function
from cfront.tools.check.findings import Finding, Need
from cfront.tools.check.parameters import Prototype, check_parameters
from cfront.tools.check.target_kernel import TargetKernel

_TRACEPOINT: Final = ("tracepoint", "btf_trace_", types.TYPEDEF)
_FUNCTION: Final = ("function", "", types.FUNC)
_LSM_HOOK: Final = ("LSM hook", "bpf_lsm_", types.FUNC)
# By the start of a section's name: what it attaches to, and that thing's prefix and kind in BTF.
_FOUND_AT_LOAD: Final = {
    **dict.fromkeys(("fentry", "fexit", "fmod_ret", "fsession"), _FUNCTION),
    **dict.fromkeys(("lsm", "lsm_cgroup"), _LSM_HOOK),
    "tp_btf": _TRACEPOINT,
    "iter": ("iterator", "bpf_iter_", types.FUNC),
}
# These load whatever they name, and a loader may attach them elsewhere.
_FOUND_LATER: Final = {
    **dict.fromkeys(("kprobe", "kretprobe"), _FUNCTION),
    **dict.fromkeys(("tp", "tracepoint", "raw_tp", "raw_tracepoint"), _TRACEPOINT),
    **dict.fromkeys(("raw_tp.w", "raw_tracepoint.w"), _TRACEPOINT),
}
_TAKE_PATTERNS: Final = (
    "kprobe.multi", "kretprobe.multi", "kprobe.session",
    "fentry.multi", "fexit.multi", "fsession.multi",
)  # fmt: skip
_SEE_RESULTS: Final = ("fexit", "fmod_ret", "fsession", "lsm", "lsm_cgroup")
_HAVE_PARAMETERS: Final = (*_SEE_RESULTS, "fentry", "tp_btf")
# Their events are no tracepoints, or are made at run time.
_OTHER_EVENTS: Final = ("ftrace", "kprobes", "uprobes", "fprobes", "synthetic", "user_events")
# The compiler merges a system call's wrappers, so BTF may have any one of these.
_SYSTEM_CALL_PREFIXES: Final = (
    "__x64_sys_", "__arm64_sys_", "__riscv_sys_", "__s390x_sys_", "__ia32_sys_", "__do_sys_",
    "__se_sys_", "sys_",
)  # fmt: skip


def check_attachments(subject: BpfObject, target: TargetKernel) -> Iterator[Finding]:
    for program in subject.programs:
        section = program_section(program.section)
        wanted = program.section.partition("/")[2]
        if section is None or not section.takes_target:
            continue
        method = section.name.removesuffix(".s")
        need = Need("attach", program.section.removeprefix("?"), subject.locate(program.start))
        if method == "freplace" or (not wanted and method in _FOUND_AT_LOAD):
            yield findings.unchecked(need, "its loader chooses the target")
        elif method in _FOUND_AT_LOAD:
            yield from _check_typed(subject, target, program, need, method, wanted)
        elif wanted and program not in subject.tail_call_targets:
            yield from _check_untyped(subject, target, program, need, method, wanted)


def _check_typed(
    subject: BpfObject,
    target: TargetKernel,
    program: Function,
    need: Need,
    method: str,
    wanted: str,
) -> Iterator[Finding]:
    noun, prefix, kind = _FOUND_AT_LOAD[method]
    module, _, name = wanted.rpartition(":")
    found = _find(target, module, prefix + name, kind)
    if found is None:
        hint = target.speller.nearest(name, kind, prefix)
        message = f"there is no {noun} '{wanted}' to attach to{hint}"
        yield findings.missing(need, message, [program.start])
    else:
        yield Finding(need, report.SAME)
    if method in _HAVE_PARAMETERS:
        prototype = found and Prototype.of(*found, name, sees_result=method in _SEE_RESULTS)
        yield from check_parameters(subject, target, program, prototype)


def _check_untyped(
    subject: BpfObject,
    target: TargetKernel,
    program: Function,
    need: Need,
    method: str,
    wanted: str,
) -> Iterator[Finding]:
    """A lack is only a warning, and BTF may lack a function that can be probed."""
    category, _, name = wanted.rpartition("/")
    hint = ""
    if method in ("tp", "tracepoint") and not category:
        yield findings.unchecked(need, "it has no category, so the loader must attach it")
        return
    is_call_event = category == "syscalls" and name.startswith(("sys_enter_", "sys_exit_"))
    if method in ("ksyscall", "kretsyscall") or is_call_event:
        name = name.removeprefix("sys_enter_").removeprefix("sys_exit_")
        functions = target.btf.names(types.FUNC)
        noun, exists = (
            "system call",
            any(each + name in functions for each in _SYSTEM_CALL_PREFIXES),
        )
    elif method in _TAKE_PATTERNS:
        noun, exists = "function like", _has_match(target, name)
    elif method not in _FOUND_LATER:  # a probe in a user's program
        return
    elif category in _OTHER_EVENTS or (method.endswith("probe") and "." in name):
        yield findings.unchecked(need, "BTF never has it")
        return
    else:
        noun, prefix, kind = _FOUND_LATER[method]
        module, _, name = name.partition("+")[0].rpartition(":")
        found = _find(target, module, prefix + name, kind)
        exists = found is not None
        hint = "" if exists else target.speller.nearest(name, kind, prefix)
        if method.startswith("raw_"):
            prototype = found and Prototype.of(*found, name, sees_result=False)
            yield from check_parameters(subject, target, program, prototype)
    if category:  # which BTF does not record
        need = need._replace(name=f"{noun} {name}")
    message = f"'{program.name}' loads, but BTF has no {noun} '{name}' to attach it to{hint}"
    is_present = exists or (False if target.is_whole else None)
    yield findings.presence(need, is_present, message, [program.start], report.WARNING)


def _has_match(target: TargetKernel, pattern: str) -> bool:
    pattern = pattern.rpartition(":")[2]
    return bool(matching(target.btf.names(types.FUNC), pattern)) or any(
        matching(module.names(types.FUNC), pattern) for module in target.kernel.modules
    )


def _find(target: TargetKernel, module: str, name: str, kind: int) -> tuple[Btf, int] | None:
    """As in libbpf, `module` need only start a module's name. If it is empty, any will do."""
    if not module:
        return target.kernel.find(name, kind)
    places = [target.btf] if "vmlinux".startswith(module) else []
    places = places or [btf for btf in target.kernel.modules if _name_of(btf).startswith(module)]
    return next(
        ((btf, btf.names(kind)[name][0]) for btf in places if name in btf.names(kind)), None
    )


def _name_of(module: Btf) -> str:
    return PurePath(module.path).name.partition(".")[0].replace("-", "_")
