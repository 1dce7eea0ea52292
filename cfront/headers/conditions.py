"""Whether a stored run means here what it meant where it was checked."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import IGNORED, Message
from cfront.basic.source import encode
from cfront.headers.name_table import NameTable
from cfront.headers.run import Run
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Preprocessor
from cfront.sema.context import Sema

# Past this many earlier names, a run is taken to depend on them without a look.
_MOST_NAMES_COMPARED: Final = 4096


def holds(run: Run, pp: Preprocessor) -> bool:
    used = dict(zip(run.used_macros[::2], run.used_macros[1::2], strict=True))
    macros = pp.macros
    mentioned = {name: describe_macro(macros[name], pp) for name in run.names.among(macros)}
    if mentioned != used or run.surroundings != surroundings(run.names, pp, pp.counter):
        return False
    state = pp.diagnostics.state
    return all(state.severity(_message(text)) == IGNORED for text in run.ignored_warnings)


def surroundings(names: NameTable, pp: Preprocessor, counter: int) -> str:
    state = pp.diagnostics.state
    facts: list[object] = [state.silent, state.shows_system_headers]
    if names.get(b"__COUNTER__") is not None:
        facts.append(counter)
    if names.get(b"__FILE__") is not None or names.get(b"__FILE_NAME__") is not None:
        facts += [pp.readers[-1].file.name, pp.options.macro_prefix_map]
    if names.get(b"pop_macro") is not None:
        facts.append(bool(pp.pushed_macros))
    return repr(facts)


def describe_macro(macro: Macro, pp: Preprocessor) -> str:
    """Its definition, and whether it is the system's, since those give no warnings."""
    return f"{int(pp.sources.spelled_in_system_header(macro.loc))}{macro.text}"


def describe_warning(message: Message) -> str:
    """All that decides whether it is switched on."""
    return f"{message.severity} {message.group} {int(message.off)}"


def _message(description: str) -> Message:
    severity, group, off = description.split()
    return Message(severity, "", group, off == "1")


def earlier_names(sema: Sema) -> list[str] | None:
    """All that is declared so far; None if a run must be taken to depend on it."""
    scopes = sema.scopes
    if sema.pragmas.shapes_declarations or scopes.lazy.knows_any():
        return None
    if len(scopes.file.names) + len(scopes.file.tags) > _MOST_NAMES_COMPARED:
        return None
    return [*scopes.file.names, *scopes.file.tags, *scopes.local_externs]


def stands_alone(run: Run, earlier: list[str] | None) -> bool:
    """Whether the declarations before the run make no difference to it."""
    if not run.spans:
        return True
    return earlier is not None and all(run.names.get(encode(name)) is None for name in earlier)
