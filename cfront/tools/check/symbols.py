"""Check that a kernel has an object's kfuncs, typed ksyms and attach targets."""

from pathlib import PurePath
from typing import Final

from cfront.btf import types
from cfront.btf.access import type_name
from cfront.btf.compatibility import TypeComparer, UnresolvableError, essential_name
from cfront.btf.core import Kernel
from cfront.btf.reader import Btf
from cfront.tools.check import report, values
from cfront.tools.check.bpf_object import BpfObject, Extern, Function
from cfront.tools.check.findings import Fault, Finding, Need
from cfront.tools.check.guards import Guards
from cfront.tools.check.spelling import Speller

# By the start of a section's name: what it attaches to, and that thing's prefix and kind in BTF.
_ATTACH_POINTS: Final = {
    "fentry": ("function", "", types.FUNC),
    "fexit": ("function", "", types.FUNC),
    "fmod_ret": ("function", "", types.FUNC),
    "fsession": ("function", "", types.FUNC),
    "tp_btf": ("tracepoint", "btf_trace_", types.TYPEDEF),
    "lsm": ("LSM hook", "bpf_lsm_", types.FUNC),
    "lsm_cgroup": ("LSM hook", "bpf_lsm_", types.FUNC),
    "iter": ("iterator", "bpf_iter_", types.FUNC),
}


def check_symbols(
    subject: BpfObject, kernel: Kernel, guards: Guards, speller: Speller
) -> list[Finding]:
    found = [_check_attachment(subject, kernel, speller, program) for program in subject.programs]
    found += [
        _check_ksym(subject, kernel, guards, speller, extern)
        for extern in subject.externs.values()
        # One of type void is looked up in kallsyms, about which BTF says nothing.
        if extern.section == ".ksyms" and subject.btf.strip(extern.declaration.type).id
    ]
    return [finding for finding in found if finding is not None]


def _check_attachment(
    subject: BpfObject, kernel: Kernel, speller: Speller, program: Function
) -> Finding | None:
    section = program.section.removeprefix("?")
    program_type, _, wanted = section.partition("/")
    point = _ATTACH_POINTS.get(program_type.removesuffix(".s"))
    if point is None or not wanted:  # without a name, the loader chooses the target
        return None
    noun, prefix, kind = point
    need = Need("attach", section, subject.locate(program.start))
    module, _, name = wanted.rpartition(":")
    if module:
        exists = any(
            prefix + name in btf.names(kind)
            for btf in (kernel.btf, *kernel.modules)
            if ("vmlinux" if btf is kernel.btf else _module_name(btf)).startswith(module)
        )
    else:
        exists = kernel.find(prefix + name, kind) is not None
    if exists:
        return Finding(need, report.SAME)
    message = f"there is no {noun} '{wanted}' to attach to{speller.nearest(name, kind, prefix)}"
    return Finding(need, report.MISSING, None, (Fault(message, need.location, program.start),))


def _module_name(btf: Btf) -> str:
    return PurePath(btf.path).name.partition(".")[0].replace("-", "_")


def _check_ksym(
    subject: BpfObject, kernel: Kernel, guards: Guards, speller: Speller, extern: Extern
) -> Finding:
    declaration = extern.declaration
    is_function = declaration.kind == types.FUNC
    noun = "kfunc" if is_function else "ksym"
    name = essential_name(declaration.name) if is_function else declaration.name
    need = Need(noun, declaration.name, subject.locate(min(extern.uses, default=None)))
    found = kernel.find(name, declaration.kind)
    if found is None:
        problem = f"there is no {noun} '{name}'{speller.nearest(name, declaration.kind)}"
    else:
        problem = _type_problem(subject.btf, extern, *found)
    calls = [index for index in extern.uses if index in subject.calls]
    loads = [index for index in extern.uses if index not in subject.calls]
    if not problem:
        for index in loads:
            guards.set_address(index, values.POINTER)
        return Finding(need, report.SAME)
    if not extern.weak or (found and not is_function):
        return Finding(need, report.MISSING, None, (Fault(problem, need.location),))
    for index in loads:
        guards.set_address(
            index, values.ZERO if is_function else values.address(values.MISSING_SYMBOL, index)
        )
    faults = tuple(
        Fault(problem, subject.locate(index), index) for index in (calls if is_function else loads)
    )
    return Finding(need, report.MISSING, None, faults)


def _type_problem(local: Btf, extern: Extern, btf: Btf, type_id: int) -> str:
    ours, theirs = extern.declaration, btf[type_id]
    try:
        if TypeComparer(local, btf).compatible(ours.type, theirs.type):
            return ""
    except UnresolvableError:
        pass
    if ours.kind != types.FUNC:
        return f"ksym '{theirs.name}' has the incompatible type '{type_name(btf, theirs.type)}'"
    prototype = btf[theirs.type]
    parameters = ", ".join(type_name(btf, parameter.type) for parameter in prototype.members)
    signature = f"{type_name(btf, prototype.type)} ({parameters or 'void'})"
    return f"kfunc '{theirs.name}' has the incompatible type '{signature}'"
