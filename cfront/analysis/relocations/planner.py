"""The entry point: reads the flow of the whole file, settles the layouts, then plans each use."""

from __future__ import annotations

from cfront.analysis.calls import CallGraph
from cfront.analysis.emission import alias_target
from cfront.analysis.plan import Definition, Plan
from cfront.analysis.relocations import accesses, cells, copies, messages, questions, shapes
from cfront.analysis.relocations.accesses import Planning
from cfront.analysis.relocations.flow import Flow
from cfront.analysis.relocations.plan import BYTE_OFFSET, Relocations
from cfront.analysis.relocations.records import Records
from cfront.ast import builtins
from cfront.ast import expressions as nodes
from cfront.ast.declarations import Declaration, FieldDecl, FunctionDecl, VarDecl
from cfront.ast.node import Expr, descendants
from cfront.ast.types import CONST, VOLATILE
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.source import NOWHERE


def choose(plan: Plan, options: Options, diagnostics: Diagnostics) -> Relocations:
    definitions = plan.definitions
    aliased = {alias_target(each.decl) for each in definitions if each.decl.has("alias")}
    flow = Flow(Records(options.target), aliased)
    planning = Planning(flow, options, diagnostics)
    named = {definition: _survey(planning, definition) for definition in definitions}
    is_used = bool(planning.regions) or any([field.parent.is_relocatable for field in flow.named])
    types = [decl.type for each in definitions for decl in _variables(each)]
    types += [
        n.type for each in definitions for n in each.nodes if isinstance(n, nodes.Initializer)
    ]
    if is_used or any([flow.records.holds(type) for type in types]):
        _settle(planning, plan)
        planning.plan.in_place.update(flow.in_place)
        calls = CallGraph(definitions)
        for definition in definitions:
            planning.nearby = named[definition]
            if any([node in flow.transfers for node in definition.nodes]):
                # Without CAP_PERFMON, a missing member is refused even on a dead branch.
                seen = named if calls.needs_perfmon(definition) else calls.loaded_with(definition)
                planning.loaded = {field for each in seen for field in named[each]}
            _plan_uses(planning, definition)
    for definition in definitions:
        for call in definition.builtins:
            if call.builtin.family in questions.LAST_KINDS:
                questions.plan_question(planning, call)
    if not options.emits_debug_info:
        _require_btf(plan, planning)
    return planning.plan


def _survey(planning: Planning, definition: Definition) -> set[FieldDecl]:
    """Notes the regions, and gives the members that the definition names in an access."""
    for call in definition.builtins:
        is_question = call.builtin.family == builtins.FIELD_INFO
        if is_question and call not in planning.asked:
            parts = descendants(call.arguments[0])
            planning.asked.update(parts)
            if call.arguments[1].value == BYTE_OFFSET:
                planning.measured.update([e.field for e in parts if isinstance(e, nodes.Member)])
        if (is_question or shapes.is_region(call)) and call not in planning.regions:
            planning.regions.update(descendants(call))
    members = [node for node in definition.nodes if isinstance(node, nodes.Member)]
    named = {member.field for member in members if member not in planning.asked}
    planning.flow.placed.update([each.field for each in members if each not in planning.regions])
    planning.flow.named.update(named)
    return named


def _variables(definition: Definition) -> list[VarDecl]:
    decl = definition.decl
    own = [decl] if isinstance(decl, VarDecl) else []
    return (decl.parameters if isinstance(decl, FunctionDecl) else own) + definition.locals


def _settle(planning: Planning, plan: Plan) -> None:
    flow, definitions = planning.flow, plan.definitions
    if any([field.name in ("data_end", "optval_end") for field in flow.named]):
        flow.untraced |= cells.PACKET  # no program uses a packet without reading where it ends
    for definition in definitions:
        flow.read(definition, planning.asked)
    symbols = [each.decl for each in definitions if each.decl.entity.linkage == "external"]
    functions = [each for each in symbols + plan.externs if isinstance(each, FunctionDecl)]
    if not all([each.entity.latest.has("section") for each in functions]):
        # Another file's code may store before this file's reads.
        for decl in [each for each in symbols if not each.type.qualifiers & CONST]:
            flow.variable(decl).group.assigned.add(None)
    cells.spread_origins([*flow.objects.values(), *flow.pointers.values()])
    onward = [(target, source) for source, target in flow.copies if source.is_local]
    cells.spread_used(flow.copies + flow.lent + onward)
    for cell in flow.moved:
        if cell.origins & cells.MEMBER:
            cell.expose("a pointer runs on past a member of it")
            cell.group.is_overrun = True
    for cell in [each for each in flow.objects.values() if each.is_local]:
        views = [
            field.parent for field in cell.group.used | cell.group.given if field.parent.is_union
        ]
        if len(set(views)) < len(views):
            cell.expose("two members of a union in it are used")
            cell.group.used.update(cell.group.given)
    for value, target in flow.transfers.items():
        cell = flow.storage(target)
        if cell.is_local and flow.records.paths(value.type, cell.group.used) is None:
            cell.expose("too many of its members are used")
    cells.settle_layouts(flow.copies)


def _plan_uses(planning: Planning, definition: Definition) -> None:
    flow = planning.flow
    for decl in _variables(definition):
        if flow.records.holds(decl.type) and not shapes.described_section(decl):
            cell = flow.variable(decl)
            layout = f"the kernel's layout: {cell.group.reason}"
            planning.decide(
                decl.loc, "object", decl.name, "this file's layout" if cell.is_local else layout
            )
            if decl.has_static_storage and (cell.group.reason or decl.entity.linkage == "external"):
                copies.assume_offsets(planning, decl.loc, cell.group.given)
    joined: set[Expr] = set()
    expressions = [node for node in definition.nodes if isinstance(node, Expr)]
    for expr in expressions:
        if isinstance(expr, (nodes.Member, nodes.Subscript)):
            accesses.plan_access(planning, expr, joined)
        pointer, operand = shapes.moved_pointer(expr), shapes.addressed(expr)
        if pointer is not None and expr not in planning.plan.accesses and expr not in joined:
            accesses.plan_stride(planning, expr, pointer)
        if operand is not None and flow.records.holds(operand.type) and expr not in planning.asked:
            copies.plan_escape(planning, operand)
    for value in [each for each in expressions if each in flow.transfers]:
        copies.plan_transfer(planning, flow.transfers[value], value)
    values = [e for e in expressions if isinstance(e, nodes.StatementExpr) and e in flow.in_place]
    pointed_at = [shapes.addressed(expr) for expr in expressions if values]
    kept = {shapes.outermost(each) for each in pointed_at if each is not None}
    planning.plan.brief.update([each for each in values if each not in kept])
    for each in values:
        _share_result(planning, each)


def _share_result(planning: Planning, expr: nodes.StatementExpr) -> None:
    """Spares the copy in `BPF_CORE_READ` of a record, which LLVM cannot once it is relocated."""
    result = nodes.unwrapped(shapes.results(expr)[0])
    name = shapes.object_of(result)
    if result in planning.plan.copies or nodes.as_written(result) is not name:
        return
    for item in expr.block.items:
        for decl in item.decls if isinstance(item, Declaration) else []:
            is_named = isinstance(name, nodes.Reference) and name.decl is decl
            is_plain = not (decl.own_attributes or decl.type.qualifiers & VOLATILE)
            if is_named and is_plain and isinstance(decl, VarDecl) and not decl.has_static_storage:
                planning.plan.results[expr] = decl


def _require_btf(plan: Plan, planning: Planning) -> None:
    report, found = planning.diagnostics.report, planning.plan
    regions = [
        call for each in plan.definitions for call in each.builtins if shapes.is_region(call)
    ]
    uses = [*found.accesses, *found.witnesses, *found.strides, *found.questions]
    if regions:
        report(messages.REGION_WITHOUT_DEBUG_INFO, regions[0].loc)
    elif uses:
        report(messages.NEEDS_BTF, uses[0].loc, "a CO-RE relocation")
    if planning.has_loader and planning.options.keep_types:
        report(messages.NEEDS_BTF, NOWHERE, "--keep-type")
    for entity in plan.named if planning.has_loader else []:
        section = shapes.described_section(entity.latest)
        if section:
            what = f"{entity.latest.describe()} in section '{section}'"
            report(messages.NEEDS_BTF, entity.latest.loc, what)
            return
