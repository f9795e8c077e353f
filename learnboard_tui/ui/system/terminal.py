"""Textual's driver for Linux and macOS, made to outlast what real terminals send, and their going away."""

from __future__ import annotations

import codecs
import contextlib
import os
import re
import select
import sys
from collections.abc import Iterator
from typing import IO, Any, cast

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

_WAIT_SECONDS = 0.1
_KITTY_REQUEST = re.compile(r"\x1b\[>\d+u")
# With more than this first flag, text comes inside escape codes, and Textual gives up on the long ones
# that an input method commits.
_KITTY_FOR_KEYS_ONLY = "\x1b[>1u"
# Its last three bytes are numbers, not UTF-8. A terminal sends it when it has forgotten our mouse mode.
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M.{3}", re.DOTALL)


class InputReader:
    """Turns a terminal's bytes into events. What makes no sense is dropped, and what follows is read."""

    def __init__(self) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8")(errors="replace").decode
        self._parser = XTermParser()

    def feed(self, data: bytes) -> Iterator[Message]:
        """The events in these bytes. With no bytes, what was waiting for more, such as a lone Escape."""
        for piece in filter(None, re.split("(?=\x1b)", self._decode(_OLD_MOUSE_REPORT.sub(b"", data)))):
            try:
                yield from self._parser.feed(piece)
            except (ValueError, ArithmeticError):
                # A number in an escape code was out of range, which has ended the parser.
                self._parser = XTermParser()
        yield from self._parser.tick()


class _Output:
    """A file whose writes never fail. At a failed one, Textual's writer ends and the app waits for ever."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self.fileno = file.fileno

    def write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with contextlib.suppress(OSError):
            self._file.flush()


class TerminalDriver(LinuxDriver):
    """The board's line to its terminal. When the terminal goes away, the board quits."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._file = cast("Any", _Output(sys.__stderr__ or sys.stderr))

    def write(self, data: str) -> None:
        super().write(_KITTY_FOR_KEYS_ONLY if _KITTY_REQUEST.fullmatch(data) else data)

    def run_input_thread(self) -> None:
        reader = InputReader()
        while not self.exit_event.is_set():
            if (data := self._read()) is None:
                self._loop.call_soon_threadsafe(self._app.exit)
                return
            for event in reader.feed(data):
                self.process_message(event)

    def _read(self) -> bytes | None:
        """What the terminal has sent; None once it is gone."""
        try:
            if not select.select([self.fileno], [], [], _WAIT_SECONDS)[0]:
                return b""
            return os.read(self.fileno, 4096) or None
        except BlockingIOError:
            return b""
        except OSError:
            return None
