"""When each rule fired, and what came of it."""

from __future__ import annotations

from learnboard_tui.rules import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project

DENIED = "denied"
REMINDED = "reminded"
WENT_AHEAD = "went-ahead"
"""The agent did it after a reminder."""

_SHAPE = {
    "rule": str,
    "outcome": str,
    "time": float,
    "session": str,
    "agent": str,
    "subject": str,
    "told": bool,
}


class Firing:
    """One time that a rule fired."""

    def __init__(
        self, rule: str, outcome: str, time: float, session: str, agent: str, subject: str, told: bool
    ) -> None:
        self.rule = rule
        self.outcome = outcome
        """DENIED, REMINDED or WENT_AHEAD."""
        self.time = time
        self.session = session
        self.agent = agent
        self.subject = subject
        """The command or the file, masked."""
        self.told = told
        """Whether the agent was told this time."""

    def to_json(self) -> dict[str, object]:
        return dict(vars(self))


class Counts:
    """How often one rule, or all of them, fired."""

    def __init__(self, firings: list[Firing]) -> None:
        outcomes = [firing.outcome for firing in firings]
        self.fired = len(firings)
        self.denied = outcomes.count(DENIED)
        self.reminded = outcomes.count(REMINDED)
        self.went_ahead = outcomes.count(WENT_AHEAD)
        self.last_fired = max((firing.time for firing in firings), default=None)

    def to_json(self) -> dict[str, object]:
        return dict(vars(self))


def read_firings(project: Project) -> list[Firing]:
    """The times that rules fired, oldest first."""
    rows = records.read(project, records.FIRINGS, _SHAPE)
    return [Firing(**{key: row[key] for key in _SHAPE}) for row in rows]


def record_firings(project: Project, firings: list[Firing]) -> None:
    records.append(project, records.FIRINGS, [firing.to_json() for firing in firings])
