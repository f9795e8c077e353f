"""The notebook as it is written, with line numbers."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from learnboard_tui.text import counted, printable
from learnboard_tui.ui.editor import edit_file
from learnboard_tui.ui.panes.base import Pane
from learnboard_tui.ui.prose import Paragraph
from learnboard_tui.ui.widgets.frame import set_titles
from learnboard_tui.ui.widgets.reader import Reader

if TYPE_CHECKING:
    from learnboard_tui.ui.host import Host

_TONES = (
    ("#", "heading"),
    (("<<<<<<<", "=======", ">>>>>>>"), "bad"),
    (("|-", "| -", "|:", ">", "<!--"), "muted"),
)


class FilePane(Pane):
    """The pane that shows the whole notebook file."""

    TOPICS = ("notebook",)

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self.reader = Reader()
        self._frame = Vertical(self.reader, classes="frame")

    def compose(self) -> ComposeResult:
        yield self._frame

    async def reload(self) -> None:
        snapshot = self.memories.snapshot
        lines = await asyncio.to_thread(_numbered, snapshot.text)
        nothing = snapshot.problem or "There is nothing here yet. Adding a lesson creates the file."
        self.reader.show(lines or [Paragraph(printable(nothing), tone="muted")], keep=True)
        set_titles(self._frame, self.memories.notebook_name, counted(len(lines), "line"))

    def actions(self) -> dict[str, str]:
        return {"back": "back", "editor": "$EDITOR", "copy": "copy"}

    async def reveal(self, key: str) -> None:
        kind, _, name = key.partition(":")
        self.call_after_refresh(self.reader.reveal, self.memories.snapshot.find(kind, name).line - 1)

    async def do_copy(self) -> None:
        self.board.copy(self.memories.snapshot.text)

    async def do_editor(self) -> None:
        if status := edit_file(self.app, self.memories.project.settings.editor, self.memories.snapshot.path):
            self.board.flash(f"The editor exited with {status}.")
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
