"""Codex's `apply_patch` format, read as edits."""

from __future__ import annotations

import os
from itertools import accumulate

from learnboard_tui.agents.clients.base import PayloadError
from learnboard_tui.ledger.edits import DoesNotApplyError, FileEdit, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ADD, _DELETE, _UPDATE = "*** Add File: ", "*** Delete File: ", "*** Update File: "
_MOVE, _END_OF_FILE = "*** Move to: ", "*** End of File"
# Codex looks for a hunk's lines ever more loosely, and takes the first place that fits.
_LOOSENESS: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)


class _Hunk:
    def __init__(self, anchor: str = "") -> None:
        self.anchor = anchor
        """A line that comes somewhere before the hunk."""
        self.old: list[str] = []
        self.new: list[str] = []
        self.at_end = False


def read_patch(patch: str, cwd: str) -> list[FileEdit]:
    """One edit for each file that the patch names, in order."""
    lines = plain(patch).split("\n")
    marks = [line.strip() for line in lines]
    if "*** Begin Patch" not in marks or "*** End Patch" not in marks:
        raise PayloadError("A call to apply_patch holds no whole patch.")
    last = len(marks) - 1 - marks[::-1].index("*** End Patch")
    sections: list[tuple[str, list[str]]] = []
    for line in lines[marks.index("*** Begin Patch") + 1 : last]:
        # Inside an update, a leading space marks a line of the file.
        in_update = bool(sections) and sections[-1][0].startswith(_UPDATE)
        if (line if in_update else line.lstrip()).startswith((_ADD, _DELETE, _UPDATE)):
            sections.append((line.strip(), []))
        elif sections:
            sections[-1][1].append(line)
    return [_edit(header, body, cwd) for header, body in sections]


def _edit(header: str, body: list[str], cwd: str) -> FileEdit:
    path = os.path.join(cwd, header.partition(": ")[2])
    if header.startswith(_DELETE):
        return FileEdit.delete(path)
    if header.startswith(_ADD):
        return FileEdit.write(path, "".join(f"{line[1:]}\n" for line in body if line.startswith("+")))
    moved_to = ""
    if body and body[0].startswith(_MOVE):
        moved_to, body = os.path.join(cwd, body[0].removeprefix(_MOVE).strip()), body[1:]
    return FileEdit(path, lambda text: _updated(text, _hunks(body)), moved_to)


def _hunks(body: list[str]) -> list[_Hunk]:
    hunks = [_Hunk()]
    for line in body:
        hunk = hunks[-1]
        if line.startswith("@@"):
            hunks.append(_Hunk(line[3:]))
        elif line.rstrip() == _END_OF_FILE:
            hunk.at_end = True
            hunks.append(_Hunk())
        elif line[:1] in ("", " ", "-", "+"):
            if line[:1] != "+":
                hunk.old.append(line[1:])
            if line[:1] != "-":
                hunk.new.append(line[1:])
        else:
            raise DoesNotApplyError("The patch has a line that belongs to no hunk.")
    # Blank lines between sections are no hunk.
    return [hunk for hunk in hunks if hunk.anchor or hunk.old != hunk.new or any(hunk.old)]


def _updated(text: str | None, hunks: list[_Hunk]) -> str:
    if text is None:
        raise DoesNotApplyError("The file to update does not exist.")
    lines = text.removesuffix("\n").split("\n") if text else []
    source = _Source(lines)
    result: list[str] = []
    appended: list[str] = []
    copied = position = 0
    for hunk in hunks:
        if hunk.anchor:
            position = source.require([hunk.anchor], position) + 1
        old, new = hunk.old, hunk.new
        if not old:
            # With no line to find, Codex adds at the end of the file, whatever the anchor.
            appended += new
            continue
        if len(old) > 1 and not old[-1] and source.find(old, position, hunk.at_end) is None:
            old, new = old[:-1], new[:-1] if new and not new[-1] else new
        start = source.require(old, position, hunk.at_end)
        result += lines[copied:start] + new
        copied = position = start + len(old)
    return "".join(f"{line}\n" for line in (*result, *lines[copied:], *appended))


class _Source:
    """A file's lines, searched as one string so that no patch can make the search quadratic."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._forms: dict[int, tuple[str, list[int]]] = {}

    def require(self, wanted: list[str], start: int, at_end: bool = False) -> int:
        found = self.find(wanted, start, at_end)
        if found is None:
            raise DoesNotApplyError("The lines to replace are not in the file.")
        return found

    def find(self, wanted: list[str], start: int, at_end: bool) -> int | None:
        start = max(start, len(self._lines) - len(wanted)) if at_end else start
        for level, loosen in enumerate(_LOOSENESS):
            if level not in self._forms:
                lines = [loosen(line) for line in self._lines]
                offsets = list(accumulate((len(line) + 1 for line in lines), initial=0))
                self._forms[level] = "\n".join(["", *lines, ""]), offsets
            text, offsets = self._forms[level]
            found = text.find("\n".join(["", *map(loosen, wanted), ""]), offsets[start])
            if found >= 0:
                return start + text.count("\n", offsets[start], found)
        return None
