"""`cfront inspect`: choose a view, run it on each file and print it as text or JSON."""

import argparse
import json
import sys
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from types import ModuleType

from cfront.basic.invocation import UsageError
from cfront.cli import subcommand
from cfront.cli.failures import FAILED
from cfront.cli.subcommand import Source, reporting
from cfront.tools.output import escape, to_json
from cfront.tools.programs import is_c_source
from cfront.tools.subject import Subject

_DIFFERENT = 1
_DIFF_FAILED = 2  # as with diff(1), so that a script can tell drift from trouble

# By option: its help, and the function of `tools/inspect/OPTION_view.py` that gives its result.
_VIEWS = {
    "summary": ("an overview (the default)", "summary"),
    "btf": ("all BTF types, as bpftool prints them", "json_text"),
    "core": ("the CO-RE relocations", "core_relocations"),
    "notes": ("the ELF notes, as llvm-readelf prints them", "notes"),
    "signatures": ("DWARF type signatures", "signatures"),
}


def _module_of(view: str) -> ModuleType:
    """Imported late, since loading them all takes longer than running most."""
    return import_module(f"cfront.tools.inspect.{view}_view")


def _result(view: str, subject: Subject) -> object:
    return getattr(_module_of(view), _VIEWS[view][1])(subject)


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="cfront inspect",
        usage="%(prog)s FILE... [compile flags] [views] [--json]",
        description="Show what a compiler put into ELF or raw BTF files.",
        epilog="FILE is an ELF, raw BTF or C file, or - for standard input. A C file is compiled "
        "first, with any compile flags given, such as -I, -D and -p.",
        allow_abbrev=False,
    )
    for name, (text, _) in _VIEWS.items():
        parser.add_argument(f"--{name}", action="store_true", help=text)
    parser.add_argument(
        "--diff", action="store_true", help="compare the types of two files; exit 1 if any differs"
    )
    parser.add_argument(
        "--type", action="append", default=[], metavar="NAME", help="with --diff: only this type"
    )
    parser.add_argument("--base-btf", metavar="FILE", help="the kernel BTF under a module's BTF")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options, words = parser.parse_known_args(argv)
    try:
        options.files = subcommand.sources(words)
    except UsageError as error:
        parser.error(escape(str(error)))
    options.views = [name for name in _VIEWS if vars(options)[name]]
    if not options.files:
        parser.error("no input file")
    flags = options.files[0].flags
    paths = [source.path for source in options.files]
    if flags and subcommand.STANDARD_INPUT not in paths and not any(map(is_c_source, paths)):
        parser.error(f"unrecognized arguments: {' '.join(flags)}")
    if options.diff and (options.views or len(options.files) != 2):
        parser.error("--diff takes two files, and no other view")
    if options.type and not options.diff:
        parser.error("--type needs --diff")
    return options


def main(argv: list[str]) -> int:
    options = _parse(argv)
    subcommand.spare_the_collector()
    if options.diff:
        status = reporting(lambda: _diff(options))
        return _DIFF_FAILED if status is None else status
    views = options.views or ["summary"]
    if options.json:
        results = [reporting(partial(_as_json, file, views, options)) for file in options.files]
        print(f"[{', '.join(result for result in results if result is not None)}]")
        return FAILED if None in results else 0
    statuses = [reporting(partial(_show, file, views, options)) for file in options.files]
    return FAILED if None in statuses else 0


def _open(file: Source, options: argparse.Namespace) -> Subject:
    base = Subject.open(options.base_btf) if options.base_btf else None
    with subcommand.inside(file):
        return Subject.of(subcommand.built(file, all_types=True), base)


def _show(file: Source, views: list[str], options: argparse.Namespace) -> int:
    subject = _open(file, options)
    if len(options.files) > 1:
        _print(["", f"File: {escape(file.path)}"])
    for name in views:
        # The BTF view writes its text as it reads, with no result in between.
        _print(_module_of(name).lines(subject if name == "btf" else _result(name, subject)))
    return 0


def _as_json(file: Source, views: list[str], options: argparse.Namespace) -> str:
    subject = _open(file, options)
    pieces = ['{"file": ', json.dumps(file.path)]
    for name in views:
        result = _result(name, subject)
        pieces += [f', "{name}": ', str(result) if name == "btf" else json.dumps(to_json(result))]
    return "".join([*pieces, "}"])


def _diff(options: argparse.Namespace) -> int:
    from cfront.tools.inspect import diff_view

    a, b = (_open(file, options) for file in options.files)
    result = diff_view.diff(a, b, options.type)
    _print([json.dumps(to_json(result))] if options.json else diff_view.lines(result))
    return _DIFFERENT if result.differences else 0


def _print(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)
