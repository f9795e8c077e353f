"""The project at hand: its root, its private folder and its settings.

The hook builds one on every call, so paths are strings (pathlib is slow to import) and git's files
are read directly.
"""

from __future__ import annotations

import os

from learnboard_tui.config import Settings, load_settings
from learnboard_tui.errors import LearnboardError
from learnboard_tui.folders import user_dir

STATE_FOLDER = ".learnboard"
_GITIGNORE = b"# All but the settings is private to you.\n*\n!config.toml\n"


class Project:
    """Making one reads little and writes nothing."""

    def __init__(
        self, root: str | os.PathLike[str], *, file: str | None = None, sandbox: str | None = None
    ) -> None:
        """`file` names the notebook. A `sandbox` folder stands in for the user's stored data."""
        self.root = os.path.realpath(root)
        self.state_dir = os.path.join(self.root, STATE_FOLDER)
        self.config_file = os.path.join(self.state_dir, "config.toml")
        self.data_dir = os.path.join(sandbox, "data") if sandbox else user_dir("data")
        self.cache_dir = os.path.join(sandbox, "cache") if sandbox else user_dir("cache")
        self._flags: dict[str, object] = {"file": os.path.abspath(file)} if file else {}
        if sandbox:
            self._flags = {"file": "", "database_url": "", **self._flags}
        self._settings: Settings | None = None
        self._git_top, self._git_dir = _find_git(self.root)

    @classmethod
    def find(cls, start: str | os.PathLike[str] = ".", *, file: str | None = None) -> Project:
        """The project around `start`: the nearest folder with `.git` or `.learnboard`, else `start`."""
        folder = os.path.realpath(start)
        for parent in _upward(folder):
            if os.path.exists(f"{parent}/.git") or os.path.isdir(f"{parent}/{STATE_FOLDER}"):
                return cls(parent, file=file)
        return cls(folder, file=file)

    @property
    def name(self) -> str:
        return os.path.basename(self.root) or self.root

    @property
    def settings(self) -> Settings:
        return self._settings or self.reload_settings()

    @property
    def config_files(self) -> list[str]:
        """A second worktree shares the ledger, so the main one's settings lie under its own."""
        return list(dict.fromkeys((os.path.join(self.shared_dir, "config.toml"), self.config_file)))

    def reload_settings(self) -> Settings:
        self._settings = load_settings(self.root, self.config_files, self._flags)
        return self._settings

    @property
    def git_common_dir(self) -> str | None:
        """The git folder that all worktrees share; None outside a repository."""
        if self._git_dir is None:
            return None
        common = _first_line(os.path.join(self._git_dir, "commondir"))
        return os.path.realpath(os.path.join(self._git_dir, common))

    @property
    def main_root(self) -> str:
        """This project's root in the repository's main worktree."""
        common = self.git_common_dir
        if common is None or common == self._git_dir:
            return self.root
        top = os.path.dirname(common) if os.path.basename(common) == ".git" else common
        return os.path.normpath(os.path.join(top, os.path.relpath(self.root, self._git_top)))

    @property
    def shared_dir(self) -> str:
        """The private folder that all worktrees share. The ledger lives here."""
        return os.path.join(self.main_root, STATE_FOLDER)

    @property
    def branch(self) -> str:
        """The branch, a short commit id on a detached head, or "" outside a repository."""
        head = _first_line(os.path.join(self._git_dir, "HEAD")) if self._git_dir else ""
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:8]


def make_private_dir(folder: str) -> str:
    """Create a project's `state_dir` or `shared_dir`, ignored by git. Only writes call this."""
    if os.path.islink(folder):
        raise LearnboardError(f"{folder} is a link, which could lead out of the project; make it a folder.")
    ignore = os.path.join(folder, ".gitignore")
    if not os.path.lexists(ignore):
        from learnboard_tui.files import write_atomic

        os.makedirs(folder, mode=0o700, exist_ok=True)
        write_atomic(ignore, _GITIGNORE, durable=False)
    return folder


def _upward(folder: str) -> list[str]:
    chain = [folder]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    return chain


def _find_git(root: str) -> tuple[str, str | None]:
    """The worktree's top and its git folder."""
    for top in _upward(root):
        marker = os.path.join(top, ".git")
        if os.path.isdir(marker):
            return top, os.path.realpath(marker)
        if (pointer := _first_line(marker)).startswith("gitdir: "):
            return top, os.path.realpath(os.path.join(top, pointer.removeprefix("gitdir: ")))
    return root, None


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""
