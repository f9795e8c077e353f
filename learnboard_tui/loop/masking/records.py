"""Masking what learnboard records by itself: logs, pitfalls, and the hook's working files."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from learnboard_tui.errors import LearnboardError
from learnboard_tui.jsonl import last_bytes
from learnboard_tui.ledger.storage.hook_faults import fault_files
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.ledger.storage.session_files import SCRATCH_NAME
from learnboard_tui.loop import journal
from learnboard_tui.loop.masking.files import Job, masked_lines, masked_text, replace
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.project import Project
from learnboard_tui.rules import records as rule_records
from learnboard_tui.secrets import redact, secrets_in
from learnboard_tui.sessions import told

_LOCK_SECONDS = 30.0
_LARGEST_WORKING_FILE = 64 << 20
_PITFALL_TEXTS = (
    ("sightings", "command"),
    ("sightings", "error"),
    ("sightings", "worked"),
    ("passes", "command"),
)


def record_jobs(project: Project) -> Iterator[Job]:
    log = Log(project.shared_dir)
    yield log.path, partial(replace, Path(log.path), masked_lines, lock=log.lock)
    for name in (journal.USES, journal.DECISIONS):
        path, lock = Path(log.folder, name), partial(journal.lock, project, name, _LOCK_SECONDS)
        yield str(path), partial(replace, path, masked_lines, lock=lock)
    rules, pitfalls = Path(rule_records.folder(project)), Folder(project)
    logs = [*rules.glob("*.jsonl"), *Path(told.folder_of(project)).glob("*.jsonl*")]
    for path in (*map(Path, fault_files(project)), *sorted(logs)):
        yield str(path), partial(replace, path, masked_lines)
    yield pitfalls.database, partial(_pitfalls, pitfalls.database)
    working = [*Path(log.folder).glob(f"{SCRATCH_NAME}/*"), *Path(log.folder).glob(".*.tmp")]
    for path in sorted([*working, *rules.glob("held-*"), *Path(pitfalls.path).glob("trails-*/*")]):
        yield str(path), partial(_working_files, path)


def _pitfalls(path: str, apply: bool) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS)) as database, database:
            database.create_function("masked", 1, redact)
            database.execute("PRAGMA secure_delete = ON")
            if apply:
                _forget_pitfalls_of_secrets(database)
            found = False
            for table, column in _PITFALL_TEXTS:
                differs = f"WHERE {column} <> masked({column})"
                found |= bool(database.execute(f"SELECT 1 FROM {table} {differs}").fetchone())
                if apply:
                    database.execute(f"UPDATE OR REPLACE {table} SET {column} = masked({column}) {differs}")
            return found
    except sqlite3.Error as error:
        raise LearnboardError(f"it cannot be used ({error}).") from None


def _forget_pitfalls_of_secrets(database: sqlite3.Connection) -> None:
    """One that is known by a secret could never match again once that is masked."""
    commands = database.execute("SELECT DISTINCT command FROM sightings").fetchall()
    for secret in {secret for (command,) in commands for secret in secrets_in(command)}:
        database.execute("DELETE FROM pitfalls WHERE instr(fields, ?)", [secret])
    database.execute("DELETE FROM sightings WHERE pitfall NOT IN (SELECT id FROM pitfalls)")


def _working_files(path: Path, apply: bool) -> bool:
    """They must be exact to be of use, so they go. That costs a session the verdict on its last edits."""
    if path.parent.is_symlink() or path.is_symlink():
        return False
    files = path.iterdir() if path.is_dir() else [path]
    contents = (last_bytes(str(file), _LARGEST_WORKING_FILE) for file in files)
    found = any(masked_text(data) != data for data in contents)
    if apply and found:
        (shutil.rmtree if path.is_dir() else os.unlink)(path)
    return found
