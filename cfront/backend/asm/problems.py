"""What can be wrong with a statement. The keys also travel through LLVM, in comments."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error

MAX_TOKENS: Final = 1000
MAX_REPEATS: Final = 250_000
MAX_FILL: Final = 1 << 24

PROBLEMS: Final = {
    "mnemonic": error("invalid register/token name"),
    "operand": error("invalid operand for instruction"),
    "incomplete": error("too few operands for instruction"),
    "token": error("unexpected token"),
    "directive": error("unknown directive"),
    "unclosed": error("this block is not closed in the same template"),
    "same-register": error("operand is not the same as the dst register"),
    "offset": error("operand is not a 16-bit signed integer"),
    "immediate": error("operand is not a 32-bit integer; only 'rN = VALUE ll' takes more"),
    "address-space": error("address space is not a 16-bit unsigned integer"),
    "pseudo": error("pseudo source is not an integer from 0 to 15"),
    "target": error("jump target is not a label in this section"),
    "distance": error("jump is longer than 32767 instructions; 'gotol' of -mcpu=v4 goes further"),
    "complexity": error("assembly statement is too long or has too many operands of unknown kind"),
    "repeats": error(f"assembly in this file repeats more than {MAX_REPEATS} times"),
    "fill": error(f"size is not a constant, or takes this file's padding past {MAX_FILL} bytes"),
}


class BadStatement(Exception):
    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem: Final = problem
