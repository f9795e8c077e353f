"""Paths as shells spell them. A Windows path is known by its drive, so a line reads alike on any system."""

from __future__ import annotations

import os
import posixpath

from learnboard_tui.basics.path_names import relative_to

_NOT_IN_PATHS = frozenset("\"'|<>^?\n;{}")
# Git Bash, Cygwin and WSL show drive C at `/c` under these.
_MOUNTS = ("/cygdrive", "/mnt", "")


def has_drive(path: str) -> bool:
    return path[1:2] == ":" and path[:1].isalpha() and path[2:3] in ("", "/", "\\")


def is_absolute(path: str) -> bool:
    return path.startswith("/") or has_drive(path)


def slashed(word: str) -> str:
    """The word with forward slashes, if it can be a path. Code and most patterns cannot."""
    return word.replace("\\", "/") if _NOT_IN_PATHS.isdisjoint(word) else word


def as_seen_from(directory: str, path: str) -> str:
    """`C:/work/a` for `/c/work/a` and for `c:\\work\\a`, if the shell runs in a folder of Windows."""
    if not (has_drive(directory) or has_drive(path) or directory.startswith(("//", "\\\\"))):
        return path
    path = path.replace("\\", "/")
    for mount in _MOUNTS:
        rest = path.removeprefix(mount)
        if path.startswith(f"{mount}/") and rest[1:2].isalpha() and rest[2:3] in ("", "/"):
            path = f"{rest[1]}:/{rest[3:]}"
            break
    return path[0].upper() + path[1:] if has_drive(path) else path


def joined(directory: str, step: str) -> str:
    """Where `cd step` leads from `directory`, with forward slashes; "" stands for the start."""
    step = as_seen_from(directory, step)
    path = posixpath.normpath(step if has_drive(step) else posixpath.join(directory, step))
    return "" if path == "." else path


def below(root: str, path: str) -> str | None:
    """The rest of an absolute path after the root; None if it lies outside. Both have forward slashes."""
    base, path = root.rstrip("/") + "/", as_seen_from(root, path)
    start = f"{path}/"[: len(base)]
    if start == base or (has_drive(root) and start.lower() == base.lower()):
        return path[len(base) :]
    # The disk knows of other names for the root: through a link, or in another case or Unicode form.
    return relative_to(root, path) if os.path.isabs(path) else None


def on_this_system(directory: str, path: str) -> str:
    """The path, from that directory, as `os` takes it."""
    path = os.path.expanduser(path.replace("\0", "")) if path[:1] == "~" else path
    return os.path.normpath(os.path.join(directory, as_seen_from(directory, path)))
