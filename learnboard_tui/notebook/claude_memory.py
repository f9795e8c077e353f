"""Where Claude Code keeps its auto memory. The hook asks at each session's start, so this stays light."""

from __future__ import annotations

import os

from learnboard_tui.basics.clients import client_home
from learnboard_tui.basics.codec import decode
from learnboard_tui.project import Project

MEMORY_INDEX = "MEMORY.md"
_MAX_SETTINGS_BYTES = 1 << 20


def claude_memory_folder(project: Project) -> str:
    """The folder of a project's memories. All worktrees of a repository share it."""
    home = client_home("claude")
    # Not the project's settings.json, with which a clone could have any folder read.
    own = (os.path.join(root, ".claude", "settings.local.json") for root in (project.root, project.main_root))
    for settings in dict.fromkeys((*own, os.path.join(home, "settings.json"))):
        if (folder := _moved_to(settings)) and not _is_committed(project, settings):
            return folder
    slug = "".join(char if char.isascii() and char.isalnum() else "-" for char in project.main_root)
    return os.path.join(home, "projects", slug, "memory")


def _is_committed(project: Project, settings: str) -> bool:
    if not settings.endswith(".local.json") or project.git_common_dir is None:
        return False
    from learnboard_tui.basics.git import ask_git

    root = os.path.dirname(os.path.dirname(settings))
    is_linked = os.path.islink(os.path.dirname(settings))
    return (
        is_linked or ask_git(root, "ls-files", "--", ":(icase).claude/settings.local.json", timeout=2) != b""
    )


def _moved_to(settings: str) -> str:
    if not os.path.isfile(settings):
        return ""
    try:
        with open(settings, "rb") as file:
            data = file.read(_MAX_SETTINGS_BYTES)
        named = decode(data)["autoMemoryDirectory"] if b"autoMemoryDirectory" in data else ""
    except (OSError, ValueError, LookupError, TypeError):
        return ""
    folder = os.path.expanduser(str(named))
    return os.path.normpath(folder) if os.path.isabs(folder) else ""
