"""Finds types by name, once a file has been read."""

from __future__ import annotations

from cfront.ast import types
from cfront.ast.declarations import TagDecl, TypedefDecl
from cfront.basic.diagnostics import FatalError
from cfront.basic.source import encode
from cfront.basic.suggest import nearest
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.tokens import END
from cfront.parser.cursor import SyntaxFailure
from cfront.parser.file_scope import parser_of
from cfront.parser.specifiers import parse_type_name
from cfront.sema.context import Sema


def find_tag(sema: Sema, name: str) -> TagDecl | None:
    """`name` is such as `struct event`, or just `event`."""
    words = name.split()
    tag = sema.scopes.lookup_tag(words[-1]) if words else None
    return tag if tag is not None and words[:-1] in ([], [tag.keyword]) else None


def find_type(sema: Sema, name: str) -> types.Type | None:
    """As `find_tag`, but a typedef comes first."""
    decl = sema.lookup(name)
    if isinstance(decl, TypedefDecl):
        return decl.named_type
    tag = find_tag(sema, name)
    return None if tag is None else tag.type


def suggestion(sema: Sema, name: str) -> str:
    """The end of a message about a name that `find_type` does not know."""
    word = "".join(name.split()[-1:])
    scopes = sema.scopes
    if find_type(sema, word) is None:
        # Tags that headers declare are left out: which of them are loaded depends on the cache.
        own = [key for key, tag in scopes.file.tags.items() if sema.sources.in_main_file(tag.loc)]
        word = nearest(word, [*own, *scopes.visible_names()]) or ""
    meant = find_type(sema, word)
    return "" if meant is None else f"; did you mean '{meant}'?"


def parse_type(sema: Sema, pp: Preprocessor, text: str) -> types.Type | None:
    """Any type name, such as `const char *[4]`. It leaves no declaration or diagnostic behind."""
    diagnostics = sema.diagnostics
    before = len(diagnostics.reported), diagnostics.error_count
    diagnostics.error_count = 0
    scope = sema.scopes.enter()
    try:
        file = sema.sources.add_file("<type name>", encode(text + " ;"))
        parser = parser_of(
            sema, pp.expander.expand_line(pp.lexer.tokenize(file.text, file.base, True))
        )
        type = parse_type_name(parser).type
        is_whole = parser.accept(";") and parser.token.kind == END
        return type if is_whole and not diagnostics.error_count and not scope.tags else None
    except (SyntaxFailure, FatalError):
        return None
    finally:
        sema.scopes.leave(scope)
        del diagnostics.reported[before[0] :]
        diagnostics.error_count = before[1]
