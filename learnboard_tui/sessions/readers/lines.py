"""A JSON Lines transcript as rows. A row's place is its byte offset."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import groupby
from typing import BinaryIO

from learnboard_tui.sessions.readers.fields import Row, parsed

MAX_LINE = 16 << 20
_BUFFER = 1 << 16
_PART_SHIFT = 40
_SEAL = 256


def _opened(path: str) -> AbstractContextManager[BinaryIO]:
    if not path.endswith(".zst"):
        return open(path, "rb", _BUFFER)
    from learnboard_tui.sessions.readers.compressed import decompressed

    return decompressed(path)


class Lines:
    """A transcript's lines from `position` on, never past one that is still being written."""

    def __init__(self, path: str, position: int = 0) -> None:
        self.path = path
        self.position = position
        self.finished = False

    def read(self, amount: int, idle: re.Pattern[bytes] | None = None) -> Iterator[tuple[int, Row | None]]:
        """About `amount` bytes of rows; None for one that is torn or too long. `idle` ones are left out."""
        stop = self.position + amount
        with _opened(self.path) as file:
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
        with _opened(self.path) as file:
            for place in places:
                file.seek(place)
                yield place, parsed(file.readline(MAX_LINE))

    def seal(self) -> int:
        """A checksum of both ends of what has been read. It changes if the file is cut or rewritten."""
        with _opened(self.path) as file:
            start = file.read(min(self.position, _SEAL))
            file.seek(self.position - len(start))
            return zlib.crc32(start + file.read(len(start)))


class Chain(Lines):
    """Files that go on from one another, a line of `path` for each. A place also names its file."""

    def read(self, amount: int, idle: re.Pattern[bytes] | None = None) -> Iterator[tuple[int, Row | None]]:
        start, lines = self._part(self.position)
        for place, row in lines.read(amount, idle):
            yield start + place, row
        self.position = start + lines.position
        self.finished = lines.finished and start >> _PART_SHIFT >= self.path.count("\n")
        if lines.finished and not self.finished:
            self.position = start + (1 << _PART_SHIFT)

    def at(self, places: Iterable[int]) -> Iterator[tuple[int, Row | None]]:
        for part, within in groupby(places, lambda place: place >> _PART_SHIFT):
            start, lines = self._part(part << _PART_SHIFT)
            for offset, row in lines.at([place - start for place in within]):
                yield start + offset, row

    def seal(self) -> int:
        return self._part(self.position)[1].seal()

    def _part(self, place: int) -> tuple[int, Lines]:
        paths = self.path.split("\n")
        part = min(place >> _PART_SHIFT, len(paths) - 1)
        start = part << _PART_SHIFT
        return start, Lines(paths[part], place - start)
