"""The notebook as it is written, with line numbers."""

from __future__ import annotations

import asyncio
import os

from rich.text import Text

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.text import counted, printable
from learnboard_tui.notebook.model import MAX_FILE_BYTES
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.base import TextPane
from learnboard_tui.ui.text.prose import Paragraph
from learnboard_tui.ui.widgets.drawing import set_titles

_TONES = (
    ("#", "heading"),
    (("<<<<<<<", "=======", ">>>>>>>"), "bad"),
    (("|-", "| -", "|:", ">", "<!--"), "muted"),
)


class FilePane(TextPane):
    """The pane that shows the whole notebook file."""

    TOPICS = ("notebook",)

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self._other = ""
        """The file of the entry that it was opened on, if that is not the main notebook."""

    async def reload(self) -> None:
        snapshot = self.memories.snapshot
        if self._other:
            self.text = await asyncio.to_thread(read_text, self._other, MAX_FILE_BYTES)
        else:
            self.text = snapshot.text
        lines = await asyncio.to_thread(_numbered, self.text)
        nothing = snapshot.problem or "There is nothing here yet. Adding a lesson creates the file."
        self.reader.show(lines or [Paragraph(printable(nothing), tone="muted")], keep=True)
        name = self._other.removeprefix(self.memories.project.root + os.sep) or self.memories.notebook_name()
        set_titles(self.frame, name, counted(len(lines), "line"))

    def actions(self) -> dict[str, str]:
        return {"back": "back", "editor": "$EDITOR", "copy": "copy"}

    async def reveal(self, key: str) -> None:
        kind, _, name = key.partition(":")
        entry = self.memories.snapshot.find(kind, name)
        if entry.notebook or self._other:
            self._other = self.memories.notebook.path_of(entry) if entry.notebook else ""
            await self.reload()
        self.call_after_refresh(self.reader.reveal, entry.line - 1)

    def on_hide(self) -> None:
        self.stale |= bool(self._other)
        self._other = ""

    async def do_editor(self) -> None:
        self.board.edit_file(self._other or self.memories.snapshot.path)
        await self.board.update("notebook")


def _numbered(text: str) -> list[Paragraph]:
    lines = printable(text).removesuffix("\n").split("\n") if text else []
    width = len(str(len(lines)))
    return [
        Paragraph(line, Text(f"{number:>{width}}  ", "faint"), _tone(line))
        for number, line in enumerate(lines, 1)
    ]


def _tone(line: str) -> str:
    return next((tone for starts, tone in _TONES if line.startswith(starts)), "")
