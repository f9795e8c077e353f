"""One name for each file, where a disk takes several: macOS ignores case and Unicode form, Windows case.

The hook imports this, so it stays light.
"""

from __future__ import annotations

import os
import sys

# On Windows, `realpath` gives the stored spelling by itself.
_REALPATH_KEEPS_SPELLING = sys.platform == "darwin"


def real_path(path: str | os.PathLike[str]) -> str:
    """The absolute path as the disk spells it, with links followed. Equal for the same folder."""
    real = os.path.realpath(path)
    if not _REALPATH_KEEPS_SPELLING:
        return real
    try:
        # The system spells this one right, which mostly spares listing any folder.
        if f"{os.getcwd()}/".startswith(f"{real}/"):
            return real
    except OSError:
        pass
    return "/" + "/".join(as_stored("/", real.split("/")[1:]))


def relative_to(root: str, path: str) -> str | None:
    """The path from the root as the disk spells it, with links followed and with forward slashes.

    "" for the root itself, and None for what lies outside. `root` is a real path.
    """
    try:
        parts = os.path.realpath(os.path.join(root, path)).rstrip(os.sep).split(os.sep)
    except (ValueError, OSError):
        return None
    own = os.path.normpath(root).rstrip(os.sep).split(os.sep)
    start, rest = parts[: len(own)], parts[len(own) :]
    if start != own and not _is_other_spelling(os.sep.join(start) + os.sep, os.sep.join(own) + os.sep):
        return None
    return "/".join(as_stored(root, rest) if _REALPATH_KEEPS_SPELLING else rest)


def as_stored(folder: str, names: list[str]) -> list[str]:
    """A chain of names under the folder, each as its folder lists it. What is not there stays as given."""
    stored = []
    for name in names:
        try:
            listed = os.listdir(folder) if os.path.lexists(os.path.join(folder, name)) else [name]
        except OSError:
            listed = [name]
        if name not in listed:
            name = next((each for each in listed if _folded(each) == _folded(name)), name)
        stored.append(name)
        folder = os.path.join(folder, name)
    return stored


def _is_other_spelling(one: str, other: str) -> bool:
    try:
        return _folded(one) == _folded(other) and os.path.samefile(one, other)
    except OSError:
        return False


def _folded(name: str) -> str:
    if name.isascii():
        return name.lower()
    from unicodedata import normalize

    return normalize("NFC", name).casefold()
