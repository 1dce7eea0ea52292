"""Diagnostics about syntax."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error, fatal, note, warning

EXPECTED: Final = error("expected {0}")
TO_MATCH: Final = note("to match this '{0}'")
EXTRANEOUS: Final = error("extraneous '{0}' before ';'")
EXTRANEOUS_BRACE: Final = error("extraneous closing brace ('}}')")
TOO_DEEP: Final = fatal("nesting level exceeded maximum of {0}")
TYPE_NAME_IN_EXPRESSION: Final = error("unexpected type name '{0}': expected expression")
PARENTHESES_AROUND_TYPE: Final = error("expected parentheses around type name in {0} expression")
SPECIFIER_REQUIRED: Final = error("type name requires a specifier or qualifier")
NESTED_FUNCTION: Final = error("function definition is not allowed here")
ANONYMOUS_WITHOUT_BODY: Final = error("declaration of anonymous {0} must be a definition")
MISSING_LAST_SEMICOLON: Final = warning(
    "expected ';' at end of declaration list", "missing-semicolon"
)
MISSING_ENUM_COMMA: Final = error("missing ',' between enumerators")
ELLIPSIS_FIRST: Final = error("ISO C requires a named parameter before '...'")
LABEL_AT_END: Final = warning(
    "label at end of compound statement is a C23 extension", "c23-extensions"
)
LABEL_BEFORE_DECLARATION: Final = warning(
    "label followed by a declaration is a C23 extension", "c23-extensions"
)
DUPLICATE_DEFAULT_ASSOCIATION: Final = error("duplicate default generic association")
WIDE_ASM_STRING: Final = error("cannot use wide string literal in 'asm'")
LOOP_PRAGMA_WITHOUT_LOOP: Final = error(
    "expected a for, while, or do-while loop to follow '#pragma {0}'"
)
BAD_LOOP_OPTION: Final = error("invalid option '{0}' in '#pragma clang loop'")
MALFORMED_PRAGMA: Final = warning("malformed '#pragma {0}' - ignored", "ignored-pragmas")
BAD_DIAGNOSTIC_PRAGMA: Final = warning(
    "pragma diagnostic expected 'error', 'warning', 'ignored', 'fatal', 'push', or 'pop'",
    "unknown-pragmas",
)
BAD_DIAGNOSTIC_OPTION: Final = warning(
    'pragma diagnostic expected option name (e.g. "-Wundef")', "unknown-pragmas"
)
UNKNOWN_SUBJECT_RULE: Final = error("unknown attribute subject rule '{0}'")
UNSUPPORTED_WEAK_ALIAS: Final = error(
    "cfront does not support '#pragma weak NAME = OTHER'; "
    'use __attribute__((weak, alias("OTHER")))'
)
