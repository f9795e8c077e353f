"""Giving indexed commands their verdicts. It is a pass of its own, so that a list need not wait for it."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable

from learnboard_tui.ledger.runs.gate import may_be_check
from learnboard_tui.sessions.database import OWN, column, span, writing
from learnboard_tui.sessions.records import FAILED, PASSED, UNKNOWN
from learnboard_tui.sessions.scope import Scope
from learnboard_tui.sessions.steps import Step
from learnboard_tui.sessions.timeline import PAGE, whole_steps


def judge_all(database: sqlite3.Connection, scope: Scope, cancelled: Callable[[], bool]) -> bool:
    """Judge the sessions in a scope, newest first. True if any was due."""
    query = "SELECT number, id, parent, cwd, root FROM transcripts WHERE steps AND NOT judged"
    rows = database.execute(f"{query} ORDER BY started DESC").fetchall()
    due = [number for number, *identity in rows if scope.holds(*identity)]
    for number in due:
        judge(database, number, scope.consent.project.settings.checks, cancelled)
    return bool(due)


def judge(
    database: sqlite3.Connection,
    transcript: int,
    extra_checks: tuple[str, ...],
    cancelled: Callable[[], bool] = bool,
) -> None:
    """Judge a transcript's commands as the hook does live ones, a page at a time."""
    own = f"FROM steps WHERE {OWN}"
    due = f"SELECT number, places, text {own} AND verdict IS NULL LIMIT {PAGE}"
    last_result = f"SELECT verdict {own} AND verdict IN (?, ?) ORDER BY number DESC"
    is_due = "SELECT 1 FROM transcripts WHERE number = ? AND NOT judged"
    while not cancelled() and column(database, is_due, transcript):
        rows = database.execute(due, span(transcript)).fetchall()
        checks = whole_steps(
            database, [number for number, _, text in rows if may_be_check(text, extra_checks)]
        )
        verdicts = {number: _verdict(step, extra_checks) for number, step in checks.items()}
        with writing(database):
            # A result that came meanwhile changed the places, and is judged in its turn.
            database.executemany(
                "UPDATE steps SET verdict = ? WHERE number = ? AND places = ?",
                ((verdicts.get(number, ""), number, places) for number, places, _ in rows),
            )
            if not column(database, due, *span(transcript)):
                database.execute(
                    f"UPDATE transcripts SET judged = 1, checks = (SELECT count(*) {own} AND verdict != ''),"
                    f" outcome = coalesce(({last_result}), '') WHERE number = ?",
                    (*span(transcript), *span(transcript), PASSED, FAILED, transcript),
                )


def _verdict(step: Step, extra_checks: tuple[str, ...]) -> str:
    from learnboard_tui.ledger.runs.judge import judge_run

    if step.pending or step.error:
        return UNKNOWN
    return judge_run(step.text, step.exit_code, step.output, extra_checks, edits_known=True).verdict
