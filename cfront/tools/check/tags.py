"""Check the tags whose meaning depends on the kernel: on its age, or on its types.

The compiler checks all that one file decides.
"""

from collections.abc import Iterator
from typing import Final

from cfront.bpf import helpers, tags
from cfront.bpf.sections import CONTEXTS
from cfront.btf import types
from cfront.btf.access import type_name
from cfront.btf.compatibility import essential_name
from cfront.btf.reader import Btf
from cfront.btf.types import BtfType
from cfront.tools.check import findings, report
from cfront.tools.check.bpf_object import BpfObject, Function
from cfront.tools.check.findings import Finding, Need
from cfront.tools.check.loader import needs_libbpf
from cfront.tools.check.provenance import Provenance
from cfront.tools.check.target_kernel import TargetKernel

_KPTR_RENAMED: Final = "kptr_untrusted"  # came when `kptr_ref` became `kptr`
_EXCHANGED: Final = ("kptr", "percpu_kptr", tags.FORMER_KPTR)  # by `bpf_kptr_xchg`
_MAX_NESTING: Final = 32  # as in the kernel


def check_tags(subject: BpfObject, target: TargetKernel) -> Iterator[Finding]:
    btf = subject.btf
    functions = {function.name: function for function in subject.functions}
    for declared in btf.of_kind(types.DECL_TAG):
        tag, owner = tags.find(tags.DECL, declared.name), btf[declared.type]
        function = functions.get(owner.name) if owner.kind == types.FUNC else None
        if tag is None or not tag.witness:
            continue
        if tag.name.startswith("arg:"):
            parameters = btf[owner.type].members
            if function and function.is_global and 0 <= declared.component < len(parameters):
                yield _argument(subject, target, tag, function, owner, declared.component)
        else:  # the kfuncs that go with these give the errors
            start = function.start if function else None
            need = Need("tag", f"{declared.name} on {owner.name}", subject.locate(start))
            message = f"the tag '{tag.name}' means nothing before Linux {tag.linux}"
            yield findings.presence(need, target.has(tag.witness), message, [start], report.WARNING)
    yield from _fields(subject, target)


def _argument(
    subject: BpfObject,
    target: TargetKernel,
    tag: tags.Tag,
    function: Function,
    owner: BtfType,
    position: int,
) -> Finding:
    btf = subject.btf
    parameter = btf[owner.type].members[position]
    pointee = btf.strip(btf.strip(parameter.type).type)
    title = f"{tag.name} on {parameter.name} of {function.name}"
    need = Need("tag", title, subject.locate(function.start))
    is_known = target.has(tag.witness)
    if is_known is False and tag.name == "arg:ctx":
        if pointee.name in CONTEXTS.values():
            return Finding(need, report.SAME)
        if subject.types_that_run(function) <= CONTEXTS.keys():
            feature = f"'arg:ctx' on kernels before {tag.linux}"
            return needs_libbpf(need, target, (1, 4), feature, [function.start])
    if is_known is False and tag.name == "arg:nonnull":
        uses = Provenance(subject, function, {position + 1: 0})
        if uses.tests:
            return Finding(need, report.GUARDED)
        if not uses.dereferences and not uses.members:
            return findings.unchecked(need, "the kernel ignores it")
        message = (
            f"'{parameter.name}' needs a test for null: 'arg:nonnull' came in Linux {tag.linux}"
        )
        return findings.missing(need, message, [function.start])
    names_kernel_type = tag.name == "arg:trusted" or (
        tag.name == "arg:untrusted" and pointee.kind in types.RECORDS
    )
    if is_known and names_kernel_type and (problem := _kernel_type_problem(target, btf, pointee)):
        message = (
            f"'{tag.name}' on '{parameter.name}' needs one of the kernel's own types: {problem}"
        )
        return findings.missing(need, message, [function.start])
    message = f"the tag '{tag.name}' on '{parameter.name}' needs Linux {tag.linux}"
    return findings.presence(need, is_known, message, [function.start])


def _kernel_type_problem(target: TargetKernel, btf: Btf, pointee: BtfType) -> str:
    name = essential_name(pointee.name)
    text = f"{pointee.keyword} {name}".strip() or type_name(btf, pointee.id)
    found = target.kernel.candidates(name, pointee.kind) if name else []
    if not found:
        if pointee.kind == types.FWD:
            return f"the object only declares '{text}'"
        return f"there is no '{text}'{target.speller.nearest(name, pointee.kind)}"
    if len(found) > 1:
        return f"{len(found)} types are called '{text}'"
    return "" if found[0][0] is target.btf else f"'{text}' belongs to a module"


def _fields(subject: BpfObject, target: TargetKernel) -> Iterator[Finding]:
    """The tagged pointers in maps' values and in global variables."""
    btf = subject.btf
    if not any(
        btf.name_of(i) in (*tags.FIELD_TAGS, tags.FORMER_KPTR)
        for i in btf.ids_of_kind(types.TYPE_TAG)
    ):
        return
    homes = [
        (name, definition.types["value"], uses)
        for name, definition, uses in subject.maps
        if "value" in definition.types
    ]
    homes += [(each.name, each.type, each.uses) for each in subject.variables]
    fields = [
        (home, *field) for home in homes for field in _tagged_pointers(btf, home[1], home[0], 0)
    ]
    # Which field a call exchanges is not followed, so one that the kernel knows excuses them all.
    exchanges = subject.helper_calls.get(helpers.NUMBERS["kptr_xchg"], [])
    if any(tag in _EXCHANGED and _knows(target, tag)[0] for _, _, tag, _ in fields):
        exchanges = []
    for (_, _, uses), path, tag, pointee in fields:
        need = Need("tag", f"{tag} on {path}", subject.locate(min(uses, default=None)))
        is_known, message = _knows(target, tag)
        is_kernels = bool(target.btf.find(pointee.name, types.STRUCT))
        if is_known and tag == "uptr" and is_kernels:
            message = f"'{path}' is a uptr to 'struct {pointee.name}', which is a kernel type"
            yield findings.missing(need, message)
        elif is_known and tag in _EXCHANGED and is_kernels:
            yield findings.unchecked(need, "BTF does not list destructors")
        elif is_known is not False:
            yield findings.presence(need, is_known, message)
        elif exchanges and tag in _EXCHANGED:
            yield findings.missing(need, message, exchanges)
        else:
            message += ", so the verifier refuses any code that follows this pointer"
            yield findings.missing(need, message, severity=report.WARNING)


def _knows(target: TargetKernel, text: str) -> tuple[bool | None, str]:
    """Whether a field's tag has its present meaning, and what to say if not."""
    tag = tags.find(tags.TYPE, _KPTR_RENAMED if text in ("kptr", tags.FORMER_KPTR) else text)
    assert tag is not None
    is_new = target.has(tag.witness)
    if text == tags.FORMER_KPTR:
        is_known = is_new is False and target.has("BPF_KPTR_REF")
        message = (
            f"the tag '{text}' is known only from Linux 5.19 until it became 'kptr' in {tag.linux}"
        )
        return None if is_new is None else is_known, message
    if text == "kptr":
        return is_new, f"before Linux {tag.linux}, a 'kptr' holds no reference"
    return is_new, f"the tag '{text}' needs Linux {tag.linux}"


def _tagged_pointers(
    btf: Btf, type_id: int, path: str, depth: int
) -> Iterator[tuple[str, str, BtfType]]:
    """The path, tag and pointee of each managed pointer that a type holds by value."""
    current = btf.strip(type_id)
    if depth > _MAX_NESTING:
        return
    if current.kind == types.PTR:
        tag = btf[current.type]
        if tag.kind == types.TYPE_TAG and tag.name in (*tags.FIELD_TAGS, tags.FORMER_KPTR):
            yield path, tag.name, btf.strip(tag.id)
    elif current.kind == types.ARRAY:
        yield from _tagged_pointers(btf, current.type, path, depth + 1)
    elif current.kind == types.STRUCT:
        for member in current.members:
            inner = f"{path}.{member.name}" if member.name else path
            yield from _tagged_pointers(btf, member.type, inner, depth + 1)
