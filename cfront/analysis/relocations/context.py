"""What the planning modules share, and the routes that all of them make."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations import steps
from cfront.analysis.relocations.cells import BUFFER, CONTEXT, FOREIGN, PACKET, Cell, Moment
from cfront.analysis.relocations.flow import Flow
from cfront.analysis.relocations.plan import Path, Relocations, Route, Step
from cfront.analysis.relocations.records import fields_in, occupied_bits
from cfront.ast.facts import Decision, Frozen
from cfront.ast.node import Node
from cfront.ast.types import Type, as_record, base_element
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options


class Planning:
    def __init__(self, flow: Flow, options: Options, diagnostics: Diagnostics) -> None:
        self.flow: Final = flow
        self.records: Final = flow.records
        self.options: Final = options
        self.has_loader: Final = options.target.is_bpf
        self.diagnostics: Final = diagnostics
        self.plan: Final = Relocations()
        self.regions: Final[set[Node]] = set()  # in which every member is relocated
        self.asked: Final[set[Node]] = set()  # in the operand of `__builtin_preserve_field_info`

    def route(self, step: Step, cell: Cell, room: int) -> Route:
        """To a part of the cell, which starts `room` bytes before the end of this file's bytes."""
        route = Route(step)
        if step.root is None or not self.has_loader:
            return route
        if step.bit_field is not None:
            route.window = steps.window(
                step, bool(cell.origins & BUFFER), bool(cell.origins & CONTEXT)
            )
        route.hides_base = bool(cell.origins & BUFFER) and self.records.holds(step.root)
        route.in_packet = bool(cell.origins & PACKET)
        route.room = room if self.records.holds(step.root) else 0
        size = 1 if step.bit_field else step.size
        # Past the room already, it is a flexible array or a cast: the program provides for it.
        route.reach = size if step.bit_offset // 8 + size <= route.room else 0
        return route

    def check_initial(self, route: Route, cell: Cell, path: Path, now: Moment) -> None:
        """For a read of what may still be a static initialiser's value, in this file's layout."""
        step = route.step
        if not cell.initial or cell.origins & FOREIGN or step.root is None or step.lead is not None:
            return
        if self.has_loader and self.records.holds(step.root) and not cell.was_stored(path, now):
            route.initial_bits = occupied_bits(step.root, cell.initial)
            route.is_zero = not cell.initial.issuperset(fields_in(path))

    def decide(self, loc: int, kind: str, subject: str, plan: str) -> None:
        position = self.diagnostics.sources.position(loc)
        self.plan.decisions.append(Decision(position, kind, subject, plan))

    def assume(self, loc: int, kind: str, type: Type, member: str, value: int) -> None:
        record = as_record(base_element(type))
        if record is not None and (record.name or record.typedef_name):
            root = f"{record.keyword} {record.name}" if record.name else record.typedef_name
            position = self.diagnostics.sources.position(loc)
            self.plan.assumptions[Frozen(position, kind, root, member, value)] = None
