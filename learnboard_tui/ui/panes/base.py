"""What the board expects of a pane."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical

from learnboard_tui.ui.host import Host
from learnboard_tui.ui.widgets.reader import ProseReader
from learnboard_tui.ui.widgets.table import RowTable

if TYPE_CHECKING:
    from learnboard_tui.sessions.records import Session


class Pane(Vertical):
    """One view that fills the board, such as a tab.

    A pane offers an action from the keymap by naming it in `actions` and having `do_<action>`.
    """

    TOPICS: ClassVar[tuple[str, ...]] = ()
    """The memories it shows. When one changes it is reloaded: at once if in view, else when next opened."""

    def __init__(self, board: Host) -> None:
        super().__init__()
        self.board = board
        self.memories = board.memories
        self.stale = True
        self.place = ""
        """Its name in the registry."""

    async def reload(self) -> None:
        """Fetch on a thread, then show."""
        raise NotImplementedError

    async def annotate(self) -> None:
        """Add what is derived from all the memories. It runs after the rows are drawn."""

    async def follow(self) -> None:
        """Keep up with what no topic covers. It runs while the pane is in view, and is then cancelled."""

    def actions(self) -> dict[str, str]:
        """What applies right now, with short labels. The footer shows the first few."""
        return {}

    def problems(self) -> list[str]:
        """What this pane cannot read or use, beyond the project's own memories."""
        return []

    def takes_over(self, action: str) -> bool:
        """Whether it does one of the board's actions in its own way, such as for the selected row."""
        return hasattr(self, f"do_{action}")

    async def perform(self, action: str) -> None:
        await getattr(self, f"do_{action}")()

    def take_focus(self) -> None:
        self.screen.set_focus(next(widget for widget in self.query("*") if widget.focusable))

    def move(self, action: str) -> None:
        if isinstance(focused := self.screen.focused, RowTable | ProseReader):
            focused.move(action)

    async def back(self) -> bool:
        """Leave one layer, such as a search. False if there was none."""
        return False

    async def reveal(self, key: str) -> None:
        """Bring that entry into view."""

    async def enter(self, session: Session, position: int) -> None:
        """For the pane of a timeline: show that session, from that step."""

    def notebook_key(self) -> str:
        """The notebook entry that is selected, at which the whole file opens."""
        return ""


class TextPane(Pane):
    """A pane of one text, to read and to copy."""

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self.reader = ProseReader()
        self.frame = Vertical(self.reader, classes="frame")
        self.text = ""

    def compose(self) -> ComposeResult:
        yield self.frame

    async def do_copy(self) -> None:
        self.board.copy(self.text)
