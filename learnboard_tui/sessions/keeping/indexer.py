"""Reading transcripts, a stretch at a time, into what the store keeps of them."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Container
from dataclasses import replace

from learnboard_tui.basics.redaction import without
from learnboard_tui.basics.text import one_line
from learnboard_tui.secrets import MASK, secrets_in
from learnboard_tui.sessions.database import READING, writing
from learnboard_tui.sessions.excerpts import KEPT, OTHER, TITLE, kept_texts, secrets_of, start_of
from learnboard_tui.sessions.keeping.clean_up import days_kept, due_at
from learnboard_tui.sessions.keeping.homes import Transcript
from learnboard_tui.sessions.keeping.saving import Stretch, empty, keep, start_over
from learnboard_tui.sessions.readers import reader_class
from learnboard_tui.sessions.readers.base import STORED, About, Found, key_of
from learnboard_tui.sessions.steps import COMMAND, COMMIT_LINE, EDIT, PROMPT, Step

STRETCH = 8 << 20
"""Bytes read for one transaction. It bounds memory, and how long others wait."""
_HEAD = 32 << 20
_PULL_REQUEST = re.compile(r"(?m)^https://\S+/(?:pull|merge_requests)/\d+$")


def peek(transcript: Transcript) -> About:
    """Whose session it is, from as few rows as that takes."""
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
    database: sqlite3.Connection, transcript: Transcript, forgotten: Container[int], secrets: set[str]
) -> Stretch | None:
    """The next stretch. A transcript that was rewritten is emptied, and read from its start.

    `secrets` are those that the session has given away so far, and it gains this stretch's.
    """
    state = f"number, position, seal, reading, open_places, size, skipped, ended, root, {STORED}"
    row = database.execute(f"SELECT {state} FROM transcripts WHERE path = ?", (transcript.path,)).fetchone()
    if row is None:
        return None
    number, position, seal, reading, open_places, size, skipped, ended, root, *stored = row
    kind = reader_class(transcript.client)
    rows = kind.rows(transcript.path, position)
    if (position and rows.seal() != seal) or reading != READING:
        _rewind(database, number, transcript, ended)
        return read_on(database, transcript, forgotten, secrets)
    about = About(*stored)
    reader = kind(replace(about), diffs=False)
    reader.feed(rows.at(map(int, open_places.split())))
    reader.about, reader.found, reader.usage, reader.skipped = about, {}, {}, 0
    reader.feed(rows.read(STRETCH, kind.idle))
    found = {key: each for each in reader.found.values() if (key := key_of(each.key)) not in forgotten}
    if len(found) < len(reader.found):
        about.asked = about.name = about.question = ""  # They may be the forgotten session's.
    else:
        about.name = kind.name_beside(transcript.path) or about.name
    with secrets_of(about.cwd if os.path.isdir(about.cwd) else root):
        steps, given_away = _rows_of(found, about, secrets)
        columns: dict[str, object] = {
            "branch": start_of(about.branch, TITLE),
            "asked": start_of(without(secrets, about.asked), TITLE),
            "pull_request": start_of(about.pull_request, TITLE),
            "question": start_of(without(secrets, about.question), OTHER),
            "scripted": about.scripted,
            "is_renamed": about.is_renamed,
            "ending": about.ending,
            "ending_at": about.ending_at,
            "position": rows.position,
            "seal": rows.seal(),
            "open_places": " ".join(map(str, reader.open_places())),
            "skipped": skipped + reader.skipped,
            "ended": max(ended, transcript.changed) if size and found else ended,
        }
        name = one_line(start_of(without(secrets, about.name), TITLE))
    if rows.finished:
        columns |= {"size": transcript.size, "changed": transcript.changed}
    usage = [(number, key_of(key), *tokens) for key, tokens in reader.usage.items()]
    read = rows.position - position
    return Stretch(number, position, read, rows.finished, steps, usage, name, columns, given_away)


def _rewind(database: sqlite3.Connection, number: int, transcript: Transcript, ended: float) -> None:
    """Have a transcript read from its start.

    What was kept stays if the file has lost its past: a crash can leave it blank, and a client that goes
    on after its clean-up begins a new one.
    """
    started = peek(transcript).started
    with writing(database):
        if not started or started > due_at(days_kept(transcript.client, transcript.home), ended):
            keep(database, number)
            start_over(database, number, transcript.path)
        else:
            empty(database, number)


def _rows_of(
    found: dict[int, Found], about: About, secrets: set[str]
) -> tuple[list[tuple[object, ...]], set[str]]:
    """The steps as masked rows, and the new secrets in them."""
    texts = [kept_texts(each.step) for each in found.values()]
    given_away = {
        secret
        for each, (_, text, _) in zip(found.values(), texts, strict=True)
        if MASK in text
        for secret in secrets_in(each.step.text[: KEPT[PROMPT]])
        if secret not in secrets
    }
    secrets |= given_away
    if secrets:
        # A reply, an error or a title may repeat a password, with nothing there to give it away.
        texts = [[without(secrets, text) for text in each] for each in texts]
    rows: list[tuple[object, ...]] = []
    for (key, each), masked in zip(found.items(), texts, strict=True):
        step = each.step
        if step.kind == COMMAND:
            _note_git_work(step, about)
        call = step.kind, step.time or about.started, step.id, step.agent, step.cwd
        counts = each.counts and not (step.kind == EDIT and (step.error or step.pending))
        places = " ".join(map(str, each.places))
        verdict = None if step.kind == COMMAND else ""
        rows.append(
            (key, *call, step.exit_code, step.pending, counts, places, verdict, step.commits, *masked)
        )
    return rows, given_away


def _note_git_work(step: Step, about: About) -> None:
    if "commit" in step.text and "git" in step.text:
        step.commits = " ".join(id for id, _ in re.findall(COMMIT_LINE, step.output)) or step.commits
    if "r create" in step.text:  # `gh pr create`, `glab mr create`
        about.pull_request = (_PULL_REQUEST.findall(step.output) or [about.pull_request])[-1]
