"""`-Wbpf-field` and `-Wbpf-tag`: the rules for managed fields, and for the tags on them.

The kernel applies them to a map's value, to a data section, and to any struct in BTF that has a
lock, a kptr or part of a collection as a member. It says nothing of why it refuses one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.kernel import messages
from cfront.analysis.kernel.fields import Field, FieldFinder
from cfront.analysis.kernel.maps import Map
from cfront.analysis.kernel.survey import Finding, Survey, section_of, suggestion
from cfront.ast.declarations import Declaration, FieldDecl, RecordDecl, TypedefDecl, VarDecl
from cfront.ast.layout import size_of
from cfront.ast.node import Attribute, Decl
from cfront.ast.places import default_section
from cfront.ast.types import PointerType, RecordType, as_record, base_element, type_tags
from cfront.basic.messages import Message
from cfront.basic.suggest import nearest
from cfront.bpf import maps as table
from cfront.bpf.sections import becomes_map
from cfront.bpf.tags import FIELD_TAGS, FORMER_KPTR

if TYPE_CHECKING:
    from cfront.analysis.btf_types import BtfTypes

_CONTAINS: Final = "contains:"
_PAGE: Final = 4096


def check(survey: Survey, maps: list[Map], finder: FieldFinder) -> None:
    rules = _Rules(survey, finder)
    for each in maps:
        rules.check_map(each)
    sections: dict[str, list[VarDecl]] = {}
    for decl in survey.variables:
        name = section_of(decl) or "." + default_section(decl)
        if becomes_map(name) and not decl.type.address_space:
            sections.setdefault(name, []).append(decl)
    for name, variables in sections.items():
        rules.check_section(name, variables)
    rules.report_hidden()
    if survey.btf_types is not None:
        rules.check_records_in_btf(survey.btf_types)
    if rules.kptrs or "kptr_xchg" in survey.called:
        from cfront.analysis.kernel import kptr_access

        kptr_access.check(survey, rules.kptrs, rules.values)


class _Rules:
    def __init__(self, survey: Survey, finder: FieldFinder) -> None:
        self._survey: Final = survey
        self._finder: Final = finder
        self._unit: Final = survey.plan.unit
        self._checked: Final[set[Decl]] = set()
        self._elements: Final[list[RecordDecl]] = []  # that `contains:` tags name
        self.kptrs: Final[dict[Decl, str]] = {}  # in maps and sections, with their tags
        self.values: Final[set[RecordDecl]] = set()  # of maps

    def _warn(self, field: Field, message: Message, loc: int, *values: object) -> Finding:
        return self._survey.warn(field.state, message, loc, *values)

    def check_map(self, owner: Map) -> None:
        record = as_record(owner.types["value"]) if "value" in owner.types else None
        if record is None:
            return
        self.values.add(record)
        self._check_record(record)
        self._note_shared(self._finder.in_record(record))
        for field in self._finder.fields_of(record.type):
            homes = table.FIELD_HOMES.get(field.kind)
            if homes is not None and owner.kind and owner.kind not in homes:
                message, loc = messages.WRONG_MAP_FOR_FIELD, owner.loc_of("type")
                finding = self._survey.warn(owner.state, message, loc, owner.kind_name, field.noun)
            elif homes is not None and owner.numbers.get("map_flags", 0) & table.PROGRAM_ACCESS:
                message, loc = messages.FIELD_IN_RESTRICTED_MAP, owner.loc_of("map_flags")
                finding = self._survey.warn(owner.state, message, loc, field.noun)
            else:
                continue
            finding.add(messages.FIELD_IS_HERE, field.decl.loc, field.noun)

    def check_section(self, name: str, variables: list[VarDecl]) -> None:
        fields: list[Field] = []
        for decl in variables:
            fields += self._finder.in_declaration(decl, decl.warnings)
            self._check_stray_tags(Field(decl, "", 1, decl.warnings))
        self._note_shared(fields)
        fields = [each for each in fields if each.kind not in table.NODE_OF_ROOT.values()]
        managed = [field for field in fields if field.kind]
        if not managed:
            return
        self._check_together(f"section '{name}'", fields)
        visible = [decl for decl in variables if self._survey.is_visible(decl)]
        if visible:
            first = managed[0]
            message = messages.FIELD_IN_SHARED_SECTION
            self._warn(first, message, first.decl.loc, name, first.noun, visible[0])

    def _note_shared(self, fields: list[Field]) -> None:
        """Only in a map is a tag that resembles `kptr` surely meant as one."""
        for field in fields:
            if field.kind in FIELD_TAGS:
                self.kptrs[field.decl] = field.kind
            for tagged in [] if field.kind else type_tags(_pointer(field).pointee):
                meant = _meant_tag(tagged.tag)
                if tagged.tag == FORMER_KPTR:
                    self._warn(field, messages.FORMER_TAG, tagged.loc, tagged.tag)
                elif meant is not None:
                    hint = f"; did you mean '{meant}'?"
                    self._warn(field, messages.UNKNOWN_TAG, tagged.loc, tagged.tag, hint)

    def report_hidden(self) -> None:
        for decl, (field, obstacle) in self._finder.hidden.items():
            self._warn(field, messages.FIELD_HIDDEN, decl.loc, decl, field.noun, obstacle)

    def check_records_in_btf(self, btf: BtfTypes) -> None:
        """Also brings into BTF each struct that a `contains:` tag names."""
        seen = 0
        while seen < len(btf.records) or self._elements:
            for element in self._elements:
                if element not in btf.records:
                    self._unit.kept_types.append(element.type)
                    btf.add(element.type)
            self._elements.clear()
            records, seen = list(btf.records)[seen:], len(btf.records)
            for record in records:
                if any([_has_own_rules(member) for member in record.body.fields]):
                    self._check_record(record)

    def _check_record(self, record: RecordDecl) -> None:
        if record in self._checked:
            return
        self._checked.add(record)
        for member in record.body.fields:
            self._check_stray_tags(Field(member, "", 1, record.body.warnings))
        fields = self._finder.in_record(record)
        managed = [field for field in fields if field.kind]
        if not managed:
            return
        self._check_together(record.describe(), fields)
        kinds = {field.kind for field in managed}
        if kinds.issuperset(table.NODE_OF_ROOT.values()) and "bpf_refcount" not in kinds:
            self._warn(managed[0], messages.NEEDS_REFCOUNT, record.loc, record)
        uneven = _member_inside_byte(record, set())
        if uneven is not None:
            self._warn(managed[0], messages.BESIDE_BIT_FIELD, uneven.loc, uneven, managed[0].noun)

    def _check_together(self, holder: str, fields: list[Field]) -> None:
        managed = [field for field in fields if field.kind]
        counts: dict[str, int] = {}
        for field in managed:
            counts[field.kind] = counts.get(field.kind, 0) + field.count
            if field.kind in table.SINGLE_FIELDS and counts[field.kind] > 1:
                self._warn(field, messages.FIELD_REPEATED, field.decl.loc, holder, field.noun)
        total, last = sum(counts.values()), managed[-1]
        if total > table.MAX_FIELDS:
            self._warn(
                last, messages.TOO_MANY_FIELDS, last.decl.loc, holder, total, table.MAX_FIELDS
            )
        for field in fields:
            if field.kind in table.NODE_OF_ROOT:
                self._check_root(field)
                if not any([lock in counts for lock in table.LOCKS]):
                    self._warn(
                        field, messages.ROOT_WITHOUT_LOCK, field.decl.loc, field.decl, holder
                    )
            elif field.kind in FIELD_TAGS:
                self._check_pointer(field)
            if not field.kind or field.kind in FIELD_TAGS:
                self._check_other_tags(field, field if field.kind else managed[0], holder)

    def _check_other_tags(self, pointer: Field, spoilt: Field, holder: str) -> None:
        for tagged in type_tags(_pointer(pointer).pointee):
            text, loc = tagged.tag, tagged.loc
            if text in FIELD_TAGS and text != pointer.kind:
                self._warn(pointer, messages.TAGS_CLASH, loc, text, pointer.kind)
            elif text and text not in FIELD_TAGS and _meant_tag(text) is None:
                self._warn(pointer, messages.FOREIGN_TAG, loc, text, spoilt.noun, holder)

    def _check_pointer(self, field: Field) -> None:
        record = as_record(_pointer(field).pointee)
        needed = ""
        if record is None or record.is_union or not record.is_defined:
            needed = "a pointer to a struct that is defined"
        elif field.kind == "uptr" and not 0 < size_of(record.type) <= _PAGE:
            needed = f"a pointer to a struct of 1 to {_PAGE} bytes"
        if needed:
            decl = field.decl
            self._warn(field, messages.TAG_NEEDS, decl.loc, field.kind, needed, decl, decl.type)

    def _check_stray_tags(self, field: Field) -> None:
        """A `contains:` tag that names a struct is no free text, wherever it stands."""
        for tag in _contains_tags(field.decl):
            record = as_record(base_element(field.decl.type))
            is_root = record is not None and record.name in table.NODE_OF_ROOT
            if not is_root and self._unit.named_by_tags.get(tag.text) is not None:
                home = "a 'struct bpf_list_head' or 'struct bpf_rb_root'"
                self._warn(field, messages.MISPLACED_TAG, tag.loc, tag.text, home)

    def _check_root(self, root: Field) -> None:
        decl, tags = root.decl, _contains_tags(root.decl)
        if not tags:
            heads = [text.partition(":") for text in decl.tags]
            meant = [_CONTAINS + rest for head, _, rest in heads if nearest(head, ["contains"])]
            hint = f"; did you mean '{meant[0]}'?" if meant else ""
            self._warn(root, messages.ROOT_WITHOUT_TAG, decl.loc, decl, hint)
            return
        tag = tags[-1]
        name, _, member = tag.text.removeprefix(_CONTAINS).partition(":")
        element = self._element_of(decl)
        if len(tags) > 1:
            self._warn(root, messages.TAG_REPEATED, tag.loc, decl, _CONTAINS)
        elif not name or not member:
            self._warn(root, messages.TAG_FORM, tag.loc, tag.text, "contains:STRUCT:MEMBER")
        elif element is None:
            hint = self._struct_hint(name, self._unit.named_by_tags.get(tag.text))
            self._warn(root, messages.NO_SUCH_STRUCT, tag.loc, tag.text, name, hint)
        else:
            self._elements.append(element)
            self._check_node(root, tag, element, member)
            if isinstance(decl, FieldDecl) and self._owns(element, decl.parent):
                self._warn(root, messages.OWNS_ITSELF, tag.loc, tag.text, decl.parent)

    def _element_of(self, root: Decl) -> RecordDecl | None:
        for tag in _contains_tags(root):
            named = self._unit.named_by_tags.get(tag.text)
            if isinstance(named, RecordDecl) and named.is_defined and not named.is_union:
                return named
        return None

    def _struct_hint(self, name: str, named: Decl | None) -> str:
        if isinstance(named, TypedefDecl):
            return f"; '{name}' is a typedef, and the kernel needs the struct's own name"
        declarations = [item for item in self._unit.items if isinstance(item, Declaration)]
        # Which of a header's structs are items depends on the cache.
        sources, btf = self._survey.diagnostics.sources, self._survey.btf_types
        records = [each.specifiers.tag for each in declarations if sources.in_main_file(each.loc)]
        records += [] if btf is None else btf.records
        return suggestion(name, [each.name for each in records if isinstance(each, RecordDecl)])

    def _check_node(self, root: Field, tag: Attribute, element: RecordDecl, name: str) -> None:
        wanted = table.NODE_OF_ROOT[root.kind]
        members = {member.name: member for member in element.body.fields}
        nodes = [each.decl for each in self._finder.in_record(element) if each.kind == wanted]
        nodes = [node for node in nodes if members.get(node.name) is node]
        member = members.get(name)
        if member is None:
            names = [node.name for node in nodes]
            hint = f"; did you mean '{names[0]}'?" if len(names) == 1 else suggestion(name, names)
            self._warn(root, messages.NO_SUCH_MEMBER, tag.loc, tag.text, element, hint)
        elif member not in nodes or as_record(member.type) is None or member.bit_offset % 64:
            needed = f"a plain 'struct {wanted}' at a multiple of 8 bytes"
            values = (tag.text, needed, member, member.type)
            finding = self._warn(root, messages.TAG_NEEDS, tag.loc, *values)
            finding.add(messages.DEFINED_HERE, member.loc, member)

    def _owns(self, first: RecordDecl, goal: RecordDecl) -> bool:
        records, seen = [first], {first}
        for record in records:
            for field in self._finder.in_record(record):
                element = self._element_of(field.decl)
                if element is not None and element not in seen:
                    seen.add(element)
                    records.append(element)
        return goal in seen


def _meant_tag(text: str) -> str | None:
    return "kptr" if text == FORMER_KPTR else nearest(text, FIELD_TAGS)


def _pointer(field: Field) -> PointerType:
    pointer = base_element(field.decl.type)
    assert isinstance(pointer, PointerType)
    return pointer


def _contains_tags(decl: Decl) -> list[Attribute]:
    return [tag for tag in decl.tag_attributes if tag.text.startswith(_CONTAINS)]


def _has_own_rules(member: FieldDecl) -> bool:
    """Whether the member makes the kernel check its struct, even outside a map."""
    proper = member.type.proper
    if isinstance(proper, PointerType):
        return any([each.tag in FIELD_TAGS for each in type_tags(proper.pointee)])
    is_field = isinstance(proper, RecordType) and proper.decl.name in table.OBJECT_FIELDS
    return is_field or (bool(member.own_attributes) and bool(_contains_tags(member)))


def _member_inside_byte(record: RecordDecl, seen: set[RecordDecl]) -> FieldDecl | None:
    """Looks into the structs that the kernel looks into: those with no typedef or qualifier."""
    seen.add(record)
    for member in record.body.fields:
        if member.name and member.bit_offset % 8:
            return member
        inner = member.type.decl if isinstance(member.type, RecordType) else None
        if inner is not None and not inner.is_union and inner not in seen:
            found = _member_inside_byte(inner, seen)
            if found is not None:
                return found
    return None
