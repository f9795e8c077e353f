"""What a checkout had at an earlier time and has no longer. Git's reflog says which commit that was."""

from __future__ import annotations

import os
import posixpath
import re
from itertools import accumulate

from learnboard_tui.basics.decoding import read_text

_PATIENCE = 0.5
_DEFINING = r"(?i)(?:package\.json|\.toml|makefile|justfile|compose\.ya?ml|requirements.*\.txt)$"
_NAME = r"[A-Za-z][\w:-]*\w"


class Past:
    """The files of one folder and of those above it, as they were committed at that time."""

    def __init__(self, root: str, folder: str, moment: float) -> None:
        self._root, self._moment = root, moment
        self._folders = ["./", *accumulate(f"{part}/" for part in folder.split("/") if part)]
        # The reflog counts whole seconds.
        self._commit = f"HEAD@{{{int(moment) - 1}}}"

    def deleted(self) -> list[str]:
        """Their names, without folders."""
        if not any(map(self._has_changed, self._folders)):
            return []
        from learnboard_tui.basics.git import ask_git

        words = ("ls-tree", "-z", "--name-only", self._commit, "--", *self._folders)
        paths = os.fsdecode(ask_git(self._root, *words, timeout=_PATIENCE) or b"").split("\0")
        return [posixpath.basename(each) for each in paths if not os.path.lexists(self._path(each))]

    def has_dropped(self, words: list[str]) -> bool:
        """Whether a manifest has lost one of these names, or a word of the script that it stood for."""
        folders = [each for each in self._folders if os.path.isdir(self._path(each))]
        files = [folder + name for folder in folders for name in os.listdir(self._path(folder))]
        files = [file for file in files if re.search(_DEFINING, file)]
        if not any(map(self._has_changed, files)):
            return False
        from learnboard_tui.basics.git import read_blobs

        blobs = read_blobs(self._root, [f"{self._commit}:./{file}" for file in files], timeout=_PATIENCE)
        then = b"\n".join(filter(None, blobs)).decode(errors="replace")
        now = "\n".join(read_text(self._path(file)) for file in files)
        names = [part for word in words for part in re.split("[=,]", word) if re.fullmatch(_NAME, part)]
        return any(_meaning(name, then) - _meaning(name, now) for name in names)

    def _has_changed(self, name: str) -> bool:
        return not os.path.exists(path := self._path(name)) or os.path.getmtime(path) > self._moment

    def _path(self, name: str) -> str:
        return os.path.join(self._root, name)


def _meaning(name: str, manifests: str) -> set[str]:
    """The name if they declare it, and the plain words of each script or recipe of that name."""
    name = re.escape(name)
    scripts = re.findall(rf'"{name}"\s*:\s*"((?:\\.|[^"\\])*)', manifests)
    recipes = re.findall(rf"(?m)^{name}(?: [^:\n]*)?:.*((?:\n[ \t].*)*)", manifests)
    words = re.findall(rf"(?<![\w./=$-]){_NAME}", " ".join(scripts + recipes))
    declared = re.findall(rf"""(?m)(?:^ *|["'])({name})(?! ?[\w-])""", manifests)
    return {*declared, *words} - {"run", "exec"}
