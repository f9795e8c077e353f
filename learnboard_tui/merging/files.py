"""Which of a project's files are merged by entry."""

from __future__ import annotations

import os

from learnboard_tui.notebook.claude_memory import MEMORY_INDEX
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.places import Place, Places
from learnboard_tui.project import STATE_FOLDER, Project

RULES_FILE = f"{STATE_FOLDER}/rules.toml"


def notebook_files(project: Project) -> list[str]:
    """The notebooks' paths, the main one first. Of a folder of documents, only its index."""
    others = _others(project)
    indexes = (os.path.join(place.path, MEMORY_INDEX) for place in others if place.documents is not None)
    return [
        NotebookFile(project).path,
        *(place.path for place in others if place.documents is None),
        *filter(os.path.isfile, indexes),
    ]


def document_files(project: Project) -> list[str]:
    """The paths of the documents, which are one lesson each."""
    return [
        os.path.join(place.path, *name.split("/"))
        for place in _others(project)
        for name in place.documents or ()
    ]


def document_folders(project: Project) -> list[str]:
    return sorted(set(map(os.path.dirname, document_files(project))))


def is_document(project: Project, path: str) -> bool:
    """Whether it lies in a folder of documents. A read-me there counts too: its lists are no entries."""
    return os.path.dirname(path) in document_folders(project) and path not in notebook_files(project)


def _others(project: Project) -> list[Place]:
    places = Places(project, NotebookFile(project).path).found.values()
    return [place for place in places if not place.is_users]


def is_rules_file(path: str) -> bool:
    return path.replace(os.sep, "/").endswith(f"/{RULES_FILE}")
