"""What the rules share with codegen and the back end."""

from __future__ import annotations

from typing import Final

# What LLVM must not do at all, since it cannot be undone in the optimised IR.
LLVM_OPTIONS: Final = (
    # A loop keeps its `<`, from which the verifier learns the counter's bounds.
    "-disable-lftr",
    "-indvars-predicate-loops=false",
    # A function keeps the parameters that its BTF describes.
    "-opt-disable=deadargelim,argpromotion",
)

# The code generator then moves nothing out of a loop, where it would pass the loop's own tests.
NO_HOISTING: Final = "-disable-machine-licm"

# `-mcpu=v4` allows jump tables, but many kernels that take v4 code, such as 6.12, refuse them.
NO_JUMP_TABLES: Final = "-bpf-min-jump-table-entries=1000000"

# The attribute that codegen gives a parameter whose type or tag says that it is a context.
CONTEXT_MARK: Final = '"bpf-context"'

# The attribute by which codegen gives a map the size of its values.
VALUE_SIZE_MARK: Final = '"bpf-value-size"'

# Starts the name of a function that LLVM refuses to call, where a table of addresses cannot work.
TABLE_ERROR: Final = "cfront.address_in_data"

# Stands in a job's log if a rule has raised an exception, or has written IR that LLVM refuses.
RULE_FAULT: Final = "a verifier rule has failed"
