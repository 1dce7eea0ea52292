"""Applies the rules to a module, between LLVM's optimiser and its code generator."""

from __future__ import annotations

from typing import Final

from cfront.verifier import (
    alignment,
    bounds,
    calls,
    contexts,
    data,
    folded_offsets,
    kinds,
    loops,
    packets,
    pointers,
    relocations,
    repeated_stops,
)
from cfront.verifier.module import Module

_RULES: Final = (
    calls.hide_results,
    calls.drop_unused_arguments,
    repeated_stops.drop_repeated,
    relocations.read_again,
    relocations.keep_behind_guards,
    folded_offsets.read_beside_accesses,
    folded_offsets.drop_idle_barriers,
    contexts.separate_accesses,
    calls.copy_context_arguments,
    contexts.keep_accesses,
    data.choose_addresses,
    alignment.align_locals,
    pointers.keep_differences,
    packets.use_tested_pointers,
    packets.keep_offsets_positive,
    pointers.keep_packet_pointers_whole,
    pointers.keep_stack_sums,
    pointers.offset_after_test,
    pointers.keep_null_tests_apart,
    pointers.keep_choices_together,
    bounds.end_single_rounds,
    bounds.keep_loop_bounds,
    bounds.keep_bounds,
    loops.keep_counters,
    relocations.share_no_reads,
    calls.clear_results,
)


def repair(text: str, cpu: str) -> tuple[str | None, bool]:
    """Gives the new text unless it is the same, and whether code may be moved out of loops."""
    module = Module(text, cpu)
    kinds.find_contexts(module)
    data.find_tables(module)
    for definition in module.functions.values():
        for rule in () if definition.is_borrowed else _RULES:
            rule(module, definition)
            definition.apply_edits()
    changed = any([definition.is_changed for definition in module.functions.values()])
    may_hoist = not any(loops.has_guarded_address(each) for each in module.functions.values())
    return module.render() if changed else None, may_hoist
