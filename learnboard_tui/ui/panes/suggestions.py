"""The Suggestions tab: all that waits for the user's decision, each settled with one key."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.containers import Horizontal
from textual.widget import Widget

from learnboard_tui.basics.text import counted
from learnboard_tui.learn.reflect.store import Instruction
from learnboard_tui.loop import settling
from learnboard_tui.loop.decisions.proposals import PROPOSAL
from learnboard_tui.loop.review import Choice, Item, review_items
from learnboard_tui.notebook.model import STATUSES, Entry, Field
from learnboard_tui.notebook.stats import vote_label
from learnboard_tui.rules.book import Proposal
from learnboard_tui.ui.dialogs.form import Form, Values
from learnboard_tui.ui.dialogs.picker import PickerChoice, pick
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes import review_text
from learnboard_tui.ui.panes.entries import EntryPane, entry_column, of_entries
from learnboard_tui.ui.panes.occasions import open_origin, open_quote, quote_lines
from learnboard_tui.ui.panes.rule_editing import SCAN_ADVICE, accept_proposal, scan_instructions
from learnboard_tui.ui.panes.rule_text import rule_line
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.text.prose import Paragraph, guidance, inline, meter, plain
from learnboard_tui.ui.widgets.reader import ProseReader
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.loop.context.sources import Missing

Row = Entry | Item

# A mark and a word as well as a colour.
_LOOKS = {
    "pending": ("○", "warn"),
    "in-review": ("◐", "primary"),
    "accepted": ("✓", "good"),
    "rejected": ("✗", "bad"),
}
_DOTS = 5


class SuggestionsPane(EntryPane[Item]):
    """The tab of the matters for review, and under them the notebook's suggestions with their votes."""

    TOPICS = ("notebook", "config", "facts", "loop", "rules")
    KINDS: ClassVar[dict[str, str]] = {"Suggestions": "suggestion"}

    def __init__(self, board: Host) -> None:
        self._other = ProseReader(id="other")
        self._reason = ProseReader(id="reason")
        self._reason.can_focus = False
        self._missing: Sequence[Missing] = ()
        super().__init__(board)

    def fetch(self) -> Sequence[Row]:
        memories = self.memories
        items, self._missing = review_items(
            memories.project, memories.snapshot, memories.facts, compare_apart=memories.compare_lessons
        )
        drafts = [item.sides[0].subject for item in items if item.kind == "draft"]
        entries = self.entries if items else super().fetch()
        return [*items, *(entry for entry in entries if entry not in drafts)]

    def problems(self) -> list[str]:
        """The memories that review could not read, less those that the board itself names."""
        named = ("notebook", *self.memories.unavailable)
        return [str(each) for each in self._missing if each.memory not in named]

    async def reload(self) -> None:
        await super().reload()
        self.board.review.count = sum(isinstance(row, Item) for row in self.rows)

    async def reveal(self, key: str) -> None:
        """`waiting:KEY` selects what waits about the notebook entry with that key, or else the first row."""
        if not key.startswith("waiting:"):
            await super().reveal(key)
            return
        for row in self.rows:
            if isinstance(row, Item) and any(f"waiting:{side.kind}:{side.id}" == key for side in row.sides):
                await super().reveal(row.key)
                return
        self.table.go(0)

    def other_text(self, row: Item) -> str:
        return "\n".join(side.text for side in row.sides)

    def columns(self) -> list[Column[Row]]:
        return [
            self.id_column(),
            self.source_column(),
            Column("Status", _status, 12),
            Column("Based on", self._basis, 11, needs=64),
            Column("Suggestion", self._text, searched=True, lines=3),
            entry_column("Date", lambda row: Text(row.date or "", "muted"), 10, 96),
        ]

    def has_brief_details(self) -> bool:
        return False

    def detail_widgets(self) -> list[Widget]:
        return [self._reason, Horizontal(self.reader, self._other, id="sides")]

    def show_details(self) -> None:
        super().show_details()
        item = self._item
        reason = item.reason if item and review_text.has_reason_above(item) else ""
        self._reason.announce([Paragraph(plain(reason, "warn"))] if reason else [])
        second = review_text.side_lines(self.board, item, 1) if item and len(item.sides) > 1 else []
        self._other.display = bool(second)
        self._other.show(second)

    def describe(self, row: Row) -> tuple[str, list[Paragraph]]:
        if isinstance(row, Item):
            return review_text.describe(self.board, row, self.gap)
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
        return guidance(
            "Nothing waits for you.",
            "What your agent proposes shows here, as do conflicts and stale facts.",
            *self.board.reflection_advice(),
            self.board.advice("scan", SCAN_ADVICE),
            self.board.advice("add", "adds a suggestion of your own"),
        )

    def facets(self) -> Mapping[str, Callable[[Row], str]]:
        return {"status": lambda row: _status(row).plain[2:], **super().facets()}

    def sorts(self) -> Mapping[str, Sort[Row]]:
        by_status = of_entries(lambda row: (STATUSES.index(row.status), -row.line), (-1, 0))
        return {
            "status": Sort(by_status, column="Status"),
            "votes": Sort(of_entries(lambda row: row.votes or 0, 0), descending=True, column="Based on"),
            "file order": Sort(column="#"),
        }

    def actions(self) -> dict[str, str]:
        return super().actions() | {"scan": "propose"}

    def row_actions(self, row: Row) -> dict[str, str]:
        if isinstance(row, Item):
            return self._item_actions(row)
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

    async def perform(self, action: str) -> None:
        item = self._item
        if item is None or action not in (offers := review_text.offers(item)):
            await super().perform(action)
            return
        _, offered = offers[action]
        choices = [
            PickerChoice(Text(each.label.removeprefix("Remind ")), partial(self._settle, item, each))
            for each in offered
        ]
        await pick(self.board, "Remind the agent", choices)

    async def do_accept_all(self) -> None:
        memories = self.memories
        accept = partial(settling.accept_all, memories.project, self._listed_proposals, memories.facts)
        await self.board.changes.settle(accept)

    async def do_edit(self) -> None:
        if (item := self._item) is None:
            await super().do_edit()
        elif isinstance(proposal := item.sides[0].subject, Proposal):
            await accept_proposal(self.board, proposal)
        else:
            side = item.sides[0]

            async def accept(values: Values) -> None:
                await self._settle(item, "accept", values["text"])

            fields = [Field("text", side.kind.capitalize(), side.text)]
            await self.board.open(
                Form("Edit, then accept", fields, accept, intro=quote_lines(side.quotes[-3:]))
            )

    async def do_session(self) -> None:
        if (item := self._item) is None:
            await super().do_session()
        elif isinstance(entry := item.sides[0].subject, Entry):
            await open_origin(self.board, entry)
        elif isinstance(said := item.sides[0].subject, Instruction):
            await open_quote(self.board, said.quotes)

    async def do_scan(self) -> None:
        await scan_instructions(self.board)

    async def do_vote_up(self) -> None:
        await self.apply(partial(self.memories.notebook.vote, self.entry, 1))

    async def do_vote_down(self) -> None:
        await self.apply(partial(self.memories.notebook.vote, self.entry, -1))

    async def do_accept(self) -> None:
        await self.apply(partial(self.memories.notebook.accept, self.entry))

    async def do_reject(self) -> None:
        await self.apply(partial(self.memories.notebook.reject, self.entry))

    async def do_to_lesson(self) -> None:
        await self.board.changes.settle(
            partial(settling.suggestion_to_lesson, self.memories.project, self.entry)
        )

    async def do_to_fact(self) -> None:
        project, facts = self.memories.project, self.memories.facts
        await self.board.changes.settle(partial(settling.suggestion_to_fact, project, self.entry, facts))

    @property
    def _item(self) -> Item | None:
        return row if isinstance(row := self.table.selected, Item) else None

    @property
    def _listed_proposals(self) -> list[Item]:
        return [row for row in self.table.rows if isinstance(row, Item) and row.kind == PROPOSAL]

    def _item_actions(self, item: Item) -> dict[str, str]:
        offered = {action: label for action, (label, _) in review_text.offers(item).items()}
        first = item.sides[0]
        if item.kind == PROPOSAL:
            # In the order in which a narrow footer should show them.
            usual = {"accept": "", "edit": "edit", "reject": "", "move": ""}
            offered = usual | {"accept_all": "accept all"} | offered
        elif isinstance(first.subject, Proposal):
            offered["edit"] = "edit"
        has_session = isinstance(first.subject, Entry) or any(quote.session for quote in first.quotes)
        return offered | {"session": "session" if has_session else ""}

    async def _settle(self, item: Item, choice: Choice | str, text: str | None = None) -> None:
        project, facts = self.memories.project, self.memories.facts
        await self.board.changes.settle(partial(settling.settle, project, item, choice, facts, text=text))

    def _text(self, row: Row) -> Text:
        if isinstance(row, Item):
            return inline(row.sides[-1].text)
        return self.marked(row, inline(row.text, "muted" if row.status == "rejected" else ""))

    def _basis(self, row: Row) -> Text:
        if isinstance(row, Item):
            return review_text.basis(row)
        label = f"{vote_label(row.votes, row.vote_form):>3} "
        if row.votes is None:
            return Text(label, "muted")
        goal = _DOTS if row.vote_form == "scale" else self.memories.project.settings.accept_at
        size = min(goal, _DOTS)
        filled = max(0, min(row.votes * size // goal, size))
        _, tone = _LOOKS[row.status]
        return Text.assemble(label, meter(filled, size, tone))

    def _outlook(self, row: Entry) -> str:
        if row.status == "accepted":
            return "It is a guideline: the agent is told it at the start of each session."
        if row.status == "rejected":
            return "The agent is not told it."
        if row.vote_form != "tally":
            return "On this file's scale of 1 to 5, a 4 approves it."
        lacking = max(self.memories.project.settings.accept_at - (row.votes or 0), 1)
        return f"With {counted(lacking, 'more vote')} it becomes a guideline."


def _status(row: Row) -> Text:
    if isinstance(row, Item):
        return review_text.badge(row)
    mark, tone = _LOOKS[row.status]
    return Text(f"{mark} {row.status}", tone)
