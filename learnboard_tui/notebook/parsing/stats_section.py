"""The figures in a notebook's own Stats section."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from learnboard_tui.notebook.markdown.cells import cell_spans, with_cell
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.model import Snapshot
from learnboard_tui.notebook.parsing import vocabulary
from learnboard_tui.notebook.parsing.aliases import fold, index_of
from learnboard_tui.notebook.parsing.entry_parts import marker_end
from learnboard_tui.notebook.parsing.tables import MarkdownTable

_NAMED = re.compile(r"([^:：]{1,80})[:：](?:\*\*(?= ))?[ \t]*+")


class Figure(NamedTuple):
    """A named value in the Stats section, and where it stands."""

    line: int
    """From 0."""
    column: int | None
    """Of its value; None for a `Name: value` line."""
    name: str
    value: str


def line_figures(section: Section, lines: list[str]) -> list[Figure]:
    return [
        Figure(index, None, found[1].strip("*_ "), lines[index][found.end() :].strip())
        for block in section.blocks
        if block.kind in ("item", "paragraph")
        for index in range(block.start, block.end)
        if (found := _NAMED.match(lines[index], marker_end(lines[index])))
    ]


def table_figures(table: MarkdownTable, lines: list[str]) -> list[Figure]:
    """A figure for each row; or for each column, if the table is one row of numbers under their names."""
    rows = [(row, table.cells(lines[row])) for row in table.rows]
    if len(rows) == 1 and rows[0][1][0].isdigit():
        row, cells = rows[0]
        return [Figure(row, column, name, cells[column]) for column, name in enumerate(table.names)]
    return [Figure(row, 1, cells[0].strip("*_ "), " · ".join(filter(None, cells[1:]))) for row, cells in rows]


def with_value(line: str, figure: Figure, change: Callable[[str], str]) -> str:
    """The figure's line, with its value changed."""
    if figure.column is None:
        if not figure.value:
            return f"{line} {change('')}"
        start = line.rindex(figure.value)
        return line[:start] + change(figure.value) + line[start + len(figure.value) :]
    spans = cell_spans(line)
    old = line[slice(*spans[figure.column])].strip() if figure.column < len(spans) else ""
    return with_cell(line, spans, figure.column, change(old))


def own_counts(snapshot: Snapshot) -> dict[str, str]:
    """The figures that can be worked out from the notebook itself."""
    counts = {
        "Total lessons": len(snapshot.lessons),
        "Confirmed lessons": sum(lesson.confidence == "confirmed" for lesson in snapshot.lessons),
        "Pending suggestions": sum(each.status in ("pending", "in-review") for each in snapshot.suggestions),
        "Accepted suggestions": len(snapshot.guidelines),
        "Tools": len(snapshot.tools),
    }
    return {name: str(count) for name, count in counts.items()}


def usual_name(figure: str) -> str:
    """What `own_counts` calls a figure, whatever the file does."""
    return index_of(vocabulary.FIGURES).get(fold(figure), figure)
