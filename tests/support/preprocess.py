"""Runs the preprocessor alone."""

from contextlib import suppress

from cfront.basic.diagnostics import Diagnostics, FatalError
from cfront.basic.flags import parse_flags
from cfront.basic.source import Sources, encode
from cfront.basic.warning_state import WarningState
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.printer import Printer
from cfront.lex.tokens import END


def preprocessor(source, *flags, headers=None, name="main.c"):
    options = parse_flags([str(flag) for flag in flags]).options
    options.headers = {key: encode(text) for key, text in (headers or {}).items()}
    state = WarningState(tuple(options.warnings), options.no_warnings)
    return Preprocessor(
        options,
        Diagnostics(Sources(), state, options.error_limit),
        name,
        source if isinstance(source, bytes) else encode(source),
        has_attribute=lambda name, bracketed: int(name in ("packed", "clang::btf_decl_tag")),
        has_builtin=lambda name: name == "__builtin_expect",
    )


def all_tokens(pp):
    tokens = []
    with suppress(FatalError):
        while (batch := pp.read())[-1].kind != END:
            tokens += batch
    return tokens


def expand(source, *flags, **options):
    """The tokens, with one space between each two. There must be no diagnostic."""
    pp = preprocessor(source, *flags, **options)
    tokens = all_tokens(pp)
    assert not pp.diagnostics.reported
    return " ".join(token.text for token in tokens)


def diagnose(source, *flags, **options):
    pp = preprocessor(source, *flags, **options)
    all_tokens(pp)
    return pp.diagnostics.reported


def printed(source, *flags, line_markers=False, **options):
    printer = Printer(preprocessor(source, *flags, **options), line_markers)
    printer.print_all()
    return printer.text()
