"""What the checks against the kernel's rules can report."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import Message, note, warning


def _in(group: str, text: str) -> Message:
    return warning(text, group, own=True)


DEFINED_HERE: Final = note("{0} is defined here")

# Sections.
UNKNOWN_PROGRAM_SECTION: Final = _in("bpf-section", "libbpf knows no program section '{0}'{1}")
UNKNOWN_DATA_SECTION: Final = _in(
    "bpf-section", "libbpf gives the section '{0}' no meaning; did you mean '{1}'?"
)

# Helpers.
GPL_ONLY: Final = _in(
    "gpl-only-helper",
    "helper 'bpf_{0}' is for GPL-compatible programs only, and the license is \"{1}\"",
)
LICENSE_HERE: Final = note("the license is set here")
NO_LICENSE: Final = warning(
    "helper 'bpf_{0}' is for GPL-compatible programs only, and this file has no 'license' section",
    "missing-license",
    off=True,
    own=True,
)
WRONG_PROGRAM_TYPE: Final = _in("bpf-helper", "a '{1}' program may not call helper 'bpf_{0}'")
CANNOT_SLEEP: Final = _in(
    "bpf-helper", "helper 'bpf_{0}' may sleep, which a '{1}' program cannot{2}"
)
REACHED_FROM: Final = note("program {0} reaches this call")

# Formats.
BAD_CONVERSION: Final = _in("bpf-format", "BPF formats have no '{0}', so {1}{2}")
NEEDS_SEPARATOR: Final = _in(
    "bpf-format", "in a BPF format, a space or punctuation must follow '{0}', so {1}"
)
CONTROL_CHARACTER: Final = _in(
    "bpf-format", "a BPF format cannot hold the character \\x{0:02x}, so {1}"
)
TOO_MANY_CONVERSIONS: Final = _in(
    "bpf-format", "'bpf_{0}' takes at most {1} values, but the format asks for {2}"
)
VALUE_COUNT: Final = _in("bpf-format", "the format asks for {0}, but the call passes {1}")
NOT_AN_ADDRESS: Final = _in("bpf-format", "'{0}' reads from an address, but the value has type {1}")

# Results.
UNTESTED_RESULT: Final = _in(
    "bpf-null", "the result of 'bpf_{0}' is used with no test for null, which the verifier refuses"
)
RESULT_FROM_HERE: Final = note("{0} gets its value here")
RESERVATION_LEAKS: Final = _in(
    "bpf-ringbuf",
    "the reservation in {0} is neither submitted nor discarded on this path, "
    "which the verifier refuses",
)

# Map definitions.
MAP_NOT_A_STRUCT: Final = _in("bpf-map", "{0} is in '.maps', but is not a struct")
MAP_WITHOUT_TYPE: Final = _in("bpf-map", "map {0} has no 'type' attribute")
UNKNOWN_MAP_ATTRIBUTE: Final = _in("bpf-map", "unknown map attribute {0}{1}")
MAP_ATTRIBUTE_FORM: Final = _in("bpf-map", "map attribute '{0}' must be written as {1}")
MAP_SIZES_DIFFER: Final = _in("bpf-map", "'{0}_size' is {1}, but the {0}'s type has {2} bytes")
MAP_SIZE: Final = _in("bpf-map", "the {1} of a {0} must have {2} bytes, not {3}")
MAP_TAKES_NO: Final = _in("bpf-map", "a {0} takes no {1}")
MAP_NEEDS_FLAG: Final = _in("bpf-map", "a {0} needs __uint(map_flags, {1})")
VALUES_NOT_LAST: Final = _in("bpf-map", "'values' must be the last attribute of a map")
BAD_PINNING: Final = _in("bpf-map", "'pinning' is {0}, but must be 0 or LIBBPF_PIN_BY_NAME")
NOT_A_MAP: Final = _in("bpf-map", '{0} is used as a map, but lacks SEC(".maps")')
POINTER_MISFITS: Final = _in(
    "bpf-map-pointer", "{0} pointer to {1} does not fit map {2}, whose {0} {3}"
)

# Fields that the kernel manages.
VALUE_WITHOUT_TYPE: Final = _in(
    "bpf-field",
    "the kernel cannot find {0} in a map that has no value type; use __type(value, {1})",
)
FIELD_HIDDEN: Final = _in("bpf-field", "the kernel does not find the {1} in {0}, because of {2}")
WRONG_MAP_FOR_FIELD: Final = _in("bpf-field", "the value of a {0} cannot hold a {1}")
FIELD_IN_RESTRICTED_MAP: Final = _in(
    "bpf-field", "the value of a map that programs may only read or only write cannot hold a {0}"
)
FIELD_IS_HERE: Final = note("the {0} is here")
FIELD_IN_SHARED_SECTION: Final = _in(
    "bpf-field",
    "section '{0}' cannot hold a {1}, because libbpf maps it into user space for {2}; "
    'use a section such as SEC(".data.private") whose variables are all static or hidden',
)
FIELD_REPEATED: Final = _in("bpf-field", "{0} has more than one {1}, but the kernel allows one")
TOO_MANY_FIELDS: Final = _in(
    "bpf-field", "{0} has {1} locks, kptrs and similar fields, but the kernel allows {2}"
)
BESIDE_BIT_FIELD: Final = _in(
    "bpf-field", "{0} starts inside a byte, which the kernel refuses in a struct with a {1}"
)
NEEDS_REFCOUNT: Final = _in(
    "bpf-field", "{0} has a list node and a tree node, so it needs a 'struct bpf_refcount'"
)
ROOT_WITHOUT_LOCK: Final = _in("bpf-field", "{0} needs a 'struct bpf_spin_lock' in {1}")

# Tags.
UNKNOWN_TAG: Final = _in("bpf-tag", "the kernel knows no tag '{0}'{1}")
FORMER_TAG: Final = _in("bpf-tag", "since Linux 6.4, tag '{0}' is refused and must be 'kptr'")
MISPLACED_TAG: Final = _in("bpf-tag", "tag '{0}' belongs on {1}")
TAG_ON_STATIC: Final = _in(
    "bpf-tag",
    "tag '{0}' has no effect on {1}, which is {2}; the kernel reads it on global functions",
)
TAG_NEEDS: Final = _in("bpf-tag", "tag '{0}' needs {1}, but {2} has type {3}")
TAGS_CLASH: Final = _in("bpf-tag", "tag '{0}' cannot be combined with '{1}'")
NULLABLE_ALONE: Final = _in(
    "bpf-tag",
    "tag 'arg:nullable' needs 'arg:trusted' beside it; a plain pointer may be null anyway",
)
TAG_ON_SPECIAL_TYPE: Final = _in("bpf-tag", "tag '{0}' cannot be put on {1}; remove it")
PROGRAM_SECTION_IS: Final = note("program {0} in section '{1}' reaches this function")
ARGUMENT_MISFITS: Final = _in("bpf-tag", "{0} is passed for a parameter with tag '{1}'")
ONLY_ON_PROTOTYPE: Final = _in(
    "bpf-tag",
    "tag '{0}' is only on a prototype, so it is left out of BTF; repeat it on the definition",
)
NEEDS_A_TAG: Final = _in(
    "bpf-tag",
    "the kernel cannot tell the size of what {0} of a global function points to; "
    "tag it 'arg:ctx' or 'arg:arena', or point to a complete type",
)
TAG_REPEATED: Final = _in("bpf-tag", "{0} has more than one '{1}' tag")
TAG_FORM: Final = _in("bpf-tag", "tag '{0}' must have the form '{1}'")
NO_SUCH_CALLBACK: Final = _in("bpf-tag", "exception callback '{0}' is not a function{1}")
BAD_CALLBACK: Final = _in("bpf-tag", "exception callback {0} must {1}")
ROOT_WITHOUT_TAG: Final = _in(
    "bpf-tag", "{0} needs a 'contains:STRUCT:MEMBER' tag that names its elements{1}"
)
NO_SUCH_STRUCT: Final = _in("bpf-tag", "tag '{0}' names 'struct {1}', which is not defined{2}")
NO_SUCH_MEMBER: Final = _in("bpf-tag", "tag '{0}' names no direct member of {1}{2}")
OWNS_ITSELF: Final = _in("bpf-tag", "tag '{0}' makes {1} contain itself, which the kernel refuses")
FOREIGN_TAG: Final = _in(
    "bpf-tag", "type tag '{0}' makes Linux 6.12 refuse the {1} in {2}; remove it"
)
KPTR_ASSIGNED: Final = _in("bpf-tag", "{0} owns a reference; change it with bpf_kptr_xchg()")
NOT_EXCHANGEABLE: Final = _in(
    "bpf-tag", "bpf_kptr_xchg() needs a pointer tagged 'kptr' or 'percpu_kptr', and {0} is not one"
)
WRONG_KPTR_TYPE: Final = _in("bpf-tag", "{0} holds a {1}, but is given a pointer to {2}")
KPTR_AS_MEMORY: Final = _in("bpf-tag", "{0} is a kptr, so {1}")


# Tags that BTF has no place for.
def _dropped(kind: str, reason: str) -> Message:
    text = f'btf_{kind}_tag "{{0}}" is dropped: {reason}'
    return _in(f"btf-{kind}-tag-dropped", text)


NOT_ON_A_POINTEE: Final = _dropped(
    "type",
    "BTF keeps a type tag only on what a pointer points to; "
    "write it before a '*', or use btf_decl_tag on {1}",
)
EMPTY_TYPE_TAG: Final = _dropped("type", "BTF has no empty tags; give it some text")
EMPTY_DECL_TAG: Final = _dropped("decl", "the kernel refuses an empty tag; give it some text")
ON_A_LOCAL: Final = _dropped(
    "decl", "BTF does not describe local variables; make {1} static, or tag the function"
)
IN_A_LOCALS_TYPE: Final = _dropped(
    "type",
    "BTF does not describe local variables; make {1} static, "
    "or write the tag before the '*' of a parameter, a global or a member",
)
ON_AN_UNNAMED_BIT_FIELD: Final = _dropped(
    "decl", "BTF does not describe unnamed bit-fields; give the member a name"
)
IN_A_FUNCTION_TYPE: Final = _dropped(
    "decl",
    "BTF cannot tag a parameter of a function type; tag {1}, or a parameter of a declared function",
)
ON_AN_ABSENT_TYPE: Final = _dropped(
    "decl",
    "no global, function or relocation brings the definition of {1} into BTF; "
    "name it with --keep-type",
)
