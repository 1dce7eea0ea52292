"""`cfront.load`, and what it gives: an object in a kernel, with the compiler's types."""

from __future__ import annotations

import builtins
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypedDict, Unpack

from cfront.btf import types
from cfront.btf.reader import Btf
from cfront.elf.contents import read_bytes
from cfront.runtime.errors import BpfError
from cfront.runtime.libbpf import find_libbpf
from cfront.runtime.maps import Globals, Map, Variable
from cfront.runtime.names import Named
from cfront.runtime.raw import EVERYTHING, PATH, STATISTICS, RawObject
from cfront.runtime.values import Codec, Types
from cfront.tools import programs as sources
from cfront.tools.programs import AnyPath, Built

if TYPE_CHECKING:
    from cfront.api.entry import Settings
    from cfront.runtime.raw import ProgramFacts
else:
    Settings = TypedDict("Settings", {})  # noqa: UP013 (the real one would import the compiler)

# Opens an object's bytes under a name, with the BTF to relocate against.
Opener = Callable[[bytes, str, bytes], RawObject]

_STEPS = re.compile(r"^processed (\d+) insns", re.M)
# Older kernels give a sum such as `8+24`, and newer ones a line for each function.
_STACK = re.compile(r"^(?:stack depth|subprog \d+ \(.* stack) ([\d+]+)", re.M)
_MICROSECONDS = re.compile(r"^verification time (\d+) usec", re.M)
_SLOWDOWN_BY_LOGGING = 30  # generous: it is 4 for a plain loop, and grows with the stack in use
_ON_INTERFACES = ("xdp", "sched_cls")


class LoadOptions(Settings, total=False):
    """The keywords of `load`. Those of `compile` apply to a C file."""

    programs: Iterable[str] | None
    globals: Mapping[str, Any]
    max_entries: Mapping[str, int]
    btf: AnyPath | bytes
    verbose: bool


def load(
    program: sources.Program, *, libbpf: AnyPath | None = None, **options: Unpack[LoadOptions]
) -> Loaded:
    """Loads a unit, a C file, an object or its bytes into this machine's kernel.

    Raises `LoadError` if it is refused, and `BpfError` if libbpf or the right to load is missing.
    """
    library = find_libbpf(libbpf)
    return load_with(lambda *what: RawObject(library, *what), program, options)


def load_with(
    opener: Opener, program: sources.Program, options: LoadOptions, timeout: float = math.inf
) -> Loaded:
    """`timeout` is the time that one attempt to load must stay under."""
    settings: Any = {k: v for k, v in options.items() if k not in _OWN_KEYWORDS}
    built = sources.build(program, **settings)
    if settings and (built.unit is None or built.unit is program):
        raise TypeError(f"unexpected keyword argument '{next(iter(settings))}' for a built program")
    loaded = Loaded(opener, built, options.get("btf", b""))
    try:
        loaded._load(options, timeout)
    except BaseException:
        loaded.close()
        raise
    return loaded


_OWN_KEYWORDS = ("programs", "globals", "max_entries", "btf", "verbose")


class Loaded:
    """An object in a kernel. Closing it, as `with` does, detaches and frees everything."""

    def __init__(self, opener: Opener, built: Built, target: AnyPath | bytes) -> None:
        self._built = built
        self._target = target if isinstance(target, bytes) else read_bytes(target)
        # libbpf names the maps of variables after the object, and cuts that name at a dot.
        self._opened = opener(built.data, "cfront", self._target)
        self._is_open = True
        self.log = ""
        description = self._opened.describe()
        if isinstance(description, str):
            self.close()
            raise self._refusal(0, description, {})
        self._btf_data, programs, maps, self.cpus = description
        self._sections = [facts for facts in maps if facts[2]]
        self.programs = Named("program", ((facts[0], Program(self, facts)) for facts in programs))
        self.maps = Named("map", ((facts[0], Map(self, facts)) for facts in maps if not facts[2]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Loaded {self._built.name}{'' if self._is_open else ', closed'}>"

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._opened.close()

    @cached_property
    def globals(self) -> Globals:
        return Globals(self, Named("global variable", self._variables()))

    def attach(self) -> None:
        """Attaches each program whose section names a place, and each struct_ops map."""
        attached = [self._raw.attach(name) for name in self.programs]
        operations = [name for name, map in self.maps.items() if map.type == "struct_ops"]
        for name in operations:
            self._raw.register(name)
        if not any(attached) and not operations:
            raise BpfError(
                "no program's section says where to attach it;"
                " for XDP and tc, call programs[NAME].attach(INTERFACE)"
            )

    def run_all(self, runs: Iterable[tuple[str, bytes, Any]]) -> list[RunResult]:
        """`Program.run` for each name, packet and context. In a guest this saves the waits."""
        return self._run([(self.programs[name], packet, given, 1) for name, packet, given in runs])

    def ctypes(self, name: str) -> builtins.type[Any]:
        """A class for a C type: as in the object's BTF, or failing that as in its source."""
        found = self._types.find(name) if self._btf_data else None
        if found is not None:
            return self._types.ctypes(found)
        if self._built.unit is not None:
            return self._built.unit.ctypes(name)
        raise LookupError(
            f"the BTF of {self._built.name} has no type '{name}':"
            " load the C file, or compile it with --keep-type"
        )

    @property
    def _raw(self) -> RawObject:
        if not self._is_open:
            raise BpfError(f"{self._built.name} has been closed")
        return self._opened

    @cached_property
    def _types(self) -> Types:
        return Types(Btf(self._btf_data, self._built.name))

    def _variables(self) -> Iterator[tuple[str, Variable]]:
        for map, _, _, _, _, _, section_id in self._sections:
            if section_id:
                btf = self._types.btf
                section = btf[section_id]
                is_constant = section.name.startswith((".rodata", ".kconfig"))
                for entry in section.members:
                    variable = btf[entry.type]
                    place = entry.bit_offset // 8, entry.bit_size // 8
                    yield variable.name, Variable(map, *place, variable.type, is_constant)

    def _load(self, options: LoadOptions, timeout: float) -> None:
        wanted = options.get("programs")
        if isinstance(wanted, str):
            raise TypeError("programs must be a list of names, not str")
        chosen = None if wanted is None else [self.programs[name].name for name in wanted]
        values = [self.globals._encoded(*each) for each in options.get("globals", {}).items()]
        sizes = {self.maps[name].name: n for name, n in options.get("max_entries", {}).items()}
        level = EVERYTHING if options.get("verbose") else STATISTICS
        number, messages, logs = self._raw.load(chosen, values, sizes, level, {})

        def log_with_path(name: str) -> str | None:
            """Logging the verifier's way is slow, so only a refused program is tried with it."""
            if level == EVERYTHING:
                return logs[name]
            taken = _MICROSECONDS.search(logs[name])
            if taken and int(taken[1]) / 1e6 * _SLOWDOWN_BY_LOGGING > timeout:
                return None
            return self._raw.load(chosen, values, sizes, level, {name: PATH})[2].get(name, "")

        if number:
            raise self._refusal(number, messages, logs, log_with_path)
        self.log = messages + "".join(f"prog '{name}':\n{log}" for name, log in logs.items())
        for name, log in logs.items():
            self.programs[name]._note_cost(log)
        self.programs = Named("loaded program", ((name, self.programs[name]) for name in logs))

    def _refusal(
        self,
        number: int,
        messages: str,
        logs: dict[str, str],
        retrace: Callable[[str], str | None] | None = None,
    ) -> BpfError:
        from cfront.runtime.refusals.explain import explain

        return explain(self._built, number, messages, logs, retrace)

    def _run(self, runs: list[tuple[Program, bytes, Any, int]]) -> list[RunResult]:
        requests = [
            (program.name, bytes(packet), program._encode_context(context), repeat)
            for program, packet, context, repeat in runs
        ]
        outcomes = self._raw.run(requests) if requests else []
        results = []
        for run, (value, packet, context, time) in zip(runs, outcomes, strict=True):
            is_raw = run[2] is None or isinstance(run[2], bytes)
            results.append(
                RunResult(
                    value, packet, context if is_raw else run[0]._context.decode(context), time
                )
            )
        return results


class RunResult(NamedTuple):
    value: int  # what the program returned, as a C int
    packet: bytes
    context: Any  # bytes if it was given as bytes
    nanoseconds: int  # for each run, where the kernel measures it


class Program:
    """A program in the kernel. `steps` is how many instructions the verifier went through, and
    `stack` the bytes of stack of all its functions together."""

    def __init__(self, owner: Loaded, facts: ProgramFacts) -> None:
        self._owner = owner
        self.name, self.section, self.type = facts
        self.steps = self.stack = 0

    def __repr__(self) -> str:
        return f"<Program {self.name}, {self.section}>"

    @property
    def fd(self) -> int:
        return self._owner._raw.program_fd(self.name)

    def attach(self, interface: str | None = None, *, egress: bool = False) -> None:
        """Attaches it where its section says, or for XDP and tc to a network interface."""
        needs_interface = self.type in _ON_INTERFACES
        if needs_interface != (interface is not None) or (egress and self.type != "sched_cls"):
            problem = "needs an interface" if interface is None else "cannot be attached there"
            raise BpfError(f"'{self.name}' is a program of type {self.type}, and {problem}")
        if interface is not None:
            egress = egress or self.section.endswith("/egress")
            self._owner._raw.attach_to_interface(self.name, interface, egress)
        elif not self._owner._raw.attach(self.name):
            raise BpfError(
                f"the section '{self.section}' does not say where to attach '{self.name}'"
            )

    def run(self, packet: bytes = b"", context: Any = None, *, repeat: int = 1) -> RunResult:
        """Runs it on a packet, 64 zero bytes by default, or on a value for its parameter."""
        return self._owner._run([(self, packet, context, repeat)])[0]

    def _note_cost(self, log: str) -> None:
        self.steps = sum(map(int, _STEPS.findall(log)))
        self.stack = sum(int(size) for each in _STACK.findall(log) for size in each.split("+"))

    def _encode_context(self, context: Any) -> bytes:
        if context is None or isinstance(context, bytes):
            return context or b""
        return self._context.encode(context)

    @cached_property
    def _context(self) -> Codec:
        """For what the program's parameter points at."""
        if self._owner._btf_data:
            btf = self._owner._types.btf
            for function in btf.find(self.name, types.FUNC):
                for parameter in btf[btf[function].type].members:
                    pointee = btf.strip(parameter.type).type
                    if btf.size_of(pointee):
                        return self._owner._types.codec(pointee)
        raise TypeError(f"the context of '{self.name}' has no type, so it must be given as bytes")
