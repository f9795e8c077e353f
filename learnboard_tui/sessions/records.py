"""What the store says about sessions."""

from __future__ import annotations

import os
import shlex
import time
from typing import NamedTuple

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.sessions import signs

PASSED, FAILED, UNKNOWN = "pass", "fail", "none"
"""The judge's own verdicts."""
# How a transcript ends. LIMITED is a rate or usage limit, and BROKEN any other error from the model's side.
WORKING, ASKING, OVER = signs.WORKING, signs.ASKING, "over"
INTERRUPTED, LIMITED, BROKEN = "interrupted", "limited", "broken"

VERDICT_WORDS = {PASSED: "passed", FAILED: "failed", UNKNOWN: "unknown"}
"""How they are printed, also in JSON."""

_QUIET_SECONDS = 120
_QUIET_SECONDS_IN_A_CALL = 900


class Tokens(NamedTuple):
    """What the model read and wrote. `input` leaves out the cache, and `output` includes reasoning."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0


class Said(NamedTuple):
    """Words that a person typed, masked."""

    time: float
    text: str
    step: int
    """For `Sessions.position`."""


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
    """The name that its owner or client gave it, or else its `goal`; both, if the name is terse."""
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
    """The transcript; a line for each file, if it has several."""
    goal: str = ""
    """The first prompt that says something, on one line."""
    root: str = ""
    """Its project's main root today. `cwd` and its steps' paths stay as they were before a move."""
    tree: str = ""
    """The top of the checkout that it ran in, as it was then."""
    automated: bool = False
    """A script or a reviewer ran it, and nobody typed."""
    gone: bool = False
    """Its transcript is gone, and with it the outputs and diffs."""
    pull_request: str = ""
    """The address of the last that it opened or worked on."""
    ending: str = ""
    """By its transcript: WORKING, ASKING, OVER, INTERRUPTED, LIMITED or BROKEN; empty if unclear."""
    ending_at: float = 0
    question: str = ""
    """What it asks now, or left unanswered, with the options on lines of their own."""
    commits: tuple[str, ...] = ()
    tokens: Tokens = Tokens()
    subagents: int = 0
    state: str = ""
    """When it was looked up: WORKING, ASKING, IDLE or ENDED, as in `signs`."""

    @property
    def running(self) -> bool:
        """Whether it asks, or lately did something and has not ended."""
        if self.state in (signs.ASKING, signs.ENDED):
            return self.state == signs.ASKING
        quiet = _QUIET_SECONDS_IN_A_CALL if self.waiting else _QUIET_SECONDS
        return abs(time.time() - self.ended) < quiet

    @property
    def day(self) -> str:
        return time.strftime("%Y-%m-%d", time.localtime(self.started))

    @property
    def resume_command(self) -> str:
        """The shell line that resumes it, in the folder where it started, since clients look it up so."""
        command = f"{PROFILES[self.client].resume} {shlex.quote(self.parent or self.id)}"
        if not os.path.isdir(self.cwd):
            return command
        if os.name == "nt":
            # For PowerShell, whose version 5 has no `&&`.
            return "cd -LiteralPath '" + self.cwd.replace("'", "''") + f"'; {command}"
        return f"cd {shlex.quote(self.cwd)} && {command}"

    def to_json(self) -> dict[str, object]:
        fields = {name: value for name, value in self._asdict().items() if name not in _NOT_IN_JSON}
        times = {name: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(fields[name])) for name in _TIMES}
        return {
            **fields,
            **times,
            "path": self.path.rpartition("\n")[2],
            "outcome": VERDICT_WORDS.get(self.outcome, ""),
            "tokens": self.tokens._asdict(),
            "running": self.running,
            "resume": self.resume_command,
        }


_TIMES = ("started", "ended")
_NOT_IN_JSON = ("waiting", "root", "tree", "ending_at")


class Match(NamedTuple):
    """A session that a search found, and where."""

    session: Session
    kind: str
    """Of the step."""
    passage: str
    """One masked line around the words."""
    step: int
    """For `Sessions.position`."""
    stale: tuple[str, ...] = ()
    """What has become of the files that the passage names, such as `src/cart.py changed since`."""

    @property
    def remarked(self) -> str:
        """The passage, after what is stale in it."""
        return f"({', '.join(self.stale)}) {self.passage}" if self.stale else self.passage

    def to_json(self) -> dict[str, object]:
        return {**self.session.to_json(), "kind": self.kind, "passage": self.passage, "stale": self.stale}
