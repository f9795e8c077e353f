"""The Facts tab."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from rich.text import Text
from textual.widget import Widget

from learnboard_tui.basics.text import counted
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.memory.model import Change, Event, Fact
from learnboard_tui.notebook.model import Field
from learnboard_tui.ui.dialogs.form import Form, Values
from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes import fact_text
from learnboard_tui.ui.panes.fact_text import Branch, branch_text, grow
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.text.prose import Paragraph, guidance, markdown, plain
from learnboard_tui.ui.text.times import age_cell
from learnboard_tui.ui.widgets.line import hint
from learnboard_tui.ui.widgets.table import Column, RowTable

_MEANING_LIMIT = 20
_LINKS = {"related": "is related to it", "conflicts": "conflicts with it", "supersedes": "supersedes it"}


class FactsPane(ListPane[Fact]):
    """The tab of facts, with the selected one's neighbours."""

    TOPICS = ("facts",)
    VIEWS = ("Facts",)
    SEARCH_PROMPT = "Type to search; Enter searches by meaning"
    ENTER_IN_SEARCH = "search by meaning"

    def __init__(self, board: Host) -> None:
        neighbours: Column[Branch] = Column(
            "Neighbours", lambda row: branch_text(row, low=self.is_low), lines=2
        )
        self.tree_table = RowTable([neighbours], lambda row: row.fact.id, id="tree")
        self.tree_table.display = False
        super().__init__(board)
        self._history: tuple[str, Sequence[Event]] = ("", ())
        self._meaning: tuple[str, list[str]] = ("", [])
        """The last search by meaning, and the ids that it found."""
        self._trail: list[str] = []

    def fetch(self) -> Sequence[Fact]:
        if why := self.memories.unavailable.get("facts"):
            raise LearnboardError(why)
        return self.memories.facts.list(status=None)

    def key(self, row: Fact) -> str:
        return f"fact:{row.id}"

    def signature(self, row: Fact) -> object:
        return row.status, row.confirmed, row.stale

    def search_text(self, row: Fact) -> str:
        return " ".join((row.text, *row.tags, row.id))

    def copy_text(self, row: Fact) -> str:
        return row.text

    def columns(self) -> list[Column[Fact]]:
        return [
            Column("Trust", fact_text.trust, 5),
            Column("Fact", fact_text.claim, searched=True, lines=4),
            Column("Scope", lambda row: plain(fact_text.short_scope(row), "primary"), 10, needs=72),
            Column("Status", fact_text.status, 11, needs=50),
            Column("Age", lambda row: age_cell(row.confirmed), 4, needs=62, right=True),
        ]

    def facets(self) -> Mapping[str, Callable[[Fact], str]]:
        return {
            "status": lambda row: row.state,
            "scope": lambda row: row.scope,
            "author": lambda row: row.author,
        }

    def sorts(self) -> Mapping[str, Sort[Fact]]:
        return {
            "last confirmed": Sort(lambda row: (row.status != "active", -row.confirmed), column="Age"),
            "confidence": Sort(lambda row: (row.status != "active", -row.confidence), column="Trust"),
            "scope": Sort(lambda row: row.scope, column="Scope"),
            "status": Sort(lambda row: row.state, column="Status"),
        }

    def nothing_yet(self) -> list[Text]:
        why = "Tell your agent to remember something, and it is listed here."
        return guidance(
            "No facts yet.", why, self.board.advice("add", "adds one yourself"), self.board.setup_advice()
        )

    def nothing_matches(self) -> list[Text]:
        if self._meaning[0] == self.sought or not self.sought:
            return super().nothing_matches()
        return guidance("No fact has those words.", "", hint("enter", "searches by meaning"))

    def detail_widgets(self) -> list[Widget]:
        return [self.reader, self.tree_table]

    def describe(self, row: Fact) -> tuple[str, list[Paragraph]]:
        known_for, events = self._history
        return f"Fact {row.id}", fact_text.details(
            row, events if known_for == row.id else (), low=self.is_low
        )

    def row_actions(self, row: Fact) -> dict[str, str]:
        if self.screen.focused is self.tree_table:
            return {"open": "go there", "back": "back", "delete": "unlink"}
        if row.status != "active":
            return {"add": "add", "confirm": "restore", "delete": "forget"}
        return {
            "add": "add",
            "confirm": "confirm",
            "invalidate": "invalidate",
            "supersede": "supersede",
            "link": "link",
        }

    def list_actions(self) -> dict[str, str]:
        return {"add": "add"}

    def actions(self) -> dict[str, str]:
        offered, row = super().actions(), self.table.selected
        if row is not None and self.screen.focused is self.tree_table:
            return self.row_actions(row)
        return offered | ({"edit": "reword", "delete": "forget"} if row and row.status == "active" else {})

    def show_details(self) -> None:
        super().show_details()
        self.board.spawn(self._show_surroundings, replacing="surroundings")

    async def matching(self, query: str) -> Sequence[Fact]:
        """What was found by meaning comes first, then what else matches the words."""
        by_words = await super().matching(query)
        asked, found = self._meaning
        if not asked or asked != query:
            return by_words
        listed = {row.id: row for row in await super().matching("")}
        return [
            *(listed[name] for name in found if name in listed),
            *(row for row in by_words if row.id not in found),
        ]

    async def finish_search(self) -> None:
        await super().finish_search()
        if query := self.sought:
            self.board.flash("Searching by meaning…")
            self.board.spawn(partial(self._search_meaning, query), replacing="meaning")

    async def back(self) -> bool:
        if self.screen.focused is self.tree_table and self._trail:
            await self._walk_to(self._trail.pop())
            return True
        self._trail.clear()
        return await super().back()

    async def do_open(self) -> None:
        if self.screen.focused is not self.tree_table:
            await super().do_open()
        elif branch := self.tree_table.selected:
            self._trail.append(self.selected.id)
            await self._walk_to(branch.fact.id)

    async def do_add(self) -> None:
        await self._ask_for_fact("New fact", None)

    async def do_supersede(self) -> None:
        await self._ask_for_fact(f"Supersede {self.selected.id} with", self.selected)

    do_edit = do_supersede

    async def do_confirm(self) -> None:
        facts, fact = self.memories.facts, self.selected
        await self._apply(partial(facts.confirm if fact.status == "active" else facts.restore, fact.id))

    async def do_invalidate(self) -> None:
        fact = self.selected

        async def save(values: Values) -> None:
            await self._apply(partial(self.memories.facts.invalidate, fact.id, values["reason"]))

        fields = [Field("reason", "Reason")]
        await self.board.open(Form(f"Invalidate {fact.id}", fields, save, intro=markdown(fact.text, "muted")))

    async def do_link(self) -> None:
        fact = self.selected

        async def choose_kind(other: Fact) -> None:
            link = partial(self.memories.facts.link, fact.id, other.id)
            kinds = [
                PickerChoice(Text(f"{fact.id} {phrase}"), partial(self._apply, partial(link, kind)))
                for kind, phrase in _LINKS.items()
            ]
            await self.board.open(Picker(other.text, kinds))

        others = [row for row in self.rows if row.status == "active" and row.id != fact.id]
        choices = [PickerChoice(plain(row.text), partial(choose_kind, row), row.id) for row in others]
        await self.board.open(Picker(f"Link {fact.id} to", choices))

    async def do_delete(self) -> None:
        facts, fact = self.memories.facts, self.selected
        if self.screen.focused is self.tree_table and (branch := self.tree_table.selected):
            await self.board.changes.make(
                partial(facts.unlink, branch.parent, branch.fact.id), facts.undo, "facts"
            )
            return
        warning = Paragraph("Its history goes too. To keep that, invalidate it instead.", tone="muted")
        forget = partial(self._apply, partial(facts.forget, fact.id))
        text = [*markdown(fact.text), Paragraph(), warning]
        await self.board.confirm(f"Forget {fact.id}?", text, "forget", forget)

    async def _apply(self, operation: Callable[[], Change]) -> None:
        change = await self.board.changes.make(operation, self.memories.facts.undo, "facts")
        if any(row.id == change.fact_id for row in self.rows):
            await self.reveal(f"fact:{change.fact_id}")

    async def _ask_for_fact(self, title: str, old: Fact | None) -> None:
        scopes = tuple(dict.fromkeys(("project", "user", "global", *(row.scope for row in self.rows))))
        evidence = "\n".join(item.text for item in old.evidence) if old else ""
        fields = [
            Field("text", "Fact", old.text if old else ""),
            Field("scope", "Scope", old.scope if old else "project", scopes),
            Field("tags", "Tags", ", ".join(old.tags) if old else ""),
            Field("evidence", "Evidence", evidence, multiline=True),
        ]

        def remember(values: Values) -> Change:
            return self.memories.facts.remember(
                values["text"],
                scope=values["scope"].strip() or None,
                tags=filter(None, map(str.strip, values["tags"].split(","))),
                evidence=filter(None, map(str.strip, values["evidence"].split("\n"))),
                supersedes=old.id if old else None,
                # The model may have to be fetched. The next search by meaning fills the vector in.
                use_model=False,
            ).change

        intro = markdown("Something true that the code does not show. Your agent can look it up.", "muted")
        form = Form(title, fields, lambda values: self._apply(partial(remember, values)), intro=intro)
        await self.board.open(form)

    async def _search_meaning(self, query: str) -> None:
        result = await self.board.detached(partial(self.memories.facts.search, query, limit=_MEANING_LIMIT))
        if query == self.sought:
            self._meaning = query, [hit.fact.id for hit in result.hits]
            await self.relist(keep=False)
            self.board.flash(
                f"{counted(len(result.hits), 'fact')} by {'keyword' if result.keyword_only else 'meaning'}."
            )
            if result.notice:
                self.board.toast(result.notice, severity="warning")

    async def _walk_to(self, fact_id: str) -> None:
        await self.reveal(f"fact:{fact_id}")
        await self._show_surroundings()
        if self.tree_table.display:
            self.screen.set_focus(self.tree_table)

    async def _show_surroundings(self) -> None:
        fact = self.table.selected
        branches: list[Branch] = []
        if fact is not None:
            try:
                self._history = fact.id, await asyncio.to_thread(self.memories.facts.history, fact.id)
                branches = await asyncio.to_thread(grow, self.memories.facts, fact.id)
            except LearnboardError as error:
                self.board.flash(explain(error))
        if fact is self.table.selected:
            if not branches and self.screen.focused is self.tree_table:
                self.take_focus()
            self.tree_table.display = bool(branches)
            self.tree_table.styles.height = len(branches) + 1 if self.is_low else "1fr"
            self.set_class(bool(branches) and not self.is_low, "-linked")
            self.tree_table.show(branches)
            super().show_details()
            self.reader.refresh(layout=True)
