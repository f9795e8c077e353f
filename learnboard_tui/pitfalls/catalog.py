"""A project's pitfalls: listing, briefing and dismissing them."""

from __future__ import annotations

import os
import time

from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.errors import LearnboardError
from learnboard_tui.pitfalls import records
from learnboard_tui.pitfalls.folder import Folder, place_of
from learnboard_tui.pitfalls.records import Pitfall
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.pitfalls.store import Store
    from learnboard_tui.pitfalls.tree import Tree

_MOST_BRIEFED = {records.COMMAND: 5, records.PATH: 3, records.LINT: 3}
_KINDS_OF_CHECK = ("test", "lint", "typecheck", "build")
# Any agent would try these first.
_OBVIOUS = ("go test ./...", "go build ./...", "cargo test", "cargo build")


class WorkingCommand(NamedTuple):
    """A check that passes here, as agents typed it."""

    kind: str
    command: str
    sessions: int
    last_passed: float


class Pitfalls:
    """Each call opens the store for itself, so any thread may make it. Reading creates nothing."""

    def __init__(self, project: Project) -> None:
        self._project = project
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
        self._check_against_tree([each for each in found if each.state == records.ACTIVE])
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
        """For each kind of check, the command that lately passed in the most sessions."""
        if not os.path.exists(self._folder.database):
            return []
        with self._store() as store:
            passes = list(map(WorkingCommand._make, store.passes()))
        if not (passes := [each for each in passes if each.kind in _KINDS_OF_CHECK]):
            return []
        from learnboard_tui.pitfalls.calls import calls_of
        from learnboard_tui.pitfalls.tree import Tree

        tree = Tree(self._root)
        told = self.all() if self._folder.watched(" ".join(each.command for each in passes)) else []
        refused = [each.mistake for each in told if each.kind == records.COMMAND]
        best: dict[str, WorkingCommand] = {}
        for each in passes:
            if each.kind not in best and not tree.has_lost(each.command, each.last_passed):
                calls = calls_of(each.command, self._root)
                if not any(mistake.call_in(calls, self._root) for mistake in refused):
                    best[each.kind] = each
        return [best[kind] for kind in _KINDS_OF_CHECK if kind in best]

    def briefing_lines(self, loaded: str = "") -> list[str]:
        """Best first, with no command that the `loaded` text names. Pass what was sent to `mark_briefed`."""
        lines = [each.text for each in self._briefed()]
        proven = [
            each for each in self.working_commands() if each.sessions > 1 and each.command not in _OBVIOUS
        ]
        if working := [each for each in proven if each.command not in loaded]:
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
        active = [each for each in self.all() if each.is_likely_again]
        return [
            pitfall
            for kind, most in _MOST_BRIEFED.items()
            for pitfall in [each for each in active if each.kind == kind][:most]
        ]

    def _check_against_tree(self, pitfalls: list[Pitfall]) -> None:
        """An agent that heeds a pitfall never tries it again, so only the files can show that it is over."""
        if not pitfalls:
            return
        from learnboard_tui.pitfalls.tree import Tree

        tree = Tree(self._root)
        for each in pitfalls:
            if each.kind == records.COMMAND:
                tree.review(each)
            elif self._is_over(each, tree):
                each.state = records.RETIRED
            elif each.kind == records.PATH:
                each.worked = tree.place_of(each.subject)

    def _is_over(self, pitfall: Pitfall, tree: Tree) -> bool:
        if pitfall.kind == records.PATH:
            return tree.has(pitfall.subject)
        if pitfall.kind == records.STANDING:
            file, place = [*pitfall.fields, "", ""][2:4]
            is_other_code = (
                place != place_of(self._project, self._root) or tree.last_moved() > pitfall.last_seen
            )
            return is_other_code or (bool(file) and not tree.has_file_ending(file))
        from learnboard_tui.pitfalls.lint_settings import is_switched_off

        return is_switched_off(self._root, pitfall.subject, "".join(pitfall.fields[1:]), pitfall.last_seen)

    def _set_dismissed(self, id: str, dismissed: bool) -> Pitfall:
        id = self.get(id).id
        with self._store() as store:
            store.set_dismissed(id, dismissed)
        return self.get(id)

    def _store(self) -> Store:
        from learnboard_tui.pitfalls.store import Store

        return Store(self._folder)
