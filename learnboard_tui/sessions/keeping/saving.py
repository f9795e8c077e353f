"""Writing sessions into the store, changing them, and taking them out. The caller holds the transaction."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from learnboard_tui.basics.redaction import without
from learnboard_tui.basics.text import one_line
from learnboard_tui.sessions import words
from learnboard_tui.sessions.database import OWN, READING, SHIFT, WITHIN, column, span
from learnboard_tui.sessions.excerpts import TITLE
from learnboard_tui.sessions.keeping.homes import Transcript
from learnboard_tui.sessions.keeping.places import Place
from learnboard_tui.sessions.readers.base import About
from learnboard_tui.sessions.steps import COMMAND, EDIT, PLAN, PROMPT, SCRIPT
from learnboard_tui.sessions.timeline import family_of

_COLUMNS = (
    "key, kind, time, id, agent, cwd, exit_code, pending, counts, places, verdict, commits,"
    " error, text, error_lines"
)
_SLOTS = ", ".join("?" for _ in _COLUMNS.split())
_TEXTS = {
    "steps": ("text", "error", "error_lines"),
    "transcripts": ("branch", "asked", "goal", "name", "pull_request", "question"),
}

Masking = Callable[[list[str]], list[str]]
"""Masks all of a session's texts together."""


class Stretch(NamedTuple):
    """What was read of a transcript, masked and ready to be saved."""

    number: int
    start: int
    size: int
    finished: bool
    steps: list[tuple[object, ...]]
    usage: Sequence[tuple[int, ...]]
    name: str
    columns: dict[str, object]
    secrets: set[str]
    """Those that it is the first to give away. Earlier steps may hold them bare."""


def enter(
    database: sqlite3.Connection, transcript: Transcript, about: About, place: Place, listed: Container[str]
) -> None:
    """Add a transcript. A session that is known from another path, or was gone, keeps what it has."""
    database.execute("DELETE FROM transcripts WHERE path = ? AND root = ''", (transcript.path,))
    same = database.execute(
        "SELECT number, path, gone FROM transcripts WHERE path = ?1"
        " OR id = ?2 AND +parent = ?3 AND client = ?4 AND root != '' ORDER BY path != ?1",
        (transcript.path, about.id, about.parent, transcript.client),
    )
    for number, path, gone in same.fetchall():
        if path == transcript.path or path not in listed:
            if gone or path != transcript.path:
                start_over(database, number, transcript.path)
            return
    # One that names no folder yet is looked at again when it changes.
    seen = (0, 0) if place.root else (transcript.size, transcript.changed)
    identity = transcript.path, transcript.client, about.id, about.parent, about.agent, about.cwd
    database.execute(
        "INSERT INTO transcripts (path, client, id, parent, agent, cwd, started, scripted, reading,"
        " tree, root, birth, remote, size, changed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*identity, about.started or transcript.changed, about.scripted, READING, *place, *seen),
    )


def save(database: sqlite3.Connection, stretch: Stretch) -> None:
    """Store a stretch, unless another process was first."""
    number, assigned = stretch.number, ", ".join(f"{name} = ?" for name in stretch.columns)
    if not database.execute(
        f"UPDATE transcripts SET {assigned} WHERE number = ? AND position = ?",
        (*stretch.columns.values(), number, stretch.start),
    ).rowcount:
        return
    if stretch.secrets:
        for each in family_of(database, number):
            mask_again(database, each, lambda texts: [without(stretch.secrets, text) for text in texts])
    database.executemany("INSERT OR REPLACE INTO usage VALUES (?, ?, ?, ?, ?, ?)", stretch.usage)
    _store(database, number, stretch.steps)
    words.rename(database, number, stretch.name)
    _recount(database, number)


def empty(database: sqlite3.Connection, number: int) -> None:
    """Leave of a transcript only where it ran. What others copied from it becomes theirs."""
    copies = f"SELECT b.number FROM steps a JOIN steps b USING (key) WHERE a.{WITHIN} AND b.copied_from = ?"
    heirs = column(database, copies, *span(number), number)
    _change(database, "DELETE FROM steps", WITHIN, *span(number))
    words.rename(database, number, "")
    database.execute("DELETE FROM usage WHERE transcript = ?", (number,))
    database.execute(
        "UPDATE transcripts SET reading = ?, size = 0, changed = 0, position = 0, skipped = 0, ended = 0,"
        " is_renamed = 0, open_places = '', branch = '', asked = '', pull_request = '', ending = '',"
        " question = '' WHERE number = ?",
        (READING, number),
    )
    _recount(database, number)
    for heir in heirs:
        _change(database, "UPDATE steps SET copied_from = 0", "number = ?", heir)
    for transcript in {step >> SHIFT for step in heirs}:
        _mark_copies(database, span(transcript))
        _recount(database, transcript)


def keep(database: sqlite3.Connection, number: int) -> None:
    """Keep a session whose transcript is gone. Of the outputs, not even the error lines stay."""
    with_errors = f"SELECT number FROM steps WHERE {WITHIN} AND error_lines != ''"
    for step in column(database, with_errors, *span(number)):
        _change(database, "UPDATE steps SET error_lines = ''", "number = ?", step)
    database.execute(f"UPDATE steps SET places = '' WHERE {WITHIN}", span(number))
    database.execute("UPDATE transcripts SET gone = 1, open_places = '' WHERE number = ?", (number,))


def start_over(database: sqlite3.Connection, number: int, path: str) -> None:
    """Have it read from the start of `path`, on top of the steps that it has."""
    database.execute(
        "UPDATE transcripts SET path = ?, gone = 0, size = 0, position = 0, open_places = '', skipped = 0,"
        " reading = ? WHERE number = ?",
        (path, READING, number),
    )


def drop_steps(database: sqlite3.Connection, keys: Iterable[int]) -> None:
    """Take these steps out of every session that has them."""
    holders: set[int] = set()
    for key in keys:
        holders.update(column(database, f"SELECT number >> {SHIFT} FROM steps WHERE key = ?", key))
        _change(database, "DELETE FROM steps", "key = ?", key)
    for transcript in holders:
        database.execute("UPDATE transcripts SET asked = '', question = '' WHERE number = ?", (transcript,))
        words.rename(database, transcript, "")
        _recount(database, transcript)


def to_mask(database: sqlite3.Connection, number: int, masking: Masking) -> list[tuple[str, str, int, str]]:
    """The table, column, row and new text of each of a session's texts that `masking` changes."""
    cells, texts = [], []
    for table, within in (("steps", span(number)), ("transcripts", (number, number))):
        query = f"SELECT number, {', '.join(_TEXTS[table])} FROM {table} WHERE {WITHIN}"
        for row, *values in database.execute(query, within).fetchall():
            cells += [(table, name, row) for name in _TEXTS[table]]
            texts += values
    return [(*cell, new) for cell, old, new in zip(cells, texts, masking(texts), strict=True) if new != old]


def mask_again(database: sqlite3.Connection, number: int, masking: Masking) -> None:
    """Mask a session in place, since it may not be there to be read afresh."""
    if not (changes := to_mask(database, number, masking)):
        return
    database.execute("UPDATE upkeep SET has_remains = 1")
    words.update_all(database, number, remove=True)
    for table, name, row, text in changes:
        database.execute(f"UPDATE {table} SET {name} = ? WHERE number = ?", (text, row))
    words.update_all(database, number, remove=False)
    # It may have been cut in the middle of a secret.
    database.execute("UPDATE transcripts SET goal = ? WHERE number = ?", (_goal(database, number), number))


def _change(database: sqlite3.Connection, statement: str, where: str, *values: object) -> None:
    """Run a statement on some steps, and keep the index of their words true."""
    words.update(database, where, values, remove=True)
    database.execute(f"{statement} WHERE {where}", values)
    words.update(database, where, values, remove=False)


def _store(database: sqlite3.Connection, number: int, steps: list[tuple[object, ...]]) -> None:
    """Add the new steps, and replace those that have moved on, as a call does with its result."""
    first, last = span(number)
    [latest] = column(database, f"SELECT max(number) FROM steps WHERE {WITHIN}", first, last)
    find = f"SELECT number FROM steps INDEXED BY steps_by_key WHERE key = ? AND {WITHIN}"
    new = []
    for step in steps:
        if latest and (known := database.execute(find, (step[0], first, last)).fetchone()):
            words.update(database, "number = ?", known, remove=True)
            database.execute(f"UPDATE steps SET ({_COLUMNS}) = ({_SLOTS}) WHERE number = ?", (*step, *known))
            words.update(database, "number = ?", known, remove=False)
        else:
            new.append(step)
    start = latest + 1 if latest else first
    database.executemany(
        f"INSERT INTO steps (number, {_COLUMNS}) VALUES (?, {_SLOTS})",
        ((row, *step) for row, step in zip(range(start, last), new, strict=False)),
    )
    words.update(database, WITHIN, (start, last), remove=False)
    _mark_copies(database, (start, last))


def _mark_copies(database: sqlite3.Connection, steps: tuple[int, int]) -> None:
    """A step that two sessions have belongs to the one that began first, or else that is shorter."""
    pairs = database.execute(
        f"SELECT a.number, b.number FROM steps a JOIN steps b USING (key) WHERE a.{WITHIN}"
        " AND a.number != b.number AND NOT a.copied_from AND NOT b.copied_from",
        steps,
    ).fetchall()
    rank = {
        number: database.execute(
            f"SELECT started, (SELECT max(time) FROM steps WHERE {WITHIN}), id"
            " FROM transcripts WHERE number = ?",
            (*span(number), number),
        ).fetchone()
        for number in {step >> SHIFT for pair in pairs for step in pair}
    }
    copies = dict((a, b) if rank[a >> SHIFT] > rank[b >> SHIFT] else (b, a) for a, b in pairs)
    for copy, original in sorted(copies.items()):
        words.update(database, "number = ?", (copy,), remove=True)
        database.execute(
            "UPDATE steps SET copied_from = ? WHERE key = (SELECT key FROM steps WHERE number = ?)"
            " AND number != ?",
            (original >> SHIFT, copy, original),
        )
    for number in rank:
        _recount(database, number)


def _recount(database: sqlite3.Connection, number: int) -> None:
    *counts, typed, ended, commits, sources = database.execute(
        f"SELECT total(own AND kind = '{PROMPT}' AND counts), total(own AND kind = '{COMMAND}'),"
        f" total(own AND kind = '{EDIT}' AND counts), total(own), total(own AND kind = '{PROMPT}'),"
        " max(iif(own, time, 0)), group_concat(iif(own, nullif(commits, ''), NULL), ' '),"
        " group_concat(DISTINCT nullif(copied_from, 0))"
        f" FROM (SELECT *, NOT copied_from AS own FROM steps WHERE {WITHIN})",
        span(number),
    ).fetchone()
    tokens = database.execute(
        "SELECT total(input), total(cache_read), total(cache_write), total(output) FROM usage"
        f" WHERE transcript = ? AND key NOT IN (SELECT key FROM usage WHERE transcript IN ({sources or ''}))",
        (number,),
    ).fetchone()
    last = database.execute(
        f"SELECT pending FROM steps WHERE {OWN} ORDER BY number DESC LIMIT 1", span(number)
    ).fetchone()
    waiting = bool(last and last[0])
    database.execute(
        "UPDATE transcripts SET prompts = ?, commands = ?, edits = ?, steps = ?,"
        " input = ?, cache_read = ?, cache_write = ?, output = ?, automated = scripted AND NOT ?,"
        " ended = max(ended, ?), commits = ?, goal = ?, waiting = ?, judged = 0 WHERE number = ?",
        (*counts, *tokens, typed, ended or 0, commits or "", _goal(database, number), waiting, number),
    )


def _goal(database: sqlite3.Connection, number: int) -> str:
    """The first request that is more than "hi" or "go on"; failing that, the first."""
    requests = database.execute(
        f"SELECT kind, substr(text, 1, {2 * TITLE}) FROM steps WHERE {OWN} AND kind IN (?, ?, ?)",
        (*span(number), PROMPT, PLAN, SCRIPT),
    )
    first = ""
    for kind, text in requests:
        if kind == PLAN:
            heading = (text := text.lstrip("# ")).partition("\n")[0]
            text = heading if len(heading.split()) > 2 else text
        count = len(text.split())
        if (count > 2 and not text.startswith("!")) or (count == 1 and text.startswith("/")):
            return one_line(text, TITLE)
        first = first or text
    return one_line(first, TITLE)
