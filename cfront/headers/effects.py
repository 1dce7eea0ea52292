"""Notices what a declaration changes, by comparing Sema's objects before and after it.

The fields to compare are found by reflection. So a new field, or a new write to an old one, makes
the declaration one that cannot wait, with nothing to be added here.
"""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING, Any, Final

from cfront.ast.declarations import TagDecl, ValueDecl, VarDecl
from cfront.ast.node import Decl
from cfront.ast.types import CONST, VOLATILE, RecordType, is_complete
from cfront.basic.fields import field_names
from cfront.sema.context import Sema
from cfront.sema.scopes import Journal

if TYPE_CHECKING:
    from collections.abc import Callable

# A stored run repeats these itself: the names, the items, and which names are used.
_REPEATED: Final = frozenset(
    "scopes.file scopes.current scopes.journal scopes.lazy scopes.local_externs unit.items".split()
)
_USE_MARK: Final = "referenced"

_GETTERS: Final[dict[type, Callable[[object], object]]] = {}


class SemaState:
    """All of Sema's state but its declarations."""

    def __init__(self, sema: Sema) -> None:
        self._sema: Final = sema
        self._paths: Final[list[str]] = []
        self._containers: Final[list[str]] = []
        self._explore(sema, "", [sema])
        self._values: Final[Callable[[object], object]] = attrgetter(*self._paths)
        self._sized: Final[Callable[[object], Any]] = attrgetter(*self._containers)
        self.at_start: Final = self.now()

    def now(self) -> object:
        return [self._values(self._sema), *map(len, self._sized(self._sema))]

    def _explore(self, owner: object, prefix: str, seen: list[object]) -> None:
        sema = self._sema
        for name in field_names(owner):
            path, value = prefix + name, getattr(owner, name)
            if path in _REPEATED or any([value is each for each in seen]):
                continue
            is_semas = type(value).__module__.startswith("cfront.sema.")
            if is_semas or value is sema.unit or value is sema.diagnostics:
                self._explore(value, path + ".", [*seen, value])
                continue
            self._paths.append(path)
            if isinstance(value, (list, dict, set)):
                self._containers.append(path)


class Watch(Journal):
    """A journal that also sees changes to the earlier declarations that were looked up."""

    def __init__(self, state: SemaState) -> None:
        super().__init__()
        self._state: Final = state
        self._before: Final = state.now()
        self._found: Final[dict[Decl, object]] = {}

    def found(self, decl: Decl) -> None:
        if decl not in self._found:
            self._found[decl] = _snapshot(decl)

    def loaded(self, tag: TagDecl) -> None:
        if tag in self._found:
            self._found[tag] = _snapshot(tag)

    def used_names(self) -> list[str]:
        return [d.name for d in self._found if isinstance(d, ValueDecl) and d.entity.referenced]

    def may_wait(self) -> bool:
        """Whether parsing the declaration later, or never, makes no difference."""
        return self.only_declares() and not any([_is_unsettled(decl) for decl in self._found])

    def only_declares(self) -> bool:
        """Whether each change was to a name that the declaration is indexed under."""
        if self._state.now() != self._before:
            return False
        changed = [decl for decl, before in self._found.items() if _snapshot(decl) != before]
        if not changed:
            return True
        names = {*self.names, *self.local_externs}
        tags = {*self.shaped_tags, *[tag for tag, _ in self.mentioned_tags]}
        return all([d in tags if isinstance(d, TagDecl) else d.name in names for d in changed])


def _is_unsettled(decl: Decl) -> bool:
    """Whether it is a variable whose size or constant value later code may supply."""
    if not isinstance(decl, VarDecl):
        return False
    if isinstance(decl.type.proper, RecordType):
        return not is_complete(decl.type)
    definition = decl.entity.definition
    has_value = isinstance(definition, VarDecl) and definition.initializer is not None
    return not has_value and decl.type.qualifiers & (CONST | VOLATILE) == CONST


def _snapshot(decl: Decl) -> object:
    if not isinstance(decl, ValueDecl):
        return _fields(decl)
    entity = decl.entity
    latest = None if entity.latest is decl else _fields(entity.latest)
    return [_fields(decl), _fields(entity), latest]


def _fields(value: object) -> object:
    getter = _GETTERS.get(type(value))
    if getter is None:
        names = [name for name in field_names(value) if name != _USE_MARK]
        getter = _GETTERS[type(value)] = attrgetter(*names)
    return getter(value)
