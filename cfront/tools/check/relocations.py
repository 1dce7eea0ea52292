"""Check an object's CO-RE relocations against one kernel."""

from bisect import bisect_right
from typing import Final

from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import wide_immediate
from cfront.btf import core, ext, types
from cfront.btf.access import Step, describe, parse_access, type_name
from cfront.btf.compatibility import UnresolvableError, essential_name
from cfront.btf.core import Kernel, Mismatch, Place, Resolution, Resolver, members_of
from cfront.tools.check import findings, report
from cfront.tools.check.bpf_object import BpfObject, Site
from cfront.tools.check.findings import Fault, Finding, Need
from cfront.tools.check.guards import Guards
from cfront.tools.check.report import Extent, Location
from cfront.tools.check.spelling import Speller, nearest
from cfront.tools.check.target_kernel import TargetKernel

_MAX_OFFSET: Final = 0x7FFF  # of a load or store
_STOP_CAUSES: Final = (
    "is outside the bytes that this file has for it, or away from its initial value"
)
_TYPE_IDS: Final = (ext.TYPE_ID_LOCAL, ext.TYPE_ID_TARGET)


def check_relocations(subject: BpfObject, target: TargetKernel, guards: Guards) -> list[Finding]:
    """One finding for each access: the relocations of one path on one source line."""
    checker = _Checker(subject, target.kernel, target.speller)
    rows: dict[tuple[str, int, str, str], _Row] = {}
    stops = _stops_by_cause(subject)
    for site in subject.relocations:
        outcome = checker.check(site)
        if outcome.value is not None:
            guards.patch(site.instruction, outcome.value)
        location = site.location
        key = (location[0], location[1], outcome.kind, outcome.name)
        row = rows.get(key)
        if row is None:
            row = rows[key] = _Row(outcome, location)
        elif outcome not in row.outcomes:
            row.outcomes.append(outcome)
            row.finding = _merge(row.finding, outcome.finding)
        for message, index, severity, _ in outcome.faults:
            reached = None if index is None else site.instruction
            row.faults.append(Fault(message, reached, severity, location))
        for stop in stops.get(site.instruction, ()):
            message = f"the load stops here: '{outcome.name}' {_STOP_CAUSES}"
            row.faults.append(Fault(message, stop))
    return [row.finding._replace(faults=tuple(row.faults)) for row in rows.values()]


def _stops_by_cause(subject: BpfObject) -> dict[int, list[int]]:
    """A load stop is about the member of the last relocation before it."""
    relocated = sorted(subject.relocation_at) if subject.load_stops else []
    stops: dict[int, list[int]] = {}
    for stop in subject.load_stops:
        if after := bisect_right(relocated, stop):
            stops.setdefault(relocated[after - 1], []).append(stop)
    return stops


class _Outcome:
    """How a relocation fares, at every instruction that is alike."""

    def __init__(self, finding: Finding, value: int | None) -> None:
        self.finding = finding
        self.kind: str = finding.need.kind
        self.name: str = finding.need.name
        self.faults = list(finding.faults)
        self.value = value  # what libbpf writes into the instruction, unless it poisons it


class _Row:
    def __init__(self, first: _Outcome, location: Location) -> None:
        self.finding = first.finding._replace(need=first.finding.need._replace(location=location))
        self.outcomes = [first]
        self.faults: list[Fault] = []


def _merge(first: Finding, second: Finding) -> Finding:
    if first.status == second.status and second.need.relocations[0] in first.need.relocations:
        return first
    kinds = tuple(dict.fromkeys(first.need.relocations + second.need.relocations))
    status = max(first.status, second.status, key=report.STATUSES.index)
    return Finding(first.need._replace(relocations=kinds), status, first.layout or second.layout)


def _layout_of(place: Place, kind: int) -> Extent | None:
    if kind in ext.ENUMVAL_KINDS:
        return Extent(value=core.enumerator_value(place))
    if kind not in ext.FIELD_KINDS:
        return Extent(size=place.btf.size_of(place.access.root))
    try:
        field = core.field_at(place)
    except UnresolvableError:
        return None
    if field.is_bit_field:
        return Extent(field.bit_offset // 8, None, field.bit_offset, field.bit_size)
    return Extent(field.bit_offset // 8, field.bit_size // 8)


class _Checker:
    def __init__(self, subject: BpfObject, kernel: Kernel, speller: Speller) -> None:
        self._object = subject
        self._speller = speller
        self._resolver = Resolver(subject.btf, kernel)
        self._known: dict[tuple[object, ...], _Outcome] = {}

    def check(self, site: Site) -> _Outcome:
        """Inlined copies share the first one's outcome."""
        section, _, type_id, access, kind = site.relocation
        instruction = self._object.code[site.instruction]
        opcode, _, _, offset, imm = instruction.fields()
        upper = self._object.code[site.instruction + 1].imm if opcode == bpf.LOAD_64 else 0
        autoloads = not section.startswith("?")
        candidates = self._resolver.candidate_count(type_id)
        key = (type_id, access, kind, opcode, offset, imm, upper, autoloads, candidates)
        found = self._known.get(key)
        if found is None:
            found = self._known[key] = self._check(site, autoloads)
        return found

    def _check(self, site: Site, autoloads: bool) -> _Outcome:
        index, relocation, location = site.instruction, site.relocation, site.location
        btf, kind = self._object.btf, relocation.kind
        local = Place(btf, parse_access(btf, relocation))
        need = Need(
            "field" if kind in ext.FIELD_KINDS else "enum" if kind in ext.ENUMVAL_KINDS else "type",
            describe(btf, local.access),
            location,
            (ext.RELOCATION_NAMES[kind],),
            _layout_of(local, kind),
        )
        try:
            resolution = self._resolver.resolve(relocation)
            fault = self._fault(site, need.name, resolution)
        except UnresolvableError as error:
            message = f"libbpf cannot relocate '{need.name}': {error}"
            refusal = Fault(message, None if autoloads else index)
            return _Outcome(Finding(need, report.REFUSED, None, (refusal,)), None)
        faults = () if fault is None else (fault,)
        if resolution.target is None:
            return _Outcome(Finding(need, report.MISSING, None, faults), resolution.value)
        layout = _layout_of(resolution.target, kind)
        status = findings.compare(need.local, layout)
        return _Outcome(Finding(need, status, layout, faults), resolution.value)

    def _fault(self, site: Site, name: str, result: Resolution) -> Fault | None:
        """What is wrong if the patched instruction gets run."""
        index, relocation = site.instruction, site.relocation
        if result.value is None:
            return Fault(self._why_missing(result), index)
        self._validate(index, relocation.kind, result.local)
        opcode = self._object.code[index].opcode
        if opcode & bpf.CLASS_MASK in bpf.MEMORY_CLASSES:
            if result.value > _MAX_OFFSET:
                raise UnresolvableError(f"offset {result.value} is too large for a load or store")
            if relocation.kind == ext.FIELD_BYTE_OFFSET and result.target is not None:
                problem = _resizing_problem(opcode, result.local, result.target)
                if problem:
                    return Fault(f"'{name}' {problem}", index)
        if result.target is None and relocation.kind not in ext.EXISTENCE_KINDS:
            what = "size" if relocation.kind == ext.TYPE_SIZE else "id"
            message = f"the type's {what} becomes 0: {self._why_missing(result)}"
            return Fault(message, index, report.WARNING)
        return None

    def _validate(self, index: int, kind: int, local: Place) -> None:
        """libbpf insists that the instruction holds what the object's own types give."""
        instruction = self._object.code[index]
        group = instruction.opcode & bpf.CLASS_MASK
        if instruction.opcode == bpf.LOAD_64:
            held = wide_immediate(instruction, self._object.code[index + 1])
        elif group in bpf.MEMORY_CLASSES:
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

    def _why_missing(self, result: Resolution) -> str:
        btf, access = result.local
        root = btf[access.root]
        if result.mismatch is None:
            name = essential_name(root.name)
            missing = f"{root.keyword} {name}".lstrip()
            return f"there is no '{missing}'{self._speller.nearest(name, root.kind)}"
        if not access.steps:
            return f"the kernel's '{type_name(btf, root.id)}' is another kind of type"
        return _explain_mismatch(result.mismatch, access.steps[result.mismatch.step])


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


def _explain_mismatch(mismatch: Mismatch, wanted: Step) -> str:
    """Why a path stops at the step `wanted`."""
    btf = mismatch.btf
    container = btf[mismatch.container]
    described = type_name(btf, container.id)
    if mismatch.found_type is not None:
        found = type_name(btf, mismatch.found_type)
        return f"member '{wanted.name}' of '{described}' has the incompatible type '{found}'"
    if not wanted.name:
        return f"'{described}' has no element {wanted.position}"
    if container.kind in types.ENUMS:
        name = essential_name(wanted.name)
        hint = nearest(name, [entry.name for entry in container.enumerators])
        return f"'{described}' has no enumerator '{name}'{hint}"
    hint = nearest(wanted.name, [step.name for step, _, _ in members_of(btf, container)])
    return f"'{described}' has no member '{wanted.name}'{hint}"
