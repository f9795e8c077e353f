"""Which of a project's files are merged by entry."""

from __future__ import annotations

import os

from learnboard_tui.notebook.claude_memory import MEMORY_INDEX
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.places import Places
from learnboard_tui.project import STATE_FOLDER, Project

RULES_FILE = f"{STATE_FOLDER}/rules.toml"


def notebook_files(project: Project) -> list[str]:
    """The main one first. Of a folder of documents, only its index, as each lesson has a file of its own."""
    main = NotebookFile(project).path
    others = [place for place in Places(project, main).found.values() if not place.is_users]
    indexes = (os.path.join(place.path, MEMORY_INDEX) for place in others if place.documents is not None)
    return [
        main,
        *(place.path for place in others if place.documents is None),
        *filter(os.path.isfile, indexes),
    ]


def is_rules_file(path: str) -> bool:
    return path.replace(os.sep, "/").endswith(f"/{RULES_FILE}")
