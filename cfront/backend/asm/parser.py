"""Runs the LALR tables of `bpf.lark` over the tokens of one instruction."""

from __future__ import annotations

from typing import Final

from cfront.backend.asm import tables
from cfront.backend.asm.problems import BadStatement
from cfront.basic.memo import cache

REGISTER: Final = "REGISTER"
NUMBER: Final = "NUMBER"
NAME: Final = "NAME"
MEMORY_OPERAND: Final = "MEMORY_OPERAND"
PUNCTUATION: Final = "PUNCTUATION"
_END: Final = "$END"
_LITERAL: Final = "literal"

_RULES: Final = tables.RULES.splitlines()
_STATES: Final = tables.STATES.splitlines()


class Node:
    """A token, or a rule with the children that are not fixed words. `bank` is 'r' or 'w'."""

    def __init__(self, kind: str, text: str, bank: str = "") -> None:
        self.kind: Final = kind
        self.text: Final = text
        self.bank: Final = bank
        self.children: Final[list[Node]] = []


def parse(tokens: list[Node]) -> Node:
    """The result's kind is the alias of the instruction's rule."""
    states = [0]
    nodes: list[Node] = []
    for token in [*tokens, Node(_END, "")]:
        literal = f"'{token.text.lower()}'"
        while True:
            actions = _actions(states[-1])
            # A word is a keyword only where the grammar has a use for it: `goto exit` is valid.
            action = actions.get(literal) or actions.get(token.kind)
            if action is None:
                raise _unexpected(token, is_first=not nodes)
            if action > 0:
                break
            name, length = _RULES[-action - 1].split()
            node = _reduce(name, nodes[-int(length) :])
            del nodes[-int(length) :], states[-int(length) :]
            if not nodes and token.kind == _END:
                return node
            nodes.append(node)
            states.append(_actions(states[-1])[name])
        nodes.append(Node(_LITERAL, token.text.lower()) if literal in actions else token)
        states.append(action)
    raise AssertionError("the end of the input is never shifted")


def _reduce(name: str, parts: list[Node]) -> Node:
    node = Node(name, " ".join(part.text for part in parts))
    for part in parts:
        if part.kind.startswith("_"):
            node.children.extend(part.children)
        elif part.kind != _LITERAL:
            node.children.append(part)
    return node


def _unexpected(token: Node, is_first: bool) -> BadStatement:
    if is_first:
        return BadStatement("mnemonic")
    return BadStatement("incomplete" if token.kind == _END else "operand")


@cache
def _actions(state: int) -> dict[str, int]:
    words = _STATES[state].split()
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))
