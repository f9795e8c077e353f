"""What the hook derives from the notebooks, kept in the user's cache until a file or the code changes."""

from __future__ import annotations

import contextlib
import marshal
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from learnboard_tui.basics.code_stamp import code_stamp
from learnboard_tui.basics.files import stamp, write_atomic
from learnboard_tui.loop.context.sources import UnavailableSources
from learnboard_tui.loop.tracking.hook_state import cache_folder
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Snapshot

T = TypeVar("T")

_CODE = code_stamp("loop", "notebook", "keywords", "memory/search")
# Some file systems round times, so a file this fresh could change again and keep its stamp.
_SETTLED_NANOSECONDS = 2 * 10**9


def prepared(
    project: Project,
    gaps: UnavailableSources,
    name: str,
    derive: Callable[[Snapshot], T],
    also: object = None,
) -> T:
    """`derive` returns plain tuples, lists and dicts. `also` is whatever else they depend on."""
    settings = project.settings
    places = settings.file, settings.notebooks
    given = repr((_CODE, places, settings.accept_at, settings.sections, settings.columns, also))
    slot = os.path.join(cache_folder(project), name)
    try:
        with open(slot, "rb") as file:
            kept_given, versions, kept = marshal.loads(file.read())
        if kept_given == given and all(stamp(path) == version for path, version in versions):
            return cast("T", kept)
    except (OSError, EOFError, ValueError, TypeError):
        pass
    from learnboard_tui.notebook.library import Library

    versions = [(path, stamp(path)) for path in Library(project).watched_paths()]
    settled = all(version is None or is_settled(version) for _, version in versions)
    book = gaps.notebook(project, None, skim=True)
    value = derive(book)
    # A file that cannot be read may come to be, and keep its stamp.
    if settled and book.notebooks and all(each.is_readable for each in book.notebooks):
        with contextlib.suppress(OSError):
            record = given, versions, cast("Any", value)
            write_atomic(slot, marshal.dumps(record), private=True, durable=False)
    return value


def is_settled(version: tuple[int, int, int]) -> bool:
    return abs(time.time_ns() - version[2]) > _SETTLED_NANOSECONDS
