"""The project at hand: its root, its private folder and its settings.

The hook builds one on every call, so paths are strings (pathlib is slow to import) and git's files
are read directly.
"""

from __future__ import annotations

import os
import time

from learnboard_tui.config import Settings, load_settings
from learnboard_tui.errors import LearnboardError
from learnboard_tui.folders import find_git, first_line, upward, user_dir
from learnboard_tui.trust.state import known_folder

STATE_FOLDER = ".learnboard"
_VERDICT_SECONDS = 1.0


class Project:
    """Making one reads little and writes nothing."""

    def __init__(
        self, root: str | os.PathLike[str], *, file: str | None = None, sandbox: str | None = None
    ) -> None:
        """`file` names the notebook. A `sandbox` folder stands in for the user's stored data."""
        self.root = os.path.realpath(root)
        self.state_dir = os.path.join(self.root, STATE_FOLDER)
        """Holds the files that may be committed. Private ones go in `private_dir` or `shared_dir`."""
        self.config_file = os.path.join(self.state_dir, "config.toml")
        self.data_dir = os.path.join(sandbox, "data") if sandbox else user_dir("data")
        self.cache_dir = os.path.join(sandbox, "cache") if sandbox else user_dir("cache")
        self._flags: dict[str, object] = {"file": os.path.abspath(file)} if file else {}
        if sandbox:
            self._flags = {"file": "", "database_url": "", **self._flags}
        self._settings: Settings | None = None
        self._git_top, self._git_dir = find_git(self.root)
        self.git_common_dir = self._find_common_dir()
        """The git folder that all worktrees share; None outside a repository."""
        self.main_root = self._find_main_root()
        """This project's root in the repository's main worktree."""
        self._is_sandbox = bool(sandbox)
        self._own_folders: dict[str, tuple[float, str]] = {}

    @classmethod
    def find(cls, start: str | os.PathLike[str] = ".", *, file: str | None = None) -> Project:
        """The project around `start`: the nearest folder with `.git` or `.learnboard`, else `start`."""
        folder = os.path.realpath(start)
        for parent in upward(folder):
            if os.path.exists(f"{parent}/.git") or os.path.isdir(f"{parent}/{STATE_FOLDER}"):
                return cls(parent, file=file)
        return cls(folder, file=file)

    @property
    def name(self) -> str:
        return os.path.basename(self.root) or self.root

    @property
    def is_marked(self) -> bool:
        """False in a folder that is no project, such as a home folder, even one whose dotfiles are in git."""
        is_repository = self._git_dir is not None and self.root != os.path.realpath(os.path.expanduser("~"))
        return is_repository or os.path.isdir(self.state_dir)

    @property
    def opted_out(self) -> str:
        """Why hooks and MCP do nothing here, and how to change that; empty if they act."""
        settings = self.settings
        if not settings.enabled:
            is_users = settings.sources["enabled"] == "user"
            remedy = "config set --user enabled true" if is_users else "project on"
            return f"learnboard is off here, by `enabled = false`; `learnboard {remedy}` turns it on."
        for folder in settings.skip:
            from learnboard_tui.files import is_inside

            path = os.path.expanduser(folder) if "\0" not in folder else ""
            if os.path.isabs(path) and (is_inside(self.root, path) or is_inside(self.main_root, path)):
                return f"learnboard is off in {folder}; `learnboard project on` in that folder turns it on."
        return ""

    @property
    def settings(self) -> Settings:
        return self._settings or self.reload_settings()

    @property
    def config_files(self) -> list[str]:
        """A second worktree shares the ledger, so the main one's settings lie under its own."""
        return self.committed_files("config.toml")

    def committed_files(self, name: str) -> list[str]:
        """Where a team's file such as `rules.toml` lies: in the main worktree, then in this one."""
        return [os.path.join(root, STATE_FOLDER, name) for root in dict.fromkeys((self.main_root, self.root))]

    def reload_settings(self) -> Settings:
        self._settings = load_settings(self.root, self.config_files, self._flags)
        return self._settings

    def _find_common_dir(self) -> str | None:
        common = first_line(os.path.join(self._git_dir, "commondir")) if self._git_dir else ""
        if not common or self._git_dir is None:
            return self._git_dir
        common = os.path.realpath(os.path.join(self._git_dir, common))
        # An archive's own `.git` could name any folder; a real worktree's lies in `worktrees/` there.
        return common if os.path.dirname(os.path.dirname(self._git_dir)) == common else self._git_dir

    def _find_main_root(self) -> str:
        common = self.git_common_dir
        if common is None or common == self._git_dir:
            return self.root
        top = os.path.dirname(common) if os.path.basename(common) == ".git" else common
        return os.path.normpath(os.path.join(top, os.path.relpath(self.root, self._git_top)))

    @property
    def shared_dir(self) -> str:
        """The private folder that all worktrees share. The ledger lives here."""
        return self._own_folder(self.main_root)

    @property
    def private_dir(self) -> str:
        """This worktree's private folder. Nothing in it came with a clone, a pull or an archive."""
        return self._own_folder(self.root)

    def _own_folder(self, root: str) -> str:
        """One verdict serves a hook call, while a board or a server notices a later pull."""
        until, own = self._own_folders.get(root, (0.0, ""))
        if own and time.monotonic() < until:
            return own
        folder = os.path.join(root, STATE_FOLDER)
        top, git_dir = (self._git_top, self._git_dir) if root == self.root else find_git(root)
        if not (own := folder if self._is_sandbox else known_folder(folder, git_dir) or ""):
            from learnboard_tui.trust.inspection import settle

            own = settle(folder, top, git_dir)
        self._own_folders[root] = (time.monotonic() + _VERDICT_SECONDS, own)
        return own

    @property
    def branch(self) -> str:
        """The branch, a short commit id on a detached head, or "" outside a repository."""
        head = first_line(os.path.join(self._git_dir, "HEAD")) if self._git_dir else ""
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:8]


def make_private_dir(folder: str) -> str:
    """Create a project's `private_dir` or `shared_dir`, ignored by git. Only writes call this."""
    if os.path.islink(folder):
        raise LearnboardError(f"{folder} is a link, which could lead out of the project; make it a folder.")
    if not os.path.lexists(os.path.join(folder, ".gitignore")):
        from learnboard_tui.trust.inspection import prepare

        prepare(folder)
    return folder
