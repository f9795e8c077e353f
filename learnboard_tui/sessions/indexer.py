"""Reading transcripts into the index, a stretch at a time."""

from __future__ import annotations

import sqlite3
from collections.abc import Container, Iterable
from hashlib import blake2b

from learnboard_tui.basics.text import one_line
from learnboard_tui.sessions import words
from learnboard_tui.sessions.database import SHIFT, span, writing
from learnboard_tui.sessions.excerpts import error_lines, secrets_of, start_of
from learnboard_tui.sessions.homes import Transcript
from learnboard_tui.sessions.readers import reader_class
from learnboard_tui.sessions.readers.base import About, Found
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, READ, REPLY

STRETCH = 8 << 20
"""Bytes read in one transaction. It bounds memory, and how long others wait."""
KEPT = {PROMPT: 20_000, REPLY: 4000, COMMAND: 2000, READ: 1000, EDIT: 1000}
"""Characters of a step's text or path."""
_TITLE, _ERROR = 200, 300
_HEAD = 32 << 20
_WITHIN = "number BETWEEN ? AND ?"


def key_of(found: Found) -> int:
    return int.from_bytes(blake2b(found.key.encode(), digest_size=8).digest(), signed=True)


def about_of(database: sqlite3.Connection, number: int) -> About:
    columns = "id, cwd, branch, parent, agent, started, asked, typed"
    return About(
        *database.execute(f"SELECT {columns} FROM transcripts WHERE number = ?", (number,)).fetchone()
    )


def peek(transcript: Transcript) -> About:
    """Reads only as far as it takes to learn whose session this is."""
    kind = reader_class(transcript.client)
    reader = kind(kind.about_path(transcript.path), diffs=False)
    reader.about.cwd = reader.about.cwd or transcript.cwd
    rows = kind.rows(transcript.path)
    while not ((reader.about.cwd and reader.about.started) or rows.finished or rows.position > _HEAD):
        reader.feed(rows.read(1))
    if not (rows.position or reader.about.started):
        reader.about.cwd = ""  # Its first row, which may name it, is still being written.
    return reader.about


def read_on(database: sqlite3.Connection, transcript: Transcript, forgotten: Container[int]) -> bool:
    """Index the next stretch; True at the end. Two processes take turns, and neither repeats the other."""
    with writing(database):
        state = database.execute(
            "SELECT number, position, seal, open_places, size FROM transcripts WHERE path = ?",
            (transcript.path,),
        ).fetchone()
        if state is None:
            return True
        number, position, seal, open_places, size = state
        kind = reader_class(transcript.client)
        rows, about = kind.rows(transcript.path, position), about_of(database, number)
        if position and rows.seal() != seal:
            drop(database, number)
            return True
        reader = kind(about, diffs=False)
        reader.feed(rows.at(map(int, open_places.split())))
        reader.found, reader.skipped = {}, 0
        reader.feed(rows.read(STRETCH, kind.idle))
        found = [each for each in reader.found.values() if not forgotten or key_of(each) not in forgotten]
        if len(found) < len(reader.found):
            about.title = ""  # It is the forgotten session's first prompt.
        with secrets_of(about.cwd):
            _store(database, number, found, about.started)
            branch, title = start_of(about.branch, _TITLE), start_of(about.title, _TITLE)
        database.execute(
            "UPDATE transcripts SET position = ?, seal = ?, open_places = ?, branch = ?, asked = ?,"
            " skipped = skipped + ?, ended = max(ended, ?) WHERE number = ?",
            (
                *(rows.position, rows.seal(), " ".join(map(str, reader.open_places()))),
                *(branch, title, reader.skipped),
                *(transcript.changed if size and reader.found else 0, number),
            ),
        )
        if rows.finished:
            database.execute(
                "UPDATE transcripts SET size = ?, changed = ? WHERE number = ?",
                (transcript.size, transcript.changed, number),
            )
        _recount(database, number)
        return rows.finished


def drop(database: sqlite3.Connection, number: int) -> None:
    """Take a transcript out. What others copied from it becomes theirs."""
    words.update(database, _WITHIN, span(number), remove=True)
    heirs = database.execute(
        f"SELECT b.number FROM steps a JOIN steps b USING (key) WHERE a.{_WITHIN} AND b.copied_from = ?",
        (*span(number), number),
    ).fetchall()
    database.execute(f"DELETE FROM steps WHERE {_WITHIN}", span(number))
    database.execute("DELETE FROM transcripts WHERE number = ?", (number,))
    for heir in heirs:
        database.execute("UPDATE steps SET copied_from = 0 WHERE number = ?", heir)
        words.update(database, "number = ?", heir, remove=False)
    for transcript in {step >> SHIFT for (step,) in heirs}:
        _mark_copies(database, span(transcript))
        _recount(database, transcript)


def drop_steps(database: sqlite3.Connection, keys: Iterable[int]) -> None:
    """Take these steps out of every session that has them."""
    holders: set[int] = set()
    for key in keys:
        holders.update(
            step >> SHIFT for (step,) in database.execute("SELECT number FROM steps WHERE key = ?", (key,))
        )
        words.update(database, "key = ?", (key,), remove=True)
        database.execute("DELETE FROM steps WHERE key = ?", (key,))
    for transcript in holders:
        database.execute("UPDATE transcripts SET asked = '' WHERE number = ?", (transcript,))
        _recount(database, transcript)


def _store(database: sqlite3.Connection, number: int, found: list[Found], started: float) -> None:
    first, last = span(number)
    latest = database.execute(f"SELECT max(number) FROM steps WHERE {_WITHIN}", (first, last)).fetchone()[0]
    new = []
    for each in found:
        key, values = key_of(each), _columns(each, started)
        known = (
            latest
            and database.execute(
                f"SELECT number FROM steps INDEXED BY steps_by_key WHERE key = ? AND {_WITHIN}",
                (key, first, last),
            ).fetchone()
        )
        if known:
            words.update(database, "number = ?", known, remove=True)
            database.execute(f"UPDATE steps SET ({_COLUMNS}) = ({_SLOTS}) WHERE number = ?", values + known)
            words.update(database, "number = ?", known, remove=False)
        else:
            new.append((key, *values))
    start = latest + 1 if latest else first
    database.executemany(
        f"INSERT INTO steps (number, key, {_COLUMNS}) VALUES (?, ?, {_SLOTS})",
        ((step, *values) for step, values in zip(range(start, last), new, strict=False)),
    )
    words.update(database, _WITHIN, (start, last), remove=False)
    _mark_copies(database, (start, last))


_COLUMNS = "kind, time, id, agent, cwd, exit_code, pending, counts, places, verdict, error, text, error_lines"
_SLOTS = ", ".join("?" * len(_COLUMNS.split()))


def _columns(found: Found, started: float) -> tuple[object, ...]:
    step = found.step
    counts = found.counts and not (step.kind == EDIT and (step.error or step.pending))
    return (
        *(
            step.kind,
            step.time or started,
            step.id,
            step.agent,
            step.cwd,
            step.exit_code,
            step.pending,
            counts,
        ),
        " ".join(map(str, found.places)),
        None if step.kind == COMMAND else "",
        start_of(step.error, _ERROR),
        start_of(step.text or step.path, KEPT[step.kind]),
        error_lines(step) if step.output else "",
    )


def _mark_copies(database: sqlite3.Connection, steps: tuple[int, int]) -> None:
    """A step that two sessions have belongs to the one that began first, or else that is shorter."""
    pairs = database.execute(
        f"SELECT a.number, b.number FROM steps a JOIN steps b USING (key) WHERE a.{_WITHIN}"
        " AND a.number != b.number AND NOT a.copied_from AND NOT b.copied_from",
        steps,
    ).fetchall()
    rank = {
        number: database.execute(
            f"SELECT started, (SELECT max(time) FROM steps WHERE {_WITHIN}), id"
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
    own = f"FROM steps WHERE {_WITHIN} AND NOT copied_from"
    totals = database.execute(
        f"SELECT total(kind = '{PROMPT}'), total(kind = '{COMMAND}'), total(kind = '{EDIT}' AND counts),"
        f" count(*), coalesce(max(time), 0) {own}",
        span(number),
    ).fetchone()
    title = database.execute(f"SELECT text {own} AND kind = '{PROMPT}' LIMIT 1", span(number)).fetchone()
    last = database.execute(f"SELECT pending {own} ORDER BY number DESC LIMIT 1", span(number)).fetchone()
    database.execute(
        "UPDATE transcripts SET prompts = ?, commands = ?, edits = ?, steps = ?, ended = max(ended, ?),"
        " title = ?, waiting = ?, judged = 0 WHERE number = ?",
        (*totals, one_line(title[0], _TITLE) if title else "", bool(last and last[0]), number),
    )
