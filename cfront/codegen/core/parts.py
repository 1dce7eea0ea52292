"""The parts of a relocatable record that the program uses, and how to reach or ask about one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.declarations import FieldDecl
from cfront.ast.layout import size_of
from cfront.ast.types import ArrayType, Type, as_record, element_of
from cfront.codegen import lvalues
from cfront.codegen.core import chains, members
from cfront.codegen.core.chains import Step
from cfront.codegen.core.layouts import MOST_ELEMENTS
from cfront.codegen.place import Place
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

# The members and array indices that lead from an object to a part with no relocatable record in it.
Path = tuple[FieldDecl | int, ...]


def paths(
    fn: FunctionState, type: Type, wanted: set[FieldDecl], by_element: bool = False
) -> list[Path]:
    """With `by_element`, a short array of any type is split up."""
    proper = type.proper
    count = (proper.count or 0) if isinstance(proper, ArrayType) else 0
    if not (fn.module.core.holders.holds(type) or (by_element and 0 < count <= MOST_ELEMENTS)):
        return [()] if size_of(type) else []
    if isinstance(proper, ArrayType):
        inner = paths(fn, proper.element, wanted, by_element)
        return [(index, *rest) for index in range(min(count, MOST_ELEMENTS)) for rest in inner]
    record = as_record(type)
    fields = [] if record is None else [field for field in record.body.fields if field in wanted]
    return [
        (field, *rest) for field in fields for rest in paths(fn, field.type, wanted, by_element)
    ]


def follow(fn: FunctionState, place: Place, path: Path, relocated: bool) -> Place:
    """Reaches the part as the expression `place.a[1].b` would."""
    after_relocated_member = False
    for step in path:
        if isinstance(step, int):
            place = element(fn, place, step, after_relocated_member)
        else:
            after_relocated_member = relocated and step.parent.is_relocatable
            if after_relocated_member:
                place = members.relocated_member(fn, place, step)
            else:
                place = lvalues.member(fn, place, step)
    return place


def element(fn: FunctionState, array: Place, index: int, relocated: bool) -> Place:
    first = Place(array.pointer, element_of(array.type), array.alignment)
    pointer = members.relocated_element(fn, array.pointer, array.type, index) if relocated else None
    if pointer is None:
        return lvalues.element(fn, first, integer(64, index), "inbounds ")
    return lvalues.element_at(first, integer(64, index), pointer)


def query(fn: FunctionState, type: Type, path: Path) -> Step | None:
    """The end of the path's chain, to ask the loader about."""
    nowhere = Place(Value("ptr", "null"), type, 1)
    step = fn.core.steps.get(follow(fn, nowhere, path, True).pointer)
    if step is None or step.relocation is None:
        return None
    step.relocation.superseded = True
    return step


def skip_if_missing(fn: FunctionState, step: Step) -> str:
    """Gives the label that is jumped to if the kernel lacks the member. The caller starts it."""
    ir = fn.ir
    present, absent = ir.new_name("present"), ir.new_name("absent")
    exists = chains.field_info(fn, step, chains.EXISTS)
    ir.branch(ir.compare("icmp ne", exists, integer(32, 0)), present, absent)
    ir.start(present)
    return absent
