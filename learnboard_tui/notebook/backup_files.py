"""Where a notebook's backups lie."""

from __future__ import annotations

import contextlib
import os
import re
import zlib

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.model import Backup
from learnboard_tui.project import Project

_NAME = re.compile(r"(\d{1,9})\.md")


def backup_folder(project: Project, path: str) -> str:
    """The folder of a notebook's backups, named by its path in the project so that the project can move."""
    inside = path.removeprefix(project.root)
    name = f"{os.path.basename(path)[:40]}-{zlib.crc32(os.fsencode(inside)):08x}"
    folder = os.path.join(project.private_dir, "backups", name)
    if os.path.realpath(folder) != folder:
        raise LearnboardError(
            f"{folder} is behind a link, which could lead out of the project; remove the link."
        )
    return folder


def backups_in(folder: str) -> list[Backup]:
    backups = []
    with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as listing:
        for each in listing:
            if (found := _NAME.fullmatch(each.name)) and each.is_file(follow_symlinks=False):
                with contextlib.suppress(FileNotFoundError):
                    backups.append(Backup(found[1], each.path, each.stat().st_mtime, each.stat().st_size))
    return sorted(backups, key=lambda backup: -int(backup.id))
