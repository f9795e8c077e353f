"""Making an Entry from a table row or from lines of prose."""

from __future__ import annotations

import operator
import re
import unicodedata
import zlib
from collections.abc import Iterable
from typing import Any

from learnboard_tui.notebook.markdown.cells import split_row
from learnboard_tui.notebook.markdown.literal import from_literal
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.model import Entry
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.notebook.parsing.entry_parts import Part, dissect, split_closing
from learnboard_tui.notebook.parsing.tables import MarkdownTable, is_placeholder_row, is_plain_text
from learnboard_tui.notebook.parsing.values import (
    OWN_MARKS,
    REJECTED_MARKS,
    SCALE_APPROVED,
    parse_confidence,
    parse_count,
    parse_date,
    parse_status,
)

RowMemo = dict[tuple[object, ...], dict[str, Entry]]
"""Rows already read, by their table and their source. An edit reads the file twice, and changes few rows."""

_new = tuple.__new__  # Several times faster than `Entry()` and `_replace`.
_CATEGORY, _VALUES, _LINE = map(Entry._fields.index, ("category", "values", "line"))


def row_entries(table: MarkdownTable, lines: list[str], accept_at: int, memo: RowMemo) -> list[Entry]:
    around = inherited(table.section)
    known = memo.setdefault((table.kind, table.names, table.roles, around), {})
    read = _RowReader(table, *around).read
    entries = []
    for row in table.rows:
        source = table.wrapped.get(row) or lines[row]
        if entry := known.get(source) or read(source, row):
            known[source] = entry
            entries.append(
                entry if entry.line == row + 1 else _new(Entry, (*entry[:_LINE], row + 1, "row", ""))
            )
    if table.kind != "suggestion":
        return entries
    form = vote_form(table, lines)
    return [_judged(entry, form, accept_at, table.section) for entry in entries]


class _RowReader:
    """A reader of one table's rows. Many differ only in id and text, so the rest is worked out once."""

    def __init__(self, table: MarkdownTable, category: str, date: str | None) -> None:
        self._table, self._around = table, (category, date)
        self._width, self._text = len(table.names), table.roles.index("text")
        self._id = table.roles.index("id") if "id" in table.roles else None
        others = [column for column, role in enumerate(table.roles) if role not in ("", "id", "text")]
        self._others = operator.itemgetter(*others) if others else len
        self._alike: dict[object, tuple[Any, ...]] = {}

    def read(self, source: str, row: int) -> Entry | None:
        cells = tuple(split_row(source, self._width))
        text = cells[self._text] if len(cells) == self._width and "\n" not in source else ""
        if not is_plain_text(text) or "YYYY" in source:
            return _row_entry(self._table, source, row, *self._around)
        key = self._others(cells)
        shared = self._alike.get(key)
        if shared is None:
            entry = _row_entry(self._table, source, row, *self._around)
            if entry:
                self._alike[key] = entry[_CATEGORY:_VALUES]
            return entry
        own_id = "" if self._id is None else _own_id(cells[self._id])
        return _new(Entry, (self._table.kind, own_id, text, *shared, cells, "", source, row + 1, "row", ""))


def _own_id(written: str) -> str:
    bare = written.strip("*_`#[]-—–. ")
    return bare if len(bare) <= 40 else ""


def _row_entry(table: MarkdownTable, source: str, row: int, category: str, date: str | None) -> Entry | None:
    cells = table.cells(unwrap(source))
    if is_placeholder_row(table, cells):
        return None
    names, roles = table.names, table.roles
    if surplus := len(cells) - len(names):
        names += tuple(f"Column {len(names) + number + 1}" for number in range(surplus))
        roles += ("",) * surplus
    text = cells[roles.index("text")]
    if not text.strip("-—– "):
        text = max((cell for role, cell in zip(roles, cells, strict=True) if not role), key=len, default=text)
    return _entry(table.kind, text, names, roles, tuple(cells), category, date, "", source, row, "row")


def prose_entry(
    kind: str,
    shape: str,
    source: str,
    line: int,
    section: Section,
    category: str,
    aliases: Aliases,
    accept_at: int,
) -> Entry:
    inside, _ = split_closing(source)
    anatomy = dissect(shape, inside, aliases)
    parts = leading_parts(anatomy.parts)
    around, date = inherited(section)
    body = "\n".join(each.removeprefix(" " * anatomy.indent) for each in inside[anatomy.body :].split("\n"))
    start, end = anatomy.text
    is_quoted = shape == "file" and source[start - 1] == source[end : end + 1] == "'"
    text = source[start:end].replace("\n>", "\n") if source.startswith(">") else source[start:end]
    entry = _entry(
        kind,
        from_literal(text.replace("''", "'") if is_quoted else unwrap(text)),
        tuple(part.name for part in parts),
        tuple(part.role for part in parts),
        tuple(unwrap(source[part.start : part.end]) for part in parts),
        category or around,
        date,
        body,
        source,
        line,
        shape,
    )
    return _judged(entry, "tally", accept_at, section) if kind == "suggestion" else entry


def leading_parts(parts: list[Part]) -> list[Part]:
    """The parts, with each role left only on the first that has it. A list of tags is the last resort."""
    holders = {
        part.role: part for part in sorted(parts, key=lambda part: part.name.casefold() == "tags")[::-1]
    }
    return [part if holders[part.role] is part else part._replace(role="") for part in parts]


def unwrap(text: str) -> str:
    return " ".join(line.strip() for line in text.split("\n")) if "\n" in text else text


def inherited(section: Section) -> tuple[str, str | None]:
    """The category and the date that an entry takes from the headings above it."""
    around = [each for each in section.lineage() if not each.is_title]
    topics = (each.title for each in around if each.title and not each.kind and not each.is_dated)
    category = re.sub(r" ?\([^()]*\)$", "", next(topics, "")[:200]).strip("*_` ")
    return category, next((each.date for each in around if each.date), None)


def vote_form(table: MarkdownTable, lines: list[str]) -> str:
    """`scale` for votes from 1 to 5, else `tally`."""
    if "votes" not in table.roles:
        return "tally"
    column = table.roles.index("votes")
    name = table.names[column].casefold()
    if re.search(r"1\D{1,4}5", name):
        return "scale"
    votes = [table.cells(lines[row])[column] for row in table.rows]
    if any(re.match(r"[-+−]\d|0|[6-9]|\d\d", vote) for vote in votes):
        return "tally"
    is_log = "status" not in table.roles and name != "votes"
    return "scale" if is_log or any("/5" in vote for vote in votes) else "tally"


def with_ids(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """The entries, each with an id of its own. The first to use an id keeps it."""
    entries = tuple(entries)
    ids = set(map(operator.attrgetter("id"), entries))
    if len(ids) == len(entries) and "" not in ids:
        return entries
    uses: dict[str, int] = {}
    result = []
    for entry in entries:
        unique = entry.id
        if not unique or unique in uses:
            words = unicodedata.normalize("NFC", " ".join(entry.text.split()))
            checksum = f"{zlib.crc32(words.encode('utf-8', 'replace')):08x}"
            unique = stem = f"{unique}-{checksum[:4]}" if unique else checksum[:7]
            while unique in uses:
                uses[stem] += 1
                unique = f"{stem}-{uses[stem]}"
            entry = Entry(entry.kind, unique, *entry[2:])
        uses[unique] = 1
        result.append(entry)
    return tuple(result)


def _entry(
    kind: str,
    text: str,
    names: tuple[str, ...],
    roles: tuple[str, ...],
    values: tuple[str, ...],
    category: str,
    date: str | None,
    body: str,
    source: str,
    line: int,
    shape: str,
) -> Entry:
    field = dict(zip(roles, values, strict=True)).get
    confidence, sessions, own_date = field("confidence", ""), field("sessions"), field("date")
    return Entry(
        kind,
        _own_id(field("id", "")),
        text,
        field("category", "").strip("*`-—– ") or category,
        parse_confidence(confidence[:60]) if confidence else None,
        confidence,
        parse_count(sessions) if sessions else None,
        (parse_date(own_date[:200]) if own_date else None) or date,
        field("status", ""),
        None,
        "",
        names,
        roles,
        values,
        body,
        source,
        line + 1,
        shape,
    )


def _judged(entry: Entry, form: str, accept_at: int, section: Section) -> Entry:
    """A suggestion with its votes and its status."""
    vote = entry.value("votes").strip("* ")
    votes = parse_count(vote)
    if form == "scale" and vote in OWN_MARKS:
        form = "own"
    stated = parse_status(entry.status[:60]) or (None if entry.status else parse_status(section.title[:60]))
    is_ticked = not entry.status and entry.shape == "bullet" and "[x] " in entry.source[:10].lower()
    if stated == "rejected" or vote[:1] in REJECTED_MARKS:
        status = "rejected"
    elif is_ticked or form == "own" or (votes or 0) >= (SCALE_APPROVED if form == "scale" else accept_at):
        status = "accepted"
    else:
        status = stated or "pending"
    return entry._replace(status=status, votes=votes, vote_form=form)
