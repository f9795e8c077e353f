"""Where the user left off in a project: the tab, and the last denial that was seen."""

from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import write_atomic

if TYPE_CHECKING:
    from learnboard_tui.project import Project

_FORMAT = 1


class Bookmark(NamedTuple):
    """What the board remembers of one project between launches."""

    tab: str
    seen_until: float
    """Denials up to this time need no more attention."""


def read_bookmark(project: Project) -> Bookmark | None:
    try:
        with open(bookmark_file(project), "rb") as file:
            kept = codec.decode(file.read())
        return Bookmark(str(kept["tab"]), float(kept["seen_until"])) if kept["v"] == _FORMAT else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def write_bookmark(project: Project, bookmark: Bookmark) -> None:
    """Keep the bookmark, if that is possible. The board works as well without it."""
    if kept := read_bookmark(project):
        # Another board may have shown later denials.
        bookmark = bookmark._replace(seen_until=max(kept.seen_until, bookmark.seen_until))
    with contextlib.suppress(OSError):
        data = codec.encode({"v": _FORMAT, **bookmark._asdict()})
        write_atomic(bookmark_file(project), data, private=True, durable=False)


def bookmark_file(project: Project) -> str:
    return os.path.join(project.cache_dir, "board", f"{codec.digest(project.main_root)}.json")
