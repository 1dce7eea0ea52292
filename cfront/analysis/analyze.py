"""The entry point of the stage between Sema and codegen."""

from __future__ import annotations

from cfront.analysis import emission, padding
from cfront.analysis.kernel.check import check
from cfront.analysis.plan import Plan
from cfront.analysis.relocations import planner
from cfront.ast.declarations import TranslationUnit
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options


def analyze(unit: TranslationUnit, options: Options, diagnostics: Diagnostics) -> Plan:
    """Plans the output of a valid file, and reports what depends on the code that is emitted."""
    plan = Plan(unit)
    emission.choose(plan, options, diagnostics)
    plan.relocations = planner.choose(plan, options, diagnostics)
    if options.target.is_bpf:
        padding.choose(plan)
        check(plan, options, diagnostics)
    return plan
