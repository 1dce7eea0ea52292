"""Facts about the BPF platform, as tables that name their sources."""
