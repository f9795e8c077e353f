"""Where a session ran, noted so that it follows its project through a move or the removal of a worktree."""

from __future__ import annotations

import os
import re
import sqlite3
from functools import cached_property
from typing import NamedTuple

from learnboard_tui.basics import git_config, registry
from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.folders import birth_of
from learnboard_tui.project import Project
from learnboard_tui.sessions.database import writing
from learnboard_tui.sessions.scope import UNPLACED, Consent


class Place(NamedTuple):
    """All empty while a transcript names no folder."""

    tree: str = ""
    root: str = ""
    birth: str = ""
    remote: str = ""


class Places:
    """Finds the project around each folder once."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], Place] = {}

    def of(self, cwd: str, address: str) -> Place:
        """`address` is the repository's, if the transcript has it."""
        if (cwd, address) not in self._found:
            self._found[cwd, address] = self._find(cwd, address)
        return self._found[cwd, address]

    def _find(self, cwd: str, address: str) -> Place:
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


def take_in_strays(database: sqlite3.Connection, consent: Consent) -> None:
    """Give the project those sessions whose own is gone, if that was this one or a clone of its repository."""
    project = consent.project
    marks = birth_of(project.main_root) or None, _remote_of(project) or None
    same = "root != ? AND (birth = ? OR remote = ?)"
    query = f"SELECT DISTINCT cwd, root FROM transcripts INDEXED BY transcripts_by_place WHERE {same}"
    for cwd, root in database.execute(query, (project.main_root, *marks)).fetchall():
        if not (os.path.isdir(root) or os.path.isdir(cwd) or consent.may_be_opted_out(cwd, root)):
            with writing(database):
                database.execute(
                    f"UPDATE transcripts SET root = ? WHERE cwd = ? AND {same}",
                    (project.main_root, cwd, project.main_root, *marks),
                )


def _remote_of(project: Project) -> str:
    """A project in a repository's subfolder has none, since it shares that with others."""
    if not (project.git_common_dir and os.path.exists(os.path.join(project.root, ".git"))):
        return ""
    settings = dict(git_config.settings(os.path.join(project.git_common_dir, "config")))
    return _without_login(settings.get("remote.origin.url", ""))


def _without_login(address: str) -> str:
    """The same over ssh and https."""
    return re.sub(r"^(?:\w+://)?(?:[^/]*@)?|(?:\.git)?/*$", "", address).replace(":", "/").lower()
