"""A C compiler front end for BPF. docs/library.md describes what is here.

The names load on first use: the command line and each LLVM worker import this package too.
"""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cfront.api.entry import compile, parse
    from cfront.api.errors import CompileError
    from cfront.api.unit import Unit
    from cfront.ast.facts import Access, Frozen, Tag
    from cfront.basic.diagnostics import Diagnostic
    from cfront.basic.source import Position

__all__ = [
    "Access",
    "CompileError",
    "Diagnostic",
    "Frozen",
    "Position",
    "Tag",
    "Unit",
    "compile",
    "parse",
]

_HOMES = {
    "api.entry": ("compile", "parse"),
    "api.errors": ("CompileError",),
    "api.unit": ("Unit",),
    "ast.facts": ("Access", "Frozen", "Tag"),
    "basic.diagnostics": ("Diagnostic",),
    "basic.source": ("Position",),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        from importlib import import_module

        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"cfront.{module}"), name)
        raise AttributeError(f"module 'cfront' has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
