"""A kernel under QEMU. `agent` and `channel` also run inside it, so they import little."""
