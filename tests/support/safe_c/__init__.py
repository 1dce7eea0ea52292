"""Random programs that are safe as written, and their trial in the kernel."""
