"""Declarations brought in on first use, from the header cache or from BTF."""
