"""The git settings that name a repository. The hook asks, so git runs only after they may have changed."""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.cache import cached
from learnboard_tui.basics.codec import checksum
from learnboard_tui.basics.folders import user_dir

CONFIG_UNREADABLE = "Git could not read its settings; install git, or mend what `git config --list` reports."

_SECONDS = 5.0
_WANTED = r"remote\..*\.url|url\..*\.insteadof|core\.worktree"
_LOGIN = r"http\w*://[^/]*@|://[^/]*:[^/]*@|\?"
_VARIABLES = ("GIT_CONFIG", "HOME", "XDG_CONFIG_HOME", "PATH")


def read_config(git_dir: str) -> list[tuple[str, str]] | None:
    """The remotes, their rewrites and the worktree, the later winning; None if git cannot tell."""
    listing: list[tuple[str, str, str]] | None = None

    def files() -> set[str]:
        nonlocal listing
        listing = _listing(git_dir)
        return _sources(git_dir, listing or [])

    def wanted() -> list[tuple[str, str]] | None:
        if listing is None:
            return None
        return [(name, value) for _, name, value in listing if re.fullmatch(_WANTED, name)]

    def may_keep(settings: list[tuple[str, str]] | None) -> bool:
        """Whether to cache them: not with a login, and not where that would make the cache's folder."""
        if settings is None or not os.path.isdir(user_dir("cache")):
            return False
        return not any(re.search(_LOGIN, " ".join(each)) for each in settings)

    variables = sorted(f"{name}={os.environ[name]}" for name in os.environ if name.startswith(_VARIABLES))
    slot = os.path.join(user_dir("cache"), "git-config", checksum(git_dir))
    return cached(slot, checksum(*variables), wanted, files=files, keep_if=may_keep)


def _listing(git_dir: str) -> list[tuple[str, str, str]] | None:
    """Each setting's origin, name and value."""
    from learnboard_tui.basics.git import ask_git

    # Git silently leaves out the file of a repository that it does not accept, so that is named too.
    own = f"include.path={os.path.join(git_dir, 'config')}"
    place = (f"--git-dir={git_dir}", f"--work-tree={git_dir}", "-c", own)
    listed = ask_git(git_dir, *place, "config", "--list", "--show-origin", "-z", timeout=_SECONDS)
    if listed is None:
        return None
    fields = listed.decode("utf-8", "replace").split("\0")[:-1]
    entries = (field.partition("\n") for field in fields[1::2])
    return [(origin, name, value) for origin, (name, _, value) in zip(fields[::2], entries, strict=True)]


def _sources(git_dir: str, listing: list[tuple[str, str, str]]) -> set[str]:
    """The files that git read, and those that it would read if they held something."""
    paths = {
        os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        os.environ.get("GIT_CONFIG_GLOBAL") or "~/.gitconfig",
        os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "config"),
        "config",
        "config.worktree",
    }
    for origin, name, value in listing:
        file = origin.removeprefix("file:") if origin.startswith("file:") else "config"
        paths.add(file)
        if name.startswith("include") and name.endswith(".path"):
            paths.add(os.path.join(os.path.dirname(file), os.path.expanduser(value)))
        if name.startswith("includeif.onbranch:"):
            paths.add("HEAD")
    return {os.path.join(git_dir, os.path.expanduser(path)) for path in paths}
