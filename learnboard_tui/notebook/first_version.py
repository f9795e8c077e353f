"""Which lines were added to a notebook while version 0.1 kept it, going by the backups that it took."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.backup_files import backup_folder, backups_in
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.project import Project

_RECORD = "added-1"


def added_lines(project: Project, path: str, text: str) -> Callable[[str], bool]:
    """A test of a line. Nothing is read until it is asked, which few files give cause for."""

    @functools.cache
    def known() -> frozenset[str]:
        try:
            return recorded(backup_folder(project, path), text)
        except (LearnboardError, OSError):
            return frozenset()

    return lambda line: bool(known()) and _key(line) in known()


def recorded(folder: str, text: str) -> frozenset[str]:
    """It is worked out once: a folder of backups that has no such record is that version's."""
    record = os.path.join(folder, _RECORD)
    with contextlib.suppress(FileNotFoundError), open(record, encoding="ascii", errors="replace") as file:
        return frozenset(file.read().split())
    if not (backups := backups_in(folder)):
        return frozenset()
    with open(backups[-1].path, "rb") as oldest:
        before = set(decode(oldest.read(), "").text.split("\n"))
    keys = frozenset(_key(line) for line in text.split("\n") if line not in before and line[:1] != "|")
    with contextlib.suppress(OSError):
        write_atomic(record, "\n".join(sorted(keys)).encode(), private=True, durable=False)
    return keys


def settle_before_backup(folder: str, data: bytes) -> None:
    """So that this version's backups are never taken for that one's."""
    record = os.path.join(folder, _RECORD)
    if not os.path.exists(record) and not recorded(folder, decode(data, "").text):
        write_atomic(record, b"", private=True, durable=False)


def _key(line: str) -> str:
    """Whatever its number in a list."""
    return digest(line.strip().lstrip("0123456789"))
