"""Whether a stored run means here what it meant where it was checked."""

from __future__ import annotations

from typing import Final

from cfront.basic.paths import real_path
from cfront.headers.digests import Digests, digest
from cfront.headers.name_table import TAG_MARK
from cfront.headers.run import Run, Summary
from cfront.headers.skimmed_words import SkimmedWords
from cfront.lex import limits
from cfront.lex.lexer import replace_trigraphs
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.search import Header, Question


class Start:
    """What a run depends on of the preprocessor, besides macros, as it was at the run's start."""

    def __init__(self, pp: Preprocessor) -> None:
        self.reader: Final = pp.readers[-1]
        self.guards: Final = pp.guards.copy()
        self.once: Final = pp.once.copy()
        self.counter: Final = pp.counter


class Match:
    """A run that holds here, with the result of each look-up and the bytes of each later file."""

    def __init__(self, run: Run, found: list[Header | None], contents: list[bytes]) -> None:
        self.run: Final = run
        self.found: Final = found
        self.contents: Final = contents


def match(run: Run, pp: Preprocessor, digests: Digests, words: SkimmedWords | None) -> Match | None:
    """`words` is None if all macros are known to be as they were."""
    summary, macros = run.summary, pp.macros
    if words is not None:
        mentioned = {name: describe_macro(macros[name], pp) for name in run.names.among(macros)}
        if mentioned != summary.used_macros:
            return None
        if any([name not in mentioned for name in words.among(summary.skimmed, macros)]):
            return None
    start = Start(pp)
    found = look_up_again(summary, pp, start)
    if surroundings(summary, found, pp, start) != summary.surroundings:
        return None
    contents: list[bytes] = []
    for lookup, expected, _, _, _ in summary.files[1:]:
        header = found[lookup]
        assert header is not None  # as `surroundings` has shown
        try:
            data = replace_trigraphs(pp.search.read(header, limits.FILE_BYTES + 1), pp.options)
        except OSError:
            return None
        if digests.of(data, header.path, header.on_disk) != expected:
            return None
        contents.append(data)
    return Match(run, found, contents)


def look_up_again(summary: Summary, pp: Preprocessor, start: Start) -> list[Header | None]:
    """Asks the run's questions anew, so that a header that now hides another is noticed."""
    found: list[Header | None] = []
    for asker, name, angled, is_next, _ in summary.lookups:
        path, index = start.reader.file.name, start.reader.search_index
        if asker:
            header = found[summary.files[asker][0]]
            if header is None:
                break
            path, index = header.path, header.index
        found.append(pp.search.answer(Question(name, angled, is_next), path, index))
    return found


def surroundings(
    summary: Summary, found: list[Header | None], pp: Preprocessor, start: Start
) -> str:
    """Of the files that were found, it tells what decides if and how they are read: not paths."""
    follows_links = bool(start.once or summary.once)
    own = start.reader.file.name
    numbers: dict[str, int] = {}
    facts: list[str] = []
    for header in [Header(own, False, 0), *found]:
        if header is None:
            facts.append("")
            continue
        path = real_path(header.path) if follows_links else header.path
        guard, is_once = start.guards.get(header.path), path in start.once
        facts.append(f"{numbers.setdefault(path, len(numbers))} {header.system} {guard} {is_once}")
    if "__COUNTER__" in summary.used_macros:
        facts.append(str(start.counter))
    if "__FILE__" in summary.used_macros or "__FILE_NAME__" in summary.used_macros:
        facts += [own, *[header.path for header in found if header is not None]]
        facts.append(repr(pp.options.macro_prefix_map))
    return digest("\n".join(facts))


def describe_macro(macro: Macro, pp: Preprocessor) -> str:
    """Its definition, and whether it is the system's, since those give no warnings."""
    return f"{int(pp.sources.spelled_in_system_header(macro.loc))}{macro.text}"


def stands_alone(run: Run, earlier: list[str] | None) -> bool:
    """Whether the declarations before the run, which have these names, make no difference to it."""
    if not run.size:
        return True
    if earlier is None:
        return False
    return not any(run.names.has(name) or run.names.has(TAG_MARK + name) for name in earlier)
