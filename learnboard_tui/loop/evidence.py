"""Whether the sessions that used a lesson ended well. It is an association, never proof of a cause."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from learnboard_tui.basics.text import counted
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.loop import journal
from learnboard_tui.loop.context.sources import UnavailableSources
from learnboard_tui.loop.tracking.lesson_uses import (
    CITED,
    RECALLED,
    Use,
    read_uses,
    record_uses,
    uses_by_lesson,
)
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import Entry, Snapshot
from learnboard_tui.project import Project
from learnboard_tui.sessions.hook_state import latest_session

CAVEAT = "An association, not proof that the lesson helped."

_UNHOOKED = "unhooked-"
_SESSION_GAP = 2 * 3600
# The hook hears of a citation when the whole command has ended, and that may go on to run the tests.
_GUESS_LIFE = 15 * 60


class Evidence(NamedTuple):
    """The count of sessions that used a lesson, and of how they ended."""

    sessions: int
    """Those that cited the lesson, or to which it was recalled."""
    cited: int
    with_outcome: int
    """Those that ran a check."""
    green: int
    """Those whose last check passed."""

    @property
    def phrase(self) -> str:
        """`12 sessions, 11 of 12 ended green`; only `3 sessions` if none has an outcome."""
        ending = f", {self.green:,} of {self.with_outcome:,} ended green" if self.with_outcome else ""
        return counted(self.sessions, "session") + ending


def lesson_evidence(project: Project, snapshot: Snapshot | None = None) -> dict[str, Evidence]:
    """The evidence of each lesson that a session used, by id. Without the ledger, none has an outcome."""
    gaps = UnavailableSources()
    grouped = uses_by_lesson(project, gaps.notebook(project, snapshot).lessons, read_uses(project))
    sessions = {use.session for uses in grouped.values() for use in uses}
    outcomes = gaps.read("ledger", lambda: _outcomes(project, sessions)) if grouped else None
    return {lesson_id: _evidence(uses, outcomes or {}) for lesson_id, uses in grouped.items()}


def record_use(
    project: Project, lesson: Entry, session: str, *, cited: bool = False, at: float | None = None
) -> None:
    """Note that a session used a lesson at some time. The notebook is not touched."""
    record_uses(project, [lesson], session, CITED if cited else RECALLED, time.time() if at is None else at)


def cite_lesson(
    project: Project, lesson_id: str, session: str | None = None, *, at: float | None = None
) -> str:
    """Count a session for a lesson that the agent relied on, once, and return a sentence for the agent.

    Without `session` it is guessed: the one that a hook last heard from, or else a run of citations less
    than two hours apart. The hook then calls again with the real one, which takes the guess's place.
    An unknown id is a NotFoundError.
    """
    now = time.time() if at is None else at
    notebook = Library(project)
    _find(notebook.read(), lesson_id)  # Before the lock, so that a wrong id writes nothing.
    with journal.lock(project, journal.USES, timeout=10):
        snapshot = notebook.read()
        lesson = _find(snapshot, lesson_id)
        citations = read_uses(project, only_cited=True)
        earlier = uses_by_lesson(project, snapshot.lessons, citations).get(lesson.id, [])
        if session:
            step = _count_known(project, lesson, session[:200], earlier, now)
        else:
            step = _count_guess(project, lesson, _likely_session(project, citations, now), earlier, now)
        try:
            if step:
                notebook.count_citation(lesson, step)
        except (LearnboardError, OSError) as error:
            return f"Counted this session for lesson {lesson.id}, but not in the file: {explain(error)}"
    if step > 0:
        return f"Counted this session for lesson {lesson.id}."
    return f"Lesson {lesson.id} is already counted for this session."


def _count_guess(project: Project, lesson: Entry, session: str, earlier: list[Use], now: float) -> int:
    if any(use.session == session for use in earlier):
        return 0
    record_uses(project, [lesson], session, CITED, now, guess=os.urandom(6).hex())
    return 1


def _count_known(project: Project, lesson: Entry, session: str, earlier: list[Use], now: float) -> int:
    """Record a citation, and return what to add to Sessions: a guess may have counted a session twice."""
    guesses = [use for use in earlier if use.guess and abs(now - use.at) < _GUESS_LIFE]
    guess = max(guesses, key=lambda use: (use.session == session, use.at), default=None)
    counted_before = any(use.session == session and use is not guess for use in earlier)
    if guess:
        record_uses(project, [lesson], session, CITED, now, replaces=guess.guess)
        return -1 if counted_before else 0
    if counted_before:
        return 0
    record_uses(project, [lesson], session, CITED, now)
    return 1


def _find(snapshot: Snapshot, lesson_id: str) -> Entry:
    if snapshot.problem and not snapshot.lessons:
        raise LearnboardError(snapshot.problem)
    return snapshot.find("lesson", lesson_id)


def _likely_session(project: Project, citations: list[Use], now: float) -> str:
    if hooked := latest_session(project, since=now - _SESSION_GAP):
        return hooked
    last = next((use for use in reversed(citations) if use.session.startswith(_UNHOOKED)), None)
    return last.session if last and abs(now - last.at) < _SESSION_GAP else _UNHOOKED + os.urandom(6).hex()


def _evidence(uses: list[Use], outcomes: dict[str, bool]) -> Evidence:
    sessions = {use.session for use in uses}
    endings = [outcomes[session] for session in sessions if session in outcomes]
    cited = {use.session for use in uses if use.how == CITED}
    return Evidence(len(sessions), len(cited), len(endings), sum(endings))


def _outcomes(project: Project, sessions: Iterable[str]) -> dict[str, bool]:
    """Whether the last check passed, for those of the sessions that ran one."""
    from learnboard_tui.ledger.reader import Ledger

    with Ledger(project) as ledger:
        return {
            name: each.passed for name, each in ledger.sessions(sessions).items() if each.passed is not None
        }
