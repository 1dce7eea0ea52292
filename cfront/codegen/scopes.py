"""What runs when control leaves a scope, and the jumps that pass through it.

Each cleanup is emitted once. A jump that leaves its scope stores its target's number and goes to
the cleanup, which ends in a switch on that number. A label may lie ahead, so a jump is first
written straight to its target, and redirected if its scope ends before the label turns up.
"""

from __future__ import annotations

from typing import Final

from cfront.ir.builder import Builder

_UNPLACED: Final = -1


class Cleanup:
    """A subclass says what to do."""

    def __init__(self) -> None:
        self.time = 0
        self.outer: Cleanup | None = None
        self.jumps: Final[list[_Jump]] = []  # made in this scope, and perhaps leaving it

    def run(self) -> None:
        raise NotImplementedError


class Target:
    """Where a jump goes. It is inside the scope of the open cleanups that are older than it."""

    def __init__(self, label: str, number: int) -> None:
        self.label: Final = label
        self.number: Final = number
        self.time = _UNPLACED
        self.scope: Cleanup | None = None
        self.is_used = False

    @property
    def is_placed(self) -> bool:
        return self.time != _UNPLACED


class _Dispatch:
    """The end of a cleanup: a reserved line, and the next block for each target's number."""

    def __init__(self, line: int, location: str) -> None:
        self.line: Final = line
        self.location: Final = location
        self.routes: Final[dict[int, str]] = {}
        self.onward = ""  # the next cleanup, which takes every other number


class _Jump:
    """A `br` at `line`, or else one route of `dispatch`."""

    def __init__(
        self, target: Target, line: int, location: str, dispatch: _Dispatch | None
    ) -> None:
        self.target: Final = target
        self.line: Final = line
        self.location: Final = location
        self.dispatch: Final = dispatch


class Scopes:
    def __init__(self, ir: Builder) -> None:
        self._ir: Final = ir
        self.innermost: Cleanup | None = None
        self._clock = 0
        self._slot = ""
        self._dispatches: Final[list[_Dispatch]] = []

    def _now(self) -> int:
        self._clock += 1
        return self._clock

    def forward_target(self, stem: str) -> Target:
        """A label's target, whose scope `place` sets later."""
        return Target(self._ir.new_name(stem), self._now())

    def target(self, stem: str) -> Target:
        """A target in the present scope."""
        target = self.forward_target(stem)
        self.place(target)
        return target

    def place(self, target: Target) -> None:
        target.time = self._now()
        target.scope = self.innermost

    def is_current(self, target: Target) -> bool:
        """Whether a placed target is reached with no cleanup on the way."""
        return target.scope is self.innermost

    def has_jumps(self, outer: Cleanup | None) -> bool:
        """Whether any was made in the scopes opened since `outer` was the innermost."""
        cleanup = self.innermost
        while cleanup is not None and cleanup is not outer:
            if cleanup.jumps:
                return True
            cleanup = cleanup.outer
        return False

    def jump(self, target: Target) -> None:
        ir = self._ir
        if ir.block:
            target.is_used = True
            if self.innermost is not None:
                self.innermost.jumps.append(_Jump(target, len(ir.lines), ir.location, None))
            ir.jump(target.label)

    def push(self, cleanup: Cleanup) -> None:
        cleanup.time = self._now()
        cleanup.outer = self.innermost
        self.innermost = cleanup

    def leave(self, outer: Cleanup | None) -> None:
        """Ends the scopes that were opened since `outer` was the innermost."""
        ir = self._ir
        after: Target | None = None
        travelling: dict[Target, None] = {}  # the targets of those who run the open block
        while self.innermost is not None and self.innermost is not outer:
            cleanup = self.innermost
            leaving = [jump for jump in cleanup.jumps if jump.target.time < cleanup.time]
            if leaving or any([target.time > cleanup.time for target in travelling]):
                if travelling:
                    leaving += [
                        jump
                        for jump in self._dispatch(travelling)
                        if jump.target.time < cleanup.time
                    ]
                elif ir.block:
                    after = Target(ir.new_name("after"), 0)
                    leaving.append(_Jump(after, len(ir.lines), ir.location, None))
                    ir.jump(after.label)
                travelling = self._gather(leaving)
            self.innermost = cleanup.outer
            if ir.block:
                cleanup.run()
        if travelling:
            jumps = self._dispatch(travelling)
            if outer is not None:
                outer.jumps.extend([jump for jump in jumps if jump.target is not after])
        if after is not None:
            ir.start(after.label)

    def finish(self) -> None:
        """Writes the switches."""
        ir = self._ir
        for dispatch in self._dispatches:
            routes = list(dispatch.routes.items())
            default = dispatch.onward or (routes.pop()[1] if len(routes) == 1 else "")
            if not routes:
                ir.lines[dispatch.line] = f"  br label %{default}{dispatch.location}"
                continue
            number, nowhere = ir.new_name("%to"), ir.new_name("nowhere")
            cases = " ".join([f"i32 {case}, label %{label}" for case, label in routes])
            ir.lines[dispatch.line] = (
                f"  {number} = load i32, ptr {self._slot}, align 4\n"
                f"  switch i32 {number}, label %{default or nowhere} [ {cases} ]{dispatch.location}"
            )
            if not default:
                ir.lines.append(f"{nowhere}:\n  unreachable")

    def _gather(self, leaving: list[_Jump]) -> dict[Target, None]:
        """Sends the jumps to a new block, and gives their targets."""
        ir = self._ir
        if not leaving:
            return {}
        if not self._slot:
            self._slot = ir.alloca("i32", 4).text
        entry = ir.new_name("cleanup")
        for jump in leaving:
            if jump.dispatch is None:
                ir.lines[jump.line] = (
                    f"  store i32 {jump.target.number}, ptr {self._slot}, align 4\n"
                    f"  br label %{entry}{jump.location}"
                )
            else:
                del jump.dispatch.routes[jump.target.number]
                jump.dispatch.onward = entry
        ir.start(entry)
        return {jump.target: None for jump in leaving}

    def _dispatch(self, targets: dict[Target, None]) -> list[_Jump]:
        ir = self._ir
        dispatch = _Dispatch(len(ir.lines), ir.location)
        self._dispatches.append(dispatch)
        ir.lines.append("")
        ir.block = ""
        for target in targets:
            dispatch.routes[target.number] = target.label
        return [_Jump(target, dispatch.line, "", dispatch) for target in targets]
