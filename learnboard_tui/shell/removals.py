"""The files that `git rm`, `git mv` and `find` are told to remove, move or rewrite."""

from __future__ import annotations

import os

from learnboard_tui.shell.wrappers import split_git

_LEAVE_THE_FILES = ("--cached", "-n", "--dry-run", "-h", "--help")
_NEGATIONS = ("!", "-not", "-prune")


def given_to_git(words: list[str]) -> list[str]:
    """The paths that `git rm` or `git mv` is given, from where the command runs."""
    folders, rest = split_git(words)
    has_dry_letter = any(word[:1] == "-" and word[1:].isalpha() and "n" in word for word in rest)
    if rest[:1] not in (["rm"], ["mv"]) or has_dry_letter or any(word in _LEAVE_THE_FILES for word in rest):
        return []
    return [os.path.join("", *folders, word) for word in rest[1:] if not word.startswith("-")]


def given_to_find(words: list[str]) -> list[str]:
    """Each folder that it searches, with each name that it looks for. What lies deeper is not foreseen."""
    rest = words[2:] if words[1:2] in (["-L"], ["-H"], ["-P"], ["-E"]) else words[1:]
    end = next((at for at, word in enumerate(rest) if word[:1] in ("-", "(", "!")), len(rest))
    folders, tests = rest[:end] or ["."], list(zip(rest[end:], rest[end + 1 :], strict=False))
    if any(word in _NEGATIONS for word in rest):
        return folders
    paths = [value for test, value in tests if test == "-path"]
    names = [value for test, value in tests if test in ("-name", "-iname")]
    return paths or [os.path.join(folder, name) for folder in folders for name in names] or folders
