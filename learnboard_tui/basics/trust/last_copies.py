"""The last copy of each of the user's own files that git would not bring back if it is uncommitted."""

from __future__ import annotations

import os

from learnboard_tui.basics.files import erase, write_atomic
from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project, keep

_LARGEST = 64 << 20


def copy_of(project: Project, path: str) -> str:
    """The path of a file's copy. It is among the backups, so that it is kept and masked as they are."""
    return os.path.join(project.private_dir, "backups", "last", os.path.basename(path))


def save_copy(project: Project, path: str) -> None:
    """Make the copy agree with the file. For a file that is gone, call it only if we removed it."""
    copy = copy_of(project, path)
    if project.git_common_dir is None or not os.path.lexists(os.path.join(project.private_dir, ".gitignore")):
        return
    data = last_bytes(path, _LARGEST)
    if os.path.realpath(copy) != copy or data == last_bytes(copy, _LARGEST):
        return
    try:
        if data:
            write_atomic(copy, data, private=True, durable=False)
        elif not os.path.lexists(path):
            erase(copy)
        keep(copy)
    except (OSError, LearnboardError):
        return
