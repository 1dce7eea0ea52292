"""`cfront explain`: print a C file's tags, CO-RE accesses and layouts as text or JSON."""

import argparse
import json
import sys

import cfront
from cfront.basic.render import render
from cfront.cli import subcommand
from cfront.cli.failures import FAILED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cfront explain",
        usage="%(prog)s FILE.c [compile flags] [-p DATABASE] [--layout TYPE]... [--json]",
        description="Show a C file's merged tags, the BTF of its tagged pointers, and its CO-RE "
        "accesses.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--layout",
        action="append",
        default=[],
        metavar="TYPE",
        help="also draw a struct or union, such as 'struct event' or just event",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def main(argv: list[str]) -> int:
    return FAILED if subcommand.reporting(lambda: _explain(argv)) is None else 0


def _explain(argv: list[str]) -> cfront.Explanation:
    parser = _parser()
    options, words = parser.parse_known_args(_with_whole_type_names(argv))
    sources = subcommand.sources(words)
    if len({source.path for source in sources}) != 1:
        parser.error("name one C file, or - for standard input")
    source = sources[0]
    text = sys.stdin.buffer.read() if source.path == subcommand.STANDARD_INPUT else None
    with subcommand.inside(source):
        unit = subcommand.compiled(source, text)
        sys.stderr.write(render(unit.diagnostics))
        try:
            explanation = cfront.explain(unit, layouts=options.layout)
        except (LookupError, cfront.LayoutError) as error:
            raise cfront.UsageError(f"--layout: {error}") from None
    print(json.dumps(explanation.to_json()) if options.json else explanation)
    return explanation


def _with_whole_type_names(argv: list[str]) -> list[str]:
    """Joins the two words of `--layout struct event`."""
    words: list[str] = []
    for word in argv:
        if words[-2:] in (["--layout", "struct"], ["--layout", "union"]):
            word = f"{words.pop()} {word}"
        words.append(word)
    return words
