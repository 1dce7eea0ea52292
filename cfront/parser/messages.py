"""Diagnostics about syntax."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error, fatal, note, warning

EXPECTED: Final = error("expected {0}")
TO_MATCH: Final = note("to match this '{0}'")
EXTRANEOUS: Final = error("extraneous '{0}' before ';'")
UNEXPECTED_SEMICOLON: Final = error("unexpected ';' before '{0}'")
NOT_AN_INITIALIZER: Final = error("invalid '{0}' at end of declaration; did you mean '='?")
BRACKETS_BEFORE_NAME: Final = error(
    "brackets are not allowed here; to declare an array, place the brackets after the identifier"
)
DEFAULT_ARGUMENT: Final = error("C does not support default arguments")
STATIC_WITHOUT_SIZE: Final = error("'static' may not be used without an array size")
DUPLICATE_ASM_QUALIFIER: Final = error("duplicate asm qualifier '{0}'")
CONFLICT_MARKER: Final = fatal("version control conflict marker in file")
OLD_FIELD_DESIGNATOR: Final = warning(
    "use of GNU old-style field designator extension", "gnu-designator"
)
DESIGNATOR_WITHOUT_EQUALS: Final = warning(
    "use of GNU 'missing =' extension in designator", "gnu-designator"
)
EMPTY_BODY: Final = warning("{0} has empty body", "empty-body")
SEMICOLON_ON_OWN_LINE: Final = note("put the semicolon on a separate line to silence this warning")
DANGLING_ELSE: Final = warning("add explicit braces to avoid dangling else", "dangling-else")
MISLEADING_INDENTATION: Final = warning(
    "misleading indentation; statement is not part of the previous '{0}'",
    "misleading-indentation",
    off=True,
)
PREVIOUS_STATEMENT: Final = note("previous statement is here")
EXTRANEOUS_AFTER_CONDITION: Final = error("extraneous ')' after condition, expected a statement")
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
