"""What the library shows of a compile: its tree, types and tags, also for pycparser and ctypes."""
