"""Where a file that agents look for in vain really is."""

from __future__ import annotations

import os
import posixpath

from learnboard_tui.basics.git import ask_git
from learnboard_tui.basics.text import one_line

_SAME_LANGUAGE = ({".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts"}, {".yml", ".yaml"}, {".md", ".mdx"})
# Many folders have a file of such a name, so the name alone says nothing.
_COMMON_STEMS = ("index", "main", "mod", "__init__", "readme", "types", "utils", "package", "page", "route")


def locate(root: str, missing: list[str]) -> dict[str, str]:
    """For each path, the project's one file that is most like it, if one stands out."""
    listed = ask_git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", timeout=0.5) or b""
    files = os.fsdecode(listed).split("\0")
    places = {}
    for path in missing:
        stem = posixpath.splitext(posixpath.basename(path))[0]
        alike = {file for file in files if stem in file and os.path.lexists(os.path.join(root, file))}
        ranked = sorted(((_likeness(path, file), file) for file in alike), reverse=True)
        if ranked and ranked[0][0] > (ranked[1][0] if ranked[1:] else 0):
            places[path] = one_line(ranked[0][1])
    return places


def _likeness(path: str, file: str) -> int:
    """How many parts their ends share; 0 if they are not the same file."""
    (wanted, suffix), (found, other) = posixpath.splitext(path), posixpath.splitext(file)
    if suffix != other and not any({suffix, other} <= family for family in _SAME_LANGUAGE):
        return 0
    ends = [wanted.split("/")[::-1], found.split("/")[::-1]]
    shared = next((at for at, pair in enumerate(zip(*ends, strict=False)) if pair[0] != pair[1]), None)
    shared = min(map(len, ends)) if shared is None else shared
    return 0 if shared == 1 and wanted != found and ends[0][0].lower() in _COMMON_STEMS else shared
