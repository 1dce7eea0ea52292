"""The back end's diagnostics, apart from those about one line of assembly."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error, note, warning

UNKNOWN_OPTION: Final = error("unknown argument '-mllvm {0}'")
UNKNOWN_OPTION_SUGGEST: Final = error("unknown argument '-mllvm {0}'; did you mean '-mllvm -{1}'?")
BAD_OPTION_VALUE: Final = error("invalid value for '-mllvm -{0}'")

STACK_LIMIT: Final = error("function '{0}' needs {1} bytes of stack, but the limit is {2}{3}")
STACK_VARIABLE: Final = note("'{0}' is declared here")
STACK_ADVICE: Final = note("keep large values in a per-CPU array map or a global variable")
STACK_NAMES_NEED_DEBUG_INFO: Final = note("compile with -g to see which variables take the space")

NAME_CLASH: Final = error("'{0}' names both a section and a function or variable; rename one")
STATIC_ADDRESS: Final = error("the initializer of '{0}' has an address that BPF cannot relocate")
ASM_ERROR: Final = error("{0}")
ASM_WARNING: Final = warning("{0}", "inline-asm")
IN_FUNCTION: Final = note("while compiling function '{0}'")

# From here on, {0} is the function, {1} the callee, and {2} and {3} a name and a text from LLVM.
TOO_MANY_PARAMETERS: Final = error(
    "function '{0}' has too many parameters: BPF passes at most 5 arguments, of 8 bytes each"
)
TOO_MANY_ARGUMENTS: Final = error(
    "too many arguments in call to {1}: BPF passes at most 5 arguments, of 8 bytes each"
)
RECORD_ARGUMENT: Final = error(
    "call to {1} passes a struct or union of more than 16 bytes by value, "
    "which BPF cannot do; pass a pointer"
)
LARGE_RETURN: Final = error(
    "function '{0}' returns a struct, a union or more than 8 bytes, but BPF returns only "
    "a scalar of at most 8 bytes; return it through a pointer, or make the function always_inline"
)
LARGE_RESULT: Final = error(
    "this call or operation gives more than 8 bytes, but BPF returns at most 8"
)
VARIADIC: Final = error("function '{0}' is variadic, which BPF does not support")

ATOMIC_RESULT: Final = error("using the result of an atomic addition needs -mcpu=v3 or later")
ATOMIC_NEEDS_V3: Final = error(
    "this atomic operation needs -mcpu=v3 or later, and an operand of 32 or 64 bits"
)
ATOMIC_NEEDS_V4: Final = error("atomic loads and stores need -mcpu=v4")
ATOMIC_WIDTH: Final = error("BPF has this atomic operation only for operands of 32 or 64 bits")
ATOMIC_ORDER: Final = error(
    "BPF has no sequentially consistent atomic load or store; use acquire or release ordering, "
    "which needs -mcpu=v4"
)
ATOMIC_FENCE: Final = error("BPF has no fence instruction; an atomic read-modify-write acts as one")
ATOMIC_OPERATION: Final = error("BPF has no instruction for this atomic operation")

FLOATING_POINT: Final = error(
    "BPF has no floating-point instructions; only expressions that fold to constants compile"
)
WIDE_ARITHMETIC: Final = error(
    "BPF has no instruction for this 128-bit operation or 64-bit multiplication with overflow check"
)
SIGNED_DIVISION: Final = error("this signed division needs -mcpu=v4")
MEMORY_FUNCTION: Final = error(
    "BPF has no '{2}' to call, and the size here is too large or not a constant; use a loop"
)
LIBRARY_CALL: Final = error("this code needs the library function '{2}', which BPF does not have")
DYNAMIC_STACK: Final = error(
    "BPF has no stack allocation of variable size; give the array a constant size"
)
FRAME_ACCESS: Final = error("BPF gives no access to return addresses or the stack pointer")
LONG_JUMP: Final = error(
    "a jump is longer than 32767 instructions; use -mcpu=v4, or split the largest function, '{0}'"
)
COMPUTED_GOTO: Final = error("a computed goto needs -mcpu=v4")
LABEL_ADDRESS: Final = error("the address of a label serves only a computed goto, with -mcpu=v4")
VARIABLE_ARGUMENTS: Final = error("BPF has no variable argument lists")
NAMED_REGISTER: Final = error("BPF has no global register variables")
ADDRESS_IN_DATA: Final = error(
    "this pointer is read from '{3}', and no loader fills in an address in data; index the table "
    "by its name and make it const, or keep an index in it"
)
FORBIDDEN_CALL: Final = error("call to '{2}' declared with 'error' attribute: {3}")

ASM_CONSTRAINT: Final = error("{3}")
ASM_MODIFIER: Final = error("invalid operand in inline asm")
ASM_DATA: Final = error(
    "cannot assemble this: only '.long' and '.quad' can hold a symbol or refer to a later label"
)
DISCOURAGED_CALL: Final = warning(
    "call to '{2}' declared with 'warning' attribute: {3}", "attribute-warning"
)
PASS_FAILED: Final = warning("{3}", "pass-failed")
STATIC_OFFSET: Final = warning(
    "the verifier may reject a non-constant offset into a preserve_static_offset type",
    "backend-plugin",
)
