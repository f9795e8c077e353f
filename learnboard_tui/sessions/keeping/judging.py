"""Giving indexed commands their verdicts. It is a pass of its own, so that a list need not wait for it."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable

from learnboard_tui.sessions.database import span, writing
from learnboard_tui.sessions.records import FAILED, PASSED, UNKNOWN
from learnboard_tui.sessions.steps import Step

_OWN = "FROM steps WHERE number BETWEEN ? AND ? AND NOT copied_from"


def judge_all(
    database: sqlite3.Connection,
    transcripts: Iterable[int],
    extra_checks: tuple[str, ...],
    cancelled: Callable[[], bool],
) -> bool:
    """Judge the commands of these transcripts as the hook does live ones. True if any was due."""
    due = {number for (number,) in database.execute("SELECT number FROM transcripts WHERE NOT judged")}
    changed = False
    for number in filter(due.__contains__, transcripts):
        while not cancelled():
            changed = True
            if _judge_some(database, number, extra_checks):
                break
    return changed


def _judge_some(database: sqlite3.Connection, transcript: int, extra_checks: tuple[str, ...]) -> bool:
    """Judge a page of commands. True when none is left."""
    from learnboard_tui.ledger.runs.gate import may_be_check
    from learnboard_tui.sessions.loading import PAGE, whole_steps

    query = f"SELECT number, places, text {_OWN} AND verdict IS NULL LIMIT {PAGE}"
    rows = database.execute(query, span(transcript)).fetchall()
    checks = [number for number, _, text in rows if may_be_check(text, extra_checks)]
    steps = zip(checks, whole_steps(database, checks), strict=False)
    verdicts = {number: _verdict(step, extra_checks) for number, step in steps}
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


def _verdict(step: Step, extra_checks: tuple[str, ...]) -> str:
    from learnboard_tui.ledger.runs.judge import judge_run

    if step.pending or step.error:
        return UNKNOWN
    return judge_run(step.text, step.exit_code, step.output, extra_checks, edits_known=True).verdict
