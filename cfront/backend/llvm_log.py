"""Reads what LLVM printed, and says it again as located diagnostics in the program's own terms."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Final

from cfront.backend import messages
from cfront.backend.asm.problems import PROBLEMS
from cfront.backend.places import OptimizedCode, Places
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.messages import Message
from cfront.basic.source import NOWHERE
from cfront.ir.module import Module, Variable
from cfront.verifier.options import TABLE_ERROR

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.backend.asm.module import Fault, ModuleAssembly

_ENTRY_START: Final = r"(?m)^(?=(?:<unknown>:0: )?(?:error|warning|remark): |LLVM ERROR: )"
_BUILT_IN: Final = r"built-in function '"


class _Rule:
    """What a message of LLVM's means. The pattern's groups are the values of `message`.

    `culprit` matches the instruction at fault in optimised IR, for when LLVM gives no place.
    """

    def __init__(self, pattern: str, message: Message, culprit: str = "") -> None:
        self.pattern: Final = pattern
        self.message: Final = message
        self.culprit: Final = culprit


_RULES: Final = (
    _Rule(r"stack arguments are not supported", messages.TOO_MANY_PARAMETERS),
    _Rule(r"too many arguments", messages.TOO_MANY_ARGUMENTS),
    _Rule(r"pass by value not supported", messages.RECORD_ARGUMENT),
    _Rule(r"(aggregate returns|stack return values) are not supported", messages.LARGE_RETURN),
    _Rule(r"only small returns supported", messages.LARGE_RESULT),
    _Rule(r"unable to allocate function return", messages.LARGE_RESULT, r" (?:i128|fp128) "),
    _Rule(r"variadic functions are not supported", messages.VARIADIC),
    _Rule(r"Invalid usage of the XADD return value", messages.ATOMIC_RESULT),
    _Rule(r"please use 64 bit version", messages.ATOMIC_NEEDS_V3),
    _Rule(rf"please use 32/64 bit version|{_BUILT_IN}__(atomic|sync)_", messages.ATOMIC_WIDTH),
    _Rule(r"sequentially consistent \(seq_cst\)", messages.ATOMIC_ORDER),
    _Rule(r"Cannot select: .* = Atomic(Load|Store)<", messages.ATOMIC_NEEDS_V4),
    _Rule(r"Cannot select: .* = AtomicFence|Runtime fence", messages.ATOMIC_FENCE, r"fence "),
    _Rule(r"Cannot select: .* = Atomic", messages.ATOMIC_OPERATION),
    _Rule(_BUILT_IN + r"(?P<name>mem\w+)'", messages.MEMORY_FUNCTION),
    _Rule(_BUILT_IN + r"__(\w+[hsdtx][fc][23]|fix\w+|float\w+)'", messages.FLOATING_POINT),
    _Rule(_BUILT_IN + r"__\w+ti\d'", messages.WIDE_ARITHMETIC),
    _Rule(_BUILT_IN + r"(?P<name>\w+)'", messages.LIBRARY_CALL),
    _Rule(r"unsupported signed division", messages.SIGNED_DIVISION),
    _Rule(r"unsupported dynamic stack allocation", messages.DYNAMIC_STACK),
    _Rule(
        r"unimplemented opcode|Cannot select: .* = (FRAMEADDR|RETURNADDR|stacksave)",
        messages.FRAME_ACCESS,
        r"@llvm\.(?:returnaddress|frameaddress|stacksave)",
    ),
    _Rule(r"Cannot select: .* = brind", messages.COMPUTED_GOTO),
    _Rule(r"= BlockAddress<|difference across sections", messages.LABEL_ADDRESS, r"blockaddress\("),
    _Rule(r"Cannot select: .* = va(arg|start|copy|end)", messages.VARIABLE_ARGUMENTS),
    _Rule(r"Named registers not implemented", messages.NAMED_REGISTER, r"@llvm\.\w+_register"),
    _Rule(r"Branch target out of insn range", messages.LONG_JUMP),
    _Rule(
        rf'call to (?P<name>{TABLE_ERROR}\S+) marked "\S+ (?P<text>.*)', messages.ADDRESS_IN_DATA
    ),
    _Rule(
        r'call to (?P<name>\S+) marked "dontcall-error":? ?(?P<text>.*)', messages.FORBIDDEN_CALL
    ),
    _Rule(
        r'call to (?P<name>\S+) marked "dontcall-warn":? ?(?P<text>.*)', messages.DISCOURAGED_CALL
    ),
    _Rule(r"invalid operand in inline asm:", messages.ASM_MODIFIER),
    _Rule(r"^error: (?!<)(?P<text>.*(inline as|constraint).*)", messages.ASM_CONSTRAINT),
    _Rule(r"^error: <inline asm>:\d+:\d+: (?P<text>.*)", messages.ASM_CONSTRAINT, r' asm .*"[^"]'),
    _Rule(r"^warning: .*?(?P<text>loop not \w+: .*)", messages.PASS_FAILED),
    _Rule(r"^warning: .*preserve_static_offset", messages.STATIC_OFFSET),
)


def entries(log: str) -> list[str]:
    """One for each of LLVM's messages, with the lines that belong to it."""
    return [entry for entry in re.split(_ENTRY_START, log) if entry.strip()]


class Interpreter:
    def __init__(
        self,
        module: Module,
        assembly: ModuleAssembly | None,
        diagnostics: Diagnostics,
        optimized_ir: Callable[[], str],
    ) -> None:
        self.places: Final = Places(module, diagnostics.sources)
        self._assembly = assembly
        self._diagnostics = diagnostics
        self._optimized_ir = optimized_ir

    def report(self, entry: str) -> bool:
        """Whether the message is one that a program can cause."""
        fault = self._assembly.fault_in(entry) if self._assembly else None
        if fault and "invalid operand in inline asm:" not in entry:
            self.report_fault(fault, entry)
            return True
        for rule in _RULES:
            if match := re.search(rule.pattern, entry):
                return self._apply(rule, entry, match.groupdict())
        return self._report_global(entry)

    def report_fault(self, fault: Fault, entry: str = "") -> None:
        if fault.site.statement:
            locations = fault.site.statement.locations
            location = locations[fault.line if fault.line < len(locations) else 0]
        else:
            statement = fault.site.template.split("\n")[fault.line].strip()
            location = self.places.written(re.escape(statement)) or self.places.written(r"\basm\b")
        if fault.problem:
            self._diagnostics.report(PROBLEMS[fault.problem], location)
        elif said := re.match(
            r"(?:<unknown>:0: )?(error|warning|LLVM ERROR): (?:<.*?>:\d+:\d+: )?(.*)", entry
        ):
            message = messages.ASM_WARNING if said[1] == "warning" else messages.ASM_ERROR
            self._diagnostics.report(message, location, said[2])
        else:
            self._diagnostics.report(messages.ASM_DATA, location)

    def report_library_call(self, name: str) -> None:
        self._apply(_Rule("", messages.LIBRARY_CALL, rf"@{name}\("), "", {"name": name})

    def _report_global(self, entry: str) -> bool:
        items = self.places.module.globals.values()
        clash = re.search(r"(\S+) changed binding to|symbol '(.*)' is already defined", entry)
        address = re.search(r"nsupported expression in static initializer: (.*)", entry)
        owners = [
            item.name
            for item in items
            if address and isinstance(item, Variable) and address[1] in (item.value or "")
        ]
        if clash and any(item.section == (clash[1] or clash[2]) for item in items):
            message, name = messages.NAME_CLASH, clash[1] or clash[2]
        elif owners:
            message, name = messages.STATIC_ADDRESS, owners[0]
        else:
            return False
        self._diagnostics.report(message, self.places.definition(name), name.rpartition(".")[2])
        return True

    def _apply(self, rule: _Rule, entry: str, values: dict[str, str]) -> bool:
        named = re.search(r"in function (\S+) |In function: (\S+)", entry)
        function = named[1] or named[2] if named else ""
        location = self._stated_location(entry)
        culprit = rule.culprit or (rf"@{values['name']}\(" if "dontcall" in entry else "")
        if rule.message is messages.LONG_JUMP:
            function = self._optimized().largest_function()
        elif not location and not function and culprit:
            location, function = self._optimized().instruction(culprit)
            if not function and rule.message in (messages.FRAME_ACCESS, messages.LABEL_ADDRESS):
                return False
        callee = re.search(r"GlobalAddress<ptr @(\S+)>", entry)
        text = re.sub(r" at line \d+$", "", values.get("text", ""))
        definition = self.places.definition(function) if function else NOWHERE
        self._diagnostics.report(
            rule.message,
            location or definition,
            function,
            f"'{callee[1]}'" if callee else "a helper or function pointer",
            values.get("name", ""),
            text,
        )
        if location and function:
            self._diagnostics.report(messages.IN_FUNCTION, definition, function)
        return True

    def _optimized(self) -> OptimizedCode:
        return OptimizedCode(self._optimized_ir(), self.places)

    def _stated_location(self, entry: str) -> int:
        if cookie := re.search(r" at line (\d+)$", entry.rstrip()):
            return int(cookie[1])
        pattern = r"(?:error|warning): (.+?):(\d+):(\d+): |LLVM ERROR: .*, (.+?):(\d+):(\d+)"
        if place := re.match(pattern, entry.partition(" @[")[0]):
            file, line, column = filter(None, place.groups())
            return self.places.at(file, int(line), int(column))
        return NOWHERE
