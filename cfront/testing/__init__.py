"""The pytest plugin that runs C files with RUN, CHECK and expected-error lines."""
