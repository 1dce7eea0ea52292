"""Loading and running objects, on this machine or in a guest. docs/loading.md is the manual."""
