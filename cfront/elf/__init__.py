"""ELF sections, notes and DWARF type signatures."""
