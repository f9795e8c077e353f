"""What the lists of notebook entries share: adding, editing, deleting, and meeting a conflict."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text

from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.notebook.model import MAIN, Change, ConflictError, Entry, Field
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.moments import open_origin
from learnboard_tui.ui.panes.rule_text import enforces, rule_mark
from learnboard_tui.ui.panes.sources import long_source, own_id, require_writable, short_source
from learnboard_tui.ui.text.prose import (
    Paragraph,
    heading,
    joined,
    labelled,
    markdown,
    plain,
    spaced,
    verbatim,
)
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.rules.model import Rule

Values = dict[str, str]

_WIDEST_OWN_ID = 6


class EntryPane(ListPane[Entry]):
    """A list of notebook entries, with the actions that all their kinds share."""

    TOPICS: ClassVar[tuple[str, ...]] = ("notebook",)
    KINDS: ClassVar[dict[str, str]] = {}
    """Each view's kind of entry. Only the first is offered when the file has none."""

    @property
    def kind(self) -> str:
        return self.KINDS[self.view]

    def views(self) -> list[str]:
        first, *others = self.KINDS
        return [first, *(view for view in others if self.memories.snapshot.entries(self.KINDS[view]))]

    def fetch(self) -> Sequence[Entry]:
        snapshot = self.memories.snapshot
        if snapshot.problem and not (snapshot.text or snapshot.entries(self.kind)):
            raise LearnboardError(snapshot.problem)
        return snapshot.entries(self.kind)

    def key(self, row: Entry) -> str:
        return row.key

    def signature(self, row: Entry) -> object:
        return row.source

    def search_text(self, row: Entry) -> str:
        return row.search_text

    def copy_text(self, row: Entry) -> str:
        return "\n".join(filter(None, (row.text, *(value for _, value in row.extras), row.body)))

    def row_actions(self, row: Entry) -> dict[str, str]:
        return {"add": "add", "edit": "edit", "delete": "delete"}

    def list_actions(self) -> dict[str, str]:
        return {"add": "add"}

    def actions(self) -> dict[str, str]:
        return super().actions() | ({} if self.table.selected is None else {"editor": "$EDITOR"})

    async def reveal(self, key: str) -> None:
        for view, kind in self.KINDS.items():
            if key.startswith(f"{kind}:"):
                await self.switch_view(view)
        await super().reveal(key)

    def notebook_key(self) -> str:
        return self.table.selected.key if self.table.selected else ""

    def facets(self) -> Mapping[str, Callable[[Entry], str]]:
        return {"source": lambda row: row.notebook or MAIN} if self.has_sources else {}

    @property
    def has_sources(self) -> bool:
        """Whether any row is from another notebook. Those come after the main one's."""
        return bool(self.rows and self.rows[-1].notebook)

    def id_column(self) -> list[Column[Entry]]:
        """The column of ids, if the file has short ones of its own."""

        def shown(row: Entry) -> str:
            return name if len(name := own_id(row)) <= _WIDEST_OWN_ID and row.value("id") else ""

        width = max((len(shown(row)) for row in self._sample), default=0)
        column: Column[Entry] = Column(
            "#", lambda row: plain(shown(row), "muted"), max(width, len(str(len(self.rows)))), 64, True
        )
        return [column] if width else []

    def source_column(self) -> list[Column[Entry]]:
        def cell(row: Entry) -> Text:
            return plain(short_source(row), "secondary" if row.notebook else "muted")

        if not self.has_sources:
            return []
        widest = max(cell(row).cell_len for row in self._sample)
        return [Column("Source", cell, min(max(widest, 6), 13))]

    @property
    def _sample(self) -> Sequence[Entry]:
        return self.rows[:: -1 - len(self.rows) // 200]

    def column_if_used(
        self, title: str, cell: Callable[[Entry], Text], widest: int, needs: int
    ) -> list[Column[Entry]]:
        """A column as wide as its contents, judged by a sample of the rows; none if they are all blank."""
        width = max((cell(row).cell_len for row in self._sample), default=0)
        return [Column(title, cell, min(max(width, len(title)), widest), needs)] if width else []

    def rules_of(self, row: Entry) -> list[Rule]:
        return [rule for rule in self.memories.rules_in_force if enforces(rule, row)]

    def marked(self, row: Entry, text: Text) -> Text:
        """The text, with the mark of the strictest rule that enforces its entry."""
        rules = self.rules_of(row)
        return Text.assemble(rule_mark(max(rules, key=lambda rule: rule.deny)), " ", text) if rules else text

    def has_brief_details(self) -> bool:
        return not any(row.body or row.extras for row in self._sample)

    async def annotate(self) -> None:
        await super().annotate()
        self.show_details()

    def whole_entry(self, row: Entry, facts: Mapping[str, Text]) -> list[Paragraph]:
        """Everything that the file says of an entry. Its `facts` take one line where the area is low."""
        text = markdown(row.text)
        if self.has_sources:
            facts = {**facts, "Source": plain(long_source(self.memories, row.notebook), "secondary")}
        if not self.is_low:
            parts = [text, labelled([*facts.items(), *row.extras])]
        else:
            parts = [[*text, Paragraph(joined(facts.values()))], labelled(row.extras)]
        return spaced([*parts, markdown(row.body)])

    async def apply(self, operation: Callable[[], Change]) -> Change:
        change = await self.board.changes.make(operation, self.memories.notebook.undo, "notebook")
        if change.entry:
            await self.reveal(change.entry.key)
        if change.similar:
            twin = change.similar[0]
            self.board.toast(
                one_line(twin.text, 160), title=f"Much like {twin.kind} {twin.id}", severity="warning"
            )
        return change

    async def do_add(self) -> None:
        from learnboard_tui.ui.panes.new_entry import offer_entry

        source = self.arrangement.filters.get("source", MAIN)
        await offer_entry(self.board, self.kind, self.apply, notebook="" if source == MAIN else source)

    async def do_edit(self) -> None:
        from learnboard_tui.ui.dialogs.form import Form

        require_writable(self.memories, self.selected.notebook)
        notebook, entry = self.memories.notebook, self.selected
        fields = await asyncio.to_thread(notebook.form, entry.kind, entry)
        editing = _Editing(self, entry)

        async def save(values: Values) -> None:
            # Only what the user changed, so that overruling a conflict keeps the other side's other fields.
            changed = {field.key: values[field.key] for field in fields if values[field.key] != field.value}
            await editing.save(partial(notebook.edit, values=changed), values)

        await self.board.open(Form(f"Edit {entry.kind} {entry.id}", fields, save))

    async def do_editor(self) -> None:
        from learnboard_tui.ui.dialogs.form import Form
        from learnboard_tui.ui.system.editor import edit_text

        require_writable(self.memories, self.selected.notebook)
        entry = self.selected
        typed, status = edit_text(self.app, self.memories.project.settings.editor, entry.source)
        editing = _Editing(self, entry)

        async def save(values: Values) -> None:
            replace = partial(self.memories.notebook.replace_source, source=values["text"])
            await editing.save(replace, values)

        if typed == entry.source.rstrip("\n") or not typed.strip():
            self.board.flash(f"The editor exited with {status}." if status else "Nothing was changed.")
            return
        try:
            if status:
                raise LearnboardError(f"The editor exited with {status}, so this is not saved yet.")
            await save({"text": typed})
        except (LearnboardError, OSError) as error:
            field = Field("text", "Markdown", typed, multiline=True)
            form = Form(f"Edit {entry.kind} {entry.id}", [field], save, unsaved=True)
            await self.board.open(form)
            form.complain(error)

    async def do_delete(self) -> None:
        from learnboard_tui.ui.dialogs.base import Confirm

        entry = self.selected
        remove = partial(self.apply, partial(self.memories.notebook.remove, entry))
        await self.board.open(
            Confirm(f"Delete {entry.kind} {entry.id}?", markdown(entry.text), "delete", remove)
        )

    async def do_session(self) -> None:
        await open_origin(self.board, self.selected)

    async def do_to_rule(self) -> None:
        from learnboard_tui.ui.panes.rule_editing import enforce_entry

        await enforce_entry(self.board, self.selected)


class _Editing:
    """An edit in progress. After a conflict has been shown, saving again overrules it."""

    def __init__(self, pane: EntryPane, entry: Entry) -> None:
        self._pane = pane
        self._kind, self._notebook = entry.kind, entry.notebook
        self._entry: Entry | None = entry

    async def save(self, edit: Callable[[Entry], Change], values: Values) -> None:
        from learnboard_tui.ui.dialogs.form import RetryError

        if self._entry is None:
            add = self._pane.memories.notebook.add
            await self._pane.apply(partial(add, self._kind, values, notebook=self._notebook))
            return
        seen = self._entry
        try:
            await self._pane.apply(partial(edit, seen))
        except ConflictError as conflict:
            self._entry = conflict.current
            if conflict.current is None:
                raise RetryError(f"{explain(conflict)} Save again to add yours as new.", []) from None
            versions = [
                *heading("When you began", tight=True),
                *verbatim(seen.source, "muted"),
                *heading("In the file now", tight=True),
                *verbatim(conflict.current.source),
            ]
            message = f"This {self._kind} was changed meanwhile. Save again to apply your changes over it."
            raise RetryError(message, versions) from None
