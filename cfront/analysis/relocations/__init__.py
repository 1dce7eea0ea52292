"""Every CO-RE decision: what is relocated, the layout of each object, and how it is copied."""
