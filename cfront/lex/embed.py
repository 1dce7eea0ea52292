"""`#embed` and `__has_embed` (C23 6.10.4)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.source import VIA_ARGUMENT
from cfront.lex import conditions, includes, limits, messages
from cfront.lex.macros import closing_parenthesis
from cfront.lex.reader import Directive
from cfront.lex.tokens import NUMBER, Token

if TYPE_CHECKING:
    from cfront.lex.preprocessor import Preprocessor

_PARAMETERS: Final = ("if_empty", "limit", "prefix", "suffix")
# The values of `__has_embed`.
_NOT_FOUND: Final = 0
_FOUND: Final = 1
_EMPTY: Final = 2


def embed(pp: Preprocessor, directive: Directive) -> list[Token]:
    name = includes.written_name(pp, directive)
    if name is None:
        return []
    parameters = _parameters(pp, name.rest)
    for parameter in parameters:
        if parameter not in _PARAMETERS:
            pp.report(messages.UNKNOWN_EMBED_PARAMETER, name.loc, parameter)
            return []
    data = _data(pp, name, parameters)
    if data is None:
        includes.report_missing(pp, name)
        return []
    if len(data) > limits.EMBED_BYTES:
        pp.report(messages.FILE_TOO_LARGE, name.loc, name.text, limits.EMBED_BYTES >> 20)
    if not data:
        return parameters.get("if_empty", [])
    loc = name.loc | VIA_ARGUMENT
    numbers = [Token(NUMBER, str(byte), loc, 0) for byte in range(256)]
    tokens = [Token(",", ",", loc, 0)] * (2 * len(data) - 1)
    tokens[::2] = [numbers[byte] for byte in data]
    return parameters.get("prefix", []) + tokens + parameters.get("suffix", [])


def has_embed(pp: Preprocessor, operator: Token, operands: list[Token]) -> int:
    name = includes.name_from_tokens(pp, operands, operator.loc)
    if name is None:
        return _NOT_FOUND
    parameters = _parameters(pp, name.rest)
    data = _data(pp, name, parameters)
    if data is None or any(parameter not in _PARAMETERS for parameter in parameters):
        return _NOT_FOUND
    return _FOUND if data else _EMPTY


def _parameters(pp: Preprocessor, tokens: list[Token]) -> dict[str, list[Token]]:
    parameters: dict[str, list[Token]] = {}
    name = ""
    index = 0
    while index < len(tokens):
        if tokens[index].kind == "(":
            end = closing_parenthesis(tokens, index)
            if end == len(tokens):
                pp.report(messages.EXPECTED, tokens[-1].loc, ")")
            parameters[name.removeprefix("__").removesuffix("__")] = tokens[index + 1 : end]
            name, index = "", end
        else:
            name += tokens[index].text
        index += 1
    if name in _PARAMETERS:
        pp.report(messages.EXPECTED, tokens[-1].loc, "(")
    elif name:
        parameters[name] = []
    return parameters


def _data(
    pp: Preprocessor, name: includes.HeaderName, parameters: dict[str, list[Token]]
) -> bytes | None:
    most = limits.EMBED_BYTES + 1
    if "limit" in parameters:
        limit = conditions.evaluate(pp, parameters["limit"], name.loc)
        if limit < 0:
            pp.report(messages.NEGATIVE_EMBED_LIMIT, name.loc, limit)
        most = min(most, max(limit, 0))
    pp.context_uses += 1
    header = includes.look_up(pp, name, name.angled, False)
    return None if header is None else includes.contents(pp, header, name.loc, most)
