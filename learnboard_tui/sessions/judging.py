"""Giving indexed commands their verdicts. It is a pass of its own, so that a list need not wait for it."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable
from typing import Protocol

from learnboard_tui.sessions.database import span, writing
from learnboard_tui.sessions.records import FAILED, PASSED
from learnboard_tui.sessions.steps import Step

_OWN = "FROM steps WHERE number BETWEEN ? AND ? AND NOT copied_from"


class Judge(Protocol):
    """Tells checks from other commands, which takes the ledger's knowledge."""

    def is_check(self, command: str) -> bool: ...

    def verdict(self, step: Step) -> str:
        """PASSED, FAILED or UNKNOWN."""


def judge_all(
    database: sqlite3.Connection, transcripts: Iterable[int], judge: Judge, cancelled: Callable[[], bool]
) -> bool:
    """True if any was judged."""
    due = {number for (number,) in database.execute("SELECT number FROM transcripts WHERE NOT judged")}
    changed = False
    for number in filter(due.__contains__, transcripts):
        while not cancelled():
            changed = True
            if _judge_some(database, number, judge):
                break
    return changed


def _judge_some(database: sqlite3.Connection, transcript: int, judge: Judge) -> bool:
    """True when none is left."""
    from learnboard_tui.sessions.loading import PAGE, whole_steps

    query = f"SELECT number, places, text {_OWN} AND verdict IS NULL LIMIT {PAGE}"
    rows = database.execute(query, span(transcript)).fetchall()
    checks = [number for number, _, text in rows if judge.is_check(text)]
    verdicts = dict(zip(checks, map(judge.verdict, whole_steps(database, checks)), strict=False))
    with writing(database):
        # A result that came meanwhile changed the places, and is judged in its turn.
        database.executemany(
            "UPDATE steps SET verdict = ? WHERE number = ? AND places = ?",
            ((verdicts.get(number, ""), number, places) for number, places, _ in rows),
        )
        if database.execute(query, span(transcript)).fetchone():
            return False
        database.execute(
            f"UPDATE transcripts SET judged = 1, checks = (SELECT count(*) {_OWN} AND verdict != ''),"
            f" outcome = coalesce((SELECT verdict {_OWN} AND verdict IN (?, ?) ORDER BY number DESC), '')"
            " WHERE number = ?",
            (*span(transcript), *span(transcript), PASSED, FAILED, transcript),
        )
    return True
