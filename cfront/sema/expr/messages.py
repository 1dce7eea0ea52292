"""Diagnostics about expressions, builtins and initialisers."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error, note, warning

FORWARD_DECLARATION: Final = note("forward declaration of {0}")
UNSUPPORTED_VALUE: Final = error("operations on values of type {0} are not supported")
NOT_YET_COMPLETE: Final = note("definition of {0} is not complete until the closing '}}'")
INCOMPLETE_TYPE: Final = error("incomplete type {0} where a complete type is required")
NOT_CONSTANT_INTEGER: Final = error("expression is not an integer constant expression")
CONSTANT_NOT_INTEGER: Final = error("integer constant expression must have integer type, not {0}")

# Literals and names
FLOAT_TOO_LARGE: Final = warning(
    "magnitude of floating-point constant too large for type {0}; maximum is {1}", "literal-range"
)
FLOAT_SUFFIX: Final = error("floating constants with the suffix '{0}' are not supported")
UNDECLARED: Final = error("use of undeclared identifier '{0}'")
UNDECLARED_SUGGEST: Final = error("use of undeclared identifier '{0}'; did you mean '{1}'?")
UNDECLARED_FUNCTION: Final = error(
    "call to undeclared function '{0}'; ISO C99 and later do not support implicit function "
    "declarations",
    "implicit-function-declaration",
)
UNDECLARED_FUNCTION_C89: Final = warning(
    "implicit declaration of function '{0}'", "implicit-function-declaration", off=True
)
UNDECLARED_LIBRARY_FUNCTION: Final = error(
    "call to undeclared library function '{0}' with type {1}; ISO C99 and later do not support "
    "implicit function declarations",
    "implicit-function-declaration",
)
UNDECLARED_LIBRARY_FUNCTION_C89: Final = warning(
    "implicitly declaring library function '{0}' with type {1}", "implicit-function-declaration"
)
INCLUDE_HEADER: Final = note(
    "include the header <{0}> or explicitly provide a declaration for '{1}'"
)
DID_YOU_MEAN: Final = note("did you mean '{0}'?")
UNKNOWN_BUILTIN: Final = error("use of unknown builtin '{0}'", "implicit-function-declaration")
BUILTIN_NOT_CALLED: Final = error("builtin functions must be directly called")
OVERLOAD_NOT_CALLED: Final = error(
    "cfront supports the overloaded function {0} only in a direct call"
)
EXPECTED_EXPRESSION: Final = error("expected expression")
EXPECTED_TYPE: Final = error("expected a type")
FUNCTION_NAME_OUTSIDE: Final = warning(
    "predefined identifier is only valid inside function", "predefined-identifier-outside-function"
)
DEPRECATED: Final = warning("{0} is deprecated{1}", "deprecated-declarations")
UNAVAILABLE: Final = error("{0} is unavailable{1}")
MARKED_HERE: Final = note("{0} has been explicitly marked {1} here")
GENERIC_NO_MATCH: Final = error(
    "controlling expression type {0} not compatible with any generic association type"
)
GENERIC_MANY_MATCHES: Final = error(
    "controlling expression type {0} compatible with {1} generic association types"
)
GENERIC_DUPLICATE: Final = error(
    "type {0} in generic association compatible with previously specified type {1}"
)
GENERIC_TYPE_HERE: Final = note("compatible type {0} specified here")
GENERIC_VARIABLE: Final = error("type {0} in generic association is a variably modified type")
LITERAL_VARIABLE_SIZE: Final = error("compound literal cannot be of variable-length array type")

# Conversions. `{0}` is a phrase such as "passing 'int' to parameter of type 'char *'".
INCOMPATIBLE: Final = error("{0}{1}")
INTEGER_TO_POINTER: Final = error(
    "incompatible integer to pointer conversion {0}{1}", "int-conversion"
)
POINTER_TO_INTEGER: Final = error(
    "incompatible pointer to integer conversion {0}{1}", "int-conversion"
)
INCOMPATIBLE_POINTERS: Final = error(
    "incompatible pointer types {0}{1}", "incompatible-pointer-types"
)
INCOMPATIBLE_FUNCTION_POINTERS: Final = error(
    "incompatible function pointer types {0}{1}", "incompatible-function-pointer-types"
)
DISCARDS_QUALIFIERS: Final = warning(
    "{0} discards qualifiers", "incompatible-pointer-types-discards-qualifiers"
)
DISCARDS_NESTED_QUALIFIERS: Final = warning(
    "{0} discards qualifiers in nested pointer types",
    "incompatible-pointer-types-discards-qualifiers",
)
POINTER_SIGN: Final = warning(
    "{0} converts between pointers to integer types with different sign", "pointer-sign"
)
POINTER_SIGN_OF_CHAR: Final = warning(
    "{0} converts between pointers to integer types where one is of the unique plain 'char' type "
    "and the other is not",
    "pointer-sign",
)
CHANGES_ADDRESS_SPACE: Final = error("{0} changes address space of pointer")
CHANGES_NESTED_ADDRESS_SPACE: Final = error("{0} changes address space of nested pointer")
PARAMETER_HERE: Final = note("passing argument to parameter {0}here")
SCALAR_REQUIRED: Final = error("statement requires expression of scalar type ({0} invalid)")

# Casts
CAST_TO_NON_SCALAR: Final = error("used type {0} where arithmetic or pointer type is required")
CAST_FROM_NON_SCALAR: Final = error(
    "operand of type {0} where arithmetic or pointer type is required"
)
CAST_TO_INCOMPLETE: Final = error("cast to incomplete type {0}")
BIT_CAST_OPERANDS: Final = error("'__builtin_bit_cast' takes a type and one expression")
UNSUPPORTED_BIT_CAST: Final = error("'__builtin_bit_cast' to or from {0} is not supported")
BIT_CAST_SIZE: Final = error(
    "size of '__builtin_bit_cast' source type {0} does not match destination type {1} "
    "({2} vs {3} bytes)"
)
CAST_TO_UNION: Final = error("cast to union type from type {0} not present in union")
CAST_POINTER_TO_FLOAT: Final = error("pointer cannot be cast to type {0}")
CAST_FLOAT_TO_POINTER: Final = error("operand of type {0} cannot be cast to a pointer type")
_FROM_SMALLER: Final = "cast to {0} from smaller integer type {1}"
_TO_SMALLER: Final = "cast to smaller integer type {0} from {1}"
CAST_INT_TO_POINTER: Final = warning(_FROM_SMALLER, "int-to-pointer-cast")
CAST_INT_TO_VOID_POINTER: Final = warning(_FROM_SMALLER, "int-to-void-pointer-cast")
CAST_POINTER_TO_INT: Final = warning(_TO_SMALLER, "pointer-to-int-cast")
CAST_VOID_POINTER_TO_INT: Final = warning(_TO_SMALLER, "void-pointer-to-int-cast")

# Operators
INVALID_OPERAND: Final = error("invalid argument type {0} to unary expression")
INVALID_OPERANDS: Final = error("invalid operands to binary expression ({0} and {1})")
UNSUPPORTED_OPERATOR: Final = error("the operator '{0}' is not supported")
DIFFERENT_ADDRESS_SPACES: Final = error(
    "arithmetic operation with operands of type  ({0} and {1}) which are pointers to "
    "non-overlapping address spaces"
)
NOT_A_POINTER: Final = error("indirection requires pointer operand ({0} invalid)")
ADDRESS_OF_RVALUE: Final = error("cannot take the address of an rvalue of type {0}")
ADDRESS_OF: Final = error("address of {0} requested")
CANNOT_INCREMENT: Final = error("cannot {0} value of type {1}")
INCOMPLETE_ARITHMETIC: Final = error("arithmetic on a pointer to an incomplete type {0}")
POINTERS_NOT_COMPATIBLE: Final = error("{0} and {1} are not pointers to compatible types")
DISTINCT_POINTERS: Final = warning(
    "comparison of distinct pointer types ({0} and {1})", "compare-distinct-pointer-types"
)
POINTER_AND_INTEGER: Final = warning(
    "{0}comparison between pointer and integer ({1} and {2})", "pointer-integer-compare"
)
ARMS_INCOMPATIBLE: Final = error("incompatible operand types ({0} and {1})")
ARMS_POINTER_MISMATCH: Final = warning(
    "pointer type mismatch ({0} and {1})", "pointer-type-mismatch"
)
ARMS_POINTER_AND_INTEGER: Final = warning(
    "pointer/integer type mismatch in conditional expression ({0} and {1})",
    "conditional-type-mismatch",
)
ARMS_ADDRESS_SPACES: Final = error(
    "conditional operator with the second and third operands of type  ({0} and {1}) which are "
    "pointers to non-overlapping address spaces"
)

# Assignment
NOT_ASSIGNABLE: Final = error("expression is not assignable")
CAST_NOT_ASSIGNABLE: Final = error("assignment to cast is illegal, lvalue casts are not supported")
ARRAY_NOT_ASSIGNABLE: Final = error("array type {0} is not assignable")
FUNCTION_NOT_ASSIGNABLE: Final = error("non-object type {0} is not assignable")
INCOMPLETE_NOT_ASSIGNABLE: Final = error("incomplete type {0} is not assignable")
READ_ONLY: Final = error("read-only variable is not assignable")
ASSIGN_TO_CONST: Final = error("cannot assign to {0} {1} with const-qualified type {2}")
ASSIGN_TO_CONST_RESULT: Final = error(
    "cannot assign to return value because function {0} returns a const value"
)
CONST_RESULT_HERE: Final = note("function {0} which returns const-qualified type {1} declared here")
ASSIGN_OVER_CONST_MEMBER: Final = error(
    "cannot assign to {0} with {1}const-qualified data member {2}"
)
DECLARED_CONST_HERE: Final = note("{0} {1} declared const here")

# Members, elements and sizes
NOT_A_RECORD: Final = error("member reference base type {0} is not a structure or union")
ARROW_NEEDS_POINTER: Final = error("member reference type {0} is not a pointer{1}")
DOT_ON_POINTER: Final = error("member reference type {0} is a pointer; did you mean to use '->'?")
INCOMPLETE_DEFINITION: Final = error("incomplete definition of type {0}")
NO_MEMBER: Final = error("no member named '{0}' in {1}{2}")
NOT_SUBSCRIPTABLE: Final = error("subscripted value is not an array, pointer, or vector")
SUBSCRIPT_NOT_INTEGER: Final = error("array subscript is not an integer")
SUBSCRIPT_OF_FUNCTION: Final = error("subscript of pointer to function type {0}")
SUBSCRIPT_OF_INCOMPLETE: Final = error("subscript of pointer to incomplete type {0}")
QUERY_OF_INCOMPLETE: Final = error("invalid application of '{1}' to an incomplete type {0}")
COUNT_OF_NON_ARRAY: Final = error("'_Countof' requires an argument of array type; {0} invalid")
QUERY_OF_BIT_FIELD: Final = error("invalid application of '{0}' to bit-field")
SIZEOF_ARRAY_PARAMETER: Final = warning(
    "sizeof on array function parameter will return size of {0} instead of {1}",
    "sizeof-array-argument",
)
OFFSETOF_NOT_RECORD: Final = error("offsetof requires struct, union, or class type, {0} invalid")
OFFSETOF_NOT_ARRAY: Final = error("offsetof requires array type, {0} invalid")
OFFSETOF_INCOMPLETE: Final = error("offsetof of incomplete type {0}")
OFFSETOF_BIT_FIELD: Final = error("cannot compute offset of bit-field '{0}'")
BIT_FIELD_HERE: Final = note("bit-field is declared here")

# Calls
NOT_CALLABLE: Final = error("called object type {0} is not a function or function pointer")
ARGUMENT_COUNT: Final = error("too {0} arguments to function call, expected {1}, have {2}")
MISSING_ONLY_ARGUMENT: Final = error(
    "too few arguments to function call, single argument {0} was not specified"
)
MISSING_FIRST_ARGUMENT: Final = error(
    "too few arguments to function call, at least argument {0} must be specified"
)
BEYOND_ONLY_ARGUMENT: Final = error(
    "too many arguments to function call, expected single argument {0}, have {1} arguments"
)
INCOMPLETE_ARGUMENT: Final = error("argument type {0} is incomplete")
INCOMPLETE_RESULT: Final = error("calling {1} with incomplete return type {0}")
OLD_STYLE_ARGUMENT_COUNT: Final = warning(
    "too {0} arguments in call to {1}", "deprecated-non-prototype"
)
CALL_WITHOUT_PROTOTYPE: Final = warning(
    "passing arguments to {0} without a prototype is deprecated in all versions of C and is not "
    "supported in C23",
    "deprecated-non-prototype",
)

# Builtins
ARGUMENT_NOT_CONSTANT: Final = error("argument to '{0}' must be a constant integer")
ARGUMENT_OUT_OF_RANGE: Final = error("argument value {0} is outside the valid range [0, {1}]")
ALIGNMENT_NOT_INTEGER: Final = error("used type {0} where integer is required")
CHOICE_NOT_CONSTANT: Final = error("'__builtin_choose_expr' requires a constant expression")
NOT_FLOATING: Final = error(
    "floating point classification requires argument of floating point type (passed in {0})"
)
NOT_FLOATING_PAIR: Final = error(
    "ordered compare requires two args of floating point type ({0} and {1})"
)
INTEGER_OPERAND: Final = error("1st argument must be a scalar {0} type (was {1})")
OPERANDS_DIFFER: Final = error("arguments are of different types ({0} vs {1})")
BIT_COUNT_FALLBACK: Final = error("2nd argument must be a scalar 'int' type (was {0})")
OVERFLOW_OPERAND: Final = error(
    "operand argument to overflow builtin must be an integer type ({0} invalid)"
)
OVERFLOW_RESULT: Final = error(
    "result argument to overflow builtin must be a pointer to a non-const integer type "
    "({0} invalid)"
)
VA_START_OUTSIDE: Final = error("'va_start' cannot be used outside a function")
VA_START_FIXED: Final = error("'va_start' used in function with fixed args")
NOT_A_VA_LIST: Final = error("first argument to 'va_arg' is of type {0} and not 'va_list'")
VA_ARG_INCOMPLETE: Final = error("second argument to 'va_arg' is of incomplete type {0}")
SYNC_ADDRESS: Final = error("address argument to atomic builtin {0} ({1} invalid)")
ATOMIC_ADDRESS: Final = error("address argument to atomic operation must be {0} ({1} invalid)")
ATOMIC_ORDER: Final = warning(
    "{0}memory order argument to atomic operation is invalid", "atomic-memory-ordering"
)
NOT_A_FIELD_ACCESS: Final = error("{0} argument 1 not a field access")
RELOCATION_OPERAND: Final = error("{0} argument 1 invalid")
RELOCATION_KIND_NOT_CONSTANT: Final = error("{0} argument 2 not a constant")

# Initialisers
NOT_CONSTANT_ELEMENT: Final = error("initializer element is not a compile-time constant")
INEXACT_LONG_DOUBLE: Final = error(
    "initializer element is not a compile-time constant that is supported: 'long double' "
    "arithmetic is folded only where 'double' holds every value exactly"
)
ARRAY_NEEDS_LIST: Final = error("array initializer must be an initializer list{0}")
STRING_KIND: Final = error("initializing {0} array with {1} string literal")
STRING_TOO_LONG: Final = warning(
    "initializer-string for char array is too long", "excess-initializers"
)
STRING_UNTERMINATED: Final = warning(
    "initializer-string for character array is too long, array size is {0} but initializer has "
    "size {1} (including the null terminating character); did you mean to use the 'nonstring' "
    "attribute?",
    "unterminated-string-initialization",
    off=True,
)
EXCESS_ELEMENTS: Final = warning("excess elements in {0} initializer", "excess-initializers")
BRACES_AROUND_SCALAR: Final = warning("braces around scalar initializer", "braced-scalar-init")
MANY_BRACES: Final = warning(
    "too many braces around scalar initializer", "many-braces-around-scalar-init"
)
MISSING_BRACES: Final = warning(
    "suggest braces around initialization of subobject", "missing-braces", off=True
)
MISSING_FIELD: Final = warning(
    "missing field {0} initializer", "missing-field-initializers", off=True
)
OVERRIDES: Final = warning(
    "initializer overrides prior initialization of this subobject", "initializer-overrides"
)
PREVIOUS_INITIALIZER: Final = note("previous initialization is here")
EMPTY_NEEDS_BRACES: Final = error(
    "initializer for aggregate with no elements requires explicit braces"
)
FLEXIBLE_INITIALIZED: Final = error("initialization of flexible array member is not allowed")
FLEXIBLE_HERE: Final = note("initialized flexible array member {0} is here")
DESIGNATOR_FOR_SCALAR: Final = error(
    "initialization of non-aggregate type {0} with a designated initializer list"
)
FIELD_OF_NON_RECORD: Final = error(
    "field designator cannot initialize a non-struct, non-union type {0}"
)
INDEX_OF_NON_ARRAY: Final = error("array designator cannot initialize non-array type {0}")
UNKNOWN_FIELD: Final = error("field designator '{0}' does not refer to any field in type {1}{2}")
INDEX_NEGATIVE: Final = error("array designator value '{0}' is negative")
INDEX_TOO_LARGE: Final = error("array designator index ({0}) exceeds array bounds ({1})")
RANGE_EMPTY: Final = error("array designator range [{0}, {1}] is empty")
RANGE_TOO_LARGE: Final = error("designator ranges initialize more than the limit of {0} elements")
RANGE_SIDE_EFFECTS: Final = error(
    "a designator range with an initializer that has side effects is not supported"
)
AMENDMENT_TOO_DEEP: Final = error(
    "overriding part of this member of a value that is already initialized is not supported"
)

# Suspicious code
UNUSED_VALUE: Final = warning("expression result unused", "unused-value")
UNUSED_VOID_POINTER: Final = warning(
    "expression result unused; should this cast be to 'void'?", "unused-value"
)
UNUSED_COMMA_OPERAND: Final = warning(
    "left operand of comma operator has no effect", "unused-value"
)
UNUSED_PURE_CALL: Final = warning(
    "ignoring return value of function declared with {0} attribute", "unused-value"
)
UNUSED_RESULT: Final = warning(
    "ignoring return value of function declared with '{0}' attribute{1}", "unused-result"
)
UNUSED_COMPARISON: Final = warning("{0} comparison result unused", "unused-comparison")
USE_ASSIGNMENT: Final = note("use '=' to turn this equality comparison into an assignment")
USE_OR_ASSIGNMENT: Final = note("use '|=' to turn this inequality comparison into an or-assignment")
ASSIGNMENT_AS_CONDITION: Final = warning(
    "using the result of an assignment as a condition without parentheses", "parentheses"
)
PARENTHESIZE: Final = note("place parentheses around the {0} to silence this warning")
PARENTHESIZE_FIRST: Final = note("place parentheses around the {0} expression to evaluate it first")
USE_EQUALITY: Final = note("use '==' to turn this assignment into an equality comparison")
USE_INEQUALITY: Final = note(
    "use '!=' to turn this compound assignment into an inequality comparison"
)
EXTRA_PARENTHESES: Final = warning(
    "equality comparison with extraneous parentheses", "parentheses-equality"
)
REMOVE_PARENTHESES: Final = note(
    "remove extraneous parentheses around the comparison to silence this warning"
)
COMPARISON_IN_BITWISE: Final = warning(
    "{0} has lower precedence than {1}; {1} will be evaluated first", "parentheses"
)
CHAINED_COMPARISON: Final = error(
    "chained comparison 'X {0} Y {1} Z' does not behave the same as a mathematical expression",
    "parentheses",
)
AND_WITHIN_OR: Final = warning("'&&' within '||'", "logical-op-parentheses", off=True)
BITWISE_WITHIN: Final = warning("'{0}' within '{1}'", "bitwise-op-parentheses", off=True)
_EVALUATED_FIRST: Final = (
    "operator '{0}' has lower precedence than '{1}'; '{1}' will be evaluated first"
)
SUM_IN_SHIFT: Final = warning(_EVALUATED_FIRST, "shift-op-parentheses")
ARITHMETIC_IN_CONDITION: Final = warning(_EVALUATED_FIRST, "parentheses")
NOT_ON_LEFT: Final = warning(
    "logical not is only applied to the left hand side of this {0}", "logical-not-parentheses"
)
NOT_ON_LEFT_FIX: Final = note("add parentheses after the '!' to evaluate the {0} first")
NOT_ON_LEFT_SILENCE: Final = note(
    "add parentheses around left hand side expression to silence this warning"
)
SELF_ASSIGNMENT: Final = warning(
    "explicitly assigning value of variable of type {0} to itself", "self-assign", off=True
)
SELF_COMPARISON: Final = warning("self-comparison always evaluates to {0}", "tautological-compare")
STRING_COMPARISON: Final = warning(
    "result of comparison against a string literal is unspecified (use an explicit string "
    "comparison function instead)",
    "string-compare",
)
SIGN_COMPARE: Final = warning(
    "comparison of integers of different signs: {0} and {1}", "sign-compare", off=True
)
OUT_OF_RANGE_COMPARE: Final = warning(
    "result of comparison of constant {0} with expression of type {1} is always {2}",
    "tautological-constant-out-of-range-compare",
)
ALWAYS_TRUE: Final = warning(
    "address of {0}'{1}' will always evaluate to 'true'", "pointer-bool-conversion"
)
NEVER_NULL: Final = warning(
    "comparison of {0} '{1}' {2}equal to a null pointer is always {3}",
    "tautological-pointer-compare",
)
PREFIX_WITH_ADDRESS: Final = note("prefix with the address-of operator to silence this warning")
DIVISION_BY_ZERO: Final = warning("{0} by zero is undefined", "division-by-zero")
SHIFT_NEGATIVE_COUNT: Final = warning("shift count is negative", "shift-count-negative")
SHIFT_LARGE_COUNT: Final = warning("shift count >= width of type", "shift-count-overflow")
SHIFT_NEGATIVE_VALUE: Final = warning(
    "shifting a negative signed value is undefined", "shift-negative-value"
)
SHIFT_OVERFLOW: Final = warning(
    "signed shift result (0x{0:X}) requires {1} bits to represent, but {2} only has {3} bits",
    "shift-overflow",
)
INTEGER_OVERFLOW: Final = warning(
    "overflow in expression; result is {0} with type {1}", "integer-overflow"
)
_CHANGES_VALUE: Final = "implicit conversion from {0} to {1} changes value from {2} to {3}"
CONSTANT_CONVERSION: Final = warning(_CHANGES_VALUE, "constant-conversion")
LITERAL_CONVERSION: Final = warning(_CHANGES_VALUE, "literal-conversion")
BIT_FIELD_TRUNCATION: Final = warning(
    "implicit truncation from {0} to bit-field changes value from {1} to {2}",
    "bitfield-constant-conversion",
)
SINGLE_BIT_TRUNCATION: Final = warning(
    "implicit truncation from {0} to a one-bit wide bit-field changes value from {1} to {2}",
    "single-bit-bitfield-constant-conversion",
)
INDEX_PAST_END: Final = warning(
    "array index {0} is past the end of the array (that has type {1})", "array-bounds"
)
INDEX_BEFORE_START: Final = warning(
    "array index {0} is before the beginning of the array", "array-bounds"
)
ALWAYS_OVERFLOWS: Final = warning(
    "'{0}' will always overflow; destination buffer has size {1}, but size argument is {2}",
    "fortify-source",
)
ARRAY_HERE: Final = note("array {0} declared here")
PACKED_MEMBER_ADDRESS: Final = warning(
    "taking address of packed member {0} of class or structure '{1}' may result in an unaligned "
    "pointer value",
    "address-of-packed-member",
)
UNSEQUENCED_CHANGES: Final = warning("multiple unsequenced modifications to {0}", "unsequenced")
UNSEQUENCED_ACCESS: Final = warning("unsequenced modification and access to {0}", "unsequenced")
BITWISE_COMPARISON: Final = warning(
    "bitwise comparison always evaluates to {0}", "tautological-bitwise-compare", off=True
)
OVERLAPPING_COMPARISONS: Final = warning(
    "{0}overlapping comparisons always evaluate to {1}", "tautological-overlap-compare", off=True
)
ENUMERATOR_AS_TRUTH: Final = warning(
    "converting the enum constant to a boolean", "int-in-bool-context", off=True
)
SHIFT_AS_TRUTH: Final = warning(
    "converting the result of '<<' to a boolean; did you mean to compare with '0'?",
    "int-in-bool-context",
    off=True,
)
CONSTANT_LOGICAL_OPERAND: Final = warning(
    "use of logical '{0}' with constant operand", "constant-logical-operand"
)
USE_BITWISE: Final = note("use '{0}' for a bitwise operation")
REMOVE_CONSTANT: Final = note("remove constant to silence this warning")
COMPLEMENT_OF_BOOLEAN: Final = warning(
    "bitwise negation of a boolean expression; did you mean logical negation?",
    "bool-operation",
    off=True,
)
STRING_PLUS_INTEGER: Final = warning(
    "adding {0} to a string does not append to the string", "string-plus-int"
)
USE_INDEXING: Final = note("use array indexing to silence this warning")
CHAR_SUBSCRIPT: Final = warning("array subscript is of type 'char'", "char-subscripts", off=True)
ZERO_AS_NULL: Final = warning(
    "expression which evaluates to zero treated as a null pointer constant of type {0}",
    "non-literal-null-conversion",
)
NUL_COMPARED_TO_POINTER: Final = warning(
    "comparing a pointer to a null character constant; did you mean to compare to NULL?",
    "pointer-compare",
)
ENUMS_COMPARED: Final = warning(
    "comparison of different enumeration types ({0} and {1})", "enum-compare"
)
ENUM_CONVERTED: Final = warning(
    "implicit conversion from enumeration type {0} to different enumeration type {1}",
    "implicit-enum-enum-cast",
)
SIZE_OF_POINTER_DIVIDED: Final = warning(
    "'sizeof {0}' will return the size of the pointer, not the array itself", "sizeof-pointer-div"
)
WRONG_ELEMENT_SIZE: Final = warning(
    "expression does not compute the number of elements in this array; element type is {0}, "
    "not {1}",
    "sizeof-array-div",
)
NULL_DEREFERENCE: Final = warning(
    "indirection of non-volatile null pointer will be deleted, not trap", "null-dereference"
)
USE_TRAP: Final = note("consider using __builtin_trap() or qualifying pointer with 'volatile'")
POINTER_HERE: Final = note("pointer {0} declared here")
SIZE_OF_POINTER_ACCESS: Final = warning(
    "'{0}' call operates on objects of type {1} while the size is based on a different type {2}",
    "sizeof-pointer-memaccess",
)
GIVE_LENGTH: Final = note("did you mean to provide an explicit length?")
MEASURE_OBJECT: Final = note(
    "did you mean to {0} the argument to 'sizeof' (and multiply it by the number of elements)?"
)
MEMSET_TRANSPOSED: Final = warning(
    "'size' argument to memset is '0'; did you mean to transpose the last two arguments?",
    "memset-transposed-args",
)
PARENTHESIZE_THIRD: Final = note("parenthesize the third argument to silence")
NULL_ARGUMENT: Final = warning(
    "null passed to a callee that requires a non-null argument", "nonnull"
)
FORMAT_TYPE: Final = warning("format specifies type {0} but the argument has type {1}", "format")
FORMAT_TOO_FEW: Final = warning(
    "more '%' conversions than data arguments", "format-insufficient-args"
)
FORMAT_TOO_MANY: Final = warning("data argument not used by format string", "format-extra-args")

# cfront's own
TAGGED_DEREFERENCE: Final = warning(
    "direct dereference of a pointer tagged '{0}'; {1}", "btf-type-tag", own=True
)
TAG_CONVERSION: Final = warning(
    "{0} {1} the type tag '{2}'", "btf-type-tag-conversion", off=True, own=True
)
FROZEN_LAYOUT: Final = warning(
    "{0} is fixed at {1} by the local definition and is not relocated; use {2}",
    "core-portability",
    off=True,
    own=True,
)
