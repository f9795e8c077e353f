"""What a merge kept without being able to choose, until a person has looked at it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from learnboard_tui.codec import digest
from learnboard_tui.loop import journal
from learnboard_tui.loop.tracking.entry_identity import EntryRef, locate, mark_of
from learnboard_tui.notebook.model import KINDS, Entry, Snapshot
from learnboard_tui.project import Project

_PREFIX = "merge-"
_ROW = {"disputed": str, "kind": str, "id": str, "text": str}
_KEPT = {"pair": str, "kept": bool}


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


def record_disputes(project: Project, notebook: str, disputes: Sequence[tuple[Entry, ...]]) -> None:
    """`notebook` is the name that the library's ids begin with, or "" for the main one."""
    rows: list[journal.Row] = []
    for entries in disputes:
        key = _PREFIX + digest(*(entry.source for entry in entries), size=4)
        for place, (entry_id, text, _) in enumerate(map(mark_of, entries)):
            named = f"{notebook}:{entry_id}" if notebook else entry_id
            rows.append({"disputed": key, "place": place, "kind": entries[0].kind, "id": named, "text": text})
    if rows:
        journal.append(project, journal.DECISIONS, rows)


def open_disputes(project: Project, snapshot: Snapshot) -> list[Dispute]:
    """One ends when it is settled in review, or when one of its entries goes."""
    rows = [
        row for row in journal.read(project, journal.DECISIONS, _ROW, b"disputed") if row["kind"] in KINDS
    ]
    if not rows:
        return []
    kept = {row["pair"]: row["kept"] for row in journal.read(project, journal.DECISIONS, _KEPT)}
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
        if len(entries) == len(places) and not kept.get(key):
            disputes[entries] = Dispute(key, entries)
    return list(disputes.values())


def is_dispute(key: str) -> bool:
    return key.startswith(_PREFIX)


def _mark(row: journal.Row) -> EntryRef:
    return EntryRef(row["id"], row["text"])
