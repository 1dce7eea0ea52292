"""Keeps optimised code acceptable to the kernel's verifier. docs/verifier.md states the rules."""
