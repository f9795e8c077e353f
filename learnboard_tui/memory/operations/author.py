"""Who is at the keyboard."""

from __future__ import annotations

import getpass

from learnboard_tui.basics.git import ask_git
from learnboard_tui.basics.text import one_line
from learnboard_tui.project import Project


def author_name(project: Project) -> str:
    return one_line(project.settings.author or _git_config(project, "user.name") or _login(), 100)


def identity(project: Project) -> str:
    """Whose `user` scope it is in a shared database. It should not change from project to project."""
    email = _git_config(project, "--global", "user.email") or _git_config(project, "user.email")
    return one_line(project.settings.author or email.lower() or _login(), 200)


def _git_config(project: Project, *arguments: str) -> str:
    return (ask_git(project.root, "config", *arguments, timeout=10) or b"").decode(errors="replace").strip()


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"
