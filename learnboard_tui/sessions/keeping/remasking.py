"""Masking the store again, for a better detector or for a value that has reached a `.env` file."""

from __future__ import annotations

import sqlite3

from learnboard_tui.basics import redaction
from learnboard_tui.project import Project
from learnboard_tui.secrets.known import by_value
from learnboard_tui.sessions.database import column, writing
from learnboard_tui.sessions.excerpts import secrets_of
from learnboard_tui.sessions.keeping.purging import scrub
from learnboard_tui.sessions.keeping.saving import Masking, mask_again, to_mask


def remask(database: sqlite3.Connection, project: Project, apply: bool, only_if_older: bool) -> bool:
    """Whether any session holds a secret, or held one. A run that is cut short is finished by the next."""
    if only_if_older and column(database, "SELECT masked_by FROM upkeep")[0] >= redaction.GENERATION:
        return False
    found = False
    for number, cwd, root in database.execute("SELECT number, cwd, root FROM transcripts").fetchall():
        with secrets_of(cwd), secrets_of(root):
            found |= _mask(database, number, redaction.masked_record, apply)
    if apply:
        scrub(database, project)
        database.execute("UPDATE upkeep SET masked_by = max(masked_by, ?)", (redaction.GENERATION,))
    return found


def mask_env_values(database: sqlite3.Connection, project: Project) -> bool:
    """Mask the values of a project's `.env` files in its kept sessions. True if any held one."""
    query = "SELECT number FROM transcripts WHERE root = ? AND steps"
    numbers = column(database, query, project.main_root)
    masked = [each for each in numbers if _mask(database, each, _if_any_is_known)]
    return bool(masked)


def _if_any_is_known(texts: list[str]) -> list[str]:
    """The texts, masked. Looking for known values first is far quicker than the whole detector."""
    return redaction.masked_record(texts) if by_value("\n".join(texts)) else texts


def _mask(database: sqlite3.Connection, number: int, masking: Masking, apply: bool = True) -> bool:
    found = bool(to_mask(database, number, masking))  # It takes no lock, so nobody waits for the search.
    if found and apply:
        with writing(database):
            mask_again(database, number, masking)
    return found
