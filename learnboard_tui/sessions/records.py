"""What the index says about sessions."""

from __future__ import annotations

import os
import shlex
import time
from typing import NamedTuple

from learnboard_tui.basics.clients import PROFILES

PASSED, FAILED, UNKNOWN = "passed", "failed", "unknown"

_QUIET_SECONDS = 120
_QUIET_SECONDS_IN_A_CALL = 900


class Session(NamedTuple):
    """One session, without the history that it copied from another. Its text is masked."""

    id: str
    """The client's."""
    client: str
    started: float
    ended: float
    """When it last did something."""
    cwd: str
    branch: str
    title: str
    """The first prompt, on one line."""
    parent: str
    """A subagent's: the id of the session that started it."""
    prompts: int
    commands: int
    edits: int
    checks: int | None
    """None until it is judged."""
    outcome: str
    """PASSED or FAILED by its last check with a clear result, else empty."""
    steps: int
    skipped: int
    """Lines that could not be read."""
    waiting: bool
    """Its last step has no result yet."""
    path: str
    """The transcript."""
    subagents: int = 0

    @property
    def running(self) -> bool:
        """Clients write no mark when they exit, so this goes by how lately it did something."""
        quiet = _QUIET_SECONDS_IN_A_CALL if self.waiting else _QUIET_SECONDS
        return abs(time.time() - self.ended) < quiet

    @property
    def day(self) -> str:
        return time.strftime("%Y-%m-%d", time.localtime(self.started))

    @property
    def resume_command(self) -> str:
        """For a shell. Clients look a session up by the folder that it started in."""
        command = f"{PROFILES[self.client].resume} {shlex.quote(self.parent or self.id)}"
        if not os.path.isdir(self.cwd):
            return command
        if os.name == "nt":
            # For PowerShell, whose version 5 has no `&&`.
            return "cd -LiteralPath '" + self.cwd.replace("'", "''") + f"'; {command}"
        return f"cd {shlex.quote(self.cwd)} && {command}"

    def to_json(self) -> dict[str, object]:
        fields = {name: value for name, value in self._asdict().items() if name != "waiting"}
        times = {name: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(fields[name])) for name in _TIMES}
        return {**fields, **times, "running": self.running, "resume": self.resume_command}


_TIMES = ("started", "ended")


class Match(NamedTuple):
    """A session that a search found, and where."""

    session: Session
    kind: str
    """Of the step."""
    passage: str
    """One masked line around the words."""
    step: int
    """For `Sessions.position`."""

    def to_json(self) -> dict[str, object]:
        return {**self.session.to_json(), "kind": self.kind, "passage": self.passage}
