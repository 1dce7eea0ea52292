"""Builds pycparser's tree from cfront's, in the shape that its own parser gives."""
