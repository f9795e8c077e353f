"""Where the user's settings, data and caches live, the files that ship with the program, and git's."""

from __future__ import annotations

import os
import sys

from learnboard_tui.basics.path_names import real_path

STATE_FOLDER = ".learnboard"
SIGNS_FOLDER, ASKS_FOLDER = "states-1", "asking-1"
"""In the data folder. Each has a file for a session, named by its id."""
DOUBLES_MARK = "hook-calls-1/expected"
"""In the cache, once hooks may be installed twice: see `agents/doubles.py`."""

_XDG_DEFAULTS = {"config": ".config", "data": ".local/share", "cache": ".cache"}


def user_dir(kind: str) -> str:
    """The user's `config`, `data` or `cache` folder. It may not exist yet."""
    if home := os.environ.get("LEARNBOARD_HOME"):
        return os.path.join(os.path.abspath(home), kind)
    if sys.platform == "linux":
        # The same answer as platformdirs, whose import would be a third of the hook's time.
        base = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
        if not os.path.isabs(base):
            base = os.path.expanduser(f"~/{_XDG_DEFAULTS[kind]}")
        return os.path.join(base, "learnboard")
    import platformdirs

    return str(getattr(platformdirs.PlatformDirs("learnboard", appauthor=False), f"user_{kind}_dir"))


def shipped_dir(name: str) -> str:
    """`styles` or `sample`: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    inside = os.path.join(package, name)
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), name)


def birth_of(root: str) -> str:
    """What tells a project from all others and outlasts a move: the time of a file that is written once."""
    top, git_dir = find_git(root)
    once = [os.path.join(git_dir, name) for name in ("description", "objects/info")] if git_dir else []
    for path in (*(once if top == root else ()), os.path.join(root, STATE_FOLDER, ".gitignore")):
        try:
            status = os.stat(path)
        except OSError:
            continue
        is_coarse = status.st_mtime_ns % 1_000_000_000 == 0
        return f"{status.st_mtime_ns}-{status.st_ino}" if is_coarse else str(status.st_mtime_ns)
    return ""


def upward(folder: str) -> list[str]:
    chain = [folder]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    return chain


def find_git(root: str) -> tuple[str, str | None]:
    """The worktree's top and its git folder. `root` is a real path."""
    for top in upward(root):
        marker = os.path.join(top, ".git")
        if os.path.isdir(marker):
            return top, os.path.realpath(marker) if os.path.islink(marker) else marker
        if (pointer := first_line(marker)).startswith("gitdir: "):
            return top, real_path(os.path.join(top, pointer.removeprefix("gitdir: ")))
    return root, None


def first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""
