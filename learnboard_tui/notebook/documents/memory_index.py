"""The MEMORY.md of a folder of memories: a line for each, which is all that its agent sees at the start."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from learnboard_tui.basics.text import one_line
from learnboard_tui.config import CLAUDE_MEMORY
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.claude_memory import MEMORY_INDEX
from learnboard_tui.notebook.documents.reading import FolderFiles
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.notebook.markdown.line_buffer import LineBuffer
from learnboard_tui.notebook.model import Entry, Splice

_LINK = re.compile(r"\[([^\]\n]*)\]\(<?(?:\./)?([^)>#\n]+)(?:#[^)\n]*)?>?\)")
_LONGEST_HOOK = 150


def has_index(folder: FolderFiles) -> bool:
    return folder.name == CLAUDE_MEMORY or os.path.isfile(folder.index_path)


def update(folder: FolderFiles, before: Entry | None, after: Entry | None) -> tuple[Splice, ...]:
    """Add, reword or drop the line of a memory that was added, edited or removed."""
    entry = after or before
    if entry is None or not has_index(folder) or (before and after and before.text == after.text):
        return ()
    file = os.path.relpath(folder.path_of(entry.id), folder.path).replace(os.sep, "/")

    def work(draft: LineBuffer) -> None:
        links = [
            (at, link)
            for at, line in enumerate(draft.lines)
            for link in _LINK.finditer(line)
            if unquote(link[2]) == file
        ]
        for at, link in reversed(links):
            draft.splice(at, at + 1, _revised(draft.lines[at], link, before, after))
        if after and not before and not links:
            end = max((at + 1 for at, line in enumerate(draft.lines) if line.strip()), default=0)
            title = os.path.basename(after.id).replace("-", " ").replace("_", " ").capitalize()
            target = quote(file) if file.isascii() else file
            draft.splice(end, end, [f"- [{title}]({target}) — {one_line(after.text, _LONGEST_HOOK)}"])

    return _edit(folder, work)


def revert(
    folder: FolderFiles, splices: tuple[Splice, ...], before: Entry | None, after: Entry | None
) -> tuple[Splice, ...]:
    """Take an update back to the letter; if its lines have changed since, make the opposite one."""
    reverted: list[bool] = []

    def work(draft: LineBuffer) -> None:
        reverted[:] = [draft.revert(splice) for splice in reversed(splices)]

    done = _edit(folder, work) if splices else ()
    return done if all(reverted) else done + update(folder, before, after)


def _revised(line: str, link: re.Match[str], before: Entry | None, after: Entry | None) -> list[str]:
    lead, rest = line[: link.start()], line[link.end() :]
    is_its_own = not lead.strip(" \t-*+.)0123456789") and not _LINK.search(rest)
    if after is None:
        # A line that says more keeps its words, and loses only the link.
        return [] if is_its_own else [lead + link[1] + rest]
    if not is_its_own:
        return [line]
    hook = one_line(after.text, _LONGEST_HOOK)
    if before and link[1] == before.text and "]" not in hook:
        return [f"{lead}[{hook}{line[link.end(1) :]}"]
    dash = re.match(r"\**\s*[-—–:]\s+", rest)
    return [line[: link.end()] + (dash[0] if dash else " — ") + hook]


def _edit(folder: FolderFiles, work: Callable[[LineBuffer], None]) -> tuple[Splice, ...]:
    splices: list[Splice] = []

    def revise(data: bytes) -> bytes:
        decoded = decode(data, MEMORY_INDEX)
        if decoded.problem:
            raise LearnboardError(decoded.problem)
        draft = LineBuffer(decoded)
        work(draft)
        splices[:] = draft.splices
        return decoded.encode(draft.raw) if splices else data

    rewrite(folder.keeper, folder.index_path, revise)
    return tuple(splices)
