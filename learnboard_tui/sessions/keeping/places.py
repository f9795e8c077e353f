"""Where a session ran, noted so that it follows its project through a move or the removal of a worktree."""

from __future__ import annotations

import os
import re
import sqlite3
from functools import cache, cached_property
from typing import NamedTuple

from learnboard_tui.basics import registry
from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.folders import birth_of
from learnboard_tui.basics.git_config import read_config
from learnboard_tui.project import Project
from learnboard_tui.sessions.records import Session
from learnboard_tui.sessions.scope import UNPLACED, Consent


class Place(NamedTuple):
    """Where a session ran. It is all empty while its transcript names no folder."""

    tree: str = ""
    root: str = ""
    birth: str = ""
    remote: str = ""


class Places:
    """Finds the project around each folder once."""

    def __init__(self) -> None:
        self.of = cache(self._find)

    def _find(self, cwd: str, address: str) -> Place:
        """`address` is the repository's, if the transcript has it."""
        if not os.path.isabs(cwd) or "\0" in cwd:
            return Place()
        project = Project.find(cwd)
        if project.is_marked or os.path.isdir(cwd):
            return Place(project.root, project.main_root, birth_of(project.main_root), _remote_of(project))
        for known in self._moved:
            if is_inside(cwd, known.root):
                return Place(known.root, known.moved_to, birth_of(known.moved_to))
        return Place(cwd, UNPLACED, "", _without_login(address))

    @cached_property
    def _moved(self) -> list[registry.KnownProject]:
        return [each for each in registry.known_projects() if each.moved_to]

    def take_in_strays(self, database: sqlite3.Connection, consent: Consent) -> None:
        """Give the project the sessions whose own is gone, if that was this one or a clone of it."""
        project = consent.project
        query = "SELECT DISTINCT cwd, root, birth, remote FROM transcripts WHERE root NOT IN ('', ?)"
        for cwd, root, birth, remote in database.execute(query, (project.main_root,)).fetchall():
            if not (birth or remote) or os.path.isdir(root) or os.path.isdir(cwd):
                continue
            has_moved = birth and birth == birth_of(project.main_root)
            is_same = has_moved or (remote and remote == _remote_of(project))
            if is_same and not consent.may_be_opted_out(cwd, root):
                database.execute(
                    "UPDATE transcripts SET root = ? WHERE (cwd, root, birth, remote) = (?, ?, ?, ?)",
                    (project.main_root, cwd, root, birth, remote),
                )


def _remote_of(project: Project) -> str:
    """Its repository's address. A project in a subfolder has none, since it shares that with others."""
    git_dir = project.git_common_dir
    if not (git_dir and os.path.exists(os.path.join(project.root, ".git"))):
        return ""
    return _without_login(dict(read_config(git_dir) or ()).get("remote.origin.url", ""))


def original_checkout(session: Session) -> str:
    """The folder that its steps' paths are under, wherever the project is today.

    A worktree that was gone when it was first seen is taken to have begun where the session did.
    """
    is_lost = "worktrees" in session.cwd.removeprefix(session.tree) and not os.path.isdir(session.cwd)
    return session.cwd if is_lost else session.tree


def _without_login(address: str) -> str:
    """An address in a form that is the same over ssh and https."""
    return re.sub(r"^(?:\w+://)?(?:[^/]*@)?|(?:\.git)?/*$", "", address).replace(":", "/").lower()
