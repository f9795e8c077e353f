"""What the hook keeps about one agent session. It is in the user's cache, as losing it is harmless."""

from __future__ import annotations

import marshal
import os
import time

from learnboard_tui.basics import cache, redaction
from learnboard_tui.basics.codec import checksum
from learnboard_tui.basics.files import PRIVATE_FLAGS, FileLock, discard
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KEPT_SECONDS = 30 * 86400
_WAIT_SECONDS = 3.0


class HookState:
    """What the hook keeps of one session between its calls, in all of a repository's worktrees.

    Read, change and save it inside `with`, which makes the session's other calls wait. An `agent` has a
    record of its own, for what is in its own context.
    """

    def __init__(self, project: Project, session_id: str, *, agent: str = "") -> None:
        self.id = session_id[:200]
        self.heard: dict[str, float] = {}
        """By worktree: when it last started, was prompted, stopped or used learnboard there."""
        self.shown: set[str] = set()
        """Keys of the lessons, facts and rules that are in the agent's context."""
        self.briefed: list[str] = []
        """Keys of the lines of its latest briefing. A line of an earlier one that comes back is news."""
        self.prompts = 0
        """Since the last briefing."""
        self.lessons_at_start: int | None = None
        self.needs_reminder = True
        """Until it remembers something, or has been reminded."""
        self.held: dict[str, dict[str, str]] = {}
        """Notes that wait for the end of their call: by call, then by handler."""
        self.ran: list[set[str]] = []
        """Hashes of the programs of its latest commands, to tie a correction to what it did."""
        self.trail: dict[str, Any] = {}
        """The pitfalls' `Learner.trail`."""
        self.edited: set[str] = set()
        """The files that it edited, if a rule needs to know. So are the next two, for the present turn."""
        self.turn_edits: set[str] = set()
        self.turn_began = 0.0
        self.before_stash: dict[str, str] = {}
        """Digests of the files that the turn had not edited when it stashed, since a pop writes them anew."""
        self.holds: dict[str, str] = {}
        """By a reminder's key, the id of the call that was held for it."""
        self.was_sent_back = False
        """Whether a rule stopped it from finishing, the last time that it tried."""
        self.rules_before_git: list[bytes] = []
        """The packed rules that held before a git command that is under way."""
        name = f"{checksum(self.id)}-{checksum(agent)}-{project.shared_key}"
        self._path = os.path.join(state_folder(project), name)
        self._lock: FileLock | None = None

    def __enter__(self) -> HookState:
        try:
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            self._lock = FileLock(f"{self._path}.lock", _WAIT_SECONDS).__enter__()
        except (OSError, LearnboardError):
            self._lock = None  # The call goes on, and cannot save.
        vars(self).update(_fields_in(self._path))
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock:
            self._lock.__exit__()
            self._lock = None

    def save(self) -> bool:
        """Write it, and return whether that could be done."""
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        if self._lock is None:
            return False
        try:
            # In place, under the lock: this follows every command, and a rename makes some systems flush.
            with open(os.open(self._path, os.O_WRONLY | os.O_CREAT | PRIVATE_FLAGS, 0o600), "wb") as file:
                file.write(marshal.dumps(fields))
                file.truncate()
        except OSError:
            return False
        return True


def state_folder(project: Project) -> str:
    """The records' folder. Its name changes with the detector of secrets, so they begin anew with it."""
    return os.path.join(project.cache_dir, "hook-state", f"1-{redaction.GENERATION}")


def latest_session(project: Project, since: float) -> str:
    """The id of the session that was last heard in this worktree, if that was after `since`."""
    own = project.shared_key
    records = [_fields_in(path) for saved, path in _saved(project) if saved > since and path.endswith(own)]
    heard = [(each.get("heard", {}).get(project.root, 0.0), str(each.get("id", ""))) for each in records]
    when, session = max(heard, default=(0.0, ""))
    return session if when > since else ""


def forget_old_sessions(project: Project) -> None:
    if not cache.is_first_today(os.path.join(project.cache_dir, "swept", "hook-state")):
        return
    for saved, path in _saved(project):
        if saved < time.time() - _KEPT_SECONDS:
            discard(path)


def forget_state(project: Project, session_id: str) -> None:
    """Delete a session's records, in every project."""
    for _, path in _saved(project):
        if os.path.basename(path).startswith(checksum(session_id[:200])):
            discard(path)


def _saved(project: Project) -> list[tuple[float, str]]:
    try:
        with os.scandir(state_folder(project)) as listing:
            return [(each.stat().st_mtime, each.path) for each in listing if not each.name.startswith(".")]
    except OSError:
        return []


def _fields_in(path: str) -> dict[str, Any]:
    """A record's fields; empty if the file is missing or damaged."""
    try:
        with open(path, "rb") as file:
            return dict(marshal.loads(file.read()))
    except (OSError, EOFError, ValueError, TypeError):
        return {}
