"""`-Wgpl-only-helper` and `-Wbpf-helper`: helpers that a licence or a program type rules out."""

from __future__ import annotations

from cfront.analysis.kernel import messages
from cfront.analysis.kernel.survey import HelperCall, Program, Survey, section_of
from cfront.ast.declarations import VarDecl
from cfront.ast.expressions import StringLiteral, unwrapped
from cfront.basic.source import decode
from cfront.bpf import helpers
from cfront.bpf.sections import ProgramSection, program_sections


def check(survey: Survey) -> None:
    holders = [decl for decl in survey.variables if section_of(decl) == "license"]
    license = _license_text(holders[0]) if holders else ""
    if license is not None and license not in helpers.GPL_COMPATIBLE:
        _check_license(survey, holders[0] if holders else None, license)
    kinds = {program.kind for program in survey.programs}
    suspects = {
        name for name in survey.called for kind in kinds if kind and _is_ruled_out(name, kind)
    }
    if suspects:
        _check_programs(survey, suspects)


def _license_text(holder: VarDecl) -> str | None:
    text = None if holder.initializer is None else unwrapped(holder.initializer)
    return decode(text.data).partition("\0")[0] if isinstance(text, StringLiteral) else None


def _check_license(survey: Survey, holder: VarDecl | None, license: str) -> None:
    """Reports the first call of each helper that no pragma excuses."""
    message = messages.NO_LICENSE if holder is None else messages.GPL_ONLY
    reported: set[str] = set()
    for each in survey.helper_calls.values():
        state = each.call.warnings
        if each.name in reported or not survey.is_enabled(state, message):
            continue
        kinds = [program.kind for program in survey.programs_reaching(each.function.decl)]
        program_types = [kind.program_type for kind in kinds if kind is not None] or [""]
        if any([helpers.is_gpl_only(each.name, name) for name in program_types]):
            reported.add(each.name)
            finding = survey.warn(state, message, each.call.loc, each.name, license)
            if holder is not None:
                finding.add(messages.LICENSE_HERE, holder.loc)


def _is_ruled_out(helper: str, kind: ProgramSection) -> bool:
    if helper in helpers.MAY_SLEEP and not kind.sleepable and kind.program_type != "ext":
        return True
    return helpers.is_refused(helper, kind.program_type)


def _check_programs(survey: Survey, suspects: set[str]) -> None:
    """Reports one call for each program and each helper that it may not call."""
    doubtful = {
        (program, program.kind, each.name): None
        for each in survey.helper_calls.values()
        if each.name in suspects
        for program in survey.programs_reaching(each.function.decl)
        if program.kind is not None and _is_ruled_out(each.name, program.kind)
    }
    if not doubtful:
        return
    from cfront.analysis.kernel.guards import Guards

    guards = Guards(survey)
    for program, kind, name in doubtful:
        helper = guards.sure_call(program.definition, name)
        if helper is not None:
            _report(survey, helper, program, kind)


def _report(survey: Survey, helper: HelperCall, program: Program, kind: ProgramSection) -> None:
    name, call = helper.name, helper.call
    if helpers.is_refused(name, kind.program_type):
        finding = survey.warn(call.warnings, messages.WRONG_PROGRAM_TYPE, call.loc, name, kind.name)
    else:
        sleepable = program_sections().get(kind.name + ".s")
        hint = "" if sleepable is None else f"; use the section '{sleepable.name}'"
        finding = survey.warn(call.warnings, messages.CANNOT_SLEEP, call.loc, name, kind.name, hint)
    if helper.function is not program.definition:
        finding.add(messages.REACHED_FROM, program.decl.loc, program.decl)
