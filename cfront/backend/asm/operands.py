"""What the `$N` of a template can turn into, and the tokens of an instruction."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.backend.asm.parser import MEMORY_OPERAND, NAME, NUMBER, PUNCTUATION, REGISTER, Node
from cfront.backend.asm.problems import MAX_TOKENS, BadStatement
from cfront.basic.patterns import Regex

if TYPE_CHECKING:
    import re

# A kind is one letter: an r register, a w register, an immediate, memory or a label.
_ANY_VALUE: Final = "rwi"
_KINDS: Final = {"r": "r", "w": "w", "m": "m", "X": "ri"}

# A name may be pieced together from operands, `%=` and the arguments of a macro.
WORD: Final = r"(?:[\w.]|\$\{[^}]*\}|\$\$?|\\\(\)|\\[\w@+])+"
_TOKEN: Final = Regex(rf"""{WORD}|'(?:\\.|.)'|"[^"]*"|(?:<<|>>|[-+*/%&|^<>=!])=|<<|>>|&&|\|\||\S""")
_OPERAND: Final = Regex(r"\$\$|\$(\d{1,9})|\$\{(\d{1,9})(:\w)?\}")
_REGISTER: Final = Regex(r"[rw](?:1[01]|\d|[$\\]\S+)")


def operand_kinds(constraints: str) -> list[str]:
    """The possible kinds of each operand, from constraints as IR has them."""
    operands: list[str] = []
    for constraint in constraints.split(","):
        codes = constraint.lstrip("=&*%")
        if codes.startswith("!"):
            operands.append("l")
        elif codes.startswith("{"):
            operands.append("w" if codes.startswith("{w") else "r")
        elif codes.isdigit():
            operands.append(operands[int(codes)])
        elif codes and not codes.startswith("~"):
            operands.append("".join(_KINDS.get(code, "i") for code in codes if code.isalpha()))
    return operands


def keep_symbol_offsets(template: str, operands: list[str]) -> str:
    """LLVM prints `&array[1]` as just `array`, unless the operand has the `c` modifier."""

    def marked(match: re.Match[str]) -> str:
        is_constant = not match[3] and _kinds(match, operands) == "i"
        return f"${{{match[1] or match[2]}:c}}" if is_constant else match[0]

    return _OPERAND.compiled.sub(marked, template)


def tokenize(statement: str, operands: list[str]) -> list[list[Node]]:
    """Each token's possible readings, with registers first."""
    words = _TOKEN.compiled.findall(statement)
    if len(words) > MAX_TOKENS:
        raise BadStatement("complexity")
    return [_readings(word, operands) for word in words]


def _kinds(match: re.Match[str], operands: list[str]) -> str:
    if match[0] == "$$" or match[3] == ":l":
        return "l"
    number = int(match[1] or match[2])
    if number >= len(operands):
        return ""
    return "i" if match[3] else operands[number]


def _readings(word: str, operands: list[str]) -> list[Node]:
    if match := _OPERAND.compiled.fullmatch(word):
        kinds = _kinds(match, operands)
    elif word[0] == "\\" and word[1:].isidentifier():
        kinds = _ANY_VALUE
    elif _REGISTER.compiled.fullmatch(word.lower()) and not word.endswith("uid}"):
        return [Node(REGISTER, word[0].lower() + word[1:], word[0].lower())]
    else:
        return [Node(_plain_kind(word), word)]
    readings = [Node(REGISTER, word, bank) for bank in "rw" if bank in kinds]
    others = (("i", NUMBER), ("l", NAME), ("m", MEMORY_OPERAND))
    return readings + [Node(kind, word) for letter, kind in others if letter in kinds]


def _plain_kind(word: str) -> str:
    if word[0].isdigit():
        return NAME if word[-1] in "fb" and word[:-1].isdigit() else NUMBER
    if len(word) == 1 and word in "'\"\\":
        raise BadStatement("token")
    if word[0] == "'":
        return NUMBER
    return NAME if word[0].isalpha() or word[0] in '_.$\\"' else PUNCTUATION
