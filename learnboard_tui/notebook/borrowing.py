"""A worktree that lacks a notebook uses the main checkout's, where it may not be committed yet."""

from __future__ import annotations

import os

from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project


def in_main_checkout(project: Project, path: str) -> str:
    """Where a path of this worktree lies in the main one. Any other path stays as it is."""
    top = os.path.join(project.root, "")
    return os.path.join(project.main_root, path[len(top) :]) if path.startswith(top) else path


def keeper_of(project: Project, path: str) -> Project:
    """The checkout that holds the file, and so its lock and its backups."""
    roots = project.root, project.main_root
    is_here, is_there = (f"{path}{os.sep}".startswith(os.path.join(root, "")) for root in roots)
    is_named = path == project.settings.file
    return Project(project.main_root) if is_there and not is_here and not is_named else project


def is_of_another_branch(project: Project, path: str) -> bool:
    """Whether it is borrowed and git tracks it, so that an edit would show as a change in that checkout."""
    keeper = keeper_of(project, path)
    if keeper is project:
        return False
    from learnboard_tui.basics.git import ask_git

    return bool(ask_git(keeper.root, "--literal-pathspecs", "ls-files", "--", path, timeout=5))


def require_of_this_branch(project: Project, path: str) -> None:
    if is_of_another_branch(project, path):
        raise LearnboardError(
            f"Not saved: {os.path.basename(path)} is on the main checkout's branch and not on this one;"
            " merge that branch, or edit it there."
        )
