"""All of the user's projects at a glance. The list is cheap; its figures are loaded behind it."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from learnboard_tui.basics import registry
from learnboard_tui.basics.hook_faults import last_fired
from learnboard_tui.loop.context.sources import UnavailableSources
from learnboard_tui.project import Project

_LEDGER_SECONDS = 5.0


class ProjectSummary(NamedTuple):
    """One project. `ProjectSummary(*known)` makes one whose figures are not loaded yet."""

    root: str
    name: str
    state: str
    """`here`, `moved` or `gone`."""
    moved_to: str
    active: float
    running: int | None = None
    """Sessions."""
    denials: int | None = None
    """By the ledger and by rules."""
    review: int | None = None
    off: bool = False
    """It has opted out."""
    problem: str = ""
    """Why a figure is missing or too low."""

    def to_json(self) -> dict[str, object]:
        return self._asdict() | {"active": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.active))}


class Overview:
    """Lists the projects and loads their figures. Both read a good deal, so keep them off the UI thread."""

    def __init__(self, project: Project) -> None:
        """`project` is wherever the user stands, which may be in none."""
        self._project = project
        self.complete = False
        """Whether the last refresh read all of the history."""
        self.problems: list[str] = []

    def refresh(
        self, *, seconds: float | None = None, cancelled: Callable[[], bool] | None = None
    ) -> list[ProjectSummary]:
        """Catch up with the sessions, newest first, and list every project with those that run in it."""
        gaps = UnavailableSources()
        running = gaps.read("sessions", lambda: self._read_sessions(seconds, cancelled))
        self.problems = [str(gap) for gap in gaps.missing]
        self.complete = self.complete or running is None
        return [
            ProjectSummary(*known, running=None if running is None else running[known.root])
            for known in registry.known_projects()
        ]

    def figures(self, summary: ProjectSummary) -> ProjectSummary:
        """The same with its denials and its items to review, which may load the model."""
        if summary.state != registry.HERE:
            return summary
        from learnboard_tui.loop.review import review_items

        project = Project(summary.root)
        if project.opted_out:
            return summary._replace(off=True)
        gaps = UnavailableSources()
        fired = gaps.read("ledger", lambda: last_fired(project))
        denials = gaps.read("ledger", lambda: _denials(project))
        waiting = gaps.read("review", lambda: review_items(project))
        missing = (*gaps.missing, *(waiting.missing if waiting else ()))
        return summary._replace(
            active=max(summary.active, fired or 0),
            denials=denials,
            review=summary.review if waiting is None else len(waiting.items),
            off=False,
            problem=" ".join(map(str, missing)),
        )

    def _read_sessions(self, seconds: float | None, cancelled: Callable[[], bool] | None) -> Counter[str]:
        """Remembers the projects that they name, and counts those that run, by root."""
        from learnboard_tui.sessions.store import Sessions

        sessions = Sessions(self._project, all_projects=True)
        sessions.refresh(cancelled=cancelled, seconds=seconds)
        self.complete = sessions.complete
        # The list of projects is the user's own, so a sandbox adds nothing to it.
        starts = {} if self._project.is_sandbox else sessions.starts(cancelled or bool)
        for folder, used in sorted(starts.items(), key=lambda each: -each[1]):
            if os.path.isdir(folder) and (project := Project.find(folder)).is_marked:
                registry.remember(project, seen=used)
        return Counter(Project.find(each.cwd).main_root for each in sessions.list() if each.running)


def _denials(project: Project) -> int:
    from learnboard_tui.ledger.reader import Ledger
    from learnboard_tui.rules.firings import Counts, read_firings

    with Ledger(project, budget=_LEDGER_SECONDS) as ledger:
        return ledger.counts().denials + Counts(read_firings(project)).denied
