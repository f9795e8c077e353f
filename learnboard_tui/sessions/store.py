"""A project's sessions: the one door to the transcripts and what is kept of them."""

from __future__ import annotations

import builtins
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from learnboard_tui.basics.files import stamp
from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.project import Project
from learnboard_tui.sessions import catalog, timeline, told
from learnboard_tui.sessions.catalog import Catalog
from learnboard_tui.sessions.database import FILE, blank, column, connected, folder_in, is_damage, set_aside
from learnboard_tui.sessions.excerpts import secrets_of
from learnboard_tui.sessions.keeping import purging
from learnboard_tui.sessions.keeping.forgotten import Forgotten, list_path
from learnboard_tui.sessions.keeping.homes import Homes
from learnboard_tui.sessions.keeping.refreshing import Progress, Refresh
from learnboard_tui.sessions.records import Match, Said, Session
from learnboard_tui.sessions.scope import Consent, NoSessions, Scope, reads_history, stored_roots
from learnboard_tui.sessions.steps import Step

if TYPE_CHECKING:
    from learnboard_tui.sessions.summary import Summary

_Result = TypeVar("_Result")
_SETTLED_SECONDS = 30
"""How long a board or a server can miss a change to a `.env` file, or to another project's settings."""


class Sessions:
    """A project's past sessions. Making one reads nothing, it holds nothing open, and any thread may use it.

    Only `refresh` looks for new steps; the rest answers from the store as it is. In a project that
    opted out there are no sessions.
    """

    def __init__(
        self,
        project: Project,
        *,
        all_projects: bool = False,
        verdicts: bool = False,
        home: str | None = None,
    ) -> None:
        """With `verdicts`, a refresh also fills in `checks`, `outcome` and each check's `verdict`.

        `home` stands in for the user's home folder. A sandboxed project's is `home` in its sandbox.
        """
        if home is None and project.is_sandbox:
            home = os.path.join(os.path.dirname(project.cache_dir), "home")
        self.project = project
        self.problems: list[str] = []
        """What the last refresh had to skip or repair, as sentences."""
        self.complete = False
        """Whether the last refresh got to the end."""
        self.all_projects = all_projects
        self._verdicts = verdicts
        self._homes = Homes(
            home, lambda: [project.root, project.main_root, *project.worktrees()], project.data_dir
        )
        self._folder = folder_in(project.data_dir)
        self._settled: object = None
        self._settled_until = 0.0

    @property
    def enabled(self) -> bool:
        return reads_history(self.project)

    def refresh(
        self,
        progress: Progress | None = None,
        cancelled: Callable[[], bool] | None = None,
        *,
        seconds: float | None = None,
    ) -> bool:
        """Read what is new, newest first, then judge its checks; True if anything changed.

        With nothing new it costs a `stat` of each transcript. What is read before it is cancelled, or
        before `seconds` are over, is kept.
        """
        enabled = self.enabled
        is_settled = enabled and time.monotonic() < self._settled_until
        if is_settled and self._settled == (self._homes.transcripts([]), self._stamps()):
            return False
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)

        def stop() -> bool:
            return bool(cancelled and cancelled()) or time.monotonic() > deadline

        self.problems, self.complete, self._settled_until = [], not enabled, 0
        changed = enabled and self._in_store(self._read, stop, progress)
        consent = Consent(self.project)
        self.problems += filter(None, [consent.forgotten.problem])
        self.problems += [
            f"The kept sessions were damaged, and some may be missing. Delete {path} to end this message."
            for path in set_aside(self._folder)
        ]
        changed = self.purge(consent) or changed
        if enabled and self.complete and not self.problems and not stop():
            self._settled = self._homes.listed, self._stamps()
            self._settled_until = time.monotonic() + _SETTLED_SECONDS
        return changed

    def watch_paths(self) -> builtins.list[str]:
        """The folders under which a change calls for a `refresh`."""
        folders = [*(folder for _, folder in self._homes.every_folder()), told.folder_of(self.project)]
        return [folder for folder in folders if os.path.isdir(folder)] if self.enabled else []

    def list(self, parent: str = "", *, automated: bool = False) -> builtins.list[Session]:
        """People's sessions, newest first, or also the `automated`; with a `parent`, its subagents."""
        found = self._of_all(Catalog).under(parent)
        return [each for each in found if automated or parent or not each.automated]

    def every(self, ids: Iterable[str] | None = None) -> builtins.list[Session]:
        """Sessions and subagents alike, newest first: all of them, or these with their subagents."""
        return [*self._of_all(Catalog, ids).sessions.values()]

    def active_since(self, moment: float) -> builtins.list[Session]:
        """As `list`, but quick however many older ones are kept."""
        return self._of_all(catalog.active_since, moment)

    def get(self, session: str) -> Session:
        """The session with that id, or with a start or end of it that no other has."""
        found = self._of_all(catalog.named, session)
        if len(found) == 1:
            return found[0]
        if found:
            raise LearnboardError(f"{len(found)} sessions have {session!r} in their id; give more of it.")
        raise NotFoundError(f"There is no session {session!r}; `learnboard session list` lists them.")

    def search(self, query: str, limit: int = 20, *, automated: bool = False) -> builtins.list[Match]:
        """People's sessions with all the words, or also the `automated`, best first; not the one asking."""
        from learnboard_tui.sessions.searching import search

        return self._of_all(search, query, limit, automated)

    def said(self) -> dict[Session, builtins.list[Said]]:
        """What people typed, and nothing that a client, a script or a model wrote; the oldest session first.

        It opens no transcript. A slash command with no words after it says nothing, and is left out.
        """
        return self._of_all(catalog.said)

    def editors_of(self, path: str) -> set[str]:
        """The ids of the sessions that edited this file, or one in this folder, in any checkout."""
        return self._of_all(catalog.editors_of, path)

    def actions(self) -> dict[Session, builtins.list[Step]]:
        """All commands and edits, oldest first, to try a rule on. They are NOT all masked."""
        return self._of_all(catalog.actions)

    def starts(self, cancelled: Callable[[], bool] = bool) -> dict[str, float]:
        """Each folder that a session started in, with when it was last used. It reads only first lines."""
        if self.enabled:
            self.place_all(cancelled)
        return self._of_all(catalog.starts)

    def summary(self, session: Session) -> Summary:
        """Where its work stands, with its checks judged."""
        from learnboard_tui.sessions.keeping.judging import judge
        from learnboard_tui.sessions.summary import summarize

        self._of_one(session, judge, self.project.settings.checks)
        return self._of_all(summarize, session)

    def length(self, session: Session) -> int:
        """The number of steps in its timeline."""
        return len(self._order(session))

    def timeline(self, session: Session, offset: int = 0, limit: int = 100) -> builtins.list[Step]:
        """A page of its steps and of what it was told, masked. A negative `offset` counts from the end."""
        return self._shown(session, self._order(session)[offset:][:limit])

    def whole_timeline(self, session: Session) -> Iterator[Step]:
        """All of its timeline, with only a page in memory."""
        order = self._order(session)
        for start in range(0, len(order), timeline.PAGE):
            yield from self._shown(session, order[start : start + timeline.PAGE])

    def position(self, session: Session, *, step: int = 0, call: str = "", time: float = 0) -> int:
        """Where in the timeline a `Match.step` is, or a call, or else the last step up to a time."""
        found = self._of_one(session, timeline.find_step, step, call, time)
        return next((index for index, each in enumerate(self._order(session)) if each == found), 0)

    def last_step(self, session: Session) -> Step | None:
        """The last of its `kept_steps`."""
        return self._of_one(session, timeline.last_step)

    def kept_steps(self, session: Session) -> builtins.list[Step]:
        """Its own steps as the store has them: masked, with error lines for an output, and no diffs."""
        return self._of_one(session, timeline.own_steps)

    def steps(self, session: Session, kinds: Sequence[str] = ()) -> Iterator[Step]:
        """Its own steps, or those of some kinds: whole, NOT masked, and read as they are asked for.

        They are for learning in order. So a background command stays pending, as its result came out of turn.
        """
        numbers = self._of_one(session, timeline.own_numbers, kinds)
        for start in range(0, len(numbers), timeline.PAGE):
            for step in self._ask(timeline.whole_steps, numbers[start : start + timeline.PAGE]).values():
                step.pending = step.pending or step.background
                yield step

    def forget(self, session: Session) -> builtins.list[str]:
        """Erase a session for good, with its subagents and what it was told. Gives their ids."""
        family = self._of_all(catalog.step_keys, session.id)
        Forgotten(self.project.data_dir).add(family)
        self.purge(Consent(self.project))
        return [*family]

    def purge(self, consent: Consent) -> bool:
        """Erase, for all projects, what `consent` refuses. True if there was any."""
        purging.purge_files(consent)
        return self._is_stored() and self._in_store(purging.purge, consent)

    def remask(self, apply: bool, *, only_if_older: bool = False) -> bool:
        """Mask all projects' sessions with today's detector. True if it finds a secret."""
        from learnboard_tui.sessions.keeping.remasking import remask

        purging.erase_old_index(self.project)
        return self._is_stored() and self._in_store(remask, self.project, apply, only_if_older)

    def place_all(self, cancelled: Callable[[], bool] = bool) -> None:
        """Learn from its first lines where each new session ran, so that a purge knows whose it is."""
        scope = NoSessions(self.project, False)
        self._in_store(lambda database: Refresh(database, scope, cancelled).run(self._homes))

    def roots(self) -> builtins.list[str]:
        """The roots of all the projects that the store knows."""
        return self._in_store(stored_roots) if self._is_stored() else []

    def kept_ids(self) -> set[str]:
        """The ids of all the sessions whose text the store holds, even if a setting hides them."""
        query = "SELECT id FROM transcripts WHERE steps"
        return set(self._in_store(column, query) if self._is_stored() else ())

    def _read(
        self, database: sqlite3.Connection, stop: Callable[[], bool], progress: Progress | None
    ) -> bool:
        refresh = Refresh(database, self._scope(), stop, progress)
        refresh.run(self._homes)
        self.problems += refresh.problems
        self.complete = refresh.complete
        if not self._verdicts:
            return refresh.changed
        from learnboard_tui.sessions.keeping.judging import judge_all

        return judge_all(database, self._scope(), stop) or refresh.changed

    def _order(self, session: Session) -> builtins.list[int | Step]:
        said = told.steps(self.project, session.id) if self.enabled else []
        return self._of_one(session, timeline.in_order, said)

    def _shown(self, session: Session, wanted: builtins.list[int | Step]) -> builtins.list[Step]:
        with secrets_of(session.cwd):
            shown = self._ask(timeline.shown_steps, [each for each in wanted if isinstance(each, int)])
        steps = [shown.get(each) if isinstance(each, int) else each for each in wanted]
        return [step for step in steps if step]

    def _scope(self) -> Scope:
        return Scope(self.project, self.all_projects)

    def _stamps(self) -> object:
        return stamp(os.path.join(self._folder, FILE)), stamp(list_path(self.project.data_dir))

    def _is_stored(self) -> bool:
        return os.path.exists(os.path.join(self._folder, FILE))

    def _of_all(self, query: Callable[..., _Result], *arguments: Any) -> _Result:
        """Ask a query that takes the database and a scope."""
        return self._ask(lambda database: query(database, self._scope(), *arguments))

    def _of_one(self, session: Session, query: Callable[..., _Result], *arguments: Any) -> _Result:
        """Ask a query that takes the database and a transcript's number."""
        return self._ask(lambda database: query(database, catalog.number_of(database, session), *arguments))

    def _ask(self, query: Callable[..., _Result], *arguments: Any) -> _Result:
        """Ask the store, or an empty one if the project opted out."""
        if self.enabled:
            return self._in_store(query, *arguments)
        with blank() as database:
            return query(database, *arguments)

    def _in_store(self, work: Callable[..., _Result], *arguments: Any) -> _Result:
        """Call `work` with the open database. A damaged one is salvaged, and the work is done again."""
        try:
            try:
                with connected(self._folder) as database:
                    return work(database, *arguments)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
            from learnboard_tui.sessions.keeping.salvage import salvage

            salvage(self._folder)
            with connected(self._folder) as database:
                if self.enabled:
                    Refresh(database, self._scope()).run(self._homes)
                return work(database, *arguments)
        except sqlite3.Error as error:
            raise LearnboardError(f"The sessions in {self._folder} are unavailable: {error}.") from None
