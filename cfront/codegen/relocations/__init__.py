"""Emits the relocations, checks and copies that `analysis.relocations` has planned."""
