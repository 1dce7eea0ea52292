"""One module's way through LLVM."""

from __future__ import annotations

import os
from collections.abc import Callable

from cfront.backend.errors import InternalError
from cfront.backend.protocol import SUCCEEDED, Job, Reply
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.source import encode


class Compilation:
    def __init__(
        self, execute: Callable[[Job], Reply], ir: str, options: Options, diagnostics: Diagnostics
    ) -> None:
        self.execute = execute
        self.ir = ir
        self.options = options
        self.diagnostics = diagnostics

    def produce(self, output: str) -> bytes | None:
        o = self.options
        cpu = o.cpu if o.target.is_bpf else "x86-64"
        job = Job(encode(self.ir), output, o.target.triple, cpu, o.optimization_level)
        job.optimize = not o.disable_llvm_passes
        job.arguments = tuple(o.llvm_arguments)
        job.directory = os.getcwd()
        reply = self.execute(job)
        if reply.status != SUCCEEDED:
            raise InternalError("LLVM failed", reply.log)
        return reply.output
