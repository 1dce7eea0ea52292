"""The one walk of an emitted definition: what is evaluated, what it names, what is never reached.

It leaves out the code that clang leaves out. So a static function that only such code calls is not
emitted, even at `-O0`.
"""

from __future__ import annotations

from typing import Final

from cfront.analysis.jumps import Jumps
from cfront.analysis.plan import Definition
from cfront.ast import builtins
from cfront.ast.declarations import Declaration, FunctionDecl, TypedefDecl, ValueDecl, VarDecl
from cfront.ast.evaluate import (
    Address,
    Constant,
    chosen_case,
    constant_aggregate,
    deciding_operands,
    evaluate,
    evaluate_condition,
    folded_builtin,
    folded_read,
)
from cfront.ast.expressions import (
    TO_UNION,
    Assignment,
    Binary,
    BuiltinCall,
    Call,
    Cast,
    CompoundLiteral,
    Conditional,
    Initializer,
    Member,
    Reference,
    StatementExpr,
    TypeQuery,
    Unary,
    Wrapper,
    as_written,
    named_callee,
    unwrapped,
)
from cfront.ast.node import Expr, Node, Stmt
from cfront.ast.side_effects import has_side_effects
from cfront.ast.statements import (
    Asm,
    Block,
    Break,
    Case,
    ComputedGoto,
    Continue,
    ExprStmt,
    Goto,
    If,
    Label,
    Labelled,
    Loop,
    Return,
    Switch,
    unlabelled,
)
from cfront.ast.types import Type, is_aggregate, length_expressions


def walk(decl: ValueDecl) -> Definition:
    found = Definition(decl)
    walker = _Walker(found)
    if isinstance(decl, FunctionDecl) and decl.body is not None:
        for parameter in decl.parameters:
            walker.lengths(parameter.written_type)
        walker.statement(decl.body)
        walker.jumps.finish()
    elif isinstance(decl, VarDecl) and decl.initializer is not None:
        walker.static_value(decl.initializer)
    return found


class _Walker:
    def __init__(self, found: Definition) -> None:
        self._found: Final = found
        self._reached = True
        self._has_break = False  # in the innermost loop or switch
        self._has_continue = False
        self._in_constant_switch = False
        self._chosen: Case | None = None
        self.jumps: Final = Jumps(found.bypassed)
        self._switch_scope = self.jumps.scope

    def statement(self, stmt: Stmt) -> None:
        found = self._found
        while isinstance(stmt, Labelled):
            found.nodes.append(stmt)
            if isinstance(stmt, Label):
                self.jumps.label(stmt.decl)
                self._reached = True
            elif not self._in_constant_switch or stmt is self._chosen:
                self.jumps.case(self._switch_scope)
                self._reached = True
            stmt = stmt.body
        # Other unreached blocks are walked all the same, since clang names their static locals.
        is_walked = self._reached or (isinstance(stmt, Block) and not self._in_constant_switch)
        if isinstance(stmt, Declaration):
            self._declaration(stmt)
        elif is_walked or _has_label(stmt):
            found.nodes.append(stmt)
            outer = self.jumps.scope
            self._reached_statement(stmt)
            self.jumps.scope = outer
        else:
            found.unreached.add(stmt)

    def _reached_statement(self, stmt: Stmt) -> None:
        if isinstance(stmt, ExprStmt):
            self._expression(stmt.expr)
            self._reached = not _never_returns(stmt.expr)
        elif isinstance(stmt, Block):
            for item in stmt.items:
                self.statement(item)
        elif isinstance(stmt, If):
            self._if(stmt)
        elif isinstance(stmt, Loop):
            self._loop(stmt)
        elif isinstance(stmt, Switch):
            self._switch(stmt)
        elif isinstance(stmt, Asm):
            for operand in stmt.outputs + stmt.inputs:
                self._expression(operand.expr)
            for label in stmt.labels:
                self.jumps.goto(label)
        elif isinstance(stmt, (Return, Break, Continue, Goto, ComputedGoto)):
            if isinstance(stmt, Return) and stmt.result is not None:
                self._expression(stmt.result)
            elif isinstance(stmt, ComputedGoto):
                self._expression(stmt.address)
                self.jumps.computed_goto()
                self._found.has_computed_goto = True
            elif isinstance(stmt, Goto):
                self.jumps.goto(stmt.label)
            self._has_break = self._has_break or isinstance(stmt, Break)
            self._has_continue = self._has_continue or isinstance(stmt, Continue)
            self._reached = False

    def _declaration(self, declaration: Declaration) -> None:
        found = self._found
        is_reached = self._reached
        if not is_reached:
            found.unreached.add(declaration)
        for decl in declaration.decls:
            if isinstance(decl, (VarDecl, TypedefDecl)):
                self.lengths(decl.type)
            if not isinstance(decl, VarDecl) or decl.entity.linkage:
                continue
            found.nodes.append(decl)
            found.locals.append(decl)
            if not decl.has_static_storage:
                self.jumps.declare(decl)
            if decl.initializer is not None and decl.has_static_storage:
                self.static_value(decl.initializer)
            elif decl.initializer is not None and is_reached:
                self._expression(decl.initializer)
            cleanup = decl.attribute("cleanup") if decl.own_attributes else None
            if cleanup is not None and isinstance(cleanup.arguments[0], FunctionDecl):
                found.references.append(cleanup.arguments[0])

    def _if(self, first: If) -> None:
        found = self._found
        is_joined = False
        stmt: Stmt | None = first
        while isinstance(stmt, If):
            if stmt is not first:
                found.nodes.append(stmt)
            known = evaluate_condition(stmt.condition)
            skipped = None if known is None else stmt.otherwise if known else stmt.then
            if known is not None and (skipped is None or not _has_label(skipped)):
                if skipped is not None:
                    found.unreached.add(skipped)
                stmt = stmt.then if known else stmt.otherwise
                continue
            self._expression(stmt.condition)
            self._reached = True
            self.statement(stmt.then)
            is_joined = is_joined or self._reached
            self._reached = True
            stmt = stmt.otherwise
        if stmt is not None:
            self.statement(stmt)
        self._reached = self._reached or is_joined

    def _loop(self, stmt: Loop) -> None:
        if stmt.setup is not None:
            self.statement(stmt.setup)
        condition = stmt.condition
        known = True if condition is None else evaluate_condition(condition)
        is_do = stmt.keyword == "do"
        outer_break, outer_continue = self._has_break, self._has_continue
        self._has_break = self._has_continue = False
        if condition is not None and not known and not is_do:
            self._expression(condition)
        self._reached = True
        self.statement(stmt.body)
        is_at_end = self._reached or self._has_continue
        if stmt.step is not None:
            self._expression(stmt.step)
        if condition is not None and known is None and is_do:
            self._expression(condition)
        is_left = not known and (known is None or not is_do or is_at_end)
        self._reached = is_left or self._has_break
        self._has_break, self._has_continue = outer_break, outer_continue

    def _switch(self, stmt: Switch) -> None:
        self._expression(stmt.condition)
        outer_break, outer_scope = self._has_break, self._switch_scope
        outer_constant, outer_chosen = self._in_constant_switch, self._chosen
        self._switch_scope = self.jumps.scope
        is_constant, chosen = chosen_case(stmt)
        self._in_constant_switch, self._chosen = is_constant, chosen
        self._reached = self._has_break = False
        self.statement(stmt.body)
        may_match_none = (chosen if is_constant else stmt.default) is None
        self._reached = self._reached or self._has_break or may_match_none
        self._has_break, self._switch_scope = outer_break, outer_scope
        self._in_constant_switch, self._chosen = outer_constant, outer_chosen

    def lengths(self, type: Type) -> None:
        for expr in length_expressions(type):
            self._expression(expr)

    def _expression(self, root: Expr) -> None:
        """What is pushed last is evaluated first."""
        found = self._found
        pending = [root]
        while pending:
            expr = pending.pop()
            if expr.value is not None:
                continue
            if isinstance(expr, Wrapper):
                pending.append(expr.inner)
                continue
            if isinstance(expr, Cast):
                constant = folded_read(expr)
                if constant is not None:
                    self._constant(constant)
                    continue
            found.nodes.append(expr)
            if isinstance(expr, Cast):
                if expr.written is not None:
                    self.lengths(expr.type)
                pending.append(expr.operand)
            elif isinstance(expr, Reference):
                if isinstance(expr.decl, ValueDecl) and expr.decl.entity.linkage:
                    found.references.append(expr.decl)
            elif isinstance(expr, Member):
                pending.append(expr.base)
            elif isinstance(expr, Unary):
                pending.append(expr.operand)
            elif isinstance(expr, Binary):
                if expr.operator == "&&" or expr.operator == "||":
                    pending.extend(reversed(deciding_operands(expr)[0]))
                else:
                    pending.append(expr.right)
                    pending.append(expr.left)
            elif isinstance(expr, Assignment) and not is_aggregate(expr.type):
                pending.append(expr.target)
                pending.append(expr.source)
            else:
                pending.extend(reversed(self._operands(expr)))

    def _operands(self, expr: Expr) -> list[Expr]:
        """Notes what an expression of a rarer kind does, and gives the parts left to walk."""
        found = self._found
        if isinstance(expr, Call):
            found.calls.append(expr)
        elif isinstance(expr, BuiltinCall):
            return self._builtin(expr)
        elif isinstance(expr, StatementExpr):
            self._statement_expression(expr)
            return []
        elif isinstance(expr, Conditional):
            known = evaluate_condition(expr.condition)
            if known is not None:
                chosen = expr.if_true if known else expr.if_false
                return [chosen] if expr.shared is None else [expr.condition, chosen]
        elif isinstance(expr, Initializer):
            return _in_order(expr)
        elif isinstance(expr, CompoundLiteral) and expr.is_static:
            self._constant(Address(expr, 0))
            return []
        elif isinstance(expr, CompoundLiteral):
            self.lengths(expr.type)
        elif isinstance(expr, TypeQuery):
            self.lengths(expr.operand.type)
        return [part for part in expr.children() if isinstance(part, Expr)]

    def _statement_expression(self, expr: StatementExpr) -> None:
        """Its value is evaluated even after a jump, and so is the expression around it."""
        self._found.nodes.append(expr.block)
        outer = self.jumps.scope
        self._reached = True
        for item in expr.block.items:
            last = unlabelled(item)
            if isinstance(last, ExprStmt) and last.expr is expr.result:
                self._reached = True
            self.statement(item)
        self.jumps.scope = outer
        self._reached = True

    def _builtin(self, call: BuiltinCall) -> list[Expr]:
        constant = folded_builtin(call)
        if constant is not None:
            self._constant(constant)
            return []
        self._found.builtins.append(call)
        family = call.builtin.family
        if family == builtins.VARIADIC:
            self.lengths(call.type)
        if family in (builtins.TYPE_ID, builtins.TYPE_INFO, builtins.ENUM_VALUE):
            return []
        is_only_looked_at = family == builtins.OBJECT_SIZE or family == builtins.ASSUME
        return [] if is_only_looked_at and has_side_effects(call.arguments[0]) else call.arguments

    def static_value(self, root: Expr) -> None:
        pending = [root]
        while pending:
            expr = pending.pop()
            if expr.value is not None:
                continue
            if not is_aggregate(expr.type):
                self._constant(evaluate(expr, True))
                continue
            expr = unwrapped(expr)
            if isinstance(expr, Initializer):
                pending.extend(reversed(_in_order(expr)))
            elif isinstance(expr, Cast) and expr.kind == TO_UNION:
                pending.append(expr.operand)
            else:
                contents = constant_aggregate(expr)
                if contents is not None and contents is not expr:
                    pending.append(contents)

    def _constant(self, value: Constant | None) -> None:
        base = value.base if isinstance(value, Address) else None
        if isinstance(base, ValueDecl) and base.entity.linkage:
            self._found.references.append(base)
        elif isinstance(base, CompoundLiteral) and base not in self._found.static_literals:
            self._found.static_literals[base] = None
            self.static_value(base.initializer)


def _in_order(braces: Initializer) -> list[Expr]:
    elements = braces.elements
    parts = list(dict.fromkeys([elements[index] for index in sorted(elements)]))
    return parts if braces.base is None else [braces.base, *parts]


def _never_returns(expr: Expr) -> bool:
    expr = as_written(expr)
    if isinstance(expr, Call):
        callee = named_callee(expr)
        return callee is not None and callee.has("noreturn")
    return isinstance(expr, BuiltinCall) and expr.builtin.operation in builtins.NEVER_RETURN


def _has_label(root: Stmt) -> bool:
    """Whether a jump from outside can arrive in the statement."""
    pending: list[tuple[Node, bool]] = [(root, True)]
    while pending:
        node, cases_count = pending.pop()
        if isinstance(node, Label) or (cases_count and isinstance(node, Case)):
            return True
        if isinstance(node, (Block, If, Loop, Labelled, Switch)):
            cases_count = cases_count and not isinstance(node, Switch)
            pending.extend([(child, cases_count) for child in node.children()])
    return False
