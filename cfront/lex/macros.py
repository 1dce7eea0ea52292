"""Macros, which stay text until they are first used, and the parsing of that text."""

from __future__ import annotations

from typing import Final

from cfront.basic.diagnostics import Diagnostics
from cfront.basic.messages import Message
from cfront.lex import messages
from cfront.lex.lexer import Lexer, code_at, remove_splices
from cfront.lex.tokens import END, WORD, Token, spell

# The role of a token in a body, where it is not the index of a parameter.
PLAIN: Final = -1
STRINGIZE: Final = -2
PASTE: Final = -3
OPTIONAL: Final = -4  # `__VA_OPT__`


class Definition:
    def __init__(self) -> None:
        self.function_like = False
        self.parameters: Final[dict[str, int]] = {}
        self.variadic = False
        self.body: list[Token] = []
        self.roles: Final[list[int]] = []
        self.optional_ends: Final[dict[int, int]] = {}  # from each `__VA_OPT__` to its `)`
        self.expanding = False

    def __str__(self) -> str:
        """What follows the macro's name, in the form in which equal definitions are equal text."""
        names = ",".join(self.parameters)
        if self.variadic:
            names = names.removesuffix("__VA_ARGS__") + "..."
        return f"({names}) {spell(self.body)}" if self.function_like else f" {spell(self.body)}"


class Macro:
    """`text` runs from the name, at `loc`, to the end of the logical line.

    It is empty for a name that the preprocessor itself handles, such as `__LINE__`.
    """

    def __init__(self, name: str, loc: int, text: str) -> None:
        self.name: Final = name
        self.loc: Final = loc
        self.text: Final = text
        self.parsed: Definition | None = None

    def definition(self, lexer: Lexer) -> Definition:
        parsed = self.parsed
        if parsed is None:
            parsed = self.parsed = _parse(self, lexer.tokenize(self.text, self.loc, True))
        return parsed


class _MalformedError(Exception):
    def __init__(self, message: Message, token: Token, *values: str) -> None:
        self.message: Final = message
        self.loc: Final = token.loc
        self.values: Final = values


def is_well_formed(macro: Macro, lexer: Lexer, diagnostics: Diagnostics) -> bool:
    """Reports why not. Most definitions are seen to be sound without being tokenised."""
    if _is_plainly_sound(macro):
        return True
    try:
        macro.parsed = _parse(macro, lexer.tokenize(macro.text, macro.loc))
    except _MalformedError as problem:
        diagnostics.report(problem.message, problem.loc, *problem.values)
        return False
    return True


def _is_plainly_sound(macro: Macro) -> bool:
    text = remove_splices(macro.text)
    if "#" in text or ("%" in text and "%:" in text) or not text.isascii():
        return False
    after_name = code_at(text, len(macro.name))
    if after_name == ord("\\") or ("/" in text and text.rfind("/*") > text.rfind("*/")):
        return False
    if after_name != ord("("):
        return True
    if "__VA_OPT__" in text:
        return False
    listed, closed, _ = text[len(macro.name) + 1 :].partition(")")
    names = [name.strip(" \t") for name in listed.removesuffix("...").split(",")]
    if not names[-1] and (len(names) == 1 or listed.endswith("...")):
        names[-1] = "__VA_ARGS__"
    return bool(closed) and len({name for name in names if name.isidentifier()}) == len(names)


def _parse(macro: Macro, tokens: list[Token]) -> Definition:
    definition = Definition()
    start = 1
    if len(tokens) > 1 and tokens[1].kind == "(" and not tokens[1].flags:
        end = Token(END, "", macro.loc + len(macro.text), 0)
        start = _parse_parameters(definition, [*tokens, end])
    definition.body = tokens[start:]
    for token in definition.body:
        definition.roles.append(_role(definition, token))
    _check_operators(definition, 0, len(definition.body), "macro expansion")
    return definition


def _parse_parameters(definition: Definition, tokens: list[Token]) -> int:
    """Gives the index at which the body starts."""
    definition.function_like = True
    parameters = definition.parameters
    index = 2
    if tokens[index].kind == ")":
        return index + 1
    while True:
        token = tokens[index]
        name = "__VA_ARGS__"
        if token.flags & WORD:
            name = token.text
            index += 1
        elif token.kind != "...":
            problems = {END: messages.PARAMETERS_UNCLOSED, ")": messages.PARAMETER_EXPECTED}
            raise _MalformedError(problems.get(token.kind, messages.PARAMETER_INVALID), token)
        if name in parameters:
            raise _MalformedError(messages.PARAMETER_DUPLICATE, token, name)
        parameters[name] = len(parameters)
        if tokens[index].kind == "...":
            definition.variadic = True
            index += 1
        token = tokens[index]
        index += 1
        if token.kind == ")":
            return index
        if definition.variadic:
            raise _MalformedError(messages.PARAMETERS_UNCLOSED, token)
        if token.kind != ",":
            raise _MalformedError(messages.PARAMETER_NEEDS_COMMA, token)


def _role(definition: Definition, token: Token) -> int:
    if token.flags & WORD:
        if definition.variadic and token.text == "__VA_OPT__":
            return OPTIONAL
        return definition.parameters.get(token.text, PLAIN)
    if token.kind == "#" and definition.function_like:
        return STRINGIZE
    return PASTE if token.kind == "##" else PLAIN


def _check_operators(definition: Definition, start: int, stop: int, place: str) -> None:
    body, roles = definition.body, definition.roles
    for index in range(start, stop):
        role = roles[index]
        if role == PASTE and index in (start, stop - 1):
            edge = "start" if index == start else "end"
            raise _MalformedError(messages.PASTE_AT_EDGE, body[index], edge, place)
        if role == STRINGIZE and (index + 1 == stop or OPTIONAL < roles[index + 1] < 0):
            culprit = body[min(index + 1, stop - 1)]
            raise _MalformedError(messages.STRINGIZE_NEEDS_PARAMETER, culprit)
        if role == OPTIONAL:
            if start:
                raise _MalformedError(messages.VA_OPT_NESTED, body[index])
            if index + 1 == stop or body[index + 1].kind != "(":
                raise _MalformedError(messages.VA_OPT_NEEDS_PAREN, body[index])
            end = definition.optional_ends[index] = closing_parenthesis(body, index + 1)
            if end == stop:
                raise _MalformedError(messages.EXPECTED, body[-1], ")")
            _check_operators(definition, index + 2, end, "__VA_OPT__ argument")


def closing_parenthesis(tokens: list[Token], opening: int) -> int:
    """The index of the `)` that matches, or the length of the list."""
    depth = 0
    for index in range(opening, len(tokens)):
        kind = tokens[index].kind
        depth += (kind == "(") - (kind == ")")
        if not depth:
            return index
    return len(tokens)
