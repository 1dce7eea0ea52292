"""Decide which faulty instructions stop an object from loading on one kernel.

libbpf replaces such an instruction with an invalid one, so the object loads exactly when the
verifier never gets there. Whether it does may also depend on values that are fixed at load time.
"""

from collections.abc import Iterator
from typing import Final, NamedTuple

from cfront.bpf import instructions as bpf
from cfront.bpf.instructions import Instruction
from cfront.btf import types
from cfront.tools.check import kconfig, values
from cfront.tools.check.bpf_object import BpfObject, Function, Setting, call_tree
from cfront.tools.check.flow import Explorer, Image
from cfront.tools.check.local_guards import LocalGuards
from cfront.tools.check.target_kernel import TargetKernel
from cfront.tools.check.values import Value

# How many paths each pass keeps apart. A pass seeks only what the one before did not rule out.
_QUICK: Final = (0,)
_THOROUGH: Final = (0, 32)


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
        self._code = subject.code.copy()
        self._addresses = subject.addresses.copy()

    def patch(self, index: int, value: int) -> None:
        """Write a relocation's value into its instruction."""
        opcode, dst, src, offset, imm = self._code[index]
        if opcode == bpf.LOAD_64:
            self._code[index + 1] = Instruction(0, 0, 0, 0, value >> 32)
        if opcode & bpf.CLASS_MASK in bpf.MEMORY_CLASSES:
            offset = value
        else:
            imm = (value & 0x7FFFFFFF) - (value & 0x80000000)
        self._code[index] = Instruction(opcode, dst, src, offset, imm)

    def set_address(self, index: int, address: Value) -> None:
        self._addresses[index] = address

    def reach(self, faulty: set[int]) -> dict[int, Reach]:
        """The faulty instructions that are not guarded, each with one way to it."""
        nearby = LocalGuards(self._object, self._code)
        faulty = {index for index in faulty if not nearby.rule_out(index)}
        programs = self._object.programs
        loaded = [program for program in programs if program.autoloads]
        undecided = [each for each in self._object.settings if not self._is_known(each)]
        any_setting = self._image(undecided, 0)
        suspects = set(self._search(programs, any_setting, faulty, _QUICK))
        ever = certain = self._search(loaded, self._image([], 0), suspects, _THOROUGH)
        # An error must not depend on what is not known of the kernel, so try both extremes.
        if any(setting.from_kernel for setting in undecided):
            certain = self._search(loaded, self._image([], 1), set(ever), _THOROUGH)
        possible = ever.copy()
        if undecided or loaded != programs:
            possible |= self._search(programs, any_setting, suspects - set(ever), _THOROUGH)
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
        return Image(self._code, self._addresses, bytes(constants), open_addresses, ranges)

    def _search(
        self, programs: list[Function], image: Image, faulty: set[int], passes: tuple[int, ...]
    ) -> dict[int, Function]:
        """Each reachable one of `faulty`, with the first program that reaches it."""
        found: dict[int, Function] = {}
        owners = {index: self._object.function_at(index) for index in faulty}
        for program in programs if faulty else ():
            tree = call_tree(program)
            functions = set(tree)
            suspects = {i for i, owner in owners.items() if owner in functions and i not in found}
            for kept_apart in passes:
                if suspects:
                    explorer = Explorer(self._object, image, suspects, kept_apart)
                    suspects -= explorer.unreached(list(self._entries(tree)))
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
