"""Which blocks lead to which, and which are on every way to another."""

from __future__ import annotations

from typing import Final

from cfront.verifier.code import Block, Function


def successors(function: Function, block: Block) -> list[Block]:
    text = function.lines[block.instructions[-1].line]
    found: dict[Block, None] = {}
    start = text.find("label %")
    while start >= 0:
        end = text.find(" ", start + 7)
        found[function.blocks[text[start + 6 : len(text) if end < 0 else end].rstrip(",]")]] = None
        start = -1 if end < 0 else text.find("label %", end)
    return list(found)


class Flow:
    def __init__(self, function: Function) -> None:
        self.successors: Final[dict[Block, list[Block]]] = {}
        self.predecessors: Final[dict[Block, list[Block]]] = {}
        self.parent: Final[dict[Block, Block]] = {}  # the nearest block that dominates it
        self._first: Final[dict[Block, int]] = {}
        self._size: Final[dict[Block, int]] = {}
        for block in function.blocks.values():
            self.successors[block] = successors(function, block)
            self.predecessors[block] = []
        order = self._post_order(next(iter(function.blocks.values())))
        for block in order:
            for successor in self.successors[block]:
                self.predecessors[successor].append(block)
        self._rank: Final = {block: index for index, block in enumerate(order)}
        self._entries: Final[dict[Block, list[Block]]] = {}
        self._find_parents(order)
        self._number_tree(order)
        self._is_tangled: bool | None = None

    def dominates(self, upper: Block, lower: Block) -> bool:
        distance = self._first.get(lower, -1) - self._first.get(upper, 0)
        return 0 <= distance < self._size.get(upper, 0)

    def entries(self, block: Block) -> list[Block]:
        """Its predecessors, less those that close a loop."""
        if block not in self._entries:
            ways = self.predecessors[block]
            self._entries[block] = [each for each in ways if not self.dominates(block, each)]
        return self._entries[block]

    def is_join(self, block: Block) -> bool:
        """Whether it is reached, and a loop can come back to it only past its dominator."""
        if self._is_tangled is None:  # by a jump into the middle of some loop
            rank = self._rank
            self._is_tangled = any([rank[way] <= rank[b] for b in rank for way in self.entries(b)])
        is_reached = 0 < len(self.entries(block)) == len(self.predecessors[block])
        return is_reached and not self._is_tangled

    def in_order(self, blocks: set[Block]) -> list[Block]:
        """Those that are reached, each after its entries."""
        return sorted([each for each in blocks if each in self._rank], key=lambda b: -self._rank[b])

    def _post_order(self, entry: Block) -> list[Block]:
        order: list[Block] = []
        seen = {entry}
        path = [(entry, list(self.successors[entry]))]
        while path:
            block, waiting = path[-1]
            if not waiting:
                order.append(block)
                path.pop()
            elif (successor := waiting.pop()) not in seen:
                seen.add(successor)
                path.append((successor, list(self.successors[successor])))
        return order

    def _find_parents(self, order: list[Block]) -> None:
        """By the iterative method of Cooper, Harvey and Kennedy."""
        rank, parent = self._rank, self.parent
        parent[order[-1]] = order[-1]
        changed = True
        while changed:
            changed = False
            for block in reversed(order[:-1]):
                known = [each for each in self.predecessors[block] if each in parent]
                common = known[0]
                for other in known[1:]:
                    while common is not other:
                        if rank[common] < rank[other]:
                            common = parent[common]
                        else:
                            other = parent[other]
                if parent.get(block) is not common:
                    parent[block] = common
                    changed = True

    def _number_tree(self, order: list[Block]) -> None:
        """Gives the blocks that one dominates consecutive numbers, starting with its own."""
        for block in order:
            self._size[block] = 1
        for block in order[:-1]:
            self._size[self.parent[block]] += self._size[block]
        self._first[order[-1]] = 0
        free = {order[-1]: 1}
        for block in reversed(order[:-1]):
            first = self._first[block] = free[self.parent[block]]
            free[self.parent[block]] += self._size[block]
            free[block] = first + 1
