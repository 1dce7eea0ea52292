"""Switch statements and their cases."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import EnumDecl
from cfront.ast.expressions import ErrorExpr, Reference, as_written, is_boolean, start_of
from cfront.ast.node import Expr, Stmt
from cfront.ast.statements import Case, Switch
from cfront.sema import jumps, messages
from cfront.sema.expr import constants, conversions
from cfront.sema.warnings.conversion import value_width

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def open_switch(sema: Sema, loc: int, condition: Expr) -> Switch:
    condition = conversions.promoted(sema, condition)
    if types.as_integer(condition.type) is None and not types.is_error(condition.type):
        sema.report(messages.SWITCH_NEEDS_INTEGER, loc, condition.type)
        condition = ErrorExpr(loc)
    if is_boolean(condition):
        sema.report(messages.SWITCH_ON_BOOLEAN, loc)
    switch = Switch(loc, condition)
    assert sema.function is not None
    sema.function.switches.append((switch, sema.scopes.current.guard))
    return switch


def case_label(sema: Sema, loc: int, first: Expr | None, last: Expr | None) -> Case:
    case = Case(loc, first, last)
    assert sema.function is not None
    if not sema.function.switches:
        sema.report(messages.CASE_MISPLACED, loc, "default" if first is None else "case")
        return case
    switch, guard = sema.function.switches[-1]
    jumps.check_entry(sema, guard, sema.scopes.current.guard, messages.BAD_CASE_JUMP, loc)
    if first is None:
        if switch.default is not None:
            sema.report(messages.TWO_DEFAULTS, loc)
            sema.report(messages.PREVIOUS_CASE, switch.default.loc)
        switch.default = case
        return case
    low = constants.integer_constant(sema, first)
    high = low if last is None else constants.integer_constant(sema, last)
    integer = types.as_integer(switch.condition.type)
    if low is not None and high is not None and integer is not None:
        case.low, case.high = integer.wrap(low), integer.wrap(high)
        narrow = types.as_integer(as_written(switch.condition).type) or integer
        if value_width(low) > narrow.bits and narrow is not types.BOOL:
            sema.report(messages.CASE_OVERFLOWS, start_of(first), low, narrow.wrap(low))
        if case.low > case.high:
            sema.report(messages.EMPTY_CASE_RANGE, start_of(first))
        switch.cases.append(case)
    return case


def close_switch(sema: Sema, switch: Switch, body: Stmt) -> None:
    assert sema.function is not None
    sema.function.switches.pop()
    switch.body = body
    reach: Case | None = None  # the case that goes highest so far
    for case in sorted(switch.cases, key=_lowest):
        if case.low > case.high:
            continue
        if reach is not None and case.low <= reach.high:
            _report_duplicate(sema, reach, case)
        if reach is None or case.high > reach.high:
            reach = case
    enum = as_written(switch.condition).type.proper
    if switch.condition.value is None and isinstance(enum, types.EnumType):
        _check_strangers(sema, switch, enum.decl)
        if sema.diagnostics.error_count == 0:
            _check_coverage(sema, switch, enum.decl)


def _lowest(case: Case) -> int:
    return case.low


def _spelling(case: Case, value: int) -> str:
    written = None if case.first is None or case.last else as_written(case.first)
    return written.decl.name if isinstance(written, Reference) else str(value)


def _report_duplicate(sema: Sema, earlier: Case, case: Case) -> None:
    assert earlier.first is not None and case.first is not None
    before, now = _spelling(earlier, case.low), _spelling(case, case.low)
    if before == now:
        sema.report(messages.DUPLICATE_CASE, start_of(case.first), now)
    else:
        message = messages.DUPLICATE_CASE_SPELLED_APART
        sema.report(message, start_of(case.first), before, now, case.low)
    sema.report(messages.PREVIOUS_CASE, start_of(earlier.first))


def _check_coverage(sema: Sema, switch: Switch, enum: EnumDecl) -> None:
    seen = {case.low for case in switch.cases}
    ranges = [case for case in switch.cases if case.low != case.high]
    missing: dict[int, str] = {}
    for enumerator in enum.enumerators:
        value = enumerator.value
        is_handled = value in seen or any(case.low <= value <= case.high for case in ranges)
        if not (is_handled or enumerator.has("unused") or enumerator.has("unavailable")):
            missing.setdefault(value, f"'{enumerator.name}'")
    names = [missing[value] for value in sorted(missing)]
    switch.covers_enum = not names
    if not names or switch.default is not None:
        return
    rest = ""
    if len(names) == 1:
        what = f"enumeration value {names[0]}"
    elif len(names) <= 3:
        comma = "," if len(names) == 3 else ""
        what = f"enumeration values {', '.join(names[:-1])}{comma} and {names[-1]}"
    else:
        what, rest = f"{len(names)} enumeration values", f": {', '.join(names[:3])}..."
    sema.report(messages.UNHANDLED_ENUMERATORS, as_written(switch.condition).loc, what, rest)


def _check_strangers(sema: Sema, switch: Switch, enum: EnumDecl) -> None:
    if enum.has("flag_enum") or enum.has("enum_extensibility"):
        return
    values = {enumerator.value for enumerator in enum.enumerators}
    for case in switch.cases:
        # A constant variable of the enumeration's own type is a way to add a value to it.
        if values and case.low not in values and case.first and case.first.value is not None:
            type = as_written(switch.condition).type
            sema.report(messages.CASE_NOT_IN_ENUM, as_written(case.first).loc, type)
