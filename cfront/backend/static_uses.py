"""Reads in a part's optimised IR what has become of the static variables that parts share.

In the whole module, LLVM takes a static variable for a constant if nothing changes it once calls
are inlined. A program may need that: a call through a table of functions becomes a direct one.
LLVM also sees through one that is only ever given a constant, so such a store is no sure change.
"""

from __future__ import annotations

_DERIVING = ("getelementptr ", "select ", "phi ", "addrspacecast ")
_COPIES = ("@llvm.memcpy", "@llvm.memmove")


def changes(ir: str, addresses: tuple[str, ...]) -> dict[str, bool]:
    """For each address that is still used: whether it is surely changed, or handed out."""
    found: dict[str, bool] = {}
    functions = [text.partition("\n}\n")[0] + "\n" for text in ir.split("\ndefine ")[1:]]
    statics = [text[: text.index("\n")] for text in functions if text.startswith("internal ")]
    for address in addresses:
        for function in functions:
            if not found.get(address) and _lines_with(function, address):
                found[address] = _is_changed(function, address, statics)
    return found


def _is_changed(function: str, address: str, statics: list[str]) -> bool:
    """`statics` has the first line of each static function, into which LLVM can follow it."""
    pointers = [address]
    for pointer in pointers:
        for line in _lines_with(function, pointer):
            result, _, operation = line.partition(" = ") if line[0] == "%" else ("", "", line)
            if not operation.startswith(_DERIVING):
                if not _may_keep_value_known(operation, pointer, statics):
                    return True
            elif result not in pointers:
                pointers.append(result)
    return False


def _may_keep_value_known(operation: str, pointer: str, statics: list[str]) -> bool:
    if operation.startswith("store "):
        value = operation.partition(", ptr ")[0]
        return "%" not in value and " volatile " not in value
    if not operation.startswith(("call ", "tail call ")):
        return operation.startswith(("load ", "icmp ")) and " volatile " not in operation
    callee, _, arguments = operation[max(operation.find(" @"), 0) + 1 :].partition("(")
    if callee.startswith(_COPIES):
        return not _lines_with(arguments.partition(", ptr ")[0] + "\n", pointer)
    return any(f" {callee}(" in head for head in statics)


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
