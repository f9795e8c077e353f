"""The files that a sentence names, and whether they are still there."""

from __future__ import annotations

import os
import re

_MAX_TEXT = 4000
_MAX_NAMES = 12
_MAX_IGNORE_BYTES = 20_000
_LINK = r"\b[a-z][a-z0-9+]{1,15}://\S+"
# A name ends at a Korean particle, but a folder or a stem may itself be Korean.
_NAME = (
    r"(?<![\w/\\.~$*{}<>@-])(?:\.[/\\])?((?:[\w.*@\[\]-]{1,80}+[/\\]){0,12}+"
    r"(?:[\w.*\[\]-]{0,80}\.[A-Za-z][A-Za-z0-9]{0,9}|[A-Za-z0-9_*-]{0,80}+))(?![A-Za-z0-9_/\\<{$-])"
)
_NEED_NOT_EXIST = (
    r"(?i)\b(?:creat|generat|cop(?:y|ie)|remov|delet|renam|moved|writ|wrote|emit|output|ignor|example"
    r"|e\.g\.|such as|no longer|exist|there is no)|생성|삭제|제거|복사|만들|옮|없"
)


def names_in(text: str, root: str = "") -> list[str]:
    """Whatever could be a path from a project's root, a glob or a file's name. Most are none."""
    if "." not in text and "/" not in text and "file" not in text:
        return []
    text = text[:_MAX_TEXT].replace(root + os.sep, "") if root else text[:_MAX_TEXT]
    text = re.sub(_LINK, " ", text) if "://" in text else text
    text = re.sub(r"(?<![/*])\*\*(?![/*])|\]\(|(?<![\w/])\[(?![^\]\s]*\][/.])", " ", text)
    words = " ".join(word for word in text.split() if "." in word or "/" in word or "file" in word)
    names = (found.replace("\\", "/") for found in re.findall(_NAME, words))
    return list(dict.fromkeys(filter(_is_name, names)))[:_MAX_NAMES]


def _is_name(word: str) -> bool:
    is_like_makefile = word[:1].isupper() and word.endswith("file") and word != "Profile"
    return ".." not in word and ("/" in word or "." in word or is_like_makefile)


def is_there(root: str, path: str) -> bool:
    return os.path.lexists(os.path.join(root, path))


def seem_gone(root: str, text: str) -> list[str]:
    """For a text of which nobody noted what was there: its files that are missing from a folder that is."""
    if "/" not in text:
        return []
    missing = [
        name
        for name in names_in(text, root)
        if "/" in name
        and "*" not in name
        and os.path.splitext(name)[1]
        and not is_there(root, name)
        and os.path.isdir(os.path.join(root, os.path.dirname(name)))
    ]
    return expected(root, text, missing)


def expected(root: str, text: str, missing: list[str]) -> list[str]:
    """Those that should be there: a text on making or removing files may name one that is not."""
    if not missing or re.search(_NEED_NOT_EXIST, text[:_MAX_TEXT]):
        return []
    return [name for name in missing if not _is_ignored(root, name)]


def _is_ignored(root: str, name: str) -> bool:
    """Whether a `.gitignore` on the way seems to list it, as a file that a build or each person makes."""
    from fnmatch import fnmatchcase

    folder, _, below = name.partition("/")
    if below and _is_ignored(os.path.join(root, folder), below):
        return True
    path = os.path.join(root, ".gitignore")
    if not os.path.isfile(path):
        return False
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            patterns = [line.strip().strip("/") for line in file.readlines(_MAX_IGNORE_BYTES)]
    except OSError:
        return False
    return any(fnmatchcase(f"/{name}/", f"*/{each.removeprefix('**/')}/*") for each in patterns if each)
