"""Which projects opted out. Notes in the user's data keep that true once a folder is moved or gone."""

from __future__ import annotations

import os

from learnboard_tui.codec import digest
from learnboard_tui.files import erase, is_inside, write_atomic
from learnboard_tui.folders import upward
from learnboard_tui.trust.state import read_small

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project

_FOLDER = "opted-out-1"


def skipped_as(project: Project) -> str:
    """The entry of `skip` that holds the project, or held it before that folder was moved."""
    for folder in project.settings.skip:
        path = skipped_path(folder)
        if is_inside(project.root, path) or is_inside(project.main_root, path):
            return folder
        if not os.path.isdir(path) and read_small(_birth_note(project)) == os.fsencode(folder):
            return folder
    return ""


def skipped_path(folder: str) -> str:
    """A relative one is taken to lie in the home folder."""
    written = os.path.expandvars(os.path.expanduser(folder.replace("\0", "")))
    return os.path.join(os.path.expanduser("~"), written or _FOLDER)


def refuses_history(project: Project) -> bool:
    """Whether a setting clearly says so. A doubt hides sessions, but must erase nothing."""
    settings = project.settings
    if any(not getattr(settings, name) and name not in settings.doubts for name in ("history", "enabled")):
        return True
    return "skip" not in settings.doubts and bool(skipped_as(project))


def note(project: Project, data_dir: str, also: str = "") -> bool:
    """Remember the folders of a project that opted out, and `also` that one. True if any is new."""
    is_whole = project.root == project.main_root or refuses_history(type(project)(project.main_root))
    folders = project.worktrees(deleted=True) if is_whole else []
    root = project.main_root if is_whole else project.root  # Else only this worktree's branch says so.
    notes = {_folder_note(data_dir, folder): root for folder in (root, also, *folders) if folder}
    if (folder := skipped_as(project)) and (path := _birth_note(project)):
        notes[path] = folder
    new = {path: text for path, text in notes.items() if read_small(path) != os.fsencode(text)}
    for path, text in new.items():
        write_atomic(path, os.fsencode(text), private=True)
    return bool(new)


def drop_notes(project: Project) -> None:
    """For a project that is on again."""
    folder = os.path.join(project.data_dir, _FOLDER)
    birth_note = _birth_note(project)
    for path in _notes(folder):
        if path == birth_note or read_small(path) == os.fsencode(project.root):
            erase(path)


def noted_root(data_dir: str, folder: str) -> str | None:
    """The project that `folder` was part of when that was off; None if there is no such note."""
    for path in (_folder_note(data_dir, each) for each in upward(folder)):
        if os.path.exists(path):
            return os.fsdecode(read_small(path)).replace("\0", "")
    return None


def has_notes(data_dir: str) -> bool:
    return bool(_notes(os.path.join(data_dir, _FOLDER)))


def _notes(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []


def _folder_note(data_dir: str, folder: str) -> str:
    return os.path.join(data_dir, _FOLDER, digest(os.path.normcase(folder)))


def _birth_note(project: Project) -> str:
    from learnboard_tui.registry import birth_of

    birth = birth_of(project.main_root)
    return os.path.join(project.data_dir, _FOLDER, f"born-{birth}") if birth else ""
