"""Turn a CO-RE relocation's access string into named steps through its root type."""

from typing import Final, NamedTuple

from cfront.btf import ext, types
from cfront.btf.ext import CoreRelocation
from cfront.btf.reader import MAX_DEPTH, Btf
from cfront.btf.types import BtfError

MAX_ACCESS_LENGTH: Final = 64  # libbpf's limit


class Step(NamedTuple):
    """One named member, array element or enumerator on the way from the root."""

    type_id: int  # the record or enum that holds the name, or an array's element type
    position: int  # among the members, elements or enumerators
    name: str  # empty for an element


class Access(NamedTuple):
    """A path through a type. A field's first step indexes the root pointer, as in `root[0]`.

    Anonymous members are no steps: they count only in `bit_offset`.
    """

    root: int
    steps: tuple[Step, ...]
    bit_offset: int


def parse_access(btf: Btf, relocation: CoreRelocation) -> Access:
    """Follow the access string through the object's own types."""
    root = btf.strip(relocation.type_id)
    parts = relocation.access.split(":")
    if len(parts) > MAX_ACCESS_LENGTH or not all(
        part.isascii() and part.isdigit() and len(part) <= 10 for part in parts
    ):
        raise _bad_access(btf, relocation)
    indices = [int(part) for part in parts]
    if relocation.kind in ext.FIELD_KINDS:
        return _parse_field(btf, relocation, indices)
    if relocation.kind not in ext.ENUMVAL_KINDS and indices == [0]:
        return Access(relocation.type_id, (), 0)
    if relocation.kind in ext.ENUMVAL_KINDS and indices[0] < len(root.enumerators):
        step = Step(root.id, indices[0], root.enumerators[indices[0]].name)
        return Access(relocation.type_id, (step,), 0)
    raise _bad_access(btf, relocation)


def _parse_field(btf: Btf, relocation: CoreRelocation, indices: list[int]) -> Access:
    current = btf.strip(relocation.type_id)
    steps = [Step(current.id, indices[0], "")]
    bit_offset = indices[0] * 8 * (btf.size_of(current.id) or 0)
    for index in indices[1:]:
        if current.kind in types.RECORDS and index < len(current.members):
            member = current.members[index]
            bit_offset += member.bit_offset
            if member.name:
                steps.append(Step(current.id, index, member.name))
            current = btf.strip(member.type)
        elif current.kind == types.ARRAY:
            current = btf.strip(current.type)
            bit_offset += index * 8 * (btf.size_of(current.id) or 0)
            steps.append(Step(current.id, index, ""))
        else:
            raise _bad_access(btf, relocation)
    return Access(relocation.type_id, tuple(steps), bit_offset)


def _bad_access(btf: Btf, relocation: CoreRelocation) -> BtfError:
    return btf.error(relocation.type_id, f"access string {relocation.access!r} does not fit it")


def member_path(access: Access) -> str:
    """The steps as C writes them after the root: `se.load[2].weight`, or an enumerator."""
    text = ""
    for number, step in enumerate(access.steps):
        if step.name:
            text += f".{step.name}" if text else step.name
        elif number or step.position:
            text += f"[{step.position}]"
    return text


def type_name(btf: Btf, type_id: int) -> str:
    """A short name for messages, such as `const struct sock *`. It is not always valid C."""
    prefix = suffix = ""
    current = btf[type_id]
    for _ in range(MAX_DEPTH):
        if current.kind == types.PTR:
            suffix = " *" + suffix
        elif current.kind == types.ARRAY:
            suffix += f"[{current.count}]"
        elif current.kind == types.FUNC_PROTO:
            suffix = " ()" + suffix
        elif current.kind not in types.MODIFIERS:
            name = current.name or ("<anonymous>" if current.id else "void")
            return prefix + f"{current.keyword} {name}".lstrip() + suffix
        elif current.kind != types.TYPE_TAG:
            prefix += types.KIND_NAMES[current.kind].lower() + " "
        current = btf[current.type]
    raise btf.too_deep(type_id)


def describe(btf: Btf, access: Access) -> str:
    """The root and the path together: `struct task_struct::se.vruntime`."""
    root, path = type_name(btf, access.root), member_path(access)
    return f"{root}::{path}" if path else root
