"""What LLVM does wrong with valid programs, and how a failed job is changed for another try."""

from __future__ import annotations

from typing import Final

from cfront.verifier.options import TABLE_ERROR

STACK_ERROR: Final = "BPF stack limit"
# Stands in a job's log for a call that LLVM has made up and then compiled without complaint.
STRAY_CALL: Final = "error: a call that the program lacks"
ANY_FAILURE: Final = ""


class Remedy:
    """It applies if the log of a failed job has one of the `symptoms`."""

    def __init__(
        self,
        symptoms: tuple[str, ...],
        arguments: tuple[str, ...] = (),
        attributes: tuple[str, ...] = (),
        hides_products: bool = False,
        hides_may_goto: bool = False,
        drops_verifier_rules: bool = False,
    ) -> None:
        self.symptoms: Final = symptoms
        self.arguments: Final = arguments
        self.attributes: Final = attributes  # added to every function
        self.hides_products: Final = hides_products
        self.hides_may_goto: Final = hides_may_goto
        self.drops_verifier_rules: Final = drops_verifier_rules


# The rules can cost stack, and keep a sixth parameter that is never used.
WITHOUT_RULES: Final = Remedy((ANY_FAILURE,), drops_verifier_rules=True)

# In the order in which they are tried. Each try keeps the remedies of the one before.
REMEDIES: Final = (
    # A loop has become a call of `memset` or the like, a closed formula of 65 bits, or a `memmove`
    # that is written out with all its loads first, which spill.
    Remedy(
        (STRAY_CALL, "built-in function", "unable to allocate function return", STACK_ERROR),
        arguments=("-disable-loop-idiom-all", "-replexitval=never"),
        attributes=('"no-builtins"',),
    ),
    # 64-bit code such as `a > ULONG_MAX / b` has become a 128-bit product.
    Remedy(("'__multi3'",), hides_products=True),
    # A `switch` has become a table of pointers, which the code generator deletes from v4 on.
    Remedy(("Undefined temporary symbol",), attributes=('"no-jump-tables"="true"',)),
    # With a `may_goto` that jumps by 0, LLVM has deleted a block that another jump leads to.
    Remedy(("invalid fixup kind", "Old is not a successor"), hides_may_goto=True),
    WITHOUT_RULES,
)


def next_remedy(log: str, applied: list[Remedy], has_verifier_rules: bool) -> Remedy | None:
    if TABLE_ERROR in log:
        return None  # the rules have found a fault of the program's own
    for remedy in REMEDIES:
        is_untried = remedy not in applied and (
            has_verifier_rules or not remedy.drops_verifier_rules
        )
        if is_untried and any(symptom in log for symptom in remedy.symptoms):
            return remedy
    return None
