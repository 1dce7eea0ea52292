"""Inline assembly: BPF instructions become data directives, which LLVM then places."""
