"""All that the checks may ask about one kernel and its loader."""

import re
from typing import Final

from cfront.btf.core import Kernel
from cfront.tools.check.spelling import Speller
from cfront.tools.check.versions import Version

Release = tuple[int, int]
OLDEST_LIBBPF: Final = (1, 1)


def release_of(text: str) -> Release:
    """A release of libbpf, from a text such as "1.4" or "1.4.2". Raises ValueError."""
    match = re.fullmatch(r"(\d+)\.(\d+)(\.\d+)?", text)
    if match is None or (int(match[1]), int(match[2])) < OLDEST_LIBBPF:
        raise ValueError(f"'{text}' is not a version of libbpf from 1.1 on")
    return int(match[1]), int(match[2])


class TargetKernel:
    def __init__(
        self,
        kernel: Kernel,
        version: Version | None,
        config: dict[str, str] | None,
        libbpf: Release | None,
    ) -> None:
        self.kernel = kernel
        self.btf = kernel.btf
        self.version = version
        self.config = config  # the options that are set, where its configuration was found
        self.libbpf = libbpf  # the oldest that will load the programs, if the user has said
        self._answers: dict[str, bool] = {}
        self.speller = Speller(kernel.btf)
        # BTF that is cut down to one program's needs says nothing of what else the kernel has.
        self.is_whole = self.btf.has_string("bpf_verifier_env")

    def has(self, witness: str) -> bool | None:
        """Whether the kernel has the feature that brought this name, or None if BTF cannot tell.

        Version numbers would not do: distributions carry features back to older kernels.
        """
        if self.is_whole and witness not in self._answers:
            self._answers[witness] = self.btf.has_string(witness)
        return self._answers.get(witness)
