"""Warns of what the kernel or a loader will refuse or misread, where one file leaves no doubt."""
