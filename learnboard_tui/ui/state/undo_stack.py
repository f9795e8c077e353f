"""The user's changes: made off the UI thread, shown at once, and undone in reverse order."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from learnboard_tui.errors import LearnboardError, explain

if TYPE_CHECKING:
    from learnboard_tui.loop.settling import Outcome
    from learnboard_tui.ui.state.project_state import ProjectState

UNDO_DEPTH = 200


class Summarised(Protocol):
    """The result of a change, which can say in one line what was done."""

    @property
    def summary(self) -> str: ...


class Done(NamedTuple):
    """The result of a change that has no record of its own."""

    summary: str


Made = TypeVar("Made", bound=Summarised)


class _Step(NamedTuple):
    summary: str
    undo: Callable[[], object]
    topics: tuple[str, ...]
    failed: bool = False


UndoSteps = deque[_Step]
"""One project's changes. They outlast its workspace, so that a switch and back loses no undo."""


class _Host(Protocol):
    memories: ProjectState

    def flash(self, message: str, *, undoable: bool = False) -> None: ...
    async def update(self, *topics: str) -> None: ...


class Changes:
    """The undo stack, through which every change on the board is made."""

    def __init__(self, board: _Host, steps: UndoSteps) -> None:
        self._board = board
        self._steps = steps

    async def make(
        self, operation: Callable[[], Made], undo: Callable[[Made], object] | None, *topics: str
    ) -> Made:
        """Run an operation that changes those memories. The next key waits until its result is shown."""
        made = await asyncio.to_thread(operation)
        # A notebook edit that found nothing to change has no splices, and should not use up an undo.
        if getattr(made, "splices", None) == ():
            undo = None
        if undo:
            self._steps.append(_Step(made.summary, partial(undo, made), topics))
        await self._board.update(*topics)
        self._board.flash(made.summary, undoable=undo is not None)
        return made

    async def promote(
        self, pitfall: str, operation: Callable[[], Made], undo: Callable[[Made], object], topic: str
    ) -> Made:
        """Make a lesson or a rule. The `pitfall` that it replaces, if any, is dismissed in the same step."""
        if not pitfall:
            return await self.make(operation, undo, topic)
        pitfalls = self._board.memories.pitfalls

        def replace() -> Made:
            made = operation()
            pitfalls.dismiss(pitfall)
            return made

        return await self.make(
            replace, lambda made: (undo(made), pitfalls.restore(pitfall)), topic, "pitfalls"
        )

    async def settle(self, decide: Callable[[], Outcome]) -> Outcome:
        """Make a decision that may span the memories, as one step to undo."""
        from learnboard_tui.loop.settling import undo

        memories = self._board.memories
        take_back = partial(undo, memories.project, facts=memories.facts)
        return await self.make(decide, take_back, "notebook", "loop", "facts", "rules")

    async def undo(self) -> None:
        if not self._steps:
            self._board.flash("There is nothing to undo.")
            return
        step = self._steps.pop()
        try:
            await asyncio.to_thread(step.undo)
        except (LearnboardError, OSError) as error:
            # The cause may pass, so it gets a second try; after that it must not bar the earlier steps.
            if not step.failed:
                self._steps.append(step._replace(failed=True))
            fate = ", so it is skipped" if step.failed else ""
            raise LearnboardError(f"Could not undo “{step.summary}”{fate}. {explain(error)}") from None
        await self._board.update(*step.topics)
        self._board.flash(f"Undone: {step.summary}")
