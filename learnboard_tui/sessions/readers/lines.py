"""A JSON Lines transcript as rows. A row's place is its byte offset."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from learnboard_tui.basics import codec

try:
    from orjson import loads as _loads
except ImportError:  # It is left out where it has no wheel.

    def _loads(data: bytes | str) -> Any:  # type: ignore[misc]
        """As strict as orjson, which is several times faster."""
        text = data if isinstance(data, str) else data.decode()
        row = codec.decode(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(row, ensure_ascii=False).encode()  # Raises for half a character.
        return row


Row = dict[str, Any]

MAX_LINE = 16 << 20
_BUFFER = 1 << 16
_SEAL = 256


def parsed(data: bytes | str) -> Row | None:
    """None unless it is a JSON object."""
    try:
        row = _loads(data)
    except ValueError:
        # Clients cut text in the middle of a character, which orjson refuses.
        try:
            text = data if isinstance(data, str) else data.decode("utf-8-sig", "replace")
            row = _loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            return None
    return row if type(row) is dict else None


class Lines:
    """Reads on from `position`, and never past a line that is still being written."""

    def __init__(self, path: str, position: int = 0) -> None:
        self.path = path
        self.position = position
        self.finished = False

    def read(self, amount: int, idle: re.Pattern[bytes] | None = None) -> Iterator[tuple[int, Row | None]]:
        """About `amount` bytes of rows; None for one that is torn or too long. `idle` ones are left out."""
        stop = self.position + amount
        with open(self.path, "rb", _BUFFER) as file:
            file.seek(self.position)
            while self.position < stop:
                place, line = self.position, file.readline(MAX_LINE)
                if idle and idle.match(line) and line.endswith(b"}\n"):
                    self.position += len(line)
                    continue
                row = parsed(line) if len(line) < MAX_LINE else None
                while len(line) == MAX_LINE and not line.endswith(b"\n"):
                    line = file.readline(MAX_LINE)
                if row is None and not line.endswith(b"\n"):
                    self.finished = True
                    return
                self.position = file.tell() if row is None else place + len(line)
                if row is not None or not line.isspace():
                    yield place, row

    def at(self, places: Iterable[int]) -> Iterator[tuple[int, Row | None]]:
        with open(self.path, "rb") as file:
            for place in places:
                file.seek(place)
                yield place, parsed(file.readline(MAX_LINE))

    def seal(self) -> int:
        """A checksum of both ends of what has been read. It changes if the file is cut or rewritten."""
        with open(self.path, "rb", 0) as file:
            start = file.read(min(self.position, _SEAL))
            file.seek(self.position - len(start))
            return zlib.crc32(start + file.read(len(start)))
