"""Opening each memory, and carrying on without one that is broken or unavailable."""

from __future__ import annotations

import os

from learnboard_tui.basics.cache import cached, code_stamp
from learnboard_tui.basics.text import one_line
from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.errors import explain
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from contextlib import AbstractContextManager
    from typing import TypeVar

    from learnboard_tui.memory.facts import Facts
    from learnboard_tui.notebook.model import Snapshot

    T = TypeVar("T")

CODE = code_stamp("loop", "notebook", "keywords", "memory/search", "memory/stores")
LEDGER_SECONDS = 1.5
"""How long a hook waits for the ledger's index to catch up."""


class Missing(NamedTuple):
    """A memory that could not be read, and why."""

    memory: str
    """Such as `notebook`, `facts` or `ledger`."""
    reason: str
    """One line, with the remedy."""

    def __str__(self) -> str:
        return f"Without the {self.memory}: {self.reason}"


class UnavailableSources:
    """The memories that could not be read, each once."""

    def __init__(self) -> None:
        self._found: dict[str, Missing] = {}

    @property
    def missing(self) -> tuple[Missing, ...]:
        return tuple(self._found.values())

    def add(self, memory: str, reason: str) -> None:
        self._found.setdefault(memory, Missing(memory, one_line(reason)))

    def read(self, memory: str, reader: Callable[[], T]) -> T | None:
        try:
            return reader()
        except Exception as error:  # Damage can surface as any error, and must not cost the other memories.
            self.add(memory, explain(error))
            return None

    def notebook(self, project: Project, snapshot: Snapshot | None, *, skim: bool = False) -> Snapshot:
        """The snapshot given, or a fresh one. A file that can be read but not written is not missing."""
        from learnboard_tui.notebook.library import Library
        from learnboard_tui.notebook.model import KINDS, Snapshot

        if snapshot is None:
            book = Library(project)
            snapshot = self.read("notebook", book.skim if skim else book.read) or Snapshot("")
        if snapshot.problem and not snapshot.text and not any(map(snapshot.entries, KINDS)):
            self.add("notebook", snapshot.problem)
        return snapshot

    def from_notebook(
        self, project: Project, name: str, derive: Callable[[Snapshot], T], also: object = None
    ) -> T:
        """What `derive` makes of the notebooks, cached. `also` is whatever else that depends on."""
        book: Snapshot

        def compute() -> T:
            nonlocal book
            book = self.notebook(project, None, skim=True)
            return derive(book)

        def files() -> list[str]:
            from learnboard_tui.notebook.library import Library

            return Library(project).watched_paths()

        def was_read(_: T) -> bool:
            """A file that cannot be read may come to be, and keep its stamp."""
            return bool(book.notebooks) and all(each.is_readable for each in book.notebooks)

        settings = project.settings
        shape = settings.file, settings.notebooks, settings.accept_at, settings.sections, settings.columns
        slot = os.path.join(project.worktree_cache, name)
        return cached(slot, (CODE, shape, also), compute, files=files, keep_if=was_read)


def opened(project: Project, facts: Facts | None) -> AbstractContextManager[Facts]:
    """The caller's open fact store; else one that loads no model and is closed afterwards."""
    from contextlib import nullcontext

    from learnboard_tui.memory.facts import Facts

    return Facts(project, use_model=False) if facts is None else nullcontext(facts)


def has_edited(project: Project, session: str) -> bool:
    from learnboard_tui.ledger.reader import Ledger

    with Ledger(project, budget=LEDGER_SECONDS) as ledger:
        return any(each.edits for each in ledger.sessions([session]).values())
