"""A project's sessions: the one door to the transcripts and what is kept of them."""

from __future__ import annotations

import builtins
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar, cast

from learnboard_tui.basics.files import stamp
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.project import Project
from learnboard_tui.sessions import signs, told
from learnboard_tui.sessions.catalog import Catalog
from learnboard_tui.sessions.database import FILE, SHIFT, connected, folder_in, is_damage, set_aside, span
from learnboard_tui.sessions.keeping import purging
from learnboard_tui.sessions.keeping.forgotten import Forgotten, list_path
from learnboard_tui.sessions.keeping.homes import Homes
from learnboard_tui.sessions.keeping.judging import judge_all
from learnboard_tui.sessions.keeping.refreshing import Progress, Refresh
from learnboard_tui.sessions.records import Match, Said, Session
from learnboard_tui.sessions.scope import UNPLACED, Consent, NoSessions, Scope, reads_history
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, Step

if TYPE_CHECKING:
    from learnboard_tui.sessions.summary import Summary

_Result = TypeVar("_Result")
_SETTLED_SECONDS = 30
"""How long a change to another project's settings can go unseen by a board or a server."""


class Sessions:
    """Making one reads nothing, it holds nothing open, and any thread may use it.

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
        deadline = None if seconds is None else time.monotonic() + seconds
        report = progress or (lambda done, total: None)

        def stop() -> bool:
            return bool(cancelled and cancelled()) or (deadline is not None and time.monotonic() > deadline)

        def run(database: sqlite3.Connection) -> bool:
            refresh = Refresh(database, Scope(self.project, self.all_projects), report, stop)
            refresh.run(self._homes)
            self.problems += refresh.problems
            self.complete = refresh.complete
            if not self._verdicts:
                return refresh.changed
            scope = Scope(self.project, self.all_projects)
            due = "SELECT number, id, parent, cwd, root FROM transcripts WHERE steps AND NOT judged"
            rows = database.execute(f"{due} ORDER BY started DESC").fetchall()
            transcripts = [number for number, *identity in rows if scope.holds(*identity)]
            return judge_all(database, transcripts, self.project.settings.checks, stop) or refresh.changed

        enabled = self.enabled
        if enabled and time.monotonic() < self._settled_until and self._settled == self._on_disk():
            return False
        self._settled_until = 0
        self.problems, self.complete = [], not enabled
        changed = enabled and self._in_store(run)
        consent = Consent(self.project)
        self.problems += filter(None, [consent.forgotten.problem])
        self.problems += [
            f"The kept sessions were damaged, and some may be missing. Delete {path} to end this message."
            for path in set_aside(self._folder)
        ]
        changed = self.purge(consent) or changed
        if enabled and self.complete and not self.problems and not stop():
            self._settled = (self._homes.listed, self._own_stamps())
            self._settled_until = time.monotonic() + _SETTLED_SECONDS
        return changed

    def _on_disk(self) -> object:
        return self._homes.transcripts([]), self._own_stamps()

    def _own_stamps(self) -> object:
        return stamp(os.path.join(self._folder, FILE)), stamp(list_path(self.project.data_dir))

    def purge(self, consent: Consent) -> bool:
        """Erase, for all projects, what `consent` refuses. True if there was any."""
        purging.erase_old_index(self.project)
        signs.sweep(self.project.data_dir, consent.refuses)
        if consent.refuses_all:
            purging.purge_all(self.project)
        return self._if_stored(lambda database: purging.purge(database, consent), False)

    def remask(self, apply: bool, *, only_if_older: bool = False) -> bool:
        """Mask all projects' sessions with today's detector. True if it finds a secret."""
        from learnboard_tui.sessions.keeping.remasking import remask

        purging.erase_old_index(self.project)
        return self._if_stored(lambda database: remask(database, self.project, apply, only_if_older), False)

    def place_all(self) -> None:
        """Learn from its first lines where each new session ran, so that a purge knows whose it is."""
        self._in_store(lambda database: self._glance(database, bool))

    def roots(self) -> builtins.list[str]:
        """Of all the projects that the store knows."""
        query = "SELECT DISTINCT root FROM transcripts WHERE root NOT IN ('', ?)"
        return self._if_stored(lambda database: [row[0] for row in database.execute(query, (UNPLACED,))], [])

    def kept_ids(self) -> set[str]:
        """Of all the sessions whose text the store holds, also those that a setting hides."""
        query = "SELECT id FROM transcripts WHERE steps"
        return self._if_stored(lambda database: {each for (each,) in database.execute(query)}, set())

    def starts(self, cancelled: Callable[[], bool] = bool) -> dict[str, float]:
        """Each folder that a session started in, with when it was last used. It reads only first lines."""

        def find(database: sqlite3.Connection) -> dict[str, float]:
            self._glance(database, cancelled)
            scope = Scope(self.project, self.all_projects)
            query = "SELECT id, parent, cwd, root, max(started, ended) AS used FROM transcripts ORDER BY used"
            return {row[2]: row[4] for row in database.execute(query) if scope.holds(*row[:4])}

        return self._using(find, {})

    def judge(self, session: Session) -> None:
        """Judge just this one's checks now."""
        checks = self.project.settings.checks
        self._using(lambda database: judge_all(database, [_number(database, session)], checks, bool), False)

    def watch_paths(self) -> builtins.list[str]:
        """The folders under which a change calls for a `refresh`."""
        folders = [*(folder for _, folder in self._homes.every_folder()), told.folder_of(self.project)]
        return [folder for folder in folders if os.path.isdir(folder)] if self.enabled else []

    def list(self, parent: str = "", *, automated: bool = False) -> builtins.list[Session]:
        """People's sessions, newest first, or also the `automated`; with a `parent`, its subagents."""
        found = self._using(lambda database: self._catalog(database).under(parent), [])
        return [each for each in found if automated or parent or not each.automated]

    def active_since(self, moment: float) -> builtins.list[Session]:
        """As `list`, but quick however many older ones are kept."""

        def find(database: sqlite3.Connection) -> list[Session]:
            query = (
                "SELECT iif(parent = '', id, parent) FROM transcripts WHERE ended >= ? ORDER BY ended DESC"
            )
            ids = [each for (each,) in database.execute(f"{query} LIMIT 10000", (moment,))]
            return Catalog(database, Scope(self.project, self.all_projects), ids).under("")

        return [each for each in self._using(find, []) if not each.automated]

    def said(self) -> dict[Session, builtins.list[Said]]:
        """What people typed, and nothing that a client, a script or a model wrote; the oldest session first.

        It opens no transcript. A slash command with no words after it says nothing, and is left out.
        """

        def collect(database: sqlite3.Connection) -> dict[Session, list[Said]]:
            typed: dict[int, list[Said]] = {}
            for row in database.execute(
                "SELECT time, text, number FROM steps INDEXED BY steps_typed"
                f" WHERE kind = '{PROMPT}' AND NOT copied_from AND (text NOT LIKE '/%' OR text LIKE '% %')"
            ):
                typed.setdefault(row[2] >> SHIFT, []).append(Said(*row))
            sessions = reversed(self._catalog(database).sessions.items())
            return {session: typed[number] for number, session in sessions if number in typed}

        return self._using(collect, {})

    def editors_of(self, path: str) -> set[str]:
        """The ids of the sessions that edited this file, or one in this folder, in any checkout."""
        path = os.path.realpath(path)
        owner = Project.find(path)
        inner = os.path.relpath(path, owner.root)

        def find(database: sqlite3.Connection) -> set[str]:
            found = set()
            for number, session in self._catalog(database).sessions.items():
                trees = {session.tree, *checkouts} if session.root == owner.main_root else {owner.root}
                wanted = tuple(os.path.normpath(os.path.join(tree, inner)) + os.sep for tree in trees)
                if any(f"{each}{os.sep}".startswith(wanted) for each in _edited(database, number)):
                    found |= {session.id, session.parent}
            return found

        checkouts = owner.worktrees(deleted=True)
        return self._using(find, set())

    def edited(self, session: Session) -> builtins.list[str]:
        """The files that it changed with its own edit tools, the latest last."""
        return self._using(lambda database: _edited(database, _number(database, session)), [])

    def get(self, session: str) -> Session:
        """By its id, or by a start or end of it that no other has."""

        def find(database: sqlite3.Connection) -> list[Session]:
            query = "SELECT DISTINCT id FROM transcripts WHERE instr(id, ?) LIMIT 10000"
            ids = [each for (each,) in database.execute(query, (one_line(session),))]
            return Catalog(database, Scope(self.project, self.all_projects), ids).named(session)

        found = self._using(find, [])
        if len(found) == 1:
            return found[0]
        if found:
            raise LearnboardError(f"{len(found)} sessions have {session!r} in their id; give more of it.")
        raise NotFoundError(f"There is no session {session!r}; `learnboard session list` lists them.")

    def summary(self, session: Session) -> Summary:
        """Where its work stands, with its checks judged."""
        from learnboard_tui.sessions.summary import summarize

        def find(database: sqlite3.Connection) -> Summary | None:
            family = Catalog(database, Scope(self.project, self.all_projects), [session.id]).sessions
            number = _number(database, session)
            return summarize(database, family[number], number, [*family]) if number in family else None

        self.judge(session)
        if summary := self._using(find, None):
            return summary
        raise NotFoundError(f"Session {session.id} is no longer kept.")

    def length(self, session: Session) -> int:
        """Of its timeline."""
        return self._using(lambda database: len(self._order(database, session)), 0)

    def timeline(self, session: Session, offset: int = 0, limit: int = 100) -> builtins.list[Step]:
        """A page of its steps and of what it was told, masked. A negative `offset` counts from the end."""
        return self._using(lambda db: _shown(db, session, self._order(db, session)[offset:][:limit]), [])

    def whole_timeline(self, session: Session) -> Iterator[Step]:
        """All of it, with only a page in memory."""
        from functools import partial

        from learnboard_tui.sessions.loading import PAGE

        order = self._using(lambda database: self._order(database, session), [])
        for start in range(0, len(order), PAGE):
            yield from self._using(partial(_shown, session=session, wanted=order[start : start + PAGE]), [])

    def position(self, session: Session, *, step: int = 0, call: str = "", time: float = 0) -> int:
        """Where in the timeline a `Match.step` is, or a call, or else the last step up to a time."""

        def find(database: sqlite3.Connection) -> int:
            own = "SELECT number FROM steps WHERE number BETWEEN ? AND ? AND NOT copied_from"
            found = database.execute(
                f"{own} AND (number = ? OR id = ? OR time <= ?)"
                " ORDER BY number = ? DESC, id = ? DESC, number DESC",
                (*span(_number(database, session)), step, call or None, time, step, call or None),
            ).fetchone()
            return self._order(database, session).index(found[0]) if found else 0

        return self._using(find, 0)

    def last_step(self, session: Session) -> Step | None:
        """As far as the store has it."""
        from learnboard_tui.sessions.loading import indexed_steps

        def find(database: sqlite3.Connection) -> Step | None:
            numbers = _own_steps(database, _number(database, session), "ORDER BY number DESC LIMIT 1")
            return next((step for _, _, step in indexed_steps(database, numbers)), None)

        return self._using(find, None)

    def search(self, query: str, limit: int = 20, *, automated: bool = False) -> builtins.list[Match]:
        """People's sessions with all the words, or also the `automated`, best first; not the one asking."""
        from learnboard_tui.sessions.searching import search

        scope = Scope(self.project, self.all_projects)
        return self._using(lambda database: search(database, scope, query, limit, automated), [])

    def history(self, kinds: Sequence[str] = ()) -> Iterator[tuple[Session, Iterator[Step]]]:
        """Every session and subagent, oldest first, with its `steps`."""
        every = self._using(lambda database: [*self._catalog(database).sessions.values()], [])
        return ((session, self.steps(session, kinds)) for session in reversed(every))

    def steps(self, session: Session, kinds: Sequence[str] = ()) -> Iterator[Step]:
        """Its own steps, or those of some kinds: whole, NOT masked, and read as they are asked for.

        They are for learning in order. So a background command stays pending, as its result came out of turn.
        """
        from functools import partial

        from learnboard_tui.sessions.loading import PAGE, whole_steps

        only = f"AND kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        numbers = self._using(lambda db: _own_steps(db, _number(db, session), only, kinds), [])
        for start in range(0, len(numbers), PAGE):
            for step in self._using(partial(whole_steps, numbers=numbers[start : start + PAGE]), []):
                step.pending = step.pending or step.background
                yield step

    def kept_steps(self, session: Session) -> builtins.list[Step]:
        """Its own steps as the store has them: masked, with error lines for an output, and no diffs."""
        from learnboard_tui.sessions.loading import indexed_steps

        def read(database: sqlite3.Connection) -> list[Step]:
            numbers = _own_steps(database, _number(database, session), "")
            return [step for _, _, step in indexed_steps(database, numbers)]

        return self._using(read, [])

    def actions(self) -> dict[Session, builtins.list[Step]]:
        """All commands and edits as `kept_steps` has them, oldest first, to try a rule on.

        The rare command that was too long to keep whole comes from its transcript, NOT masked.
        """
        from learnboard_tui.sessions.loading import indexed_steps, whole_steps

        def collect(database: sqlite3.Connection) -> dict[Session, list[Step]]:
            found = {}
            for number, session in reversed(self._catalog(database).sessions.items()):
                numbers = _own_steps(database, number, "AND kind IN (?, ?)", [COMMAND, EDIT])
                steps = {
                    each: row[2] for each, row in zip(numbers, indexed_steps(database, numbers), strict=False)
                }
                cut = [each for each, step in steps.items() if step.text.endswith("…")]
                steps.update(zip(cut, whole_steps(database, cut), strict=False))
                found[session] = [*steps.values()]
            return found

        return self._using(collect, {})

    def forget(self, session: Session) -> builtins.list[str]:
        """For good, with its subagents and what it was told. Gives their ids."""

        def steps_by_session(database: sqlite3.Connection) -> dict[str, list[int]]:
            query = "SELECT key FROM steps WHERE number BETWEEN ? AND ? AND NOT copied_from"
            found: dict[str, list[int]] = {session.id: []}
            for number, each in self._catalog(database).family(session.id).items():
                found.setdefault(each.id, []).extend(key for (key,) in database.execute(query, span(number)))
            return found

        family = self._using(steps_by_session, {session.id: []})
        Forgotten(self.project.data_dir).add(family)
        self.purge(Consent(self.project))
        return [*family]

    def _glance(self, database: sqlite3.Connection, cancelled: Callable[[], bool]) -> None:
        glance = Refresh(database, NoSessions(self.project, False), lambda done, total: None, cancelled)
        glance.run(self._homes)

    def _catalog(self, database: sqlite3.Connection) -> Catalog:
        return Catalog(database, Scope(self.project, self.all_projects))

    def _order(self, database: sqlite3.Connection, session: Session) -> builtins.list[int | Step]:
        from learnboard_tui.sessions.merging import in_order

        return in_order(database, _number(database, session), told.steps(self.project, session.id))

    def _using(self, work: Callable[[sqlite3.Connection], _Result], when_off: object) -> _Result:
        return self._in_store(work) if self.enabled else cast("_Result", when_off)

    def _if_stored(self, work: Callable[[sqlite3.Connection], _Result], otherwise: object) -> _Result:
        exists = os.path.exists(os.path.join(self._folder, FILE))
        return self._in_store(work) if exists else cast("_Result", otherwise)

    def _in_store(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        try:
            try:
                with connected(self._folder) as database:
                    return work(database)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
            from learnboard_tui.sessions.keeping.salvage import salvage

            salvage(self._folder)
            with connected(self._folder) as database:
                if self.enabled:
                    scope = Scope(self.project, self.all_projects)
                    Refresh(database, scope, lambda done, total: None, bool).run(self._homes)
                return work(database)
        except sqlite3.Error as error:
            raise LearnboardError(f"The sessions in {self._folder} are unavailable: {error}.") from None


def _number(database: sqlite3.Connection, session: Session) -> int:
    found = database.execute("SELECT number FROM transcripts WHERE path = ?", (session.path,)).fetchone()
    return int(found[0]) if found else 0


def _edited(database: sqlite3.Connection, number: int) -> list[str]:
    query = (
        "SELECT text FROM steps WHERE number BETWEEN ? AND ? AND kind = ?"
        " AND NOT (copied_from OR pending) AND error = '' GROUP BY text ORDER BY max(number)"
    )
    return [path for (path,) in database.execute(query, (*span(number), EDIT))]


def _shown(database: sqlite3.Connection, session: Session, wanted: list[int | Step]) -> list[Step]:
    from learnboard_tui.sessions.excerpts import secrets_of
    from learnboard_tui.sessions.loading import masked, whole_steps

    loaded = map(masked, whole_steps(database, [each for each in wanted if isinstance(each, int)]))
    with secrets_of(session.cwd):
        steps = [next(loaded, None) if isinstance(each, int) else each for each in wanted]
    return [step for step in steps if step]


def _own_steps(database: sqlite3.Connection, number: int, more: str, values: Sequence[str] = ()) -> list[int]:
    query = f"SELECT number FROM steps WHERE number BETWEEN ? AND ? AND NOT copied_from {more}"
    return [step for (step,) in database.execute(query, (*span(number), *values))]
