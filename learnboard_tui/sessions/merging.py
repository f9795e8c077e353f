"""The order of a timeline: a session's steps, and between them what it was told."""

from __future__ import annotations

import sqlite3
from bisect import bisect_right
from itertools import accumulate

from learnboard_tui.sessions.database import span
from learnboard_tui.sessions.steps import Step


def in_order(database: sqlite3.Connection, transcript: int, told: list[Step]) -> list[int | Step]:
    """Steps as their row ids. What was told of a call follows it; the rest goes by its time."""
    own = "FROM steps WHERE number BETWEEN ? AND ? AND NOT copied_from"
    if not told:
        return [number for (number,) in database.execute(f"SELECT number {own}", span(transcript))]
    rows = database.execute(f"SELECT number, time, id {own}", span(transcript)).fetchall()
    times = list(accumulate((row[1] for row in rows), max))
    after_call = {row[2]: index for index, row in enumerate(rows, 1) if row[2]}
    places = [after_call.get(step.id) or bisect_right(times, step.time) for step in told]
    order: list[int | Step] = [row[0] for row in rows]
    for index in sorted(range(len(told)), key=lambda each: (places[each], each), reverse=True):
        order.insert(places[index], told[index])
    return order
