"""A project's pitfalls: listing, briefing and dismissing them."""

from __future__ import annotations

import os
import posixpath
import time

from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.pitfalls import records
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.records import Pitfall, WorkingCommand
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.pitfalls.store import Store

_MOST_BRIEFED = {records.COMMAND: 5, records.PATH: 3, records.LINT: 3}
_SAME_LANGUAGE = ({".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts"}, {".yml", ".yaml"}, {".md", ".mdx"})
# Many folders have a file of such a name, so the name alone says nothing.
_COMMON_STEMS = ("index", "main", "mod", "__init__", "readme", "types", "utils", "package", "page", "route")


class Pitfalls:
    """Each call opens the store for itself, so any thread may make it. Reading creates nothing."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._folder = Folder(project)

    @property
    def watched_files(self) -> list[str]:
        return [self._folder.database]

    def all(self, *, everything: bool = False) -> list[Pitfall]:
        """The active ones, most costly first. `everything` adds the retired, faded and dismissed."""
        if not os.path.exists(self._folder.database):
            return []
        with self._store() as store:
            found = [each for each in store.pitfalls(least=2, only_open=not everything) if each.is_proven]
        self._look_at_paths(found)
        found.sort(key=lambda each: (each.state != records.ACTIVE, -len(each.sessions), -each.count, each.id))
        return [each for each in found if everything or each.state == records.ACTIVE]

    def get(self, id: str) -> Pitfall:
        """By its id, or a start of it that no other has."""
        found = [each for each in self.all(everything=True) if id and each.id.startswith(id)]
        if len(found) != 1:
            problem = "More than one pitfall starts with" if found else "There is no pitfall"
            raise LearnboardError(f"{problem} {id[:40]!r}; `learnboard pitfall list --all` shows the ids.")
        return found[0]

    def dismiss(self, id: str) -> Pitfall:
        """Never tell it again, however often it is seen. `restore` takes that back."""
        return self._set_dismissed(id, True)

    def restore(self, id: str) -> Pitfall:
        return self._set_dismissed(id, False)

    def working_commands(self) -> list[WorkingCommand]:
        """For test, lint and build, the command that lately passed in the most sessions."""
        if not os.path.exists(self._folder.database):
            return []
        with self._store() as store:
            passes = store.passes()
        best: dict[str, WorkingCommand] = {}
        for each in passes:
            if each.kind not in best and not self._is_refused_now(each.command):
                best[each.kind] = each
        return [best[kind] for kind in ("test", "lint", "build") if kind in best]

    def briefing_lines(self) -> list[str]:
        """Most useful first. Pass what was really sent to `mark_briefed`."""
        lines = [each.text for each in self._briefed()]
        if working := [each for each in self.working_commands() if each.sessions > 1]:
            commands = "; ".join(f"{each.kind} `{each.command}`" for each in working)
            lines.append(f"Commands that work here: {commands}.")
        return lines

    def mark_briefed(self, briefing: str) -> None:
        """Start the count of sightings "after it was told" for each pitfall that this text names."""
        if new := [each for each in self._briefed() if each.first_told is None and each.text in briefing]:
            with self._store() as store:
                for each in new:
                    store.mark_told(each.id, "", time.time())

    def _briefed(self) -> list[Pitfall]:
        active = self.all()
        return [
            pitfall
            for kind, most in _MOST_BRIEFED.items()
            for pitfall in [each for each in active if each.kind == kind][:most]
        ]

    def _is_refused_now(self, command: str) -> bool:
        from learnboard_tui.pitfalls.calls import calls_of
        from learnboard_tui.pitfalls.mistake import Mistake

        told = [Mistake(*fields) for is_told, *fields in self._folder.watched(command) if is_told]
        return any(each.call_in(calls_of(command, self._root), self._root) for each in told)

    def _look_at_paths(self, pitfalls: list[Pitfall]) -> None:
        """The hook hears of no read that works, so the disk says whether a path is still missing."""
        missing = []
        for each in pitfalls:
            if each.kind == records.PATH and each.state == records.ACTIVE:
                if os.path.lexists(os.path.join(self._root, each.subject)):
                    each.state = records.RETIRED
                else:
                    missing.append(each)
        if missing:
            places = _locate(self._root, [each.subject for each in missing])
            for each in missing:
                each.worked = places.get(each.subject, "")

    def _set_dismissed(self, id: str, dismissed: bool) -> Pitfall:
        id = self.get(id).id
        with self._store() as store:
            store.set_dismissed(id, dismissed)
        return self.get(id)

    def _store(self) -> Store:
        from learnboard_tui.pitfalls.store import Store

        return Store(self._folder)


def _locate(root: str, missing: list[str]) -> dict[str, str]:
    """For each path, the project's one file that is most like it, if one stands out."""
    from learnboard_tui.basics.git import ask_git

    listed = ask_git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", timeout=0.5) or b""
    files = os.fsdecode(listed).split("\0")
    places = {}
    for path in missing:
        stem = posixpath.splitext(posixpath.basename(path))[0]
        alike = {file for file in files if stem in file and os.path.lexists(os.path.join(root, file))}
        ranked = sorted(((_likeness(path, file), file) for file in alike), reverse=True)
        if ranked and ranked[0][0] > (ranked[1][0] if ranked[1:] else 0):
            places[path] = one_line(ranked[0][1])
    return places


def _likeness(path: str, file: str) -> int:
    """How many parts their ends share; 0 if they are not the same file."""
    (wanted, suffix), (found, other) = posixpath.splitext(path), posixpath.splitext(file)
    if suffix != other and not any({suffix, other} <= family for family in _SAME_LANGUAGE):
        return 0
    ends = [wanted.split("/")[::-1], found.split("/")[::-1]]
    shared = next((at for at, pair in enumerate(zip(*ends, strict=False)) if pair[0] != pair[1]), None)
    shared = min(map(len, ends)) if shared is None else shared
    return 0 if shared == 1 and wanted != found and ends[0][0].lower() in _COMMON_STEMS else shared
