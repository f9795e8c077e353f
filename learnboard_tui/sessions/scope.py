"""Which sessions may be read, and which are a project's."""

from __future__ import annotations

import os

from learnboard_tui.config import load_settings
from learnboard_tui.jsonl import append_lines, last_bytes
from learnboard_tui.project import Project

_FORGOTTEN = "forgotten-sessions-1.txt"


def reads_history(project: Project) -> bool:
    """A project's config can turn reading off, but not back on against the user's."""
    return project.settings.history and load_settings(project.root, [], {}).history


def root_of(cwd: str) -> str:
    """The main root of the project that a session started in."""
    return Project.find(cwd).main_root if os.path.isabs(cwd) and "\0" not in cwd else ""


def forgotten(project: Project) -> set[str]:
    return set(
        last_bytes(os.path.join(project.data_dir, _FORGOTTEN), 1 << 30).decode(errors="replace").split("\n")
    ) - {""}


def forget(project: Project, ids: list[str]) -> None:
    """The list is with the user's data, so it outlives the index."""
    os.makedirs(project.data_dir, mode=0o700, exist_ok=True)
    append_lines(os.path.join(project.data_dir, _FORGOTTEN), "".join(f"{each}\n" for each in ids).encode())


class Scope:
    """The sessions of one project and its worktrees, or of all projects that allow reading."""

    def __init__(self, project: Project, all_projects: bool) -> None:
        self._all = all_projects
        self._root = project.main_root
        self._trees = [self._root, *project.worktrees(deleted=True)]
        self._forgotten = forgotten(project)
        self._answers: dict[tuple[str, str], bool] = {}

    def holds(self, session: str, parent: str, cwd: str, root: str) -> bool:
        """`root` is what `root_of` said when the transcript was first seen."""
        if session in self._forgotten or parent in self._forgotten or not root:
            return False
        if (cwd, root) not in self._answers:
            self._answers[cwd, root] = self._allows(cwd) if self._all else self._owns(cwd, root)
        return self._answers[cwd, root]

    def _allows(self, cwd: str) -> bool:
        project = Project.find(cwd)
        return project.settings.history and not project.opted_out

    def _owns(self, cwd: str, root: str) -> bool:
        if root != self._root and not self._inside(cwd) and not self._inside(root):
            return False
        if not os.path.isdir(cwd) and root == self._root:
            return True
        found = Project.find(cwd)
        # A repository inside this one is another project. A folder with no mark of its own is not.
        unmarked = not os.path.exists(f"{found.root}/.git") and not os.path.isdir(found.state_dir)
        return found.main_root == self._root or (self._inside(cwd) and (unmarked or not os.path.isdir(cwd)))

    def _inside(self, folder: str) -> bool:
        return any(f"{folder}{os.sep}".startswith(os.path.join(tree, "")) for tree in self._trees)


class NoSessions(Scope):
    """A refresh in this scope reads only where each new session started."""

    def holds(self, session: str, parent: str, cwd: str, root: str) -> bool:
        return False
