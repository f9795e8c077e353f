"""Taking text out of the pitfalls' database: a session, all history, or secrets found later."""

from __future__ import annotations

from learnboard_tui.basics import codec
from learnboard_tui.basics.redaction import masked_record
from learnboard_tui.pitfalls.records import MATCHED_EXACTLY
from learnboard_tui.pitfalls.store import Store


def forget_session(store: Store, session: str) -> None:
    _erase(store, {"sightings": "session = ?", "passes": "session = ?", "sessions": "id = ?"}, session)


def forget_history(store: Store) -> None:
    """Drop what was learned from transcripts. What only the hooks saw stays."""
    read = "SELECT id FROM sessions WHERE learned NOTNULL UNION SELECT session FROM sightings WHERE NOT live"
    _erase(store, {"passes": f"session IN ({read})", "sightings": "NOT live", "sessions": "learned NOTNULL"})


def _erase(store: Store, where: dict[str, str], *values: str) -> None:
    """From each table, the rows that its condition picks."""
    if any(store.read(f"SELECT 1 FROM {table} WHERE {where[table]}", values) for table in where):
        for table in where:
            store.write(f"DELETE FROM {table} WHERE {where[table]}", *values)
        store.write("DELETE FROM pitfalls WHERE NOT dismissed AND id NOT IN (SELECT pitfall FROM sightings)")
        store.compact()


def mask_again(store: Store, *, apply: bool) -> bool:
    """Whether today's detector finds a secret here. `apply` masks it, and clears the free pages."""
    heads = store.read("SELECT id, kind, fields FROM pitfalls")
    fields = [codec.decode(head[2]) for head in heads]
    sightings = [list(row) for row in store.read("SELECT DISTINCT command, error, worked FROM sightings")]
    passes = [row[0] for row in store.read("SELECT DISTINCT command FROM passes")]
    stored = [fields, sightings, passes]
    masked = masked_record(stored)
    if apply and store.read("PRAGMA user_version"):  # There is a file.
        for (id, kind, _), old, new in zip(heads, fields, masked[0], strict=True):
            if new != old and kind in MATCHED_EXACTLY:
                store.write("DELETE FROM pitfalls WHERE id = ?", id)
            elif new != old:
                store.write("UPDATE pitfalls SET fields = ? WHERE id = ?", codec.encode(new).decode(), id)
        texts = "(command, error, worked) = (?, ?, ?)"
        for old, new in zip(sightings, masked[1], strict=True):
            if new != old:
                store.write(f"UPDATE sightings SET {texts} WHERE {texts}", *new, *old)
        for command in set(passes) - set(masked[2]):
            store.write("DELETE FROM passes WHERE command = ?", command)
        store.write("DELETE FROM sightings WHERE pitfall NOT IN (SELECT id FROM pitfalls)")
        store.compact()
    return bool(masked != stored)
