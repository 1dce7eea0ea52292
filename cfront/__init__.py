"""A C compiler front end for BPF."""
