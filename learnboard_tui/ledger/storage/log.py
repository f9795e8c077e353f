"""The append-only log, which is the ledger's only truth."""

from __future__ import annotations

import os
import stat

from learnboard_tui import codec
from learnboard_tui.errors import LearnboardError
from learnboard_tui.files import PRIVATE_FLAGS, FileLock
from learnboard_tui.project import make_private_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import BinaryIO

    from learnboard_tui.ledger.storage.events import NewEvent

LOG_NAME = "ledger.jsonl"
MAX_LINE_BYTES = 8 << 20


class Log:
    def __init__(self, folder: str, patience: float = 30.0) -> None:
        self.folder = folder
        self.path = os.path.join(folder, LOG_NAME)
        self._patience = patience

    def lock(self) -> FileLock:
        """Held to append and to replace, so that compaction loses no line."""
        return FileLock(os.path.join(make_private_dir(self.folder), "ledger.lock"), self._patience)

    def append(self, events: Iterable[NewEvent]) -> None:
        data = lines_of(events)
        if data:
            with self.lock():
                self.append_locked(data)

    def append_locked(self, data: bytes) -> None:
        """Write all of it or, on a full disk, none."""
        with open(self._open(os.O_RDWR | os.O_CREAT | os.O_APPEND), "r+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 1, 0))
            # A writer that was killed may have left half a line, which must not swallow ours.
            rest = memoryview(b"\n" + data if size and file.read(1) != b"\n" else data)
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError as error:
                file.truncate(size)
                error.filename = self.path
                raise

    def open(self) -> BinaryIO | None:
        """The log for reading; None if there is none."""
        try:
            return open(self._open(os.O_RDONLY), "rb")
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _open(self, flags: int) -> int:
        if os.path.islink(self.path) or os.path.islink(self.folder):
            raise LearnboardError(
                f"{self.path} is behind a link, which could lead out of the project; remove it."
            )
        descriptor = os.open(self.path, flags | PRIVATE_FLAGS | getattr(os, "O_NONBLOCK", 0), 0o600)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise LearnboardError(f"{self.path} is not a regular file; remove it.")
        return descriptor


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
    return codec.digest(str(os.fstat(file.fileno()).st_ino), head.hex(), tail.hex())
