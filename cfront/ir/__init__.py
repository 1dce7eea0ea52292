"""A small LLVM IR and metadata writer that knows no C."""
