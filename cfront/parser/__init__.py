"""Recursive descent with recovery: recognises, then calls Sema."""
