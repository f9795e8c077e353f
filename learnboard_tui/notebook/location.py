"""Where the main notebook is, and what a notebook is called. The hook imports this, so it stays light.

A worktree that lacks a notebook borrows the main checkout's, where it may not be committed yet.
"""

from __future__ import annotations

import os

from learnboard_tui.config import CLAUDE_MEMORY
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project

NAMES = (
    "LEARNING.md",
    "LEARNINGS.md",
    "LESSONS.md",
    "tasks/lessons.md",
    ".learnings/LEARNINGS.md",
    ".claude/learnings.md",
    ".claude/napkin.md",
)


def main_candidates(project: Project) -> list[str]:
    """Every path at which it could appear, the preferred one first."""
    named = project.settings.file
    names = (os.path.expanduser(named),) if named else NAMES
    own = [os.path.normpath(os.path.join(project.root, name)) for name in names]
    return list(dict.fromkeys((*own, *(in_main_checkout(project, path) for path in own if path != named))))


def main_path(project: Project) -> str:
    """The first candidate that exists, in any letter case; else the one that an edit would create."""
    candidates = main_candidates(project)
    found = filter(os.path.lexists, candidates) if project.settings.file else map(_existing, candidates)
    return next(filter(None, found), candidates[0])


def name_of(project: Project, path: str) -> str:
    """What a notebook is called: by its path, so that no change of the settings renames it."""
    from learnboard_tui.notebook.model import MAIN, USER

    for folder, short in ((project.root, ""), (project.main_root, ""), (os.path.expanduser("~"), "~/")):
        if path.startswith(top := os.path.join(folder, "")):
            path = short + path[len(top) :]
            break
    name = path.replace(os.sep, "/").removesuffix(".md")
    return f"./{name}" if name in (MAIN, USER, CLAUDE_MEMORY) else name


def paths_named(project: Project, name: str) -> list[str]:
    """Those that `name_of` gives this name to."""
    return [os.path.join(project.root, os.path.expanduser(name) + ending) for ending in (".md", "")]


def _existing(path: str) -> str | None:
    if os.path.lexists(path):
        return path
    folder, name = os.path.split(path)
    try:
        found = [each for each in os.listdir(folder) if each.lower() == name.lower()]
    except OSError:
        return None
    return os.path.join(folder, min(found)) if found else None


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
