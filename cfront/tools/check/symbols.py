"""Check that a kernel has an object's kfuncs, ksyms and kconfig options."""

from collections.abc import Iterator
from typing import Final

from cfront.btf import types
from cfront.btf.access import type_name
from cfront.btf.compatibility import TypeComparer, UnresolvableError, essential_name
from cfront.btf.reader import Btf
from cfront.tools.check import findings, report, values
from cfront.tools.check.bpf_object import BpfObject, Extern
from cfront.tools.check.findings import Finding, Need
from cfront.tools.check.guards import Guards
from cfront.tools.check.target_kernel import TargetKernel

_KFUNC_ADDRESSES: Final = "BPF_REFCOUNT"  # came in the version that first gave a kfunc's address


def check_symbols(subject: BpfObject, target: TargetKernel, guards: Guards) -> Iterator[Finding]:
    for name, extern in subject.externs.items():
        place = subject.locate(min(extern.uses, default=None))
        if extern.section == ".ksyms" and subject.btf.strip(extern.declaration.type).id:
            yield _check_ksym(subject, target, guards, extern)
        elif extern.weak:  # it becomes 0, and nothing can go wrong
            continue
        elif extern.section == ".ksyms":
            need = Need("ksym", name, place)
            if name in target.btf.names(types.FUNC) or name in target.btf.names(types.VAR):
                yield Finding(need, report.SAME)
            else:
                yield findings.unchecked(need, "only kallsyms has it")
        elif name.startswith("CONFIG_"):
            need = Need("kconfig", name, place)
            if target.config is None:
                yield findings.unchecked(need, "no configuration")
            else:
                message = f"{name} is not set, and its variable is not __weak"
                yield findings.presence(need, name in target.config, message)


def _check_ksym(
    subject: BpfObject, target: TargetKernel, guards: Guards, extern: Extern
) -> Finding:
    declaration = extern.declaration
    is_function = declaration.kind == types.FUNC
    noun = "kfunc" if is_function else "ksym"
    name = essential_name(declaration.name) if is_function else declaration.name
    need = Need(noun, declaration.name, subject.locate(min(extern.uses, default=None)))
    found = target.kernel.find(name, declaration.kind)
    if found is None:
        problem = f"there is no {noun} '{name}'{target.speller.nearest(name, declaration.kind)}"
    else:
        problem = _type_problem(subject.btf, extern, *found)
    calls = [index for index in extern.uses if index in subject.calls]
    loads = [index for index in extern.uses if index not in subject.calls]
    if not problem:
        for index in loads:
            guards.set_address(index, values.POINTER)
        if is_function and loads and target.has(_KFUNC_ADDRESSES) is False:
            message = f"before Linux 6.4, a program cannot ask whether the kfunc '{name}' exists"
            faults = tuple(findings.on_sight(subject, loads, message))
            return Finding(need, report.MISSING, None, faults)
        return Finding(need, report.SAME)
    if not extern.weak or (found and not is_function):
        return findings.missing(need, problem)
    for index in loads:
        guards.set_address(
            index, values.ZERO if is_function else values.address(values.MISSING_SYMBOL, index)
        )
    return findings.missing(need, problem, calls if is_function else loads)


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
