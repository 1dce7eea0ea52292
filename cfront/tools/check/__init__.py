"""Whether a BPF program finds what it needs in given kernels. docs/check.md is the manual."""

from cfront.tools.check.inputs import Input
from cfront.tools.check.report import Report
from cfront.tools.check.run import check

__all__ = ["Input", "Report", "check"]
