"""What code generation can report."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import Message, error

UNSUPPORTED: Final = error("cannot compile this {0} yet")
NOT_ON_BPF: Final = error("{0} is not supported on BPF")
ATOMIC_SIZE: Final = error("an atomic operation on {0} bytes has no {1} instruction")
ATOMIC_CPU: Final = error("{0} needs -mcpu={1} or later, and this is -mcpu={2}")
ATOMIC_RETRY: Final = error(
    "BPF has no instruction for this atomic operation; use compare-and-swap in a bounded loop"
)
HUGE_ON_STACK: Final = error("an object of type {0} needs {1} bytes of stack, far over the limit")
HUGE_BY_VALUE: Final = error("{0} is passed by value, and is over the limit of {1} bytes")


class Refusal(Exception):
    """Gives up on the function or variable that is being emitted, with a located error."""

    def __init__(self, message: Message, loc: int, *values: object) -> None:
        super().__init__(message.text)
        self.message: Final = message
        self.loc: Final = loc
        self.values: Final = values
