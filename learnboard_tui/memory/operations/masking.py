"""Masking the secrets in stored facts, with all that was derived from their text."""

from __future__ import annotations

import os

from learnboard_tui.memory.model import Record
from learnboard_tui.memory.operations.context import FactContext
from learnboard_tui.memory.stores.base import FactStore, StoreTransaction
from learnboard_tui.secrets import redact


def mask_secrets(graph: FactContext, apply: bool) -> bool:
    """Whether a fact holds a secret; `apply` masks it. On a server, only those that this project sees."""
    if graph.mirror is None:
        return mask_local(graph.store, apply)
    with graph.store.reading() as session:
        visible = session.within(graph.visible)
        found = _mask(session, *visible, apply=False)
    if apply and found:
        with graph.store.writing() as session:
            _mask(session, *visible, apply=True)
    if apply:
        graph.version()
    return found


def mask_local(store: FactStore, apply: bool) -> bool:
    if not os.path.exists(store.location):
        return False
    with store.writing() if apply else store.reading() as session:
        # Purges the index and the write-ahead log, even of what a run that was killed had masked.
        session.has_erased = apply
        return _mask(session, "1 = 1", [], apply=apply)


def _mask(session: StoreTransaction, condition: str, values: list[object], *, apply: bool) -> bool:
    stored = {record.id: record for record in session.records(condition, values)}
    records = [masked for old in stored.values() if (masked := _masked(old)) != old]
    notes = [
        (detail, number)
        for number, fact_id, old in session.run("SELECT number, fact, detail FROM history WHERE detail <> ''")
        if fact_id in stored and (detail := redact(old)) != old
    ]
    if apply:
        for record in records:
            session.save(record)
            # A vector gives its text away in part. The next search makes a new one.
            session.run("DELETE FROM vectors WHERE fact = ?", [record.id])
            # Each mirror then purges the old text before it copies the new.
            session.run("DELETE FROM erased WHERE id = ?", [record.id])
            session.run("INSERT INTO erased VALUES (?, ?)", [record.id, session.touch()])
        for note in notes:
            session.run("UPDATE history SET detail = ? WHERE number = ?", note)
    return bool(records or notes)


def _masked(record: Record) -> Record:
    return record._replace(
        text=redact(record.text),
        reason=redact(record.reason),
        tags=tuple(map(redact, record.tags)),
        evidence=tuple(item._replace(text=redact(item.text)) for item in record.evidence),
    )
