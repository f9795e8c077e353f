"""Masking the store again in place, since much of it cannot be read afresh."""

from __future__ import annotations

import sqlite3

from learnboard_tui.basics import redaction
from learnboard_tui.project import Project
from learnboard_tui.sessions import words
from learnboard_tui.sessions.database import span, writing
from learnboard_tui.sessions.excerpts import secrets_of
from learnboard_tui.sessions.keeping.purging import scrub

_TEXTS = {
    "steps": ("text", "error", "error_lines"),
    "transcripts": ("branch", "asked", "goal", "name", "pull_request", "question"),
}


def remask(database: sqlite3.Connection, project: Project, apply: bool, only_if_older: bool) -> bool:
    """Whether it holds a secret, or held one. A run that is cut short is finished by the next."""
    if (
        only_if_older
        and database.execute("SELECT masked_by FROM upkeep").fetchone()[0] >= redaction.GENERATION
    ):
        return False
    found = False
    for number, cwd, root in database.execute("SELECT number, cwd, root FROM transcripts").fetchall():
        with secrets_of(cwd), secrets_of(root):
            if _changes(database, number):
                found = True
                if apply:
                    _mask(database, number)
    if apply:
        if database.execute("SELECT has_remains FROM upkeep").fetchone()[0]:
            scrub(database, project)
        database.execute("UPDATE upkeep SET masked_by = max(masked_by, ?)", (redaction.GENERATION,))
    return found


def _mask(database: sqlite3.Connection, number: int) -> None:
    with writing(database):
        database.execute("UPDATE upkeep SET has_remains = 1")
        words.update_all(database, number, remove=True)
        for table, column, masked, row in _changes(database, number):
            database.execute(f"UPDATE {table} SET {column} = ? WHERE number = ?", (masked, row))
        words.update_all(database, number, remove=False)


def _changes(database: sqlite3.Connection, number: int) -> list[tuple[str, str, str, int]]:
    """A secret that one of its texts gives away is masked in all."""
    cells = []
    for table, within in (("steps", span(number)), ("transcripts", (number, number))):
        query = f"SELECT number, {', '.join(_TEXTS[table])} FROM {table} WHERE number BETWEEN ? AND ?"
        for row, *texts in database.execute(query, within).fetchall():
            cells += [(table, *each, row) for each in zip(_TEXTS[table], texts, strict=True) if each[1]]
    masked = redaction.masked_record([text for _, _, text, _ in cells])
    return [
        (table, column, after, row)
        for (table, column, before, row), after in zip(cells, masked, strict=True)
        if after != before
    ]
