"""The append-only log, which is the ledger's only truth."""

from __future__ import annotations

import os

from learnboard_tui.basics import codec, jsonl
from learnboard_tui.basics.files import FileLock
from learnboard_tui.project import keep, make_private_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import BinaryIO

    from learnboard_tui.ledger.storage.events import NewEvent

LOG_NAME = "ledger.jsonl"
MAX_LINE_BYTES = 8 << 20
# The other fields are hashes and names, which are compared with the code as it is.
_QUOTED = {"command", "signature", "error", "setup", "reason", "retired", "diff"}


class Log:
    """The log's file and its lock."""

    def __init__(self, folder: str, timeout: float = 30.0) -> None:
        self.folder = folder
        self.path = os.path.join(folder, LOG_NAME)
        self._timeout = timeout

    def lock(self) -> FileLock:
        """Held to append and to replace, so that compaction loses no line."""
        return FileLock(os.path.join(make_private_dir(self.folder), "ledger.lock"), self._timeout)

    def append(self, events: Iterable[NewEvent]) -> None:
        if rows := list(events):
            with self.lock():
                jsonl.append_rows(self.path, rows, exact={key for row in rows for key in row} - _QUOTED)
                keep(self.path)

    def open(self) -> BinaryIO | None:
        """The log for reading; None if there is none."""
        return jsonl.open_lines(self.path)


def lines_of(events: Iterable[NewEvent]) -> bytes:
    return b"".join([codec.encode(event) + b"\n" for event in events])


def whole_lines(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each finished line from here on, cut if it is too long for an event, and the offset after it."""
    position = file.tell()
    while line := file.readline(MAX_LINE_BYTES):
        end, position = line, position + len(line)
        while not end.endswith(b"\n"):
            if len(end) < MAX_LINE_BYTES:
                return
            end = file.readline(MAX_LINE_BYTES)
            position += len(end)
        yield line, position


def bookmark(file: BinaryIO, offset: int) -> str:
    """A value that stays the same as long as the file is only appended to beyond `offset`."""
    file.seek(0)
    head = file.read(min(offset, 128))
    file.seek(max(offset - 128, 0))
    tail = file.read(min(offset, 128))
    return codec.checksum(str(os.fstat(file.fileno()).st_ino), head.hex(), tail.hex())
