"""Taking an entry out: nothing made for it stays, the others read as they did, and its id is not reused."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Sequence

from learnboard_tui.basics import cache
from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.git import ask_git, read_blobs
from learnboard_tui.notebook.editing.transaction import Transaction, readings
from learnboard_tui.notebook.file import NotebookFile, slot_for
from learnboard_tui.notebook.ids import id_after, own_id
from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.notebook.markdown.line_buffer import LineBuffer
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.model import Entry, Splice
from learnboard_tui.notebook.parsing.document import ParsedNotebook

_ROUNDS = 4
_EMPTY: tuple[str, list[str]] = (hints.NONE, [])
_ADDITIONS_KEPT = 60
_COMMITS = 20
_IDS_KEPT = 200
_TIMEOUT_SECONDS = 5


def take_out(transaction: Transaction, entry: Entry, additions: Sequence[Splice]) -> bool:
    """Remove it, given what earlier additions wrote. False if the others now read in another way."""
    wanted = readings(transaction.document.snapshot, less=entry)
    draft = transaction.draft
    start, end = _span(draft.lines, entry, additions)
    draft.splice(start, end, [])
    _drop_scaffold(draft, start, additions)
    for _ in range(_ROUNDS):
        if readings(transaction.reread().snapshot) == wanted:
            return True
        _hint(transaction.document, transaction.reread(), draft, entry)
    return readings(transaction.reread().snapshot) == wanted


def _span(lines: list[str], entry: Entry, additions: Sequence[Splice]) -> tuple[int, int]:
    start, end = entry.line - 1, entry.last_line
    if start and hints.hint_in(lines[start - 1]) == hints.ONE:
        start -= 1
    own = tuple(lines[start:end])
    for added in reversed(additions):
        if not added.scaffold and own[0] in added.new:
            first = start - added.new.index(own[0])
            last = first + len(added.new)
            # Its gaps are its own only while the lines beside them are those that it was put between.
            as_added = (*added.above[-1:], *added.new, *added.below[:1])
            is_in_place = tuple(lines[max(0, first - 1) : last + 1]) == as_added
            rest = (*lines[first:start], *lines[end:last])
            if is_in_place and last >= end and set(rest) <= {"", "---"}:
                return first, last
    # One of the two gaps around it goes too, with the rule that stood between entries.
    if entry.shape != "row" and start >= 3 and lines[start - 3 : start] == ["", "---", ""]:
        if lines[end : end + 2] == ["", "---"]:
            end += 2
        elif entry.shape == "heading" and not any(map(str.strip, lines[end:])):
            start -= 2
    if start and not lines[start - 1].strip() and not any(map(str.strip, lines[end : end + 1])):
        start -= 1
    # A blank line cannot come last in a file that has no final line end.
    while start and end == len(lines) and not lines[start - 1]:
        start -= 1
    return start, end


def _drop_scaffold(draft: LineBuffer, gap: int, additions: Sequence[Splice]) -> None:
    """A heading or a table's header that an addition made goes with the last entry under it."""
    lines = draft.lines
    following = next((line for line in lines[gap : gap + 8] if line.strip()), "#")
    for made in reversed(additions):
        if not (made.scaffold and made.new):
            continue
        # Its closing blank line may have gone with the entry.
        for block in [made.new] if made.new[-1] else [made.new, made.new[:-1]]:
            start = gap - len(block)
            is_unused = following in made.below or (
                following.startswith("#") and _level(following) <= max(map(_level, block))
            )
            if start >= 0 and tuple(lines[start:gap]) == block and is_unused:
                draft.splice(start, gap, [])
                return


def _level(line: str) -> int:
    """A heading's level. A table's header counts as the deepest."""
    return 6 if line.startswith("|") else len(line) - len(line.lstrip("#"))


def _hint(before: ParsedNotebook, now: ParsedNotebook, draft: LineBuffer, gone: Entry) -> None:
    """Write down how each section was read, where that rested on the entry which is gone."""
    then, present = _roles(before, gone), _roles(now, None)
    wanted: list[tuple[Section, str]] = []
    for section in now.root.walk():
        role, sources = then.get(_start_before(section.start, draft) if section.parent else -1, _EMPTY)
        reading = present.get(_key_of(section), _EMPTY)
        if reading != (role, sources):
            role = hints.BULLETS if role == reading[0] and section.hint == hints.SEVERAL else role
            is_part = any(hint == hints.ONE and each in section.lineage() for each, hint in wanted)
            if not is_part and section.hint != role:
                wanted.append((section, role))
    for section, hint in reversed(wanted):
        if section.parent:
            start = section.start - 1 if section.hint else section.start
            draft.splice(start, section.start, [hints.hint_line(hint)])
        else:
            at = next((block.start for block in section.blocks), 0)
            draft.splice(at, at, [hints.hint_line(hint), ""])
    for prefix in sorted(before.aliases.id_prefixes - now.aliases.id_prefixes):
        if any(entry.id.startswith(prefix) for entry in before.snapshot.lessons if entry is not gone):
            draft.splice(len(draft.lines), len(draft.lines), ["", hints.hint_line(hints.IDS + prefix)])


def _roles(document: ParsedNotebook, less: Entry | None) -> dict[int, tuple[str, list[str]]]:
    """By each section's first line, or -1 for the root: how it is read, and its own lessons."""
    roles: dict[int, tuple[str, list[str]]] = {}
    for entry in document.snapshot.lessons:
        if entry is less:
            continue
        if entry.shape == "heading":
            roles[entry.line - 1] = hints.ONE, []
        else:
            _, sources = roles.setdefault(_key_of(document.section_of(entry)), (hints.SEVERAL, []))
            sources.append(entry.source)
    return roles


def _key_of(section: Section) -> int:
    return section.start if section.parent else -1


def _start_before(line: int, draft: LineBuffer) -> int:
    """Where a line of the draft stood in the file."""
    for splice in reversed(draft.splices):
        if line >= splice.line + len(splice.new):
            line += len(splice.old) - len(splice.new)
    return line


def recent_additions(notebook: NotebookFile) -> list[Splice]:
    """What they wrote, which tells our headings and gaps from the user's. Without it, every heading stays."""
    return list(map(Splice._make, cache.load(_slot(notebook, "additions"), None) or ()))


def note_additions(notebook: NotebookFile, splices: Iterable[Splice]) -> None:
    kept = [tuple(splice) for splice in (*recent_additions(notebook), *splices)][-_ADDITIONS_KEPT:]
    cache.save(_slot(notebook, "additions"), None, kept)


def retire_id(notebook: NotebookFile, entry: Entry) -> None:
    """Note a removed entry's id. Other branches and records still mean that entry by it."""
    if own_id(entry):
        text = "\n".join([*_noted(notebook, entry.kind), own_id(entry)][-_IDS_KEPT:])
        with contextlib.suppress(OSError):
            write_atomic(
                _slot(notebook, f"retired-{entry.kind}s-1"), text.encode(), private=True, durable=False
            )


def unused_id(notebook: NotebookFile, document: ParsedNotebook, new: Entry) -> str | None:
    """The id to give in place of the one that `new` has; None if no entry has had that."""
    if not (wanted := own_id(new)):
        return None
    taken = set(_noted(notebook, new.kind))
    present = set(document.lines)
    opening = re.compile(rf".{{0,40}}(?<![\w-]){re.escape(wanted)}(?![\w-])")
    for text in _committed(notebook):
        if any(map(opening.match, set(text.split("\n")) - present)):
            earlier = ParsedNotebook(text, notebook.project.settings, notebook.path)
            taken.update(map(own_id, earlier.snapshot.entries(new.kind)))
    return id_after(wanted, taken) if wanted in taken else None


def _committed(notebook: NotebookFile) -> list[str]:
    """The file's latest versions, which show what was removed by hand or by a teammate."""
    if notebook.project.git_common_dir is None:
        return []
    folder, name = os.path.split(os.path.realpath(notebook.path))
    asked = ("--literal-pathspecs", "rev-list", f"-{_COMMITS}", "HEAD", "--", name)
    commits = (ask_git(folder, *asked, timeout=_TIMEOUT_SECONDS) or b"").decode().split()
    blobs = read_blobs(folder, [f"{commit}:./{name}" for commit in commits], timeout=_TIMEOUT_SECONDS)
    return [decode(data, name).text for data in blobs if data]


def _noted(notebook: NotebookFile, kind: str) -> list[str]:
    return read_text(_slot(notebook, f"retired-{kind}s-1")).splitlines()


def _slot(notebook: NotebookFile, purpose: str) -> str:
    return slot_for(notebook.project, notebook.path, purpose)
