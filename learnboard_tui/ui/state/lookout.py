"""A light watch on all the user's projects. It blocks, so it is called from threads."""

from __future__ import annotations

import contextlib
import threading
import time
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics import registry
from learnboard_tui.basics.files import stamp
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project
from learnboard_tui.ui.state.attention import (
    Attention,
    Bookmark,
    Denial,
    bookmark_file,
    read_bookmark,
    write_bookmark,
)
from learnboard_tui.ui.state.project_state import ProjectState

if TYPE_CHECKING:
    from learnboard_tui.ledger.views.tail import TailLine
    from learnboard_tui.rules.firings import Firing

_LATEST_KEPT = 8


class Glance(NamedTuple):
    """What last happened in one project."""

    events: list[TailLine]
    firings: list[Firing]
    unseen: list[Denial]
    """Oldest first."""


class _Post:
    """The watch on one project, which costs a `stat` of each file until one changes."""

    def __init__(self, root: str) -> None:
        self.project = Project(root)
        state = ProjectState(self.project, use_model=False)
        self.files = [*state.ledger.watched_files, *state.rules.watched_files(), bookmark_file(self.project)]
        self.stamps = [stamp(path) for path in self.files]
        self.glance: Glance | None = None


class Lookout:
    """Notices a denial in any project, whichever is in view."""

    def __init__(self, since: float) -> None:
        """In a project that was never opened, denials before `since` count as seen."""
        self._since = since
        self._posts: dict[str, _Post] = {}
        self._lock = threading.RLock()
        self.known: list[registry.KnownProject] = []
        self.denials: list[tuple[Denial, str]] = []
        """Those since the board opened that wait to be seen, oldest first, each with its project's root."""

    def list_again(self) -> None:
        with self._lock:
            self.known = registry.known_projects()
            before, self._posts = self._posts, {}
            for each in self.known:
                # Now names what is wrong with a project that cannot be read.
                with contextlib.suppress(LearnboardError, OSError):
                    if each.state == registry.HERE:
                        self._posts[each.root] = before.get(each.root) or _Post(each.root)
                        self._read_if_new(self._posts[each.root], each.root not in before)

    def poll(self, skipped: str = "") -> None:
        """Read the projects whose files changed. `skipped` is the open one, which has its own watcher."""
        with self._lock:
            for root, post in self._posts.items():
                if root != skipped and (stamps := [stamp(path) for path in post.files]) != post.stamps:
                    post.stamps, post.glance = stamps, self._read(post.project)
            self.denials = sorted(
                (denial, root)
                for root, post in self._posts.items()
                if post.glance and root != skipped
                for denial in post.glance.unseen
                if denial.time > self._since
            )

    def glance(self, root: str) -> Glance | None:
        """What last happened in a project: the same object for as long as nothing else has."""
        with self._lock:
            if (post := self._posts.get(root)) and post.glance is None:
                post.glance = self._read(post.project)
            return post.glance if post else None

    def see_all(self) -> None:
        for root, until in {root: denial.time for denial, root in self.denials}.items():
            project = Project(root)
            tab = kept.tab if (kept := read_bookmark(project)) else ""
            write_bookmark(project, Bookmark(tab, min(until, time.time())))
        self.denials = []

    def _read_if_new(self, post: _Post, is_new: bool) -> None:
        """Read a newly listed project that has been at work, as it may already have had a denial."""
        if is_new and any(mtime_ns / 1e9 > self._since for _, _, mtime_ns in filter(None, post.stamps)):
            post.glance = self._read(post.project)

    def _read(self, project: Project) -> Glance:
        state = ProjectState(project, use_model=False)
        state.refresh("ledger")
        state.refresh("rules")
        attention = Attention(state, kept.seen_until if (kept := read_bookmark(project)) else self._since)
        attention.take_denials()
        return Glance(list(state.events)[-_LATEST_KEPT:], state.firings[:_LATEST_KEPT], attention.denials)
