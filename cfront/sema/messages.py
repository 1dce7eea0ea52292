"""Diagnostics about declarations, attributes, pragmas and statements."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error, fatal, note, warning

# Specifiers
CANNOT_COMBINE: Final = error("cannot combine with previous '{0}' declaration specifier")
DUPLICATE_SPECIFIER: Final = warning(
    "duplicate '{0}' declaration specifier", "duplicate-decl-specifier"
)
CANNOT_BE_SIGNED: Final = error("'{0}' cannot be signed or unsigned")
INVALID_WIDTH: Final = error("'{0} {1}' is invalid")
INVALID_COMPLEX: Final = error("'_Complex {0}' is invalid")
IMPLICIT_INT: Final = error(
    "type specifier missing, defaults to 'int'; ISO C99 and later do not support implicit int",
    "implicit-int",
)
IMPLICIT_INT_C89: Final = warning(
    "type specifier missing, defaults to 'int'", "implicit-int", off=True
)
TYPE_REQUIRED: Final = error("a type specifier is required for all declarations")
UNKNOWN_TYPE: Final = error("unknown type name '{0}'{1}")
UNDECLARED_TYPE: Final = error("use of undeclared identifier '{0}'{1}")
MUST_USE_TAG: Final = error("must use '{0}' tag to refer to type '{1}'")
NO_BIT_INT: Final = error("_BitInt is not supported on this target")
BIT_INT_TOO_NARROW: Final = error("{0} _BitInt must have a bit size of at least {1}")
BIT_INT_TOO_WIDE: Final = error("{0} _BitInt of bit sizes greater than {1} not supported")
RESTRICT_NEEDS_POINTER: Final = error("restrict requires a pointer or reference ({0} is invalid)")
RESTRICT_ON_FUNCTION_POINTER: Final = error(
    "pointer to function type {0} may not be 'restrict' qualified"
)
BAD_ATOMIC: Final = error("_Atomic cannot be applied to {0} type {1}")
TYPEOF_BIT_FIELD: Final = error("invalid application of 'typeof' to bit-field")
AUTO_TYPE_MISPLACED: Final = error("'__auto_type' not allowed here")
AUTO_TYPE_NEEDS_INITIALIZER: Final = error(
    "declaration of variable '{0}' with deduced type '__auto_type' requires an initializer"
)
AUTO_TYPE_WITH_BRACES: Final = error("cannot use '__auto_type' with initializer list in C")
AUTO_TYPE_WITH_BIT_FIELD: Final = error("cannot pass bit-field as __auto_type initializer in C")
AUTO_TYPE_MISMATCH: Final = error("variable '{0}' has incompatible initializer of type {1}")
ONLY_ON_FUNCTIONS: Final = error("'{0}' can only appear on functions")
NO_STORAGE_HERE: Final = error("type name does not allow storage class to be specified")
NO_FUNCTION_SPECIFIER_HERE: Final = error(
    "type name does not allow function specifier to be specified"
)

# Declarators
ARRAY_OF_FUNCTIONS: Final = error("'{0}' declared as array of functions of type {1}")
INCOMPLETE_ELEMENT: Final = error("array has incomplete element type {0}")
MISALIGNED_ELEMENT: Final = error(
    "size of array element of type {0} ({1} bytes) isn't a multiple of its alignment ({2} bytes)"
)
NON_INTEGER_LENGTH: Final = error("size of array has non-integer type {0}")
NEGATIVE_LENGTH: Final = error("'{0}' declared as an array with a negative size")
NEGATIVE_LENGTH_UNNAMED: Final = error("array size is negative")
ARRAY_TOO_LARGE: Final = error("array is too large ({0} elements)")
TYPE_TOO_DEEP: Final = fatal("type nesting level exceeded maximum of {0}")
TYPE_TOO_COMPLEX: Final = fatal("type is made of more than the maximum of {0} parts")
FOLDED_LENGTH: Final = warning(
    "variable length array folded to constant array as an extension", "gnu-folding-constant"
)
STAR_OUTSIDE_PROTOTYPE: Final = error("star modifier used outside of function prototype")
BRACKET_WORD_MISPLACED: Final = error("{0} used in array declarator outside of function prototype")
BRACKET_WORD_INSIDE: Final = error("{0} used in non-outermost array type derivation")
RESULT_QUALIFIER: Final = warning(
    "'{0}' type qualifier{1} on return type {2} no effect", "ignored-qualifiers", off=True
)
BAD_RESULT_TYPE: Final = error("function cannot return {0} type {1}")
VOID_NOT_ALONE: Final = error("'void' must be the first and only parameter if specified")
VOID_QUALIFIED: Final = error("'void' as parameter must not have type qualifiers")
VOID_PARAMETER: Final = error("argument may not have 'void' type")
NAMES_OUTSIDE_DEFINITION: Final = error(
    "a parameter list without types is only allowed in a function definition"
)
PARAMETER_STORAGE: Final = error("invalid storage class specifier in function declarator")
PARAMETER_REDEFINED: Final = error("redefinition of parameter '{0}'")

# Declarations
PREVIOUS_DEFINITION: Final = note("previous definition is here")
PREVIOUS_DECLARATION: Final = note("previous declaration is here")
PREVIOUS_IMPLICIT_DECLARATION: Final = note("previous implicit declaration is here")
PREVIOUS_USE: Final = note("previous use is here")
PREVIOUS_ATTRIBUTE: Final = note("previous attribute is here")
DECLARED_HERE: Final = note("{0} declared here")
REDEFINITION: Final = error("redefinition of '{0}'")
REDEFINED_AS_OTHER_KIND: Final = error("redefinition of '{0}' as different kind of symbol")
REDEFINED_WITH_OTHER_TYPE: Final = error("{0} of '{1}' with a different type: {2} vs {3}")
TYPEDEF_REDEFINED: Final = error("typedef redefinition with different types ({0} vs {1})")
CONFLICTING_TYPES: Final = error("conflicting types for '{0}'")
LINKAGE_CHANGED: Final = error("{0} declaration of '{1}' follows {2} declaration")
SHADOWS: Final = warning("declaration shadows a {0}", "shadow", off=True)
SECTION_CONFLICT: Final = error("{0} causes a section type conflict with {1}")
HERE: Final = note("declared here")
CONSTEXPR_INEXACT: Final = error(
    "constexpr initializer evaluates to {0} which is not exactly representable in type {1}"
)
CONSTEXPR_TYPE: Final = error("constexpr initializer for type {0} is of type {1}")
CONFLICTING_ASM_LABEL: Final = error("conflicting asm label")
DECLARES_NOTHING: Final = warning("declaration does not declare anything", "missing-declarations")
TYPEDEF_WITHOUT_NAME: Final = warning("typedef requires a name", "missing-declarations")
IGNORED_ON_TAG: Final = warning("'{0}' ignored on this declaration", "missing-declarations")
FILE_SCOPE_STORAGE: Final = error("illegal storage class on file-scoped variable")
FUNCTION_STORAGE: Final = error("illegal storage class on function")
STATIC_LOCAL_FUNCTION: Final = error(
    "function declared in block scope cannot have 'static' storage class"
)
LOCAL_THREAD_VARIABLE: Final = error("'_Thread_local' variables must have global storage")
NO_THREADS: Final = error("thread-local storage is not supported for the current target")
AUTOMATIC_IN_ADDRESS_SPACE: Final = error("{0} qualified with an address space")
INCOMPLETE_VARIABLE: Final = error("variable has incomplete type {0}")
UNSIZED_ARRAY: Final = error(
    "definition of variable with array type needs an explicit size or an initializer"
)
NEVER_COMPLETED: Final = error("tentative definition has type {0} that is never completed")
ASSUMED_ONE_ELEMENT: Final = warning(
    "tentative array definition assumed to have one element", "tentative-definition-array"
)
VLA_AT_FILE_SCOPE: Final = error("variable length array declaration not allowed at file scope")
VM_AT_FILE_SCOPE: Final = error("variably modified type declaration not allowed at file scope")
VLA_WITH_STORAGE: Final = error("variable length array declaration cannot have {0}")
OBJECT_TOO_LARGE: Final = error("{0} takes {1} bytes, and cfront's limit for an object is {2}")
ILLEGAL_INITIALIZER: Final = error("illegal initializer (only variables can be initialized)")
LOCAL_EXTERN_INITIALIZED: Final = error(
    "declaration of block scope identifier with linkage cannot have an initializer"
)
EXTERN_INITIALIZED: Final = warning("'extern' variable has an initializer", "extern-initializer")
VLA_INITIALIZED: Final = error("variable-sized object may not be initialized")
CONSTEXPR_UNINITIALIZED: Final = error(
    "constexpr variable '{0}' must be initialized by a constant expression"
)
STATIC_ASSERT_NOT_CONSTANT: Final = error(
    "static assertion expression is not an integral constant expression"
)
STATIC_ASSERT_FAILED: Final = error("static assertion failed{0}{1}")

# Functions
TYPEDEF_WITH_BODY: Final = error("function definition declared 'typedef'")
INCOMPLETE_RESULT: Final = error("incomplete result type {0} in function definition")
UNNAMED_PARAMETER: Final = warning(
    "omitting the parameter name in a function definition is a C23 extension", "c23-extensions"
)
STAR_IN_DEFINITION: Final = error("variable length array must be bound in function definition")
NO_SUCH_PARAMETER: Final = error("parameter named '{0}' is missing")
PARAMETER_NOT_DECLARED: Final = error(
    "parameter '{0}' was not declared, defaults to 'int'; "
    "ISO C99 and later do not support implicit int",
    "implicit-int",
)
OLD_STYLE_DEFINITION: Final = warning(
    "a function definition without a prototype is deprecated in all versions of C "
    "and is not supported in C23",
    "deprecated-non-prototype",
)
UNSUPPORTED_OVERLOAD: Final = error(
    "cfront does not support overloading {0} on these parameter types"
)
OVERLOADABLE_CHANGED: Final = error(
    "redeclaration of {0} must {1}have the 'overloadable' attribute"
)
AMBIGUOUS_CALL: Final = error("call to {0} is ambiguous")
NO_MATCHING_FUNCTION: Final = error("no matching function for call to {0}")
CANDIDATE: Final = note("candidate function")
MAIN_STATIC: Final = warning("'main' should not be declared static", "main")
MAIN_INLINE: Final = error("'main' is not allowed to be declared inline")
MAIN_RESULT: Final = warning("return type of 'main' is not 'int'", "main-return-type")
MAIN_RESULT_FIX: Final = note("change return type to 'int'")
MAIN_PARAMETER_COUNT: Final = error("too many parameters ({0}) for 'main': must be 0, 2, or 3")
MAIN_PARAMETER: Final = error("{0} parameter of 'main' ({1}) must be of type '{2}'")
MAIN_ONE_PARAMETER: Final = warning("only one parameter on 'main' declaration", "main")
LIBRARY_REDECLARED: Final = warning(
    "incompatible redeclaration of library function {0}", "incompatible-library-redeclaration"
)
BUILTIN_TYPE: Final = note("{0} is a builtin with type {1}")
BUILTIN_DEFINED: Final = error("definition of builtin function {0}")
MISSING_PROTOTYPE: Final = warning(
    "no previous prototype for function {0}", "missing-prototypes", off=True
)
DECLARE_STATIC: Final = note(
    "declare 'static' if the function is not intended to be used outside of this translation unit"
)
NOT_ASM_IN_NAKED: Final = error("non-ASM statement in naked function is not supported")
ATTRIBUTE_IS_HERE: Final = note("attribute is here")
NEVER_RETURNS_VALUE: Final = warning("non-void function does not return a value", "return-type")
MAY_NOT_RETURN_VALUE: Final = warning(
    "non-void function does not return a value in all control paths", "return-type"
)
NORETURN_ENDS: Final = warning("function declared 'noreturn' should not return", "invalid-noreturn")
NORETURN_RETURNS: Final = warning(
    "function {0} declared 'noreturn' should not return", "invalid-noreturn"
)
UNUSED_VARIABLE: Final = warning("unused variable {0}", "unused-variable", off=True)
UNUSED_CONSTANT: Final = warning("unused variable {0}", "unused-const-variable", off=True)
UNUSED_PARAMETER: Final = warning("unused parameter {0}", "unused-parameter", off=True)
UNUSED_FUNCTION: Final = warning("unused function {0}", "unused-function", off=True)
UNUSED_LABEL: Final = warning("unused label {0}", "unused-label", off=True)
UNUSED_TYPEDEF: Final = warning("unused typedef {0}", "unused-local-typedef", off=True)
PARAMETER_ONLY_SET: Final = warning(
    "parameter {0} set but not used", "unused-but-set-parameter", off=True
)
VARIABLE_ONLY_SET: Final = warning(
    "variable {0} set but not used", "unused-but-set-variable", off=True
)
UNINITIALIZED: Final = warning(
    "variable {0} is uninitialized when used here", "uninitialized", off=True
)
UNINITIALIZED_IN_OWN: Final = warning(
    "variable {0} is uninitialized when used within its own initialization",
    "uninitialized",
    off=True,
)
SOMETIMES_UNINITIALIZED: Final = warning(
    "variable {0} is used uninitialized whenever {1}", "sometimes-uninitialized", off=True
)
UNINITIALIZED_USE: Final = note("uninitialized use occurs here")
REMOVE_CONDITION: Final = note("remove the {0} is always {1}")
VARIABLE_HERE: Final = note("variable {0} is declared here")
INITIALIZE_TO_SILENCE: Final = note("initialize the variable {0} to silence this warning")

# Records and enumerations
WRONG_TAG: Final = error("use of '{0}' with tag type that does not match previous declaration")
NESTED_REDEFINITION: Final = error("nested redefinition of '{0}'")
TAG_IN_PROTOTYPE: Final = warning(
    "declaration of {0} will not be visible outside of this function", "visibility"
)
INCOMPLETE_FIELD: Final = error("field has incomplete type {0}")
FUNCTION_FIELD: Final = error("field '{0}' declared as a function")
VARIABLE_FIELD: Final = error(
    "fields must have a constant size: "
    "'variable length array in structure' extension will never be supported"
)
DUPLICATE_MEMBER: Final = error("duplicate member '{0}'")
ANONYMOUS_MEMBER_CLASH: Final = error("member of anonymous {0} redeclares '{1}'")
FLEXIBLE_NOT_LAST: Final = error(
    "flexible array member '{0}' with type {1} is not at the end of {2}"
)
NEXT_FIELD: Final = note("next field declaration is here")
VARIABLE_SIZED_NOT_LAST: Final = warning(
    "field '{0}' with variable sized type {1} not at the end of a struct or class "
    "is a GNU extension",
    "gnu-variable-sized-type-not-at-end",
)
BIT_FIELD_TYPE: Final = error("{0} has non-integral type {1}")
BIT_FIELD_NEGATIVE: Final = error("{0} has negative width ({1})")
BIT_FIELD_ZERO: Final = error("named bit-field '{0}' has zero width")
BIT_FIELD_TOO_WIDE: Final = error(
    "width of {0} ({1} bits) exceeds the width of its type ({2} bit{3})"
)
RECORD_TOO_LARGE: Final = error(
    "structure {0} is too large, which exceeds maximum allowed size of {1} bytes"
)
ENUMERATOR_REDEFINED: Final = error("redefinition of enumerator '{0}'")
EMPTY_ENUM: Final = error("use of empty enum")
BAD_ENUM_BASE: Final = error("non-integral type {0} is an invalid underlying type")
ENUM_BASE_CHANGED: Final = error("enumeration redeclared with different underlying type")
ENUMERATOR_TOO_LARGE: Final = error(
    "enumerator value is not representable in the underlying type {0}"
)
ENUM_TOO_LARGE: Final = warning(
    "enumeration values exceed range of largest integer", "enum-too-large"
)

# Attributes
UNKNOWN_ATTRIBUTE: Final = warning("unknown attribute '{0}' ignored", "unknown-attributes")
UNKNOWN_ATTRIBUTE_SUGGESTION: Final = warning(
    "unknown attribute '{0}' ignored; did you mean '{1}'?", "unknown-attributes"
)
UNSUPPORTED_ATTRIBUTE: Final = error("cfront does not support the '{0}' attribute")
WRONG_SUBJECT: Final = error("'{0}' attribute only applies to {1}")
WRONG_SUBJECT_IGNORED: Final = warning("'{0}' attribute only applies to {1}", "ignored-attributes")
ATTRIBUTE_IGNORED: Final = warning("'{0}' attribute ignored", "ignored-attributes")
NOT_FOR_DECLARATIONS: Final = error("'{0}' attribute cannot be applied to a declaration")
NOT_FOR_STATEMENTS: Final = error("'{0}' attribute cannot be applied to a statement")
STATEMENT_ATTRIBUTE_IGNORED: Final = warning(
    "attribute is ignored on this statement as it only applies to functions; use "
    "'[[clang::{0}]]' on statements",
    "ignored-attributes",
)
ATTRIBUTE_BEFORE_TAG: Final = warning(
    "attribute '{0}' is ignored, place it after \"{1}\" to apply attribute to type declaration",
    "ignored-attributes",
)
ATTRIBUTE_AFTER_DEFINITION: Final = warning(
    "attribute declaration must precede definition", "ignored-attributes"
)
ARGUMENT_COUNT: Final = error("'{0}' attribute takes {1}")
ARGUMENT_KIND: Final = error("'{0}' attribute requires {1}")
STRING_ARGUMENT: Final = error("expected string literal as argument of '{0}' attribute")
NO_SUCH_POSITION: Final = error("'{0}' attribute parameter {1} is out of bounds")
FORMAT_NOT_STRING: Final = error("format argument not a string type")
ALIGNMENT_NOT_POWER: Final = error("requested alignment is not a power of 2")
ALIGNMENT_TOO_LARGE: Final = error("requested alignment must be {0} bytes or smaller")
ALIGNMENT_TOO_SMALL: Final = error(
    "requested alignment is less than minimum alignment of {0} for type {1}"
)
ALIGNAS_MISPLACED: Final = error("'_Alignas' attribute only applies to variables and fields")
UNKNOWN_MODE: Final = error("unknown machine mode '{0}'")
MODE_MISMATCH: Final = error("type of machine mode does not match type of base type")
UNKNOWN_VISIBILITY: Final = warning(
    "'visibility' attribute argument not supported: '{0}'", "ignored-attributes"
)
VISIBILITY_CHANGED: Final = error("visibility does not match previous declaration")
SECTION_CHANGED: Final = warning("section does not match previous declaration", "section")
INTERNAL_LINKAGE_ON_LOCAL: Final = warning(
    "'internal_linkage' attribute on a non-static local variable is ignored", "ignored-attributes"
)
INTERNAL_LINKAGE_LATE: Final = error(
    "'internal_linkage' attribute does not appear on the first declaration"
)
CLEANUP_NOT_FUNCTION: Final = error("'cleanup' argument is not a function")
CLEANUP_PARAMETER_COUNT: Final = error("'cleanup' function {0} must take 1 parameter")
CLEANUP_PARAMETER_TYPE: Final = error(
    "'cleanup' function {0} parameter has type {1} which is incompatible with type {2}"
)
WEAK_INTERNAL: Final = error("weak declaration cannot have internal linkage")
WEAKREF_EXTERNAL: Final = error("weakref declaration must have internal linkage")
ALIAS_WITH_BODY: Final = error("definition {0} cannot also be an alias")
BAD_ADDRESS_SPACE: Final = error("address space is {0}")
TWO_ADDRESS_SPACES: Final = error("multiple address spaces specified for type")
FUNCTION_ADDRESS_SPACE: Final = error("function type may not be qualified with an address space")
BAD_VECTOR_ELEMENT: Final = error("invalid vector element type {0}")
BAD_VECTOR_SIZE: Final = error("vector size not an integral multiple of component size")

# Pragmas
PACK_VALUE: Final = warning(
    "expected #pragma pack parameter to be '1', '2', '4', '8', or '16'", "ignored-pragmas"
)
PACK_POP_FAILED: Final = warning("#pragma pack(pop, ...) failed: stack empty", "ignored-pragmas")
DIAGNOSTIC_POP_FAILED: Final = warning(
    "pragma diagnostic pop could not pop, no matching push", "unknown-pragmas"
)
VISIBILITY_POP_FAILED: Final = error(
    "#pragma visibility pop with no matching #pragma visibility push"
)
ATTRIBUTE_POP_FAILED: Final = error(
    "'#pragma clang attribute {0}pop' with no matching '#pragma clang attribute {0}push'"
)
ATTRIBUTE_WITHOUT_PUSH: Final = error(
    "'#pragma clang attribute' attribute with no matching '#pragma clang attribute push'"
)
WEAK_NEVER_DECLARED: Final = warning("weak identifier '{0}' never declared", "ignored-pragmas")
NO_TYPE_TO_KEEP: Final = error("--keep-type: no type '{0}' is defined at file scope")
ATTRIBUTE_NEVER_POPPED: Final = error("unterminated '#pragma clang attribute push' at end of file")
ATTRIBUTE_RULE_MISMATCH: Final = error("attribute '{0}' cannot be applied to '{1}'")
BAD_LOOP_COUNT: Final = error("invalid value '{0}'; must be positive")

# Statements
BREAK_MISPLACED: Final = error("'break' statement not in loop or switch statement")
CONTINUE_MISPLACED: Final = error("'continue' statement not in loop statement")
CASE_MISPLACED: Final = error("'{0}' statement not in switch statement")
SWITCH_NEEDS_INTEGER: Final = error("statement requires expression of integer type ({0} invalid)")
DUPLICATE_CASE: Final = error("duplicate case value '{0}'")
DUPLICATE_CASE_SPELLED_APART: Final = error(
    "duplicate case value: '{0}' and '{1}' both equal '{2}'"
)
PREVIOUS_CASE: Final = note("previous case defined here")
TWO_DEFAULTS: Final = error("multiple default labels in one switch")
EMPTY_CASE_RANGE: Final = warning("empty case range specified", "switch")
CASE_NOT_IN_ENUM: Final = warning("case value not in enumerated type {0}", "switch")
CASE_OVERFLOWS: Final = warning(
    "overflow converting case value to switch condition type ({0} to {1})", "switch"
)
SWITCH_ON_BOOLEAN: Final = warning("switch condition has boolean value", "switch-bool")
UNHANDLED_ENUMERATORS: Final = warning("{0} not handled in switch{1}", "switch")
LABEL_REDEFINED: Final = error("redefinition of label '{0}'")
UNDECLARED_LABEL: Final = error("use of undeclared label '{0}'")
LABEL_OUTSIDE_FUNCTION: Final = error(
    "use of address-of-label extension outside of a function body"
)
NO_LABEL_ADDRESSES: Final = error("indirect goto in function with no address-of-label expressions")
BAD_GOTO: Final = error("cannot jump from this goto statement to its label")
BAD_COMPUTED_GOTO: Final = error(
    "cannot jump from this indirect goto statement to one of its possible targets"
)
POSSIBLE_TARGET: Final = note("possible target of indirect goto statement")
BAD_CASE_JUMP: Final = error("cannot jump from switch statement to this case label")
BYPASSES_VLA: Final = note("jump bypasses initialization of variable length array")
BYPASSES_CLEANUP: Final = note(
    "jump bypasses initialization of variable with __attribute__((cleanup))"
)
ENTERS_STATEMENT_EXPRESSION: Final = note("jump enters a statement expression")
STATEMENT_EXPRESSION_AT_FILE_SCOPE: Final = error("statement expression not allowed at file scope")
VOID_RETURNS_VALUE: Final = error("void function {0} should not return a value", "return-mismatch")
RETURN_WITHOUT_VALUE: Final = error(
    "non-void function {0} should return a value", "return-mismatch"
)
RETURNS_STACK_ADDRESS: Final = warning(
    "address of stack memory associated with {0} {1} returned", "return-stack-address"
)
FALLTHROUGH_OUTSIDE_SWITCH: Final = error("fallthrough annotation is outside switch statement")
FALLTHROUGH_NOT_EMPTY: Final = error("'fallthrough' attribute only applies to empty statements")

# Inline assembly
BAD_CONSTRAINT: Final = error("invalid {0} constraint '{1}' in asm")
ASM_NEEDS_LVALUE: Final = error("invalid lvalue in asm output")
X86_CONSTRAINT: Final = error(
    "invalid {0} constraint '{1}' in asm; this header is for x86: include vmlinux.h in place of "
    "the kernel's own headers, or pipe '-target x86_64 -emit-llvm' into 'llc -march=bpf'"
)
ASM_MEMORY_NEEDS_LVALUE: Final = error("invalid lvalue in asm input for constraint '{0}'")
ASM_BIT_FIELD: Final = error("reference to a bit-field in asm {0} with a memory constraint '{1}'")
ASM_BAD_TYPE: Final = error("invalid type {0} in asm input for constraint '{1}'")
DUPLICATE_OPERAND_NAME: Final = error('duplicate use of asm operand name "{0}"')
BAD_ESCAPE: Final = error("invalid % escape in inline assembly string")
BAD_OPERAND_NUMBER: Final = error("invalid operand number in inline asm string")
UNKNOWN_OPERAND_NAME: Final = error("unknown symbolic operand name in inline assembly string")
