"""Puts the object together: joins what LLVM made of each part, and adds BTF and DWARF."""
