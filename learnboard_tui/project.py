"""The project at hand: its root, its private folder and its settings.

The hook builds one on every call, so paths are strings (pathlib is slow to import) and git's files
are read directly.
"""

from __future__ import annotations

import os
import time
from _weakref import ref

from learnboard_tui.basics.cache import cached_digest
from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.folders import STATE_FOLDER as STATE_FOLDER
from learnboard_tui.basics.folders import find_git, first_line, upward, user_dir
from learnboard_tui.basics.path_names import real_path
from learnboard_tui.basics.trust import state
from learnboard_tui.config import Settings, load_settings
from learnboard_tui.errors import LearnboardError

_VERDICT_SECONDS = 1.0


class Project:
    """A project's root, folders and settings. Making one reads little and writes nothing in it."""

    made = 0
    """How many this process has made."""
    _alive: dict[int, ref[Project]] = {}  # noqa: RUF012
    _last_found: Project | None = None

    def __init__(
        self, root: str | os.PathLike[str], *, file: str | None = None, sandbox: str | None = None
    ) -> None:
        """`file` names the notebook. A `sandbox` folder stands in for the user's stored data."""
        self.root = real_path(root)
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
        self._common_dir = self._find_common_dir()
        self._main_root = self._find_main_root()
        self._is_repository = self._git_dir is not None and not _is_home(self.root)
        self.is_sandbox = bool(sandbox)
        """Whether it must leave the user's own data and history alone, as the demo's project does."""
        self._keeps_state_away = False
        self._own_folders: dict[str, tuple[float, str]] = {}
        key, alive = id(self), Project._alive
        alive[key] = ref(self, lambda _: alive.pop(key, None))
        Project.made += 1

    @staticmethod
    def in_use() -> list[Project]:
        """The projects still held, and the last one found. Their secrets are known by value."""
        return [project for each in Project._alive.copy().values() if (project := each())]

    @classmethod
    def find(cls, start: str | os.PathLike[str] = ".", *, file: str | None = None) -> Project:
        """The project around `start`: the nearest folder with `.git` or `.learnboard`, else `start`."""
        folder = real_path(start)
        for parent in upward(folder):
            if os.path.exists(f"{parent}/.git") or os.path.isdir(f"{parent}/{STATE_FOLDER}"):
                found = cls(parent, file=file)._or_part(folder, file)
                break
        else:
            found = cls(folder, file=file)
        Project._last_found = found
        return found

    def _or_part(self, folder: str, file: str | None) -> Project:
        """This project, or an inner one around `folder`, which is one in every worktree and after a sweep."""
        for inner in upward(folder):
            if inner == self.root:
                break
            spare = state.spare_folder(os.path.join(inner, STATE_FOLDER), self._git_top, self.git_common_dir)
            in_main = f"{self.main_root}{inner[len(self.root) :]}/{STATE_FOLDER}"
            if os.path.isdir(in_main) or os.path.isdir(spare):
                return type(self)(inner, file=file)
        return self

    @property
    def name(self) -> str:
        return os.path.basename(self.root) or self.root

    @property
    def git_common_dir(self) -> str | None:
        """The git folder that all worktrees share; None outside a repository."""
        return self._common_dir

    @property
    def main_root(self) -> str:
        """This project's root in the repository's main worktree; in its git folder, if it has none."""
        return self._main_root

    @property
    def shared_key(self) -> str:
        """What names the folders that all worktrees share, among the user's data."""
        return self.key_of(os.path.normcase(self.main_root))

    @property
    def worktree_key(self) -> str:
        """The same for this worktree's own files."""
        return self.key_of(self.root)

    @property
    def worktree_cache(self) -> str:
        """The folder for what is worked out from this worktree's memories."""
        return os.path.join(self.cache_dir, "loop", self.worktree_key)

    def key_of(self, *parts: str) -> str:
        """The digest that names a stored file which most hook calls need."""
        return cached_digest(self.cache_dir, *parts)

    @property
    def is_marked(self) -> bool:
        """Whether it is a project at all. A home folder is none, even one whose dotfiles are in git."""
        return self._is_repository or os.path.isdir(self.state_dir)

    @property
    def is_set_up(self) -> bool:
        """Whether it has a config, as after `init`. In any other, nothing that git shows is made unasked."""
        return any(map(os.path.lexists, self.config_files))

    @property
    def opted_out(self) -> str:
        """Why hooks and MCP do nothing here, and how to change that; empty if they act."""
        settings = self.settings
        if file := settings.doubts.get("enabled"):
            return f"learnboard is off until {file} is mended, as it may hold an opt-out."
        if not settings.enabled:
            is_users = settings.sources["enabled"] == "user"
            remedy = "config set --user enabled true" if is_users else "project on"
            return f"learnboard is off here, by `enabled = false`; `learnboard {remedy}` turns it on."
        if settings.skip:
            from learnboard_tui.basics.skipping import skipped_as

            if folder := skipped_as(settings.skip, self.root, self.main_root, self.data_dir):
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
        common = real_path(os.path.join(self._git_dir, common))
        # An archive's own `.git` could name any folder; a real worktree's lies in `worktrees/` there.
        return common if os.path.dirname(os.path.dirname(self._git_dir)) == common else self._git_dir

    def _find_main_root(self) -> str:
        common = self.git_common_dir
        if common is None or common == self._git_dir:
            return self.root
        top = os.path.dirname(common)
        if os.path.basename(common) != ".git":
            from learnboard_tui.basics.checkouts import main_checkout

            top = main_checkout(common)
        return self._same_place_in(top)

    def _same_place_in(self, top: str) -> str:
        return os.path.normpath(os.path.join(top, os.path.relpath(self.root, self._git_top)))

    @property
    def has_worktrees(self) -> bool:
        return self.git_common_dir is not None and os.access(f"{self.git_common_dir}/worktrees", os.F_OK)

    def worktrees(self, *, deleted: bool = False) -> list[str]:
        """This project's root in each checkout, the main one first. With `deleted`, also those now gone."""
        if self.git_common_dir is None:
            return [self.root]
        from learnboard_tui.basics.checkouts import linked_checkouts

        roots = [self.main_root, *map(self._same_place_in, linked_checkouts(self.git_common_dir)), self.root]
        if self.main_root == self._same_place_in(self.git_common_dir):  # A bare repository.
            del roots[0]
        return [root for root in dict.fromkeys(roots) if deleted or os.path.isdir(root)]

    def is_other_worktree(self, other: Project) -> bool:
        """Whether `other` lies in another checkout of this repository."""
        is_ours = self.git_common_dir is not None and other.git_common_dir == self.git_common_dir
        return is_ours and other._git_dir != self._git_dir

    def introduce_to_worktrees(self) -> None:
        """Let them find this checkout, if it is the main one and its git folder lies elsewhere."""
        common = self.git_common_dir
        if common and common == self._git_dir and os.path.basename(common) != ".git":
            from learnboard_tui.basics.checkouts import note_main_checkout

            note_main_checkout(self._git_top, common)

    def keep_state_away(self) -> None:
        """For a folder that is no project: its private files go with the user's data, now and later."""
        self._keeps_state_away = True
        self._own_folders.clear()

    @property
    def shared_dir(self) -> str:
        """The private folder that all worktrees share. The ledger lives here."""
        return self._own_folder(self.main_root)

    @property
    def private_dir(self) -> str:
        """This worktree's private folder. Nothing in it came with a clone, a pull or an archive."""
        return self._own_folder(self.root)

    def _own_folder(self, root: str) -> str:
        """A trusted private folder. One verdict serves a hook call, while a board notices a later pull."""
        until, own = self._own_folders.get(root, (0.0, ""))
        if own and time.monotonic() < until:
            return own
        own = self._away_folder() or self._folder_in(root)
        self._own_folders[root] = (time.monotonic() + _VERDICT_SECONDS, own)
        if root == self.main_root and self.git_common_dir and os.path.basename(self.git_common_dir) != ".git":
            self._take_in(self._same_place_in(self.git_common_dir), own)
        return own

    def _folder_in(self, root: str) -> str:
        folder = os.path.join(root, STATE_FOLDER)
        top, git_dir = (self._git_top, self._git_dir) if root == self.root else find_git(root)
        own = folder if self.is_sandbox else state.known_folder(folder, git_dir)
        if self.is_sandbox or (own == folder and os.path.lexists(folder)):
            return folder
        spare = state.spare_folder(folder, top, git_dir)
        # A folder that is missing may have been swept, and one set apart may be back from a stash.
        sign = spare if own == folder else os.path.join(spare, state.STASHED)
        if own and not (spare and os.path.exists(sign)):
            return own
        from learnboard_tui.basics.trust import inspection, keeping

        if spare and keeping.is_stashed(folder, spare, self.git_common_dir or ""):
            return spare
        own = own or inspection.settle(folder, top, git_dir)
        keeping.keep(own)
        return own

    def _away_folder(self) -> str:
        if self._is_repository:
            return ""
        away = os.path.join(self.data_dir, "folders-1", digest(self.root))
        return away if self._keeps_state_away or os.path.isdir(away) else ""

    def _take_in(self, former_root: str, own: str) -> None:
        """Merge in the ledger that worktrees kept in the git folder while they knew of no main checkout."""
        if former_root != self.main_root and os.path.isdir(os.path.join(former_root, STATE_FOLDER)):
            import contextlib

            from learnboard_tui.basics.checkouts import merge_logs

            with contextlib.suppress(OSError, LearnboardError):
                former = self._folder_in(former_root)
                if any(name.endswith(".jsonl") for name in os.listdir(former)):
                    merge_logs(former, make_private_dir(own))

    @property
    def branch(self) -> str:
        """The branch, a short commit id on a detached head, or "" outside a repository."""
        head = first_line(os.path.join(self._git_dir, "HEAD")) if self._git_dir else ""
        if self._git_dir and head == "ref: refs/heads/.invalid":
            from learnboard_tui.basics.checkouts import reftable_branch

            return reftable_branch(self._git_top, self._git_dir)
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:8]


def _is_home(root: str) -> bool:
    """Whether `root` is the home folder. Comparing names first spares most calls resolving its path."""
    home = os.path.expanduser("~")
    may_be = os.path.basename(home) in (os.path.basename(root), "") or os.path.islink(home)
    return may_be and root == real_path(home)


def keep(path: str) -> None:
    """Have a private file outlast `git clean`. Call it after each write, and after removing the file."""
    if os.path.isfile(path) and os.stat(path).st_nlink > 1:
        return  # It was appended to, under both of its names.
    from learnboard_tui.basics.trust import keeping

    keeping.keep(path)


def make_private_dir(folder: str) -> str:
    """Create a project's `private_dir` or `shared_dir`, ignored by git. Only writes call this."""
    if os.path.islink(folder):
        raise LearnboardError(f"{folder} is a link, which could lead out of the project; make it a folder.")
    if not os.path.lexists(os.path.join(folder, ".gitignore")):
        from learnboard_tui.basics.trust.inspection import prepare

        prepare(folder)
    return folder
