"""The fact graph of one project: the one door for the board, the commands and the MCP server."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

from learnboard_tui.memory.embedding import backfill
from learnboard_tui.memory.model import (
    DECAYED_BELOW,
    STATUSES,
    Change,
    EdgeKind,
    Event,
    Fact,
    ImportReport,
    Neighbour,
    Pair,
    Progress,
    Remembered,
    SearchResult,
    Status,
)
from learnboard_tui.memory.operations import lifecycle
from learnboard_tui.memory.operations.context import FactContext
from learnboard_tui.memory.operations.masking import mask_secrets
from learnboard_tui.memory.operations.neighbours import correction_of, neighbours_in, undecided_pairs
from learnboard_tui.memory.operations.remember import remember, unsaved
from learnboard_tui.memory.operations.transaction import find
from learnboard_tui.memory.search import ranking
from learnboard_tui.memory.stores.base import ScopeFilter
from learnboard_tui.project import Project


class Facts:
    """The fact graph, as one project sees it.

    Making one opens nothing, and reading creates no database. Any thread may call any method.

    Every failure is a `LearnboardError`. An id may be cut to its first four characters or more.
    A scope is `global`, `user`, `project`, `project/some/path`, or a path that exists in the project.
    """

    def __init__(
        self,
        project: Project,
        *,
        use_model: bool = True,
        clock: Callable[[], float] = time.time,
        author: str | None = None,
        on_download: Progress | None = None,
        model_patience: float | None = None,
    ) -> None:
        """Without `use_model`, remembering and searching go by keyword unless a call says otherwise.

        The model is loaded, and fetched if need be, by the first call that uses it; `on_download`
        then hears of the bytes, on another thread. After `model_patience` seconds, calls go by keyword
        until it is there. `author` signs the changes in place of the user's name.
        """
        self._graph = FactContext(project, clock, author, on_download, model_patience)
        self._use_model = use_model

    def __enter__(self) -> Facts:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._graph.close()

    @property
    def location(self) -> str:
        """The database's file, or its server without the password."""
        return self._graph.store.location

    @property
    def is_remote(self) -> bool:
        """Whether the store is PostgreSQL, so that any call may wait on the network."""
        return self._graph.mirror is not None

    def version(self) -> str:
        """A value that differs after any write by anyone. One small query: poll it for live updates."""
        return "{}:{}".format(*self._graph.version())

    def get(self, fact_id: str) -> Fact:
        with self._graph.store.reading() as session:
            return self._graph.present(find(session, fact_id))

    def list(
        self,
        *,
        status: Status | None = "active",
        scope: str | None = None,
        tag: str | None = None,
        all_projects: bool = False,
        limit: int | None = None,
    ) -> Sequence[Fact]:
        """Facts, the last confirmed first. A `status` of None means any; a `scope` takes in its paths."""
        graph = self._graph
        realm, path = ("", "") if scope is None else graph.scopes.resolve(scope)
        reach = ScopeFilter(graph.scopes.same(realm)) if realm else graph.visible
        with graph.store.reading() as session:
            condition, values = ("1 = 1", []) if all_projects and not realm else session.within(reach)
            if status:
                condition, values = f"status = ? AND {condition}", [status, *values]
            if path:
                condition += " AND substr(path || '/', 1, ?) = ?"
                values += [len(path) + 1, f"{path}/"]
            cut = "" if limit is None or tag else f"LIMIT {min(max(limit, 0), 1 << 62):d}"
            records = session.records(condition, values, f"ORDER BY confirmed DESC, number DESC {cut}")
        if tag:
            records = [each for each in records if tag.casefold() in map(str.casefold, each.tags)][:limit]
        return [graph.present(record) for record in records]

    def counts(self) -> dict[Status, int]:
        """How many facts of each status this project sees."""
        with self._graph.store.reading() as session:
            return {status: session.count(self._graph.visible, status) for status in STATUSES}

    def history(self, fact_id: str) -> Sequence[Event]:
        """The events of a fact's history, oldest first."""
        with self._graph.store.reading() as session:
            return [Event(*note[1:]) for note in session.notes([find(session, fact_id).id])]

    def neighbours(self, fact_id: str) -> Sequence[Neighbour]:
        """Facts of any status one edge away: successions, then conflicts, then the closest."""
        with self._graph.store.reading() as session:
            return neighbours_in(self._graph, session, find(session, fact_id))

    def corrections(self, fact_ids: Sequence[str]) -> dict[str, Fact]:
        """For each of these whole ids that has one, the latest active fact that came later and conflicts."""
        if not fact_ids:
            return {}
        with self._graph.store.reading() as session:
            records = session.by_ids(fact_ids).values()
            found = {each.id: correction_of(self._graph, session, each) for each in records}
        return {fact_id: self._graph.present(later) for fact_id, later in found.items() if later}

    def search(
        self, query: str, *, scope: str | None = None, limit: int = 5, use_model: bool | None = None
    ) -> SearchResult:
        """The relevant active facts, best first, from `scope` upward or else from the whole project."""
        return ranking.search(self._graph, query, scope, limit, self._wants_model(use_model))

    def pairs(self, limit: int | None = None) -> Sequence[Pair]:
        """For review: conflicting pairs, then close ones. `merge`, `supersede` or `keep_both` settles one."""
        return undecided_pairs(self._graph, limit)

    def stale(self) -> Sequence[Fact]:
        """For review: active facts whose evidence file has changed or gone. `confirm` clears the mark."""
        about_files = self._active("(evidence <> '' OR text LIKE ?)", ["%/%"], "confirmed DESC")
        return [fact for fact in about_files if fact.stale]

    def decayed(self) -> Sequence[Fact]:
        """For review: active facts that have gone unconfirmed for long, the weakest first."""
        half_life = self._graph.half_life_days * 86400.0
        below = self._graph.clock(), half_life, math.log2(DECAYED_BELOW)
        found = self._active("log_confidence - (? - confirmed) / ? < ?", below, "number")
        return sorted(found, key=lambda fact: fact.confidence)

    def remember(
        self,
        text: str,
        *,
        scope: str | None = None,
        tags: Iterable[str] = (),
        evidence: Iterable[str] = (),
        supersedes: str | None = None,
        use_model: bool | None = None,
    ) -> Remembered:
        """Store a fact and link it to its neighbours. Text that is already active is confirmed instead.

        `supersedes` retires that fact in the same transaction, and lends its scope and tags if none
        are given. Otherwise the scope is `project`. Evidence is commands, or paths from the root.
        """
        record = unsaved(self._graph, text, scope, tags, evidence)
        if supersedes is not None:
            with self._graph.store.reading() as session:
                old = find(session, supersedes)
            record = record._replace(tags=record.tags or old.tags)
            if scope is None:
                record = record._replace(realm=old.realm, path=old.path)
        return remember(self._graph, record, supersedes, self._wants_model(use_model))

    def confirm(self, fact_id: str) -> Change:
        """Raise the confidence, renew the time, and accept the evidence files as they now are."""
        return self._graph.change(lambda edit: lifecycle.confirm(edit, fact_id))

    def invalidate(self, fact_id: str, reason: str) -> Change:
        return self._graph.change(lambda edit: lifecycle.invalidate(edit, fact_id, reason))

    def restore(self, fact_id: str) -> Change:
        """Make a retired fact active again. It then conflicts with the one that superseded it."""
        return self._graph.change(lambda edit: lifecycle.restore(edit, fact_id))

    def supersede(self, old_id: str, new_id: str) -> Change:
        """Retire one fact in favour of another. For new text, use `remember(text, supersedes=old_id)`."""
        return self._graph.change(lambda edit: lifecycle.supersede(edit, old_id, new_id))

    def merge(self, keep_id: str, drop_id: str) -> Change:
        """Two facts say the same: one is superseded, and the other gains its tags, evidence and links."""
        return self._graph.change(lambda edit: lifecycle.merge(edit, keep_id, drop_id))

    def keep_both(self, first_id: str, second_id: str) -> Change:
        """Both facts are right: they stay related, and leave the review list."""
        return self._graph.change(lambda edit: lifecycle.keep_both(edit, first_id, second_id))

    def link(self, first_id: str, second_id: str, kind: EdgeKind = "related") -> Change:
        """Set the edge between two facts. With `supersedes`, the first retires the second."""
        return self._graph.change(lambda edit: lifecycle.link(edit, first_id, second_id, kind))

    def unlink(self, first_id: str, second_id: str) -> Change:
        return self._graph.change(lambda edit: lifecycle.unlink(edit, first_id, second_id))

    def forget(self, fact_id: str) -> Change:
        """Erase a fact with its history and edges. Only the returned change can bring it back."""
        return self._graph.change(lambda edit: lifecycle.forget(edit, fact_id))

    def undo(self, change: Change) -> Change:
        """Apply the inverse of a change. Refused if what it touched has been changed again since."""
        return self._graph.change(lambda edit: lifecycle.undo(edit, change))

    def load_model(self) -> None:
        """Fetch and load the model now, or raise `ModelError`."""
        self._graph.model.load()

    def unembedded(self) -> int:
        """How many active facts have no vector from the model that is set. Loads no model."""
        return len(backfill.unembedded(self._graph))

    def reembed(self, progress: Progress | None = None) -> int:
        """Give those facts their vectors, and return how many. It can be stopped and run again."""
        return backfill.reembed(self._graph, progress)

    def refresh_mirror(self) -> None:
        """Update the local copy of a PostgreSQL store that hooks read. Writes and `version` do it too."""
        self._graph.version()

    def export(self, file: BinaryIO, *, all_projects: bool = True) -> int:
        """Write facts with their history and edges as JSON Lines, and return how many."""
        from learnboard_tui.memory.exchange.export_import import export

        return export(self._graph, file, all_projects)

    def import_path(self, path: str, *, scope: str | None = None, preview: bool = False) -> ImportReport:
        """Read an export, an auto-memory folder or Markdown. Safe to repeat; `reembed` adds the vectors."""
        from learnboard_tui.memory.exchange.import_path import import_path

        return import_path(self._graph, path, scope, preview)

    def mask_secrets(self, *, apply: bool) -> bool:
        """Whether a fact or its history holds a secret. With `apply` it is masked, which cannot be undone."""
        return mask_secrets(self._graph, apply)

    def _active(self, condition: str, values: Sequence[object], order: str) -> Sequence[Fact]:
        with self._graph.store.reading() as session:
            visible, realms = session.within(self._graph.visible)
            where = f"status = 'active' AND {visible} AND {condition}"
            records = session.records(where, [*realms, *values], f"ORDER BY {order}")
        return [self._graph.present(record) for record in records]

    def _wants_model(self, use_model: bool | None) -> bool:
        return self._use_model if use_model is None else use_model
