"""The effect of `-W` flags and diagnostic pragmas on each message."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import ERROR, IGNORED, WARNING, Message
from cfront.basic.warning_groups import covers


class WarningState:
    """Immutable, so that a declaration can keep the state it was written under.

    A setting is a flag without its `-W` (`all`, `no-unused`, `error`, `error=x`, `no-error=x`), or
    `warning=x` from a pragma, which switches x on as a warning whatever `-Werror` says.
    """

    def __init__(self, settings: tuple[str, ...], silent: bool) -> None:
        self.settings: Final = settings
        self.silent: Final = silent
        choices = [each for each in settings if each.removeprefix("no-") == "system-headers"]
        self.shows_system_headers: Final = choices[-1:] == ["system-headers"]
        self._severities: Final[dict[Message, str]] = {}

    def with_setting(self, setting: str) -> WarningState:
        return WarningState((*self.settings, setting), self.silent)

    def severity(self, message: Message) -> str:
        if not message.group:
            return message.severity
        known = self._severities.get(message)
        if known is None:
            known = self._severities[message] = self._resolve(message)
        return known

    def _resolve(self, message: Message) -> str:
        enabled = not message.off
        is_error: bool | None = True if message.severity == ERROR else None
        all_errors = False
        for setting in self.settings:
            action, _, group = setting.rpartition("=")
            if setting in ("error", "no-error"):
                all_errors = setting == "error"
            elif not action:
                if covers(group.removeprefix("no-"), message.group):
                    enabled = not group.startswith("no-")
            elif action in ("error", "no-error", "warning") and covers(group, message.group):
                is_error = action == "error"
                enabled = enabled or action != "no-error"
        if not enabled or (self.silent and not (is_error and message.severity == ERROR)):
            return IGNORED
        if is_error is None:
            is_error = all_errors and not message.own
        return ERROR if is_error else WARNING
