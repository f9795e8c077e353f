"""The form for a new entry, in the shape of the notebook that it will go to."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from textual import events

from learnboard_tui.notebook.model import USER, Change, Field
from learnboard_tui.ui.dialogs.form import Form, Values
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.text.prose import markdown

_NEXT_NOTEBOOK = "ctrl+n"
_WHAT_BELONGS = {
    "lesson": "Something that your agent should do, or avoid, in every session.",
    "request": "Something that you have asked for, and want remembered.",
    "observation": "Something that was noticed about the project, and is no instruction.",
    "tool": "A program, library or service that your agent should know of.",
    "suggestion": "An idea to decide on later. Your agent is told it once it is accepted.",
}

Apply = Callable[[Callable[[], Change]], Awaitable[object]]
"""Runs the operation that adds the entry, and shows what came of it."""


async def offer_entry(board: Host, kind: str, apply: Apply, *, notebook: str = "", text: str = "") -> None:
    board.memories.require_writable(notebook)
    first, *others = await asyncio.to_thread(board.memories.notebook.form, kind, notebook=notebook)
    await board.open(NewEntryForm(board, kind, notebook, [first._replace(value=text), *others], apply))


async def offer_lesson(board: Host, text: str, session: str, at: float, pitfall: str = "") -> None:
    """A lesson that starts from something else on the board: a step, an attempt or a pitfall."""
    from learnboard_tui.loop.tracking.origins import Origin, record_origin

    memories = board.memories

    async def apply(add: Callable[[], Change]) -> None:
        if entry := (await board.changes.promote(pitfall, add, memories.notebook.undo, "notebook")).entry:
            await asyncio.to_thread(record_origin, memories.project, entry, Origin(session, at))

    await offer_entry(board, "lesson", apply, text=text)


class NewEntryForm(Form):
    """A form that one key carries over to the next notebook, with all that was typed."""

    def __init__(
        self,
        board: Host,
        kind: str,
        notebook: str,
        fields: list[Field],
        apply: Apply,
        carried: Values | None = None,
    ) -> None:
        memories = board.memories
        title = f"New {kind} in {memories.notebook_name(notebook)}"

        async def save(values: Values) -> None:
            await apply(partial(memories.notebook.add, kind, values, notebook=notebook))

        super().__init__(
            title, fields, save, intro=markdown(_WHAT_BELONGS[kind], "muted"), unsaved=bool(carried)
        )
        self._board, self._kind, self._apply, self._carried = board, kind, apply, carried or {}
        others = [
            each.name
            for each in memories.snapshot.notebooks[1:]
            if not each.problem and (kind == "lesson" or not each.is_folder)
        ]
        names = ["", *sorted(others, key=lambda name: name != USER)]
        self._next = names[(names.index(notebook) + 1) % len(names)] if others and notebook in names else None

    def hints(self) -> list[tuple[str, str]]:
        hints = super().hints()
        if self._next is not None and not self._discarding:
            hints.insert(-1, (_NEXT_NOTEBOOK, "notebook"))
        return hints

    async def press(self, key: str, event: events.Key) -> None:
        if key == _NEXT_NOTEBOOK and self._next is not None:
            await self._carry_to(self._next)
        else:
            await super().press(key, event)

    async def _carry_to(self, notebook: str) -> None:
        """Reopen the form for that notebook. A filled field that it lacks stays, so no text is hidden."""
        values = self.values
        typed = {
            field.key: field._replace(value=values[field.key])
            for field in self._fields
            if values[field.key]
            and (field.key in ("text", *self._carried) or values[field.key] != field.value)
        }
        carried = {key: field.value for key, field in typed.items()}
        theirs = await asyncio.to_thread(self._board.memories.notebook.form, self._kind, notebook=notebook)
        fields = [field._replace(value=typed.pop(field.key, field).value) for field in theirs]
        self.close()
        await self._board.open(
            NewEntryForm(self._board, self._kind, notebook, [*fields, *typed.values()], self._apply, carried)
        )
