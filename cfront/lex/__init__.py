"""Tokens, macros, includes and pragmas."""
