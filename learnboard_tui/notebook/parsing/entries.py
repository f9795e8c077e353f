"""Making an Entry from a table row or from lines of prose."""

from __future__ import annotations

import functools
import operator
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat

from learnboard_tui.notebook.markdown.cells import split_row
from learnboard_tui.notebook.markdown.hints import from_literal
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
"""Entries already read, by their surroundings and their source. An edit reads the file twice."""

# One line with no room for an id, a date or a tag.
_BARE_BULLET = re.compile(r"[-*] [^\W\d_][^\d\[\n]*(?<!\s)")

_new = tuple.__new__  # Several times faster than `Entry()` and `_replace`.
_LINE = Entry._fields.index("line")


def row_entries(table: MarkdownTable, lines: list[str], accept_at: int, memo: RowMemo) -> list[Entry]:
    around = inherited(table.section)
    known = memo.setdefault((table.kind, table.names, table.roles, around), {})
    sources = [table.wrapped.get(row) or lines[row] for row in table.rows]
    unread = {source: row for source, row in zip(sources, table.rows, strict=True) if source not in known}
    known |= _plain_rows(table, unread)
    entries = []
    for row, source in zip(table.rows, sources, strict=True):
        if entry := known.get(source) or _row_entry(table, source, row, *around):
            known[source] = entry
            entries.append(entry if entry.line == row + 1 else _moved(entry, row))
    if table.kind != "suggestion":
        return entries
    form = vote_form(table, lines)
    return [_judged(entry, form, accept_at, table.section) for entry in entries]


def _plain_rows(table: MarkdownTable, rows: dict[str, int]) -> dict[str, Entry]:
    """The rows that fit and are no placeholders. By columns, so that each distinct value is read once."""
    width, text = len(table.names), table.roles.index("text")
    plain = {
        source: cells
        for source in rows
        if len(cells := tuple(split_row(source, width))) == width
        and is_plain_text(cells[text])
        and "YYYY" not in source
        and "\n" not in source
    }
    columns = dict(zip(table.roles, zip(*plain.values(), strict=True), strict=False))

    def column(role: str, read: Callable[[str], object] = str) -> Iterator[object]:
        cells = columns.get(role) or [""] * len(plain)
        return map({cell: read(cell) for cell in set(cells)}.__getitem__, cells)

    category, date = inherited(table.section)
    fields = zip(
        repeat(table.kind),
        column("id", _own_id),
        columns.get("text", ()),
        column("category", lambda cell: _category(cell) or category),
        column("confidence", _confidence),
        column("confidence"),
        column("sessions", _sessions),
        column("date", lambda cell: _date(cell) or date),
        column("status"),
        *map(repeat, (None, "", table.names, table.roles)),
        plain.values(),
        repeat(""),
        plain,
        [rows[source] + 1 for source in plain],
        *map(repeat, ("row", "")),
        strict=False,
    )
    return dict(zip(plain, map(_new, repeat(Entry), fields), strict=True))


def _moved(entry: Entry, line: int) -> Entry:
    return _new(Entry, (*entry[:_LINE], line + 1, entry.shape, ""))


def _category(written: str) -> str:
    return written.strip("*`-—– ")


def _confidence(written: str) -> str | None:
    return parse_confidence(written[:60]) if written else None


def _sessions(written: str) -> int | None:
    return parse_count(written) if written else None


def _date(written: str) -> str | None:
    return parse_date(written[:200]) if written else None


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
    entry = Entry(table.kind, "", text, category, date=date, source=source, line=row + 1)
    return _with_fields(entry._replace(names=names, roles=roles, values=tuple(cells)))


class ProseEntries:
    """A reader of the entries that are not rows, which reads each source once."""

    def __init__(self, aliases: Aliases, accept_at: int, memo: RowMemo) -> None:
        self._aliases, self._accept_at, self._memo = aliases, accept_at, memo
        self._inherited = functools.cache(inherited)

    def read(self, kind: str, shape: str, source: str, line: int, section: Section, category: str) -> Entry:
        around, date = self._inherited(section)
        category = category or around
        known = self._memo.setdefault((kind, shape, category, date, self._aliases.id_prefixes), {})
        if source not in known:
            entry = Entry(
                kind, "", source[2:], category, date=date, source=source, line=line + 1, shape=shape
            )
            is_bare = shape == "bullet" and _BARE_BULLET.fullmatch(source)
            known[source] = entry if is_bare else _dissected(entry, self._aliases)
        entry = known[source]
        entry = entry if entry.line == line + 1 else _moved(entry, line)
        return _judged(entry, "tally", self._accept_at, section) if kind == "suggestion" else entry


def _dissected(entry: Entry, aliases: Aliases) -> Entry:
    shape, source = entry.shape, entry.source
    inside, _ = split_closing(source)
    anatomy = dissect(shape, inside, aliases)
    parts = leading_parts(anatomy.parts)
    body = "\n".join(each.removeprefix(" " * anatomy.indent) for each in inside[anatomy.body :].split("\n"))
    start, end = anatomy.text
    is_quoted = shape == "file" and source[start - 1] == source[end : end + 1] == "'"
    text = source[start:end].replace("\n>", "\n") if source.startswith(">") else source[start:end]
    entry = entry._replace(
        text=from_literal(text.replace("''", "'") if is_quoted else unwrap(text)),
        names=tuple(part.name for part in parts),
        roles=tuple(part.role for part in parts),
        values=tuple(unwrap(source[part.start : part.end]) for part in parts),
        body=body,
    )
    return _with_fields(entry)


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


def _with_fields(entry: Entry) -> Entry:
    """The entry with what its fields say. Their category and date go before those of the headings."""
    return entry._replace(
        id=_own_id(entry.value("id")),
        category=_category(entry.value("category")) or entry.category,
        confidence=_confidence(entry.value("confidence")),
        confidence_raw=entry.value("confidence"),
        sessions=_sessions(entry.value("sessions")),
        date=_date(entry.value("date")) or entry.date,
        status=entry.value("status"),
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
