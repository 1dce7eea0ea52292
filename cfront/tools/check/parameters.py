"""Check that each word which a program reads from its context is the parameter it is taken for.

The kernel refuses only a read past the last one. If a function has gained or lost a parameter, the
program loads and reads another.
"""

from collections.abc import Iterator
from typing import Final, NamedTuple

from cfront.btf import types
from cfront.btf.access import type_name
from cfront.btf.compatibility import essential_name
from cfront.btf.reader import MAX_DEPTH, Btf
from cfront.tools.check import findings, report
from cfront.tools.check.bpf_object import BpfObject, Function
from cfront.tools.check.declarations import Parameter, Shape
from cfront.tools.check.findings import Fault, Finding, Need
from cfront.tools.check.provenance import CONTEXT, Provenance
from cfront.tools.check.target_kernel import TargetKernel
from cfront.tools.output import counted

_WORD: Final = 8
_ANY_ADDRESS: Final = "sockaddr"  # stands for the address of any family, as `void` would
_RESULT_NAMES: Final = ("ret", "retval", "rc", "res", "result")


class Prototype(NamedTuple):
    """A kernel function or tracepoint as a program sees it. A result is one more parameter."""

    name: str
    parameters: list[Parameter]
    result: Shape | None

    @classmethod
    def of(cls, btf: Btf, type_id: int, name: str, sees_result: bool) -> "Prototype":
        """`type_id` is a function, a tracepoint's typedef, or a pointer to a function."""
        holder = btf[type_id]
        prototype = btf.strip(holder.type if holder.kind == types.FUNC else type_id)
        if prototype.kind == types.PTR:
            prototype = btf.strip(prototype.type)
        # A tracepoint's callback gets the tracer's own data first.
        members = prototype.members[holder.name.startswith("btf_trace_") :]
        parameters = [
            Parameter(each.name, _shape_of(btf, each.type)) for each in members if each.type
        ]
        has_result = sees_result and btf.strip(prototype.type).id
        return cls(name, parameters, _shape_of(btf, prototype.type) if has_result else None)


def _shape_of(btf: Btf, type_id: int) -> Shape:
    text, proper = type_name(btf, type_id), btf.strip(type_id)
    if proper.kind != types.PTR:
        return Shape(text, btf.size_of(type_id) or 0)
    pointee = btf.strip(proper.type)
    if pointee.kind in types.RECORDS or pointee.kind == types.FWD:
        return Shape(text, _WORD, "record", pointee.name)
    is_opaque = pointee.kind == types.VOID or (pointee.kind == types.INT and pointee.size == 1)
    return Shape(text, _WORD, "void" if is_opaque else "other")


def _by_word(parameters: list[Parameter]) -> list[Parameter]:
    """A record that is passed by value may fill two words."""
    return [each for each in parameters for _ in range(1 + (each.shape.size > _WORD))]


def check_parameters(
    subject: BpfObject, target: TargetKernel, program: Function, prototype: Prototype | None
) -> Iterator[Finding]:
    """A finding for each word that the program reads. `prototype` is None if there is none."""
    uses = Provenance(subject, program, {1: CONTEXT})
    declared = _by_word(subject.declared_parameters(program)) if uses.reads else []
    for word in sorted(set(uses.reads.values())):
        reads = sorted(index for index, read in uses.reads.items() if read == word)
        own = declared[word] if word < len(declared) else None
        title = own.name if own else f"ctx[{word}]"
        need = Need("parameter", f"{title} of {program.name}", subject.locate(reads[0]))
        if prototype is None:
            yield findings.unchecked(need, "no prototype")
            continue
        taken_for = {
            index: _pointer_to(subject.btf, root)
            for index, (base, root) in sorted(uses.members.items())
            if base == word
        }
        comparison = _Comparison(target, prototype, word, title)
        if comparison.actual is None:
            is_raw = program.program_type.startswith("raw_")  # checked only when it is attached
            severity = report.WARNING if is_raw else report.ERROR
            yield findings.missing(need, comparison.past_the_end(), reads, severity)
            continue
        # A cast overrules a declaration that does not fit, and is meant if the declaration does.
        if own is not None and (not taken_for or comparison.confirms(own.shape)):
            taken_for = dict.fromkeys(reads, own.shape)
        problems = {shape: comparison.wrong_type(shape) for shape in set(taken_for.values())}
        faults = [Fault(problems[shape], at) for at, shape in taken_for.items() if problems[shape]]
        if (
            not faults
            and own is not None
            and (problem := comparison.wrong_name(own is declared[-1]))
        ):
            faults = [Fault(problem, index) for index in reads]
        if faults:
            yield Finding(need, report.MISSING, None, tuple(faults))
        elif taken_for:
            yield Finding(need, report.SAME)
        else:
            yield findings.unchecked(need, "its type is not in the object")


def _pointer_to(btf: Btf, record_id: int) -> Shape:
    record = btf.strip(record_id)
    return Shape(f"{type_name(btf, record_id)} *", _WORD, "record", essential_name(record.name))


class _Comparison:
    """One word of the context, as the program calls it and as the kernel fills it."""

    def __init__(self, target: TargetKernel, prototype: Prototype, word: int, title: str) -> None:
        self._target = target
        self._prototype = prototype
        self._title = title
        words = _by_word(prototype.parameters)
        self._is_result = word == len(words)
        self.actual = words[word] if word < len(words) else None
        if self._is_result and prototype.result is not None:
            self.actual = Parameter("", prototype.result)

    def past_the_end(self) -> str:
        return f"'{self._title}' is past the end: {self._signature()}"

    def confirms(self, wanted: Shape) -> bool:
        """Whether both sides name the same record."""
        assert self.actual is not None
        return wanted.record != "" and essential_name(wanted.record) == self.actual.shape.record

    def wrong_type(self, wanted: Shape) -> str:
        assert self.actual is not None
        if self._fits(wanted, self.actual.shape):
            return ""
        return f"'{self._title}' is taken for '{wanted.text}' but {self._reads()}"

    def wrong_name(self, is_last: bool) -> str:
        """Numbers look alike, so the name has to tell that a result is not where it was."""
        assert self.actual is not None
        if self._prototype.result is None or self._is_result or not is_last:
            return ""
        if self._title not in _RESULT_NAMES or self.actual.name in ("", *_RESULT_NAMES):
            return ""
        return f"'{self._title}' is named like the result but {self._reads()}"

    def _reads(self) -> str:
        assert self.actual is not None
        if self._is_result:
            return f"reads the result, of type '{self.actual.shape.text}': {self._signature()}"
        return f"reads '{_declaration(self.actual)}': {self._signature()}"

    def _signature(self) -> str:
        name, parameters, _ = self._prototype
        listed = f" ({', '.join(map(_declaration, parameters))})" if parameters else ""
        return f"'{name}' has {counted(len(parameters), 'parameter')}{listed}"

    def _fits(self, wanted: Shape, actual: Shape) -> bool:
        if wanted.pointee is None or actual.pointee is None:  # a word may hold either
            both_numbers = wanted.pointee is None and actual.pointee is None
            return both_numbers or min(wanted.size, actual.size) >= _WORD
        if "void" in (wanted.pointee, actual.pointee):
            return True
        if wanted.pointee != "record" or actual.pointee != "record":
            return wanted.pointee == actual.pointee
        ours, theirs = essential_name(wanted.record), actual.record
        if ours == theirs or not ours or not theirs or theirs.startswith(_ANY_ADDRESS):
            return True
        starts = self._starts_with(ours)
        # A record that the kernel lacks is the program's own picture of whatever is there.
        return not starts or not starts.isdisjoint(self._starts_with(theirs) | {theirs})

    def _starts_with(self, name: str) -> set[str]:
        """The names of a kernel's record and of all the records at its start."""
        found = set()
        for kind in types.RECORDS:
            for btf, type_id in self._target.kernel.candidates(name, kind)[:1]:
                level = [btf[type_id]]
                for _ in range(MAX_DEPTH):
                    found |= {record.name for record in level}
                    firsts = {
                        m.type for record in level for m in record.members if not m.bit_offset
                    }
                    level = [t for t in map(btf.strip, firsts) if t.kind in types.RECORDS]
            if found:
                break
        return found


def _declaration(parameter: Parameter) -> str:
    text = parameter.shape.text
    return f"{text}{'' if text.endswith('*') else ' '}{parameter.name}".rstrip()
