"""`-Wbpf-format`: formats of `bpf_printk` and its kin, by the rules of `bpf_bprintf_prepare`."""

from __future__ import annotations

from typing import Final

from cfront.analysis.kernel import messages
from cfront.analysis.kernel.survey import HelperCall, Survey
from cfront.ast.declarations import VarDecl
from cfront.ast.expressions import (
    Assignment,
    Reference,
    StringLiteral,
    Subscript,
    as_written,
    start_of,
)
from cfront.ast.node import Decl, Expr
from cfront.ast.places import without_casts
from cfront.ast.types import CONST, as_integer, unqualified
from cfront.basic.messages import Message
from cfront.basic.patterns import Regex
from cfront.basic.source import decode
from cfront.bpf import helpers

_FLAGS: Final = "0+- "
_DIGITS: Final = "0123456789"
_READ_MEMORY: Final = ("s", "pks", "pus", "pI4", "pi4", "pI6", "pi6")
# Each comes before any that it starts with.
_CONVERSIONS: Final = (
    *_READ_MEMORY,
    *("pK", "px", "ps", "pS", "pB", "p", "c"),
    *[length + letter for length in ("", "l", "ll") for letter in "diuxX"],
)
_NEED_SEPARATOR: Final = ("s", "pks", "pus", "p")
_C_CONVERSION: Final = Regex(r"(?a)%([-+ #0']*[\d*]*)(\.[\d*]*)?(hh?|ll?|[zjtL]?)(p\w*|.?)")


def check(survey: Survey) -> None:
    for each in survey.helper_calls.values():
        position = helpers.FORMATS.get(each.name, 0)
        if 0 < position < len(each.call.arguments):
            literal = _literal(each, each.call.arguments[position - 1])
            if literal is not None:
                _Format(survey, each, literal).check(each.call.arguments[position:])


def _literal(helper: HelperCall, argument: Expr) -> StringLiteral | None:
    """The text, if it is a literal or is in an array that nothing can have changed."""
    text = without_casts(argument)
    if isinstance(text, Reference) and isinstance(text.decl, VarDecl):
        array = text.decl
        if array.initializer is None or array.is_parameter:
            return None
        if array.type.qualifiers != CONST and not _is_only_named_by(helper, text):
            return None
        text = without_casts(array.initializer)
    return text if isinstance(text, StringLiteral) else None


def _is_only_named_by(helper: HelperCall, name: Reference) -> bool:
    """For a local, whether nothing names it between its declaration and the call."""
    nodes = helper.function.nodes
    for index in range(helper.index, -1, -1):
        node = nodes[index]
        if node is name.decl or (isinstance(node, Reference) and node.decl is name.decl):
            return node is name.decl
    return False


class _Format:
    def __init__(self, survey: Survey, helper: HelperCall, literal: StringLiteral) -> None:
        self._survey: Final = survey
        self._helper: Final = helper
        self._loc: Final = literal.loc
        self._text: Final = decode(literal.data).partition("\0")[0]
        is_verified = helper.name == "snprintf"
        self._effect: Final = "the program is refused" if is_verified else "nothing is printed"

    def check(self, rest: list[Expr]) -> None:
        """`rest` has the arguments after the format."""
        conversions = self._conversions()
        if conversions is None:
            return
        name = self._helper.name
        if name == "trace_printk":
            limit, count, values = 3, len(rest) - 1, dict(enumerate(rest[1:]))
        elif len(rest) >= 2 and rest[-1].value is not None:
            limit, count, values = 12, rest[-1].value // 8, self._elements(rest[-2])
        else:
            return
        wanted = len(conversions)
        if wanted > limit:
            self._warn(messages.TOO_MANY_CONVERSIONS, name, limit, wanted)
        elif wanted > count or (wanted < count and len(values) == count):
            self._warn(messages.VALUE_COUNT, f"{wanted} value{'s' * (wanted != 1)}", count)
        for index, conversion in enumerate(conversions):
            if conversion in _READ_MEMORY and index in values:
                self._check_address(conversion, values[index])

    def _warn(self, message: Message, *values: object) -> None:
        self._survey.warn(self._helper.call.warnings, message, self._loc, *values)

    def _conversions(self) -> list[str] | None:
        """Each without its flags and width, or None once a fault has been reported."""
        text = self._text
        for letter in "" if text.rstrip("\n").isprintable() else text:
            if (letter < " " and letter not in "\t\n\v\f\r") or letter == "\x7f":
                self._warn(messages.CONTROL_CHARACTER, ord(letter), self._effect)
                return None
        found: list[str] = []
        start = text.find("%")
        while start >= 0:
            end = start + 2
            if not text.startswith("%%", start):
                end = _skip(text, _skip(text, start + 1, _FLAGS), _DIGITS)
                conversion = _conversion_at(text, end)
                end += len(conversion)
                runs_on = text[end : end + 1].isalnum() and text[end].isascii()
                if not conversion or (runs_on and conversion == "p"):
                    self._report_unknown(text[start:])
                    return None
                if runs_on and conversion in _NEED_SEPARATOR:
                    self._warn(messages.NEEDS_SEPARATOR, text[start:end], self._effect)
                    return None
                found.append(conversion)
            start = text.find("%", end)
        return found

    def _report_unknown(self, rest: str) -> None:
        match = _C_CONVERSION.compiled.match(rest)
        assert match is not None
        flags, precision, length, letter = match.groups()
        hint = ""
        if not letter:
            hint = "; write '%%' for a percent sign"
        elif letter in "diuxX" and not precision and "*" not in flags:
            prefix = "0" + letter if "#" in flags and letter in "xX" else ""
            length = "l" if length in ("z", "j", "t", "L") else length.strip("h")
            flags = flags.replace("#", "").replace("'", "")
            hint = f"; did you mean '{prefix}%{flags}{length}{letter}'?"
        self._warn(messages.BAD_CONVERSION, match.group(), self._effect, hint)

    def _elements(self, argument: Expr) -> dict[int, Expr]:
        """What libbpf's macros put in a local array, between its declaration and the call."""
        name = without_casts(argument)
        found: dict[int, Expr] = {}
        nodes = self._helper.function.nodes
        if isinstance(name, Reference) and _is_local(name.decl):
            for index in range(self._helper.index, -1, -1):
                node = nodes[index]
                if node is name.decl:
                    break
                if isinstance(node, Assignment) and isinstance(node.target, Subscript):
                    array, position = without_casts(node.target.base), node.target.index.value
                    is_ours = isinstance(array, Reference) and array.decl is name.decl
                    if is_ours and position is not None and position in found:
                        return {}  # the array serves several calls
                    if is_ours and position is not None:
                        found[position] = node.source
        return found

    def _check_address(self, conversion: str, value: Expr) -> None:
        type = unqualified(as_written(value).type)
        integer = as_integer(type)
        if integer is not None and integer.size < 8 and value.value != 0:
            state, message = self._helper.call.warnings, messages.NOT_AN_ADDRESS
            self._survey.warn(state, message, start_of(value), "%" + conversion, type)


def _is_local(decl: Decl) -> bool:
    return isinstance(decl, VarDecl) and not decl.has_static_storage and not decl.is_parameter


def _skip(text: str, index: int, letters: str) -> int:
    while index < len(text) and text[index] in letters:
        index += 1
    return index


def _conversion_at(text: str, index: int) -> str:
    for conversion in _CONVERSIONS:
        if text.startswith(conversion, index):
            return conversion
    return ""
