"""The Suggestions tab."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

from rich.text import Text

from learnboard_tui.basics.text import counted
from learnboard_tui.notebook.model import STATUSES, Entry
from learnboard_tui.notebook.stats import vote_label
from learnboard_tui.ui.panes.entries import EntryPane
from learnboard_tui.ui.panes.rule_text import rule_line
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.text.prose import Paragraph, inline, meter, plain
from learnboard_tui.ui.widgets.table import Column

# A mark and a word as well as a colour.
_LOOKS = {
    "pending": ("○", "warn"),
    "in-review": ("◐", "primary"),
    "accepted": ("✓", "good"),
    "rejected": ("✗", "bad"),
}
_DOTS = 5


class SuggestionsPane(EntryPane):
    """The tab of suggestions and their votes."""

    TOPICS = ("notebook", "config")
    KINDS: ClassVar[dict[str, str]] = {"Suggestions": "suggestion"}

    def columns(self) -> list[Column[Entry]]:
        return [
            *self.id_column(),
            *self.source_column(),
            Column("Status", _status, 11),
            Column("Votes", self._votes, 9),
            Column("Suggestion", lambda row: self.marked(row, _text(row)), searched=True, lines=4),
            *self.column_if_used("Date", lambda row: Text(row.date or "", "muted"), 10, 96),
        ]

    def describe(self, row: Entry) -> tuple[str, list[Paragraph]]:
        votes = vote_label(row.votes, row.vote_form)
        facts = {
            "Status": _status(row),
            "Votes": plain(f"votes {votes}" if votes and self.is_low else votes, "muted"),
            "Category": plain(row.category, "primary"),
            "Date": plain(row.date or "", "muted"),
        }
        outlook = Paragraph(self._outlook(row), tone="muted")
        rules = map(rule_line, self.rules_of(row))
        return f"Suggestion {row.id}", [*self.whole_entry(row, facts), Paragraph(), outlook, *rules]

    def nothing_yet(self) -> list[Text]:
        votes = counted(self.memories.project.settings.accept_at, "vote")
        return [
            Text("No suggestions yet.", "bold"),
            Text(f"Your agent proposes them, and at {votes} one becomes a guideline.", "muted"),
            Text(),
            self.board.advice("add", "adds one of your own"),
        ]

    def facets(self) -> Mapping[str, Callable[[Entry], str]]:
        return {"status": lambda row: row.status, **super().facets()}

    def sorts(self) -> Mapping[str, Sort[Entry]]:
        return {
            "status": Sort(lambda row: (STATUSES.index(row.status), -row.line), column="Status"),
            "votes": Sort(lambda row: row.votes or 0, descending=True, column="Votes"),
            "file order": Sort(column="#"),
        }

    def row_actions(self, row: Entry) -> dict[str, str]:
        return {
            "to_rule": "enforce" if row.status == "accepted" else "",
            "vote_up": "up",
            "vote_down": "down",
            "accept": "accept",
            "reject": "reject",
            **super().row_actions(row),
            "to_lesson": "to lesson",
            "to_fact": "to fact",
            "session": "session",
        }

    async def do_vote_up(self) -> None:
        await self.apply(partial(self.memories.notebook.vote, self.selected, 1))

    async def do_vote_down(self) -> None:
        await self.apply(partial(self.memories.notebook.vote, self.selected, -1))

    async def do_accept(self) -> None:
        await self.apply(partial(self.memories.notebook.accept, self.selected))

    async def do_reject(self) -> None:
        await self.apply(partial(self.memories.notebook.reject, self.selected))

    async def do_to_lesson(self) -> None:
        from learnboard_tui.loop.settling import suggestion_to_lesson

        await self.board.changes.settle(partial(suggestion_to_lesson, self.memories.project, self.selected))

    async def do_to_fact(self) -> None:
        from learnboard_tui.loop.settling import suggestion_to_fact

        project, facts = self.memories.project, self.memories.facts
        await self.board.changes.settle(partial(suggestion_to_fact, project, self.selected, facts))

    def _votes(self, row: Entry) -> Text:
        label = f"{vote_label(row.votes, row.vote_form):>3} "
        if row.votes is None:
            return Text(label, "muted")
        goal = _DOTS if row.vote_form == "scale" else self.memories.project.settings.accept_at
        size = min(goal, _DOTS)
        filled = max(0, min(row.votes * size // goal, size))
        return Text.assemble(label, meter(filled, size, _LOOKS[row.status][1]))

    def _outlook(self, row: Entry) -> str:
        if row.status == "accepted":
            return "It is a guideline: the agent is told it at the start of each session."
        if row.status == "rejected":
            return "The agent is not told it."
        if row.vote_form != "tally":
            return "On this file's scale of 1 to 5, a 4 approves it."
        lacking = max(self.memories.project.settings.accept_at - (row.votes or 0), 1)
        return f"With {counted(lacking, 'more vote')} it becomes a guideline."


def _status(row: Entry) -> Text:
    mark, tone = _LOOKS[row.status]
    return Text(f"{mark} {row.status}", tone)


def _text(row: Entry) -> Text:
    return inline(row.text, "muted" if row.status == "rejected" else "")
