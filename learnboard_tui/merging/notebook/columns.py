"""Where one side changed a table's columns, the rows of the other versions are laid out in those too."""

from __future__ import annotations

from collections.abc import Sequence

from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, UnmergeableError, is_contested
from learnboard_tui.merging.notebook.version import Version
from learnboard_tui.notebook.markdown.blocks import is_delimiter_row
from learnboard_tui.notebook.markdown.cells import join_row
from learnboard_tui.notebook.model import KINDS
from learnboard_tui.notebook.parsing.tables import MarkdownTable


def with_same_columns(versions: Sequence[Version]) -> list[Version]:
    lines = [list(version.lines) for version in versions]
    for old in versions[BASE].document.tables:
        ours, theirs = (_counterpart(old, versions[BASE], side) for side in versions[OURS:])
        if old.kind not in KINDS or ours is None or theirs is None or ours.names == theirs.names:
            continue
        if is_contested(old.names, ours.names, theirs.names):
            raise UnmergeableError("Each side changed the columns of one table; merge them by hand.")
        tables = (old, ours, theirs)
        leader, follower = (THEIRS, OURS) if ours.names == old.names else (OURS, THEIRS)
        new, header = tables[leader], versions[leader].lines[tables[leader].line :][:2]
        columns = _former_columns(old, new)
        counted = {at for at, role in enumerate(old.roles) if role not in ("", "text")}
        known = {cell for row in old.rows for cell in old.cells(versions[BASE].lines[row])}
        for side in (BASE, follower):
            table, own = tables[side], lines[side]
            second_lines = (*own[table.line + 1 : table.line + 2], header[-1])
            size = 2 if all(map(is_delimiter_row, second_lines)) else 1
            own[table.line : table.line + size] = header[:size]
            for row in table.rows:
                cells = table.cells(own[row])
                dropped = (cell for at, cell in enumerate(cells) if at not in columns and at not in counted)
                if row in table.wrapped or any(cell and cell not in known for cell in dropped):
                    raise UnmergeableError(
                        "One side wrote in a column that the other changed; merge them by hand."
                    )
                own[row] = join_row(["" if at is None else cells[at] for at in columns], header[0])
    return [version.rewritten(own) for version, own in zip(versions, lines, strict=True)]


def _counterpart(table: MarkdownTable, base: Version, side: Version) -> MarkdownTable | None:
    """The only table of its kind under its heading."""

    def is_alike(other: MarkdownTable) -> bool:
        return other.kind == table.kind and other.section.heading == table.section.heading

    old, new = (list(filter(is_alike, version.document.tables)) for version in (base, side))
    return new[0] if len(old) == len(new) == 1 else None


def _former_columns(old: MarkdownTable, new: MarkdownTable) -> list[int | None]:
    """For each new column, the old one with its name, or else its role, or else its place."""
    columns: list[int | None] = []
    for at, (name, role) in enumerate(zip(new.names, new.roles, strict=True)):
        if name in old.names:
            columns.append(old.names.index(name))
        elif role and role in old.roles and old.names[old.roles.index(role)] not in new.names:
            columns.append(old.roles.index(role))
        elif len(old.names) == len(new.names) and old.names[at] not in new.names:
            columns.append(at)
        else:
            columns.append(None)
    return columns
