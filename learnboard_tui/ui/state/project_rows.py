"""Works out the rows of Now, for all projects. It blocks, so it is called from threads."""

from __future__ import annotations

import contextlib
import datetime
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics import registry
from learnboard_tui.basics.files import stamp
from learnboard_tui.config import user_config_file
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.learn.reflect.reading import ReadingState as Reflected
from learnboard_tui.learn.reflect.reading import backlog
from learnboard_tui.loop.decisions.review_count import Tally, last_tally
from learnboard_tui.overview.figures import Overview
from learnboard_tui.project import Project
from learnboard_tui.sessions.records import Session, Tokens
from learnboard_tui.sessions.signs import ASKING, ENDED, IDLE, WORKING
from learnboard_tui.sessions.state import Ask, States
from learnboard_tui.sessions.store import Sessions
from learnboard_tui.sessions.unfinished import last_of_each_branch, why_unfinished
from learnboard_tui.sessions.usage import tokens_by_day
from learnboard_tui.ui.state.history_state import HistoryState
from learnboard_tui.ui.state.now_rows import GIVEN_UP_SECONDS, AgentRow, ProjectRow, Usage, listed_projects

if TYPE_CHECKING:
    from learnboard_tui.sessions.summary import Summary
    from learnboard_tui.ui.live.child import Progress
    from learnboard_tui.ui.state.lookout import Lookout

SWEEP_SECONDS = 10.0
_SLICE_SECONDS = 0.25
_RECOUNT_AFTER_WORK = 120
_LATEST_KEPT = 6
_UNFINISHED_SHOWN, _UNFINISHED_TRIED = 5, 30
_URGENCY = (ASKING, WORKING, IDLE, ENDED)


class _AllHistory(HistoryState):
    """The sessions of every project."""

    @cached_property
    def sessions(self) -> Sessions:
        return Sessions(self.project, all_projects=True)

    def read(self) -> None:
        self.by_id = {session.id: session for session in reversed(self.sessions.every())}

    def learn(self, progress: Progress, cancelled: Callable[[], bool]) -> None:
        """Learn nothing, since a project learns its pitfalls when it is opened."""


class _Measured(NamedTuple):
    project: Project
    files: list[str]
    made_from: list[object]
    off: bool
    problem: str
    unreflected: int


class ProjectRows:
    """The agents and the projects. `home` is wherever the user stands."""

    def __init__(self, home: Project, lookout: Lookout) -> None:
        self.history = _AllHistory(home)
        self.agents: list[AgentRow] = []
        self.projects: list[ProjectRow] = []
        self._home, self._lookout = home, lookout
        self._lock = threading.Lock()
        self._known = listed_projects(home)
        self._measured: dict[str, _Measured] = {}
        self._unswept: list[str] = []
        self._tallies: dict[str, Tally | None] = {}
        self._summaries: dict[str, tuple[object, Summary | None]] = {}
        self._peoples: dict[str, list[Session]] = {}
        """By root, the last active first."""
        self._days: dict[str, tuple[tuple[datetime.date, Usage], ...]] = {}
        self._followed: list[Session] = []
        """Those that are open, or may be unfinished."""
        self._generation = 0
        self._sweep_at = 0.0

    def look_again(self) -> None:
        self._sweep_at = 0

    def measure(self) -> bool:
        """Renew what has changed. It stops after a moment; True if some was left."""
        with self._lock:
            deadline = time.monotonic() + _SLICE_SECONDS
            if self.history.generation != self._generation:
                self._read_sessions()
            if not self._unswept and time.monotonic() > self._sweep_at:
                self._sweep_at = time.monotonic() + SWEEP_SECONDS
                self._known = self._list_again()
                self._unswept = [each.root for each in reversed(self._known) if each.state == registry.HERE]
            is_left = any(time.monotonic() > deadline for _ in self._steps())
            self._list_agents()
            self.projects = sorted(map(self._project_row, self._known), key=lambda row: -row.time)
            return is_left

    def with_asks(self, asks: Sequence[Ask]) -> list[AgentRow]:
        """The agents, after those that ask. A hook tells of these before any transcript does."""
        rows = {row.id: row for row in self.agents}
        asking = []
        for ask in asks:
            summary = row.summary if (row := rows.pop(ask.session, None)) else None
            session = self.history.by_id.get(ask.session)
            asking.append(
                AgentRow(ask.session, ask.client, ask.root, ASKING, ask.time, ask.question, session, summary)
            )
        return [*asking, *rows.values()]

    def uncounted(self) -> list[Project]:
        """The projects whose items to review need counting, the most recently active first."""
        due = []
        for row in self.projects:
            if (measured := self._measured.get(row.root)) and row.known.state == registry.HERE:
                tally = self._tallies[row.root] = last_tally(measured.project)
                # Facts have no file in the project, so work there since the count stands for their change.
                worked = tally and tally.time < min(row.time, time.time() - _RECOUNT_AFTER_WORK)
                if not row.off and (worked or not (tally and tally.holds())):
                    due.append(measured.project)
        return due

    def counted(self, project: Project) -> float:
        """Take in its new count, and give what that cost. One that failed is seldom tried again."""
        tally = self._tallies[project.root] = last_tally(project)
        return tally.cost if tally else 60

    def _list_again(self) -> list[registry.KnownProject]:
        if self._home.is_sandbox:
            return self._known
        self._lookout.list_again()
        self._lookout.poll()
        return self._lookout.known

    def _steps(self) -> Iterator[None]:
        """The slow work, a piece at a time."""
        for session in self._followed:
            made_from = session.steps, session.ended, session.waiting
            if self._summaries.get(session.id, (None,))[0] != made_from:
                self._summaries[session.id] = made_from, self._summary(session)
                yield
        while self._unswept:
            self._measure(self._unswept.pop())
            yield

    def _project_at(self, root: str) -> Project:
        return self._home if self._home.is_sandbox else Project(root)

    def _summary(self, session: Session) -> Summary | None:
        # Its own project's settings say which commands are checks.
        with contextlib.suppress(LearnboardError, OSError):
            return Sessions(self._project_at(session.root)).summary(session)
        return None

    def _prompts(self, root: str) -> int:
        return sum(each.prompts for each in self._peoples.get(root, ()))

    def _measure(self, root: str) -> None:
        self._lookout.glance(root)
        prompts, last = self._prompts(root), self._measured.get(root)
        if last and last.made_from == [prompts, *map(stamp, last.files)]:
            return
        if last and self.history.progress is not None:
            return  # Counting takes all the prompts, and more are coming.
        project, off, problem, unreflected = self._project_at(root), False, "", 0
        files = [project.config_file, user_config_file()]
        try:
            files.append(Reflected(project).path)
            off, unreflected = bool(project.opted_out), backlog(project).prompts if prompts else 0
        except (LearnboardError, OSError) as error:
            problem = explain(error)
        made_from: list[object] = [prompts, *map(stamp, files)]
        self._measured[root] = _Measured(project, files, made_from, off, problem, unreflected)
        self._tallies[root] = last_tally(project)

    def _read_sessions(self) -> None:
        self._generation, before = self.history.generation, self.history.by_id
        try:
            self.history.read()
        except (LearnboardError, OSError) as error:
            self.history.problems = [explain(error)]
        every = self.history.by_id
        if {each.root for each in every.values()} - {each.root for each in before.values()}:
            # It registers the projects that the sessions name.
            Overview(self._home).refresh(seconds=0)
            self._unswept, self._sweep_at = [], 0
        by_root: defaultdict[str, list[Session]] = defaultdict(list)
        for session in sorted(every.values(), key=lambda each: -each.ended):
            by_root[session.root].append(session)
        self._peoples = {
            root: [each for each in sessions if not (each.parent or each.automated)]
            for root, sessions in by_root.items()
        }
        self._unswept += [
            root
            for root, measured in self._measured.items()
            if measured.made_from[0] != self._prompts(root) and root not in self._unswept
        ]
        self._days = {root: _by_day(sessions) for root, sessions in by_root.items()}
        self._followed = self._worth_following()
        self._summaries = {each.id: kept for each in self._followed if (kept := self._summaries.get(each.id))}

    def _worth_following(self) -> list[Session]:
        live: list[Session] = []
        last: list[Session] = []
        for sessions in self._peoples.values():
            live += [each for each in sessions if each.state != ENDED]
            recent = [each for each in sessions if each.ended > sessions[0].ended - GIVEN_UP_SECONDS]
            last += last_of_each_branch(recent).values()
        # Checks that were never judged may have failed.
        doubtful = [each for each in last if each.checks is None or why_unfinished(each)]
        latest = sorted(doubtful, key=lambda each: -each.ended)[:_UNFINISHED_TRIED]
        return list(dict.fromkeys([*live, *latest]))

    def _list_agents(self) -> None:
        states, rows, unfinished = States(self._home.data_dir), [], []
        here = {each.root for each in self._known if each.state == registry.HERE}
        for each in self._followed:
            summary = self._summaries.get(each.id, (None, None))[1]
            state, question = states.of(each)
            session = each._replace(state=state, outcome=(summary.session if summary else each).outcome)
            row = AgentRow(each.id, each.client, each.root, state, each.ended, question, session, summary)
            if state != ENDED:
                rows.append(row)
            elif why_unfinished(session) and session.root in here:
                unfinished.append(row)
        # Those that work keep their places, however their steps come.
        rows.sort(key=lambda row: (_URGENCY.index(row.state), -row.session.started if row.session else 0))
        self.agents = [*rows, *sorted(unfinished, key=lambda row: -row.time)[:_UNFINISHED_SHOWN]]

    def _project_row(self, known: registry.KnownProject) -> ProjectRow:
        sessions = self._peoples.get(known.root, [])
        known = known._replace(active=max(known.active, sessions[0].ended if sessions else 0))
        days = self._days.get(known.root, ()) if self._generation else None
        row = ProjectRow(known, sessions=tuple(sessions[:_LATEST_KEPT]), days=days)
        if not (measured := self._measured.get(known.root)) or known.state != registry.HERE:
            return row
        if measured.off:
            return ProjectRow(known, off=True)
        tally = self._tallies.get(known.root)
        return row._replace(
            problem=measured.problem,
            review=tally.items if tally else 0,
            unreflected=measured.unreflected,
            glance=self._lookout.glance(known.root),
        )


def _by_day(sessions: list[Session]) -> tuple[tuple[datetime.date, Usage], ...]:
    """The usage of each day. As in Stats, it counts only people's sessions, but everyone's tokens."""
    prompts: defaultdict[str, list[int]] = defaultdict(list)
    for session in sessions:
        if not (session.parent or session.automated):
            prompts[session.day].append(session.prompts)
    tokens, days = tokens_by_day(sessions), []
    for day in sorted({*prompts, *tokens}, reverse=True):
        spent = tokens.get(day, Tokens())
        usage = Usage(len(prompts[day]), sum(prompts[day]), sum(spent), spent.cache_read, spent.output)
        days.append((datetime.date.fromisoformat(day), usage))
    return tuple(days)
