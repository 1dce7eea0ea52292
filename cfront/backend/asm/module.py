"""Gives the templates that LLVM can compile in place of a module's assembly.

For an object, each line of a template's translation ends in a comment that says where it is from,
since LLVM quotes the line of an error. For a listing, each line becomes a marked string, which LLVM
prints with the operands filled in.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.backend.asm.operands import keep_symbol_offsets, operand_kinds
from cfront.backend.asm.template import PRELUDE, Translation
from cfront.basic.patterns import Regex
from cfront.ir.builder import Assembly
from cfront.ir.module import Module

if TYPE_CHECKING:
    from collections.abc import Callable

_ORIGIN: Final = Regex(r"(?m)# cfront (\d+) (\d+) ([\w-]*)$")
_WORD: Final = Regex(r"\w+")
_QUOTED_NAME: Final = Regex(r"(?:'|symbol )([\w.]+)")
_LISTED: Final = Regex(r'(?m)^\t\.ascii\t"\\001cfront\\001(.*)"$')
_LONE_MAY_GOTO: Final = Regex(r"[ ;\n]*may_goto +\$\{0:l\}[ ;\n]*")
_MAY_GOTO_MACRO: Final = ".macro may_goto target\n{}.endm\n"


class Site:
    """One `asm` of the module. `statement` is None at file scope."""

    def __init__(self, template: str, statement: Assembly | None) -> None:
        self.template: Final = template
        self.constraints: Final = statement.constraints if statement else ""
        self.statement: Final = statement
        # LLVM knows this template by its text, and drops it if it jumps by 0, which Linux 6.12
        # refuses. So it stays as written, and means a macro.
        self.is_lone_may_goto: Final = bool(_LONE_MAY_GOTO.compiled.fullmatch(template))


class Fault:
    """A problem on a line of a site. An empty problem leaves the wording to LLVM."""

    def __init__(self, site: Site, line: int, problem: str) -> None:
        self.site: Final = site
        self.line: Final = line
        self.problem: Final = problem


class ModuleAssembly:
    """`templates` and `file_scope` hold the latest translation."""

    def __init__(self, module: Module, big_endian: bool) -> None:
        self._big_endian = big_endian
        self.sites: Final = [Site(each.template, each) for each in module.assembly()]
        if module.file_assembly:
            self.sites.insert(0, Site("\n".join(module.file_assembly), None))
        self.templates: dict[Assembly, str] = {}
        self.file_scope = ""

    def mentions(self, name: str) -> bool:
        return any(name in _WORD.compiled.findall(site.template) for site in self.sites)

    def translate(self, tell_copies_apart: bool = False) -> list[Fault]:
        """Equal templates stay equal by default, so that LLVM may merge them."""
        macros: set[str] = set()
        known: dict[tuple[str, str], tuple[str, list[tuple[int, str]]]] = {}
        faults: list[Fault] = []

        def translated(number: int, site: Site) -> str:
            if site.is_lone_may_goto and not tell_copies_apart:
                return site.template
            key = (site.template, site.constraints)
            if tell_copies_apart or key not in known:
                translation = Translation(operand_kinds(site.constraints), self._big_endian, macros)
                translation.add(site.template)
                known[key] = _with_origins(translation, number), translation.problems
            text, problems = known[key]
            faults.extend(Fault(site, *problem) for problem in problems)
            return text

        may_goto = Translation([], self._big_endian, set())
        may_goto.add('may_goto "\\target"')
        macro = _MAY_GOTO_MACRO.format(_with_origins(may_goto, 0))
        self._replace(translated, PRELUDE + macro)
        return faults

    def hidden_may_gotos(self) -> dict[Assembly, str]:
        """Templates that mean the same, and that LLVM does not know by their text."""
        lone = [site.statement for site in self.sites if site.is_lone_may_goto]
        return {statement: "may_goto ${0:l} # hidden" for statement in lone if statement}

    def mark_for_listing(self) -> None:
        def listed(_: int, site: Site) -> str:
            if site.is_lone_may_goto:
                return site.template
            return _marked(site.template.replace("\\", "\\\\").replace('"', '\\"'))

        self._replace(listed, _MAY_GOTO_MACRO.format(_marked("may_goto \\target")))

    def fault_in(self, message: str) -> Fault | None:
        """The origin of the line that one of LLVM's messages quotes."""
        origin = _ORIGIN.compiled.search(message)
        return origin and Fault(self.sites[int(origin[1])], int(origin[2]), origin[3])

    def suspect(self, message: str) -> Fault:
        """The likeliest line for a message with no place: one with a name that it has, or data."""
        names = _QUOTED_NAME.compiled.findall(message)
        for clue in [*names, ".byte", ".short", "section", "."]:
            for site in self.sites:
                if clue in site.template:
                    return Fault(site, site.template.partition(clue)[0].count("\n"), "")
        return Fault(self.sites[0], 0, "")

    def _replace(self, replacement: Callable[[int, Site], str], file_scope: str) -> None:
        self.templates, self.file_scope = {}, file_scope
        for number, site in enumerate(self.sites):
            text = replacement(number, site)
            if site.statement is None:
                self.file_scope += text
            else:
                kinds = operand_kinds(site.constraints)
                self.templates[site.statement] = keep_symbol_offsets(text, kinds)


def _with_origins(translation: Translation, site: int) -> str:
    lines = (
        f"{text} # cfront {site} {line} {problem}" for line, (text, problem) in translation.lines
    )
    return "\n".join(lines) + "\n"


def _marked(text: str) -> str:
    lines = filter(None, map(str.strip, text.replace("\r", "\n").split("\n")))
    return "\n".join(f'.ascii "\\001cfront\\001{line}"' for line in lines) + "\n"


def finish_listing(text: bytes) -> bytes:
    """Turns the marked strings back into the lines that they stand for."""
    lines = _LISTED.compiled.sub(lambda match: "\t" + _unescape(match[1]), text.decode("latin-1"))
    return lines.encode("latin-1")


def _unescape(text: str) -> str:
    return text.encode("latin-1").decode("unicode_escape")
