"""One search across all of the user's projects."""

from __future__ import annotations

import itertools
from collections.abc import Collection
from typing import NamedTuple

from learnboard_tui.basics import registry
from learnboard_tui.loop.context.sources import Missing
from learnboard_tui.loop.search import INDEXING_SECONDS, KINDS, Finder, session_line, sessions_beside
from learnboard_tui.notebook.search import SearchIndex
from learnboard_tui.overview.figures import Overview
from learnboard_tui.project import Project
from learnboard_tui.sessions.records import Match
from learnboard_tui.sessions.store import Sessions


class ProjectHit(NamedTuple):
    """A `Hit`, and the project in which it was found."""

    kind: str
    id: str
    text: str
    root: str
    project: str
    """Its name."""
    step: int = 0
    """Of a session: for `Sessions.position`."""


class AllProjects:
    """A `Finder` over all projects but those that opted out. It is slow to make and quick to ask."""

    def __init__(self, project: Project, *, refresh: bool = True) -> None:
        """What all projects share, such as a global fact, is found once: in `project` if that is one."""
        if refresh:
            Overview(project).refresh(seconds=INDEXING_SECONDS)
        projects = [project] if project.is_marked else []
        projects += [
            Project(known.root)
            for known in registry.known_projects()
            if known.state == registry.HERE and not (project.is_marked and known.root == project.main_root)
        ]
        self._finders = {
            each.root: Finder(each, refresh=False) for each in projects or [project] if not each.opted_out
        }
        self._sessions = Sessions(project, all_projects=True)
        self.missing = tuple(
            Missing(f"{gap.memory} of {registry.name_of(root)}", gap.reason)
            for root, finder in self._finders.items()
            for gap in finder.missing
        )

    def search(self, query: str, limit: int = 30, kinds: Collection[str] = KINDS) -> list[ProjectHit]:
        """The best first, then sessions, which get at least a third of the room."""
        found = self._memory_hits(query, limit, set(kinds) - {"session"})
        matches = sessions_beside(found, self._sessions, query, limit) if "session" in kinds else []
        sessions = list(map(_session_hit, matches))
        return found[: limit - len(sessions)] + sessions

    def _memory_hits(self, query: str, limit: int, kinds: Collection[str]) -> list[ProjectHit]:
        each_projects = [
            [ProjectHit(*hit[:3], root, registry.name_of(root)) for hit in finder.search(query, limit, kinds)]
            for root, finder in self._finders.items()
        ]
        unique: dict[tuple[str, ...], ProjectHit] = {}
        for hit in filter(None, itertools.chain(*itertools.zip_longest(*each_projects))):
            unique.setdefault(hit[:3], hit)
        hits = list(unique.values())
        best = SearchIndex([hit.text for hit in hits]).search(query)
        return [hits[position] for position in dict.fromkeys([*best, *range(len(hits))])][:limit]


def _session_hit(match: Match) -> ProjectHit:
    root, line = Project.find(match.session.cwd).main_root, session_line(match)
    return ProjectHit("session", match.session.id, line, root, registry.name_of(root), match.step)
