"""The command line: clang's flags, subcommands and output files."""
