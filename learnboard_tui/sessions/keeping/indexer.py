"""Reading transcripts into the store, a stretch at a time."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

from learnboard_tui.basics.redaction import without
from learnboard_tui.basics.text import one_line
from learnboard_tui.secrets import MASK, secrets_in
from learnboard_tui.sessions import words
from learnboard_tui.sessions.database import READING, SHIFT, span, writing
from learnboard_tui.sessions.excerpts import both_ends, error_lines, secrets_of, start_of
from learnboard_tui.sessions.keeping.clean_up import days_kept, due_at
from learnboard_tui.sessions.keeping.homes import Transcript
from learnboard_tui.sessions.readers import reader_class
from learnboard_tui.sessions.readers.base import About, Found
from learnboard_tui.sessions.steps import COMMAND, EDIT, PLAN, PROMPT, REPLY, SCRIPT, Step

STRETCH = 8 << 20
"""Bytes read for one transaction. It bounds memory, and how long others wait."""
KEPT = {PROMPT: 20_000, PLAN: 20_000, REPLY: 4000, COMMAND: 8000}
"""Characters of a step's text. Other kinds keep `_OTHER`."""
_OTHER, _TITLE, _ERROR = 2000, 200, 300
_HEAD = 32 << 20
_WITHIN = "number BETWEEN ? AND ?"
_OWN = f"FROM steps WHERE {_WITHIN} AND NOT copied_from"
_ABOUT = (
    "id, cwd, branch, parent, agent, started, asked, scripted, remote,"
    " name, is_renamed, pull_request, ending, ending_at, question"
)
_COMMIT = re.compile(r"(?m)^\[[^\]\n]{1,200} ([\da-f]{7,40})\] ")
_PULL_REQUEST = re.compile(r"(?m)^https://\S+/(?:pull|merge_requests)/\d+$")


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


def key_of(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest(), signed=True)


def about_of(database: sqlite3.Connection, number: int) -> About:
    return About(
        *database.execute(f"SELECT {_ABOUT} FROM transcripts WHERE number = ?", (number,)).fetchone()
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


def read_on(
    database: sqlite3.Connection, transcript: Transcript, forgotten: Container[int]
) -> Stretch | None:
    """The next stretch. A transcript that was rewritten is emptied, and read from its start."""
    state = "number, position, seal, reading, open_places, size, skipped, ended"
    row = database.execute(f"SELECT {state} FROM transcripts WHERE path = ?", (transcript.path,)).fetchone()
    if row is None:
        return None
    number, position, seal, reading, open_places, size, skipped, ended = row
    kind = reader_class(transcript.client)
    rows = kind.rows(transcript.path, position)
    if (position and rows.seal() != seal) or reading != READING:
        is_new_file = _has_lost_its_past(transcript, ended)
        with writing(database):
            if is_new_file:
                keep(database, number)
                start_over(database, number, transcript.path)
            else:
                empty(database, number)
        return read_on(database, transcript, forgotten)
    about = about_of(database, number)
    reader = kind(replace(about), diffs=False)
    reader.feed(rows.at(map(int, open_places.split())))
    reader.about, reader.found, reader.usage, reader.skipped = about, {}, {}, 0
    reader.feed(rows.read(STRETCH, kind.idle))
    keyed = [(key_of(each.key), each) for each in reader.found.values()]
    found = [(key, each) for key, each in keyed if key not in forgotten]
    if len(found) < len(keyed):
        about.title = about.name = about.question = ""  # They may be the forgotten session's.
    else:
        about.name = kind.name_beside(transcript.path) or about.name
    for _, each in found:
        if each.step.kind == COMMAND:
            _note_git_work(each.step, about)
    with secrets_of(about.cwd):
        texts = [_texts(each.step) for _, each in found]
        # A reply, an error or a title may repeat a password, with nothing there to give it away.
        secrets = {
            secret
            for (_, each), (_, text, _) in zip(found, texts, strict=True)
            if MASK in text
            for secret in secrets_in(each.step.text[: KEPT[PROMPT]])
        }
        if secrets:
            texts = [tuple(without(secrets, text) for text in each) for each in texts]
        name = one_line(without(secrets, start_of(about.name, _TITLE)))
        columns: dict[str, object] = {
            "branch": start_of(about.branch, _TITLE),
            "asked": without(secrets, start_of(about.title, _TITLE)),
            "pull_request": start_of(about.pull_request, _TITLE),
            "question": without(secrets, start_of(about.question, _OTHER)),
        }
    steps = [
        (key, *_columns(each, about.started), *masked)
        for (key, each), masked in zip(found, texts, strict=True)
    ]
    columns |= {each: getattr(about, each) for each in ("scripted", "is_renamed", "ending", "ending_at")}
    columns |= {
        "position": rows.position,
        "seal": rows.seal(),
        "open_places": " ".join(map(str, reader.open_places())),
        "skipped": skipped + reader.skipped,
        "ended": max(ended, transcript.changed) if size and found else ended,
    }
    if rows.finished:
        columns |= {"size": transcript.size, "changed": transcript.changed}
    usage = [(number, key_of(key), *tokens) for key, tokens in reader.usage.items()]
    return Stretch(number, position, rows.position - position, rows.finished, steps, usage, name, columns)


def _has_lost_its_past(transcript: Transcript, ended: float) -> bool:
    """A crash can leave it blank, and a client that goes on after its clean-up begins a new file."""
    started = peek(transcript).started
    return not started or started > due_at(days_kept(transcript.client, transcript.home), ended)


def save(database: sqlite3.Connection, stretch: Stretch) -> None:
    """Unless another process was first."""
    number, assigned = stretch.number, ", ".join(f"{column} = ?" for column in stretch.columns)
    if database.execute(
        f"UPDATE transcripts SET {assigned} WHERE number = ? AND position = ?",
        (*stretch.columns.values(), number, stretch.start),
    ).rowcount:
        database.executemany("INSERT OR REPLACE INTO usage VALUES (?, ?, ?, ?, ?, ?)", stretch.usage)
        _store(database, number, stretch.steps)
        words.rename(database, number, stretch.name)
        _recount(database, number)


def empty(database: sqlite3.Connection, number: int) -> None:
    """Leave of a transcript only where it ran. What others copied from it becomes theirs."""
    words.update(database, _WITHIN, span(number), remove=True)
    words.rename(database, number, "")
    heirs = database.execute(
        f"SELECT b.number FROM steps a JOIN steps b USING (key) WHERE a.{_WITHIN} AND b.copied_from = ?",
        (*span(number), number),
    ).fetchall()
    database.execute(f"DELETE FROM steps WHERE {_WITHIN}", span(number))
    database.execute("DELETE FROM usage WHERE transcript = ?", (number,))
    database.execute(
        "UPDATE transcripts SET reading = ?, size = 0, changed = 0, position = 0, skipped = 0, ended = 0,"
        " is_renamed = 0, open_places = '', branch = '', asked = '', pull_request = '', ending = '',"
        " question = '' WHERE number = ?",
        (READING, number),
    )
    _recount(database, number)
    for heir in heirs:
        database.execute("UPDATE steps SET copied_from = 0 WHERE number = ?", heir)
        words.update(database, "number = ?", heir, remove=False)
    for transcript in {step >> SHIFT for (step,) in heirs}:
        _mark_copies(database, span(transcript))
        _recount(database, transcript)


def keep(database: sqlite3.Connection, number: int) -> None:
    """Of the outputs, not even the error lines outlast the transcript."""
    with_errors = "number BETWEEN ? AND ? AND error_lines != ''"
    steps = database.execute(f"SELECT number FROM steps WHERE {with_errors}", span(number)).fetchall()
    for step in steps:
        words.update(database, "number = ?", step, remove=True)
    database.execute(
        "UPDATE steps SET places = '', error_lines = '' WHERE number BETWEEN ? AND ?", span(number)
    )
    for step in steps:
        words.update(database, "number = ?", step, remove=False)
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
        holders.update(
            step >> SHIFT for (step,) in database.execute("SELECT number FROM steps WHERE key = ?", (key,))
        )
        words.update(database, "key = ?", (key,), remove=True)
        database.execute("DELETE FROM steps WHERE key = ?", (key,))
    for transcript in holders:
        database.execute("UPDATE transcripts SET asked = '', question = '' WHERE number = ?", (transcript,))
        words.rename(database, transcript, "")
        _recount(database, transcript)


def _note_git_work(step: Step, about: About) -> None:
    if "commit" in step.text and "git" in step.text:
        step.commits = " ".join(_COMMIT.findall(step.output)) or step.commits
    if "r create" in step.text:  # `gh pr create`, `glab mr create`
        about.pull_request = (_PULL_REQUEST.findall(step.output) or [about.pull_request])[-1]


def _store(database: sqlite3.Connection, number: int, steps: list[tuple[object, ...]]) -> None:
    first, last = span(number)
    latest = database.execute(f"SELECT max(number) FROM steps WHERE {_WITHIN}", (first, last)).fetchone()[0]
    new = []
    for key, *values in steps:
        known = (
            latest
            and database.execute(
                f"SELECT number FROM steps INDEXED BY steps_by_key WHERE key = ? AND {_WITHIN}",
                (key, first, last),
            ).fetchone()
        )
        if known:
            words.update(database, "number = ?", known, remove=True)
            database.execute(
                f"UPDATE steps SET ({_COLUMNS}) = ({_SLOTS}) WHERE number = ?", (*values, *known)
            )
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


_COLUMNS = (
    "kind, time, id, agent, cwd, exit_code, pending, counts, places, verdict, commits,"
    " error, text, error_lines"
)
_SLOTS = ", ".join("?" * len(_COLUMNS.split()))


def _columns(found: Found, started: float) -> tuple[object, ...]:
    step = found.step
    counts = found.counts and not (step.kind == EDIT and (step.error or step.pending))
    return (
        step.kind,
        step.time or started,
        step.id,
        step.agent,
        step.cwd,
        step.exit_code,
        step.pending,
        counts,
        " ".join(map(str, found.places)),
        None if step.kind == COMMAND else "",
        step.commits,
    )


def _texts(step: Step) -> tuple[str, ...]:
    # What the person wants often stands after what they pasted.
    shorten = both_ends if step.kind == PROMPT else start_of
    return (
        start_of(step.error, _ERROR),
        shorten(step.text or step.path, KEPT.get(step.kind, _OTHER)),
        error_lines(step) if step.output and step.kind == COMMAND else "",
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
    *counts, typed, ended, commits, sources = database.execute(
        f"SELECT total(own AND kind = '{PROMPT}' AND counts), total(own AND kind = '{COMMAND}'),"
        f" total(own AND kind = '{EDIT}' AND counts), total(own), total(own AND kind = '{PROMPT}'),"
        " max(iif(own, time, 0)), group_concat(iif(own, nullif(commits, ''), NULL), ' '),"
        " group_concat(DISTINCT nullif(copied_from, 0))"
        f" FROM (SELECT *, NOT copied_from AS own FROM steps WHERE {_WITHIN})",
        span(number),
    ).fetchone()
    tokens = database.execute(
        "SELECT total(input), total(cache_read), total(cache_write), total(output) FROM usage"
        f" WHERE transcript = ? AND key NOT IN (SELECT key FROM usage WHERE transcript IN ({sources or ''}))",
        (number,),
    ).fetchone()
    last = database.execute(f"SELECT pending {_OWN} ORDER BY number DESC LIMIT 1", span(number)).fetchone()
    database.execute(
        "UPDATE transcripts SET prompts = ?, commands = ?, edits = ?, steps = ?,"
        " input = ?, cache_read = ?, cache_write = ?, output = ?, automated = scripted AND NOT ?,"
        " ended = max(ended, ?), commits = ?, goal = ?, waiting = ?, judged = 0 WHERE number = ?",
        (
            *(*counts, *tokens, typed, ended or 0, commits or ""),
            *(goal_of(database, number), bool(last and last[0]), number),
        ),
    )


def goal_of(database: sqlite3.Connection, number: int) -> str:
    """The first request that is more than "hi" or "go on"; failing that, the first."""
    requests = database.execute(
        f"SELECT kind, substr(text, 1, {2 * _TITLE}) {_OWN} AND kind IN (?, ?, ?)",
        (*span(number), PROMPT, PLAN, SCRIPT),
    )
    first = ""
    for kind, text in requests:
        if kind == PLAN:
            heading = (text := text.lstrip("# ")).partition("\n")[0]
            text = heading if len(heading.split()) > 2 else text
        count = len(text.split())
        if (count > 2 and not text.startswith("!")) or (count == 1 and text.startswith("/")):
            return one_line(text, _TITLE)
        first = first or text
    return one_line(first, _TITLE)
