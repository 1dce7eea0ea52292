"""A second loader: cilium/ebpf, as Debian packages it, built into a program for the guest."""

import base64
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

DEBIAN_GO_PATH = Path("/usr/share/gocode")


def is_installed():
    return bool(shutil.which("go")) and (DEBIAN_GO_PATH / "src/github.com/cilium/ebpf").exists()


def build(source, output):
    settings = {"GO111MODULE": "off", "GOPATH": str(DEBIAN_GO_PATH), "CGO_ENABLED": "0"}
    command = ["go", "build", "-ldflags=-s -w", "-o", output, source]
    subprocess.run(command, env=os.environ | settings, check=True)


class Cilium:
    def __init__(self, guest):
        self._guest = guest
        with tempfile.TemporaryDirectory() as folder:
            build(Path(__file__).with_name("cilium.go"), Path(folder, "cilium"))
            guest.put("/bin/cilium", Path(folder, "cilium"))

    def run(self, elf, programs, *, btf=b"", packet=bytes(64), globals=None):
        """By program, its `value`, or None and the `log` of its refusal."""
        job = dict(Object=elf, Btf=btf, Packet=packet, Globals=globals, Programs=programs)
        text = json.dumps(job, default=lambda data: base64.b64encode(data).decode())
        self._guest.put("/tmp/job.json", text.encode())
        done = self._guest.run("/bin/cilium", "/tmp/job.json")
        assert done.returncode == 0, done
        return json.loads(done.stdout)
