"""A C compiler front end for BPF. docs/library.md describes what is here.

The names load on first use: the command line and each LLVM worker import this package too.
"""

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cfront.api.entry import compile, parse
    from cfront.api.errors import CompileError
    from cfront.api.unit import Unit
    from cfront.ast.facts import Access, Decision, Frozen
    from cfront.basic.diagnostics import Diagnostic
    from cfront.basic.invocation import UsageError
    from cfront.basic.source import Position
    from cfront.btf.types import BtfError
    from cfront.elf.errors import ElfError
    from cfront.runtime.errors import BpfError, GuestError, LoadError
    from cfront.runtime.guest.guest import Guest
    from cfront.runtime.loaded import Loaded, load
    from cfront.tools import inspect
    from cfront.tools.check import Report, check
    from cfront.tools.explain import Explanation, explain
    from cfront.views.layout import Layout, LayoutError
    from cfront.views.pycparser_view.attributes import pycparser_tags
    from cfront.views.tags import Tag, TaggedPointer
    from cfront.views.tree import Node, Type

__all__ = [
    "Access",
    "BpfError",
    "BtfError",
    "CompileError",
    "Decision",
    "Diagnostic",
    "ElfError",
    "Explanation",
    "Frozen",
    "Guest",
    "GuestError",
    "Layout",
    "LayoutError",
    "LoadError",
    "Loaded",
    "Node",
    "Position",
    "Report",
    "Tag",
    "TaggedPointer",
    "Type",
    "Unit",
    "UsageError",
    "check",
    "compile",
    "explain",
    "inspect",
    "load",
    "parse",
    "pycparser_tags",
]

_HOMES = {
    "api.entry": ("compile", "parse"),
    "api.errors": ("CompileError",),
    "api.unit": ("Unit",),
    "ast.facts": ("Access", "Decision", "Frozen"),
    "basic.diagnostics": ("Diagnostic",),
    "basic.invocation": ("UsageError",),
    "basic.source": ("Position",),
    "btf.types": ("BtfError",),
    "elf.errors": ("ElfError",),
    "runtime.errors": ("BpfError", "GuestError", "LoadError"),
    "runtime.guest.guest": ("Guest",),
    "runtime.loaded": ("Loaded", "load"),
    "tools": ("inspect",),
    "tools.check": ("Report", "check"),
    "tools.explain": ("Explanation", "explain"),
    "views.layout": ("Layout", "LayoutError"),
    "views.pycparser_view.attributes": ("pycparser_tags",),
    "views.tags": ("Tag", "TaggedPointer"),
    "views.tree": ("Node", "Type"),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                __import__("cfront.api.preload")
                module = __import__(f"cfront.{home}", fromlist=names)
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'cfront' has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
