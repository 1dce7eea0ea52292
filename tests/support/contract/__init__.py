"""Random CO-RE programs, run in the kernel beside clang, with the host's C as the model."""
