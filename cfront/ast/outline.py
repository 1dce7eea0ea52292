"""The tree as users see it, in `-ast-dump` and the library: clang's node names and nesting."""

from __future__ import annotations

from typing import Final

from cfront.ast import declarations as decls
from cfront.ast import expressions as exprs
from cfront.ast import statements as stmts
from cfront.ast.node import Node, present

_KINDS: Final[dict[type[Node], str]] = {
    decls.TranslationUnit: "TranslationUnitDecl",
    decls.Declaration: "DeclStmt",
    decls.StaticAssert: "StaticAssertDecl",
    decls.TypedefDecl: "TypedefDecl",
    decls.VarDecl: "VarDecl",
    decls.FunctionDecl: "FunctionDecl",
    decls.FieldDecl: "FieldDecl",
    decls.RecordDecl: "RecordDecl",
    decls.EnumDecl: "EnumDecl",
    decls.EnumeratorDecl: "EnumConstantDecl",
    decls.LabelDecl: "LabelDecl",
    stmts.Empty: "NullStmt",
    stmts.Block: "CompoundStmt",
    stmts.If: "IfStmt",
    stmts.Label: "LabelStmt",
    stmts.Case: "CaseStmt",
    stmts.Switch: "SwitchStmt",
    stmts.Break: "BreakStmt",
    stmts.Continue: "ContinueStmt",
    stmts.Goto: "GotoStmt",
    stmts.ComputedGoto: "IndirectGotoStmt",
    stmts.Return: "ReturnStmt",
    stmts.Asm: "GCCAsmStmt",
    exprs.ErrorExpr: "RecoveryExpr",
    exprs.IntegerLiteral: "IntegerLiteral",
    exprs.FloatLiteral: "FloatingLiteral",
    exprs.StringLiteral: "StringLiteral",
    exprs.Reference: "DeclRefExpr",
    exprs.Paren: "ParenExpr",
    exprs.GenericSelection: "GenericSelectionExpr",
    exprs.Choice: "ChooseExpr",
    exprs.BitCast: "BuiltinBitCastExpr",
    exprs.Cast: "CStyleCastExpr",
    exprs.Unary: "UnaryOperator",
    exprs.Increment: "UnaryOperator",
    exprs.Binary: "BinaryOperator",
    exprs.Assignment: "BinaryOperator",
    exprs.ConditionValue: "OpaqueValueExpr",
    exprs.Conditional: "ConditionalOperator",
    exprs.Member: "MemberExpr",
    exprs.Subscript: "ArraySubscriptExpr",
    exprs.Call: "CallExpr",
    exprs.BuiltinCall: "CallExpr",
    exprs.TypeQuery: "UnaryExprOrTypeTraitExpr",
    exprs.OffsetOf: "OffsetOfExpr",
    exprs.BracedList: "InitListExpr",
    exprs.Initializer: "InitListExpr",
    exprs.CompoundLiteral: "CompoundLiteralExpr",
    exprs.StatementExpr: "StmtExpr",
    exprs.LabelAddress: "AddrLabelExpr",
}


def kind_of(node: Node) -> str:
    if isinstance(node, exprs.Cast) and node.written is None:
        return "ImplicitCastExpr"
    if isinstance(node, decls.VarDecl) and node.is_parameter:
        return "ParmVarDecl"
    if isinstance(node, exprs.IntegerLiteral) and node.spelling.endswith("'"):
        return "CharacterLiteral"
    if isinstance(node, exprs.Assignment) and node.operator:
        return "CompoundAssignOperator"
    if isinstance(node, exprs.Conditional) and node.shared is not None:
        return "BinaryConditionalOperator"
    if isinstance(node, stmts.Loop):
        return node.keyword.capitalize() + "Stmt"
    if isinstance(node, stmts.Case) and node.first is None:
        return "DefaultStmt"
    return _KINDS[type(node)]


def operator_of(node: Node) -> str:
    """As written, or the kind of a conversion; empty for any other node."""
    if isinstance(node, (exprs.Unary, exprs.Increment, exprs.Binary, exprs.TypeQuery)):
        return node.operator
    if isinstance(node, exprs.Assignment):
        return node.operator + "="
    if isinstance(node, exprs.Member):
        return "->" if node.arrow else "."
    return node.kind if isinstance(node, exprs.Cast) else ""


def parts_of(node: Node) -> list[Node]:
    """The node's children, without the nodes that only hold others."""
    in_function = not isinstance(node, (decls.TranslationUnit, decls.RecordDecl))
    parts: list[Node] = []
    for child in written_children(node):
        if isinstance(child, (stmts.ExprStmt, decls.TypeName)) or (
            isinstance(child, decls.Declaration) and not in_function
        ):
            parts += written_children(child)
        else:
            parts.append(child)
    return parts


def written_children(node: Node) -> list[Node]:
    """As `children`, with what was written but has no effect, and with each body only once."""
    if isinstance(node, decls.Declaration) and not node.specifiers.defines_tag:
        return [*node.decls] if node.decls else present(forward_declaration(node.specifiers))
    if isinstance(node, exprs.GenericSelection):
        return [node.control, *[expr for _, expr in node.associations]]
    if isinstance(node, exprs.BitCast):
        return [node.operand]
    if isinstance(node, exprs.Choice):
        return [*node.arguments]
    return node.children()


def forward_declaration(specifiers: decls.Specifiers) -> decls.TagDecl | None:
    """A node for `struct s;` alone. The compiler has one node for all declarations of a tag."""
    tag = specifiers.tag
    if tag is None:
        return None
    loc = specifiers.tag_loc
    forward: decls.TagDecl
    if isinstance(tag, decls.EnumDecl):
        forward = decls.EnumDecl(loc, tag.name)
    else:
        forward = decls.RecordDecl(loc, tag.keyword, tag.name)
    forward.type = tag.type
    forward.own_attributes = specifiers.tag_attributes
    return forward
