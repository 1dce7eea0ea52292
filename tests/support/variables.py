"""The initialisers that Sema gives a file's variables."""

from cfront.api.pipeline import Compilation
from cfront.ast.declarations import VarDecl
from cfront.ast.node import descendants
from cfront.basic.flags import parse_flags


def initializers(source, *flags):
    """By the variable's name, local ones too. The source must give no diagnostic."""
    compilation = Compilation(parse_flags(list(flags)).options, "input.c", source.encode())
    unit = compilation.parse()
    assert compilation.diagnostics.reported == []
    return {node.name: node.initializer for node in descendants(unit) if isinstance(node, VarDecl)}
