"""The order in which lessons enter the briefing."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence

from learnboard_tui.loop.context.lines import is_retired
from learnboard_tui.loop.tracking.lesson_uses import read_uses, uses_by_lesson
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry

_LEVELS = {"low": 1, None: 2, "medium": 2, "high": 3, "confirmed": 4}
_NEWEST_EVERY = 4
_PERSONAL_PLACE = 3
_MAX_RANKED = 1000


def sessions_of(project: Project, lessons: Sequence[Entry]) -> Callable[[Entry], int | None]:
    """A lesson's Sessions field; where the file has none, the sessions that cited it."""
    counts = {}
    if any(lesson.sessions is None for lesson in lessons):
        grouped = uses_by_lesson(project, lessons, read_uses(project, only_cited=True))
        counts = {lesson_id: len({use.session for use in uses}) for lesson_id, uses in grouped.items()}
    return lambda lesson: counts.get(lesson.id) if lesson.sessions is None else lesson.sessions


@functools.lru_cache(maxsize=1024)
def weight(confidence: str | None, sessions: int | None) -> float:
    return _LEVELS[confidence] * (1 + math.log(1 + max(sessions or 0, 0)))


def ranked(lessons: Sequence[Entry], sessions: Callable[[Entry], int | None]) -> list[Entry]:
    """The heaviest first, but every fourth place goes to the newest, which has had no time to gain weight.

    Another fourth goes to the user's own lessons, so that a large project does not crowd them out.
    """
    newest = newest_first(lessons)
    heaviest = sorted(newest, key=lambda lesson: weight(lesson.confidence, sessions(lesson)), reverse=True)
    personal = [lesson for lesson in heaviest if lesson.is_personal]
    by_weight, by_age, own = iter(heaviest), iter(newest), iter(personal)
    order: dict[str, Entry] = {}
    for place in range(1, min(len(newest), _MAX_RANKED) + 1):
        queue = by_age if place % _NEWEST_EVERY == 0 else by_weight
        for lesson in itertools.chain(own if place % _NEWEST_EVERY == _PERSONAL_PLACE else (), queue):
            if lesson.id not in order and not is_retired(lesson):
                order[lesson.id] = lesson
                break
    return list(order.values())


def newest_first(lessons: Sequence[Entry]) -> list[Entry]:
    """An undated lesson is as old as the dated one above it; of two that tie, the lower is the newer."""
    dates, date, notebook = [], "", ""
    for lesson in lessons:
        date, notebook = lesson.date or (date if lesson.notebook == notebook else ""), lesson.notebook
        dates.append(date)
    return [lessons[at] for at in sorted(range(len(lessons)), key=dates.__getitem__)[::-1]]
