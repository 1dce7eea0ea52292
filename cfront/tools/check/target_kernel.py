"""All that the checks may ask about one kernel."""

from cfront.btf.core import Kernel
from cfront.tools.check.spelling import Speller
from cfront.tools.check.versions import Version


class TargetKernel:
    def __init__(
        self, kernel: Kernel, version: Version | None, config: dict[str, str] | None
    ) -> None:
        self.kernel = kernel
        self.btf = kernel.btf
        self.version = version
        self.config = config  # the options that are set, where its configuration was found
        self.speller = Speller(kernel.btf)
        # BTF that is cut down to one program's needs says nothing of what else the kernel has.
        self.is_whole = self.btf.has_string("bpf_verifier_env")

    def has(self, witness: str) -> bool | None:
        """Whether the kernel has the feature that brought this name, or None if BTF cannot tell.

        Version numbers would not do: distributions carry features back to older kernels.
        """
        return self.btf.has_string(witness) if self.is_whole else None
