"""Our private JSON Lines files: opening one without following a link, and appending masked rows."""

from __future__ import annotations

import os
import stat

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import PRIVATE_FLAGS, take_turn_to_append, when_free
from learnboard_tui.basics.redaction import IDS, masked_record
from learnboard_tui.errors import LearnboardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping
    from typing import Any, BinaryIO

_PATIENCE_SECONDS = 1.0


class Journal:
    """A file of masked rows, each with the `version` of its format, of which the last `limit` bytes count."""

    def __init__(self, path: str, limit: int, version: int | None = 1) -> None:
        self.path = path
        self._limit = limit
        self._version = version

    def append(self, rows: Iterable[Mapping[str, object]], exact: Collection[str] = IDS) -> None:
        mark = {} if self._version is None else {"v": self._version}
        append_rows(self.path, [{**mark, **row} for row in rows], exact)

    def contents(self) -> bytes:
        return last_bytes(self.path, self._limit)

    def rows(self, shape: Mapping[str, type], containing: bytes = b"") -> list[dict[str, Any]]:
        """The rows that have those keys and types. Damaged lines and other formats are passed over."""
        rows = []
        for line in self.contents().split(b"\n"):
            if not line or containing not in line:
                continue
            try:
                row = codec.decode(line)
            except ValueError:
                continue
            is_known = isinstance(row, dict) and row.get("v") == self._version
            if is_known and all(isinstance(row.get(key), kind) for key, kind in shape.items()):
                rows.append(row)
        return rows


def append_rows(path: str, rows: Iterable[object], exact: Collection[str] = IDS) -> None:
    """The way into every log. Secrets are masked here, in all but what stands under the `exact` keys."""
    append_lines(path, b"".join([codec.encode(masked_record(row, exact)) + b"\n" for row in rows]))


def append_lines(path: str, data: bytes) -> None:
    """Write all of it or, on a full disk, none. It is one write, so two processes' lines never mix."""
    with open(_open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), "r+b", buffering=0) as file:
        take_turn_to_append(file.fileno(), path)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 1, 0))
        # A writer that was killed may have left half a line, which must not swallow ours.
        data = b"\n" + data if size and file.read(1) != b"\n" else data
        written = 0
        try:
            while written < len(data):
                written += file.write(memoryview(data)[written:])
        except OSError as error:
            if file.seek(0, os.SEEK_END) == size + written:  # Else another process has appended too.
                file.truncate(size)
            error.filename = path
            raise


def open_lines(path: str) -> BinaryIO | None:
    """The file for reading; None if there is none."""
    try:
        return open(_open(path, os.O_RDONLY), "rb")
    except (FileNotFoundError, NotADirectoryError):
        return None


def last_bytes(path: str, limit: int) -> bytes:
    """The file, or of a larger one the end. Empty if it cannot be read."""
    try:
        file = open_lines(path)
        if file is None:
            return b""
        with file:
            file.seek(max(file.seek(0, os.SEEK_END) - limit, 0))
            return file.read()
    except (OSError, LearnboardError):
        return b""


def _open(path: str, flags: int) -> int:
    if os.path.islink(path) or os.path.islink(os.path.dirname(path)):
        raise LearnboardError(f"{path} is behind a link, which could lead out of the project; remove it.")
    descriptor = when_free(path, lambda: os.open(path, flags | PRIVATE_FLAGS, 0o600), _PATIENCE_SECONDS)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise LearnboardError(f"{path} is not a regular file; remove it.")
    return descriptor
