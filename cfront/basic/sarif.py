"""Diagnostics as SARIF 2.1.0, which editors and code-scanning services read."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from cfront.basic.diagnostics import Diagnostic, FixIt
from cfront.basic.paths import is_lost
from cfront.basic.render import text_before
from cfront.basic.source import Position

_SCHEMA: Final = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/cos02/schemas/sarif-schema-2.1.0.json"
)


def results(diagnostics: Iterable[Diagnostic]) -> list[dict[str, object]]:
    return [_result(diagnostic) for diagnostic in diagnostics]


def document(found: list[dict[str, object]], version: str) -> str:
    rules = [{"id": rule} for rule in sorted({str(result["ruleId"]) for result in found})]
    run: dict[str, object] = {
        "tool": {"driver": {"name": "cfront", "version": version, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": found,
    }
    unnamed: list[object] = []
    _index_unnamed(found, unnamed)
    if unnamed:
        run["artifacts"] = [{"description": description} for description in unnamed]
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _index_unnamed(part: object, descriptions: list[object]) -> None:
    """A text that is no file has no URI, so it needs an index among the run's artifacts."""
    if isinstance(part, dict) and "description" in part:
        if part["description"] not in descriptions:
            descriptions.append(part["description"])
        part["index"] = descriptions.index(part["description"])
    elif isinstance(part, (dict, list)):
        for child in part.values() if isinstance(part, dict) else part:
            _index_unnamed(child, descriptions)


def _message(text: str) -> dict[str, str]:
    """A single brace would start or end a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _result(diagnostic: Diagnostic) -> dict[str, object]:
    level = "error" if diagnostic.is_error else diagnostic.severity
    related = [*diagnostic.expansions, *diagnostic.notes]
    return {
        "ruleId": diagnostic.group or level,
        "level": level,
        "message": _message(diagnostic.message),
        "locations": [_location(diagnostic)] if diagnostic.location else [],
        "relatedLocations": [
            {"id": index, "message": _message(note.message), **_location(note)}
            for index, note in enumerate(related)
        ],
        # A note's fix-its are an alternative to the diagnostic's own.
        "fixes": [
            _fix(owner)
            for owner in (diagnostic, *diagnostic.notes)
            if owner.fixits and all(fixit.location.line for fixit in owner.fixits)
        ],
    }


def _location(diagnostic: Diagnostic) -> dict[str, object]:
    at = diagnostic.location
    if at is None:
        return {}
    place: dict[str, object] = {"artifactLocation": _artifact(at.file)}
    if at.line:  # lines count from 1, but `#line 0` is allowed
        place["region"] = {"startLine": at.line, "startColumn": max(_column(diagnostic, at, 0), 1)}
    return {"physicalLocation": place}


def _artifact(file: str) -> dict[str, object]:
    if (file.startswith("<") and ">" in file) or is_lost(file):  # such as <stdin>
        return {"description": _message(file)}
    return {"uri": Path(os.path.abspath(file)).as_uri()}


def _column(diagnostic: Diagnostic, at: Position, length: int) -> int:
    """Bytes become code points on the one line whose text the diagnostic holds."""
    column = at.column + length
    own = diagnostic.location
    if own is None or own.line != at.line or diagnostic.source_line.isascii():
        return column
    return len(text_before(diagnostic.source_line, column)) + 1


def _fix(owner: Diagnostic) -> dict[str, object]:
    changes: dict[str, list[dict[str, object]]] = {}
    for fixit in owner.fixits:
        changes.setdefault(fixit.location.file, []).append(_replacement(owner, fixit))
    return {
        "artifactChanges": [
            {"artifactLocation": _artifact(file), "replacements": replacements}
            for file, replacements in changes.items()
        ]
    }


def _replacement(owner: Diagnostic, fixit: FixIt) -> dict[str, object]:
    at = fixit.location
    region = {
        "startLine": at.line,
        "startColumn": _column(owner, at, 0),
        "endColumn": _column(owner, at, fixit.length),
    }
    return {"deletedRegion": region, "insertedContent": {"text": fixit.text}}
