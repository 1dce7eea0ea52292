"""Nodes, types with their sugar, attributes and record layout."""
