"""What the lists of notebook entries share: adding, editing, deleting, and meeting a conflict."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from rich.text import Text

from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.notebook.model import MAIN, Change, ConflictError, Entry, Field
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.occasions import open_origin
from learnboard_tui.ui.panes.rule_text import enforces, rule_mark
from learnboard_tui.ui.text.prose import Paragraph, markdown, particulars, plain, section, spaced, verbatim
from learnboard_tui.ui.widgets.table import Column, sample_of

if TYPE_CHECKING:
    from learnboard_tui.rules.model import Rule
    from learnboard_tui.ui.dialogs.form import Values

Other = TypeVar("Other")
_Value = TypeVar("_Value")

_WIDEST_OWN_ID = 6


class EntryPane(ListPane[Entry | Other], Generic[Other]):
    """Notebook entries, with the actions that all their kinds share. `Other` rows may stand beside them."""

    TOPICS: ClassVar[tuple[str, ...]] = ("notebook",)
    KINDS: ClassVar[dict[str, str]] = {}
    """Each view's kind of entry. Only the first is offered when the file has none."""

    @property
    def kind(self) -> str:
        return self.KINDS[self.view]

    @property
    def entries(self) -> Sequence[Entry]:
        return self.memories.snapshot.entries(self.kind)

    @property
    def entry(self) -> Entry:
        """The selected row, for the actions that only an entry offers."""
        return cast("Entry", self.selected)

    def views(self) -> list[str]:
        first, *others = self.KINDS
        return [first, *(view for view in others if self.memories.snapshot.entries(self.KINDS[view]))]

    def fetch(self) -> Sequence[Entry | Other]:
        snapshot = self.memories.snapshot
        if snapshot.problem and not (snapshot.text or snapshot.entries(self.kind)):
            raise LearnboardError(snapshot.problem)
        return snapshot.entries(self.kind)

    def key(self, row: Entry | Other) -> str:
        return cast("Entry", row).key

    def signature(self, row: Entry | Other) -> object:
        return row.source if isinstance(row, Entry) else self.key(row)

    def search_text(self, row: Entry | Other) -> str:
        return row.search_text if isinstance(row, Entry) else self.other_text(row)

    def other_text(self, row: Other) -> str:
        """What is searched and copied of a row that is no entry. Like an entry, such a row has a `key`."""
        raise NotImplementedError

    def copy_text(self, row: Entry | Other) -> str:
        if not isinstance(row, Entry):
            return self.other_text(row)
        return "\n".join(filter(None, (row.text, *(value for _, value in row.extras), row.body)))

    def row_actions(self, row: Entry | Other) -> dict[str, str]:
        return {"add": "add", "edit": "edit", "delete": "delete"} if isinstance(row, Entry) else {}

    def list_actions(self) -> dict[str, str]:
        return {"add": "add"}

    def actions(self) -> dict[str, str]:
        return super().actions() | ({"editor": "$EDITOR"} if isinstance(self.table.selected, Entry) else {})

    async def reveal(self, key: str) -> None:
        for view, kind in self.KINDS.items():
            if key.startswith(f"{kind}:"):
                await self.switch_view(view)
        await super().reveal(key)

    def notebook_key(self) -> str:
        return self.table.selected.key if isinstance(self.table.selected, Entry) else ""

    def facets(self) -> Mapping[str, Callable[[Entry | Other], str]]:
        return {"source": of_entries(lambda row: row.notebook or MAIN, "")} if self.has_sources else {}

    @property
    def has_sources(self) -> bool:
        """Whether any row is from another notebook. Those come after the main one's."""
        return bool(self.entries and self.entries[-1].notebook)

    def id_column(self) -> Column[Entry | Other]:
        """The ids, if the file has short ones of its own."""

        def cell(row: Entry) -> Text:
            own = row.id.removeprefix(f"{row.notebook}:")
            return plain(own if len(own) <= _WIDEST_OWN_ID and row.value("id") else "", "muted")

        return entry_column("#", cell, _WIDEST_OWN_ID, 64, right=True)

    def source_column(self) -> Column[Entry | Other]:
        """The last part of the notebook's name, if there are several."""
        has_sources = self.has_sources

        def cell(row: Entry) -> Text:
            name = row.notebook.rpartition("/")[2] or MAIN
            return plain(name if has_sources else "", "secondary" if row.notebook else "muted")

        return entry_column("Source", cell, 13)

    def rules_of(self, row: Entry) -> list[Rule]:
        return [rule for rule in self.memories.rules_in_force if enforces(rule, row)]

    def marked(self, row: Entry, text: Text) -> Text:
        """The text, with the mark of the strictest rule that enforces its entry."""
        rules = self.rules_of(row)
        return Text.assemble(rule_mark(max(rules, key=lambda rule: rule.deny)), " ", text) if rules else text

    def has_brief_details(self) -> bool:
        return not any(row.body or row.extras for row in sample_of(self.entries))

    async def annotate(self) -> None:
        await super().annotate()
        self.show_details()

    def whole_entry(self, row: Entry, facts: Mapping[str, Text]) -> list[Paragraph]:
        """Everything that the file says of an entry. Its `facts` take one line where the area is low."""
        if self.has_sources:
            facts = {**facts, "Source": plain(self.memories.notebook_name(row.notebook), "secondary")}
        return spaced([particulars(row.text, facts, row.extras, low=self.is_low), markdown(row.body)])

    async def apply(self, operation: Callable[[], Change]) -> Change:
        change = await self.board.changes.make(operation, self.memories.notebook.undo, "notebook")
        if change.entry:
            await self.reveal(change.entry.key)
        if change.similar:
            twin = change.similar[0]
            title = f"Much like {twin.kind} {twin.id}"
            self.board.toast(one_line(twin.text, 160), title=title, severity="warning")
        return change

    async def do_add(self) -> None:
        from learnboard_tui.ui.panes.new_entry import offer_entry

        source = self.arrangement.filters.get("source", MAIN)
        await offer_entry(self.board, self.kind, self.apply, notebook="" if source == MAIN else source)

    async def do_edit(self) -> None:
        from learnboard_tui.ui.dialogs.form import Form

        self.memories.require_writable(self.entry.notebook)
        notebook, entry = self.memories.notebook, self.entry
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

        self.memories.require_writable(self.entry.notebook)
        entry = self.entry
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
        entry = self.entry
        remove = partial(self.apply, partial(self.memories.notebook.remove, entry))
        await self.board.confirm(f"Delete {entry.kind} {entry.id}?", markdown(entry.text), "delete", remove)

    async def do_session(self) -> None:
        await open_origin(self.board, self.entry)

    async def do_to_rule(self) -> None:
        from learnboard_tui.ui.panes.rule_editing import enforce_entry

        await enforce_entry(self.board, self.entry)


def of_entries(value: Callable[[Entry], _Value], otherwise: _Value) -> Callable[[object], _Value]:
    """Wrap a column's, a filter's or an order's `value`, so that other rows than entries get `otherwise`."""
    return lambda row: value(row) if isinstance(row, Entry) else otherwise


def entry_column(
    title: str, cell: Callable[[Entry], Text], widest: int, needs: int = 0, **looks: Any
) -> Column[Any]:
    """A column that only entries fill. It is as wide as its contents, and left out if they are blank."""
    return Column(title, of_entries(cell, Text()), widest, needs, fit=True, **looks)


class _Editing:
    """An edit in progress. After a conflict has been shown, saving again overrules it."""

    def __init__(self, pane: EntryPane[Other], entry: Entry) -> None:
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
                *section("When you began", verbatim(seen.source, "muted"), tight=True),
                *section("In the file now", verbatim(conflict.current.source), tight=True),
            ]
            message = f"This {self._kind} was changed meanwhile. Save again to apply your changes over it."
            raise RetryError(message, versions) from None
