"""The log's events as types. Only type checkers import this, so it costs the hook nothing.

They describe an event as it is read, with every field present. `events.py` has the defaults.
"""

from __future__ import annotations

from typing import Literal, TypedDict


class PlaceState(TypedDict):
    """Code that may come back: always, or with `check` named, as far as that check goes."""

    file: str
    place: str
    core: str
    check: str


class PlaceChange(TypedDict):
    """A place as a trial left it. `fingerprints.places.Place` explains the hashes."""

    file: str
    place: str
    fix: bool
    retunes: bool
    """Only numbers and strings changed."""
    state: str
    core: str
    shape: str
    outline: str
    raw: str
    uses: list[str]
    support: str
    """These two are from version 0.1."""
    added: str


class RunFields(TypedDict):
    """What a check was, and what it reported."""

    command: str
    check: str
    toolchain: str
    kind: str
    signature: str
    wall: str
    """Equal when the same tests fail."""
    error: str
    """Equal when they also fail with the same values."""
    failures: int | None
    tests_run: int | None


class FileState(TypedDict):
    """A file as it was when a fix failed."""

    file: str
    hash: str
    parts: str
    """A line for each function and top-level statement: its fingerprint, and its name. It may be empty."""


class Surroundings(TypedDict):
    """What was around a fix when it failed. Version 0.1 recorded none of it."""

    commit: str
    listed: bool
    """Whether `files` has all that differed from the commit."""
    files: list[FileState]
    script: str
    """A repro script that lies outside the project."""
    packages: str


class ReceiptFields(TypedDict):
    """When and why an attempt was retired."""

    ts: float
    reason: str
    command: str


class _Common(TypedDict):
    v: int
    ts: float
    session: str
    client: str
    branch: str


class SessionEvent(_Common):
    """A session started, or changed what is installed."""

    type: Literal["session"]
    source: str
    setup: str
    """In place of a source: a command that may have changed packages or services."""


class EditEvent(_Common):
    """Files were edited."""

    type: Literal["edit"]
    files: list[str]


class CheckEvent(_Common, RunFields):
    """A test, build or lint run ended with a verdict."""

    type: Literal["check"]
    verdict: str
    settles: list[str]
    trial: str
    """The id of the trial that it judged, if that held a fix."""
    bare: bool
    """It ran with no fix of this session's on trial."""


class AttemptEvent(_Common, RunFields, Surroundings):
    """A trial with its verdict."""

    type: Literal["attempt"]
    id: str
    verdict: str
    key: str
    regressed: bool
    settled: bool
    changes: list[PlaceChange]
    diff: str
    imported: str
    tests: list[str]
    error_files: list[str]
    had_effect: bool
    """The check reported something else just before the fix."""
    retired: list[ReceiptFields]


class SafeEvent(_Common):
    """Code turned out to be a starting point, or passed."""

    type: Literal["safe"]
    states: list[PlaceState]


class RetireEvent(_Common):
    """Failed attempts no longer block."""

    type: Literal["retire"]
    attempts: list[str]
    reason: str
    command: str
    kept: bool
    """The work was kept. The reason then says `unblocked`, which version 0.1 can read."""


class HitEvent(_Common):
    """The hook spoke up about an edit."""

    type: Literal["deny", "warn", "note"]
    id: str
    attempt: str
    file: str
    places: list[str]
    why: str
    imported: str


class WallEvent(_Common):
    """Several different fixes ended in one failure."""

    type: Literal["wall"]
    wall: str
    signature: str
    tries: int


class BreakthroughEvent(_Common):
    """A check passed after a wall."""

    type: Literal["breakthrough"]
    id: str
    wall: str
    signature: str
    command: str
    failed: list[str]
    worked: str
    setup: str


class TotalsEvent(_Common):
    """The statistics of the events that compaction dropped."""

    type: Literal["totals"]
    days: list[dict[str, object]]
    sessions: list[dict[str, object]]


LogEvent = (
    SessionEvent
    | EditEvent
    | CheckEvent
    | AttemptEvent
    | SafeEvent
    | RetireEvent
    | HitEvent
    | WallEvent
    | BreakthroughEvent
    | TotalsEvent
)

HashName = Literal["state", "core", "shape", "outline", "raw"]
