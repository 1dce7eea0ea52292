import io

import pytest

from cfront.api.pipeline import Compilation
from cfront.basic.flags import parse_flags
from cfront.cli.main import run

# Declarations that no program uses.
FILLER = "".join(f"struct filler_{n} {{ int value_{n}; long next; }};\n" for n in range(10))


class Project:
    """A folder of sources with a cache of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "cache"

    def header(self, name, text):
        filler = FILLER.replace("filler", name.removesuffix(".h"))
        (self.folder / name).write_text(filler + text)

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True, parents=True)
            (self.folder / name).write_text(text)

    def parsed(self, source, *flags):
        """The names and tags that a compile parses, with the cache as it is."""
        compilation = Compilation(parse_flags(list(flags)).options, "main.c", source.encode())
        compilation.lists_tags = False
        assert compilation.parse()
        scope = compilation.sema.scopes.file
        return {*scope.names, *scope.tags}

    def compile(self, source, *flags):
        """Gives the exit code, the output and the diagnostics."""
        (self.folder / "main.c").write_text(source)
        stdout, stderr = io.BytesIO(), io.StringIO()
        action = [] if "-c" in flags else ["-S", "-emit-llvm"]
        code = run([*action, *flags, "main.c", "-o", "-"], io.BytesIO(), stdout, stderr)
        return code, stdout.getvalue(), stderr.getvalue()

    def agreed(self, source, *flags):
        """The result, which must be the same with the cache as it is, once more, and without."""
        first = self.compile(source, *flags)
        assert self.compile(source, *flags) == first
        assert self.compile(source, *flags, "--no-cache") == first
        return first

    def entries(self):
        return sorted(path for path in self.cache.rglob("*") if path.is_file())


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CFRONT_CACHE_DIR", str(project.cache))
    return project
