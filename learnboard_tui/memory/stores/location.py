"""Where the facts are on this machine. The hook asks without opening them, so this imports no SQLite."""

from __future__ import annotations

import os
import zlib

from learnboard_tui.project import Project


def facts_file(project: Project) -> str:
    """The local file of facts: the store itself, or with PostgreSQL the mirror of it."""
    settings = project.settings
    if not settings.database_url:
        return os.path.join(project.data_dir, "facts.db")
    key = zlib.crc32(f"{settings.database_url}\n{settings.author}".encode(errors="replace"))
    return os.path.join(project.cache_dir, f"facts-mirror-{key:08x}.db")
