"""Nested scopes of ordinary names and tags, with file-scope names that come in on first use."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import LabelDecl, TagDecl, TypedefDecl, ValueDecl
from cfront.ast.node import Decl
from cfront.basic.messages import Message


class LazyDeclarations:
    """Knows of file-scope declarations that Sema has not seen yet. This one knows of none."""

    def bring_in(self, name: str) -> None:
        """Declares the ordinary name at file scope, if it is known."""

    def bring_in_tag(self, name: str) -> None:
        """Declares the tag at file scope, if it is known."""

    def knows_any(self) -> bool:
        return False

    def names(self) -> list[str]:
        return []

    def note_redeclared(self, decl: TypedefDecl, earlier: TypedefDecl) -> None:
        """A typedef is declared again, perhaps in other words, which BTF would show."""

    def as_seen_here(self, decl: TypedefDecl) -> TypedefDecl:
        """Of the declarations of this typedef, the last before what is being parsed."""
        return decl

    def accepts_repeat(self, decl: Decl) -> bool:
        """Whether the source may define this again, provided that it does so identically."""
        return False

    def prevails(self, decl: Decl) -> bool:
        """Whether this repeat takes the place of the earlier declaration."""
        return False


class Journal:
    """What one file-scope declaration did, for the header cache to index."""

    def __init__(self) -> None:
        self.names: Final[list[str]] = []
        self.mentioned_tags: Final[list[tuple[TagDecl, int]]] = []  # first declared, and where
        self.shaped_tags: Final[list[TagDecl]] = []  # defined, or given attributes
        self.has_other_effects = False


class Guard:
    """A stretch of a function that no jump may enter, with the note that says why."""

    def __init__(self, outer: Guard | None, reason: Message, loc: int) -> None:
        self.outer: Final = outer
        self.reason: Final = reason
        self.loc: Final = loc


class Scope:
    def __init__(self, parent: Scope | None, is_prototype: bool = False) -> None:
        self.parent: Final = parent
        self.is_prototype = is_prototype
        self.names: Final[dict[str, Decl]] = {}
        self.tags: Final[dict[str, TagDecl]] = {}
        self.labels: dict[str, LabelDecl] | None = None  # from `__label__`
        self.guard: Guard | None = None if parent is None else parent.guard


class Scopes:
    def __init__(self, predeclared: dict[str, Decl]) -> None:
        self.file: Final = Scope(None)
        self.current = self.file
        self.lazy = LazyDeclarations()
        self.journal: Journal | None = None
        self._predeclared: Final = predeclared
        # Names with linkage that so far were declared only inside functions.
        self.local_externs: Final[dict[str, ValueDecl]] = {}

    @property
    def at_file_scope(self) -> bool:
        return self.current is self.file

    def enter(self, is_prototype: bool = False) -> Scope:
        self.current = Scope(self.current, is_prototype)
        return self.current

    def leave(self, scope: Scope) -> None:
        assert scope.parent is not None
        self.current = scope.parent

    def lookup(self, name: str) -> Decl | None:
        scope = self.current
        while scope.parent is not None:
            decl = scope.names.get(name)
            if decl is not None:
                return decl
            scope = scope.parent
        return self.lookup_global(name) or self._predeclared.get(name)

    def lookup_global(self, name: str) -> Decl | None:
        decl = self.file.names.get(name)
        if decl is None:
            self.lazy.bring_in(name)
            decl = self.file.names.get(name)
        return self.lazy.as_seen_here(decl) if isinstance(decl, TypedefDecl) else decl

    def lookup_here(self, name: str) -> Decl | None:
        return self.lookup_global(name) if self.at_file_scope else self.current.names.get(name)

    def lookup_tag(self, name: str) -> TagDecl | None:
        scope = self.current
        while scope.parent is not None:
            tag = scope.tags.get(name)
            if tag is not None:
                return tag
            scope = scope.parent
        tag = scope.tags.get(name)
        if tag is None:
            self.lazy.bring_in_tag(name)
            tag = scope.tags.get(name)
        return tag

    def lookup_tag_here(self, name: str) -> TagDecl | None:
        return self.lookup_tag(name) if self.at_file_scope else self.current.tags.get(name)

    def declare(self, decl: Decl) -> None:
        self.current.names[decl.name] = decl
        if self.journal is not None and self.at_file_scope:
            self.journal.names.append(decl.name)

    def declare_tag(self, tag: TagDecl) -> None:
        self.current.tags[tag.name] = tag
        if self.journal is not None and self.at_file_scope:
            self.journal.mentioned_tags.append((tag, tag.loc))

    def note_shaped(self, tag: TagDecl) -> None:
        if self.journal is not None and self.file.tags.get(tag.name) is tag:
            self.journal.shaped_tags.append(tag)

    def note_other_effect(self) -> None:
        """The declaration being read matters even to a program that never names it."""
        if self.journal is not None:
            self.journal.has_other_effects = True

    def visible_names(self) -> list[str]:
        names = self.lazy.names()
        scope: Scope | None = self.current
        while scope is not None:
            names.extend(scope.names)
            scope = scope.parent
        return names
