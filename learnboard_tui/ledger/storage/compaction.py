"""Keeping the log bounded: its newest part stays as it is, and of the rest what still matters."""

from __future__ import annotations

import os

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import discard, write_atomic
from learnboard_tui.ledger.storage import index_to_events
from learnboard_tui.ledger.storage.index import Index
from learnboard_tui.ledger.storage.log import Log, bookmark, lines_of
from learnboard_tui.project import keep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

KEEP_BYTES = 8 << 20
_BREAKTHROUGHS_KEPT = 200
_PATIENCE_SECONDS = 0.5


def compact(log: Log, now: float, keep_bytes: int | None = None) -> None:
    """Keeps every failure that blocks or briefs, the code that may come back, recent breakthroughs and the
    totals. The log is replaced whole or not at all, and other hooks wait only for the swap."""
    index = Index(log)
    try:
        head, end, mark, totals = index.read(lambda db: _kept(db, now))
    finally:
        index.close()
    with log.lock():
        file = log.open()
        if file is None:
            return
        with file:
            if bookmark(file, end) != mark:
                return
            start = max(end - (KEEP_BYTES if keep_bytes is None else keep_bytes), 0)
            file.seek(start)
            recent = file.read(end - start)
            # The index has not seen what was appended meanwhile, so that goes after the totals.
            newest = file.read()
        recent = recent.partition(b"\n")[2] if start else recent
        _remove_leftovers(log)
        try:
            write_atomic(
                log.path, b"".join((head, recent, totals, newest)), private=True, patience=_PATIENCE_SECONDS
            )
        except PermissionError:
            return  # Windows, while another program has the log open. A later check tries again.
        keep(log.path)


def _kept(db: Connection, now: float) -> tuple[bytes, int, str, bytes]:
    breakthroughs = index_to_events.breakthroughs(db, _BREAKTHROUGHS_KEPT)
    cited = [attempt for event in breakthroughs for attempt in (*event["failed"], event["worked"])]
    db.execute("CREATE TEMP TABLE cited AS SELECT value FROM json_each(?)", (codec.encode(cited).decode(),))
    briefs = "key = '' AND verdict = 'fail' AND retired_at IS NULL"
    head = lines_of(index_to_events.safe_states(db, now)) + index_to_events.attempt_lines(
        db, f"live OR {briefs} OR id IN cited"
    )
    end, mark = db.execute("SELECT offset, bookmark FROM progress").fetchone()
    return head + lines_of(breakthroughs), end, mark, lines_of(index_to_events.totals(db, now))


def _remove_leftovers(log: Log) -> None:
    """Delete the temporary files of a compaction that was killed."""
    for name in os.listdir(log.folder):
        if name.startswith(f".{os.path.basename(log.path)}.") and name.endswith(".tmp"):
            discard(os.path.join(log.folder, name))
