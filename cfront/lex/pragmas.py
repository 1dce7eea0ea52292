"""`#pragma` and `_Pragma`: acts on the preprocessor's own, and hands the parser its share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.source import LineMarker, decode
from cfront.lex import messages
from cfront.lex.literals import read_string
from cfront.lex.macros import Macro
from cfront.lex.tokens import PAINTED, PRAGMA, PRAGMA_END, STRING, WORD, Token

if TYPE_CHECKING:
    from cfront.lex.preprocessor import Preprocessor

_NAMESPACES: Final = ("GCC", "clang", "STDC")
# The parser's pragmas, and whether macros are expanded in their operands.
_FOR_PARSER: Final = {
    "GCC diagnostic": False,
    "GCC nounroll": True,
    "GCC unroll": True,
    "GCC visibility": False,
    "clang attribute": True,
    "clang diagnostic": False,
    "clang loop": True,
    "clang section": True,
    "nounroll": True,
    "pack": True,
    "unroll": True,
    "weak": True,
}
# To ignore one of these would change the object.
_UNSUPPORTED: Final = ("ms_struct", "options", "redefine_extname")
_HARMLESS: Final = (
    "GCC dependency",
    "STDC CX_LIMITED_RANGE",
    "STDC FENV_ACCESS",
    "STDC FP_CONTRACT",
    "clang assume_nonnull",
    "clang deprecated",
    "clang final",
    "clang fp",
    "clang optimize",
    "clang restrict_expansion",
    "comment",
    "endregion",
    "mark",
    "nounroll_and_jam",
    "omp",
    "region",
    "unroll_and_jam",
    "unused",
)
_MESSAGES: Final = {
    "GCC error": messages.USER_ERROR,
    "GCC warning": messages.PRAGMA_MESSAGE,
    "message": messages.PRAGMA_MESSAGE,
}


def handle(pp: Preprocessor, loc: int, tokens: list[Token]) -> list[Token]:
    """`tokens` follow the word `pragma`. Gives the tokens that the pragma leaves in the text."""
    if not tokens:
        return []
    count = 2 if tokens[0].text in _NAMESPACES else 1
    name = " ".join([token.text for token in tokens[:count]])
    operands = tokens[count:]
    if _act(pp, name, tokens[:count][-1].loc, operands):
        return []
    if pp.text_output and name.endswith(" diagnostic"):
        _adjust_warnings(pp, [token.text for token in operands])
    elif not pp.text_output:
        if name not in _FOR_PARSER:
            if name in _UNSUPPORTED:
                pp.report(messages.UNSUPPORTED_PRAGMA, tokens[0].loc, name)
            elif name not in _HARMLESS:
                pp.report(messages.UNKNOWN_PRAGMA, tokens[:count][-1].loc)
            return []
        if _FOR_PARSER[name]:
            tokens = tokens[:count] + pp.expander.expand_line(operands)
    final = [Token(token.kind, token.text, token.loc, token.flags | PAINTED) for token in tokens]
    return [Token(PRAGMA, "#pragma", loc, 0), *final, Token(PRAGMA_END, "", tokens[-1].loc, 0)]


def _act(pp: Preprocessor, name: str, loc: int, operands: list[Token]) -> bool:
    """Carries out a pragma if it is the preprocessor's own."""
    if name == "once":
        if len(pp.readers) == 1:
            pp.report(messages.ONCE_IN_MAIN_FILE, loc)
        pp.include_once(pp.readers[-1].file.name)
    elif name in ("GCC system_header", "clang system_header"):
        _system_header(pp, loc)
    elif name in ("push_macro", "pop_macro"):
        _push_or_pop(pp, name, loc, operands)
    elif name in ("GCC poison", "clang poison"):
        for token in operands:
            if token.flags & WORD:
                pp.set_macro(token.text, Macro(token.text, token.loc, ""))
    elif name in _MESSAGES:
        _message(pp, name, loc, operands)
    else:
        return False
    return True


def _adjust_warnings(pp: Preprocessor, words: list[str]) -> None:
    """With no parser to do it, keeps a warning that the source switched off from failing `-E`."""
    diagnostics = pp.diagnostics
    if words == ["push"]:
        pp.pushed_warnings.append(diagnostics.state)
    elif words == ["pop"] and pp.pushed_warnings:
        diagnostics.state = pp.pushed_warnings.pop()
    elif len(words) == 2 and words[0] in ("ignored", "warning"):
        prefix = "no-" if words[0] == "ignored" else "warning="
        diagnostics.state = diagnostics.state.with_setting(prefix + words[1][3:-1])


def _system_header(pp: Preprocessor, loc: int) -> None:
    if len(pp.readers) == 1:
        pp.report(messages.SYSTEM_HEADER_IN_MAIN_FILE, loc)
        return
    file = pp.readers[-1].file
    last = file.markers[-1]
    offset = max(pp.sources.outermost(loc) - file.base, file.marker_offsets[-1])
    file.add_marker(offset, LineMarker(last.name, last.line_shift, True))


def _string_operand(pp: Preprocessor, name: str, loc: int, operands: list[Token]) -> str | None:
    operands = pp.expander.expand_line(operands)
    if operands and operands[0].kind == "(" and operands[-1].kind == ")":
        operands = operands[1:-1]
    if not operands or any(token.kind != STRING for token in operands):
        pp.report(messages.MALFORMED_PRAGMA, loc, name.removeprefix("GCC "))
        return None
    return decode(read_string(operands, pp.diagnostics, False)[1])


def _push_or_pop(pp: Preprocessor, name: str, loc: int, operands: list[Token]) -> None:
    macro_name = _string_operand(pp, name, loc, operands)
    if macro_name is None:
        return
    if name == "push_macro":
        pp.pushed_macros.setdefault(macro_name, []).append(pp.macro(macro_name))
        return
    stack = pp.pushed_macros.get(macro_name)
    if stack is None:
        pp.report(messages.POP_WITHOUT_PUSH, loc, macro_name)
        return
    macro = stack.pop()
    if not stack:
        del pp.pushed_macros[macro_name]
    pp.set_macro(macro_name, macro)


def _message(pp: Preprocessor, name: str, loc: int, operands: list[Token]) -> None:
    text = _string_operand(pp, name, loc, operands)
    if text is None:
        return
    if name == "GCC error" and "__TARGET_ARCH_" in text:
        # libbpf raises this once for each register that is read, from deep inside its macros.
        pp.report(messages.NO_TARGET_ARCH, pp.sources.outermost(loc))
    pp.report(_MESSAGES[name], loc, text)
