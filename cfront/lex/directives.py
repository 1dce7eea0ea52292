"""Carries out directives (C17 6.10)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.source import LineMarker, decode
from cfront.basic.suggest import nearest
from cfront.lex import conditions, embed, includes, messages, pragmas
from cfront.lex.lexer import remove_splices
from cfront.lex.literals import read_string
from cfront.lex.macros import Macro, is_well_formed
from cfront.lex.reader import Conditional, Directive
from cfront.lex.tokens import IDENTIFIER, NUMBER, STRING, WORD, Token

if TYPE_CHECKING:
    from cfront.lex.preprocessor import Preprocessor

_OPENING: Final = ("if", "ifdef", "ifndef")
_CONTINUING: Final = ("elif", "elifdef", "elifndef", "else", "endif")
INCLUDING: Final = ("include", "include_next", "import")
_LAST_LINE: Final = (1 << 32) - 1


def run(pp: Preprocessor, directive: Directive) -> list[Token]:
    """Gives the tokens that the directive leaves in the text."""
    name = directive.name
    if name == "define":
        _define(pp, directive)
    elif name in _OPENING or name in _CONTINUING:
        if not _conditional(pp, directive):
            _skip_groups(pp)
    elif name in INCLUDING:
        includes.include(pp, directive)
    elif name == "undef":
        _undefine(pp, directive)
    elif name == "pragma":
        tokens = pp.lexer.tokenize(directive.text, directive.text_loc, True)
        return pragmas.handle(pp, directive.loc, tokens)
    elif name == "embed":
        return embed.embed(pp, directive)
    elif name in ("error", "warning"):
        message = messages.USER_ERROR if name == "error" else messages.USER_WARNING
        pp.report(message, directive.loc, remove_splices(directive.text).strip())
    elif name == "line":
        _line(pp, directive, pp.expander.expand_line(_tokens(pp, directive)), "#line")
    elif name[:1].isdecimal():
        number = Token(NUMBER, name, directive.loc, 0)
        _line(pp, directive, [number, *_tokens(pp, directive)], "line marker")
    elif name not in ("ident", "sccs") and (name or _tokens(pp, directive)):
        pp.report(messages.INVALID_DIRECTIVE, directive.loc)
    return []


def _tokens(pp: Preprocessor, directive: Directive) -> list[Token]:
    return pp.lexer.tokenize(directive.text, directive.text_loc) if directive.text else []


def _expect_end(pp: Preprocessor, directive: Directive, used: int) -> None:
    if len(directive.text) > (len(directive.word) if used else 0):
        tokens = _tokens(pp, directive)
        if len(tokens) > used:
            pp.report(messages.EXTRA_TOKENS, tokens[used].loc, directive.name)


def _macro_name(pp: Preprocessor, directive: Directive) -> str:
    """Empty, after an error, if the directive names no macro."""
    name = directive.word
    if pp.lexer.classify(name) != IDENTIFIER or directive.text.startswith("\\", len(name)):
        tokens = _tokens(pp, directive)
        if not tokens or not tokens[0].flags & WORD:
            message = messages.NAME_NOT_IDENTIFIER if tokens else messages.NAME_MISSING
            pp.report(message, directive.text_loc)
            return ""
        name = tokens[0].text
    if name == "defined" and directive.name in ("define", "undef"):
        pp.report(messages.NAME_IS_DEFINED, directive.text_loc)
        return ""
    return name


def _define(pp: Preprocessor, directive: Directive) -> None:
    name = _macro_name(pp, directive)
    macro = Macro(name, directive.text_loc, directive.text)
    if not name or not is_well_formed(macro, pp.lexer, pp.diagnostics):
        return
    previous = pp.macro(name)
    if previous is not None and previous.text != macro.text:
        if not previous.text:
            pp.report(messages.BUILTIN_CHANGED, macro.loc, "redefining")
        elif str(previous.definition(pp.lexer)) != str(macro.definition(pp.lexer)):
            pp.report(messages.REDEFINED, macro.loc, name)
            pp.report(messages.PREVIOUS_DEFINITION, previous.loc)
    pp.set_macro(name, macro)


def _undefine(pp: Preprocessor, directive: Directive) -> None:
    name = _macro_name(pp, directive)
    if name:
        _expect_end(pp, directive, 1)
        previous = pp.macro(name)
        pp.set_macro(name, None)
        if previous is not None and not previous.text:
            pp.report(messages.BUILTIN_CHANGED, directive.text_loc, "undefining")


def _conditional(pp: Preprocessor, directive: Directive) -> bool:
    """Gives whether the text after the directive is compiled."""
    reader = pp.readers[-1]
    name = directive.name
    if name in _OPENING:
        guard = directive.word if name == "ifndef" and reader.items_read == 1 else ""
        reader.conditionals.append(Conditional(directive.loc, guard))
    elif not reader.conditionals:
        pp.report(messages.WITHOUT_IF, directive.loc, name)
        return True
    conditional = reader.conditionals[-1]
    if name == "endif":
        _expect_end(pp, directive, 0)
        if reader.conditionals.pop().guard and reader.ends_at(reader.offset):
            reader.guard = conditional.guard
        return True
    if name in _CONTINUING:
        conditional.guard = ""
        if conditional.seen_else:
            pp.report(messages.AFTER_ELSE, directive.loc, name)
        conditional.seen_else = conditional.seen_else or name == "else"
    if name == "else":
        _expect_end(pp, directive, 0)
    if conditional.taken:
        return False
    conditional.taken = name == "else" or _holds(pp, directive)
    return conditional.taken


def _holds(pp: Preprocessor, directive: Directive) -> bool:
    if directive.name in ("if", "elif"):
        return conditions.evaluate(pp, _tokens(pp, directive), directive.end_loc) != 0
    name = _macro_name(pp, directive)
    if not name:
        return False
    _expect_end(pp, directive, 1)
    return pp.is_defined(name) != directive.name.endswith("ndef")


def _skip_groups(pp: Preprocessor) -> None:
    """Skips to the branch of the innermost conditional that is taken, or to its end."""
    reader = pp.readers[-1]
    start = reader.file.base + reader.offset
    depth = 0
    while (directive := reader.skip_to_directive()) is not None:
        if directive.name in _OPENING:
            depth += 1
        elif directive.name not in _CONTINUING:
            _check_spelling(pp, directive)
        elif depth:
            depth -= directive.name == "endif"
        elif _conditional(pp, directive):
            pp.skipped.append((start, directive.loc))
            return


def _check_spelling(pp: Preprocessor, directive: Directive) -> None:
    """A misspelt `#elif` in a skipped group would otherwise pass without a word."""
    if directive.name.startswith(("if", "el", "en")):
        meant = nearest(directive.name, (*_OPENING, "elif", "else", "endif"))
        if meant is not None:
            pp.report(messages.MISSPELT_DIRECTIVE, directive.loc, meant)


def _line(pp: Preprocessor, directive: Directive, tokens: list[Token], what: str) -> None:
    """`#line 5 "file"`, or the `# 5 "file" 3` that `-E` writes, where 3 marks a system header."""
    digits = tokens[0].text if tokens and tokens[0].kind == NUMBER else ""
    loc = tokens[0].loc if tokens else directive.end_loc
    if digits and not digits.isdecimal():
        pp.report(messages.LINE_NEEDS_DIGITS, loc, what)
        return
    if not 0 < len(digits) < 20 or int(digits) > _LAST_LINE:
        pp.report(messages.LINE_NEEDS_NUMBER, loc, what)
        return
    reader = pp.readers[-1]
    file = reader.file
    name, system = file.markers[-1].name, file.markers[-1].is_system
    if len(tokens) > 1:
        if tokens[1].kind != STRING or tokens[1].text[0] != '"':
            pp.report(messages.LINE_BAD_FILE, tokens[1].loc, what)
            return
        name = decode(read_string(tokens[1:2], pp.diagnostics, False)[1])
        if directive.name != "line":
            system = any(token.text == "3" for token in tokens[2:])
        elif len(tokens) > 2:
            pp.report(messages.EXTRA_TOKENS, tokens[2].loc, "line")
    shift = int(digits) - file.physical_line(reader.offset) - 1
    file.add_marker(reader.offset + 1, LineMarker(name, shift, system))
