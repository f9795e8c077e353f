"""Every figure of the Stats tab and of `learnboard stats`. What was not measured is None or absent."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Collection, Container, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from learnboard_tui.basics.cache import cached
from learnboard_tui.basics.codec import digest
from learnboard_tui.learn.reflect.lessons import repeated_prompts, shown_instructions
from learnboard_tui.learn.reflect.reading import ReadingState, typed_prompts
from learnboard_tui.learn.reflect.store import Instructions
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.records import Day
from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.loop.context.sources import Missing, UnavailableSources, opened
from learnboard_tui.notebook import stats as counts
from learnboard_tui.notebook.history import lesson_dates
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import Change, Snapshot
from learnboard_tui.notebook.stats import PERIODS, Spread, Velocity
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.pitfalls.records import Pitfall
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.firings import Counts
from learnboard_tui.sessions.records import Session, Tokens
from learnboard_tui.sessions.store import Sessions
from learnboard_tui.sessions.usage import Added, added_to, tokens_by_day, total_of

if TYPE_CHECKING:
    from learnboard_tui.memory.facts import Facts

_INDEXING_SECONDS = 5
_Figures = TypeVar("_Figures")


class Activity(NamedTuple):
    """The sessions of one period, or of all, and what the hook saw in them."""

    label: str
    """The day, the week's Monday, YYYY-MM, or `all`."""
    sessions: int
    fixes_passed: int
    fixes_failed: int
    denials: int
    warnings: int
    """Denials that warn mode let through."""

    @property
    def fix_rate(self) -> float | None:
        """The share of judged fixes that passed, from 0 to 1; None if none was judged."""
        judged = self.fixes_passed + self.fixes_failed
        return self.fixes_passed / judged if judged else None

    def to_json(self) -> dict[str, object]:
        return self._asdict() | {"fix_rate": None if self.fix_rate is None else round(self.fix_rate, 3)}


class Repeats(NamedTuple):
    """Of one period's prompts that an agent reflected on, how many said what had been said before."""

    label: str
    prompts: int
    repeats: int

    @property
    def rate(self) -> float:
        """The repeats per 100 prompts."""
        return 100 * self.repeats / self.prompts

    def to_json(self) -> dict[str, object]:
        return self._asdict() | {"per_100": round(self.rate, 1)}


class Stats(NamedTuple):
    """The figures of all the memories, as the Stats tab and `learnboard stats` show them."""

    lessons: int
    suggestions: int
    tools: int
    facts: int | None
    """The active ones; None if the store is unavailable."""
    velocity: dict[str, Velocity]
    """Lessons added, for each of `day`, `week` and `month`."""
    confidence: Spread
    categories: Spread
    votes: Spread
    statuses: Spread
    activity: dict[str, list[Activity]]
    """For each of `day`, `week` and `month`: oldest first, with no gaps; empty if there was no session."""
    total: Activity | None
    briefing_size: int
    briefing_budget: int
    memory_size: int
    """In characters, like the briefing's."""
    file_stats: tuple[tuple[str, str], ...]
    """The notebook's own Stats section, as written."""
    missing: tuple[Missing, ...]
    rules: Counts | None = None
    """How often rules fired."""
    pitfalls: tuple[Pitfall, ...] = ()
    """Those that an agent has been told of, each with its rate `before` and `after`."""
    repeats: Mapping[str, Sequence[Repeats]] = dict.fromkeys(PERIODS, ())
    """For each of `day`, `week` and `month`, oldest first. A period with no such prompt is left out."""
    tokens: Mapping[str, Mapping[str, Tokens]] = MappingProxyType({"day": {}, "week": {}, "month": {}})
    """For each of `day`, `week` and `month`, by label, oldest first. A session counts where it started."""
    added: Added = Added()
    """What learnboard itself put in the agents' context."""

    def to_json(self, period: str = "week") -> dict[str, object]:
        velocity = self.velocity[period]
        spreads = ("confidence", "categories", "votes", "statuses", "file_stats")
        return {
            "period": period,
            **self._asdict(),
            **{name: dict(getattr(self, name)) for name in spreads},
            "velocity": velocity._asdict() | {"buckets": dict(velocity.buckets)},
            "activity": [each.to_json() for each in self.activity[period]],
            "total": self.total.to_json() if self.total else None,
            "rules": self.rules.to_json() if self.rules else None,
            "pitfalls": [each.to_json() for each in self.pitfalls],
            "repeats": [each.to_json() for each in self.repeats[period]],
            "tokens": [{"label": label, **each._asdict()} for label, each in self.tokens[period].items()],
            "added": self.added.to_json(),
            "missing": [gap._asdict() for gap in self.missing],
        }


def collect_stats(
    project: Project, snapshot: Snapshot | None = None, facts: Facts | None = None, *, refresh: bool = True
) -> Stats:
    """The project's figures. It may ask git for the dates of lessons, so keep it off the UI thread.

    Pass `refresh=False` if another thread keeps the index of sessions up to date.
    """
    gaps = UnavailableSources()
    book = gaps.notebook(project, snapshot)
    dates = list(lesson_dates(project, book))
    with opened(project, facts) as store:
        fact_count = gaps.read("facts", lambda: store.counts()["active"])
    hooked_days, seen = gaps.read("ledger", lambda: _from_ledger(project)) or ([], ())
    sessions = gaps.read("sessions", lambda: _sessions(project, refresh)) or []
    days = _with_past_sessions(hooked_days, seen, sessions)
    tokens = tokens_by_day(sessions)
    fired = gaps.read("rules", Rules(project).totals)
    pitfalls = gaps.read("pitfalls", lambda: Pitfalls(project).all(everything=True)) or []
    repeats = gaps.read("proposals", lambda: _repeats(project, sessions)) or {}
    briefing = build_briefing(project, book)
    return Stats(
        len(book.lessons),
        len(book.suggestions),
        len(book.tools),
        fact_count,
        {period: counts.velocity(dates, period) for period in PERIODS},
        counts.confidence_spread(book.lessons),
        counts.category_spread(book.lessons),
        counts.vote_spread(book.suggestions),
        counts.status_spread(book.suggestions),
        {period: _series(days, period) for period in PERIODS},
        _sum("all", days.values()) if days else None,
        briefing.size,
        briefing.budget,
        briefing.memory_size,
        book.stats,
        gaps.missing,
        fired,
        tuple(each for each in pitfalls if each.first_told),
        {period: _repeats_by(period, repeats) for period in PERIODS},
        {period: _tokens_by(period, tokens) for period in PERIODS},
        gaps.read("sessions", lambda: added_to(project, sessions)) or Added(),
    )


def write_stats(project: Project) -> Change:
    """Refresh the notebook's Stats section. The ledger is private, so its figures stay out of the file."""
    library = Library(project)
    had_citations = library.write_citations()
    change = library.main.write_stats()
    if had_citations:
        return change._replace(summary=f"{change.summary}; wrote the lessons' new session counts")
    return change


def _repeats(project: Project, sessions: list[Session]) -> dict[str, list[bool]]:
    folder = Instructions.of(project).folder
    files = [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []
    written = max(map(os.path.getmtime, files), default=0)
    # A later session cannot have been reflected on, but an earlier one may be forgotten.
    inputs = (sum(session.started <= written for session in sessions), len(files), time.tzname)
    slot = os.path.join(project.cache_dir, "repeated-prompts", digest(project.main_root))
    return cached(slot, inputs, lambda: _repeats_by_day(project), files=lambda: files) if files else {}


def _repeats_by_day(project: Project) -> dict[str, list[bool]]:
    """For each prompt that was reflected on, whether it was a repeat."""
    reflected = ReadingState(project).reflected
    repeated = repeated_prompts(shown_instructions(project))
    days: dict[str, list[bool]] = {}
    for prompt in typed_prompts(project):
        if prompt.key in reflected:
            day = time.strftime("%Y-%m-%d", time.localtime(prompt.time))
            days.setdefault(day, []).append(prompt.key in repeated)
    return days


def _from_ledger(project: Project) -> tuple[list[Day], Container[str]]:
    """The ledger's figures by day, and the sessions that it saw."""
    with Ledger(project) as ledger:
        days = ledger.days()
        return days, ledger.sessions() if days else ()


def _sessions(project: Project, refresh: bool) -> list[Session]:
    """All sessions, with those of subagents and scripts, whose tokens count too."""
    sessions = Sessions(project)
    if refresh:
        sessions.refresh(seconds=_INDEXING_SECONDS)
    return sessions.every()[::-1]


def _by_period(days: Mapping[str, _Figures], period: str) -> dict[str, list[_Figures]]:
    """Each day's figures under the label of its period, oldest first."""
    grouped: dict[str, list[_Figures]] = {}
    for day in sorted(days):
        grouped.setdefault(counts.period_of(day, period), []).append(days[day])
    return grouped


def _tokens_by(period: str, days: Mapping[str, Tokens]) -> dict[str, Tokens]:
    return {label: total_of(tokens) for label, tokens in _by_period(days, period).items()}


def _repeats_by(period: str, days: Mapping[str, list[bool]]) -> list[Repeats]:
    grouped = _by_period(days, period).items()
    return [Repeats(label, sum(map(len, each)), sum(map(sum, each))) for label, each in grouped]


def _with_past_sessions(days: list[Day], seen: Container[str], sessions: list[Session]) -> dict[str, Day]:
    """The ledger's days by date, with people's sessions that the hook never saw."""
    by_date = {day.date: day for day in days}
    ids = {session.id for session in sessions}
    unseen = (each for each in sessions if not (each.automated or each.parent in ids or each.id in seen))
    for date, count in Counter(session.day for session in unseen).items():
        day = by_date.get(date) or Day(date, 0, 0, 0, 0, 0, 0, 0)
        by_date[date] = day._replace(sessions=day.sessions + count)
    return by_date


def _series(days: Mapping[str, Day], period: str) -> list[Activity]:
    grouped = _by_period(days, period)
    return [_sum(label, grouped.get(label, [])) for label, _ in counts.velocity(list(days), period).buckets]


def _sum(label: str, days: Collection[Day]) -> Activity:
    return Activity(label, *(sum(getattr(day, name) for day in days) for name in Activity._fields[1:]))
