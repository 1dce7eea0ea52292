"""Decide which faulty instructions stop an object from loading on one kernel.

libbpf replaces such an instruction with an invalid one, so the object loads exactly when the
verifier never gets there. Whether it does may also depend on values that are fixed at load time.
"""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction
from cfront.btf import types
from cfront.tools.check import kconfig, values
from cfront.tools.check.bpf_object import BpfObject, Function, Setting
from cfront.tools.check.flow import Explorer, Image
from cfront.tools.check.local_guards import LocalGuards
from cfront.tools.check.target_kernel import TargetKernel
from cfront.tools.check.values import Value

# The ways to follow a program: how many paths are kept apart, and whether the rest are merged.
_MERGED: Final = (0, True)  # quick, and what it does not reach is out of reach
_FEW_PATHS: Final = (2, False)  # quick, and what it reaches is within reach
_MANY_PATHS: Final = (32, True)
_THOROUGH: Final = (_MERGED, _MANY_PATHS)


class Reach(NamedTuple):
    """A way to an instruction. With a `condition`, the object as it stands may not take it."""

    program: str
    condition: str = ""


class Guards:
    """Collects what libbpf would write into an object, then asks what can still be reached."""

    def __init__(self, subject: BpfObject, target: TargetKernel) -> None:
        self._object = subject
        self._kernel = target.kernel
        # The least and the greatest value of each __kconfig variable, as far as they are known.
        self._bounds = {
            setting.name: kconfig.bounds(subject.btf, subject.externs[setting.name], target)
            for setting in subject.settings
            if setting.from_kernel
        }
        self._constants_read: dict[Function, set[int]] = {}  # by program: their addresses
        self._code = subject.code.copy()
        self._addresses = subject.addresses.copy()

    def patch(self, index: int, value: int) -> None:
        """Write a relocation's value into its instruction."""
        opcode, dst, src, offset, imm = self._code[index].fields()
        if opcode == bpf.LOAD_64:
            self._code[index + 1] = Instruction(0, 0, 0, 0, value >> 32)
        if opcode & bpf.CLASS_MASK in bpf.MEMORY_CLASSES:
            offset = value
        else:
            imm = (value & 0x7FFFFFFF) - (value & 0x80000000)
        self._code[index] = Instruction(opcode, dst, src, offset, imm)

    def set_address(self, index: int, address: Value) -> None:
        self._addresses[index] = address

    def reach(self, groups: list[set[int]]) -> dict[int, Reach]:
        """Ways to faulty instructions: for each group, to one of those that are least guarded."""
        nearby = LocalGuards(self._object, self._code)
        suspects = {index for index in set().union(*groups) if not nearby.rule_out(index)}
        programs = self._object.programs
        loaded = [program for program in programs if program.autoloads]
        undecided = [each for each in self._object.settings if not self._is_known(each)]
        unknown = {setting.address for setting in undecided if setting.from_kernel}
        any_setting = self._image(undecided, 0)
        suspects = set(self._search(programs, any_setting, suspects, [_MERGED]))
        ever: dict[int, Function] = {}
        certain: set[int] = set()
        for ways in ([_FEW_PATHS], _THOROUGH):
            found = self._search(loaded, self._image([], 0), suspects, ways)
            # An error must not depend on what is not known of the kernel, so try both extremes.
            swayed = {i for i, program in found.items() if unknown & self._constants_read[program]}
            certain |= found.keys() - swayed
            certain |= self._search(loaded, self._image([], 1), swayed, ways).keys()
            ever |= found
            suspects &= _unsettled(groups, certain)
        possible = ever.copy()
        for ways in ([_FEW_PATHS], [_MANY_PATHS]) if undecided or loaded != programs else ():
            suspects &= _unsettled(groups, set(possible))
            possible |= self._search(programs, any_setting, suspects, ways)
        reaches = {index: Reach(ever[index].name) for index in certain}
        for index, program in possible.items():
            if index in ever:
                condition = "some __kconfig values lead there"
            elif not program.autoloads:
                condition = "the loader switches the program on"
            else:
                kinds = {
                    "__kconfig" if each.from_kernel else "const volatile" for each in undecided
                }
                condition = f"other {' or '.join(sorted(kinds))} values lead there"
            reaches.setdefault(index, Reach(program.name, condition))
        return reaches

    def _is_known(self, setting: Setting) -> bool:
        bounds = self._bounds.get(setting.name)
        return bounds is not None and bounds[0] == bounds[1]

    def _image(self, left_open: list[Setting], filler: int) -> Image:
        """`filler` is 0 to switch every kconfig value off, or 1 for on, large and new."""
        constants = self._object.constants.copy()
        ranges = {}
        for setting in self._object.settings:
            if setting.from_kernel and setting.size:
                largest = 1 if setting.size == 1 else (1 << 8 * setting.size - 1) - 1
                bounds = self._bounds[setting.name]
                if bounds is not None:
                    ranges[setting.address, setting.size] = values.between(*bounds)
                value = (bounds or (0, largest))[filler] % (1 << 8 * setting.size)
                constants[setting.address : setting.address + setting.size] = value.to_bytes(
                    setting.size, "big" if self._object.btf.big_endian else "little"
                )
        open_addresses = frozenset(
            address
            for setting in left_open
            for address in range(
                setting.address, min(setting.address + setting.size, len(constants))
            )
        )
        stops = frozenset(self._object.load_stops)
        return Image(self._code, self._addresses, stops, bytes(constants), open_addresses, ranges)

    def _search(
        self,
        programs: list[Function],
        image: Image,
        faulty: set[int],
        ways: Sequence[tuple[int, bool]],
    ) -> dict[int, Function]:
        """Each reachable one of `faulty`, with the first program that reaches it."""
        found: dict[int, Function] = {}
        owners = {index: self._object.function_at(index) for index in faulty}
        for program in programs if faulty else ():
            tree = self._object.call_tree(program)
            functions = set(tree)
            suspects = {i for i, owner in owners.items() if owner in functions and i not in found}
            for kept_apart, merges in ways:
                if suspects:
                    explorer = Explorer(self._object, image, suspects, kept_apart, merges)
                    suspects -= explorer.unreached(list(self._entries(tree)))
                    self._constants_read.setdefault(program, set()).update(explorer.constants_read)
            found.update(dict.fromkeys(suspects, program))
        return found

    def _entries(self, tree: list[Function]) -> Iterator[Function]:
        """Where the verifier starts: the program, and functions that it checks uncalled."""
        program = tree[0]
        yield program
        if program.exception_callback is not None:
            yield program.exception_callback
        if self._verifies_dead_functions():
            yield from (function for function in tree[1:] if function.is_global)

    def _verifies_dead_functions(self) -> bool:
        """Before Linux 6.8 it checked every global function, not noting which are called."""
        found = self._kernel.btf.find("bpf_func_info_aux", types.STRUCT)
        return bool(found) and all(m.name != "called" for m in self._kernel.btf[found[0]].members)


def _unsettled(groups: list[set[int]], reached: set[int]) -> set[int]:
    """The instructions of the groups that have none in `reached`."""
    return set().union(*(group for group in groups if group.isdisjoint(reached)))
