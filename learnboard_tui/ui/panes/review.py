"""What waits for the user's decision, each settled with one key."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual.containers import Horizontal
from textual.widget import Widget

from learnboard_tui.loop.review import Item, Side, review_items
from learnboard_tui.loop.settling import settle
from learnboard_tui.notebook.model import Entry
from learnboard_tui.rules.book import Proposal
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.moments import open_origin
from learnboard_tui.ui.panes.rule_editing import SCAN_ADVICE, accept_proposal, scan_instructions
from learnboard_tui.ui.panes.rule_text import trigger_text
from learnboard_tui.ui.text.prose import Paragraph, inline, joined, markdown, plain
from learnboard_tui.ui.widgets.reader import Reader
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.ui.workspace import Workspace

_TONES = {"draft": "good", "conflict": "bad", "duplicate": "primary", "stale": "warn", "decayed": "muted"}
_LABELS = {
    "confirm": "still true",
    "invalidate": "no longer true",
    "remind": "remind",
    "reject-rule": "reject",
}
_ACTIONS = {"remind": "accept", "reject-rule": "reject", "keep": "confirm", "remove": "delete"}


class ReviewPane(ListPane[Item]):
    """The pane that lists what waits for the user's decision."""

    TOPICS = ("notebook", "facts", "loop", "rules")

    def __init__(self, board: Workspace) -> None:
        self._other = Reader(id="other")
        self._reason = Reader(id="reason")
        self._reason.can_focus = False
        super().__init__(board)

    def views(self) -> list[str]:
        return ["Review"]

    def fetch(self) -> Sequence[Item]:
        return review_items(self.memories.project, self.memories.snapshot, self.memories.facts).items

    def key(self, row: Item) -> str:
        return row.key

    def signature(self, row: Item) -> object:
        return row.kind

    def search_text(self, row: Item) -> str:
        return "\n".join(side.text for side in row.sides)

    def columns(self) -> list[Column[Item]]:
        return [
            Column("Kind", lambda row: Text(row.kind, _TONES.get(row.kind, "primary")), 9),
            Column("Of", _subjects, 12, needs=64),
            Column("What", lambda row: inline(row.sides[-1].text), searched=True, lines=3),
        ]

    def facets(self) -> Mapping[str, Callable[[Item], str]]:
        return {"kind": lambda row: row.kind}

    def detail_widgets(self) -> list[Widget]:
        return [self._reason, Horizontal(self.reader, self._other, id="sides")]

    def describe(self, row: Item) -> tuple[str, list[Paragraph]]:
        if isinstance(proposal := row.sides[0].subject, Proposal):
            return "Proposed rule", [
                *markdown(proposal.text),
                Paragraph(trigger_text(proposal.trigger), Text("When  ", "muted")),
                *self.gap,
                Paragraph(plain(row.reason, "heading")),
                *map(self._hit, row.sides[0].details[1:]),
            ]
        return row.kind.capitalize(), self._side(row.sides[0], "keep_first" if len(row.sides) > 1 else "")

    def show_details(self) -> None:
        super().show_details()
        row = self.table.selected
        reason = row.reason if row and row.kind != "rule" else ""
        self._reason.display = bool(reason)
        self._reason.show([Paragraph(plain(reason, "warn"))])
        self._reason.refresh(layout=True)
        sides = row.sides[1:] if row else ()
        self._other.display = bool(sides)
        self._other.show(self._side(sides[0], "keep_second") if sides else ())

    def nothing_yet(self) -> list[Text]:
        return [
            Text("Nothing needs your review.", "bold"),
            Text("Proposed rules, drafts, duplicates, conflicts and stale facts wait here.", "muted"),
            Text(),
            self.board.advice("scan", SCAN_ADVICE),
            self.board.advice("back", "goes back"),
        ]

    def row_actions(self, row: Item) -> dict[str, str]:
        offered = {
            action: _LABELS.get(each, each.replace("-", " ")) for action, each in _choices(row).items()
        }
        subject = row.sides[0].subject
        return offered | {
            "edit": "edit" if isinstance(subject, Proposal) else "",
            "session": "session" if isinstance(subject, Entry) else "",
        }

    def list_actions(self) -> dict[str, str]:
        return {"back": "back"}

    def actions(self) -> dict[str, str]:
        return super().actions() | {"scan": "propose"}

    async def perform(self, action: str) -> None:
        if (item := self.table.selected) is None or action not in _choices(item):
            await super().perform(action)
            return
        choice = _choices(item)[action]
        await self.board.changes.settle(
            partial(settle, self.memories.project, item, choice, self.memories.facts)
        )

    async def do_scan(self) -> None:
        await scan_instructions(self.board)

    async def do_session(self) -> None:
        if isinstance(entry := self.selected.sides[0].subject, Entry):
            await open_origin(self.board, entry)

    async def do_edit(self) -> None:
        if isinstance(proposal := self.selected.sides[0].subject, Proposal):
            await accept_proposal(self.board, proposal)

    def _hit(self, hit: str) -> Paragraph:
        """A line for a past hit, which names its session by the first prompt."""
        subject, _, session = hit.rpartition(" in session ")
        titles = [each.title for each in self.memories.history.by_id.values() if each.id.startswith(session)]
        title = titles[0] if len(titles) == 1 else f"session {session}"
        return Paragraph(joined([plain(subject, "code"), title]), Text("• ", "muted"), wraps=False)

    def _side(self, side: Side, keep: str) -> list[Paragraph]:
        name = plain(f"{side.kind.capitalize()} {side.id}", "heading")
        offered = self.table.selected is not None and keep in self.row_actions(self.table.selected)
        title = joined([name, self.board.advice(keep, "keeps this one") if offered else None], "  ")
        return [
            Paragraph(title),
            *markdown(side.text),
            *self.gap,
            Paragraph(joined(side.details)),
        ]


def _choices(item: Item) -> dict[str, str]:
    """The id of each, by the action that takes it."""
    return {_ACTIONS.get(choice.id, choice.id.replace("-", "_")): choice.id for choice in item.choices}


def _subjects(item: Item) -> Text:
    if isinstance(proposal := item.sides[0].subject, Proposal):
        return plain(proposal.source, "muted")
    kind, *others = (side.kind for side in item.sides)
    if set(others) - {kind}:
        return Text("both", "muted")
    return Text(f"{kind}s" if others else kind, "muted")
