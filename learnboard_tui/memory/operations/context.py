"""What every operation works with: the store, the scopes, the model, the clock and the author."""

from __future__ import annotations

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from learnboard_tui.basics.git import ask_git
from learnboard_tui.basics.text import one_line
from learnboard_tui.memory.embedding.loader import ModelLoader
from learnboard_tui.memory.errors import StoreError
from learnboard_tui.memory.model import Change, Fact, Progress, Record
from learnboard_tui.memory.operations.staleness import changes
from learnboard_tui.memory.operations.transaction import Edit
from learnboard_tui.memory.scopes import Scopes
from learnboard_tui.memory.stores import sqlite_common
from learnboard_tui.memory.stores.base import FactStore, ScopeFilter, StoreTransaction, StoreVersion
from learnboard_tui.memory.stores.location import facts_file
from learnboard_tui.memory.stores.mirror import Mirror
from learnboard_tui.memory.stores.sqlite import SqliteStore
from learnboard_tui.project import Project


class FactContext:
    """What every operation on facts needs: the store, the scopes, the model and the author."""

    def __init__(
        self,
        project: Project,
        clock: Callable[[], float],
        author: str | None,
        on_download: Progress | None,
        model_patience: float | None,
    ) -> None:
        self.project = project
        self.clock = clock
        self.scopes = Scopes(project)
        self.visible = ScopeFilter(self.scopes.realms)
        self.model = ModelLoader(project.settings.model, on_download, model_patience)
        self.embedded_up_to = StoreVersion("", 0)
        """Every visible fact written up to this version has its vector."""
        self._totals: dict[tuple[str, ...], tuple[int, int]] = {}
        self._author = author
        self._url = project.settings.database_url
        self.half_life_days = project.settings.half_life_days
        self._file = facts_file(project)
        self.mirror = Mirror(self._file) if self._url else None

    @cached_property
    def store(self) -> FactStore:
        if not self._url:
            return SqliteStore(self._file)
        from learnboard_tui.memory.stores.postgres import PostgresStore

        return PostgresStore(self._url, lambda: self._identity)

    @cached_property
    def author(self) -> str:
        return self._author or author_name(self.project)

    @cached_property
    def _identity(self) -> str:
        """Whose `user` scope it is in a shared database. It should not change from project to project."""
        project = self.project
        email = _git_config(project, "--global", "user.email") or _git_config(project, "user.email")
        return one_line(project.settings.author or email.lower() or _login(), 200)

    def close(self) -> None:
        if "store" in vars(self):
            self.store.close()
        if self.mirror:
            self.mirror.close()

    def version(self) -> StoreVersion:
        if self.mirror:
            return self.mirror.refresh(self.store)
        with self.store.reading() as session:
            return session.version()

    @contextmanager
    def editing(self) -> Iterator[Edit]:
        author = self.author
        with self.store.writing() as session:
            yield Edit(session, self.scopes, author, self.clock(), self.half_life_days)
        self.written()

    def written(self) -> None:
        self.scopes.pin()
        if self.mirror:
            # The write is safe by now, so a server that has just gone must not report it as failed.
            with suppress(StoreError):
                self.version()

    def change(self, operation: Callable[[Edit], Change]) -> Change:
        with self.editing() as edit:
            return operation(edit)

    def rough_total(self, session: StoreTransaction, reach: ScopeFilter) -> int:
        """How many active facts there are, for weighing terms. A large store is not counted each time."""
        total, uses = self._totals.get(reach.realms, (0, 0))
        if uses >= total // 500:
            total, uses = session.count(ScopeFilter(reach.realms)), 0
        self._totals[reach.realms] = total, uses + 1
        return total

    def confidence(self, record: Record) -> float:
        return sqlite_common.decayed(record.confidence, self.clock() - record.confirmed, self.half_life_days)

    def present(self, record: Record) -> Fact:
        is_active = record.status == "active"
        return Fact(
            record.id,
            record.text,
            self.scopes.label(record.realm, record.path),
            record.status,
            self.confidence(record),
            record.created,
            record.confirmed,
            record.author,
            record.tags,
            record.evidence and tuple(item for item in record.evidence if item.text),
            record.reason,
            changes(self.scopes, record.realm, record.text, record.evidence) if is_active else (),
        )


def author_name(project: Project) -> str:
    return one_line(project.settings.author or _git_config(project, "user.name") or _login(), 100)


def _git_config(project: Project, *arguments: str) -> str:
    return (ask_git(project.root, "config", *arguments, timeout=10) or b"").decode(errors="replace").strip()


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"
