"""What is built on the compiler: verify, explain, check, inspect and the library's views."""
