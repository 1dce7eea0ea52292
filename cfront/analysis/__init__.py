"""Reads the finished AST and decides, as plain data, what codegen will emit."""
