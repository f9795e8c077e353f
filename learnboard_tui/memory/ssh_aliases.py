"""The hosts behind the aliases in the user's ssh config. It is only read: `ssh -G` could run commands."""

from __future__ import annotations

import os

from learnboard_tui.basics.decoding import read_text

_MAX_FILES = 100


class SshAliases:
    """Each `HostName`, with the patterns of the block that it stands in."""

    def __init__(self) -> None:
        self._folder = os.path.expanduser(os.path.join("~", ".ssh"))
        self._blocks: list[tuple[list[str], str]] = []
        self._files = 0
        self._read(os.path.join(self._folder, "config"), ["*"])

    def host_of(self, alias: str) -> str:
        """The host behind an alias. As in ssh, the first block that fits decides."""
        for patterns, host in self._blocks:
            fitting = [each for each in patterns if _fits(alias, each.removeprefix("!"))]
            if fitting and not any(each.startswith("!") for each in fitting):
                return host.replace("%h", alias)
        return alias

    def named(self) -> list[str]:
        """The aliases that are spelled out."""
        return [each for patterns, _ in self._blocks for each in patterns if set(each).isdisjoint("*?!")]

    def _read(self, path: str, patterns: list[str]) -> None:
        self._files += 1
        if self._files > _MAX_FILES:
            return
        for line in read_text(path).replace("\0", "").split("\n"):
            keyword, *values = _words(line) or [""]
            keyword, lowered = keyword.lower(), [value.lower() for value in values]
            if keyword == "host":
                patterns = lowered
            elif keyword == "match" and len(values) == 2 and lowered[0] in ("host", "originalhost"):
                patterns = lowered[1].split(",")
            elif keyword == "match":
                patterns = ["*"] if lowered == ["all"] else []
            elif keyword == "hostname" and values:
                self._blocks.append((patterns, lowered[0]))
            elif keyword == "include":
                from glob import glob

                for value in values:
                    for included in sorted(glob(os.path.join(self._folder, os.path.expanduser(value)))):
                        self._read(included, patterns)


def _words(line: str) -> list[str]:
    words: list[str] = []
    for number, part in enumerate(line.partition(" #")[0].replace("=", " ", 1).split('"')):
        words += [part] if number % 2 else part.split()
    return words


def _fits(alias: str, pattern: str) -> bool:
    if "*" not in pattern and "?" not in pattern:
        return alias == pattern
    from fnmatch import fnmatchcase

    return fnmatchcase(alias, pattern)
