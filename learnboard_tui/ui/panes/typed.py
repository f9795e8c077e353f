"""The view of Sessions that lists only what the user typed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from rich.text import Text

from learnboard_tui.learn.reflect.reading import TypedPrompt, typed_prompts
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.text.prose import Paragraph, inline, joined, markdown
from learnboard_tui.ui.text.times import date_facets, day_name, when
from learnboard_tui.ui.widgets.table import Column


class TypedPane(ListPane[TypedPrompt]):
    """The prompts of all this project's sessions, newest first."""

    TOPICS = ("sessions", "config")
    VIEWS = ("What I typed",)

    def fetch(self) -> Sequence[TypedPrompt]:
        return typed_prompts(self.memories.project)[::-1]

    def key(self, row: TypedPrompt) -> str:
        return row.key

    def signatures(self, rows: Sequence[TypedPrompt]) -> dict[str, object]:
        """None is marked, since the user knows what they typed."""
        return {}

    def search_text(self, row: TypedPrompt) -> str:
        return f"{row.clipped} {day_name(row.time)}"

    def copy_text(self, row: TypedPrompt) -> str:
        return row.text

    def columns(self) -> list[Column[TypedPrompt]]:
        return [
            Column("When", lambda row: Text(when(row.time), "muted"), 16, 60),
            Column("Prompt", lambda row: inline(row.text), searched=True, lines=2, tall=True),
            Column("Prompt", lambda row: inline(row.text), searched=True, tall=False),
        ]

    def describe(self, row: TypedPrompt) -> tuple[str, list[Paragraph]]:
        source = Paragraph(joined([row.session.client, row.session.title]), wraps=False)
        return when(row.time), [*markdown(row.text), *self.gap, source]

    def nothing_yet(self) -> list[Text]:
        return [Text("Your prompts show here once a session of this project has been read.", "muted")]

    def facets(self) -> Mapping[str, Callable[[TypedPrompt], str]]:
        return date_facets(lambda row: row.time)

    def row_actions(self, row: TypedPrompt) -> dict[str, str]:
        return {"open": "timeline", "search": "search", "filter": "filter", "to_lesson": "to lesson"}

    async def do_open(self) -> None:
        await self.board.open_session(self.selected.session.id, at=self.selected.time)

    async def do_to_lesson(self) -> None:
        from learnboard_tui.ui.panes.new_entry import offer_lesson

        row = self.selected
        await offer_lesson(self.board, row.clipped, row.session.id, row.time)
