"""What `cfront.verifier` needs from the front end. Only IR that becomes code has these marks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.analysis.contexts import is_context
from cfront.ast.declarations import FieldDecl, FunctionDecl, ValueDecl, VarDecl
from cfront.ast.layout import size_of
from cfront.ast.types import CONST, as_record, is_complete, pointee_of
from cfront.ir.values import Value
from cfront.verifier.options import CONTEXT_MARK, VALUE_SIZE_MARK

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState, ModuleState


def of_parameter(fn: FunctionState, parameter: VarDecl) -> str:
    """The attribute of a context, since LLVM may not see the call that passes it."""
    return CONTEXT_MARK + " " if fn.module.has_verifier_marks and is_context(parameter) else ""


def of_map(module: ModuleState, section: str | None, variable: ValueDecl) -> str:
    """The size of its values, which tells how far an index into one may go."""
    is_map = section == ".maps" and module.has_verifier_marks
    record = as_record(variable.type) if is_map else None
    member = None if record is None else record.body.by_name.get("value")
    value = None if member is None else pointee_of(member.type)
    if value is None or not is_complete(value):
        return ""
    return module.attributes([f'{VALUE_SIZE_MARK}="{size_of(value)}"'])


def of_result(fn: FunctionState, callee: ValueDecl | None, value: Value) -> Value:
    """The verifier checks a global function by itself, and knows nothing of its result."""
    if not isinstance(callee, FunctionDecl) or callee.entity.linkage != "external":
        return value
    is_called = callee.entity.definition is not None and callee.entity.latest.has("noinline")
    return _without_range(fn, value) if is_called else value


def of_variable(fn: FunctionState, variable: ValueDecl, value: Value) -> Value:
    """LLVM works out a static variable's range from the stores to it. The verifier cannot."""
    is_tracked = variable.entity.linkage != "external" and not variable.type.qualifiers & CONST
    return _without_range(fn, value) if is_tracked else value


def of_bit_field(fn: FunctionState, field: FieldDecl | None, value: Value) -> Value:
    """LLVM would test one mask of the unit and use another. In clang, relocations prevent that."""
    is_hidden = field is not None and field.parent.is_relocatable and field.bit_width > 1
    return _without_range(fn, value) if is_hidden else value


def _without_range(fn: FunctionState, value: Value) -> Value:
    """The same value, so marked that LLVM keeps its tests, unless it turns out to be a constant."""
    if not fn.module.has_verifier_marks or value.type not in ("i8", "i16", "i32", "i64"):
        return value
    name = f"llvm.bpf.passthrough.{value.type}.{value.type}"
    fn.module.declare_intrinsic(name, value.type, ["i32", value.type])
    removable = fn.module.attributes(["willreturn"])
    marked = fn.ir.compute(
        value.type, f"call {value.type} @{name}(i32 -1, {value.typed}){removable}"
    )
    return fn.ir.select(
        fn.intrinsic(f"llvm.is.constant.{value.type}", "i1", [value]), value, marked
    )
