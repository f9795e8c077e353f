"""Learning pitfalls from the sessions that the index holds."""

from __future__ import annotations

import heapq
import itertools
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from learnboard_tui.ledger.runs.gate import may_be_check
from learnboard_tui.ledger.runs.judge import judge_for_record
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.learner import Learner
from learnboard_tui.pitfalls.store import Store
from learnboard_tui.project import Project
from learnboard_tui.sessions.keeping.places import original_checkout
from learnboard_tui.sessions.records import Session
from learnboard_tui.sessions.steps import COMMAND, EDIT, READ, Step
from learnboard_tui.sessions.store import Sessions

# Hooks wait for the write lock, so it is given up this often.
_STEPS_A_COMMIT = 400


class HistoryRead(NamedTuple):
    """How many of the sessions have been read for pitfalls."""

    sessions: int = 0
    new: int = 0
    """Of those, the ones that were read for the first time, or had grown."""
    left: int = 0
    """Older sessions that are still unread."""


def learn_history(
    project: Project, *, most_commands: int | None = None, cancelled: Callable[[], bool] = bool
) -> HistoryRead:
    """Read what the index gained since the last call, or only its newest `most_commands`.

    All that followed an unread session is read again, since a later success retires what it teaches.
    """
    index = Sessions(project)
    everything = index.list(automated=True)
    with Store(Folder(project)) as store:
        learned = store.learned()
        unread = [each for each in everything if learned.get(each.id) != _stamp(each)]
        since = min((each.started for each in unread), default=float("inf"))
        chosen = _newest([each for each in everything if each.ended >= since], most_commands)
        if chosen:
            store.settle_clock(time.time())
            store.let_others_write()
        steps = _in_order_of_time(project, index, store, chosen)
        # Reading and judging take most of the time, and need no lock.
        while batch := list(itertools.islice(steps, _STEPS_A_COMMIT)):
            if cancelled():
                return HistoryRead(len(everything) - len(unread), 0, len(unread))
            for learner, step in batch:
                _judge(step, project.settings.checks, learner.root)
            for learner, step in batch:
                step.time = min(step.time, time.time())
                learner.take(step)
            store.let_others_write()
        for each in chosen:
            store.mark_learned(each.id, min(each.started, time.time()), _stamp(each))
        if chosen:
            store.prune(time.time())
    left = len({each.id for each in unread} - {each.id for each in chosen})
    return HistoryRead(len(everything) - left, len(unread) - left, left)


def _judge(step: Step, extra_checks: tuple[str, ...], root: str) -> None:
    if step.kind == COMMAND and not (step.error or step.pending) and may_be_check(step.text, extra_checks):
        cwd = step.cwd or root
        step.run = judge_for_record(step.text, step.exit_code, step.output, extra_checks, cwd=cwd, root=root)


def _stamp(session: Session) -> str:
    return f"{session.steps} {session.commands} {session.ended} {session.waiting}"


def _newest(sessions: list[Session], most_commands: int | None) -> list[Session]:
    total = 0
    for count, session in enumerate(sessions):
        total += session.commands + 1
        if count and most_commands is not None and total > most_commands:
            return sessions[:count]
    return sessions


def _in_order_of_time(
    project: Project, index: Sessions, store: Store, sessions: list[Session]
) -> Iterator[tuple[Learner, Step]]:
    """The steps of all these sessions, merged by time. Each is read only as far as the others."""
    next_steps: list[tuple[float, int, Step, Learner, Iterator[Step]]] = []
    order = itertools.count()

    def line_up(learner: Learner, steps: Iterator[Step]) -> None:
        if step := next(steps, None):
            heapq.heappush(next_steps, (step.time, next(order), step, learner, steps))

    def until(moment: float) -> Iterator[tuple[Learner, Step]]:
        while next_steps and next_steps[0][0] <= moment:
            _, _, step, learner, rest = heapq.heappop(next_steps)
            yield learner, step
            line_up(learner, rest)

    for session in sorted(sessions, key=lambda each: each.started):
        yield from until(session.started)
        # A subagent's calls reach the hook under its parent's id too.
        learner = Learner(project, session.id, store=store, root=original_checkout(session) or project.root)
        for part in [session, *(index.list(session.id) if session.subagents else [])]:
            line_up(learner, index.steps(part, [COMMAND, READ, EDIT]))
    yield from until(float("inf"))
