"""Secrets that are known by their value: those of the environment, and of each project that is in use.

No caller names its project. Whatever writes for one has its `Project` at hand, and that is enough.
"""

from __future__ import annotations

import os
import threading
import time

from learnboard_tui.basics.files import stamp
from learnboard_tui.basics.folders import find_git, upward
from learnboard_tui.project import Project
from learnboard_tui.secrets.env_files import env_files
from learnboard_tui.secrets.held import Held
from learnboard_tui.secrets.values import Span

_SEARCH_SECONDS = 1.0
_REST = 50
"""After a look at the files, so many times its length pass before the next, which keeps bulk work fast."""


class _Checkout:
    """One folder's `.env` files, read again when they change."""

    def __init__(self, root: str, is_project: bool) -> None:
        self._root, self._is_project = root, is_project
        self.files: list[str] = []
        self._stamps: list[object] = []
        self._search_at = 0.0
        self._held = Held([], [], root)

    def held(self) -> Held:
        if time.monotonic() >= self._search_at or self._stamps != self._stamps_now():
            began, files = time.monotonic(), self.files
            self.files = self._search()
            self._search_at = began + max(_SEARCH_SECONDS, _REST * (time.monotonic() - began))
            if (stamps := self._stamps_now()) != self._stamps or files != self.files:
                self._stamps, self._held = stamps, Held.in_files(self._root, self.files)
        return self._held

    def _stamps_now(self) -> list[object]:
        return [stamp(path) for path in (self._root, *self.files)]

    def _search(self) -> list[str]:
        """A project inside a repository also runs with the files above it."""
        top = find_git(self._root)[0]
        above = [folder for folder in upward(self._root)[1:] if len(folder) >= len(top)]
        inherited = [path for folder in above for path in env_files(folder, below=False)]
        return env_files(self._root, below=self._is_project) + inherited


class _Known(threading.local):
    """Each thread keeps its own view, so that none waits for another between looks."""

    def __init__(self) -> None:
        self.held: list[Held] = []
        self.look_at = 0.0
        self.projects_made = -1


_known = _Known()
_checkouts: dict[tuple[str, bool], _Checkout] = {}
_environment: dict[tuple[tuple[str, str], ...], Held] = {}
_looking = threading.Lock()


def by_value(text: str) -> list[Span]:
    if time.monotonic() >= _known.look_at or _known.projects_made != Project.made:
        look_again()
    return [span for held in _known.held for span in held.spans(text)]


def look_again() -> None:
    with _looking:
        began, _known.projects_made = time.thread_time(), Project.made
        roots = {(root, each.is_marked) for each in Project.in_use() for root in (each.root, each.main_root)}
        for root in roots - _checkouts.keys():
            _checkouts[root] = _Checkout(*root)
        _known.held = [*(_checkouts[root].held() for root in sorted(roots)), _held_by_environment()]
        _known.look_at = time.monotonic() + min(_REST * (time.thread_time() - began), _SEARCH_SECONDS)


def env_stamps(project: Project) -> list[object]:
    """A value that changes with the `.env` files of a project in use; empty if it has none."""
    look_again()
    checkouts = [_checkouts[root, project.is_marked] for root in (project.root, project.main_root)]
    return [(path, stamp(path)) for checkout in checkouts for path in checkout.files]


def _held_by_environment() -> Held:
    variables = tuple(os.environ.items())
    if variables not in _environment:
        _environment.clear()
        _environment[variables] = Held([(*each, "the environment") for each in variables], [], "")
    return _environment[variables]
