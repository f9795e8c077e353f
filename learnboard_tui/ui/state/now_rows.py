"""What Now lists. It is light, since the first frame is drawn from it."""

from __future__ import annotations

import datetime
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics.registry import HERE, KnownProject, known_projects

if TYPE_CHECKING:
    from learnboard_tui.project import Project
    from learnboard_tui.sessions.records import Session
    from learnboard_tui.sessions.summary import Summary
    from learnboard_tui.ui.state.lookout import Glance

GIVEN_UP_SECONDS = 7 * 86400
"""Unfinished work that has lain for this long was most likely given up."""


class Usage(NamedTuple):
    """What some sessions used. `tokens` has all that the model read and wrote."""

    sessions: int = 0
    prompts: int = 0
    tokens: int = 0
    cached: int = 0
    written: int = 0

    @classmethod
    def total(cls, parts: Iterable[Usage]) -> Usage:
        return cls(*map(sum, zip(*parts, strict=True)))


class AgentRow(NamedTuple):
    """A session that is open, or whose work was left unfinished."""

    id: str
    client: str
    root: str
    state: str
    """As in `sessions.signs`. One that has ended is listed as unfinished."""
    time: float
    question: str = ""
    session: Session | None = None
    """None if it asks before its transcript has been read."""
    summary: Summary | None = None

    @property
    def is_given_up(self) -> bool:
        return self.state == "ended" and time.time() - self.time > GIVEN_UP_SECONDS


class ProjectRow(NamedTuple):
    """A project. All but `known` is filled in behind the first frame."""

    known: KnownProject
    off: bool = False
    problem: str = ""
    review: int = 0
    unreflected: int = 0
    """Prompts."""
    glance: Glance | None = None
    sessions: tuple[Session, ...] = ()
    """The latest."""
    days: tuple[tuple[datetime.date, Usage], ...] | None = None
    """Those on which a session started, the latest first."""

    @property
    def root(self) -> str:
        return self.known.root

    @property
    def time(self) -> float:
        return self.known.active

    def last_days(self, count: int = 7) -> list[Usage]:
        """The usage of the last days up to today, with those on which nothing ran."""
        today, used = datetime.date.today(), dict((self.days or ())[:count])
        return [used.get(today - datetime.timedelta(back), Usage()) for back in reversed(range(count))]


class PeriodRow(NamedTuple):
    """A day or a week."""

    first_day: datetime.date
    usage: Usage
    projects: list[tuple[str, Usage]]
    """By root, the most tokens first."""


def listed_projects(home: Project) -> list[KnownProject]:
    """The user's projects; in the demo, only its sample."""
    if home.is_sandbox:
        return [KnownProject(home.main_root, home.name, HERE, "", time.time())]
    return known_projects()


def periods(projects: Iterable[ProjectRow], *, weekly: bool) -> list[PeriodRow]:
    """The days or weeks with what was used in them, the latest first. A week starts on Monday."""
    found: dict[datetime.date, dict[str, Usage]] = {}
    for project in projects:
        for day, usage in project.days or ():
            used = found.setdefault(day - datetime.timedelta(day.weekday() if weekly else 0), {})
            used[project.root] = Usage.total([used.get(project.root, Usage()), usage])
    return [
        PeriodRow(day, Usage.total(used.values()), sorted(used.items(), key=lambda each: -each[1].tokens))
        for day, used in sorted(found.items(), reverse=True)
    ]
