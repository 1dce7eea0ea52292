"""Reads in a part's optimised IR what has become of the static variables that parts share.

In the whole module, LLVM takes a static variable for a constant if nothing changes it once calls
are inlined. A program may need that: a call through a table of functions becomes a direct one.
LLVM also sees through one that is only given its initial value again, or one constant address.
"""

from __future__ import annotations

_DERIVING = ("getelementptr ", "select ", "phi ", "addrspacecast ")
_COPIES = ("@llvm.memcpy", "@llvm.memmove")


def changes(ir: str, variables: tuple[tuple[str, str], ...]) -> dict[str, bool]:
    """For each address, with its initial value, that is still used: whether it surely changes."""
    found: dict[str, bool] = {}
    functions = [text.partition("\n}\n")[0] + "\n" for text in ir.split("\ndefine ")[1:]]
    statics = [text[: text.index("\n")] for text in functions if text.startswith("internal ")]
    for address, initial in variables:
        for function in functions:
            if not found.get(address) and _lines_with(function, address):
                found[address] = _is_changed(function, address, initial, statics)
    return found


def _is_changed(function: str, address: str, initial: str, statics: list[str]) -> bool:
    """`statics` has the first line of each static function, into which LLVM can follow it."""
    pointers = [address]
    for pointer in pointers:
        for line in _lines_with(function, pointer):
            result, _, operation = line.partition(" = ") if line[0] == "%" else ("", "", line)
            if not operation.startswith(_DERIVING):
                if not _may_keep_value_known(operation, pointer, initial, statics):
                    return True
            elif result not in pointers:
                pointers.append(result)
    return False


def _may_keep_value_known(operation: str, pointer: str, initial: str, statics: list[str]) -> bool:
    if operation.startswith("store "):
        value = operation.partition(", ptr ")[0]
        is_constant = "%" not in value and " volatile " not in value
        return is_constant and not _differ(value.rpartition(" ")[2], initial)
    if not operation.startswith(("call ", "tail call ")):
        return operation.startswith(("load ", "icmp ")) and " volatile " not in operation
    callee, _, arguments = operation[max(operation.find(" @"), 0) + 1 :].partition("(")
    if callee.startswith(_COPIES):
        return not _lines_with(arguments.partition(", ptr ")[0] + "\n", pointer)
    return any(f" {callee}(" in head for head in statics)


def _differ(stored: str, initial: str) -> bool:
    """Whether both are numbers and unequal in their low byte, which no sign can disguise."""
    numbers = [stored, "0" if initial == "zeroinitializer" else initial]
    is_numeric = all(each.removeprefix("-").isdigit() for each in numbers)
    return is_numeric and (int(numbers[0]) - int(numbers[1])) % 256 != 0


def _lines_with(text: str, operand: str) -> list[str]:
    lines = []
    at = text.find(" " + operand)
    while at >= 0:
        end = at + 1 + len(operand)
        line = text[text.rfind("\n", 0, at) + 1 : text.find("\n", at)].lstrip()
        if text[end] in ",) \n" and not line.startswith(operand + " = "):
            lines.append(line)
        at = text.find(" " + operand, end)
    return lines
