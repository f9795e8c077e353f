"""Signs of how a file came to be here. The hook reads them after each change to git's index."""

from __future__ import annotations

import os
import sys
from itertools import pairwise

_SECOND = 1_000_000_000


def tracked_entries(folder: str, top: str, git_dir: str | None) -> set[str]:
    """The entries of `folder` that git's index names, in lower case; `*` stands for all of them."""
    if git_dir is None:
        return set()
    try:
        with open(os.path.join(git_dir, "index"), "rb") as file:
            paths = file.read()
    except FileNotFoundError:
        return set()
    # Version 4 shortens the paths, and a split index keeps them in another file.
    if paths[4:8] == b"\0\0\0\4" or any(name.startswith("sharedindex.") for name in os.listdir(git_dir)):
        from learnboard_tui.basics.git import ask_git

        paths = ask_git(top, "ls-files", "-z", timeout=2) or paths
    # Where letter case does not count, `.LearnBoard/Ledger.jsonl` lands on our file.
    prefix = os.fsencode(os.path.relpath(folder, top).replace(os.sep, "/")).lower()
    pieces = paths.lower().split(prefix + b"/")
    names = {
        after[:512].partition(b"\0")[0].partition(b"/")[0].decode(errors="replace")
        for before, after in pairwise(pieces)
        # The byte before a whole path is its length, which can be a slash's code too.
        if not before.endswith(b"/") or len(prefix) + 1 + after.find(b"\0") == ord("/")
    }
    is_submodule = os.path.lexists(os.path.join(folder, ".git"))
    return {"*"} if is_submodule else names


def was_unpacked(status: os.stat_result) -> bool:
    """Whether it came from an archive, which keeps whole seconds, on a disk that counts finer."""
    return status.st_mtime_ns % _SECOND == 0 and status.st_ctime_ns % _SECOND != 0


def has_modes(status: os.stat_result) -> bool:
    """Whether its disk keeps permissions. One that does not shows all as executable, or open to all."""
    return sys.platform != "win32" and status.st_mode & 0o777 not in (0o777, 0o755, 0o700)


def is_closed(status: os.stat_result) -> bool:
    """Whether only its owner can read it, as with our files. Git's are so only under a strict umask."""
    return status.st_mode & 0o170777 == 0o100600


def git_writes_open_files(git_dir: str) -> bool:
    return bool(os.stat(os.path.join(git_dir, "index")).st_mode & 0o044)
