"""Tables: what each holds, and to which of them a stranded row belongs."""

from __future__ import annotations

import re
import string

from learnboard_tui.notebook.markdown.blocks import is_delimiter_row
from learnboard_tui.notebook.markdown.cells import Span, cell_spans, split_row, unescape
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.model import KINDS
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.notebook.parsing.values import (
    find_date,
    is_blank_to_fill,
    is_placeholder,
    parse_confidence,
    parse_status,
)

_ID = re.compile(r"[\W_]{0,3}[^\W\d]{0,8}[-_ ]?\d[\w.-]{0,20}[\W_]{0,3}")
_COUNT = re.compile(r"\W{0,3}\d{1,9}\b.{0,24}|\W{1,2}")
_MAX_RIVALS = 12
_MAX_SURPLUS = 32
_MAX_WRAPS = 16
_IDS_COMPARED = 20


class MarkdownTable:
    """A Markdown table in the notebook, with the role of each column."""

    def __init__(self, section: Section, line: int, names: list[str], aliases: Aliases) -> None:
        self.section = section
        self.line = line
        self.end = line + 1
        """After its last row in this section: where a new row goes."""
        self.names = tuple(name.strip("*_` ") or f"Column {number}" for number, name in enumerate(names, 1))
        roles = [aliases.role(name) for name in self.names]
        self.roles = tuple("" if role in roles[:column] else role for column, role in enumerate(roles))
        self.texts = [aliases.text_of(name) for name in self.names]
        self.kind = ""
        """A kind of entry, `stats`, or "" for any other table."""
        self.rows: list[int] = []
        self.wrapped: dict[int, str] = {}
        """The whole source of each row that runs over several lines."""

    @property
    def named_kind(self) -> str:
        """The kind of entry that its columns name."""
        return next((kind for kind in KINDS if kind in self.texts), "")

    def hold(self, kind: str, lines: list[str], aliases: Aliases) -> None:
        """Settle what the table holds, and so which column is the text."""
        self.kind = kind
        if kind not in KINDS:
            return
        columns = range(len(self.names))
        usable = (kind, "remedy", "plain") if kind == "lesson" else (kind, "plain")
        named = [column for column in columns if self.texts[column] in usable]
        free = [column for column in columns if not self.roles[column]] or list(columns)
        if named:
            best = min(named, key=lambda column: aliases.text_rank(self.names[column]))
        elif kind == "tool":
            best = free[0]
        else:
            rows = [split_row(lines[row], len(self.names)) for row in self.rows[:50]]
            best = max(free, key=lambda column: sum(len(row[column]) for row in rows if column < len(row)))
        self.roles = tuple("text" if column == best else role for column, role in enumerate(self.roles))

    def spans(self, line: str) -> list[Span]:
        """A row's cells. Surplus pipes belong to the text, unless the columns fit better as they are."""
        spans = cell_spans(line, len(self.names))
        surplus = len(spans) - len(self.names)
        if surplus <= 0 or "text" not in self.roles:
            return spans
        if surplus <= _MAX_SURPLUS and not line[slice(*spans[-1])].strip():
            return spans
        at = self.roles.index("text")
        merged = [*spans[:at], (spans[at][0], spans[at + surplus][1]), *spans[at + surplus + 1 :]]
        fits = [
            self.fit([line[start:end].strip() for start, end in each[: len(self.names)]])
            for each in (merged, spans)
        ]
        return merged if fits[0] >= fits[1] or surplus > _MAX_SURPLUS else spans

    def cells(self, line: str) -> list[str]:
        """At least one value for each column."""
        cells = split_row(line, len(self.names))
        if len(cells) > len(self.names):
            cells = [unescape(line[start:end]) for start, end in self.spans(line)]
        return cells + [""] * (len(self.names) - len(cells))

    def fit(self, cells: list[str]) -> int:
        """How many more cells look right for their column than wrong."""
        verdicts = (_looks_like(role, cell) for role, cell in zip(self.roles, cells, strict=False) if cell)
        return sum(1 if verdict else -1 for verdict in verdicts if verdict is not None)


def _looks_like(role: str, cell: str) -> bool | None:
    match role:
        case "id":
            return bool(_ID.fullmatch(cell)) and not find_date(cell)
        case "date":
            return len(cell) < 40 and bool(find_date(cell) or re.match(r"\d\d?[-/.]\d", cell))
        case "confidence":
            return len(cell) < 24 and parse_confidence(cell[:24]) is not None
        case "status":
            return len(cell) < 24 and parse_status(cell[:24]) is not None
        case "sessions" | "votes":
            return bool(_COUNT.fullmatch(cell))
    return None


def find_tables(
    root: Section, lines: list[str], aliases: Aliases
) -> tuple[list[MarkdownTable], list[tuple[int, Section]]]:
    """The tables, each with the rows below it in its section, and the rows that have no header above."""
    tables: list[MarkdownTable] = []
    strays: list[tuple[int, Section]] = []
    # A quick test that most rows pass, and no delimiter row or wrapped line does.
    is_row = [line[:2] == "| " and line[2:3].isalnum() for line in (*lines, "")]
    for section in root.walk():
        table = None
        for block in section.blocks:
            for index in range(block.start, block.end) if block.kind == "rows" else ():
                line = lines[index]
                if table and index != block.start and is_row[index] and is_row[index + 1]:
                    table.rows.append(index)
                    table.end = index + 1
                elif is_delimiter_row(line) and (table is None or index == table.end or not table.rows):
                    if table:
                        table.end = index + 1
                elif table and _continues_row(table, lines, index):
                    row = table.rows[-1]
                    table.wrapped[row] = "\n".join(lines[row : index + 1])
                    table.end = index + 1
                elif _is_header(lines, index, block.start, table, aliases):
                    table = MarkdownTable(section, index, split_row(line), aliases)
                    tables.append(table)
                elif table:
                    table.rows.append(index)
                    table.end = index + 1
                else:
                    strays.append((index, section))
    return tables, strays


def _continues_row(table: MarkdownTable, lines: list[str], index: int) -> bool:
    """Whether a line is the rest of the row above, which was broken inside a cell."""
    if lines[index].lstrip().startswith("|") or not table.rows or index != table.end:
        return False
    if index - table.rows[-1] > _MAX_WRAPS:
        return False
    above = "\n".join(lines[table.rows[-1] : index]).strip()
    is_unfinished = above.startswith("|") and not above.endswith("|")
    return is_unfinished and len(split_row(f"{above} {lines[index]}", len(table.names))) <= len(table.names)


def _is_header(
    lines: list[str], index: int, first: int, above: MarkdownTable | None, aliases: Aliases
) -> bool:
    following = lines[index + 1] if index + 1 < len(lines) else ""
    underlined = is_delimiter_row(following) and "--" in following.replace("|-", "--")
    if above is None and underlined:
        return True
    if not underlined and index != first:
        return False
    cells = split_row(lines[index])
    if underlined:
        # A divider drawn between rows does not make the row above it a header.
        return above is None or len(cells) != len(above.names) or above.fit(cells) <= 0
    return sum(bool(aliases.role(cell) or aliases.text_of(cell)) for cell in cells) >= max(2, len(cells) - 1)


def rehome_rows(
    tables: list[MarkdownTable], strays: list[tuple[int, Section]], lines: list[str]
) -> list[int]:
    """Give each misplaced row to the table that it fits, and return the rows that fit none.

    An agent that appends to the file puts a lesson's row under whatever comes last.
    """
    by_header = {table.names: table for table in tables if table.kind in KINDS}
    rivals = sorted(by_header.values(), key=lambda table: table.kind != "lesson")[:_MAX_RIVALS]
    homeless = []
    moves: list[tuple[int, MarkdownTable]] = []
    for table in tables:
        others = [rival for rival in rivals if rival.names != table.names and rival.line < table.line]
        if not others:
            continue
        kept = []
        for row in table.rows:
            best = max([table, *others], key=lambda each: _affinity(each, lines[row]))
            if best is not table and row not in table.wrapped and _belongs_to(best, table, row, lines):
                moves.append((row, best))
            else:
                kept.append(row)
        if len(kept) < len(table.rows):
            table.end = kept[-1] + 1 if kept else min(table.rows[0], table.line + 2)
            table.end += table.wrapped.get(table.end - 1, "").count("\n")
            table.rows = kept
    for row, section in strays:
        home = max(rivals, key=lambda each: _affinity(each, lines[row]), default=None)
        if home and section.kind != "ignore" and _affinity(home, lines[row]) >= 2:
            moves.append((row, home))
        else:
            homeless.append(row)
    for row, table in moves:
        table.rows.append(row)
    return homeless


def _belongs_to(home: MarkdownTable, table: MarkdownTable, row: int, lines: list[str]) -> bool:
    """Whether a row of `table`, which fits `home` better, was meant for it."""
    there = _affinity(home, lines[row])
    if there < 3 or _affinity(table, lines[row]) < 2:
        return there >= 3
    # It has the width of both, so it must be out of place here, and have an id that is free there.
    cells = table.cells(lines[row])
    misfits = any(
        _looks_like(role, cell) is False for role, cell in zip(table.roles, cells, strict=False) if cell
    )
    if not misfits and _affinity(home, lines[table.rows[0]]) > there - 2:
        return False
    if "id" not in home.roles:
        return True
    if not home.rows:
        return misfits
    samples = (row, *home.rows[:_IDS_COMPARED], *home.rows[-_IDS_COMPARED:])
    own, *taken = (home.cells(lines[each])[home.roles.index("id")] for each in samples)
    return own.rstrip(string.digits) == taken[-1].rstrip(string.digits) and own not in taken


def _affinity(table: MarkdownTable, line: str) -> int:
    cells = split_row(line, len(table.names))
    return table.fit(cells) + (2 if len(cells) == len(table.names) else -1)


def is_plain_text(text: str) -> bool:
    """Whether it is surely no placeholder, whatever stands beside it."""
    return text[:1].isalnum() and len(text) > 24 and not is_placeholder(text)


def is_placeholder_row(table: MarkdownTable, cells: list[str]) -> bool:
    """Whether a row only holds the place of entries to come."""
    text = cells[table.roles.index("text")]
    if is_plain_text(text) and "YYYY" not in "".join(cells):
        return False
    by_role = dict(zip(table.roles, cells, strict=False))
    if by_role.get("date", "").strip("_*`[(").upper().startswith("YYYY"):
        return True
    if is_placeholder(text):
        free = (
            cell for role, cell in zip([*table.roles, *[""] * len(cells)], cells, strict=False) if not role
        )
        return all(is_placeholder(cell) or is_blank_to_fill(cell) for cell in free)
    return is_blank_to_fill(text) and not any(
        map(str.isdigit, by_role.get("date", "") + by_role.get("id", ""))
    )
