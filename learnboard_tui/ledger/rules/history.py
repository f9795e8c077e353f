"""What the rules ask of the past and of the working tree."""

from __future__ import annotations

import os

from learnboard_tui.ledger.edits import NotSourceError, read_source
from learnboard_tui.ledger.fingerprints.places import Code, Place
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.ledger.storage.index import stored_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

    from learnboard_tui.ledger.storage.events import LogEvent
    from learnboard_tui.project import Project

    Change = dict[str, Any]

# Code that has stayed in place this long is where a new session starts from, whatever its verdict.
_SETTLED_SECONDS = 12 * 3600


def covers(wider: str, narrower: str) -> bool:
    if wider == narrower:
        return True
    from learnboard_tui.ledger.runs import covers as scope

    return scope.covers(wider, narrower)


class WorkingTree:
    """The project's files, each read and parsed once; `texts` stand in for what is on disk."""

    def __init__(self, project: Project, texts: dict[str, str | None] | None = None) -> None:
        self._project = project
        self._texts = texts or {}
        self._codes: dict[str, Code | None] = {}

    def code(self, file: str) -> Code | None:
        """None for a file that cannot be followed."""
        if file not in self._codes:
            self._codes[file] = self._load(file)
        return self._codes[file]

    def place(self, file: str, name: str) -> Place | None:
        """None if its state cannot be known."""
        code = self.code(file)
        return code.place(name) if code and code.knows(name) else None

    def holds(self, changes: list[Change], form: str = "core") -> bool:
        """Whether each of these places is as recorded, by the hash that `form` names."""
        return all(
            (place := self.place(change["file"], change["place"])) and getattr(place, form) == change[form]
            for change in changes
        )

    def _load(self, file: str) -> Code | None:
        if file in self._texts:
            return Code(file, self._texts[file])
        # An imported or committed ledger may name any path.
        if tracked_files.relative(self._project, file) != file:
            return None
        try:
            return Code(file, read_source(os.path.join(self._project.root, file)))
        except (NotSourceError, OSError):
            return None


class History:
    def __init__(self, db: Connection) -> None:
        self.db = db

    def attempts(self, where: str, *values: object, limit: int = 20) -> list[LogEvent]:
        """Newest first. `where` may speak of the attempt `a`."""
        query = f"SELECT body FROM attempts a JOIN bodies USING (seq) WHERE {where} ORDER BY a.seq DESC"
        return [stored_event(body) for (body,) in self.db.execute(f"{query} LIMIT {limit}", values)]

    def failed_with(self, file: str, place: str, form: str, value: str) -> list[LogEvent]:
        """The live attempts that left this place with this hash."""
        inner = (
            f"SELECT seq FROM changes INDEXED BY changes_by_{form}"
            f" WHERE live AND file = ? AND place = ? AND {form} = ? ORDER BY seq DESC LIMIT 50"
        )
        return self.attempts(f"a.seq IN ({inner})", file, place, value, limit=50)

    def latest_at(self, file: str, place: str, limit: int = 20, condition: str = "1") -> list[LogEvent]:
        inner = f"SELECT seq FROM changes WHERE file = ? AND place = ? ORDER BY seq DESC LIMIT {limit}"
        return self.attempts(f"a.seq IN ({inner}) AND {condition}", file, place, limit=limit)

    def failed_places(self, file: str) -> list[str]:
        query = "SELECT DISTINCT place FROM changes WHERE live AND file = ?"
        return [name for (name,) in self.db.execute(query, (file,))]

    def has_failures(self, file: str, place: str) -> bool:
        query = "SELECT 1 FROM changes WHERE live AND file = ? AND place = ? LIMIT 1"
        return self.db.execute(query, (file, place)).fetchone() is not None

    def failures_of(self, key: str) -> int:
        return int(
            self.db.execute("SELECT count(*) FROM attempts WHERE key = ? AND live", (key,)).fetchone()[0]
        )

    def is_safe(self, file: str, place: str, core: str, check: str = "") -> bool:
        """Whether this is code from before the attempts, or code that passed `check` or a wider one."""
        query = "SELECT check_key FROM safe WHERE file = ? AND place = ? AND core = ? LIMIT 50"
        passed = [each for (each,) in self.db.execute(query, (file, place, core))]
        return "" in passed or (bool(check) and any(covers(each, check) for each in passed))

    def is_origin(self, file: str, place: str, core: str, session: str, now: float) -> bool:
        """Whether code that a session finds in a place is its starting point, and no failed fix."""
        query = "SELECT 1 FROM changes WHERE live AND file = ? AND place = ? AND core = ? LIMIT 1"
        if not self.db.execute(query, (file, place, core)).fetchone():
            return True
        recent = self.latest_at(file, place)
        own = [attempt for attempt in recent if attempt["session"] == session]
        return not any(
            attempt["verdict"] == "fail"
            and change_at(attempt, file, place)["core"] == core
            and (attempt["session"] == session or now - attempt["ts"] < _SETTLED_SECONDS)
            for attempt in recent[:1] + own[:1]
        )


def fixes_of(attempt: LogEvent) -> list[Change]:
    return [change for change in attempt["changes"] if change["fix"]]


def change_at(attempt: LogEvent, file: str, place: str) -> Change:
    return next(change for change in fixes_of(attempt) if (change["file"], change["place"]) == (file, place))


Tree = WorkingTree  # Its name in 0.1.
