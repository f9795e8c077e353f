"""What stands in for the project around a notebook that is the user's, whichever project reaches it."""

from __future__ import annotations

import os

from learnboard_tui.basics.codec import digest
from learnboard_tui.project import Project


class UserSpace(Project):
    """Its lock and backups are with the user's data, and no project's settings bear on how it is read."""

    def __init__(self, project: Project, folder: str, *, file: str | None = None) -> None:
        super().__init__(folder, file=file)
        self.data_dir, self.cache_dir = project.data_dir, project.cache_dir

    @property
    def config_files(self) -> list[str]:
        return []

    @property
    def private_dir(self) -> str:
        return os.path.join(os.path.realpath(self.data_dir), "notebooks-1", digest(self.root))
