"""Finding the sessions that have some words."""

from __future__ import annotations

import functools
import os
import re
import sqlite3
import time
from collections.abc import Callable

from learnboard_tui.secrets import redact
from learnboard_tui.sessions import words
from learnboard_tui.sessions.catalog import Catalog
from learnboard_tui.sessions.database import SHIFT, WITHIN, column, span
from learnboard_tui.sessions.records import Match, Session
from learnboard_tui.sessions.scope import Scope
from learnboard_tui.sessions.steps import EDIT, READ
from learnboard_tui.sessions.summary import files_now

_NAME = "name"
_ASKING_SECONDS = 900
_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")
_STALE_FILES = 3


def search(
    database: sqlite3.Connection, scope: Scope, query: str, limit: int, automated: bool
) -> list[Match]:
    """The sessions with all the words. If there is none, each word that is nowhere is taken for a typo."""
    terms = [[term] for term in words.terms_of(query)]
    asking = _asking(database, [term for (term,) in terms])
    ids: dict[int, str] = {}

    @functools.cache
    def is_shown(number: int) -> bool:
        session, parent, cwd, root, is_automated = database.execute(
            "SELECT id, parent, cwd, root, automated"
            " OR EXISTS (SELECT 1 FROM transcripts WHERE id = own.parent AND automated)"
            " FROM transcripts AS own WHERE number = ?",
            (number,),
        ).fetchone()
        ids[number] = session
        is_wanted = session not in asking and (automated or not is_automated)
        return is_wanted and scope.holds(session, parent, cwd, root)

    steps = words.best_steps(database, terms, is_shown, limit)
    if not steps and _mend(database, terms, is_shown):
        steps = words.best_steps(database, terms, is_shown, limit)
    sessions = Catalog(database, scope, [ids[step >> SHIFT] for step in steps]).sessions
    every_spelling = [each for spellings in terms for each in spellings]
    matches = []
    for step in steps:
        if session := sessions.get(step >> SHIFT):
            found = database.execute(
                "SELECT kind, text, error, error_lines FROM steps WHERE number = ?", (step,)
            )
            kind, *texts = found.fetchone() or (_NAME, session.title)
            passage = redact(words.passage(" → ".join(filter(None, texts)), every_spelling))
            matches.append(Match(session, kind, passage, step, _stale(database, session, step, passage)))
    return matches


def _mend(database: sqlite3.Connection, terms: list[list[str]], is_shown: Callable[[int], bool]) -> bool:
    """Add other spellings to each term that no session has. True if another search could find more."""
    for spellings in terms:
        if not words.occurs(database, spellings, is_shown):
            spellings += words.spellings_of(database, spellings[0])
            if len(spellings) == 1:
                return False
    return any(len(spellings) > 1 for spellings in terms)


def _stale(database: sqlite3.Connection, session: Session, step: int, passage: str) -> tuple[str, ...]:
    """What has become of the files in a passage. Only those that the session read or edited count."""
    named = {word.rstrip(".") for word in re.findall(r"[\w.@+-]+", passage, re.ASCII)} | {*passage.split()}
    query = f"SELECT DISTINCT text FROM steps WHERE {WITHIN} AND kind IN (?, ?) AND error = ''"
    known = column(database, query, *span(step >> SHIFT), READ, EDIT)
    paths = [path for path in known if path in passage]
    if not paths:
        paths = [path for path in known if "." in (name := os.path.basename(path)) and name in named]
    files = files_now(session, paths)
    files = [file for file in files if file.name in passage] or files
    return tuple(f"{file.name} {file.since}" for file in files if file.since)[:_STALE_FILES]


def _asking(database: sqlite3.Connection, terms: list[str]) -> set[str]:
    """The session that its client names, and any that is waiting for this very search."""
    asking = {os.environ.get(name, "") for name in _SESSION_VARIABLES}
    recent = time.time() - _ASKING_SECONDS
    waiting = "SELECT number, id, parent FROM transcripts WHERE gone = 0 AND waiting = 1 AND ended > ?"
    for number, *ids in database.execute(waiting, (recent,)).fetchall():
        calls = f"SELECT text FROM steps WHERE {WITHIN} AND pending AND time > ?"
        for text in column(database, calls, *span(number), recent):
            is_search = text.startswith("search ") or ("learnboard" in text and " search " in text)
            if is_search and all(term in text for term in terms):
                asking.update(ids)
    return asking
