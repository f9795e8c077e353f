"""A session that is one indented JSON document, as rows. It is never in memory whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.sessions.readers.lines import MAX_LINE, Lines, Row, parsed

# No string holds a line break, so a line's indent tells its depth.
_LIST_START = b'  "messages": ['
_LIST_END = b"\n  ]"
_MESSAGE_END = b"    }"
_TAIL = 1 << 16


class Document(Lines):
    """The first row is all but the messages, and each message is a row. Laid out otherwise, it is one row."""

    def read(self, amount: int, idle: object = None) -> Iterator[tuple[int, Row | None]]:
        stop = self.position + amount
        with open(self.path, "rb") as file:
            file.seek(self.position)
            while self.position < stop:
                place, (row, is_whole) = self.position, self._row(file)
                if not is_whole:
                    self.finished = True
                    return
                self.position = file.tell()
                yield place, row

    def at(self, places: Iterable[int]) -> Iterator[tuple[int, Row | None]]:
        with open(self.path, "rb") as file:
            for place in places:
                file.seek(place)
                yield place, self._row(file)[0]

    def _row(self, file: BinaryIO) -> tuple[Row | None, bool]:
        """With whether all of it is there."""
        is_first, text = file.tell() == 0, bytearray()
        while line := file.readline(MAX_LINE):
            if len(text) < MAX_LINE:
                text += line
            if is_first and line.rstrip() == _LIST_START:
                _, end, rest = last_bytes(self.path, _TAIL).rpartition(_LIST_END)
                return (end and parsed(bytes(text) + end + rest)) or parsed(bytes(text) + b"]}"), True
            if not is_first and line.startswith(_MESSAGE_END) and line.endswith(b"\n"):
                return parsed(bytes(text.rstrip(b",\r\n"))) if len(text) < MAX_LINE else None, True
        row = parsed(bytes(text)) if is_first and len(text) < MAX_LINE else None
        return row, row is not None
