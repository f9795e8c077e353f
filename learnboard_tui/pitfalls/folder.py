"""Where a repository's pitfalls are kept, and the two small files there that the hook reads first."""

from __future__ import annotations

import os

from learnboard_tui.basics import codec, redaction
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TRAIL_DAYS = 7


class Folder:
    """It is among the user's own data, so that worktrees share it and no clone can plant it."""

    def __init__(self, project: Project, name: str = "") -> None:
        """With a `name`, it is that of another project."""
        self.name = name or codec.digest(os.path.normcase(project.main_root))
        self.path = os.path.join(project.data_dir, "pitfalls", self.name)
        self.database = os.path.join(self.path, "pitfalls.db")
        self._watch_file = os.path.join(self.path, "watch-1.tsv")
        # Trails are not masked again for a better detector, but begun anew.
        self._trails = f"trails-{redaction.GENERATION}"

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
            _write(self._watch_file, data)

    def trail(self, session: str) -> dict[str, Any]:
        """What the learner remembers of a running session. It may be lost at any time."""
        try:
            trail = codec.decode(_read(self._trail_file(session)))
        except ValueError:
            return {}
        return trail if isinstance(trail, dict) else {}

    def keep_trail(self, session: str, trail: dict[str, Any]) -> None:
        _write(self._trail_file(session), codec.encode(trail))

    def drop_trail(self, session: str) -> None:
        if os.path.exists(path := self._trail_file(session)):
            os.unlink(path)

    def outdated_trails(self) -> list[str]:
        """The folders that were written with an older detector."""
        names = [name for name in os.listdir(self.path) if name.startswith("trails-")]
        return [os.path.join(self.path, name) for name in names if name != self._trails]

    def drop_old_trails(self, now: float) -> None:
        try:
            for entry in list(os.scandir(os.path.dirname(self._trail_file("")))):
                if entry.stat().st_mtime < now - _TRAIL_DAYS * 86400:
                    os.unlink(entry.path)
        except OSError:
            return  # There are none yet, or another hook is at it.

    def _trail_file(self, session: str) -> str:
        return os.path.join(self.path, self._trails, codec.digest(session))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def _write(path: str, data: bytes) -> None:
    from learnboard_tui.basics.files import write_atomic

    write_atomic(path, data, private=True, durable=False)
