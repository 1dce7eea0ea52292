"""Reading BTF and BTF.ext, and CO-RE matching."""
