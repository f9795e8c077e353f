"""What the hook derives from the notebook, kept in the user's cache until the file or the code changes."""

from __future__ import annotations

import contextlib
import marshal
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from learnboard_tui.code_stamp import code_stamp
from learnboard_tui.files import stamp, write_atomic
from learnboard_tui.loop.sources.unavailable import UnavailableSources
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
    given = repr((_CODE, settings.file, settings.accept_at, settings.sections, settings.columns, also))
    slot = os.path.join(cache_folder(project), name)
    try:
        with open(slot, "rb") as file:
            kept_given, path, preferred, version, kept = marshal.loads(file.read())
        if (kept_given, version) == (given, stamp(path)) and (preferred or path == _find(project)[0]):
            return cast("T", kept)
    except (OSError, EOFError, ValueError, TypeError):
        pass
    path, preferred = _find(project)
    version = stamp(path)
    settled = version is not None and is_settled(version)
    book = gaps.notebook(project, None, skim=True)
    value = derive(book)
    if settled and book.text and book.path == path:
        record = given, path, preferred, version, cast("Any", value)
        with contextlib.suppress(OSError):
            write_atomic(slot, marshal.dumps(record), private=True, durable=False)
    return value


def is_settled(version: tuple[int, int, int]) -> bool:
    return abs(time.time_ns() - version[2]) > _SETTLED_NANOSECONDS


def _find(project: Project) -> tuple[str, bool]:
    """The notebook's path, and whether no other file could take its place."""
    from learnboard_tui.notebook.file import NotebookFile

    notebook = NotebookFile(project)
    return notebook.path, notebook.path == notebook.candidates[0]
