"""What reading the ledger gives. Times are seconds since the epoch. All text is redacted, and still
came from outside: pass it through `one_line` or `printable` before showing it."""

from __future__ import annotations

from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.ledger.storage.events import name_places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Receipt(NamedTuple):
    """Why a failed attempt no longer blocks."""

    time: float
    reason: str
    """`passed`: it was in place when `command` passed. `unblocked`: a person lifted it.
    `kept`: the work was committed, built upon, or found in place by a later session."""
    command: str

    @property
    def why(self) -> str:
        return why_retired(self.reason, self.command)


def why_retired(reason: str, command: str) -> str:
    words = {"unblocked": "unblocked", "kept": "the work was kept"}
    return words.get(reason, f"in place when {command or 'it'} passed")


class Attempt(NamedTuple):
    """One trial and its verdict."""

    id: str
    verdict: str
    """fail, progress or pass; from RegressionLedger also pending."""
    time: float
    files: tuple[str, ...]
    places: tuple[tuple[str, str], ...]
    """Each a file and a function's name, which is empty for the rest of the file."""
    session: str
    client: str
    branch: str
    command: str
    signature: str
    wall: str
    failures: int | None
    diff: str
    retired: Receipt | None
    imported: str
    """Where it came from, such as `RegressionLedger`; empty for an attempt made here."""
    blocks: bool
    """Whether a repeat would be denied now, or in warn mode be warned of."""
    read_only: bool
    """It is shown live from RegressionLedger's folder."""

    @property
    def where(self) -> str:
        """`auth.py: login, refresh`."""
        return name_places(self.places)

    @property
    def status(self) -> str:
        """The verdict, or `retired`."""
        return "retired" if self.retired else self.verdict


class Hit(NamedTuple):
    """A time that the hook spoke up about an edit."""

    id: str
    kind: str
    """deny; warn, for a denial that warn mode let through; or note."""
    time: float
    file: str
    places: tuple[tuple[str, str], ...]
    why: str
    session: str
    client: str
    branch: str
    imported: str
    cause: Attempt | None
    """None if compaction has dropped the attempt, or the hit is RegressionLedger's."""

    @property
    def where(self) -> str:
        return name_places(self.places) or self.file


class FileSummary(NamedTuple):
    """The attempts in one file, counted."""

    file: str
    attempts: int
    failed: int
    blocking: int
    time: float


class Wall(NamedTuple):
    """The failed attempts that share one error."""

    wall: str
    signature: str
    tries: int
    """Different trials; a repeat counts once."""
    files: tuple[str, ...]
    time: float
    standing: bool
    """Three or more different trials have hit it since its check last passed."""


class Breakthrough(NamedTuple):
    """A check that passed after a wall."""

    id: str
    time: float
    wall: str
    signature: str
    command: str
    session: str
    failed: tuple[Attempt, ...]
    worked: Attempt | None
    """None if the hook saw no fix between the last failure and the pass."""
    setup: str = ""
    """A command in between that may have changed packages or services."""


class SessionOutcome(NamedTuple):
    """How one session went."""

    session: str
    client: str
    started: float
    ended: float
    edits: int
    checks: int
    passed: bool | None
    """Whether its last check passed; None if it ran none."""


class Day(NamedTuple):
    """What happened on one day, counted."""

    date: str
    """YYYY-MM-DD, in local time."""
    sessions: int
    """Those that began on this day."""
    passes: int
    """Checks that passed."""
    failures: int
    denials: int
    warnings: int
    fixes_passed: int
    """Attempts, by the day and verdict they have now."""
    fixes_failed: int


class Counts(NamedTuple):
    """The whole ledger, counted."""

    attempts: int = 0
    failed: int = 0
    progress: int = 0
    passed: int = 0
    retired: int = 0
    blocking: int = 0
    imported: int = 0
    denials: int = 0
    warnings: int = 0
    notes: int = 0
    walls: int = 0
    sessions: int = 0
    skipped_lines: int = 0


class Fault(NamedTuple):
    """A time that the hook skipped a call."""

    time: float
    client: str
    message: str


class SkippedLine(NamedTuple):
    """A line of the log that is no event."""

    line: int
    reason: str


def as_json(value: Any) -> Any:
    """Records, and lists of them, as plain dicts and lists."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        fields = value._asdict()
        if "places" in fields:
            fields["places"] = [{"file": file, "place": place} for file, place in fields["places"]]
        return {name: as_json(item) for name, item in fields.items()}
    return [as_json(item) for item in value] if isinstance(value, list | tuple) else value
