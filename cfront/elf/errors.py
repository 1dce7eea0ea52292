"""The one error that reading an ELF file raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class ElfError(Exception):
    """A file is unreadable, foreign or damaged. `str()` gives "FILE: CAUSE"."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(file, cause)
        self.file = file
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"


@contextmanager
def reading(file: str, part: str) -> Iterator[None]:
    """Report whatever pyelftools raises in the block as damage to `part` of `file`.

    On bad input it raises assertions, lookup and arithmetic errors as well as its own class.
    """
    try:
        yield
    except ElfError:
        raise
    except Exception as error:
        detail = str(error) or type(error).__name__
        raise ElfError(file, f"damaged {part} ({detail})") from error
