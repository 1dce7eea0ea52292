"""Statements and blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.expressions import ErrorExpr
from cfront.ast.node import Expr, Stmt
from cfront.ast.statements import Block, Empty, ExprStmt, Goto, If, Labelled, Loop
from cfront.lex.tokens import END, IDENTIFIER, LINE_START, PRAGMA_END, Token
from cfront.parser import (
    asm,
    attributes,
    declarations,
    expressions,
    layout_checks,
    messages,
    pragmas,
    specifiers,
)
from cfront.parser.cursor import Checkpoint, Parser, SyntaxFailure
from cfront.sema import jumps, switches
from cfront.sema import statements as rules
from cfront.sema.expr import conversions
from cfront.sema.function_state import FunctionState
from cfront.sema.syntax import Attributes

if TYPE_CHECKING:
    from collections.abc import Callable


def parse_block_contents(parser: Parser, gives_value: bool = False) -> Block:
    """block: '{' local-labels* block-item* '}'. The caller has the scope, and consumes the `}`."""
    sema = parser.sema
    opening = parser.advance()
    checkpoint = Checkpoint(parser)
    items: list[Stmt] = []
    while parser.token.kind != "}":
        if parser.token.kind == END:
            parser.close(opening)
        start = parser.index
        try:
            item = _parse_item(parser, True)
        except SyntaxFailure:
            if parser.token.kind == END:
                raise
            checkpoint.restore()
            item = ExprStmt(parser.token.loc, ErrorExpr(parser.token.loc))
            if parser.skip_statement(start):
                parser.advance()
        if not (gives_value and parser.token.kind == "}"):
            rules.drop_value(sema, item)
        items.append(item)
    return Block(opening.loc, items, parser.token.loc)


def _parse_substatement(parser: Parser) -> Stmt:
    scopes = parser.sema.scopes
    parser.descend()
    if parser.token.kind == "{":
        statement = _parse_item(parser, False)
    else:
        scope = scopes.enter()
        statement = _parse_item(parser, False)
        rules.drop_value(parser.sema, statement)
        scopes.leave(scope)
    parser.depth -= 1
    return statement


def _parse_item(parser: Parser, may_declare: bool) -> Stmt:
    """block-item: label* attributes (declaration | statement)"""
    first = last = _parse_label(parser)
    if first is None or last is None:
        return _parse_unlabelled(parser, may_declare)
    while True:
        label = _parse_label(parser)
        if label is None:
            break
        last.body = label
        last = label
    is_c23 = parser.sema.options.standard >= 2023
    if parser.token.kind != "}":
        if not is_c23 and parser.token.kind != "__attribute__" and _starts_declaration(parser):
            parser.sema.report(messages.LABEL_BEFORE_DECLARATION, parser.token.loc)
        last.body = _parse_unlabelled(parser, True)
    elif not is_c23:
        parser.sema.report(messages.LABEL_AT_END, parser.token.loc)
    return first


def _parse_label(parser: Parser) -> Labelled | None:
    """label: (name | 'default' | 'case' constant ('...' constant)?) ':'"""
    sema = parser.sema
    token = parser.token
    if token.kind == IDENTIFIER and parser.peek().kind == ":":
        parser.advance()
        parser.advance()
        is_own = parser.token.kind == "__attribute__" and not _attribute_is_statement(parser)
        written = attributes.parse_attributes(parser) if is_own else ()
        return jumps.define_label(sema, token.loc, token.text, written)
    if token.kind != "case" and token.kind != "default":
        return None
    parser.advance()
    first = expressions.parse_conditional(parser) if token.kind == "case" else None
    last = expressions.parse_conditional(parser) if first and parser.accept("...") else None
    if not parser.accept(":"):
        place = parser.end_of_previous()
        sema.report(messages.EXPECTED, place, f"':' after '{token.kind}'")
        sema.diagnostics.fix(
            place, int(parser.token.loc == place and parser.token.kind == ";"), ":"
        )
        parser.accept(";")
    return switches.case_label(sema, token.loc, first, last)


def _attribute_is_statement(parser: Parser) -> bool:
    return "fallthrough" in parser.peek(3).text


def _parse_unlabelled(parser: Parser, may_declare: bool) -> Stmt:
    parser.errors_before_statement = parser.sema.diagnostics.error_count
    hints = pragmas.take_loop_hints(parser) if parser.held_pragmas else None
    rule = _RULES.get(parser.token.kind)
    if rule is not None:
        statement = rule(parser)
        if hints and isinstance(statement, Loop):
            statement.hints = hints
        return statement
    written = attributes.parse_attributes(parser)
    if may_declare and _starts_declaration(parser):
        return _parse_local_declaration(parser, written)
    if written:
        parser.descend()
        statement = _parse_item(parser, may_declare)
        parser.depth -= 1
        return rules.with_attributes(parser.sema, statement, written)
    if parser.token.kind in _RULES:  # after attributes that were all ignored
        return _parse_unlabelled(parser, may_declare)
    statement = ExprStmt(parser.token.loc, expressions.parse_expression(parser))
    parser.expect_semicolon(" after expression")
    return statement


def _starts_declaration(parser: Parser) -> bool:
    distance = 0
    while parser.peek(distance).kind == "__extension__":
        distance += 1
    token = parser.peek(distance)
    if token.kind == "_Static_assert" or specifiers.starts_specifiers(parser, token):
        return True
    if token.kind != IDENTIFIER or parser.sema.lookup(token.text) is not None:
        return False
    # An unknown name before another one can only be meant as a type.
    following = parser.peek(distance + 1)
    if following.kind == "*":
        return parser.sema.scopes.lookup_tag(token.text) is not None
    return following.kind == IDENTIFIER and not following.flags & LINE_START


def _parse_local_declaration(parser: Parser, leading: Attributes) -> Stmt:
    while parser.accept("__extension__"):
        pass
    if parser.token.kind == "_Static_assert":
        assertion = declarations.parse_static_assert(parser)
        parser.expect_semicolon(" after '_Static_assert'")
        return assertion
    declaration = declarations.parse_declaration(parser, leading)
    parser.expect_semicolon(" at end of declaration")
    return declaration


def _parse_block(parser: Parser) -> Stmt:
    parser.descend()
    scope = parser.sema.scopes.enter()
    block = parse_block_contents(parser)
    parser.sema.scopes.leave(scope)
    parser.depth -= 1
    parser.advance()
    return block


def _parse_parenthesized(parser: Parser) -> Expr:
    start = parser.index
    opening = parser.expect("(", f" after '{parser.previous.text}'")
    checkpoint = Checkpoint(parser)
    try:
        expr = expressions.parse_expression(parser)
        parser.close(opening)
    except SyntaxFailure:
        checkpoint.restore()
        if not parser.skip_parenthesized(start) and parser.token.kind != "{":
            raise
        return ErrorExpr(opening.loc)
    if parser.token.kind == ")" and parser.peek().kind != ";":
        parser.sema.report(messages.EXTRANEOUS_AFTER_CONDITION, parser.token.loc)
        parser.sema.diagnostics.fix(parser.advance().loc, 1, "")
    return expr


def _parse_condition(parser: Parser) -> Expr:
    return conversions.condition(parser.sema, _parse_parenthesized(parser))


def _parse_if(parser: Parser) -> Stmt:
    """if: 'if' '(' expression ')' statement ('else' statement)?"""
    scope = parser.sema.scopes.enter()
    first = last = _parse_if_arm(parser, parser.token)
    while last.otherwise is None and parser.token.kind == "else":
        keyword = parser.advance()
        last.else_loc = keyword.loc
        if parser.token.kind == "if":
            arm = _parse_if_arm(parser, keyword)
            last.otherwise = arm
            last = arm
        else:
            last.otherwise = _parse_body(parser, "else", keyword)
    if last.otherwise is None:
        layout_checks.check_dangling_else(parser, last.then)
    parser.sema.scopes.leave(scope)
    return first


def _parse_if_arm(parser: Parser, header: Token) -> If:
    keyword = parser.advance()
    condition = _parse_condition(parser)
    layout_checks.check_empty_body(parser, keyword)
    return If(keyword.loc, condition, _parse_body(parser, "if", header))


def _parse_body(parser: Parser, word: str, header: Token) -> Stmt:
    first = parser.token
    body = _parse_substatement(parser)
    layout_checks.check_indentation(parser, word, header, first)
    return body


def _parse_switch(parser: Parser) -> Stmt:
    """switch: 'switch' '(' expression ')' statement"""
    sema = parser.sema
    scope = sema.scopes.enter()
    keyword = parser.advance()
    switch = switches.open_switch(sema, keyword.loc, _parse_parenthesized(parser))
    layout_checks.check_empty_body(parser, keyword)
    switches.close_switch(sema, switch, _parse_substatement(parser))
    sema.scopes.leave(scope)
    return switch


def _parse_loop(parser: Parser) -> Stmt:
    """loop: 'while' condition statement | 'do' statement 'while' condition ';' | 'for' ..."""
    sema = parser.sema
    has_pragma = parser.tokens[parser.index - 1].kind == PRAGMA_END  # clang then takes it as meant
    keyword = parser.advance()
    loop = Loop(keyword.loc, keyword.kind)
    scope = sema.scopes.enter()
    function = sema.function
    assert function is not None
    # As in clang, a `break` in the condition or the step belongs to this loop; `cond_break` is one.
    depth = function.loop_depth
    if keyword.kind == "for":
        _parse_for_header(parser, loop, function)
    function.loop_depth = depth + 1
    if keyword.kind == "while":
        loop.condition = _parse_condition(parser)
    if keyword.kind == "do":
        loop.body = _parse_substatement(parser)
    else:
        if not has_pragma:
            layout_checks.check_empty_body(parser, keyword)
        loop.body = _parse_body(parser, keyword.kind, keyword)
    if keyword.kind == "do":
        if not parser.accept("while"):
            sema.report(messages.EXPECTED, parser.token.loc, "'while' in do/while loop")
            raise parser.fail(messages.TO_MATCH, keyword.loc, "do")
        loop.condition = _parse_condition(parser)
        parser.expect_semicolon(" after do/while statement")
    function.loop_depth = depth
    sema.scopes.leave(scope)
    return loop


def _parse_for_header(parser: Parser, loop: Loop, function: FunctionState) -> None:
    """for-header: '(' (declaration | expression?) ';' expression? ';' expression? ')'"""
    sema = parser.sema
    start = parser.index
    opening = parser.expect("(", " after 'for'")
    checkpoint = Checkpoint(parser)
    try:
        written = attributes.parse_attributes(parser)
        if parser.token.kind == "_Static_assert":
            loop.setup = declarations.parse_static_assert(parser)
        elif _starts_declaration(parser):
            loop.setup = declarations.parse_declaration(parser, written)
        elif parser.token.kind != ";":
            loop.setup = ExprStmt(parser.token.loc, expressions.parse_expression(parser))
            rules.drop_value(sema, loop.setup)
        parser.expect(";", " in 'for' statement specifier")
        function.loop_depth += 1
        if parser.token.kind != ";":
            loop.condition = conversions.condition(sema, expressions.parse_expression(parser))
        parser.expect(";", " in 'for' statement specifier")
        if parser.token.kind != ")":
            loop.step = rules.for_effect(sema, expressions.parse_expression(parser))
        parser.close(opening)
    except SyntaxFailure:
        checkpoint.restore()
        for _ in range(3):
            if parser.skip_parenthesized(start) or not parser.accept(";"):
                break


def _parse_goto(parser: Parser) -> Stmt:
    """goto: 'goto' (name | '*' expression) ';'"""
    sema = parser.sema
    loc = parser.advance().loc
    statement: Stmt
    if parser.accept("*"):
        statement = jumps.computed_goto(sema, loc, expressions.parse_expression(parser))
    else:
        name = parser.expect(IDENTIFIER)
        statement = Goto(loc, jumps.jump_target(sema, loc, name.loc, name.text))
    parser.expect_semicolon(" after goto statement")
    return statement


def _parse_break_or_continue(parser: Parser) -> Stmt:
    keyword = parser.advance()
    rule = rules.break_statement if keyword.kind == "break" else rules.continue_statement
    statement = rule(parser.sema, keyword.loc)
    parser.expect_semicolon(f" after {keyword.kind} statement")
    return statement


def _parse_return(parser: Parser) -> Stmt:
    loc = parser.advance().loc
    result = None if parser.token.kind == ";" else expressions.parse_expression(parser)
    statement = rules.return_statement(parser.sema, loc, result)
    parser.expect_semicolon(" after return statement")
    return statement


def _parse_asm(parser: Parser) -> Stmt:
    statement = asm.parse_statement(parser)
    parser.expect_semicolon(" after asm statement")
    return statement


def _parse_local_labels(parser: Parser) -> Stmt:
    """local-labels: '__label__' name (',' name)* ';'"""
    loc = parser.advance().loc
    while True:
        name = parser.expect(IDENTIFIER)
        jumps.declare_local_label(parser.sema, name.loc, name.text)
        if not parser.accept(","):
            parser.expect_semicolon(" after __label__ declaration")
            return Empty(loc)


def _parse_empty(parser: Parser) -> Stmt:
    return Empty(parser.advance().loc)


_RULES: Final[dict[str, Callable[[Parser], Stmt]]] = {
    "{": _parse_block,
    ";": _parse_empty,
    "if": _parse_if,
    "switch": _parse_switch,
    "for": _parse_loop,
    "while": _parse_loop,
    "do": _parse_loop,
    "goto": _parse_goto,
    "break": _parse_break_or_continue,
    "continue": _parse_break_or_continue,
    "return": _parse_return,
    "asm": _parse_asm,
    "__label__": _parse_local_labels,
}
