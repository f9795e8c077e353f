"""Where a call takes effect. A file belongs to the worktree that holds it, whatever the payload's `cwd`."""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event
from learnboard_tui.basics.files import is_inside
from learnboard_tui.project import Project

_MAX_PLACES = 20


class Places:
    """The projects that one call reaches from its session's."""

    def __init__(self, own: Project, for_user: bool) -> None:
        """Hooks `for_user` serve any project. A project's hooks serve only those that are in use."""
        self._own = own
        self._for_user = for_user
        self._found = {own.root: own}

    def split(self, event: Event) -> list[tuple[Project, Event]]:
        """Each project with its part of the call. Only an edit of several files has more than one."""
        if event.kind in (base.BEFORE_RUN, base.AFTER_RUN):
            return [(self._of_command(event) if event.command else self._of_background_run(event), event)]
        if not event.edits:
            return [(self._holder(event.path) if event.path else self._own, event)]
        parts: dict[Project, Event] = {}
        for edit in event.edits:
            if (project := self._holder(edit.path)) not in parts:
                parts[project] = Event(event.kind, event.session, event.cwd)
                vars(parts[project]).update(vars(event), edits=[])
            parts[project].edits = [*parts[project].edits, edit]
        return list(parts.items())

    def _holder(self, path: str) -> Project:
        if "\0" in path:
            return self._own
        found = Project.find(os.path.join(self._own.root, path))
        if found.root not in self._found:
            self._found[found.root] = found if self._takes_over(found) else self._own
        return self._found[found.root]

    def _takes_over(self, found: Project) -> bool:
        own = self._own
        if own.is_other_worktree(found):
            return True
        # A submodule's or a package's files are judged by the checks of the project around it.
        is_nested = own.is_marked and is_inside(found.root, own.root)
        return not is_nested and found.is_marked and (self._for_user or os.path.isdir(found.shared_dir))

    def _of_command(self, event: Event) -> Project:
        """A command's project: where its last check runs; else where it writes, or where its programs run."""
        from learnboard_tui.ledger.runs.gate import kind_of_check

        programs = event.writes.workplaces[::-1]
        written = [write.path for write in event.writes.named]
        places = list(dict.fromkeys([*written, *(directory for directory, _ in programs)]))[:_MAX_PLACES]
        other = next((each for each in map(self._holder, places) if each is not self._own), None)
        for directory, words in programs if other else ():
            if kind_of_check(words, self._own.settings.checks):
                return self._holder(directory)
        return other or self._own

    def _of_background_run(self, event: Event) -> Project:
        """The project in which the run started, since its end names no command."""
        from learnboard_tui.ledger.storage.session_files import SessionFiles

        projects = (self._own, *map(Project, self._own.worktrees()))
        started = (each for each in projects if SessionFiles(each, event.session).running(event.call_id)[0])
        return next(started, self._own)
