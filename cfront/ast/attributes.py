"""The attributes that cfront knows, one row each.

Checking, redeclaration and `__has_attribute` all read this table. An attribute that would change
meaning and that cfront does not implement is a row too, so that it is refused and not ignored.
"""

from __future__ import annotations

from typing import Final

from cfront.basic.target import Target

# A definition that has one of these is emitted though nothing refers to it.
NEVER_DROPPED: Final = ("used", "retain", "constructor", "destructor")

# Subjects
GLOBAL: Final = 1  # static locals too
LOCAL: Final = 2
PARAMETER: Final = 4
FUNCTION: Final = 8
STRUCT: Final = 16
FIELD: Final = 32
TYPEDEF: Final = 64
ENUM: Final = 128
ENUMERATOR: Final = 256
LABEL: Final = 512
UNION: Final = 1024
STATEMENT: Final = 2048
TYPE: Final = 4096  # becomes part of the type, wherever it is written
RECORD: Final = STRUCT | UNION
VARIABLE: Final = GLOBAL | LOCAL | PARAMETER
DECLARATION: Final = STATEMENT - 1

# What a redeclaration does with an earlier declaration's attribute
INHERIT: Final = "inherit"  # takes it, unless it has its own
KEEP_DISTINCT: Final = "keep distinct"  # takes it, unless it has one with the same arguments
OWN: Final = "own"  # does not take it

# In place of `arguments`: whatever stands in the parentheses is passed over.
UNREAD: Final = "..."


class AttributeSpec:
    """`arguments` has a letter for each: `s`tring, `i`nteger constant, bare `w`ord or `e`xpression.

    The last `optional` of them may be left out, and with `repeats` the last may come many times.
    `only` names the subjects in the message for a wrong one, which is an error if `strict`.
    """

    def __init__(
        self,
        name: str,
        subjects: int,
        arguments: str = "",
        *,
        optional: int = 0,
        repeats: bool = False,
        only: str = "",
        strict: bool = False,
        merge: str = INHERIT,
        scope: str = "gnu",
        bpf_only: bool = False,
        supported: bool = True,
    ) -> None:
        self.name: Final = name
        self.subjects: Final = subjects
        self.arguments: Final = arguments
        self.optional: Final = optional
        self.repeats: Final = repeats
        self.only: Final = only or ("functions" if subjects == FUNCTION else "")
        self.strict: Final = strict
        self.merge: Final = merge
        self.scope: Final = scope  # in `[[scope::name]]`
        self.bpf_only: Final = bpf_only
        self.supported: Final = supported


def _each(
    names: str, subjects: int, arguments: str = "", scope: str = "gnu"
) -> list[AttributeSpec]:
    return [AttributeSpec(name, subjects, arguments, scope=scope) for name in names.split()]


_TAGGABLE: Final = (
    "variables, functions, structs, unions, classes, and non-static data members, or to typedefs"
)
_SYMBOLS: Final = "functions and global variables"
_RECORDS: Final = "structs, unions, and classes"
_CALLS: Final = "functions and statements"

_ROWS: Final = [
    AttributeSpec(
        "btf_decl_tag",
        VARIABLE | FUNCTION | RECORD | FIELD | TYPEDEF,
        "s",
        only=_TAGGABLE,
        strict=True,
        merge=KEEP_DISTINCT,
        scope="clang",
    ),
    AttributeSpec("btf_type_tag", TYPE, "s", scope="clang"),
    AttributeSpec(
        "preserve_access_index", RECORD, only=_RECORDS, strict=True, scope="clang", bpf_only=True
    ),
    AttributeSpec(
        "preserve_static_offset", RECORD, only=_RECORDS, strict=True, scope="clang", bpf_only=True
    ),
    AttributeSpec("bpf_fastcall", DECLARATION, scope="clang", bpf_only=True),
    AttributeSpec(
        "internal_linkage",
        VARIABLE | FUNCTION,
        only="variables, functions, and classes",
        scope="clang",
    ),
    AttributeSpec("address_space", TYPE, "i", scope="clang"),
    AttributeSpec("vector_size", TYPE, "i"),
    AttributeSpec("aligned", DECLARATION, "i", optional=1, merge=KEEP_DISTINCT),
    AttributeSpec("packed", RECORD | FIELD | ENUM),
    AttributeSpec(
        "mode",
        VARIABLE | ENUM | TYPEDEF | FIELD,
        "w",
        only="variables, enums, typedefs, and non-static data members",
        strict=True,
    ),
    AttributeSpec(
        "section",
        GLOBAL | FUNCTION,
        "s",
        only="functions, global variables, Objective-C methods, and Objective-C properties",
        strict=True,
    ),
    AttributeSpec("alias", GLOBAL | FUNCTION, "s", only=_SYMBOLS, strict=True, merge=OWN),
    AttributeSpec("weakref", GLOBAL | FUNCTION, "s", optional=1, only=_SYMBOLS, strict=True),
    AttributeSpec("weak", VARIABLE | FUNCTION, only="variables, functions, and classes"),
    AttributeSpec("visibility", DECLARATION, "s"),
    *[
        AttributeSpec(
            name,
            GLOBAL | FUNCTION,
            only="variables with non-local storage, functions, and Objective-C methods",
        )
        for name in ("used", "retain")
    ],
    AttributeSpec("unused", DECLARATION),
    AttributeSpec("cleanup", LOCAL, "e", only="local variables"),
    AttributeSpec("deprecated", DECLARATION, "ss", optional=2),
    AttributeSpec("unavailable", DECLARATION, "s", optional=1, scope="clang"),
    AttributeSpec("always_inline", FUNCTION | STATEMENT, only=_CALLS),
    AttributeSpec("noinline", FUNCTION | STATEMENT, only=_CALLS),
    AttributeSpec("nomerge", FUNCTION | STATEMENT | VARIABLE, only=_CALLS, scope="clang"),
    AttributeSpec("constructor", FUNCTION, "i", optional=1),
    AttributeSpec("destructor", FUNCTION, "i", optional=1),
    AttributeSpec("error", FUNCTION, "s", strict=True),
    AttributeSpec("warning", FUNCTION, "s", strict=True),
    AttributeSpec("nonnull", DECLARATION, "i", optional=1, repeats=True, merge=KEEP_DISTINCT),
    AttributeSpec("no_builtin", FUNCTION, "s", optional=1, repeats=True, scope="clang"),
    AttributeSpec("warn_unused_result", DECLARATION, "s", optional=1),
    AttributeSpec("format", DECLARATION, "wii"),
    AttributeSpec("fallthrough", STATEMENT),
    *_each("likely unlikely assume code_align opencl_unroll_hint", STATEMENT, UNREAD, "clang"),
    *_each("naked flatten gnu_inline returns_twice returns_nonnull leaf artificial", FUNCTION),
    *_each("cold hot", FUNCTION | LABEL),
    *_each(
        "overloadable optnone minsize noduplicate convergent disable_tail_calls",
        FUNCTION,
        scope="clang",
    ),
    *_each("noreturn const pure nothrow nodebug may_alias transparent_union", DECLARATION),
    *_each("common nocommon", VARIABLE),
    # These only feed checks, sanitisers and optimisations that cfront does not have.
    *_each(
        "malloc format_arg sentinel alloc_size alloc_align assume_aligned nonstring "
        "no_instrument_function no_profile_instrument_function no_sanitize no_sanitize_address "
        "no_sanitize_thread no_split_stack no_stack_protector tls_model warn_unused cdecl sysv_abi "
        "patchable_function_entry gcc_struct min_vector_width regparm nocf_check target",
        DECLARATION,
        UNREAD,
    ),
    *_each(
        "annotate noderef noescape uninitialized flag_enum enum_extensibility availability "
        "counted_by counted_by_or_null sized_by sized_by_or_null no_sanitize_memory "
        "disable_sanitizer_instrumentation randomize_layout no_randomize_layout analyzer_noreturn "
        "callback nouwtable not_tail_called align_value lifetimebound maybe_undef format_matches "
        "ownership_holds ownership_returns ownership_takes acquire_handle release_handle "
        "use_handle argument_with_type_tag pointer_with_type_tag type_tag_for_datatype "
        "nonblocking nonallocating blocking allocating enforce_tcb enforce_tcb_leaf "
        "no_address_safety_analysis speculative_load_hardening no_speculative_load_hardening "
        "xray_always_instrument xray_never_instrument cfi_canonical_jump_table "
        "cfi_unchecked_callee zero_call_used_regs diagnose_if diagnose_as_builtin preferred_type "
        "unsafe_buffer_usage require_explicit_initialization",
        DECLARATION,
        UNREAD,
        "clang",
    ),
    *_each("suppress", DECLARATION | STATEMENT, UNREAD, "clang"),
    # For -Wthread-safety, which the kernel's lock annotations use.
    *_each(
        "capability shared_capability reentrant_capability lockable scoped_lockable guarded_by "
        "guarded_var pt_guarded_by pt_guarded_var acquired_after acquired_before lock_returned "
        "locks_excluded acquire_capability acquire_shared_capability try_acquire_capability "
        "try_acquire_shared_capability release_capability release_shared_capability "
        "release_generic_capability requires_capability requires_shared_capability "
        "assert_capability assert_shared_capability no_thread_safety_analysis "
        "exclusive_locks_required shared_locks_required exclusive_lock_function "
        "shared_lock_function exclusive_trylock_function shared_trylock_function unlock_function "
        "assert_exclusive_lock assert_shared_lock",
        DECLARATION,
        UNREAD,
        "clang",
    ),
    *[
        AttributeSpec(name, DECLARATION | STATEMENT, UNREAD, supported=False)
        for name in (
            "ext_vector_type matrix_type ifunc ms_struct ms_abi musttail enable_if "
            "pass_object_size pass_dynamic_object_size target_clones loader_uninitialized "
            "selectany"
        ).split()
    ],
]

ATTRIBUTES: Final = {row.name: row for row in _ROWS}

# C23's own attributes: the row that each means, and its `__has_c_attribute` value.
_STANDARD: Final = {
    "deprecated": ("deprecated", 201904),
    "fallthrough": ("fallthrough", 201910),
    "maybe_unused": ("unused", 202106),
    "nodiscard": ("warn_unused_result", 202003),
    "noreturn": ("noreturn", 202202),
    "_Noreturn": ("noreturn", 202202),
}
_IN_BOTH_SCOPES: Final = ("always_inline", "noinline", "fallthrough", "warn_unused_result")


def plain_name(name: str) -> str:
    return name[2:-2] if len(name) > 4 and name[:2] == name[-2:] == "__" else name


def find_attribute(name: str, scope: str | None, target: Target) -> AttributeSpec | None:
    """`scope` is None in `__attribute__`, and empty in `[[name]]`."""
    name = plain_name(name)
    if scope == "":
        return ATTRIBUTES[_STANDARD[name][0]] if name in _STANDARD else None
    row = ATTRIBUTES.get(name)
    if row is None or (row.bpf_only and not target.is_bpf):
        return None
    if scope is None:
        return row
    scope = "clang" if scope == "_Clang" else plain_name(scope)
    return row if scope == row.scope or (scope == "clang" and name in _IN_BOTH_SCOPES) else None


def attribute_version(spelling: str, bracketed: bool, target: Target) -> int:
    """The value of `__has_c_attribute` if `bracketed`, else of `__has_attribute`."""
    scope, _, name = spelling.rpartition("::")
    row = find_attribute(name, scope if bracketed else None, target)
    if row is None or not row.supported:
        return 0
    return _STANDARD[plain_name(name)][1] if bracketed and not scope else 1
