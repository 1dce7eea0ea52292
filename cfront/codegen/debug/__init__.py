"""Debug metadata, from which LLVM makes BTF, line records and DWARF."""
