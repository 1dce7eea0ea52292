"""A kernel's `LINUX_KERNEL_VERSION`, as libbpf would give it. BTF does not record it."""

import platform
import re
from pathlib import Path
from typing import Final, NamedTuple

_NUMBERS: Final = r"(\d+)\.(\d+)\.(\d+)"
# Debian and Ubuntu keep the third number of a release at 0, and name the true one elsewhere.
_DEBIAN: Final = r"#.*?Debian " + _NUMBERS
_UBUNTU: Final = r"Ubuntu \S+ " + _NUMBERS
_FILE_NAME: Final = r"(?:(?:vm)?linu[xz]-)?([3-9])\.(\d{1,3})(?!\d)(?:\.(\d+)(?!\d)(-\d)?)?"
_UBUNTU_SIGNATURE: Final = Path("/proc/version_signature")
_MAX_PATCH: Final = 255  # a version's code has one byte for it


class Version(NamedTuple):
    major: int
    minor: int
    patch: int | None  # None where it may be any

    def __str__(self) -> str:
        return ".".join(str(number) for number in self if number is not None)

    def codes(self) -> tuple[int, int]:
        """The least and the greatest value that `LINUX_KERNEL_VERSION` may have."""
        series = self.major << 16 | self.minor << 8
        if self.patch is None:
            return series, series | _MAX_PATCH
        return (series | min(self.patch, _MAX_PATCH),) * 2


def of_running_kernel() -> Version | None:
    signature = _UBUNTU_SIGNATURE.read_text() if _UBUNTU_SIGNATURE.exists() else ""
    return _of_banner(f"{platform.release()} {platform.version()} {signature}")


def of_file(name: str, image: bytes) -> Version | None:
    """From the banner in an unpacked kernel, or failing that from the start of the file's name."""
    if banner := re.search(rb"Linux version (\d[^\n\0]*)", image):
        return _of_banner(banner[1].decode(errors="replace"))
    match = re.match(_FILE_NAME, name)
    if match is None:
        return None
    is_vague = match[3] is None or (match[3] == "0" and match[4] is not None)
    return Version(int(match[1]), int(match[2]), None if is_vague else int(match[3]))


def _of_banner(text: str) -> Version | None:
    """`text` is the release and, after a `#`, the build. The compiler's version may lie between."""
    build = text[text.find("#") :]
    match = re.search(_UBUNTU, build) or re.search(_DEBIAN, build) or re.match(_NUMBERS, text)
    return match and Version(int(match[1]), int(match[2]), int(match[3]))
