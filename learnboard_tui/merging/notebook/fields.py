"""One value that both sides changed: counts add up, and some others have a later or a further one."""

from __future__ import annotations

import re

from learnboard_tui.merging.notebook.sides import changed, is_contested
from learnboard_tui.notebook.model import CONFIDENCES
from learnboard_tui.notebook.parsing.values import (
    SCALE_NEUTRAL,
    parse_confidence,
    parse_count,
    parse_date,
    parse_status,
    with_count,
)
from learnboard_tui.notebook.stats import vote_label

COUNTS = ("sessions", "votes")

_PROGRESS = {"pending": 0, "in-review": 1, "accepted": 2, "rejected": 2}


def merged_value(role: str, base: str | None, ours: str, theirs: str) -> str | None:
    """The value to keep; None if only a person can choose. `base` is None if unknown or absent."""
    if not is_contested(base or "", ours, theirs):
        return changed(base or "", ours, theirs)
    if role in ("id", "number"):
        return ours
    was, first, second = (_rank(role, each) for each in (base or "", ours, theirs))
    if first is None or second is None:
        return None
    if role == "status" and first == second and parse_status(ours) != parse_status(theirs):
        return None
    if role == "confidence" and was is not None and min(first, second) < was:
        return min((first, ours), (second, theirs))[1] if max(first, second) < was else None
    takes_theirs = second < first if role == "date" and base is None else second > first
    return theirs if takes_theirs else ours


def added_up(role: str, base: str, ours: str, theirs: str, *, on_scale: bool = False) -> str | None:
    """The base's count with each side's steps. None if a side has no number, or their remarks differ."""
    was, first, second = map(parse_count, (base, ours, theirs))
    remarks = (re.sub(r"[-+−]?[\d,]+", "", each).strip() for each in (base, ours, theirs))
    if first is None or second is None or is_contested(*remarks):
        return None
    if was is None:
        was = SCALE_NEUTRAL if on_scale else 0
    total = first + second - was
    like = theirs if with_count(ours, "0") == with_count(base, "0") else ours
    if on_scale:
        return with_count(like, str(min(5, max(1, total))))
    if role == "votes" and (total < 0 or re.search(r"[-+−]\d", ours + theirs)):
        return with_count(like, vote_label(total, "tally"))
    total = max(0, total)
    return with_count(like, f"{total:,}" if re.search(r"[0-9],[0-9]", like) else str(total))


def _rank(role: str, value: str) -> tuple[int, ...] | None:
    if role == "confidence" and (level := parse_confidence(value[:60])):
        return (CONFIDENCES.index(level),)
    if role == "status" and (status := parse_status(value[:60])):
        return (_PROGRESS[status],)
    if role == "date" and (date := parse_date(value[:200])):
        return tuple(map(int, date.split("-")))
    if role in COUNTS and re.fullmatch(r"[-+−]?\d{1,9}(?:/5)?", value):
        return (parse_count(value) or 0,)
    if role == "version" and re.fullmatch(r"\W{0,3}v?\d{1,9}(?:\.\d{1,9})*", value):
        return tuple(map(int, re.findall(r"\d+", value)))
    return None
