"""Which parameters the verifier takes for a context."""

from __future__ import annotations

from cfront.ast.declarations import VarDecl
from cfront.ast.types import as_record, pointee_of
from cfront.bpf.sections import CONTEXTS


def is_context(parameter: VarDecl) -> bool:
    pointee = pointee_of(parameter.type)
    record = None if pointee is None else as_record(pointee)
    return "arg:ctx" in parameter.tags or (record is not None and record.name in CONTEXTS.values())
