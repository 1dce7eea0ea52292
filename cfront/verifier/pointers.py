"""Rule: a pointer meets no arithmetic that the source lacks, and none before its test for null."""

from __future__ import annotations

from typing import Final

from cfront.verifier.addresses import (
    Address,
    accessed,
    final_uses,
    relocation_in,
    repeat,
)
from cfront.verifier.code import Function, Instruction
from cfront.verifier.conditions import at, joins, point_of
from cfront.verifier.kinds import is_address
from cfront.verifier.module import Definition, Module
from cfront.verifier.syntax import between, number_of, width_of
from cfront.verifier.writer import Use, before, define_as, give_own_block

_DEEPEST_SUM: Final = 8
_LARGEST_FACTOR: Final = 32


def _early_offsets(module: Module, definition: Definition) -> list[tuple[Use, list[Instruction]]]:
    """The uses of addresses that are made from a pointer before it is tested for null."""
    function = definition.code
    tested = {
        between(each.text, " ptr ", ", null"): None
        for each in function.all("icmp")
        if ", null" in each.text
    }
    bases = {each for each in tested if each[:1] == "%" and _may_be_null(definition, each)}
    elements = [
        (base, each.read())
        for each in (function.all("getelementptr") if bases else [])
        if (base := between(each.text, ", ptr ", ",")) in bases
    ]
    if not elements:
        return []
    conditions = definition.conditions
    return [
        (use, [element, *chain])
        for base, element in elements
        if not conditions.is_not_null(base, at(element))
        for use, chain in final_uses(function, element.name)
        # The code generator folds a constant into the access, wherever it was added.
        if use.index not in accessed(use.instruction)
        or use.instruction.opcode == "call"
        or Address(module, function, use.value).indices
        if conditions.is_not_null(base, point_of(function, use))
    ]


def _may_be_null(definition: Definition, pointer: str, depth: int = 0) -> bool:
    """To the verifier. What was loaded is either any number to it, or a pointer that it trusts."""
    found = definition.code.definition(pointer)
    if found is not None and found.opcode in ("phi", "select"):
        return depth < 4 and any([_may_be_null(definition, p, depth + 1) for p in found.operands])
    if found is not None and found.opcode == "load":
        source = definition.code.definition(found.operands[0])
        is_direct = source is not None and source.opcode == "getelementptr"
        return (source.operands[0] if source and is_direct else "") in definition.contexts
    return pointer in definition.parameters or (found is not None and found.opcode == "call")


def offset_after_test(module: Module, definition: Definition) -> None:
    early = _early_offsets(module, definition)
    for use, _ in early:
        give_own_block(definition.code, use)
    definition.apply_edits()
    for use, chain in _early_offsets(module, definition) if early else []:
        use.set(definition.code, repeat(use.writer(definition.code), chain, {}))


def keep_null_tests_apart(module: Module, definition: Definition) -> None:
    """LLVM tests two pointers for null at once by an OR, in the IR or in its code generator."""
    function = definition.code
    for each in [*function.all("and"), *function.all("or"), *function.all("select")]:
        if " i1 " in each.text and joins(each.read()):
            tests = [function.definition(operand) for operand in each.operands]
            tests = [test for test in tests if test is not None and _is_null_test(test)]
            wanted = "eq" if joins(each) == "and" else "ne"
            if len(tests) == 2 and all([test and test.detail == wanted for test in tests]):
                out = before(function, each)
                hidden = out.hidden("i64", out.resize(each.operands[0], 1, 64))
                each.replace(each.operands[0], out.compute(f"icmp eq i64 {hidden}, 1"))
    for each in function.all("or"):
        if " i64 " in each.text and _is_or_of_pointers(module, definition, each.read()):
            out = before(function, each)
            bits = [out.compute(f"icmp ne i64 {operand}, 0") for operand in each.operands]
            left, right = (out.hidden("i64", out.resize(bit, 1, 64)) for bit in bits)
            define_as(function, each, "i64", out.compute(f"or i64 {left}, {right}"))


def keep_choices_together(module: Module, definition: Definition) -> None:
    """Each `select` is a branch of its own, and the verifier learns nothing from a `!=`.

    So it would allow for a pointer that stays null although a flag beside it is set.
    """
    function = definition.code
    for select in function.all("select"):
        test = function.definition(select.read().operands[0]) if ", ptr " in select.text else None
        if test is None or test.detail not in ("eq", "ne") or not width_of(test.types[0]):
            continue
        users = [each for each in function.users(test.name) if each.opcode not in ("br", "phi")]
        if len(users) > 1 and _may_be_absent(function, select) and select not in function.edited:
            out = before(function, function.following(test))
            hidden = out.hidden("i64", out.resize(test.name, 1, 64))
            same = out.compute(f"icmp eq i64 {hidden}, 1")
            for user in users:
                function.edit(user).replace(test.name, same)


def _may_be_absent(function: Function, select: Instruction) -> bool:
    arms = [function.definition(each) for each in select.operands[1:]]
    earlier = [
        each for arm in arms if arm and arm.opcode in ("phi", "select") for each in arm.operands
    ]
    return "null" in select.operands + earlier


def _is_null_test(test: Instruction) -> bool:
    return test.opcode == "icmp" and test.operands[1] == "null" and test.types[0] == "ptr"


def _is_or_of_pointers(module: Module, definition: Definition, instruction: Instruction) -> bool:
    if not any([is_address(module, definition, each) for each in instruction.operands]):
        return False
    return _is_only_tested(definition.code, instruction)


def _is_only_tested(function: Function, instruction: Instruction, depth: int = 0) -> bool:
    """Whether all that matters is if the result is 0."""
    for user in function.users(instruction.name):
        is_test = user.detail in ("eq", "ne") and user.operands[1] == "0"
        if not is_test and not (
            user.opcode == "or" and depth < 8 and _is_only_tested(function, user, depth + 1)
        ):
            return False
    return True


def keep_differences(module: Module, definition: Definition) -> None:
    """Subtracts one pointer from another before anything else is added to either."""
    function = definition.code
    for each in function.all("or"):
        if " disjoint i64 " in each.text:
            found = function.definition(each.read().operands[0])
            if found is not None and found.opcode == "ptrtoint":
                out = before(function, each)
                left = out.hidden("i64", each.operands[0])
                define_as(function, each, "i64", out.compute(f"add i64 {left}, {each.operands[1]}"))
    negated = [each.read().operands[1] for each in function.all("sub")]
    others = [*function.all("xor"), *function.all("mul")]
    negated += [each.read().operands[0] for each in others if ", -" in each.text]
    if definition.contexts:
        negated = [term for each in negated for term in _terms(function, each)]
    if not any([is_address(module, definition, each) for each in negated]):
        return
    sums = sorted([*function.all("add"), *function.all("sub")], key=lambda each: -each.line)
    absorbed: set[Instruction] = set()  # the partial sums of one that is written anew
    for each in sums:
        users = function.users(each.name)
        is_absorbed = bool(users) and all([user in absorbed for user in users])
        if is_absorbed or (each.text.count(" %") > 2 and _subtract_first(module, definition, each)):
            absorbed.add(each)


def _subtract_first(module: Module, definition: Definition, whole: Instruction) -> bool:
    """Writes a sum anew if its pointers cancel, and those of its two sides do not."""
    function, width = definition.code, width_of(whole.read().type)
    terms = _terms(function, whole.name) if width in (32, 64) else {}
    pointers = [each for each in terms if terms[each] and is_address(module, definition, each)]
    # A context's other members look the same, but its ends are neighbours.
    if len(pointers) > 2:
        pointers = _ends(module, definition, pointers, terms) or pointers
    left = _terms(function, whole.operands[0]) if len(pointers) > 1 else {}
    if sum([terms[each] for each in pointers]) or not sum([left.get(p, 0) for p in pointers]):
        return False
    if all([each in pointers for each in whole.operands]):
        return False
    out, type, total = before(function, whole), whole.type, "0"
    start = min(pointers, key=lambda each: terms[each])
    for value, factor in terms.items():
        if value != start:
            if value in pointers:
                value = out.hidden(type, out.compute(f"sub {type} {value}, {start}"))
            product = out.compute(f"mul {type} {value}, {factor % (1 << width)}")
            total = out.compute(f"add {type} {total}, {product}")
    define_as(function, whole, type, total)
    return True


def _ends(
    module: Module, definition: Definition, members: list[str], terms: dict[str, int]
) -> list[str]:
    """The members that are `data` and `data_end`, or none."""
    by_offset: dict[int, list[str]] = {}
    for member in members:
        found = definition.code.definition(member)
        for _ in range(_DEEPEST_SUM):
            if found is not None and found.opcode in ("zext", "trunc", "phi"):
                found = definition.code.definition(found.operands[0])
        if found is not None and found.opcode == "load":
            address = Address(module, definition.code, found.operands[0])
            moved = [
                between(relocation_in(definition.code, i), ":0:", "$") for i, _ in address.indices
            ]
            offset = address.offset + sum([int(each or "0") for each in moved])
            by_offset.setdefault(offset, []).append(member)
    for offset in sorted(by_offset, reverse=True):
        starts, ends = by_offset[offset], by_offset.get(offset + 4, [])
        if 0 < sum([terms[each] for each in ends]) == -sum([terms[each] for each in starts]):
            return starts + ends
    return []


def _terms(function: Function, whole: str) -> dict[str, int]:
    """A sum's terms and their factors."""
    terms: dict[str, int] = {}
    pending = [(whole, 1, 0)]
    for value, factor, depth in pending:
        found = function.definition(value) if depth < _DEEPEST_SUM else None
        opcode, operands = ("", []) if found is None else (found.opcode, found.operands)
        number = number_of(operands[1]) if opcode in ("xor", "mul", "shl") else None
        if opcode in ("add", "sub"):
            pending.append((operands[0], factor, depth + 1))
            pending.append((operands[1], factor if opcode == "add" else -factor, depth + 1))
        elif opcode == "xor" and number == -1:
            pending += [(operands[0], -factor, depth + 1), ("1", -factor, depth)]
        elif opcode != "xor" and number is not None and abs(number) < _LARGEST_FACTOR:
            scale = number if opcode == "mul" else 1 << abs(number)
            pending.append((operands[0], factor * scale, depth + 1))
        else:
            terms[value] = terms.get(value, 0) + factor
    return terms


def keep_packet_pointers_whole(module: Module, definition: Definition) -> None:
    """A context's 32-bit `data` is really a pointer, which a 32-bit copy would cut."""
    function = definition.code
    widened: dict[str, str] = {}

    def wide(value: str) -> str:
        found = function.definition(value)
        if found is None:
            return str((number_of(value) or 0) % (1 << 32))
        if value not in widened:
            if found.opcode == "load":
                following = function.following(found)
                out = before(function, following)
                widened[value] = out.hidden("i64", out.resize(value, 32, 64))
                return widened[value]
            name = widened[value] = before(function, found).new_name()
            ways = [wide(each) for each in found.values]
            edges = ", ".join(
                [f"[ {way}, {label} ]" for way, label in zip(ways, found.labels, strict=False)]
            )
            choice = f"select i1 {found.operands[0]}, i64 {ways[0]}, i64 {ways[-1]}"
            before(function, found).emit(f"{name} = {'phi i64 ' + edges if edges else choice}")
        return widened[value]

    for cast in function.all("inttoptr") if definition.contexts else []:
        extension = function.definition(cast.read().operands[0])
        if extension is not None and extension.opcode == "zext" and extension.types[0] == "i32":
            choice = function.definition(extension.operands[0])
            if choice and choice.opcode != "load" and _chooses_loads(module, definition, choice):
                function.edit(cast).replace(extension.name, wide(choice.name))
    for each in function.all("sub") if definition.contexts else []:
        loads = [function.definition(operand) for operand in each.read().operands]
        if each.type == "i32" and all(
            [_is_saved(module, definition, load, each) for load in loads]
        ):
            left, right = wide(each.operands[0]), wide(each.operands[1])
            out = before(function, each)
            difference = out.hidden("i64", out.compute(f"sub i64 {left}, {right}"))
            define_as(function, each, "i32", out.resize(difference, 64, 32))


def _is_saved(
    module: Module, definition: Definition, load: Instruction | None, user: Instruction
) -> bool:
    """Whether it is a load from a context whose result may wait on the stack for its use."""
    if load is None or load.opcode != "load" or not is_address(module, definition, load.name):
        return False
    # The code generator may put the use off until its own result is needed.
    later = [each for each in user.block.instructions if load.line < each.line]
    blocks = {load.block, user.block, *[each.block for each in definition.code.users(user.name)]}
    return len(blocks) > 1 or any([each.is_real_call for each in later])


def keep_stack_sums(module: Module, definition: Definition) -> None:
    """The code generator may make an OR of a choice between neighbouring addresses in a local."""
    function = definition.code
    choices = [each for each in function.all("phi") if " phi ptr " in each.text]
    choices += [each for each in function.all("select") if ", ptr " in each.text]
    for choice in choices if function.all("alloca") else []:
        operands = choice.read().values
        local = function.definition(Address(module, function, operands[0]).base)
        if local is None or local.opcode != "alloca":
            continue
        addresses = [Address(module, function, each) for each in operands]
        offsets = {each.offset for each in addresses}
        is_near = len(offsets) > 1 and max(offsets) < max(8, local.alignment)
        if is_near and all([each.base == local.name for each in addresses]):
            for use, chain in final_uses(function, choice.name):
                if use.index in accessed(use.instruction):
                    out = use.writer(function)
                    use.set(
                        function, repeat(out, chain, {choice.name: out.hidden("ptr", choice.name)})
                    )


def _chooses_loads(module: Module, definition: Definition, choice: Instruction) -> bool:
    pending, seen = [choice], {choice}
    while pending:
        found = pending.pop()
        if found.opcode in ("phi", "select"):
            for operand in found.values:
                source = definition.code.definition(operand)
                if source is None and (operand.startswith("%") or "(" in operand):
                    return False
                pending += [source] if source is not None and source not in seen else []
                seen.update(pending)
        elif found.opcode != "load" or not is_address(module, definition, found.name):
            return False
    return True
