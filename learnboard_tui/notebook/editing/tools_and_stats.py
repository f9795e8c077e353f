"""The edits that keep a notebook current: scanned tools, and its own Stats section."""

from __future__ import annotations

import datetime
from collections.abc import Mapping

from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.notebook.editing.forms import checked
from learnboard_tui.notebook.editing.new_entry import insert, place_for_table
from learnboard_tui.notebook.editing.set_fields import revised
from learnboard_tui.notebook.editing.transaction import Transaction, transact
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.markdown.cells import join_row
from learnboard_tui.notebook.model import Change, FoundTool
from learnboard_tui.notebook.parsing.aliases import fold
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.entry_parts import marker_end
from learnboard_tui.notebook.parsing.stats_section import own_counts, usual_name, with_value
from learnboard_tui.notebook.parsing.values import spell_date, with_count
from learnboard_tui.notebook.scan import listed_tool, remember_scan

_UPDATED = "Last updated"


def add_tools(notebook: NotebookFile, tools: list[FoundTool]) -> Change:
    if not tools:
        return Change("No tools to add")
    rows = [
        checked({"text": tool.name, "version": tool.version, "category": tool.category}) for tool in tools
    ]

    def work(transaction: Transaction) -> Change:
        added = updated = 0
        for row in rows:
            document = transaction.reread()
            listed = listed_tool(row["text"], document.snapshot.tools)
            if listed is None:
                insert(transaction, "tool", {key: value for key, value in row.items() if value})
                added += 1
            elif "version" in listed.roles and row["version"] not in ("", listed.value("version")):
                transaction.replace(listed, revised(document, listed, {"version": row["version"]}))
                updated += 1
        summary = f"Added {counted(added, 'tool')}"
        return Change(f"{summary}, updated {updated}" if updated else summary)

    change = transact(notebook, work, starts_file=True)
    remember_scan(notebook.project.root, tools)
    return change


def write_stats(notebook: NotebookFile, extra: Mapping[str, str]) -> Change:
    extra = {one_line(name): one_line(value) for name, value in checked(extra).items()}

    def work(transaction: Transaction) -> Change:
        for name, value in {**own_counts(transaction.document.snapshot), **extra}.items():
            _set(transaction, name, value)
        # The date alone is not worth a change in git.
        if not transaction.draft.splices:
            return Change("The Stats section is up to date")
        _set(transaction, _UPDATED, datetime.date.today().isoformat())
        return Change("Refreshed the Stats section")

    return transact(notebook, work, starts_file=True)


def _set(transaction: Transaction, name: str, value: str) -> None:
    document, draft = transaction.reread(), transaction.draft
    figure = next((each for each in document.figures if fold(usual_name(each.name)) == fold(name)), None)

    def change(old: str) -> str:
        if name == _UPDATED:
            return spell_date(datetime.date.today(), old)
        return with_count(old, value) if value.isdigit() else value

    if figure:
        draft.splice(figure.line, figure.line + 1, [with_value(document.lines[figure.line], figure, change)])
        return
    at, scaffold, line = _new_figure(document, name, value)
    draft.splice(at, at, scaffold, scaffold=True)
    draft.splice(at + len(scaffold), at + len(scaffold), [line])


def _new_figure(document: ParsedNotebook, name: str, value: str) -> tuple[int, tuple[str, ...], str]:
    sideways = {figure.line for figure in document.figures if figure.column == 0}
    for table in document.tables:
        if table.kind == "stats" and len(table.names) >= 2 and not sideways.intersection(table.rows):
            cells = [name, value, *[""] * (len(table.names) - 2)]
            return table.end, (), join_row(cells, document.lines[table.line])
    last = max((figure for figure in document.figures if figure.column is None), default=None)
    if last:
        line = document.lines[last.line]
        opening = line[: line.rindex(last.value)] if last.value else f"{line} "
        fits = last.name in opening[marker_end(line) :]
        return last.line + 1, (), (opening.replace(last.name, name, 1) if fits else f"- {name}: ") + value
    return (*place_for_table(document, "stats"), join_row([name, value]))
