"""Masking the secrets in what is already stored. Each store is replaced whole, under its own lock."""

from __future__ import annotations

import json
import os
import shutil
from contextlib import closing
from pathlib import Path
from typing import Any

from learnboard_tui.files import FileLock, write_atomic
from learnboard_tui.ledger.storage.index import Index
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.loop import journal
from learnboard_tui.loop.tracking.hook_state import cache_folder
from learnboard_tui.memory.stores.sqlite import SqliteStore
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.parsing.cache import slot_for
from learnboard_tui.project import Project, make_private_dir
from learnboard_tui.secrets import redact


def mask_stored(project: Project, *, apply: bool) -> list[str]:
    """The files that hold a secret. With `apply`, they no longer do."""
    found = [*_notebook(project, apply), *_records(project, apply), *_facts(project, apply)]
    if apply and found:
        shutil.rmtree(cache_folder(project), ignore_errors=True)
    return found


def _notebook(project: Project, apply: bool) -> list[str]:
    book = NotebookFile(project).read()
    found = [book.path] if redact(book.text) != book.text else []
    if apply and found:
        rewrite(project, book.path, _masked_text)
        slot = Path(slot_for(project, book.path, "entries"))
        for cached in slot.parent.glob(f"{slot.stem}.*"):
            cached.unlink(missing_ok=True)
    # After the notebook, since that edit takes a backup too.
    backups = Path(project.private_dir).glob("backups/*/*.md")
    return found + [str(path) for path in backups if _replace(path, _masked_text, apply)]


def _records(project: Project, apply: bool) -> list[str]:
    found = []
    log = Log(project.shared_dir)
    for name in (os.path.basename(log.path), journal.USES, journal.DECISIONS):
        path = Path(log.folder, name)
        if not _replace(path, _masked_lines, False):
            continue
        found.append(str(path))
        if apply:
            is_log = str(path) == log.path
            with (
                log.lock() if is_log else FileLock(os.path.join(make_private_dir(log.folder), f"{name}.lock"))
            ):
                if is_log:
                    Index(log).delete()
                _replace(path, _masked_lines, True)
    return found


def _facts(project: Project, apply: bool) -> list[str]:
    with closing(SqliteStore(os.path.join(project.data_dir, "facts.db"))) as store:
        if not os.path.exists(store.location):
            return []
        with store.writing() if apply else store.reading() as session:
            records = [masked for old in session.records("1 = 1") if (masked := _masked(old)) != old]
            history = session.run("SELECT number, detail FROM history")
            notes = [(masked, number) for number, old in history if (masked := redact(old)) != old]
            if apply:
                for record in records:
                    session.save(record)
                for note in notes:
                    session.run("UPDATE history SET detail = ? WHERE number = ?", note)
                session.has_erased = True  # Purges the old words from the index and the write-ahead log.
        return [store.location] if records or notes else []


def _replace(path: Path, mask: Any, apply: bool) -> bool:
    if path.resolve() != path or not path.is_file():
        return False
    old = path.read_bytes()
    new = mask(old)
    if apply and new != old:
        write_atomic(path, new, private=True)
    return bool(new != old)


def _masked_text(data: bytes) -> bytes:
    return redact(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")


def _masked_lines(data: bytes) -> bytes:
    lines = []
    for line in data.split(b"\n"):
        try:
            row = json.loads(line)
        except ValueError:
            lines.append(_masked_text(line))
        else:
            lines.append(line if (masked := _masked(row)) == row else json.dumps(masked).encode())
    return b"\n".join(lines)


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return getattr(value, "_make", type(value))(map(_masked, value))
    return redact(value) if isinstance(value, str) else value
