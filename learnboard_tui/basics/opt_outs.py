"""Which projects opted out. Notes in the user's data keep that true once a folder is moved or gone."""

from __future__ import annotations

import os

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import erase, write_atomic
from learnboard_tui.basics.folders import upward
from learnboard_tui.basics.skipping import NOTES, birth_note, skipped_as
from learnboard_tui.basics.trust.state import read_small
from learnboard_tui.project import Project


def refuses_history(project: Project) -> bool:
    """Whether a setting clearly says so. A doubt hides sessions, but must erase nothing."""
    settings = project.settings
    if any(not getattr(settings, name) and name not in settings.doubts for name in ("history", "enabled")):
        return True
    return "skip" not in settings.doubts and bool(_entry_of(project))


def note(project: Project, data_dir: str, also: str = "") -> bool:
    """Remember the folders of a project that opted out, and `also` that one. True if any is new."""
    is_whole = project.root == project.main_root or refuses_history(Project(project.main_root))
    folders = project.worktrees(deleted=True) if is_whole else []
    root = project.main_root if is_whole else project.root  # Else only this worktree's branch says so.
    notes = {_folder_note(data_dir, folder): root for folder in (root, also, *folders) if folder}
    if (folder := _entry_of(project)) and (path := birth_note(data_dir, project.main_root)):
        notes[path] = folder
    new = {path: text for path, text in notes.items() if read_small(path) != os.fsencode(text)}
    for path, text in new.items():
        write_atomic(path, os.fsencode(text), private=True)
    return bool(new)


def drop_notes(project: Project) -> None:
    """Forget the opt-out of a project that is on again."""
    folder = os.path.join(project.data_dir, NOTES)
    born = birth_note(project.data_dir, project.main_root)
    for path in _notes(folder):
        if path == born or read_small(path) == os.fsencode(project.root):
            erase(path)


def noted_root(data_dir: str, folder: str) -> str | None:
    """The project that `folder` was part of when that was off; None if there is no such note."""
    for path in (_folder_note(data_dir, each) for each in upward(folder)):
        if os.path.exists(path):
            return os.fsdecode(read_small(path)).replace("\0", "")
    return None


def has_notes(data_dir: str) -> bool:
    return bool(_notes(os.path.join(data_dir, NOTES)))


def _notes(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []


def _folder_note(data_dir: str, folder: str) -> str:
    return os.path.join(data_dir, NOTES, digest(os.path.normcase(folder)))


def _entry_of(project: Project) -> str:
    return skipped_as(project.settings.skip, project.root, project.main_root, project.data_dir)
