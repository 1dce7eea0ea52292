"""What a compiler put into an ELF or BTF file. docs/inspect.md describes each view."""

from importlib import import_module
from typing import TYPE_CHECKING

from cfront.tools.subject import Subject

__all__ = ["Subject", "btf_types", "core_relocations", "diff", "notes", "signatures", "summary"]

if TYPE_CHECKING:
    from cfront.tools.inspect.btf_view import btf_types
    from cfront.tools.inspect.core_view import core_relocations
    from cfront.tools.inspect.diff_view import diff
    from cfront.tools.inspect.notes_view import notes
    from cfront.tools.inspect.signatures_view import signatures
    from cfront.tools.inspect.summary_view import summary
else:

    def __getattr__(name):
        """A view's function. Loading them all takes longer than running most."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{name.partition('_')[0]}_view"), name)
