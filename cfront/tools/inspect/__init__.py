"""What a compiler put into an ELF or BTF file. docs/inspect.md describes each view."""

from cfront.tools.inspect.btf_view import btf_types
from cfront.tools.inspect.core_view import core_relocations
from cfront.tools.inspect.diff_view import diff
from cfront.tools.inspect.notes_view import notes
from cfront.tools.inspect.signatures_view import signatures
from cfront.tools.inspect.summary_view import summary
from cfront.tools.subject import Subject

__all__ = ["Subject", "btf_types", "core_relocations", "diff", "notes", "signatures", "summary"]
