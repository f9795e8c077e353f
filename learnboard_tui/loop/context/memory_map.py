"""What the hook needs to tell, without opening a memory, that a prompt or an edit concerns none.

It is read on each edit, so it stays light. `file_notes.py` draws it anew when a memory has changed.
"""

from __future__ import annotations

import marshal
import os

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import stamp, write_atomic
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    Drawn = tuple[str, list[tuple[str, tuple[int, int, int] | None]], str | None, str, bytes]
    """What it was drawn for; each file that it rests on, with its state; the keys of all entries, unless
    there are many; the names, each between line ends; and, packed, the entries under each name."""


class MemoryMap:
    """The keys of a project's lessons and facts, and the files and folders that they name."""

    def __init__(self, project: Project) -> None:
        self._project = project
        _, _, self._keys, self._names, self._entries = _load(project) or _draw(project)

    def has_more_than(self, shown: set[str]) -> bool:
        """Whether there may be a lesson or fact that is not among these keys."""
        return self._keys is None or not shown.issuperset(self._keys.split())

    def about(self, paths: Iterable[str]) -> dict[str, str]:
        """The key of each entry about one of these files, with that file. The most exact come first."""
        found: dict[str, str] = {}
        for path in filter(None, map(self._inside, paths if self._names.strip() else ())):
            parts = path.split("/")
            ends = ["/".join(parts[start:]) for start in range(len(parts))]
            folders = ["/".join(parts[:end]) + "/" for end in range(len(parts) - 1, 0, -1)]
            names = [name for name in (f"/{path}", *ends, *folders) if f"\n{name}\n" in self._names]
            entries = marshal.loads(self._entries) if names else {}
            for key, glob in (entry for name in names for entry in entries[name]):
                if not glob or _matches(path, glob):
                    found.setdefault(key, path)
        return found

    def _inside(self, path: str) -> str:
        top = os.path.join(self._project.root, "")
        path = os.path.normpath(os.path.join(top, path))
        path = path if path.startswith(top) else os.path.realpath(path)
        return path[len(top) :].replace(os.sep, "/") if path.startswith(top) else ""


def _load(project: Project) -> Drawn | None:
    try:
        with open(_file(project), "rb") as file:
            drawn: Drawn = marshal.loads(file.read())
        is_current = drawn[0] == _drawn_for(project) and all(_state(path) == was for path, was in drawn[1])
    except (OSError, EOFError, ValueError, TypeError, LookupError):
        return None
    return drawn if is_current else None


def _draw(project: Project) -> Drawn:
    import contextlib

    from learnboard_tui.loop.context import file_notes
    from learnboard_tui.loop.context.cache import is_settled

    states = [(path, _state(path)) for path in file_notes.memory_files(project)]
    keys, named = file_notes.survey(project)
    all_keys = None if keys is None else " ".join(keys)
    drawn = _drawn_for(project), states, all_keys, "\n".join(["", *named, ""]), marshal.dumps(named)
    if all(state is None or is_settled(state) for _, state in states):
        with contextlib.suppress(OSError):
            write_atomic(_file(project), marshal.dumps(drawn), private=True, durable=False)
    return drawn


def _file(project: Project) -> str:
    return os.path.join(project.cache_dir, "loop", digest(project.root), "map")


def _drawn_for(project: Project) -> str:
    """An upgrade replaces this file, and so every map."""
    settings = project.settings
    given = settings.file, settings.sections, settings.columns, settings.database_url, settings.author
    return digest(repr((stamp(__file__), given, settings.notebooks)))


def _state(path: str) -> tuple[int, int, int] | None:
    """An empty log counts as none, since SQLite makes one for each reader."""
    found = stamp(path)
    return None if found and not found[1] and path.endswith("-wal") else found


def _matches(path: str, glob: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(path, glob) or fnmatchcase(path, glob.replace("**/", ""))
