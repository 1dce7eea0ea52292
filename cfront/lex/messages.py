"""The preprocessor's diagnostics."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error, fatal, note, warning

# Files and characters
UNSUPPORTED_BOM: Final = fatal(
    "{0} byte order mark detected in '{1}', but encoding is not supported"
)
NOT_TEXT: Final = fatal("'{0}' is a binary or UTF-16 file, not C source in UTF-8")
FILE_TOO_LARGE: Final = fatal("'{0}' is larger than the limit of {1} MiB")
UNTERMINATED_COMMENT: Final = error("unterminated /* comment")
NESTED_COMMENT: Final = warning("'/*' within block comment", "comment", off=True)
MULTI_LINE_COMMENT: Final = warning("multi-line // comment", "comment", off=True)
UNTERMINATED_LITERAL: Final = warning("missing terminating {0} character", "invalid-pp-token")
EMPTY_CHARACTER: Final = warning("empty character constant", "invalid-pp-token")
INVALID_UTF8: Final = error("source file is not valid UTF-8")
UNEXPECTED_CHARACTER: Final = error("unexpected character <U+{0:04X}>")
NOT_IN_IDENTIFIER: Final = error("character <U+{0:04X}> not allowed in an identifier")
UNICODE_SPACE: Final = warning("treating Unicode character as whitespace", "unicode-whitespace")

# Numbers
INVALID_DIGIT: Final = error("invalid digit '{0}' in {1} constant")
INVALID_SUFFIX: Final = error("invalid suffix '{0}' on {1} constant")
NO_EXPONENT_DIGITS: Final = error("exponent has no digits")
HEX_FLOAT_NEEDS_EXPONENT: Final = error("hexadecimal floating constant requires an exponent")
HEX_FLOAT_NEEDS_DIGITS: Final = error("hexadecimal floating constant requires a significand")

# Characters and strings
UNKNOWN_ESCAPE: Final = warning("unknown escape sequence '\\{0}'", "unknown-escape-sequence")
ESCAPE_WITHOUT_DIGITS: Final = error("\\{0} used with no following hex digits")
ESCAPE_OUT_OF_RANGE: Final = error("{0} escape sequence out of range")
INCOMPLETE_UCN: Final = error("incomplete universal character name")
INVALID_UCN: Final = error("invalid universal character")
MULTI_CHARACTER: Final = warning("multi-character character constant", "multichar")
CHARACTER_TOO_LONG: Final = warning("character constant too long for its type", "long-character")
CHARACTER_TOO_LARGE: Final = error("character too large for enclosing character literal type")
WIDE_MULTI_CHARACTER: Final = error("{0} character literals may not contain multiple characters")
MIXED_STRINGS: Final = error("unsupported non-standard concatenation of string literals")
BAD_WIDE_ENCODING: Final = error("illegal character encoding in {0} literal")

# Directives
INVALID_DIRECTIVE: Final = error("invalid preprocessing directive")
MISSPELT_DIRECTIVE: Final = warning(
    "invalid preprocessing directive, did you mean '#{0}'?", "unknown-directives"
)
EXTRA_TOKENS: Final = warning("extra tokens at end of #{0} directive", "extra-tokens")
USER_ERROR: Final = error("{0}")
USER_WARNING: Final = warning("{0}", "#warnings")
WITHOUT_IF: Final = error("#{0} without #if")
AFTER_ELSE: Final = error("#{0} after #else")
UNTERMINATED_CONDITIONAL: Final = error("unterminated conditional directive")
LINE_NEEDS_NUMBER: Final = error("{0} directive requires a positive integer argument")
LINE_NEEDS_DIGITS: Final = error("{0} directive requires a simple digit sequence")
LINE_BAD_FILE: Final = error("invalid filename for {0} directive")

# Macro definitions
NAME_MISSING: Final = error("macro name missing")
NAME_NOT_IDENTIFIER: Final = error("macro name must be an identifier")
NAME_IS_DEFINED: Final = error("'defined' cannot be used as a macro name")
REDEFINED: Final = warning("'{0}' macro redefined", "macro-redefined")
PREVIOUS_DEFINITION: Final = note("previous definition is here")
BUILTIN_CHANGED: Final = warning("{0} builtin macro", "builtin-macro-redefined")
PARAMETERS_UNCLOSED: Final = error("missing ')' in macro parameter list")
PARAMETER_EXPECTED: Final = error("expected identifier in macro parameter list")
PARAMETER_INVALID: Final = error("invalid token in macro parameter list")
PARAMETER_NEEDS_COMMA: Final = error("expected comma in macro parameter list")
PARAMETER_DUPLICATE: Final = error("duplicate macro parameter name '{0}'")
STRINGIZE_NEEDS_PARAMETER: Final = error("'#' is not followed by a macro parameter")
PASTE_AT_EDGE: Final = error("'##' cannot appear at {0} of {1}")
VA_OPT_NEEDS_PAREN: Final = error("missing '(' following __VA_OPT__")
VA_OPT_NESTED: Final = error("__VA_OPT__ cannot be nested within its own replacement tokens")

# Macro uses
TOO_FEW_ARGUMENTS: Final = error("too few arguments provided to function-like macro invocation")
TOO_MANY_ARGUMENTS: Final = error("too many arguments provided to function-like macro invocation")
UNTERMINATED_INVOCATION: Final = error("unterminated function-like macro invocation")
DEFINED_HERE: Final = note("macro '{0}' defined here")
INVALID_PASTE: Final = error(
    "pasting formed '{0}', an invalid preprocessing token", "invalid-token-paste"
)
EXPANSION_TOO_LARGE: Final = fatal("macro expansion exceeds the limit of {0} tokens")
ARGUMENTS_TOO_DEEP: Final = fatal("macro arguments are nested deeper than the limit of {0}")
MISSING_AFTER: Final = error("missing '{0}' after '{1}'")
FEATURE_NEEDS_IDENTIFIER: Final = error(
    "builtin feature check macro requires a parenthesized identifier"
)
BAD_EPOCH: Final = error(
    "environment variable 'SOURCE_DATE_EPOCH' ('{0}') must be a non-negative decimal integer <= {1}"
)

# Conditions
EXPECTED_VALUE: Final = error("expected value in expression")
BAD_OPERAND: Final = error("invalid token at start of a preprocessor expression")
BAD_OPERATOR: Final = error("token is not a valid binary operator in a preprocessor subexpression")
EXPECTED_CLOSING: Final = error("expected ')' in preprocessor expression")
EXPECTED_END: Final = error("expected end of line in preprocessor expression")
EXPECTED: Final = error("expected '{0}'")
TO_MATCH: Final = note("to match this '{0}'")
FLOAT_IN_CONDITION: Final = error("floating point literal in preprocessor expression")
BY_ZERO: Final = error("{0} by zero in preprocessor expression")
UNDEFINED_FUNCTION_MACRO: Final = error("function-like macro '{0}' is not defined")
UNDEFINED_IS_ZERO: Final = warning("'{0}' is not defined, evaluates to 0", "undef", off=True)
CONDITION_TOO_DEEP: Final = fatal("preprocessor expression is nested deeper than the limit of {0}")

# Includes
EXPECTED_FILE_NAME: Final = error('expected "FILENAME" or <FILENAME>')
EMPTY_FILE_NAME: Final = error("empty filename")
FILE_NOT_FOUND: Final = fatal("'{0}' file not found")
USE_QUOTES: Final = error("'{0}' file not found with <angled> include; use \"quotes\" instead")
CANNOT_OPEN: Final = fatal("cannot open file '{0}': {1}")
HINT_KERNEL_BTF: Final = note(
    "add --kernel-btf to take the running kernel's types, or --kernel-btf=PATH for another's"
)
HINT_PACKAGE: Final = note(
    "this header is in the package {0} (Debian, Ubuntu) or {1} (Fedora); or add its folder with -I"
)
INCLUDE_TOO_DEEP: Final = fatal("#include nested too deeply")
TOO_MUCH_INCLUDED: Final = fatal("included files exceed the limit of {0} inclusions or {1} MiB")
INCLUDE_IN_ARGUMENTS: Final = error(
    "embedding a #{0} directive within macro arguments is not supported"
)
UNKNOWN_EMBED_PARAMETER: Final = error("unknown embed preprocessor parameter '{0}'")
NEGATIVE_EMBED_LIMIT: Final = error("invalid value '{0}'; must be positive")

# Pragmas
PRAGMA_NEEDS_STRING: Final = error("_Pragma takes a parenthesized string literal")
MALFORMED_PRAGMA: Final = error("pragma {0} requires a parenthesized string")
UNKNOWN_PRAGMA: Final = warning("unknown pragma ignored", "unknown-pragmas", off=True)
UNSUPPORTED_PRAGMA: Final = error("'#pragma {0}' is not supported")
PRAGMA_MESSAGE: Final = warning("{0}", "#pragma-messages")
ONCE_IN_MAIN_FILE: Final = warning("#pragma once in main file", "pragma-once-outside-header")
SYSTEM_HEADER_IN_MAIN_FILE: Final = warning(
    "#pragma system_header ignored in main file", "pragma-system-header-outside-header"
)
POP_WITHOUT_PUSH: Final = warning(
    "pragma pop_macro could not pop '{0}', no matching push_macro", "ignored-pragmas"
)
POISONED: Final = error("attempt to use a poisoned identifier")
NO_TARGET_ARCH: Final = fatal(
    "this macro needs the kernel's architecture: add -D__TARGET_ARCH_x86 (or _arm64, _riscv, ...)"
)
