"""Whether most of a recorded diff is still in the files. It compares text and parses nothing."""

from __future__ import annotations

import re
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_KEPT_SHARE = 0.6
_NO_WORD = bytes(code for code in range(128) if not chr(code).isalnum())
_COMMENT_MARKS = ("//", "# ", "/*", "* ", "-- ", "<!--")
# A closing bracket or an `else` is in every file.
_SHORTEST_LINE = 6
# A line this long is not part of another by chance, so it is found though a formatter has wrapped it.
_DISTINCTIVE_LINE = 24


class _Hunk:
    def __init__(self, file: str) -> None:
        self.file = file
        self.old: list[str] = []
        self.new: list[str] = []


def is_in_place(diff: str, read: Callable[[str], str | None], share: float = _KEPT_SHARE) -> bool | None:
    """Whether most of the diff is in the texts that `read` gives. None if nothing in it can tell."""
    hunks = _hunks(diff)
    marks: list[bool] = []
    removals: list[bool] = []
    for hunk in hunks:
        text, joined = _without_spaces(read(hunk.file) or "")
        has_old, has_new = (
            bool(side) and "\n".join(["", *side, ""]) in text for side in (hunk.old, hunk.new)
        )
        added = [line for line in hunk.new if line not in hunk.old and len(line) >= _SHORTEST_LINE]
        if not added and (has_old or has_new):
            removals.append(not has_old if len(hunk.old) > len(hunk.new) else has_new)
        # Where the old lines are back, the new ones are found only if other code has them too.
        is_undone = has_old and not has_new and not set(hunk.old) <= set(hunk.new)
        marks += [
            not is_undone and (f"\n{line}\n" in text or (len(line) >= _DISTINCTIVE_LINE and line in joined))
            for line in added
        ]
    marks = marks or removals
    return sum(marks) >= share * len(marks) if marks else None


def may_be_in_place(diff: str, read: Callable[[str], str | None]) -> bool:
    """Whether each line that the diff adds may be there, in any layout and with any quotes or comments."""
    for hunk in _hunks(diff, keep_spaces=True):
        added = [line for line in hunk.new if line not in hunk.old and not line.startswith(_COMMENT_MARKS)]
        # A masked or shortened line is told by its start.
        starts = (re.split(r"//|#|/\*|\[redacted|\w*…", line, maxsplit=1)[0] for line in added)
        words = _only_words(read(hunk.file) or "")
        if any(_only_words.__wrapped__(start) not in words for start in starts):
            return False
    return True


def changed_code(diff: str) -> tuple[list[str], list[str]]:
    """The lines that a diff adds and those that it removes, less comments and lone brackets."""
    lines = [line for line in diff.split("\n") if not line.startswith(("+++ ", "--- "))]
    code = [
        (line[0], text)
        for line in lines
        if any(map(str.isalnum, text := line[1:].strip())) and not text.startswith(_COMMENT_MARKS)
    ]
    return [text for mark, text in code if mark == "+"], [text for mark, text in code if mark == "-"]


def removed_lines(diff: str) -> set[str]:
    """The lines that a diff removes, without their spaces."""
    return {line for hunk in _hunks(diff) for line in hunk.old if line not in hunk.new}


def added_count(diff: str) -> int:
    return sum(line not in hunk.old for hunk in _hunks(diff) for line in hunk.new)


def only_removes(before: str, after: str) -> set[str]:
    """The lines that went, without their spaces; empty if anything else changed."""
    old, new = (list(filter(None, map(_squeezed, text.split("\n")))) for text in (before, after))
    gone, position = set(), 0
    for line in old:
        if position < len(new) and new[position] == line:
            position += 1
        else:
            gone.add(line)
    return gone if position == len(new) else set()


def _hunks(diff: str, *, keep_spaces: bool = False) -> list[_Hunk]:
    hunks: list[_Hunk] = []
    file = ""
    for line in diff.split("\n"):
        if line.startswith(("--- a/", "+++ b/")):
            file = line[6:]
        elif line.startswith("@@ "):
            hunks.append(_Hunk(file))
        elif hunks and line not in ("--- /dev/null", "+++ /dev/null"):
            text = line[1:].strip() if keep_spaces else _squeezed(line[1:])
            if text and line[0] in " -":
                hunks[-1].old.append(text)
            if text and line[0] in " +":
                hunks[-1].new.append(text)
    return hunks


@lru_cache(maxsize=32)
def _without_spaces(text: str) -> tuple[str, str]:
    """With a line break around each line that is not empty, and with none."""
    lines = list(filter(None, text.replace(" ", "").replace("\t", "").split("\n")))
    return "\n".join(["", *lines, ""]), "".join(lines)


@lru_cache(maxsize=64)
def _only_words(text: str) -> bytes:
    return text.encode("utf-8", "replace").translate(None, _NO_WORD)


def _squeezed(line: str) -> str:
    return "".join(line.split()).removesuffix("…")
