"""Where Claude Code keeps its auto memory. The hook asks at each session's start, so this stays light."""

from __future__ import annotations

import os

from learnboard_tui.basics.codec import decode
from learnboard_tui.project import Project

MEMORY_INDEX = "MEMORY.md"
_MAX_SETTINGS_BYTES = 1 << 20


def claude_memory_folder(project: Project) -> str:
    """The folder of a project's memories. All worktrees of a repository share it."""
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(os.path.expanduser("~"), ".claude")
    slug = "".join(char if char.isascii() and char.isalnum() else "-" for char in project.main_root)
    return _moved_to(os.path.join(home, "settings.json")) or os.path.join(home, "projects", slug, "memory")


def _moved_to(settings: str) -> str:
    try:
        with open(settings, "rb") as file:
            data = file.read(_MAX_SETTINGS_BYTES)
        named = decode(data)["autoMemoryDirectory"] if b"autoMemoryDirectory" in data else ""
    except (OSError, ValueError, LookupError, TypeError):
        return ""
    folder = os.path.expanduser(str(named))
    return os.path.normpath(folder) if os.path.isabs(folder) else ""
