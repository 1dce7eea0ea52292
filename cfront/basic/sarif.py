"""Diagnostics as SARIF 2.1.0, which editors and code-scanning services read."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from cfront.basic.diagnostics import Diagnostic, FixIt
from cfront.basic.render import text_before
from cfront.basic.source import Position

_SCHEMA: Final = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/cos02/schemas/sarif-schema-2.1.0.json"
)


def results(diagnostics: Iterable[Diagnostic]) -> list[dict[str, object]]:
    return [_result(diagnostic) for diagnostic in diagnostics]


def document(found: list[dict[str, object]], version: str) -> str:
    rules = [{"id": rule} for rule in sorted({str(result["ruleId"]) for result in found})]
    run = {
        "tool": {"driver": {"name": "cfront", "version": version, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": found,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _result(diagnostic: Diagnostic) -> dict[str, object]:
    level = "error" if diagnostic.is_error else diagnostic.severity
    related = [*diagnostic.expansions, *diagnostic.notes]
    return {
        "ruleId": diagnostic.group or level,
        "level": level,
        "message": {"text": diagnostic.message},
        "locations": [_location(diagnostic)] if diagnostic.location else [],
        "relatedLocations": [
            {"id": index, "message": {"text": note.message}, **_location(note)}
            for index, note in enumerate(related)
        ],
        # A note's fix-its are an alternative to the diagnostic's own.
        "fixes": [_fix(owner) for owner in (diagnostic, *diagnostic.notes) if owner.fixits],
    }


def _location(diagnostic: Diagnostic) -> dict[str, object]:
    at = diagnostic.location
    if at is None:
        return {}
    region = {"startLine": at.line, "startColumn": _column(diagnostic, at, 0)}
    return {"physicalLocation": {"artifactLocation": _artifact(at), "region": region}}


def _artifact(at: Position) -> dict[str, str]:
    return {"uri": Path(os.path.abspath(at.file)).as_uri()}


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
        changes.setdefault(_artifact(fixit.location)["uri"], []).append(_replacement(owner, fixit))
    return {
        "artifactChanges": [
            {"artifactLocation": {"uri": uri}, "replacements": replacements}
            for uri, replacements in changes.items()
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
