"""The pragmas that the preprocessor leaves to the parser."""

from __future__ import annotations

from typing import Final

from cfront.ast import attributes as table
from cfront.basic.source import decode
from cfront.lex.tokens import IDENTIFIER, NUMBER, PRAGMA_END, STRING, WORD, Token
from cfront.parser import attributes, expressions, messages, primary
from cfront.parser.cursor import Checkpoint, Parser, SyntaxFailure, TokenList
from cfront.sema import messages as sema_messages
from cfront.sema import pragmas as rules
from cfront.sema.expr import constants
from cfront.sema.pragma_state import PushedAttribute

_SUBJECT_RULES: Final = {
    "record": table.RECORD,
    "function": table.FUNCTION,
    "field": table.FIELD,
    "enum": table.ENUM,
    "enum_constant": table.ENUMERATOR,
    "type_alias": table.TYPEDEF,
    "variable": table.VARIABLE,
    "variable(is_global)": table.GLOBAL,
    "variable(is_local)": table.LOCAL,
    "variable(is_parameter)": table.PARAMETER,
    "variable(unless(is_parameter))": table.GLOBAL | table.LOCAL,
    "record(unless(is_union))": table.STRUCT,
}
_SECTION_KINDS: Final = (
    "one of [bss|data|rodata|text|relro] section kind in '#pragma clang section'"
)
_LOOP_SWITCHES: Final = ("unroll", "vectorize", "interleave", "distribute", "pipeline")
_LOOP_COUNTS: Final = ("unroll_count", "vectorize_width", "interleave_count")


def obey(outer: Parser, tokens: list[Token]) -> None:
    if _is_loop_hint(tokens):
        name = "clang loop" if tokens[0].text == "clang" else tokens[0].text
        outer.sema.report(messages.LOOP_PRAGMA_WITHOUT_LOOP, outer.token.loc, name)
    else:
        _parse(outer, tokens, {})


def take_loop_hints(outer: Parser) -> dict[str, int | str]:
    """Of the held pragmas, if a loop comes next."""
    hints: dict[str, int | str] = {}
    if outer.token.kind in ("for", "while", "do"):
        while outer.held_pragmas:
            _parse(outer, outer.held_pragmas.pop(0), hints)
    return hints


def _is_loop_hint(tokens: list[Token]) -> bool:
    word = tokens[1 if tokens[0].text in ("clang", "GCC") else 0]
    return word.text in ("unroll", "nounroll", "loop")


def _parse(outer: Parser, tokens: list[Token], hints: dict[str, int | str]) -> None:
    parser = Parser(outer.sema, TokenList(tokens[-1].loc).read, obey)
    parser.resume(tokens)
    parser.depth = outer.depth
    checkpoint = Checkpoint(parser)
    word = parser.advance()
    if word.text in ("clang", "GCC"):
        word = parser.advance()
    try:
        if word.text == "diagnostic":
            _parse_diagnostic(parser)
        elif word.text == "attribute":
            _parse_attribute(parser, word)
        elif word.text == "pack":
            _parse_pack(parser, word)
        elif word.text == "visibility":
            _parse_visibility(parser, word)
        elif word.text == "section":
            _parse_section(parser)
        elif word.text == "weak":
            _parse_weak(parser, word)
        elif word.text == "loop":
            _parse_loop_options(parser, hints)
        else:
            _parse_unroll(parser, word, hints)
    except SyntaxFailure:
        checkpoint.restore()


def _malformed(parser: Parser, word: Token) -> SyntaxFailure:
    return parser.fail(messages.MALFORMED_PRAGMA, word.loc, word.text)


def _parse_diagnostic(parser: Parser) -> None:
    """diagnostic: 'push' | 'pop' | ('ignored' | 'warning' | 'error' | 'fatal') string"""
    sema = parser.sema
    action = parser.advance()
    option = parser.token
    if action.text == "push":
        rules.push_warnings(sema)
    elif action.text == "pop":
        rules.pop_warnings(sema, action.loc)
    elif action.text not in ("ignored", "warning", "error", "fatal"):
        sema.report(messages.BAD_DIAGNOSTIC_PRAGMA, action.loc)
    elif option.kind == STRING and option.text.startswith('"-W'):
        rules.set_warning(sema, action.text, option.text[3:-1])
    else:
        sema.report(messages.BAD_DIAGNOSTIC_OPTION, option.loc)


def _parse_pack(parser: Parser, word: Token) -> None:
    """pack: '(' (number | ('push' | 'pop') (',' name)? (',' number)?)? ')'"""
    if not parser.accept("("):
        raise _malformed(parser, word)
    action, label, value = "", "", None
    more = parser.token.kind != ")"
    if parser.token.text in ("push", "pop"):
        action = parser.advance().text
        more = parser.accept(",")
        if more and parser.token.kind == IDENTIFIER:
            label = parser.advance().text
            more = parser.accept(",")
    if more:
        if parser.token.kind != NUMBER:
            raise _malformed(parser, word)
        value = primary.parse_constant(parser).value
    if not parser.accept(")"):
        raise _malformed(parser, word)
    rules.pack(parser.sema, word.loc, action, label, value)


def _parse_visibility(parser: Parser, word: Token) -> None:
    """visibility: 'pop' | 'push' '(' word ')'"""
    words = [token.text for token in parser.tokens[parser.index :] if token.text]
    if words == ["pop"]:
        rules.visibility(parser.sema, word.loc, None)
    elif words[:2] == ["push", "("] and words[3:] == [")"]:
        if words[2] not in ("default", "hidden", "protected", "internal"):
            raise _malformed(parser, word)
        rules.visibility(parser.sema, word.loc, words[2])
    else:
        raise _malformed(parser, word)


def _parse_section(parser: Parser) -> None:
    """section: (kind '=' string)*"""
    while parser.token.kind != PRAGMA_END:
        kind = parser.advance()
        if kind.text not in ("bss", "data", "rodata", "text", "relro"):
            raise parser.fail(messages.EXPECTED, kind.loc, _SECTION_KINDS)
        parser.expect("=")
        name = primary.parse_string(parser, " in pragma clang section")
        rules.section(parser.sema, kind.text, decode(name.data))


def _parse_weak(parser: Parser, word: Token) -> None:
    if parser.token.kind != IDENTIFIER:
        raise _malformed(parser, word)
    name = parser.advance()
    if not parser.accept("="):
        rules.weak(parser.sema, name.loc, name.text)
    elif parser.token.kind == IDENTIFIER:
        rules.weak_alias(parser.sema, name.loc, name.text, parser.token.text)
    else:
        raise _malformed(parser, word)


def _parse_attribute(parser: Parser, word: Token) -> None:
    """attribute: (name '.')? ('pop' | 'push'? ('(' attributes ',' 'apply_to' '=' rules ')')?)"""
    sema = parser.sema
    space = ""
    if parser.peek().kind == ".":
        space = parser.advance().text
        parser.advance()
    action = parser.advance().text if parser.token.text in ("push", "pop") else ""
    if action == "pop":
        rules.pop_attribute(sema, word.loc, space)
        return
    if action and parser.token.kind == PRAGMA_END:
        rules.push_attribute(sema, PushedAttribute(word.loc, space, True, [], 0))
        return
    opening = parser.expect("(")
    written = attributes.parse_attributes(parser)
    parser.expect(",")
    if parser.advance().text != "apply_to":
        raise parser.fail(
            messages.EXPECTED, parser.previous.loc, "attribute subject set specifier 'apply_to'"
        )
    parser.expect("=")
    subjects = 0
    for rule in _parse_subject_rules(parser):
        subjects |= _SUBJECT_RULES[rule]
        for parsed in written:
            if not parsed.spec.subjects & _SUBJECT_RULES[rule]:
                sema.report(sema_messages.ATTRIBUTE_RULE_MISMATCH, word.loc, parsed.spelling, rule)
    parser.close(opening)
    rules.push_attribute(
        sema, PushedAttribute(word.loc, space, bool(action), list(written), subjects)
    )


def _parse_subject_rules(parser: Parser) -> list[str]:
    """rules: rule | 'any' '(' rule (',' rule)* ')'"""
    if parser.token.text != "any":
        return [_parse_subject_rule(parser)]
    parser.advance()
    opening = parser.expect("(")
    found = [_parse_subject_rule(parser)]
    while parser.accept(","):
        found.append(_parse_subject_rule(parser))
    parser.close(opening)
    return found


def _parse_subject_rule(parser: Parser) -> str:
    loc = parser.token.loc
    count = parser.past_parentheses(1) if parser.peek().kind == "(" else 1
    rule = "".join([parser.advance().text for _ in range(count)])
    if rule not in _SUBJECT_RULES:
        raise parser.fail(messages.UNKNOWN_SUBJECT_RULE, loc, rule)
    return rule


def _parse_unroll(parser: Parser, word: Token, hints: dict[str, int | str]) -> None:
    """unroll: 'nounroll' | 'unroll' constant-expression?"""
    if word.text == "nounroll" or parser.token.kind == PRAGMA_END:
        hints["unroll"] = "disable" if word.text == "nounroll" else "enable"
        return
    count = _parse_count(parser, 0)
    if count <= 1:
        hints["unroll"] = "disable"
    else:
        hints["unroll_count"] = count


def _parse_loop_options(parser: Parser, hints: dict[str, int | str]) -> None:
    """loop: (option '(' (word | constant-expression) ')')+"""
    while parser.token.kind != PRAGMA_END:
        option = parser.advance()
        if option.text not in _LOOP_SWITCHES and option.text not in _LOOP_COUNTS:
            raise parser.fail(messages.BAD_LOOP_OPTION, option.loc, option.text)
        opening = parser.expect("(")
        if option.text in _LOOP_COUNTS:
            hints[option.text] = _parse_count(parser, 1)
        elif parser.token.flags & WORD and parser.token.text in (
            "enable",
            "disable",
            "full" if option.text == "unroll" else "assume_safety",
        ):
            hints[option.text] = parser.advance().text
        else:
            raise parser.fail(messages.EXPECTED, parser.token.loc, "'enable', 'full' or 'disable'")
        parser.close(opening)


def _parse_count(parser: Parser, least: int) -> int:
    expr = expressions.parse_conditional(parser)
    count = constants.integer_constant(parser.sema, expr)
    if count is None:
        raise SyntaxFailure
    if not least <= count < 1 << 31:
        raise parser.fail(sema_messages.BAD_LOOP_COUNT, expr.loc, count)
    return count
