"""How arguments and results travel: the BPF and System V x86-64 conventions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.layout import alignment_of, size_of
from cfront.ast.types import (
    VOID,
    ArrayType,
    ComplexType,
    FloatType,
    FunctionType,
    RecordType,
    Type,
    VectorType,
    as_integer,
    as_record,
    is_aggregate,
)
from cfront.basic import limits
from cfront.codegen.messages import HUGE_BY_VALUE
from cfront.codegen.types import is_signed, scalar_type, without_atomic

if TYPE_CHECKING:
    from cfront.codegen.context import ModuleState

IGNORED: Final = 0
SCALAR: Final = 1
IN_PIECES: Final = 2  # the object's bytes, in one IR value for each eightbyte or for all of it
IN_MEMORY: Final = 3

INTEGER_REGISTERS: Final = 6
SSE_REGISTERS: Final = 8

_NO_CLASS: Final = ""
_INTEGER: Final = "integer"
_SSE: Final = "sse"
_X87: Final = "x87"
_MEMORY: Final = "memory"


class Passing:
    """`pieces` are IR types with their offsets in the object; `attributes` ends with a space."""

    def __init__(self, kind: int, pieces: list[tuple[str, int]], attributes: str = "") -> None:
        self.kind: Final = kind
        self.pieces: Final = pieces
        self.attributes: Final = attributes
        self.alignment = 0  # of the copy in memory
        self.integer_registers = 0
        self.sse_registers = 0


class Signature:
    """`fixed` counts the parameters before `...`, and is negative if there is none."""

    def __init__(self, result: Passing, parameters: list[Passing], fixed: int) -> None:
        self.result: Final = result
        self.parameters: Final = parameters
        self.variadic: Final = fixed >= 0
        pieces = [type for type, _ in result.pieces]
        self.returns = "void"
        if result.kind in (SCALAR, IN_PIECES):
            self.returns = pieces[0] if len(pieces) == 1 else "{ " + ", ".join(pieces) + " }"
        self.return_attributes: Final = result.attributes if result.kind == SCALAR else ""
        types = ["ptr"] if result.kind == IN_MEMORY else []
        for passing in parameters[:fixed] if fixed >= 0 else parameters:
            types += [type for type, _ in passing.pieces]
        self.type: Final = f"{self.returns} ({', '.join(types + ['...'] * self.variadic)})"


def declared_signature(module: ModuleState, type: FunctionType) -> Signature:
    signature = module.signatures.get(type)
    if signature is None:
        fixed = len(type.parameters) if type.variadic or not type.prototyped else -1
        signature = module.signatures[type] = arrange(module, type.result, type.parameters, fixed)
    return signature


def arrange(module: ModuleState, result: Type, parameters: list[Type], fixed: int) -> Signature:
    returned = _result(module, result)
    integers = INTEGER_REGISTERS - (returned.kind == IN_MEMORY)
    vectors = SSE_REGISTERS
    passings: list[Passing] = []
    for type in parameters:
        passing = argument(module, type)
        if passing.integer_registers <= integers and passing.sse_registers <= vectors:
            integers -= passing.integer_registers
            vectors -= passing.sse_registers
        elif passing.kind == IN_PIECES:
            passing = _by_value(module, type)
        passings.append(passing)
    return Signature(returned, passings, fixed)


def argument(module: ModuleState, type: Type) -> Passing:
    """How an argument travels while there are registers left."""
    record = as_record(type)
    if record is not None and record.is_defined and record.has("transparent_union"):
        fields = record.body.fields
        if fields and not is_aggregate(fields[0].type):
            return _counted(module, Passing(IN_PIECES, [(module.types.memory(fields[0].type), 0)]))
    if not is_aggregate(type):
        return _counted(module, _scalar(type, "noundef "))
    size = size_of(type)
    if size == 0:
        return Passing(IGNORED, [])
    if module.target.is_bpf:
        if size > 16:
            return _by_value(module, type)
        return Passing(IN_PIECES, [(f"i{size * 8}" if size <= 8 else "[2 x i64]", 0)])
    pieces = _eightbytes(type)
    if pieces is None or any([piece == "x86_fp80" for piece, _ in pieces]):
        return _by_value(module, type)
    return _counted(module, Passing(IN_PIECES if pieces else IGNORED, pieces))


def _result(module: ModuleState, type: Type) -> Passing:
    if type.proper is VOID:
        return Passing(IGNORED, [])
    if not is_aggregate(type):
        # A BPF caller extends a narrow result itself, since a kernel function may not have.
        return (
            Passing(SCALAR, [(scalar_type(type), 0)]) if module.target.is_bpf else _scalar(type, "")
        )
    pieces = None if module.target.is_bpf else _eightbytes(type)
    if pieces is not None:
        return Passing(IN_PIECES if pieces else IGNORED, pieces)
    attributes = (
        f"dead_on_unwind writable sret({module.types.memory(type)}) align {alignment_of(type)} "
    )
    return Passing(IN_MEMORY, [("ptr", 0)], attributes)


def _scalar(type: Type, attributes: str) -> Passing:
    integer = as_integer(type)
    if integer is not None and integer.bits < 32:
        attributes += "signext " if is_signed(type) else "zeroext "
    lowered = scalar_type(type)
    return Passing(SCALAR, [(lowered, 0)], attributes)


def _by_value(module: ModuleState, type: Type) -> Passing:
    record = as_record(without_atomic(type))
    if record is not None and size_of(type) > limits.OBJECT_BYTES:
        module.diagnostics.report(HUGE_BY_VALUE, record.loc, type, limits.OBJECT_BYTES)
    alignment = max(alignment_of(type), 1 if module.target.is_bpf else 8)
    attributes = f"noundef byval({module.types.memory(type)}) align {alignment} "
    passing = Passing(IN_MEMORY, [("ptr", 0)], attributes)
    passing.alignment = alignment
    return passing


def _counted(module: ModuleState, passing: Passing) -> Passing:
    if not module.target.is_bpf:
        for type, _ in passing.pieces:
            if type in ("float", "double"):
                passing.sse_registers += 1
            elif type != "x86_fp80":
                passing.integer_registers += 2 if type[0] == "i" and int(type[1:]) > 64 else 1
    return passing


def _eightbytes(type: Type) -> list[tuple[str, int]] | None:
    """The registers that System V gives an aggregate, or None if it goes in memory."""
    size = size_of(type)
    classes = [_NO_CLASS, _NO_CLASS]
    if size > 16 or not _classify(type, 0, classes) or _MEMORY in classes:
        return None
    if _X87 in classes:
        return [("x86_fp80", 0)] if classes[0] == classes[1] else None
    pieces: list[tuple[str, int]] = []
    for offset in (0, 8):
        rest = min(size - offset, 8)
        if classes[offset // 8] == _INTEGER:
            pieces.append((f"i{rest * 8}", offset))
        elif classes[offset // 8] == _SSE:
            pieces.append(("float" if rest <= 4 else "double", offset))
    return pieces


def _classify(type: Type, offset: int, classes: list[str]) -> bool:
    """Merges an object's class into its eightbytes; False if it is out of alignment."""
    proper = without_atomic(type).proper
    size = size_of(proper)
    if isinstance(proper, RecordType):
        for field in proper.decl.body.fields if proper.decl.is_defined else []:
            start = offset * 8 + field.bit_offset
            if not field.is_bit_field:
                if not _classify(field.type, start // 8, classes):
                    return False
            elif field.name:
                _merge(classes, start // 8, (start + field.bit_width + 7) // 8, _INTEGER)
        return True
    if isinstance(proper, (ArrayType, ComplexType, VectorType)):
        starts = range(offset, offset + size, size_of(proper.element) or 1)
        return all([_classify(proper.element, start, classes) for start in starts])
    kind = _INTEGER if not isinstance(proper, FloatType) else _SSE if size <= 8 else _X87
    _merge(classes, offset, offset + size, kind)
    return offset % alignment_of(proper) == 0


def _merge(classes: list[str], start: int, end: int, kind: str) -> None:
    for index in range(start // 8, (end + 7) // 8):
        present = classes[index]
        if present in (_NO_CLASS, kind):
            classes[index] = kind
        elif present != _MEMORY:
            classes[index] = _INTEGER if _INTEGER in (present, kind) else _MEMORY
