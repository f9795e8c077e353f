"""The files that a lesson names and that are no longer there."""

from __future__ import annotations

import functools
import os
import posixpath
from collections.abc import Iterable

from learnboard_tui.basics.cache import load_record, save_record
from learnboard_tui.basics.codec import digest
from learnboard_tui.keywords.file_names import expected, is_there, names_in, seem_gone
from learnboard_tui.loop import journal
from learnboard_tui.loop.context.lines import data_line
from learnboard_tui.project import Project

_SEEN, _IN_HISTORY, _UNKNOWN = True, "git", False
_MAX_COMMITS = 500


class GoneFiles:
    """A lesson has no record of its files, so the cache notes each that was seen here or that git removed."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = os.path.join(project.worktree_cache, "files-seen")
        self._seen = load_record(self._path)
        self._known = dict(self._seen)

    def __enter__(self) -> GoneFiles:
        return self

    def __exit__(self, *_: object) -> None:
        if self._seen != self._known:
            save_record(self._path, self._seen)

    def of(self, text: str, names: Iterable[str] | None = None) -> list[str]:
        """A text's files that are gone; none once a person has said in review that the lesson holds."""
        root, missing = self._project.root, []
        for name in names_in(text, root) if names is None else names:
            if is_there(root, name):
                self._seen[name] = _SEEN
            elif "*" not in name:
                missing.append(name)
                if name not in self._seen:
                    self._seen[name] = _IN_HISTORY if name.rstrip("/") in self._removed else _UNKNOWN
        likely = seem_gone(root, text) if any("/" in name for name in missing) else []
        likely += expected(root, text, [name for name in missing if self._seen[name] == _IN_HISTORY])
        gone = [name for name in missing if self._seen[name] == _SEEN or name in likely]
        return [] if gone and review_key(text, gone) in self._settled else gone

    @functools.cached_property
    def _settled(self) -> set[str]:
        return journal.settled(self._project)

    @functools.cached_property
    def _removed(self) -> set[str]:
        """The files that recent commits removed or moved, and their folders. Asked once for a new name."""
        from learnboard_tui.basics.git import ask_git

        which = ("--diff-filter=D", "--no-renames", "--relative", f"--max-count={_MAX_COMMITS}")
        listed = ask_git(self._project.root, "log", *which, "--name-only", "--format=", "-z", timeout=0.5)
        paths = set(os.fsdecode(listed or b"").split("\0"))
        return paths | set(map(posixpath.dirname, paths))

    def remarks(self, text: str, names: Iterable[str] | None = None) -> list[str]:
        """What the lesson's line says about its gone files."""
        gone = self.of(text, names)
        return [data_line(f"stale, so verify it: {gone[0]} is gone", 160)] if gone else []


def review_key(text: str, gone: list[str]) -> str:
    return digest("gone", text, *gone, size=4)
