"""Copies of the notebook from before each edit, in the project's private folder."""

from __future__ import annotations

import contextlib
import os
import re
import time
import zlib

from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.files import write_atomic
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.model import Backup
from learnboard_tui.project import Project, make_private_dir

_NAME = re.compile(r"(\d{1,9})\.md")


def list_backups(notebook: NotebookFile) -> list[Backup]:
    """The newest first. Ids count up, and so name the same backup for as long as it is kept."""
    return _listed(_folder(notebook.keeper, notebook.path))


def find_backup(notebook: NotebookFile, wanted: str | None) -> Backup:
    """The backup with that id, or the newest."""
    backups = list_backups(notebook)
    if not backups:
        raise NotFoundError("There are no backups of this notebook; one is taken before each edit.")
    found = next((backup for backup in backups if wanted in (None, backup.id)), None)
    if found is None:
        raise NotFoundError(f"No backup has the id {wanted!r}; `learnboard backup list` shows the ids.")
    return found


def take_backup(project: Project, path: str, data: bytes) -> None:
    """Call it under the notebook's lock."""
    folder = _folder(project, path)
    make_private_dir(project.private_dir)
    backups = _listed(folder)
    if backups and backups[0].size == len(data):
        with open(backups[0].path, "rb") as file:
            if file.read() == data:
                return
    number = int(backups[0].id) + 1 if backups else 1
    write_atomic(os.path.join(folder, f"{number}.md"), data, private=True, durable=False)
    for backup in _expendable(backups, project.settings.backups - 1):
        with contextlib.suppress(OSError):
            os.unlink(backup.path)


def _expendable(backups: list[Backup], room: int) -> list[Backup]:
    """All but `room` of them. A quarter is for each day's first, safe from a burst of edits."""
    firsts = {time.localtime(backup.time)[:3]: backup for backup in backups}
    daily = list(firsts.values())[: room // 4]
    return [backup for backup in backups if backup not in daily][room - len(daily) :]


def _folder(project: Project, path: str) -> str:
    """One for each notebook, named by its path in the project so that the project can move."""
    inside = path.removeprefix(project.root)
    name = f"{os.path.basename(path)[:40]}-{zlib.crc32(os.fsencode(inside)):08x}"
    folder = os.path.join(project.private_dir, "backups", name)
    if os.path.realpath(folder) != folder:
        raise LearnboardError(
            f"{folder} is behind a link, which could lead out of the project; remove the link."
        )
    return folder


def _listed(folder: str) -> list[Backup]:
    backups = []
    with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as listing:
        for each in listing:
            if (found := _NAME.fullmatch(each.name)) and each.is_file(follow_symlinks=False):
                with contextlib.suppress(FileNotFoundError):
                    backups.append(Backup(found[1], each.path, each.stat().st_mtime, each.stat().st_size))
    return sorted(backups, key=lambda backup: -int(backup.id))
