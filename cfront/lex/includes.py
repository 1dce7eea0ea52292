"""`#include` and `__has_include`: from the directive's text to a header that is to be entered."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Final

from cfront.basic.diagnostics import FatalError
from cfront.basic.paths import real_path
from cfront.basic.source import NOWHERE
from cfront.lex import limits, messages
from cfront.lex.reader import Directive
from cfront.lex.search import Header, Question
from cfront.lex.tokens import STRING, Token, spell

if TYPE_CHECKING:
    from cfront.lex.preprocessor import Preprocessor

# How a missing header's name starts, and the Debian and Fedora packages that have it.
_PACKAGES: Final = (
    (("bpf/", "bpf_helpers.h", "bpf_tracing.h", "bpf_core_read.h"), "libbpf-dev", "libbpf-devel"),
    (("linux/bpf.h", "linux/types.h", "asm/types.h"), "linux-libc-dev", "kernel-headers"),
)
_BYTE_ORDER_MARKS: Final = (
    (b"\xff\xfe\0\0", "UTF-32 (LE)"),
    (b"\0\0\xfe\xff", "UTF-32 (BE)"),
    (b"\xff\xfe", "UTF-16 (LE)"),
    (b"\xfe\xff", "UTF-16 (BE)"),
)
_CONTROL_BYTES: Final = bytes([*range(9), *range(14, 27)])


class HeaderName:
    """`rest` holds the tokens that follow the name."""

    def __init__(self, text: str, angled: bool, loc: int, rest: list[Token]) -> None:
        self.text: Final = text
        self.angled: Final = angled
        self.loc: Final = loc
        self.rest: Final = rest


def written_name(pp: Preprocessor, directive: Directive) -> HeaderName | None:
    text, loc = directive.text, directive.text_loc
    end = text.find(">")
    if text.startswith("<") and end > 1 and "\n" not in text[:end]:
        # Not made of tokens: `//` and `'` are ordinary characters here.
        rest = pp.lexer.tokenize(text[end + 1 :], loc + end + 1)
        return HeaderName(text[1:end], True, loc, rest)
    return name_from_tokens(pp, pp.lexer.tokenize(text, loc), loc)


def name_from_tokens(pp: Preprocessor, tokens: list[Token], loc: int) -> HeaderName | None:
    if tokens and tokens[0].kind not in (STRING, "<"):
        tokens = pp.expander.expand_line(tokens)
    kinds = [token.kind for token in tokens]
    if kinds[:1] == [STRING] and tokens[0].text[0] == '"':
        name = HeaderName(tokens[0].text[1:-1], False, tokens[0].loc, tokens[1:])
    elif kinds[:1] == ["<"] and ">" in kinds:
        end = kinds.index(">")
        name = HeaderName(spell(tokens[1:end]), True, tokens[0].loc, tokens[end + 1 :])
    else:
        pp.report(messages.EXPECTED_FILE_NAME, tokens[0].loc if tokens else loc)
        return None
    if not name.text:
        pp.report(messages.EMPTY_FILE_NAME, name.loc)
        return None
    return name


def look_up(pp: Preprocessor, name: HeaderName, angled: bool, is_next: bool) -> Header | None:
    """Finds the file, and notes that the compile depends on it."""
    reader = pp.readers[-1]
    question = Question(name.text, angled, is_next)
    header = pp.search.answer(question, reader.file.name, reader.search_index)
    if header is not None and not header.system and pp.sources.in_system_header(name.loc):
        header = Header(header.path, True, header.index, header.on_disk)
    if header is not None and header.on_disk:
        pp.dependencies.setdefault(header.path, header.system)
    pp.observer.looked_up(question, header)
    return header


def has_include(pp: Preprocessor, operator: Token, operands: list[Token]) -> bool:
    name = name_from_tokens(pp, operands, operator.loc)
    is_next = operator.text.endswith("next")
    return name is not None and look_up(pp, name, name.angled, is_next) is not None


def include(pp: Preprocessor, directive: Directive) -> None:
    name = written_name(pp, directive)
    if name is None:
        return
    if pp.expander.expand_line(name.rest):
        pp.report(messages.EXTRA_TOKENS, name.rest[0].loc, directive.name)
    header = look_up(pp, name, name.angled, directive.name == "include_next")
    if header is None and name.angled and directive.name == "include":
        header = look_up(pp, name, False, False)
        if header is not None:
            pp.report(messages.USE_QUOTES, name.loc, name.text)
    if header is None:
        report_missing(pp, name)
        return
    guard = pp.guards.get(header.path)
    if guard is not None and pp.macro(guard) is not None:
        return
    if pp.once and real_path(header.path) in pp.once:
        return
    if directive.name == "import":
        pp.include_once(header.path)
    if len(pp.readers) > limits.INCLUDE_DEPTH:
        pp.report(messages.INCLUDE_TOO_DEEP, name.loc)
    last = pp.sources.files[-1]
    if len(pp.entered) > limits.INCLUSIONS or last.base > limits.TOTAL_SOURCE_BYTES:
        size = limits.TOTAL_SOURCE_BYTES >> 20
        pp.report(messages.TOO_MUCH_INCLUDED, name.loc, limits.INCLUSIONS, size)
    pp.enter(header, pp.sources.outermost(name.loc))


def report_missing(pp: Preprocessor, name: HeaderName) -> None:
    if pp.missing_headers_are_dependencies:
        pp.dependencies.setdefault(name.text, False)
        return
    try:
        pp.report(messages.FILE_NOT_FOUND, name.loc, name.text)
    except FatalError:
        if os.path.basename(name.text) == "vmlinux.h":
            pp.report(messages.HINT_KERNEL_BTF, NOWHERE)
        for starts, debian, fedora in _PACKAGES:
            if name.text.startswith(starts):
                pp.report(messages.HINT_PACKAGE, NOWHERE, debian, fedora)
        raise


def contents(pp: Preprocessor, header: Header, loc: int, most: int) -> bytes:
    try:
        return pp.search.read(header, most)
    except OSError as problem:
        pp.report(messages.CANNOT_OPEN, loc, header.path, problem.strerror)
        return b""


def require_text(pp: Preprocessor, path: str, data: bytes, loc: int) -> None:
    """Ends the compile unless `data` can be C source."""
    if len(data) > limits.FILE_BYTES:
        pp.report(messages.FILE_TOO_LARGE, loc, path, limits.FILE_BYTES >> 20)
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            pp.report(messages.UNSUPPORTED_BOM, loc, encoding, path)
    head = data[:4096]
    if b"\0" in head:
        controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
        if controls > 2 + len(head) // 50:
            pp.report(messages.NOT_TEXT, loc, path)
