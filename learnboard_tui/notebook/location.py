"""Where the main notebook is, and what a notebook is called. The hook imports this, so it stays light."""

from __future__ import annotations

import os

from learnboard_tui.config import CLAUDE_MEMORY
from learnboard_tui.notebook.borrowing import in_main_checkout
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
    """A notebook is called by its path, so that no change of the settings renames it."""
    from learnboard_tui.notebook.model import MAIN, USER

    for folder, short in ((project.root, ""), (project.main_root, ""), (os.path.expanduser("~"), "~/")):
        if path.startswith(top := os.path.join(folder, "")):
            path = short + path[len(top) :]
            break
    name = without_ending(path.replace(os.sep, "/"))
    return f"./{name}" if name in (MAIN, USER, CLAUDE_MEMORY) else name


def without_ending(name: str) -> str:
    """The name without `.md`. Other endings stay, so that two files never share a name."""
    return name.removesuffix(".md")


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
