"""Times and dates, as the board spells them."""

from __future__ import annotations

import datetime
import time
from collections.abc import Callable
from typing import Any

from rich.text import Text

from learnboard_tui.basics.text import age, ago


def age_cell(moment: float | None) -> Text:
    return Text(age(time.time() - moment) if moment else "", "muted")


def age_lead(moment: float, width: int = 4) -> Text:
    """How long ago it was, to hang to the left of a line."""
    return Text(f"{age(time.time() - moment):>{width}}  ", "muted")


def when(moment: float) -> str:
    """`Tue 22 Dec 14:05`, or with the year in place of the hour once it is long ago."""
    local = local_time(moment)
    end = "%H:%M" if abs(time.time() - moment) < 330 * 86400 else " %Y"
    return time.strftime(f"%a %d %b {end}", local)


def day_name(moment: float) -> str:
    """`Tuesday 22 December 2026`."""
    return time.strftime("%A %d %B %Y", local_time(moment))


def clock(moment: float) -> str:
    return time.strftime("%H:%M:%S", local_time(moment))


def time_or_age(moment: float) -> str:
    """The time of day; past half a day, when that would mislead, how long ago it was."""
    elapsed = time.time() - moment
    return clock(moment) if abs(elapsed) < 43200 else ago(elapsed)


def short_day(day: datetime.date) -> str:
    back = (datetime.date.today() - day).days
    form = "%a %d %b %Y" if back > 330 else "%a %d %b"
    return {0: "Today", 1: "Yesterday"}.get(back) or day.strftime(form)


def week_name(day: datetime.date) -> str:
    """The name of the week that holds a day, which starts on Monday."""
    monday = day - datetime.timedelta(day.weekday())
    back = (datetime.date.today() - monday).days // 7
    return {0: "This week", 1: "Last week"}.get(back) or f"From {monday:%d %b %Y}"


def date_facets(moment: Callable[[Any], float]) -> dict[str, Callable[[Any], str]]:
    """The filters by date, for any list."""

    def day(row: Any) -> datetime.date:
        return datetime.date(*local_time(moment(row))[:3])

    return {
        "week": lambda row: week_name(day(row)),
        "month": lambda row: f"{day(row):%B %Y}",
        "day": lambda row: day_name(moment(row)),
    }


def local_time(moment: float) -> time.struct_time:
    """The local time, kept within the calendar, since a transcript can hold any number."""
    return time.localtime(min(max(moment, 0), 2**35))
