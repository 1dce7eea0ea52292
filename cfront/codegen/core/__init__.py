"""CO-RE: code that stays right when the loader finds another layout in the kernel."""
