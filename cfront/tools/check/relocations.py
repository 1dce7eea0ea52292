"""Check an object's CO-RE relocations against one kernel."""

from typing import Final

from cfront.btf import core, ext, types
from cfront.btf.access import describe, parse_access, type_name
from cfront.btf.compatibility import UnresolvableError
from cfront.btf.core import Kernel, Place, Resolution, Resolver
from cfront.btf.ext import CoreRelocation
from cfront.tools.check import findings, report
from cfront.tools.check import instructions as bpf
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.check.findings import Fault, Finding, Need
from cfront.tools.check.guards import Guards
from cfront.tools.check.report import Layout

_MAX_OFFSET: Final = 0x7FFF  # of a load or store
_MEMORY_CLASSES: Final = (bpf.LDX, bpf.ST, bpf.STX)
_TYPE_IDS: Final = (ext.TYPE_ID_LOCAL, ext.TYPE_ID_TARGET)


def check_relocations(subject: BpfObject, kernel: Kernel, guards: Guards) -> list[Finding]:
    """One finding for each access: the relocations of one path on one source line."""
    checker = _Checker(subject, kernel, guards)
    merged: dict[tuple[str, int, str, str], Finding] = {}
    for index, relocation in subject.relocations:
        finding = checker.check(index, relocation)
        need = finding.need
        key = (need.location.file, need.location.line, need.kind, need.name)
        merged[key] = _merge(merged[key], finding) if key in merged else finding
    return list(merged.values())


def _merge(first: Finding, second: Finding) -> Finding:
    kinds = tuple(dict.fromkeys(first.need.relocations + second.need.relocations))
    status = max(first.status, second.status, key=report.STATUSES.index)
    need = first.need._replace(relocations=kinds)
    return Finding(need, status, first.layout or second.layout, first.faults + second.faults)


def layout_of(place: Place, kind: int) -> Layout | None:
    if kind in ext.ENUMVAL_KINDS:
        return Layout(value=core.enumerator_value(place))
    if kind not in ext.FIELD_KINDS:
        return Layout(size=place.btf.size_of(place.access.root))
    try:
        field = core.field_at(place)
    except UnresolvableError:
        return None
    if field.is_bit_field:
        return Layout(field.bit_offset // 8, None, field.bit_offset, field.bit_size)
    return Layout(field.bit_offset // 8, field.bit_size // 8)


class _Checker:
    def __init__(self, subject: BpfObject, kernel: Kernel, guards: Guards) -> None:
        self._object = subject
        self._kernel = kernel
        self._guards = guards
        self._resolver = Resolver(subject.btf, kernel)
        self._needs: dict[tuple[int, str, int], Need] = {}
        self._explanations: dict[tuple[int, str, int], str] = {}

    def check(self, index: int, relocation: CoreRelocation) -> Finding:
        need = self._need(relocation)._replace(location=self._object.locate(index))
        try:
            resolution = self._resolver.resolve(relocation)
            fault = self._apply(index, relocation, resolution)
        except UnresolvableError as error:
            message = f"libbpf cannot relocate '{need.name}': {error}"
            function = self._object.function_at(index)
            loaded = function is not None and function.autoloads
            return Finding(need, report.REFUSED, None, (Fault(message, None if loaded else index),))
        faults = () if fault is None else (fault,)
        if resolution.target is None:
            return Finding(need, report.MISSING, None, faults)
        layout = layout_of(resolution.target, relocation.kind)
        return Finding(need, findings.compare(need.local, layout), layout, faults)

    def _need(self, relocation: CoreRelocation) -> Need:
        key = relocation[2:]
        if key not in self._needs:
            btf, kind = self._object.btf, relocation.kind
            access = parse_access(btf, relocation)
            self._needs[key] = Need(
                "field"
                if kind in ext.FIELD_KINDS
                else "enum"
                if kind in ext.ENUMVAL_KINDS
                else "type",
                describe(btf, access),
                self._object.locate(None),
                (ext.RELOCATION_NAMES[kind],),
                layout_of(Place(btf, access), kind),
            )
        return self._needs[key]

    def _apply(self, index: int, relocation: CoreRelocation, result: Resolution) -> Fault | None:
        """Patch the instruction as libbpf would, and say what is wrong if it gets run."""
        if result.value is None:
            return Fault(self._explain(relocation, result), index)
        self._validate(index, relocation.kind, result.local)
        opcode = self._object.code[index].opcode
        if opcode & bpf.CLASS_MASK in _MEMORY_CLASSES:
            if result.value > _MAX_OFFSET:
                raise UnresolvableError(f"offset {result.value} is too large for a load or store")
            if relocation.kind == ext.FIELD_BYTE_OFFSET and result.target is not None:
                problem = _resizing_problem(opcode, result.local, result.target)
                if problem:
                    return Fault(f"'{self._need(relocation).name}' {problem}", index)
        self._guards.patch(index, result.value)
        if result.target is None and relocation.kind not in ext.EXISTENCE_KINDS:
            what = "size" if relocation.kind == ext.TYPE_SIZE else "id"
            message = f"the type's {what} becomes 0: {self._explain(relocation, result)}"
            return Fault(message, index, report.WARNING)
        return None

    def _validate(self, index: int, kind: int, local: Place) -> None:
        """libbpf insists that the instruction holds what the object's own types give."""
        instruction = self._object.code[index]
        group = instruction.opcode & bpf.CLASS_MASK
        if instruction.opcode == bpf.LOAD_64:
            held = bpf.wide_immediate(instruction, self._object.code[index + 1])
        elif group in _MEMORY_CLASSES:
            held = instruction.offset
        elif group in (bpf.ALU, bpf.ALU64) and not instruction.opcode & bpf.FROM_REGISTER:
            held = instruction.imm
        else:
            raise UnresolvableError("its instruction has no constant to replace")
        # Compilers may choose another load for a bit-field, and linkers renumber types.
        depends_on_load = kind in (ext.FIELD_BYTE_OFFSET, ext.FIELD_BYTE_SIZE, ext.FIELD_LSHIFT_U64)
        if kind in _TYPE_IDS or (depends_on_load and core.field_at(local).is_bit_field):
            return
        expected = core.value_of(local, kind)
        if held % (1 << 64) != expected:
            raise UnresolvableError(f"its instruction holds {held} where {expected} is expected")

    def _explain(self, relocation: CoreRelocation, result: Resolution) -> str:
        key = relocation[2:]
        if key not in self._explanations:
            self._explanations[key] = self._why_missing(result)
        return self._explanations[key]

    def _why_missing(self, result: Resolution) -> str:
        btf, access = result.local
        root = btf[access.root]
        if result.mismatch is None:
            return findings.explain_no_type(self._kernel, root.keyword, root.name, root.kind)
        if not access.steps:
            return f"the kernel's '{type_name(btf, root.id)}' is another kind of type"
        return findings.explain_mismatch(result.mismatch, access.steps[result.mismatch.step])


def _resizing_problem(opcode: int, local: Place, target: Place) -> str:
    """libbpf changes the width of a load or store, but only where zero extension is right."""
    old_size, new_size = core.load_size(local), core.load_size(target)
    if old_size == new_size:
        return ""
    old, new = core.field_at(local), core.field_at(target)
    if old.is_bit_field or new.is_bit_field:
        side = "the kernel" if new.is_bit_field else "the program"
        return f"is a bit-field only in {side}; read it with BPF_CORE_READ_BITFIELD"
    unsigned = all(
        field.type.kind == types.INT and field.type.encoding != types.INT_SIGNED
        for field in (old, new)
    )
    if not unsigned and not old.type.kind == new.type.kind == types.PTR:
        return (
            f"has {new_size} bytes instead of {old_size}, and libbpf adjusts a direct access "
            "only to an unsigned integer or a pointer"
        )
    if bpf.access_size(opcode) != old_size or new_size not in (1, 2, 4, 8):
        raise UnresolvableError(
            f"its load or store cannot follow a change from {old_size} to {new_size} bytes"
        )
    return ""
