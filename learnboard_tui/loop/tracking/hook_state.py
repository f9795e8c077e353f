"""What the hook keeps about one agent session. It is in the user's cache, as losing it is harmless."""

from __future__ import annotations

import marshal
import os
import time

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KEPT_SECONDS = 30 * 86400


class HookState:
    """What the hook keeps of one session between its calls."""

    def __init__(self, project: Project, session_id: str, *, agent: str = "") -> None:
        self.id = session_id[:200]
        self.shown: set[str] = set()
        """Keys of the lessons and facts that are in the agent's context."""
        self.prompts = 0
        """Since the last briefing."""
        self.lessons_at_start: int | None = None
        self.needs_reminder = True
        """Until it remembers something, or has been reminded."""
        self._path = os.path.join(cache_folder(project), "sessions", digest(self.id, *filter(None, [agent])))
        vars(self).update(load_record(self._path))

    def save(self) -> bool:
        """Returns whether it could."""
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return save_record(self._path, fields)


def cache_folder(project: Project) -> str:
    return os.path.join(project.cache_dir, "loop", digest(project.root))


def wordings_file(project: Project) -> str:
    """Each lesson's other wordings, as the last review or `add_lesson` found them."""
    return os.path.join(cache_folder(project), "wordings")


def latest_session(project: Project, since: float) -> str:
    """The id of the session that was saved last, if that was after `since`."""
    saved, path = max(_saved(project), default=(0.0, ""))
    return str(load_record(path).get("id", "")) if path and saved > since else ""


def forget_old_sessions(project: Project) -> None:
    for saved, path in _saved(project):
        if saved < time.time() - _KEPT_SECONDS:
            import contextlib

            with contextlib.suppress(OSError):
                os.unlink(path)


def _saved(project: Project) -> list[tuple[float, str]]:
    try:
        with os.scandir(os.path.join(cache_folder(project), "sessions")) as listing:
            return [(each.stat().st_mtime, each.path) for each in listing if not each.name.startswith(".")]
    except OSError:
        return []


def save_record(path: str, record: dict[str, Any]) -> bool:
    """Returns whether it could."""
    try:
        write_atomic(path, marshal.dumps(record), private=True, durable=False)
    except OSError:
        return False
    return True


def load_record(path: str) -> dict[str, Any]:
    """Empty if the file is missing or damaged."""
    try:
        with open(path, "rb") as file:
            return dict(marshal.loads(file.read()))
    except (OSError, EOFError, ValueError, TypeError):
        return {}
