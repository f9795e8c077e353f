"""How many items wait for review, kept in the cache.

Finding them loads the embedding model and compares every pair, so the board has a child process do it.
"""

from __future__ import annotations

import contextlib
import os
import time
from typing import NamedTuple

from learnboard_tui.basics import cache, codec
from learnboard_tui.basics.files import stamp
from learnboard_tui.config import user_config_file
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project

# Facts decay and files go with no write that we could see.
_LIFETIME_SECONDS = 6 * 3600


class Tally(NamedTuple):
    """A count of review items, and what it was made from."""

    items: int
    time: float
    cost: float
    """Seconds of processor time."""
    facts: str
    """The version of the fact store; empty if that was unavailable."""
    stamps: dict[str, str]

    def holds(self, facts: str | None = None) -> bool:
        """Whether it is still right. Without their version, a change to the facts goes unnoticed."""
        return (
            0 <= time.time() - self.time < _LIFETIME_SECONDS
            and facts in (None, self.facts)
            and all(str(stamp(path)) == then for path, then in self.stamps.items())
        )


def last_tally(project: Project) -> Tally | None:
    """The latest count, even if it no longer holds."""
    kept = cache.load(_file(project), Tally._fields)
    return Tally(*kept) if kept else None


def count_again(project: Project) -> Tally:
    from learnboard_tui.learn.reflect.store import WAITING, Instructions
    from learnboard_tui.loop.review import review_items
    from learnboard_tui.memory.facts import Facts
    from learnboard_tui.sessions.database import FILE, folder_in

    # Taken first, so that a write during the count calls for another.
    stamps, version = {path: str(stamp(path)) for path in _sources(project)}, ""
    kept_sessions = os.path.join(folder_in(project.data_dir), FILE)
    sessions_stamp = str(stamp(kept_sessions))
    with Facts(project, use_model=False) as facts:
        with contextlib.suppress(LearnboardError, OSError):
            version = facts.version()
        items = review_items(project, facts=facts).items
    proposed = [each for each in Instructions.of(project).read().values() if each.decision.status == WAITING]
    if len(proposed) > sum(item.kind == "proposal" for item in items):
        # A proposal is hidden while its sessions are being read again, and comes back with them.
        stamps[kept_sessions] = sessions_stamp
    tally = Tally(len(items), time.time(), time.process_time(), version, stamps)
    cache.save(_file(project), Tally._fields, tuple(tally))
    return tally


def _sources(project: Project) -> list[str]:
    from learnboard_tui.learn.reflect.store import Instructions
    from learnboard_tui.loop.journal import state_files
    from learnboard_tui.notebook.library import Library
    from learnboard_tui.rules import records
    from learnboard_tui.rules.book import Rules

    rules = [path for path in Rules(project).watched_files() if not path.endswith(records.FIRINGS)]
    settings = [*project.config_files, user_config_file()]
    return [
        *Library(project).watched_paths(),
        *state_files(project),
        *rules,
        *settings,
        Instructions.of(project).path,
    ]


def _file(project: Project) -> str:
    named = project.settings.file if project.settings.sources.get("file") == "flag" else ""
    return os.path.join(project.cache_dir, "review", codec.digest(project.root, named))
