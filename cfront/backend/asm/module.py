"""Finds the assembly in a module's IR, and gives the IR that LLVM can compile in its place.

For an object, each line of a template's translation ends in a comment that says where it is from,
since LLVM quotes the line of an error. For a listing, each line becomes a marked string, which LLVM
prints with the operands filled in.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from cfront.backend.asm.operands import keep_symbol_offsets, operand_kinds
from cfront.backend.asm.template import PRELUDE, Translation
from cfront.backend.ir_text import quote, unquote

# A quotation mark in an IR string is always escaped, so this cannot match inside one.
_ASM: Final = re.compile(r' asm (?:[a-z]+ )*"([^"\n]+)", "([^"\n]*)"\(')
_MODULE_ASM: Final = re.compile(r'\nmodule asm "([^"\n]*)"')
_ORIGIN: Final = r"# cfront (\d+) (\d+) ([\w-]*)$"
_LISTED: Final = rb'(?m)^\t\.ascii\t"\\001cfront\\001(.*)"$'
_LONE_MAY_GOTO: Final = re.compile(r"[ ;\n]*may_goto +\$\{0:l\}[ ;\n]*")
_MAY_GOTO_MACRO: Final = ".macro may_goto target\n{}.endm\n"


class Site:
    """One `asm` in the IR. `span` is its template's place there, or None at file scope."""

    def __init__(self, template: str, constraints: str, span: tuple[int, int] | None) -> None:
        self.template: Final = template
        self.constraints: Final = constraints
        self.span: Final = span
        # LLVM knows this template by its text, and drops it if it jumps by 0, which Linux 6.12
        # refuses. So it stays as written, and means a macro.
        self.is_lone_may_goto: Final = bool(_LONE_MAY_GOTO.fullmatch(template))


class Fault:
    """A problem on a line of a site. An empty problem leaves the wording to LLVM."""

    def __init__(self, site: Site, line: int, problem: str) -> None:
        self.site: Final = site
        self.line: Final = line
        self.problem: Final = problem


class ModuleAssembly:
    def __init__(self, ir: str, big_endian: bool) -> None:
        self._ir = ir
        self._big_endian = big_endian
        self.sites: Final[list[Site]] = []
        self.faults: Final[list[Fault]] = []
        if file_scope := _MODULE_ASM.findall("\n" + ir):
            self.sites.append(Site(unquote("\\0A".join(file_scope)), "", None))
        for match in _ASM.finditer(ir):
            template = _choose_dialect(unquote(match[1]))
            self.sites.append(Site(template, match[2], match.span(1)))

    def for_object(self, tell_copies_apart: bool = False) -> str:
        """Fills `faults`. Equal templates stay equal by default, so that LLVM may merge them."""
        macros: set[str] = set()
        known: dict[tuple[str, str], tuple[str, list[tuple[int, str]]]] = {}
        self.faults.clear()

        def translated(number: int, site: Site) -> str:
            if site.is_lone_may_goto and not tell_copies_apart:
                return site.template
            key = (site.template, site.constraints)
            if tell_copies_apart or key not in known:
                translation = Translation(operand_kinds(site.constraints), self._big_endian, macros)
                translation.add(site.template)
                known[key] = _with_origins(translation, number), translation.problems
            text, problems = known[key]
            self.faults.extend(Fault(site, *problem) for problem in problems)
            return text

        may_goto = Translation([], self._big_endian, set())
        may_goto.add('may_goto "\\target"')
        macro = _MAY_GOTO_MACRO.format(_with_origins(may_goto, 0))
        return self._replace(translated, PRELUDE + macro)

    def for_listing(self) -> str:
        def listed(_: int, site: Site) -> str:
            if site.is_lone_may_goto:
                return site.template
            return _marked(site.template.replace("\\", "\\\\").replace('"', '\\"'))

        return self._replace(listed, _MAY_GOTO_MACRO.format(_marked("may_goto \\target")))

    def fault_in(self, message: str) -> Fault | None:
        """The origin of the line that one of LLVM's messages quotes."""
        origin = re.search(_ORIGIN, message, re.MULTILINE)
        return origin and Fault(self.sites[int(origin[1])], int(origin[2]), origin[3])

    def suspect(self, message: str) -> Fault:
        """The likeliest line for a message with no place: one with a name that it has, or data."""
        names = re.findall(r"(?:'|symbol )([\w.]+)", message)
        for clue in [*names, ".byte", ".short", "section", "."]:
            for site in self.sites:
                if clue in site.template:
                    return Fault(site, site.template.partition(clue)[0].count("\n"), "")
        return Fault(self.sites[0], 0, "")

    def _replace(self, replacement: Callable[[int, Site], str], file_scope: str) -> str:
        pieces = []
        done = 0
        for number, site in enumerate(self.sites):
            text = replacement(number, site)
            if site.span is None:
                file_scope += text
            else:
                text = keep_symbol_offsets(text, operand_kinds(site.constraints))
                pieces += [self._ir[done : site.span[0]], quote(text)]
                done = site.span[1]
        rest = _MODULE_ASM.sub("\n", "".join(["\n", *pieces, self._ir[done:]]))
        return f'{rest}\nmodule asm "{quote(file_scope)}"\n'


def _with_origins(translation: Translation, site: int) -> str:
    lines = (
        f"{text} # cfront {site} {line} {problem}" for line, (text, problem) in translation.lines
    )
    return "\n".join(lines) + "\n"


def _marked(text: str) -> str:
    lines = filter(None, map(str.strip, re.split("[\r\n]", text)))
    return "\n".join(f'.ascii "\\001cfront\\001{line}"' for line in lines) + "\n"


def finish_listing(text: bytes) -> bytes:
    """Turns the marked strings back into the lines that they stand for."""
    return re.sub(_LISTED, lambda match: b"\t" + _unescape(match[1]), text)


def _unescape(text: bytes) -> bytes:
    return text.decode("unicode_escape").encode("latin-1")


def _choose_dialect(template: str) -> str:
    """clang writes GCC's `{a|b}` as `$(a$|b$)`, of which BPF takes `a`, and any `|` as `$|`."""
    if "$|" not in template and "$(" not in template:
        return template
    pattern = r"(?s)\$\$|\$\|()|\$\((.*?)(?:\$\|.*?)?\$\)"
    return re.sub(
        pattern, lambda m: "|" if m[1] == "" else m[0] if m[2] is None else m[2], template
    )
