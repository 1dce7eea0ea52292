"""`-ast-dump`: the tree as text, in the look of clang's."""

from __future__ import annotations

from typing import Final

from cfront.ast import declarations as decls
from cfront.ast import expressions as exprs
from cfront.ast import statements as stmts
from cfront.ast.expression_text import designator_text, string_literal
from cfront.ast.node import Attribute, Decl, Expr, Node
from cfront.ast.outline import kind_of, operator_of, parts_of
from cfront.ast.type_names import spell
from cfront.ast.types import Type, qualified
from cfront.basic.source import NOWHERE, Position, Sources, decode

# The attributes whose node is not simply their name in capitalised words.
_ATTRIBUTE_NODES: Final = {
    "btf_decl_tag": "BTFDeclTag",
    "preserve_access_index": "BPFPreserveAccessIndex",
    "preserve_static_offset": "BPFPreserveStaticOffset",
    "bpf_fastcall": "BPFFastCall",
    "gnu_inline": "GNUInline",
    "nodebug": "NoDebug",
    "noinline": "NoInline",
    "nomerge": "NoMerge",
    "nonnull": "NonNull",
    "noreturn": "NoReturn",
    "nothrow": "NoThrow",
    "optnone": "OptimizeNone",
    "weakref": "WeakRef",
}
# Tree lines stop growing here, or the dump of a long sum would be quadratic in its length.
_WIDEST_INDENT: Final = 512


def dump(unit: decls.TranslationUnit, sources: Sources) -> str:
    return _Dumper(unit, sources).text()


class _Dumper:
    def __init__(self, unit: decls.TranslationUnit, sources: Sources) -> None:
        self._unit: Final = unit
        self._sources: Final = sources
        self._last = Position("", 0, 0)
        self._first_owners: Final[dict[Attribute, Decl]] = {}

    def text(self) -> str:
        lines: list[str] = []
        # Each has its parent, the tree lines before it, and those before its children.
        pending: list[tuple[Node | Attribute, Node, str, str]] = [(self._unit, self._unit, "", "")]
        while pending:
            item, parent, lead, indent = pending.pop()
            if isinstance(item, Attribute):
                assert isinstance(parent, Decl)
                lines.append(lead + self._attribute(item, parent))
                continue
            lines.append(lead + self._node(item, parent))
            branch, trunk = "`-", "  "
            for child in reversed(_shown_under(item)):
                below = indent + trunk if len(indent) < _WIDEST_INDENT else indent
                pending.append((child, item, indent + branch, below))
                branch, trunk = "|-", "| "
        return "\n".join(lines) + "\n"

    def _place(self, loc: int) -> str:
        """Leaves out what has not changed since the last one."""
        if loc == NOWHERE:
            return "<invalid sloc>"
        last, here = self._last, self._sources.position(loc)
        self._last = here
        if here.file != last.file:
            return str(here)
        return f"col:{here.column}" if here.line == last.line else f"line:{here.line}:{here.column}"

    def _node(self, node: Node, parent: Node) -> str:
        kind = kind_of(node)
        if node is self._unit:
            return kind
        if isinstance(node, Decl):
            start = node.specifiers.loc if isinstance(node, decls.ValueDecl) else node.loc
            words = [f"<{self._place(start)}>", self._place(node.loc), *_declaration(node)]
        elif isinstance(node, Expr):
            words = [f"<{self._place(node.loc)}>", _type(node.type)]
            words += ["lvalue" if node.is_lvalue else "", _expression(node)]
        elif isinstance(node, stmts.Block):
            words = [f"<{self._place(node.loc)}, {self._place(node.end)}>"]
        else:
            if isinstance(node, stmts.Asm) and parent is self._unit:
                kind = "FileScopeAsmDecl"
            words = [f"<{self._place(node.loc)}>", _statement(node)]
        return " ".join([kind, *[word for word in words if word]])

    def _attribute(self, attribute: Attribute, owner: Decl) -> str:
        name = _ATTRIBUTE_NODES.get(attribute.name) or attribute.name.title().replace("_", "")
        words = [name + "Attr", f"<{self._place(attribute.loc)}>"]
        first = self._first_owners.setdefault(attribute, owner)
        if first is not owner:
            from_outer_record = isinstance(owner, decls.TagDecl) and first.type is not owner.type
            words.append("Implicit" if from_outer_record else "Inherited")
        for argument in attribute.arguments:
            if isinstance(argument, Decl):
                words.append(_reference(argument))
            else:
                words.append(
                    string_literal(argument) if isinstance(argument, str) else str(argument)
                )
        return " ".join(words)


def _shown_under(node: Node) -> list[Node | Attribute]:
    if isinstance(node, decls.TagDecl):
        return [*node.attributes, *parts_of(node)]
    return [*parts_of(node), *node.attributes] if isinstance(node, Decl) else [*parts_of(node)]


def _type(type: Type) -> str:
    written = spell(type)
    plain = written if type.proper is type else spell(qualified(type.proper, type.qualifiers))
    return f"'{written}'" if written == plain else f"'{written}':'{plain}'"


def _reference(decl: Decl) -> str:
    return f"{kind_of(decl).removesuffix('Decl')} '{decl.name}' {_type(decl.type)}"


def _declaration(decl: Decl) -> list[str]:
    if isinstance(decl, decls.RecordDecl):
        return [decl.keyword, decl.name, "definition" if decl.is_defined else ""]
    if isinstance(decl, decls.EnumDecl):
        return [decl.name, "" if decl.fixed_type is None else _type(decl.fixed_type)]
    if not isinstance(decl, decls.ValueDecl):
        return [decl.name, _type(decl.type)]
    words = ["used" if decl.entity.referenced else "", decl.name, _type(decl.type)]
    words += [decl.specifiers.storage, "inline" if "inline" in decl.specifiers.words else ""]
    if isinstance(decl, decls.VarDecl) and decl.initializer is not None:
        words.append("cinit")
    return words


def _statement(node: Node) -> str:
    if isinstance(node, stmts.If) and node.otherwise is not None:
        return "has_else"
    if isinstance(node, stmts.Case) and node.last is not None:
        return "gnu_range"
    if isinstance(node, stmts.Label):
        return f"'{node.decl.name}'"
    return f"'{node.label.name}'" if isinstance(node, stmts.Goto) else ""


def _expression(expr: Expr) -> str:
    operator = operator_of(expr)
    if isinstance(expr, exprs.Cast):
        return f"<{operator}>"
    if isinstance(expr, exprs.Reference):
        return _reference(expr.decl)
    if isinstance(expr, exprs.IntegerLiteral):
        return str(expr.value)
    if isinstance(expr, exprs.FloatLiteral):
        return f"{expr.number:e}"
    if isinstance(expr, exprs.StringLiteral):
        is_plain = expr.spellings[0].startswith('"')
        return string_literal(decode(expr.data)) if is_plain else " ".join(expr.spellings)
    if isinstance(expr, exprs.Member):
        return operator + expr.field.name
    if isinstance(expr, (exprs.Unary, exprs.Increment)):
        is_postfix = isinstance(expr, exprs.Increment) and not expr.prefix
        return f"{'postfix' if is_postfix else 'prefix'} '{operator}'"
    if isinstance(expr, exprs.TypeQuery):
        operand = expr.operand
        return operator if isinstance(operand, Expr) else f"{operator} {_type(operand.type)}"
    if isinstance(expr, exprs.BuiltinCall):
        return " ".join([f"builtin '{expr.name}'", *[_type(each.type) for each in expr.types]])
    if isinstance(expr, exprs.OffsetOf):
        return f"{_type(expr.record.type)} {designator_text(expr.path)}"
    if isinstance(expr, exprs.LabelAddress):
        return expr.label.name
    return f"'{operator}'" if operator else ""
