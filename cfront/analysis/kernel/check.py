"""Runs each family of checks that the file has something for. The others are never imported."""

from __future__ import annotations

from cfront.analysis.kernel.survey import Survey, section_of
from cfront.analysis.plan import Plan
from cfront.ast.types import RecordType, base_element
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.bpf import helpers
from cfront.bpf.sections import is_data_section


def check(plan: Plan, options: Options, diagnostics: Diagnostics) -> None:
    btf_types = None
    if plan.unit.has_btf_tags and options.emits_debug_info:
        from cfront.analysis.btf_types import BtfTypes

        btf_types = BtfTypes(plan)
    survey = Survey(plan, btf_types, options, diagnostics)
    sections = {section_of(decl) for decl in [*survey.variables, *survey.plan.externs]}
    called = survey.called
    has_own_names = any([program.kind is None for program in survey.programs])
    if has_own_names or not all([is_data_section(name) for name in sections if name]):
        from cfront.analysis.kernel import section_names

        section_names.check(survey)
    if called:
        from cfront.analysis.kernel import helper_calls

        helper_calls.check(survey)
    if not called.isdisjoint(helpers.FORMATS):
        from cfront.analysis.kernel import formats

        formats.check(survey)
    if not called.isdisjoint(helpers.MAY_RETURN_NULL):
        from cfront.analysis.kernel import results

        results.check(survey)
    if options.emits_debug_info:
        _check_what_btf_tells(survey, ".maps" in sections)
    if btf_types is not None:
        from cfront.analysis.kernel import dropped_tags

        dropped_tags.check(plan, btf_types, diagnostics)
    survey.report()


def _check_what_btf_tells(survey: Survey, has_maps: bool) -> None:
    has_tags = survey.btf_types is not None
    if has_maps or has_tags or _has_record_variable(survey):
        from cfront.analysis.kernel import maps

        maps.check(survey)
    if has_tags or any([survey.is_verified_alone(each.decl) for each in survey.functions.values()]):
        from cfront.analysis.kernel import function_tags

        function_tags.check(survey)


def _has_record_variable(survey: Survey) -> bool:
    return any([isinstance(base_element(decl.type), RecordType) for decl in survey.variables])
