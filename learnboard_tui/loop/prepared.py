"""What the hook derives from the notebook, kept in the user's cache until the file changes."""

from __future__ import annotations

import marshal
import os
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

from learnboard_tui.files import stamp, write_atomic
from learnboard_tui.loop.missing import Gaps
from learnboard_tui.loop.session import cache_folder
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.model import Snapshot
from learnboard_tui.project import Project

T = TypeVar("T")

# Some file systems round times, so a file this fresh could change again and keep its stamp.
_SETTLED_NANOSECONDS = 2 * 10**9


def prepared(
    project: Project, gaps: Gaps, name: str, derive: Callable[[Snapshot], T], also: object = None
) -> T:
    """`derive` returns plain tuples, lists and dicts. `also` is whatever else they depend on."""
    path, settings = Notebook(project).path, project.settings
    version, code = stamp(path), stamp(os.path.dirname(__file__))
    key = repr((path, version, code, settings.accept_at, settings.sections, settings.columns, also))
    slot = os.path.join(cache_folder(project), name)
    try:
        with open(slot, "rb") as file:
            kept_key, kept = marshal.loads(file.read())
        if kept_key == key:
            return cast("T", kept)
    except (OSError, EOFError, ValueError, TypeError):
        pass
    settled = version is not None and abs(time.time_ns() - version[2]) > _SETTLED_NANOSECONDS
    book = gaps.notebook(project, None)
    value = derive(book)
    if settled and book.text:
        try:
            write_atomic(slot, marshal.dumps((key, cast("Any", value))), private=True, durable=False)
        except OSError:
            return value
    return value
