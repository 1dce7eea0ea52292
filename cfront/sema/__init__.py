"""The meaning of C: scopes, declarations, expressions and initialisers."""
