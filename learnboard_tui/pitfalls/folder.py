"""Where a repository's pitfalls are kept, and the small file there that the hook reads first."""

from __future__ import annotations

import os

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.project import Project


class Folder:
    """One repository's pitfalls, among the user's own data: worktrees share it, and no clone plants it."""

    def __init__(self, project: Project, name: str = "") -> None:
        """With a `name`, it is that of another project."""
        self.name = name or project.shared_key
        self.path = os.path.join(project.data_dir, "pitfalls", self.name)
        self.database = os.path.join(self.path, "pitfalls.db")
        self._watch_file = os.path.join(self.path, "watch-1.tsv")

    @classmethod
    def of_all_projects(cls, project: Project) -> list[Folder]:
        parent = os.path.dirname(cls(project).path)
        names = sorted(os.listdir(parent)) if os.path.isdir(parent) else []
        return [cls(project, name) for name in names if os.path.isdir(os.path.join(parent, name))]

    def watched(self, command: str) -> list[list[str]]:
        """The fields of each open mistake that this command may hold, after whether it is told."""
        lines = _read(self._watch_file).decode("utf-8", "replace").split("\n")
        rows = [line.split("\t")[1:] for line in lines if line[: line.find("\t")] in command]
        return [row for row in rows if len(row) == 5]

    def watch(self, rows: list[list[str]]) -> None:
        """Each row: text that a command must hold, "1" if it is told, and the mistake's fields."""
        data = "\n".join(["\t".join(row) for row in rows]).encode("utf-8", "replace")
        if data != _read(self._watch_file):
            write_atomic(self._watch_file, data, private=True, durable=False)


def place_of(project: Project, root: str) -> str:
    """Each worktree has code of its own, and so failures of its own. The main one's name is empty."""
    return "" if root == project.main_root else codec.digest(root)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
