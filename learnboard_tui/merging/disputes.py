"""What a merge kept without being able to choose, until a person has looked at it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.git import ask_git
from learnboard_tui.loop import journal
from learnboard_tui.notebook.entry_identity import EntryRef, locate, mark_of
from learnboard_tui.notebook.model import KINDS, Entry, Snapshot
from learnboard_tui.project import Project

_PREFIX = "merge-"
_ROW = {"disputed": str, "kind": str, "id": str, "text": str}
_WITNESS = {"head": str, "merged": str, "moves": int}
_TIMEOUT_SECONDS = 5


class Dispute(NamedTuple):
    """Two wordings of one entry, or one entry that a branch removed while the other changed it."""

    key: str
    entries: tuple[Entry, ...]

    @property
    def reason(self) -> str:
        kind = self.entries[0].kind
        if len(self.entries) == 1:
            return f"One branch removed this {kind} and the other changed it, so the merge kept it."
        return f"Two branches have this {kind} in different ways, so the merge kept both."


class Witness(NamedTuple):
    """Where git stood during a merge, which later tells whether that merge was given up."""

    head: str
    merged: str
    """The other parent, if there is to be a merge commit."""
    moves: int
    """How long the reflog was."""


def witness_now(project: Project, merged: str) -> Witness:
    return Witness(_ask(project, "rev-parse", "HEAD"), merged, len(_moves(project)))


def record_disputes(
    project: Project, notebook: str, disputes: Sequence[tuple[Entry, ...]], witness: Witness | None
) -> None:
    """Note them for review. `notebook` is what the library's ids begin with, or "" for the main one."""
    rows: list[journal.Row] = []
    for entries in disputes:
        key = _PREFIX + digest(*(entry.source for entry in entries), size=4)
        for place, (entry_id, text, _) in enumerate(map(mark_of, entries)):
            named = f"{notebook}:{entry_id}" if notebook else entry_id
            row = {"disputed": key, "place": place, "kind": entries[0].kind, "id": named, "text": text}
            rows.append(row | witness._asdict() if witness else row)
    if rows:
        journal.append(project, journal.DECISIONS, rows)


def open_disputes(project: Project, snapshot: Snapshot) -> list[Dispute]:
    """Those that wait for review. One ends when it is settled there, or when one of its entries goes."""
    rows = [
        row for row in journal.read(project, journal.DECISIONS, _ROW, b"disputed") if row["kind"] in KINDS
    ]
    if not rows:
        return []
    settled = journal.settled(project)
    found = {
        kind: locate((_mark(row) for row in rows if row["kind"] == kind), snapshot.entries(kind))
        for kind in {row["kind"] for row in rows}
    }
    sides: dict[str, dict[object, Entry | None]] = {}
    for row in rows:
        sides.setdefault(row["disputed"], {})[str(row.get("place"))] = found[row["kind"]].get(_mark(row))
    disputes = {}
    for key, places in sides.items():
        entries = tuple(dict.fromkeys(filter(None, places.values())))
        if len(entries) != len(places) or key in settled:
            continue
        # Two wordings show by themselves that the merge was made. One kept entry looks the same without it.
        if len(entries) > 1 or any(_was_made(project, row) for row in rows if row["disputed"] == key):
            disputes[entries] = Dispute(key, entries)
    return list(disputes.values())


def is_dispute(key: str) -> bool:
    return key.startswith(_PREFIX)


def _was_made(project: Project, row: journal.Row) -> bool:
    if not all(isinstance(row.get(key), kind) for key, kind in _WITNESS.items()):
        return True
    head, merged, count = (row[key] for key in _WITNESS)
    if merged:
        return _is_behind(project, merged, "HEAD") or _is_behind(project, merged, "MERGE_HEAD")
    # Giving up a cherry-pick, a revert or a squash is a reset, and a rebase says how it ended.
    later = _moves(project)[count:]
    ending = next((move for move in later if not re.match(r"[^:]*\((?!abort|finish)", move)), "")
    return _is_behind(project, head, "HEAD") and not re.match(r"reset|[^:]*\(abort\)", ending)


def _is_behind(project: Project, commit: str, tip: str) -> bool:
    return bool(commit) and _ask(project, "merge-base", "--end-of-options", commit, tip) == commit


def _moves(project: Project) -> list[str]:
    return _ask(project, "log", "--walk-reflogs", "--format=%gs", "HEAD", "--").split("\n")[::-1]


def _ask(project: Project, *arguments: str) -> str:
    return os.fsdecode(ask_git(project.root, *arguments, timeout=_TIMEOUT_SECONDS) or b"").strip()


def _mark(row: journal.Row) -> EntryRef:
    return EntryRef(row["id"], row["text"])
