"""One pipeline, for the library and the command line alike."""
