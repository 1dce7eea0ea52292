"""Splits a large module into parts that LLVM can compile at the same time.

The *roots* are what the object must have. Each goes to one part, with a copy of everything that the
optimiser might look into on its behalf. The split depends on the module alone.
"""

from __future__ import annotations

from typing import Final

from cfront.ir import module as ir
from cfront.ir.module import Function, Global, Module, Variable

# Costs are lines of IR after inlining. LLVM takes about 35 ms for 1,000.
_SMALLEST_PART: Final = 700
_SMALLEST_SHARING_PART: Final = 1_500  # one that may come out differently, and be wasted
_USUAL_PART: Final = 6_000  # beyond two parts, fewer and larger ones repeat less work
_MOST_PARTS: Final = 16
_USUALLY_INLINED: Final = 250
_NEVER_INLINED: Final = 1_500
_HIGHEST_COST: Final = 1 << 24
# In percent of the whole module's cost.
_MOST_REPEATED_IN_TWO: Final = 30
_MOST_REPEATED_IN_MORE: Final = 10
_LARGEST_PART: Final = 85
# Any other directive can leave a state behind that another function's template reads.
_PLAIN_DIRECTIVES: Final = ("byte", "short", "long", "quad")


class Part:
    """After the optimiser has run, the symbols of `linkages` get those linkages."""

    def __init__(self, module: Module) -> None:
        self.module: Final = module
        self.linkages: Final[dict[str, str]] = {}
        self.watched: Final[list[tuple[str, str]]] = []  # shared statics that may be constant
        self.shares_statics = False  # so it may fail where the whole module would not


class Split:
    def __init__(self, parts: list[Part], homes: dict[str, str]) -> None:
        self.parts: Final = parts
        self.homes: Final = homes  # the true name of each section of code, in the module's order


def split(module: Module) -> Split | None:
    """None if the module is best compiled whole."""
    graph = _Graph(module)
    roots = [item for item in graph.roots if isinstance(item, Function)]
    if len(roots) < 2:
        return None
    work = {root.name: graph.work(root) for root in roots}
    whole = sum({name: cost for costs in work.values() for name, cost in costs.items()}.values())
    if whole < 2 * _SMALLEST_PART or not _can_split(module):
        return None
    count = 2
    while count < _MOST_PARTS and whole >= 2 * count * _USUAL_PART:
        count *= 2
    while count >= 2:
        shares, loads = _deal(work, count)
        most_repeated = _MOST_REPEATED_IN_TWO if count == 2 else _MOST_REPEATED_IN_MORE
        is_thrifty = sum(loads) * 100 <= whole * (100 + most_repeated)
        if is_thrifty and max(loads) * 100 <= whole * _LARGEST_PART:
            shares[0] += [item.name for item in graph.roots if not isinstance(item, Function)]
            result = _make_parts(graph, [share for share in shares if share])
            is_sharing = any([part.shares_statics for part in result.parts])
            return None if is_sharing and whole < 2 * _SMALLEST_SHARING_PART else result
        count //= 2
    return None


def _can_split(module: Module) -> bool:
    for item in module.globals.values():
        if not isinstance(item, (Function, Variable)) or item.linkage == ir.APPENDING:
            return False
    for site in module.assembly():
        for after_dot in site.template.split(".")[1:]:
            if not after_dot.startswith(_PLAIN_DIRECTIVES):
                return False
    return not module.file_assembly


class _Graph:
    def __init__(self, module: Module) -> None:
        self.module: Final = module
        self.globals: Final = module.globals
        self.kept: Final = set(module.used + module.retained)
        self.roots: Final = [item for item in self.globals.values() if self.is_root(item)]
        self.users: Final[dict[str, list[Global]]] = {}
        self._use_counts: Final[dict[str, int]] = {}
        self._costs: Final[dict[str, int]] = {}
        for item in self.globals.values():
            for name, count in item.uses.items():
                self.users.setdefault(name, []).append(item)
                self._use_counts[name] = self._use_counts.get(name, 0) + count

    def is_root(self, item: Global) -> bool:
        is_visible = not item.is_local and item.linkage != ir.ELSEWHERE
        return item.is_defined and (is_visible or item.name in self.kept)

    def is_copied(self, item: Global) -> bool:
        """Whether each part that uses it needs its definition. Otherwise one part has that."""
        if not item.is_defined or item.linkage == ir.WEAK or item.linkage == ir.COMMON:
            return False
        if isinstance(item, Variable):
            is_unwritten = item.is_local and item.has_only_plain_uses and not self.is_root(item)
            return (item.is_constant or is_unwritten) and not item.is_volatile
        if not isinstance(item, Function):  # an alias
            return False
        if item.linkage != ir.EXTERNAL or "alwaysinline" in item.attributes:
            return True
        return "noinline" not in item.attributes and self.cost(item.name) < _NEVER_INLINED

    def dissolves(self, item: Global) -> bool:
        """Whether it is inlined into all its users before LLVM weighs anything."""
        is_inlined = isinstance(item, Function) and "alwaysinline" in item.attributes
        return is_inlined and item.has_only_plain_uses and not self.is_root(item)

    def cost(self, name: str) -> int:
        """Of a function, with those that are likely to be inlined into it."""
        cost = self._costs.get(name)
        if cost is None:
            item = self.globals[name]
            body = item.body if isinstance(item, Function) else None
            cost = self._costs[name] = 0 if body is None else body.weight  # ends a recursion
            for callee, count in item.uses.items() if body is not None else []:
                if self.dissolves(self.globals[callee]):
                    cost += count * self.cost(callee)
                elif self._is_inlined(callee):  # after it has been simplified
                    cost += count * self.cost(callee) // 2
            cost = self._costs[name] = min(cost, _HIGHEST_COST)
        return cost

    def work(self, root: Function) -> dict[str, int]:
        """What a part spends on the root and on each function that comes with it, once each."""
        costs: dict[str, int] = {}
        for name in self.contents([root.name]):
            item = self.globals[name]
            if isinstance(item, Function) and item.body is not None:
                if self.dissolves(item):
                    costs[name] = item.body.weight // 3
                elif self._is_inlined(name) and not self.is_root(item):
                    costs[name] = self.cost(name) // 2
                else:
                    costs[name] = self.cost(name)
        return costs

    def contents(self, names: list[str]) -> dict[str, None]:
        """These, and the copies that they need."""
        found = dict.fromkeys(names)
        pending = list(names)
        while pending:
            user = self.globals[pending.pop()]
            is_opaque = isinstance(user, Variable) and not self.is_copied(user)  # as struct_ops
            for name in user.uses:
                item = self.globals[name]
                if name not in found and self.is_copied(item) and (item.is_local or not is_opaque):
                    found[name] = None
                    pending.append(name)
        return found

    def _is_inlined(self, name: str) -> bool:
        item = self.globals[name]
        if not isinstance(item, Function) or not item.has_only_plain_uses:
            return False
        if item.linkage == ir.WEAK or "noinline" in item.attributes:
            return False
        is_called_once = item.is_local and self._use_counts.get(name) == 1
        is_bound = is_called_once or "alwaysinline" in item.attributes
        return is_bound or self.cost(name) <= _USUALLY_INLINED


def _deal(work: dict[str, dict[str, int]], count: int) -> tuple[list[list[str]], list[int]]:
    """Gives each root, the costliest first, to the part where it fits best.

    Work that is repeated counts twice, which draws roots that share much into one part.
    """
    shares: list[list[str]] = [[] for _ in range(count)]
    compiled: list[set[str]] = [set() for _ in range(count)]
    loads = [0] * count
    for _, root in sorted([(-sum(costs.values()), root) for root, costs in work.items()]):
        outcomes: list[tuple[int, int, int]] = []
        for index in range(count):
            added = sum([cost for name, cost in work[root].items() if name not in compiled[index]])
            outcomes.append((loads[index] + 2 * added, index, added))
        _, best, added = min(outcomes)
        loads[best] += added
        shares[best].append(root)
        compiled[best].update(work[root])
    return shares, loads


def _make_parts(graph: _Graph, shares: list[list[str]]) -> Split:
    owners = {name: index for index, share in enumerate(shares) for name in share}
    contents = [graph.contents(share) for share in shares]
    # A static variable that cannot be copied belongs to the first part that uses it.
    for index, content in enumerate(contents):
        pending = list(content)
        while pending:
            for name in graph.globals[pending.pop()].uses:
                item = graph.globals[name]
                if item.is_defined and name not in owners and name not in content:
                    owners[name] = index
                    added = [each for each in graph.contents([name]) if each not in content]
                    content.update(dict.fromkeys(added))
                    pending += added
    named = [
        {*content, *[name for user in content for name in graph.globals[user].uses]}
        for content in contents
    ]
    parts_naming: dict[str, list[int]] = {}
    for index, names in enumerate(named):
        for name in names:
            parts_naming.setdefault(name, []).append(index)
    sections = _code_sections(graph)
    shared = {
        name
        for name in sections
        if graph.globals[name].is_local
        and len(parts_naming.get(name, [])) > 1
        and _has_unseen_users(graph, name, [contents[index] for index in parts_naming[name]])
    }
    parts: list[Part] = []
    for index, content in enumerate(contents):
        items: list[Global] = []
        linkages: dict[str, str] = {}
        watched: list[tuple[str, str]] = []
        for name, item in graph.globals.items():
            if name not in named[index]:
                continue
            if not item.is_defined:
                items.append(item)
                continue
            is_foreign = owners.get(name, index) != index
            is_in_others = len(parts_naming[name]) > 1
            before, after = _linkages(item, is_foreign, is_in_others, name in shared)
            copy = item.variant(before if name in content else ir.EXTERNAL, name in content)
            copy.section = sections.get(name, item.section)
            items.append(copy)
            if name in content and after != before:
                linkages[name] = after
            if isinstance(item, Variable) and name in owners and item.is_local:
                if not is_foreign:
                    copy.linkage = after  # other parts may write it
                if is_in_others and not item.is_volatile and not graph.is_root(item):
                    watched.append((item.address.text, item.value or ""))
        part = Part(graph.module.with_globals(items))
        for kept in (part.module.used, part.module.retained):
            kept[:] = [name for name in kept if owners[name] == index]
        part.linkages.update(linkages)
        part.watched.extend(watched)
        part.shares_statics = bool(watched) or not shared.isdisjoint(content)
        parts.append(part)
    homes = {temporary: _home(graph, name) for name, temporary in sections.items()}
    return Split(parts, homes)


def _linkages(
    item: Global, is_foreign: bool, is_in_others: bool, is_shared: bool
) -> tuple[str, str]:
    """For a part's definition: the linkage while LLVM optimises, and while it generates code."""
    if not item.is_local:
        return item.linkage, ir.ELSEWHERE if is_foreign else item.linkage
    if isinstance(item, Function):
        return ir.EXTERNAL if is_shared else item.linkage, item.linkage
    # With a symbol that other parts can name, every copy but one can be cut out.
    is_named = is_in_others and item.linkage != ir.PRIVATE
    return item.linkage, ir.EXTERNAL if is_named else item.linkage


def _code_sections(graph: _Graph) -> dict[str, str]:
    """Each function's section in its part. The start of the name says what kind it is."""
    return {
        each.name: f"{each.section or '.text'}.part.{number}"
        for number, each in enumerate(graph.module.functions())
        if each.is_defined
    }


def _home(graph: _Graph, name: str) -> str:
    """The section that LLVM would give a function."""
    usual = f".text.{name}" if name in graph.module.retained else ".text"
    return graph.globals[name].section or usual


def _has_unseen_users(graph: _Graph, name: str, contents: list[dict[str, None]]) -> bool:
    """Whether one of the parts that have a static function lacks one of its callers.

    LLVM would then take the calls that it sees for all that there are.
    """
    if graph.dissolves(graph.globals[name]):
        return False
    seen = {name}
    pending = [name]
    while pending:
        for user in graph.users.get(pending.pop(), []):
            if user.name not in seen:
                seen.add(user.name)
                if not all([user.name in content for content in contents]):
                    return True
                if graph.dissolves(user):
                    pending.append(user.name)
    return name in graph.kept
