"""Turns what libbpf and the verifier say of a refused object into a compiler's diagnostics."""
