"""Warnings that are not rules of the language, in one file for each `-W` family."""
