"""Repositories that are more than a `.git` folder: submodules, bare ones, separate git folders, reftables."""

from __future__ import annotations

import os
from collections.abc import Iterator

from learnboard_tui.basics import codec, jsonl
from learnboard_tui.basics.cache import cached
from learnboard_tui.basics.files import FileLock, stamp, write_atomic
from learnboard_tui.basics.folders import find_git, first_line, user_dir
from learnboard_tui.errors import LearnboardError

_MAIN_NOTE = "learnboard-main"
_GIT_SECONDS = 2.0


def main_checkout(common: str) -> str:
    """The main worktree of a git folder that is not called `.git`; that folder itself if it has none."""
    for named in _named_checkouts(common):
        if named and "\0" not in named:
            top = os.path.realpath(os.path.join(common, named))
            # It must point back, or an archive could name any folder.
            if find_git(top) == (top, common):
                return top
    return common


def _named_checkouts(common: str) -> Iterator[str]:
    """Where the main worktree may be. Git is asked last, as the hook waits for it."""
    yield ".."
    yield first_line(os.path.join(common, _MAIN_NOTE))
    from learnboard_tui.basics import git_config

    settings = git_config.read_config(common)
    if settings is None:
        raise LearnboardError(f"The main checkout of {common} is unknown. {git_config.CONFIG_UNREADABLE}")
    yield dict(settings).get("core.worktree", "")


def note_main_checkout(top: str, common: str) -> None:
    """Record where a separate git folder's main worktree is, since git does not, for the others."""
    is_gits = os.path.isdir(os.path.join(common, "objects")) and os.path.isfile(os.path.join(common, "HEAD"))
    if is_gits and main_checkout(common) == common:
        write_atomic(os.path.join(common, _MAIN_NOTE), os.fsencode(top), private=True, durable=False)


def linked_checkouts(common: str) -> list[str]:
    """The linked worktrees that git knows of, as it does for a while after they are deleted."""
    folder = os.path.join(common, "worktrees")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    files = [os.path.join(folder, name, "gitdir") for name in names]
    return [
        os.path.dirname(os.path.realpath(os.path.join(os.path.dirname(file), marker)))
        for file in files
        if os.path.isfile(file) and (marker := first_line(file).replace("\0", ""))
    ]


def merge_logs(source: str, target: str) -> None:
    """Add the logs of one private folder to those of another. The first keeps each under another name."""
    with FileLock(os.path.join(target, "ledger.lock"), 2.0):
        for name in sorted(os.listdir(source)):
            if name.endswith(".jsonl"):
                path = os.path.join(source, name)
                jsonl.append_lines(os.path.join(target, name), jsonl.last_bytes(path, 1 << 30))
                os.replace(path, f"{path}.merged-{os.urandom(3).hex()}")


def reftable_branch(top: str, git_dir: str) -> str:
    """The branch of a reftable repository, whose HEAD file is a decoy. Git is asked once for each state."""
    state = stamp(os.path.join(git_dir, "reftable", "tables.list"))
    slot = os.path.join(user_dir("cache"), "branches-1", codec.digest(git_dir))
    return cached(slot, state, lambda: _ask_branch(top), keep_if=bool)


def _ask_branch(top: str) -> str:
    from learnboard_tui.basics.git import ask_git

    answer = ask_git(top, "symbolic-ref", "--quiet", "HEAD", timeout=_GIT_SECONDS)
    answer = answer or (ask_git(top, "rev-parse", "HEAD", timeout=_GIT_SECONDS) or b"")[:8]
    return os.fsdecode(answer).strip().removeprefix("refs/heads/")
