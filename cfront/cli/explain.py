"""`cfront explain`: print a C file's tags, CO-RE accesses and layouts as text or JSON."""

import argparse
import json
import sys
from pathlib import Path

import cfront
from cfront.basic.flags import parse_flags
from cfront.basic.render import render
from cfront.cli.failures import FAILED
from cfront.tools.inspect.output import escape


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cfront explain",
        usage="%(prog)s FILE.c [compile flags] [--layout TYPE]... [--json]",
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
    parser = _parser()
    options, words = parser.parse_known_args(argv)
    try:
        inputs = parse_flags(words).inputs
        if len(inputs) != 1 or inputs[0] not in words:
            parser.error("name one C file, or - for standard input")
        words.remove(inputs[0])
        unit = _compile(inputs[0], words)
    except cfront.CompileError as error:
        print(error, file=sys.stderr)
        return FAILED
    except cfront.UsageError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"cannot read '{error.filename}': {error.strerror}")
    sys.stderr.write(render(unit.diagnostics))
    try:
        explanation = cfront.explain(unit, layouts=options.layout)
    except (LookupError, cfront.LayoutError) as error:
        return _fail(f"--layout: {error}")
    print(json.dumps(explanation.to_json()) if options.json else explanation)
    return 0


def _compile(name: str, flags: list[str]) -> cfront.Unit:
    if name == "-":
        return cfront.compile(sys.stdin.buffer.read(), flags=flags, name="<stdin>")
    return cfront.compile(Path(name), flags=flags, name=name)


def _fail(text: str) -> int:
    print(f"cfront: error: {escape(text)}", file=sys.stderr)
    return FAILED
