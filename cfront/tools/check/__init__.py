"""`cfront check`: whether a BPF object will load on given kernels. The call is in `run`."""
