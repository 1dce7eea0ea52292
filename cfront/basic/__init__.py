"""Source files, locations, targets, options and diagnostics."""
