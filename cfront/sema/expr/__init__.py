"""Sema for expressions, builtins, initialisers and constants."""
