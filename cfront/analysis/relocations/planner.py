"""The entry point: reads the flow of the whole file, settles the layouts, then plans each use."""

from __future__ import annotations

from cfront.analysis.emission import alias_target
from cfront.analysis.plan import Definition, Plan
from cfront.analysis.relocations import accesses, cells, copies, messages, questions, shapes
from cfront.analysis.relocations.context import Planning
from cfront.analysis.relocations.flow import Flow
from cfront.analysis.relocations.plan import Relocations
from cfront.analysis.relocations.records import Records
from cfront.ast import builtins
from cfront.ast import expressions as nodes
from cfront.ast.declarations import Declaration, FieldDecl, FunctionDecl, VarDecl
from cfront.ast.node import Expr, descendants
from cfront.ast.types import VOLATILE
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.source import NOWHERE


def choose(plan: Plan, options: Options, diagnostics: Diagnostics) -> Relocations:
    definitions = plan.definitions
    aliased = {alias_target(each.decl) for each in definitions if each.decl.has("alias")}
    flow = Flow(Records(options.target), set(), aliased)
    planning = Planning(flow, options, diagnostics)
    nearby = [_survey(planning, definition) for definition in definitions]
    for fields in nearby:
        flow.note_named(fields)
    is_used = bool(planning.regions) or any([field.parent.is_relocatable for field in flow.named])
    variables = [each for definition in definitions for each in _variables(definition)]
    if is_used or any([flow.records.holds(each.type) for each in variables]):
        _settle(planning, definitions)
        for number, definition in enumerate(definitions):
            _plan_uses(planning, number, definition)
        for transfer in flow.transfers:
            copies.plan_transfer(planning, transfer, nearby[transfer.now[0]])
        planning.plan.in_place.update(flow.in_place)
        for value in flow.in_place:
            if isinstance(value, nodes.StatementExpr):
                _share_result(planning, value)
        planning.plan.stored.update([decl for decl in variables if _needs_stores(planning, decl)])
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
            planning.asked.update(descendants(call.arguments[0]))
        if (is_question or shapes.is_region(call)) and call not in planning.regions:
            planning.regions.update(descendants(call))
    members = [node for node in definition.nodes if isinstance(node, nodes.Member)]
    planning.flow.placed.update([each.field for each in members if each not in planning.regions])
    return {member.field for member in members if member not in planning.asked}


def _variables(definition: Definition) -> list[VarDecl]:
    decl = definition.decl
    own = [decl] if isinstance(decl, VarDecl) else []
    return (decl.parameters if isinstance(decl, FunctionDecl) else own) + definition.locals


def _settle(planning: Planning, definitions: list[Definition]) -> None:
    flow = planning.flow
    for number, definition in enumerate(definitions):
        flow.read(number, definition, planning.asked)
    all_cells = [*flow.objects.values(), *flow.pointers.values()]
    cells.spread_origins(all_cells)
    cells.spread_wanted(all_cells, flow.copies)
    for cell in flow.moved:
        if cell.origins & cells.MEMBER:
            cell.expose("a pointer runs on past a member of it")
    for cell in [each for each in flow.objects.values() if each.is_local]:
        views = [field.parent for field in cell.wanted | cell.given if field.parent.is_union]
        if len(set(views)) < len(views):
            cell.expose("two members of a union in it are used")
    for transfer in [each for each in flow.transfers if each.target.is_local]:
        if flow.records.paths(transfer.value.type, transfer.target.wanted, True) is None:
            transfer.target.expose("too many of its members are used")
    cells.settle_layouts(flow.copies)


def _plan_uses(planning: Planning, number: int, definition: Definition) -> None:
    flow = planning.flow
    for decl in _variables(definition):
        if flow.records.holds(decl.type) and not shapes.described_section(decl):
            cell = flow.variable(decl)
            layout = f"the kernel's layout: {cell.group.reason}"
            planning.decide(
                decl.loc, "object", decl.name, "this file's layout" if cell.is_local else layout
            )
            if not cell.is_local or decl.entity.linkage == "external":
                copies.assume_offsets(planning, decl.loc, cell.initial)
    joined: set[Expr] = set()
    addresses: list[tuple[Expr, int]] = []
    for index, node in enumerate(definition.nodes):
        if not isinstance(node, Expr):
            continue
        if isinstance(node, (nodes.Member, nodes.Subscript)):
            if node in joined:
                continue
            accesses.plan_access(planning, node, (number, index), joined)
        pointer = shapes.moved_pointer(node)
        if pointer is not None and node not in planning.plan.accesses:
            accesses.plan_stride(planning, node, pointer)
        operand = shapes.addressed(node)
        if operand is not None and flow.records.holds(operand.type) and node not in planning.asked:
            addresses.append((operand, index))
    for operand, index in addresses:
        copies.plan_escape(planning, operand, (number, index))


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


def _needs_stores(planning: Planning, decl: VarDecl) -> bool:
    value = decl.initializer
    if (
        value is None
        or not planning.records.holds(decl.type)
        or planning.flow.variable(decl).is_local
    ):
        return False
    braces = nodes.literal_braces(value) or value
    return braces in planning.plan.copies or not isinstance(braces, nodes.Initializer)


def _require_btf(plan: Plan, planning: Planning) -> None:
    report, found = planning.diagnostics.report, planning.plan
    regions = [
        call for each in plan.definitions for call in each.builtins if shapes.is_region(call)
    ]
    uses = [*found.accesses, *found.witnesses, *found.strides, *found.questions]
    uses += [
        value for value, copy in found.copies.items() if any([each.probe for each in copy.parts])
    ]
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
