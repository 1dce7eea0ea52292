"""From LLVM IR to objects: llvmlite in a child process, and inline assembly."""
