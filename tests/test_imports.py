"""Imports between cfront's packages run one way."""

import ast
from graphlib import TopologicalSorter

import pytest
from support.tools import ROOT

# What each package or top-level module may import, together with all that those may import.
MAY_IMPORT = {
    "basic": [],
    "lex": ["basic"],
    "ast": ["basic"],
    "bpf": ["basic"],
    "sema": ["ast", "bpf"],
    "parser": ["lex", "sema"],
    "headers": ["parser", "elf"],
    "ir": ["basic"],
    "analysis": ["ast", "bpf"],
    "codegen": ["analysis", "ir", "verifier"],
    "verifier": ["bpf"],
    "backend": ["basic", "bpf", "ir", "elf", "verifier"],
    "btf": [],
    "elf": ["btf"],
    "views": ["ast", "bpf"],
    "api": ["headers", "codegen", "backend", "views"],
    "tools": ["api"],
    "runtime": ["tools"],
    "cli": ["runtime"],
    "testing": ["cli"],
    "__init__": ["runtime"],
    "__main__": ["cli"],
}
PACKAGE = ROOT / "cfront"
FILES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def layer_of(path):
    return path.parts[0].removesuffix(".py")


def allowed_layers():
    allowed = {}
    for layer in TopologicalSorter(MAY_IMPORT).static_order():  # raises on a cycle
        allowed[layer] = {layer}.union(*(allowed[lower] for lower in MAY_IMPORT[layer]))
    return allowed


def imported_layers(path):
    """Each layer that the file imports and the line, late and type-only imports included."""
    for node in ast.walk(ast.parse((PACKAGE / path).read_bytes())):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"cfront/{path}:{node.lineno}: relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            names = [f"{node.value.id}.{node.attr}"]
        for top, name, *_ in (dotted.split(".") for dotted in names if "." in dotted):
            # Any layer may read `cfront.__version__`; `cfront.compile` belongs to api.
            if top == "cfront" and not name.startswith("__"):
                yield (name if name in MAY_IMPORT else "api"), node.lineno


def test_every_layer_is_in_the_table():
    assert {layer_of(path) for path in FILES} == MAY_IMPORT.keys()


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_layer_imports_only_lower_ones(layer):
    allowed = allowed_layers()[layer]
    upward = [
        f"cfront/{path}:{line} imports {imported}"
        for path in FILES
        if layer_of(path) == layer
        for imported, line in imported_layers(path)
        if imported not in allowed
    ]
    assert not upward, "\n".join(upward)
