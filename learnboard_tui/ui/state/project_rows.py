"""The figures of all the projects, for the overview. It blocks, so it is called from threads."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics import registry
from learnboard_tui.basics.files import stamp
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.loop.decisions.review_count import last_tally
from learnboard_tui.overview.figures import Overview, Summary, watched_files
from learnboard_tui.project import Project
from learnboard_tui.ui.state.history_state import HistoryState

if TYPE_CHECKING:
    from learnboard_tui.loop.decisions.review_count import Tally
    from learnboard_tui.sessions.records import Session
    from learnboard_tui.sessions.store import Sessions
    from learnboard_tui.ui.live.child import Progress
    from learnboard_tui.ui.state.lookout import Glance, Lookout

_SESSIONS_KEPT = 16
_SLICE_SECONDS = 0.25
_SWEEP_SECONDS = 5
_RECOUNT_AFTER_WORK = 120


class ProjectRow(NamedTuple):
    """All that the overview shows of one project."""

    summary: Summary
    glance: Glance | None = None
    sessions: tuple[Session, ...] = ()
    """Those that run, then the latest."""
    session_count: int | None = None


class _AllHistory(HistoryState):
    """The sessions of every project."""

    @cached_property
    def sessions(self) -> Sessions:
        from learnboard_tui.sessions.store import Sessions

        return Sessions(self._project, all_projects=True)

    def learn(self, progress: Progress, cancelled: Callable[[], bool]) -> None:
        """Learn nothing, since a project learns its pitfalls when it is opened."""


class _Measured(NamedTuple):
    project: Project
    files: list[str]
    stamps: list[object]
    glance: Glance | None
    summary: Summary


class ProjectRows:
    """Every project's row. `project` is wherever the user stands, and gives only the settings."""

    def __init__(self, project: Project) -> None:
        self.history = _AllHistory(project)
        self.rows: list[ProjectRow] = []
        self._lock = threading.Lock()
        self._overview = Overview(project)
        self._known: list[registry.KnownProject] = []
        self._measured: dict[str, _Measured] = {}
        self._tallies: dict[str, Tally | None] = {}
        self._roots: dict[str, str] = {}
        """By working directory."""
        self._sessions: dict[str, list[Session]] = {}
        self._generation = 0
        self._listed: object = None
        self._swept = 0.0

    def list_again(self) -> list[ProjectRow]:
        """The rows, with the figures that are known so far. It is quick enough for the first frame."""
        with self._lock:
            self._known = registry.known_projects()
            self._make_rows()
            return self.rows

    def measure(self, lookout: Lookout) -> bool:
        """Renew the figures whose files changed. It stops after a moment; True if some were left."""
        with self._lock:
            deadline = time.monotonic() + _SLICE_SECONDS
            self._group_sessions()
            listed = stamp(registry.registry_folder())
            if listed != self._listed or time.monotonic() > self._swept + _SWEEP_SECONDS:
                lookout.list_again()
                self._known, self._listed, self._swept = lookout.known, listed, time.monotonic()
            lookout.poll()
            left = False
            for known in self._known:
                if known.state == registry.HERE and not (left := time.monotonic() > deadline):
                    self._measure(known, lookout.glance(known.root))
            self._make_rows()
            return left

    def uncounted(self) -> list[Project]:
        """The projects whose items to review need counting, the most recently active first."""
        due = []
        for row in self.rows:
            if (measured := self._measured.get(row.summary.root)) and row.summary.state == registry.HERE:
                tally = self._tallies[row.summary.root] = last_tally(measured.project)
                # Facts have no file in the project, so work there since the count stands for their change.
                worked = tally and tally.time < min(row.summary.active, time.time() - _RECOUNT_AFTER_WORK)
                if not row.summary.off and (worked or not (tally and tally.holds())):
                    due.append(measured.project)
        return due

    def counted(self, project: Project) -> float:
        """Take in its new count, and give what that cost. One that failed is seldom tried again."""
        tally = self._tallies[project.root] = last_tally(project)
        return tally.cost if tally else 60

    def _measure(self, known: registry.KnownProject, glance: Glance | None) -> None:
        last = self._measured.get(known.root)
        if last and last.glance is glance and last.stamps == [stamp(path) for path in last.files]:
            return
        project, files, summary = Project(known.root), [], Summary(*known)
        try:
            files = watched_files(known.root)
            stamps: list[object] = [stamp(path) for path in files]
            summary = self._overview.figures(summary, review=False)
        except (LearnboardError, OSError) as error:
            stamps, summary = [stamp(path) for path in files], summary._replace(problem=explain(error))
        self._measured[known.root] = _Measured(project, files, stamps, glance, summary)
        self._tallies[known.root] = last_tally(project)

    def _group_sessions(self) -> None:
        if self.history.generation == self._generation:
            return
        self._generation = self.history.generation
        try:
            self.history.read()
        except (LearnboardError, OSError) as error:
            self.history.problems = [explain(error)]
        every = self.history.by_id
        main = [each for each in every.values() if each.parent not in every]
        if folders := {each.cwd for each in main} - self._roots.keys():
            from learnboard_tui.sessions.scope import root_of

            self._roots |= {folder: root_of(folder) for folder in folders}
            # It registers the projects that the sessions name.
            self._overview.refresh(seconds=0)
        by_root = defaultdict(list)
        for session in sorted(main, key=lambda each: -each.ended):
            by_root[self._roots[session.cwd]].append(session)
        self._sessions = by_root

    def _make_rows(self) -> None:
        rows = []
        for known in self._known:
            measured = self._measured.get(known.root) if known.state == registry.HERE else None
            summary = measured.summary if measured else Summary(*known)
            sessions = [] if summary.off else self._sessions.get(known.root, [])
            running = [each for each in sessions if each.running]
            tally = self._tallies.get(known.root) if measured and not summary.off else None
            summary = summary._replace(
                active=max(known.active, summary.active, *(each.ended for each in sessions[:1])),
                running=len(running) if self._generation else None,
                review=tally.items if tally else None,
            )
            latest = tuple(dict.fromkeys([*running, *sessions[:_SESSIONS_KEPT]]))[:_SESSIONS_KEPT]
            count = len(sessions) if self._generation else None
            rows.append(ProjectRow(summary, measured.glance if measured else None, latest, count))
        self.rows = sorted(rows, key=lambda row: (not row.summary.running, -row.summary.active))
