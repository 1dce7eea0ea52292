"""`-Wbpf-section`: names that libbpf does not know, unless they seem meant for another loader."""

from __future__ import annotations

from typing import Final

from cfront.analysis.kernel import messages
from cfront.analysis.kernel.survey import Survey, section_of
from cfront.ast.declarations import ValueDecl
from cfront.ast.types import as_record, pointee_of
from cfront.basic.suggest import nearest
from cfront.bpf.sections import is_data_section, program_section, program_sections

# The data sections that mean something special, and so leave no trace if they are misspelt.
_SPECIAL: Final = ["license", ".maps", ".kconfig", ".ksyms", ".struct_ops", ".struct_ops.link"]


def check(survey: Survey) -> None:
    _check_programs(survey)
    for decl in [*survey.variables, *survey.plan.externs]:
        name = section_of(decl)
        if name and not is_data_section(name):
            meant = _near_miss(name, _SPECIAL)
            if meant and (name != "maps" or _has_map_attributes(decl)):
                survey.warn(decl.warnings, messages.UNKNOWN_DATA_SECTION, _loc(decl), name, meant)


def _check_programs(survey: Survey) -> None:
    """A name of the project's own shows that it has its own loader; so does each further one."""
    unknown = [program for program in survey.programs if program.kind is None]
    meant = {program.section: _meant_section(program.section) for program in unknown}
    own = [name for name in meant if not meant[name]]
    is_libbpf = len(unknown) < len(survey.programs)
    for program in unknown if len(own) < 2 else []:
        name, decl = program.section, program.decl
        if meant[name] or (is_libbpf and not _extends_known_name(name)):
            hint = meant[name] and f"; did you mean '{meant[name]}'?"
            survey.warn(decl.warnings, messages.UNKNOWN_PROGRAM_SECTION, _loc(decl), name, hint)


def _meant_section(section: str) -> str:
    name = section.removeprefix("?")
    mark = section.removesuffix(name)
    for repaired in (name.strip(), name.replace(":", "/")):
        if program_section(repaired) is not None:
            return mark + repaired
    known = program_sections()
    head, slash, target = name.partition("/")
    # `filter`, `entry` and `probe` are words of their own, not slips.
    meant = _near_miss(name, [each for each in known if slash or each[0] == name[:1].lower()])
    if not meant and slash and head not in known:
        meant = _near_miss(head, [each for each in known if known[each].takes_target])
        meant = meant and f"{meant}/{target}"
    if meant and name.startswith(meant) and _extends_known_name(name):
        return ""
    return meant and mark + meant


def _extends_known_name(section: str) -> bool:
    """cilium/ebpf, and libbpf before 1.0, take `xdp_pass` or `socket1` by their start."""
    name = section.removeprefix("?")
    return any(
        [
            name.startswith(each.name)
            for each in program_sections().values()
            if not each.takes_target
        ]
    )


def _near_miss(name: str, known: list[str]) -> str:
    """The known name that is at most two slips away, or "". `.maps.x` is no slip for `.maps`."""
    for each in known:
        if sorted(each) == sorted(name.lower()):
            return each
    meant = nearest(name, known, 2)
    return "" if meant is None or name.startswith(meant + ".") else meant


def _has_map_attributes(decl: ValueDecl) -> bool:
    """Legacy definitions, which `maps` is for, have plain numbers."""
    record = as_record(decl.type)
    member = record.body.by_name.get("type") if record is not None and record.is_defined else None
    return member is not None and pointee_of(member.type) is not None


def _loc(decl: ValueDecl) -> int:
    attribute = decl.entity.latest.attribute("section")
    assert attribute is not None
    return attribute.loc
