"""`cfront inspect`: choose a view, run it on each file and print it as text or JSON."""

import argparse
import gc
import json
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, TypeVar

import cfront
from cfront.btf.types import BtfError
from cfront.elf.errors import ElfError
from cfront.tools.inspect import (
    btf_view,
    core_view,
    diff_view,
    notes_view,
    signatures_view,
    summary_view,
)
from cfront.tools.inspect.output import escape, to_json
from cfront.tools.inspect.subject import Subject, is_c_source

_FAILED = 1
_DIFFERENT = 1
_DIFF_FAILED = 2  # as with diff(1), so that a script can tell drift from trouble
_FLAGS_WITH_VALUE = ("-I", "-D", "-U", "-include", "-isystem", "-iquote", "-idirafter", "-target")

Result = TypeVar("Result")


class _View(NamedTuple):
    help: str
    lines: Callable[[Subject], Iterable[str]]
    json: Callable[[Subject], object]


def _view(
    help: str, run: Callable[[Subject], Result], lines: Callable[[Result], Iterable[str]]
) -> _View:
    return _View(help, lambda subject: lines(run(subject)), lambda subject: to_json(run(subject)))


_VIEWS = {
    "summary": _view("an overview (the default)", summary_view.summary, summary_view.lines),
    "btf": _View("all BTF types, as bpftool prints them", btf_view.lines, btf_view.records),
    "core": _view("the CO-RE relocations", core_view.core_relocations, core_view.lines),
    "notes": _view(
        "the ELF notes, as llvm-readelf prints them", notes_view.notes, notes_view.lines
    ),
    "signatures": _view("DWARF type signatures", signatures_view.signatures, signatures_view.lines),
}


class _CompileFlag(argparse.Action):
    """Keeps a compile flag and its value together, and the flags in their order."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        namespace.flags = [*namespace.flags, option_string, values]


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="cfront inspect",
        description="Show what a compiler put into ELF or raw BTF files.",
        epilog="A C file is compiled first, with any compile flags given, such as -I and -D.",
        allow_abbrev=False,
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help="an ELF, raw BTF or C file")
    for name, view in _VIEWS.items():
        parser.add_argument(f"--{name}", action="store_true", help=view.help)
    parser.add_argument(
        "--diff", action="store_true", help="compare the types of two files; exit 1 if any differs"
    )
    parser.add_argument(
        "--type", action="append", default=[], metavar="NAME", help="with --diff: only this type"
    )
    parser.add_argument("--base-btf", metavar="FILE", help="the kernel BTF under a module's BTF")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        *_FLAGS_WITH_VALUE, dest="flags", action=_CompileFlag, default=[], help=argparse.SUPPRESS
    )
    options, other_flags = parser.parse_known_intermixed_args(argv)
    options.flags += other_flags
    options.views = [name for name in _VIEWS if vars(options)[name]]
    if options.flags and not any(map(is_c_source, options.files)):
        parser.error(f"unrecognized arguments: {' '.join(options.flags)}")
    if options.diff and (options.views or len(options.files) != 2):
        parser.error("--diff takes two files, and no other view")
    if options.type and not options.diff:
        parser.error("--type needs --diff")
    return options


def main(argv: list[str]) -> int:
    options = _parse(argv)
    # A kernel's types are a million objects that all stay alive: do not keep rescanning them.
    gc.set_threshold(1_000_000)
    if options.diff:
        status = _reporting(lambda: _diff(options))
        return _DIFF_FAILED if status is None else status
    views = options.views or ["summary"]
    if options.json:
        results = [_reporting(partial(_as_json, path, views, options)) for path in options.files]
        print(json.dumps([result for result in results if result is not None]))
        return _FAILED if None in results else 0
    statuses = [_reporting(partial(_show, path, views, options)) for path in options.files]
    return _FAILED if None in statuses else 0


def _reporting(step: Callable[[], Result]) -> Result | None:
    """What `step` returns, or None once its error is reported."""
    try:
        return step()
    except (ElfError, BtfError) as error:
        message = f"cfront: error: {escape(str(error))}"
    except cfront.CompileError as error:
        message = str(error).rstrip()
    sys.stdout.flush()
    print(message, file=sys.stderr)
    return None


def _open(path: str, options: argparse.Namespace) -> Subject:
    base = Subject.open(options.base_btf) if options.base_btf else None
    return Subject.open(path, options.flags, base)


def _show(path: str, views: list[str], options: argparse.Namespace) -> int:
    subject = _open(path, options)
    if len(options.files) > 1:
        _print(["", f"File: {escape(path)}"])
    for name in views:
        _print(_VIEWS[name].lines(subject))
    return 0


def _as_json(path: str, views: list[str], options: argparse.Namespace) -> dict[str, object]:
    subject = _open(path, options)
    return {"file": path} | {name: _VIEWS[name].json(subject) for name in views}


def _diff(options: argparse.Namespace) -> int:
    a, b = (_open(path, options) for path in options.files)
    result = diff_view.diff(a, b, options.type)
    _print([json.dumps(to_json(result))] if options.json else diff_view.lines(result))
    return _DIFFERENT if result.differences else 0


def _print(lines: Iterable[str]) -> None:
    sys.stdout.write("\n".join([*lines, ""]))
