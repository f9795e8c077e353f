"""Answering from the log's newest lines alone, so that most hook calls never open the index."""

from __future__ import annotations

import os

from learnboard_tui.basics import cache
from learnboard_tui.ledger.storage.log import Log, bookmark
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

_MOST_SCANNED = 8 << 20
_MOST_SCANNED_AGAIN = 64 << 10
_OPENING = b'{"v":1,'


def from_log(project: Project, words: tuple[str, ...], compute: Callable[[], T]) -> T | None:
    """What `compute` gave, until the log gains a line with one of these values, or of another format.

    None if it never had such a line.
    """
    file = Log(project.shared_dir).open()
    if file is None:
        return None
    slot = os.path.join(project.cache_dir, "ledger", "-".join([project.shared_key, *words]))
    value: T | None
    with file:
        start, mark, value = cache.load(slot, ()) or (0, "", None)
        if mark != bookmark(file, start):
            start, value = 0, None
        end = file.seek(0, os.SEEK_END)
        file.seek(max(start, end - _MOST_SCANNED))
        added = file.read(min(end - start, _MOST_SCANNED))
        mark = bookmark(file, end)
    is_plain = len(added) == end - start and added.count(_OPENING) == added.count(b"\n")
    is_news = not is_plain or any(f'"{word}"'.encode() in added for word in words)
    if is_news:
        value = compute()
    if (is_news or len(added) > _MOST_SCANNED_AGAIN) and added.endswith(b"\n"):
        cache.save(slot, (), (end, mark, value))
    return value
