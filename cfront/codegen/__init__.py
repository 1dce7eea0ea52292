"""From the typed AST to LLVM IR with debug metadata and access records."""
