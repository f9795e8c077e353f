"""Which of a project's files are merged by entry."""

from __future__ import annotations

import os

from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.places import Places
from learnboard_tui.project import STATE_FOLDER, Project

RULES_FILE = f"{STATE_FOLDER}/rules.toml"


def notebook_files(project: Project) -> list[str]:
    """The main one first. In a folder of documents each lesson has its own file, so git needs no help."""
    main = NotebookFile(project).path
    others = Places(project, main).found.values()
    return [main, *(place.path for place in others if place.documents is None and not place.is_users)]


def is_rules_file(path: str) -> bool:
    return path.replace(os.sep, "/").endswith(f"/{RULES_FILE}")
