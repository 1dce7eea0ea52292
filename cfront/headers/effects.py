"""Notices what a declaration changes, by comparing Sema's objects before and after it.

The fields to compare are found by reflection. So a new field, or a new write to an old one, makes
the declaration one that cannot wait, with nothing to be added here.
"""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING, Any, Final

from cfront.ast.declarations import PROVISIONAL_ANSWERS, TagDecl, ValueDecl, VarDecl
from cfront.ast.node import Decl
from cfront.ast.types import RecordType, is_complete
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


class _Owner:
    """Sema, or one of the objects that hold its state."""

    def __init__(self, path: str, names: list[str], containers: list[int]) -> None:
        self.find: Final[Callable[[object], object] | None] = attrgetter(path) if path else None
        # `attrgetter` gives a tuple only for two names or more.
        self.read: Final[Callable[[object], Any]] = attrgetter(*names, "__class__")
        self.containers: Final = containers  # places in `names`


class SemaState:
    """All of Sema's state but its declarations."""

    def __init__(self, sema: Sema) -> None:
        self._sema: Final = sema
        self._owners: Final[list[_Owner]] = []
        self._explore(sema, "", [sema])
        self.at_start: Final = self.now()

    def now(self) -> object:
        state: list[object] = []
        for owner in self._owners:
            find, read = owner.find, owner.read
            values: tuple[Any, ...] = read(self._sema if find is None else find(self._sema))
            state.append(values)
            for place in owner.containers:
                state.append(len(values[place]))
        return state

    def _explore(self, owner: object, prefix: str, seen: list[object]) -> None:
        sema = self._sema
        names: list[str] = []
        containers: list[int] = []
        for name in field_names(owner):
            path, value = prefix + name, getattr(owner, name)
            if path in _REPEATED or any([value is each for each in seen]):
                continue
            is_semas = type(value).__module__.startswith("cfront.sema.")
            if is_semas or value is sema.unit or value is sema.diagnostics:
                self._explore(value, path + ".", [*seen, value])
                continue
            if isinstance(value, (list, dict, set)):
                containers.append(len(names))
            names.append(name)
        if names:
            self._owners.append(_Owner(prefix.removesuffix("."), names, containers))


class Watch(Journal):
    """A journal that also sees changes to the earlier declarations that were looked up."""

    def __init__(self, state: SemaState, previous: Watch | None = None) -> None:
        """Sema must be as the `previous` one last saw it."""
        super().__init__()
        known = None if previous is None else previous._after
        self._state: Final = state
        self._before: Final[object] = known or state.now()
        self._after: object = None
        self._provisional_answers: Final = PROVISIONAL_ANSWERS.count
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
        if not self.only_declares() or PROVISIONAL_ANSWERS.count != self._provisional_answers:
            return False
        return not any([_is_unsettled(decl) for decl in self._found])

    def only_declares(self) -> bool:
        """Whether each change was to a name that the declaration is indexed under."""
        self._after = self._state.now()
        if self._after != self._before:
            return False
        changed = [decl for decl, before in self._found.items() if _snapshot(decl) != before]
        if not changed:
            return True
        names = {*self.names, *self.local_externs}
        tags = {*self.shaped_tags, *[tag for tag, _ in self.mentioned_tags]}
        return all([d in tags if isinstance(d, TagDecl) else d.name in names for d in changed])


def _is_unsettled(decl: Decl) -> bool:
    """Whether it is a variable whose size later code may supply."""
    is_record = isinstance(decl, VarDecl) and isinstance(decl.type.proper, RecordType)
    return is_record and not is_complete(decl.type)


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
