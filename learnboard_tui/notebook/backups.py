"""Copies of the notebook from before each edit, in the project's private folder."""

from __future__ import annotations

import contextlib
import os
import time

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.errors import NotFoundError
from learnboard_tui.notebook.backup_files import backup_folder, backups_in
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.markdown.encoding import read_bytes
from learnboard_tui.notebook.model import Backup
from learnboard_tui.notebook.upgrade import settle_before_backup
from learnboard_tui.project import Project, keep, make_private_dir


def list_backups(notebook: NotebookFile) -> list[Backup]:
    """The newest first. Ids count up, and so name the same backup for as long as it is kept."""
    return backups_in(backup_folder(notebook.keeper, notebook.path))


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
    """Keep a copy of `data`, unless the newest is the same. Call it under the notebook's lock."""
    folder = backup_folder(project, path)
    make_private_dir(project.private_dir)
    settle_before_backup(folder, data)
    backups = backups_in(folder)
    if backups and backups[0].size == len(data) and read_bytes(backups[0].path) == data:
        return
    number = int(backups[0].id) + 1 if backups else 1
    write_atomic(os.path.join(folder, f"{number}.md"), data, private=True, durable=False)
    for backup in _expendable(backups, project.settings.backups - 1):
        with contextlib.suppress(OSError):
            os.unlink(backup.path)
    keep(folder)


def _expendable(backups: list[Backup], room: int) -> list[Backup]:
    """The backups to delete so that `room` are left. A quarter of those are each day's first."""
    firsts = {time.localtime(backup.time)[:3]: backup for backup in backups}
    daily = list(firsts.values())[: room // 4]
    return [backup for backup in backups if backup not in daily][room - len(daily) :]
