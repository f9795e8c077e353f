"""Telling, without opening the ledger, that it has no new breakthrough. The hook asks at every stop."""

from __future__ import annotations

import os

from learnboard_tui.basics.cache import load_record, save_record
from learnboard_tui.ledger.storage.log import Log, bookmark
from learnboard_tui.project import Project

_MAX_SCANNED = 8 << 20


class LogWatch:
    """How far the ledger's log has been looked through."""

    def __init__(self, project: Project) -> None:
        self._log = Log(project.shared_dir)
        self._path = os.path.join(project.worktree_cache, "log-seen")
        self._reached: dict[str, object] = {}

    def saw_breakthrough(self) -> bool:
        """Whether one may have been logged since `mark_seen`."""
        file = self._log.open()
        if file is None:
            return False
        with file:
            seen = load_record(self._path)
            start = seen.get("offset", 0)
            if start and seen.get("bookmark") != bookmark(file, start):
                start = 0
            file.seek(start)
            new = file.read(_MAX_SCANNED)
            is_whole = len(new) < _MAX_SCANNED
            end = start + new.rfind(b"\n") + 1 if is_whole else file.seek(0, os.SEEK_END)
            if end > start:
                self._reached = {"offset": end, "bookmark": bookmark(file, end)}
        return not is_whole or b'"breakthrough"' in new

    def mark_seen(self) -> None:
        if self._reached:
            save_record(self._path, self._reached)
