"""Compiles the front end with mypyc where it can; everything else is in pyproject.toml.

cfront is installed as plain Python, and runs slower, if there is no C compiler, if the install is
editable, or if CFRONT_PURE_PYTHON=1 is set. CFRONT_BUILD_JOBS limits the C compilers that run at
once.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

COMPILED_PACKAGES = "basic bpf lex ast sema parser headers analysis ir codegen".split()
COMPILED_CHECK = """blocks bpf_object consumers copies flow guards instruction_sets local_guards
    provenance relocations spelling state values"""
COMPILED = [
    *(f"{name}/**/*.py" for name in COMPILED_PACKAGES),
    *(f"backend/{name}.py" for name in "errors llvm_options parts remedies writer/*".split()),
    *("api/interpreter.py", "api/messages.py"),
    *(f"cli/{name}.py" for name in "driver job outputs stages".split()),
    *("btf/reader.py", "btf/types.py", "btf/ext.py", "btf/c_*.py", "btf/core.py", "btf/access.py"),
    *(f"tools/check/{name}.py" for name in COMPILED_CHECK.split()),
    *("elf/dwarf_cursor.py", "tools/inspect/btf_view.py"),
]
# LLVM's process needs only the rules, so they have a library of their own, which is quick to load.
LIBRARIES = {"_native": COMPILED, "_rules": ["verifier/**/*.py"]}
# Both sides read these tables, and neither should load the other's library for them.
SHARED = [Path("cfront/bpf/load_stop.py"), Path("cfront/verifier/options.py")]
UNIX_FLAGS = [
    "-fvisibility=hidden",  # calls between modules bind at link time: quicker to load and to run
    "-fno-plt",  # and calls into Python take one jump less
    "-Wno-error",  # a newer compiler's warning about generated code must not stop an install
]
STORE_PATTERNS = """
import sys
sys.path.insert(0, ".")
from cfront.basic import patterns
patterns.store(sys.argv[1], sys.argv[2:])
"""


class ParallelBuild(build_ext):
    """Compiles on all cores, also within one extension, which setuptools alone does not."""

    def run(self):
        super().run()
        if self.extensions:
            users = [
                path for path in Path("cfront").rglob("*.py") if b"Regex(" in path.read_bytes()
            ]
            modules = [".".join(path.with_suffix("").parts) for path in users]
            folder = "cfront" if self.inplace else os.path.join(self.build_lib, "cfront")
            subprocess.run(
                [sys.executable, "-B", "-c", STORE_PATTERNS, folder, *modules], check=True
            )

    def build_extensions(self):
        if self.compiler.compiler_type != "unix":
            return super().build_extensions()
        compile_serially = self.compiler.compile

        def compile_in_parallel(sources, **options):
            largest_first = sorted(sources, key=os.path.getsize, reverse=True)
            built = pool.map(lambda source: compile_serially([source], **options), largest_first)
            return [path for paths in built for path in paths]

        for extension in self.extensions:
            extension.extra_compile_args = [*extension.extra_compile_args, *UNIX_FLAGS]
        self.compiler.compile = compile_in_parallel
        self.parallel = int(os.environ.get("CFRONT_BUILD_JOBS") or os.cpu_count())
        with ThreadPoolExecutor(self.parallel) as pool:
            super().build_extensions()


def can_build_extensions():
    """Whether a C compiler, a linker and Python's headers are all here."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
        probe = build_ext(Distribution({"ext_modules": [Extension("probe", [str(source)])]}))
        probe.build_lib = probe.build_temp = folder
        try:
            probe.ensure_finalized()
            probe.run()
        except (CCompilerError, ExecError, PlatformError, OSError) as error:
            print(f"cfront: installing as plain Python: {error}", file=sys.stderr)
            return False
    return True


def extensions():
    # Metadata, sdists and editable installs run other commands, and need no compiled code.
    is_building = not {"bdist_wheel", "build", "build_ext"}.isdisjoint(sys.argv)
    if not is_building or os.environ.get("CFRONT_PURE_PYTHON") == "1" or not can_build_extensions():
        return []
    return [each for name, patterns in LIBRARIES.items() for each in library(name, patterns)]


def library(name, patterns):
    """A shared library, and for each module in it a small one that Python can import."""
    from mypyc.build import mypycify

    paths = [path for pattern in patterns for path in sorted(Path("cfront").glob(pattern))]
    modules = [str(path) for path in paths if path.name != "__init__.py" and path not in SHARED]
    # cfront's dependencies are absent from the build environment.
    checks = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    built = mypycify(
        [*checks, *modules],
        opt_level="1",
        debug_level="0",
        multi_file=True,
        group_name=f"cfront.{name}",
        target_dir=f"build/{name}",
    )
    # mypyc puts the group's headers in its package's folder, and its C files one level above.
    built[0].include_dirs.append(f"build/{name}/cfront")
    return built


setup(ext_modules=extensions(), cmdclass={"build_ext": ParallelBuild})
