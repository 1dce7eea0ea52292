"""Reads a command line in clang's style."""

from __future__ import annotations

import os
from typing import Final

from cfront.basic.flag_table import SECTIONS, UNSUPPORTED, Flag
from cfront.basic.invocation import DEPENDENCIES, Invocation, UsageError
from cfront.basic.options import Options
from cfront.basic.paths import reason
from cfront.basic.suggest import nearest
from cfront.basic.target import BPFEB, BPFEL

__all__ = ["UsageError", "parse_flags"]

_RESPONSE_FILES: Final = 200
# Of the flags whose value may be the next word, those that also run into it: `-pedantc` is no `-p`.
_MAY_JOIN: Final = ("-D", "-I", "-L", "-M", "-U", "-i", "-j", "-o", "-x")
_PASS_THROUGH: Final = ("-Xclang", "-Xpreprocessor")


def _index(forms: tuple[str, ...]) -> dict[str, Flag]:
    """The flags that have one of the forms, by name. A form is what follows the name."""
    table: dict[str, Flag] = {}
    for flags in SECTIONS.values():
        for flag in flags:
            for spelling in flag.spellings:
                name, bracket, _ = spelling.partition("<")
                if (" " if name[-1] == " " else bracket) in forms:
                    table[name.rstrip()] = flag
    return table


_PLAIN: Final = _index(("",))
_SEPARATE: Final = _index((" ",))
_JOINED: Final = _index((" ", "<"))
_LONGEST: Final = max([len(name) for name in _JOINED])


def parse_flags(argv: list[str]) -> Invocation:
    """Raises UsageError."""
    call = Invocation(Options())
    pending = _flatten(argv, call.response_files)[::-1]
    while pending:
        word = pending.pop()
        if word == "--":
            call.inputs += pending[::-1]
            break
        if word == "-" or not word.startswith("-"):
            call.inputs += [word] if word else []
        elif word in _PLAIN:
            _apply(call, _PLAIN[word], word, "")
            call.flags.append(word)
        elif word in _SEPARATE:
            if not pending:
                raise UsageError(f"argument to '{word}' is missing (expected 1 value)")
            value = pending.pop()
            _apply(call, _SEPARATE[word], word, value)
            if _SEPARATE[word].field != "database":
                call.flags += [word, value]
        else:
            name = _joined_name(word)
            _apply(call, _JOINED[name], word, word[len(name) :])
            call.flags.append(word)
    _settle(call)
    return call


def _flatten(argv: list[str], opened: list[str]) -> list[str]:
    """Opens `@file`, and unwraps the flags that clang would hand to one of its own parts."""
    words: list[str] = []
    pending = argv[::-1]
    while pending:
        word = pending.pop()
        if word.startswith("@") and (os.path.exists(word[1:]) or not os.path.exists(word)):
            opened.append(word[1:])
            if len(opened) > _RESPONSE_FILES:
                raise UsageError(f"'{word}' exceeds the limit of {_RESPONSE_FILES} response files")
            pending += _response_file(word[1:])[::-1]
        elif word.startswith("-Wp,"):
            parts = word.split(",")[1:]
            words += [parts[0], "-MF", *parts[1:]] if parts[0] in ("-MD", "-MMD") else parts
        elif word not in _PASS_THROUGH:
            words.append(word.removeprefix("-Xclang="))
    if any("\0" in word for word in words):
        raise UsageError("an argument holds a null character")
    return words


def _response_file(path: str) -> list[str]:
    import shlex

    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read()
        if "\0" in text:
            raise ValueError("it is binary or UTF-16")
        return shlex.split(text.replace("\\\n", ""))
    except OSError as failure:
        raise UsageError(f"cannot read response file '{path}': {reason(failure, path)}") from None
    except ValueError as problem:
        raise UsageError(f"cannot read response file '{path}': {problem}") from None


def _joined_name(word: str) -> str:
    for end in range(min(len(word), _LONGEST), 1, -1):
        name = word[:end]
        if name in _JOINED and (name not in _SEPARATE or name.startswith(_MAY_JOIN)):
            return name
    name, equals, value = word.partition("=")
    taking_values = [known for known in _JOINED if known.endswith("=") == bool(equals)]
    meant = nearest(name + equals, taking_values if equals else [*_PLAIN, *_JOINED])
    meant = nearest(word, list(_PLAIN)) if meant is None else meant + value
    if meant is None:
        raise UsageError(f"unknown argument: '{word}'")
    raise UsageError(f"unknown argument '{word}'; did you mean '{meant}'?")


def _apply(call: Invocation, flag: Flag, word: str, text: str) -> None:
    if flag is UNSUPPORTED:
        raise UsageError(f"unsupported option '{word}'")
    value = text if flag.value is None else flag.value
    if flag.field:
        owner = call.options if flag.field.startswith("options.") else call
        field = flag.field.removeprefix("options.")
        current = getattr(owner, field)
        setattr(owner, field, [*current, value] if isinstance(current, list) else value)
    if flag.reader is not None:
        flag.reader(call, str(value))


def _settle(call: Invocation) -> None:
    """Applies and checks the flags whose meaning depends on others."""
    options = call.options
    if call.big_endian is not None and options.target.is_bpf:
        options.target = BPFEB if call.big_endian else BPFEL
    elif call.big_endian:
        raise UsageError(f"unsupported option '-mbig-endian' for target '{options.target.name}'")
    for feature in call.target_features:
        if feature != "+dwarfris" and (feature != "+alu32" or options.cpu < "v3"):
            raise UsageError(f"unsupported target feature '{feature}'; choose one with -mcpu=")
    if call.missing_dependencies and call.action != DEPENDENCIES:
        raise UsageError("option '-MG' requires '-M' or '-MM'")
