"""Nested scopes of ordinary names and tags, with file-scope names that come in on first use."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import LabelDecl, TagDecl, ValueDecl
from cfront.ast.node import Decl
from cfront.basic.messages import Message


class LazyDeclarations:
    """Knows of file-scope declarations that Sema has not seen yet. This one knows of none."""

    def bring_in(self, name: str) -> None:
        """Declares the ordinary name at file scope, if it is known."""

    def bring_in_tag(self, name: str) -> None:
        """Declares the tag at file scope, if it is known."""

    def names(self) -> list[str]:
        return []

    def note_declared(self, decl: Decl, earlier: Decl | None) -> None:
        """A name or tag enters the file's scope, perhaps in the place of an earlier declaration."""

    def as_seen_here(self, decl: Decl) -> Decl | None:
        """Of this declaration and those it replaced, the last before what is being parsed."""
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
        self.local_externs: Final[list[str]] = []
        self.mentioned_tags: Final[list[tuple[TagDecl, int]]] = []  # first declared, and where
        self.shaped_tags: Final[list[TagDecl]] = []  # defined, or given attributes
        self.has_other_effects = False
        self.has_btf_tags = False

    def found(self, decl: Decl) -> None:
        """A look-up reached the file-scope declaration, as all that a declaration changes must."""

    def loaded(self, tag: TagDecl) -> None:
        """A declaration that had been put off has changed the tag."""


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
        return None if decl is None else self._found(decl)

    def lookup_local_extern(self, name: str) -> ValueDecl | None:
        """For a name that `lookup_global` has been asked for."""
        decl = self.local_externs.get(name)
        if decl is not None and self.journal is not None:
            self.journal.found(decl)
        return decl

    def _found(self, latest: Decl) -> Decl | None:
        decl = self.lazy.as_seen_here(latest)
        if decl is not None and self.journal is not None:
            self.journal.found(decl)
        return decl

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
        return tag if tag is not None and self._found(tag) is not None else None

    def lookup_tag_here(self, name: str) -> TagDecl | None:
        return self.lookup_tag(name) if self.at_file_scope else self.current.tags.get(name)

    def declare(self, decl: Decl) -> None:
        if self.at_file_scope:
            self.lazy.note_declared(decl, self.file.names.get(decl.name))
            if self.journal is not None:
                self.journal.names.append(decl.name)
        self.current.names[decl.name] = decl

    def declare_local_extern(self, decl: ValueDecl) -> None:
        self.local_externs[decl.name] = decl
        if self.journal is not None:
            self.journal.local_externs.append(decl.name)

    def declare_tag(self, tag: TagDecl) -> None:
        if self.at_file_scope:
            self.lazy.note_declared(tag, None)
            if self.journal is not None:
                self.journal.mentioned_tags.append((tag, tag.loc))
        self.current.tags[tag.name] = tag

    def note_shaped(self, tag: TagDecl) -> None:
        if self.journal is not None and self.file.tags.get(tag.name) is tag:
            self.journal.shaped_tags.append(tag)

    def note_other_effect(self) -> None:
        """Makes the declaration being read an item of the unit, even if nothing names it."""
        if self.journal is not None:
            self.journal.has_other_effects = True

    def note_btf_tag(self) -> None:
        if self.journal is not None:
            self.journal.has_btf_tags = True

    def visible_names(self) -> list[str]:
        names = self.lazy.names()
        scope: Scope | None = self.current
        while scope is not None:
            names.extend(scope.names)
            scope = scope.parent
        return names
