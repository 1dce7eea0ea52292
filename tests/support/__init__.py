"""Helpers shared by the tests and by bench/."""
