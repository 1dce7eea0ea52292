"""What a C file's tags and CO-RE accesses come to. docs/explain.md is the manual."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Unpack

from cfront.api.entry import Settings, Source, compile
from cfront.api.unit import Unit
from cfront.ast.expression_text import string_literal
from cfront.ast.facts import Access, Decision
from cfront.basic.source import Position
from cfront.tools.output import counted, escape, table, to_json
from cfront.views.layout import Hole, Layout, Member
from cfront.views.tags import Tag, TaggedPointer

_INDENT = "  "


class Explanation(NamedTuple):
    """As a string it is what `cfront explain` prints."""

    file: str
    tags: list[Tag]
    pointers: list[TaggedPointer]
    accesses: list[Access]
    layouts: list[Layout]
    decisions: list[Decision]

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints, as dictionaries and lists."""
        return {name: to_json(value) for name, value in self._asdict().items()}

    def __str__(self) -> str:
        tags = [tag for tag in self.tags if tag.kind == "decl"]
        sections = [
            _section("Declaration tags", self._tag_lines(tags)),
            _section("Tagged pointers", self._pointer_lines()),
            *self._meaning_section(),
            _section("CO-RE accesses", self._access_lines()),
            *([_section("CO-RE objects and copies", self._plan_lines())] if self.decisions else []),
            *[list(_layout_lines(layout)) for layout in self.layouts],
        ]
        return "\n\n".join("\n".join(lines) for lines in sections)

    def _place(self, position: Position) -> str:
        return (
            f"line {position.line}"
            if position.file == self.file
            else f"{position.file}:{position.line}"
        )

    def _tag_lines(self, tags: list[Tag]) -> Iterator[str]:
        by_owner: dict[tuple[str, str], list[Tag]] = {}
        for tag in tags:
            by_owner.setdefault((tag.owner_kind, tag.owner), []).append(tag)
        rows = []
        for (kind, owner), merged in by_owner.items():
            title = owner if owner.partition(" ")[0] == kind else f"{kind} {owner}"
            for tag in merged:
                rows.append(
                    (title, string_literal(tag.text), f"from {self._place(tag.declaration)}")
                )
                title = ""
        return table(rows, _INDENT)

    def _pointer_lines(self) -> Iterator[str]:
        rows = [
            (self._place(pointer.location), pointer.owner, " -> ".join(pointer.chain))
            for pointer in self.pointers
        ]
        return table(rows, _INDENT)

    def _meaning_section(self) -> list[list[str]]:
        """Empty if all tags are free text."""
        rows = {string_literal(tag.text): tag.meaning for tag in self.tags if tag.meaning}
        lines = table(list(rows.items()), _INDENT)
        return [_section("What the kernel makes of them", lines)] if rows else []

    def _access_lines(self) -> Iterator[str]:
        rows = [
            (
                self._place(each.location),
                each.function,
                each.root,
                each.access,
                each.kind,
                "" if each.offset is None else each.offset,
                each.expression,
            )
            for each in self.accesses
        ]
        heading = ("where", "function", "root", "access", "kind", "offset", "expression")
        return table([heading, *rows] if rows else [], _INDENT)

    def _plan_lines(self) -> Iterator[str]:
        rows = [
            (self._place(each.location), each.kind, each.subject, each.plan)
            for each in self.decisions
        ]
        return table(rows, _INDENT)


def explain(
    source: Source | Unit, *, layouts: Sequence[str] = (), **settings: Unpack[Settings]
) -> Explanation:
    """Takes a unit, or what `compile` takes. `layouts` names structs and unions to lay out."""
    if isinstance(layouts, str):
        raise TypeError(f"layouts must be a list, such as [{layouts!r}]")
    if isinstance(source, Unit) and settings:
        raise TypeError(f"a unit is compiled already, so '{next(iter(settings))}' has no effect")
    unit = source if isinstance(source, Unit) else compile(source, **settings)
    drawn = [unit.type(name).layout for name in layouts]
    return Explanation(
        unit.name, unit.tags, unit.tagged_pointers, unit.accesses, drawn, unit.decisions
    )


def _section(title: str, lines: Iterator[str]) -> list[str]:
    body = list(lines)
    return [f"{title}:", *body] if body else [f"{title}: none"]


def _layout_lines(layout: Layout) -> Iterator[str]:
    unused = sum(hole.bit_width for hole in layout.holes)
    summary = f"{counted(layout.size, 'byte')}, aligned to {layout.alignment}"
    if unused:
        summary += f", {_amount(unused)} unused"
    yield f"Layout of {escape(layout.type)}: {summary}"
    holes = layout.holes[::-1]
    rows = [("offset", "size", "member", "type"), *_member_rows(layout.members, holes, "")]
    for hole in reversed(holes):
        is_last = hole.bit_offset + hole.bit_width == layout.size * 8
        rows.append(_hole_row(hole, "(padding)" if is_last else "(hole)"))
    yield from table(rows, _INDENT)


def _member_rows(
    members: list[Member], holes: list[Hole], indent: str
) -> Iterator[tuple[str, str, str, str]]:
    """Takes the holes that come before each member off the end of `holes`."""
    for member in members:
        while holes and holes[-1].bit_offset < member.bit_offset:
            yield _hole_row(holes.pop(), indent + "(hole)")
        name = indent + (member.name or "(anonymous)")
        if member.bit_width is None:
            yield str(member.offset), str(member.size), name, member.type
        else:
            offset = f"{member.offset}:{member.bit_offset % 8}"
            yield offset, counted(member.bit_width, "bit"), name, member.type
        yield from _member_rows(member.members, holes, indent + _INDENT)


def _hole_row(hole: Hole, name: str) -> tuple[str, str, str, str]:
    byte, bit = divmod(hole.bit_offset, 8)
    if bit or hole.bit_width % 8:
        return f"{byte}:{bit}", counted(hole.bit_width, "bit"), name, ""
    return str(byte), str(hole.bit_width // 8), name, ""


def _amount(bits: int) -> str:
    parts = [(bits // 8, "byte"), (bits % 8, "bit")]
    return " and ".join(counted(number, unit) for number, unit in parts if number)
