"""The conditions of REQUIRES, UNSUPPORTED, XFAIL and `%if`, in lit's syntax."""

import platform
import re
import shutil
from pathlib import Path

_FEATURES = (
    "true",
    "bpf-registered-target",
    "x86-registered-target",
    "target=bpf",
    f"system-{platform.system().lower()}",
)
_TOKEN = re.compile(r"&&|\|\||(?:\{\{.*?\}\}|[^\s()!&|])+|\S")


def holds(condition: str) -> bool:
    """Reads names joined by `!`, `&&`, `||` and parentheses. Raises ValueError."""
    pending = _TOKEN.findall(condition)[::-1]
    result = _any_of(pending)
    if pending:
        raise ValueError(f"unexpected '{pending[-1]}' in '{condition.strip()}'")
    return result


def _any_of(pending: list[str]) -> bool:
    alternatives = [[_operand(pending)]]
    while pending[-1:] in (["&&"], ["||"]):
        if pending.pop() == "||":
            alternatives.append([])
        alternatives[-1].append(_operand(pending))
    return any(all(terms) for terms in alternatives)


def _operand(pending: list[str]) -> bool:
    if not pending or pending[-1][0] in "&|)":
        raise ValueError("a condition lacks a name")
    token = pending.pop()
    if token == "!":
        return not _operand(pending)
    if token != "(":
        return _is_available(token)
    result = _any_of(pending)
    if not pending or pending.pop() != ")":
        raise ValueError("a condition lacks a ')'")
    return result


def _is_available(name: str) -> bool:
    """A name is one of cfront's features, a program on PATH, or a full path."""
    if Path(name).is_absolute():
        return Path(name).exists()
    parts = re.split(r"\{\{(.*?)\}\}", name)
    pattern = "".join(f"(?:{p})" if n % 2 else re.escape(p) for n, p in enumerate(parts))
    try:
        return any(re.fullmatch(pattern, known) for known in _FEATURES) or bool(shutil.which(name))
    except re.error as error:
        raise ValueError(f"in '{name}': {error}") from None
