"""Counts over a notebook's entries, for charts."""

from __future__ import annotations

import datetime
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from learnboard_tui.notebook.model import CONFIDENCES, STATUSES, Entry

PERIODS = ("day", "week", "month")

Spread = list[tuple[str, int]]


class Velocity(NamedTuple):
    """The number of lessons learned in each period."""

    buckets: Spread
    """Oldest first, with no gaps. A label is the day, the week's Monday, or YYYY-MM."""
    undated: int
    earlier: int
    """Lessons from before the first bucket."""


def velocity(dates: Iterable[str | None], period: str = "week", limit: int = 120) -> Velocity:
    """Lessons per period, in at most `limit` buckets that end with the newest lesson."""
    days = Counter(dates)
    undated = days.pop(None, 0)
    counts: Counter[int] = Counter()
    for day, count in days.items():
        counts[_bucket(datetime.date.fromisoformat(str(day)), period)] += count
    if not counts:
        return Velocity([], undated, 0)
    shown = range(max(min(counts), max(counts) - limit + 1), max(counts) + 1)
    earlier = sum(count for bucket, count in counts.items() if bucket < shown.start)
    return Velocity([(_label(bucket, period), counts[bucket]) for bucket in shown], undated, earlier)


@lru_cache(maxsize=4096)
def period_of(day: str, period: str) -> str:
    """The label of the bucket that holds this ISO date."""
    return _label(_bucket(datetime.date.fromisoformat(day), period), period)


def confidence_spread(lessons: Iterable[Entry]) -> Spread:
    """Each level from low to confirmed, then `unrated` if there are any."""
    counts = Counter(lesson.confidence for lesson in lessons)
    unrated = [("unrated", counts[None])] if counts[None] else []
    return [(level, counts[level]) for level in CONFIDENCES] + unrated


def category_spread(lessons: Iterable[Entry]) -> Spread:
    """The commonest first. Spellings that differ only in case are one category."""
    spellings: dict[str, str] = {}
    names = (lesson.category or "uncategorised" for lesson in lessons)
    return Counter(spellings.setdefault(name.casefold(), name) for name in names).most_common()


def vote_spread(suggestions: Iterable[Entry]) -> Spread:
    """How many suggestions have each vote, such as `+3` or `4/5`, from the lowest."""
    counts = Counter((each.vote_form, each.votes) for each in suggestions if each.votes is not None)
    return [(vote_label(votes, form), count) for (form, votes), count in sorted(counts.items())]


def status_spread(suggestions: Iterable[Entry]) -> Spread:
    counts = Counter(suggestion.status for suggestion in suggestions)
    return [(status, counts[status]) for status in STATUSES]


def vote_label(votes: int | None, form: str) -> str:
    """`+3`, `0`, `4/5`, `own`, or "" for a suggestion that has no vote."""
    if votes is None:
        return "own" if form == "own" else ""
    return f"{votes}/5" if form == "scale" else f"{votes:+d}" if votes else "0"


def _bucket(day: datetime.date, period: str) -> int:
    if period == "month":
        return day.year * 12 + day.month - 1
    return (day.toordinal() - 1) // (7 if period == "week" else 1)


def _label(bucket: int, period: str) -> str:
    if period == "month":
        return f"{bucket // 12:04}-{bucket % 12 + 1:02}"
    return datetime.date.fromordinal(bucket * (7 if period == "week" else 1) + 1).isoformat()
