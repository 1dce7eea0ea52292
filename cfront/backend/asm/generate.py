"""Writes `tables.py` from `bpf.lark`.

Importing lark and analysing the grammar takes longer than a whole compile, so lark's LALR tables
are shipped as text. A test fails when they are out of date.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lark import Lark
from lark.parsers.lalr_analysis import Shift

_FOLDER = Path(__file__).parent
_MODULE = '''\
"""The LALR tables of `bpf.lark`. Written by `generate.py`; do not edit."""

# ruff: noqa: E501

# One rule a line: its name, and the number of symbols that it replaces.
RULES = """\\
{rules}
"""

# One state a line: pairs of a symbol and an action. N goes to state N, and -N reduces by rule N-1.
STATES = """\\
{states}
"""
'''


def tables_module() -> str:
    lark = Lark((_FOLDER / "bpf.lark").read_text(encoding="utf-8"), parser="lalr")
    table: Any = lark.parser.parser.parser.parse_table
    spellings = {terminal.name: f"'{terminal.pattern.value}'" for terminal in lark.terminals}
    rules: dict[str, int] = {}
    # lark's numbering varies from run to run, so states are numbered in the order they are reached.
    order = [table.start_states["start"]]
    states = []
    for state in order:
        row = []
        for symbol, (action, target) in sorted(table.states[state].items()):
            if action is Shift:
                if target not in order:
                    order.append(target)
                number = order.index(target)
            else:
                rule = f"{target.alias or target.origin.name} {len(target.expansion)}"
                number = -rules.setdefault(rule, len(rules) + 1)
            row.append(f"{spellings.get(symbol, symbol)} {number}")
        states.append(" ".join(row))
    return _MODULE.format(rules="\n".join(rules), states="\n".join(states))


if __name__ == "__main__":
    (_FOLDER / "tables.py").write_text(tables_module(), encoding="utf-8")
