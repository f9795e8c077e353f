"""What surrounds every pane: the header, the notice, the live strip and the footer."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.notebook.model import Snapshot
from learnboard_tui.text import one_line
from learnboard_tui.ui.header import header_line, open_tab, status
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.registry import TABS
from learnboard_tui.ui.prose import Paragraph, plain
from learnboard_tui.ui.strip import strip_lines
from learnboard_tui.ui.widgets.drawing import spread
from learnboard_tui.ui.widgets.frame import set_titles
from learnboard_tui.ui.widgets.line import Lines, hint
from learnboard_tui.ui.widgets.reader import Reader

if TYPE_CHECKING:
    from textual.timer import Timer

    from learnboard_tui.ui.window import Window

_FLASH_SECONDS = 4
_UNAVAILABLE = {
    "facts": "Facts are unavailable",
    "ledger": "The ledger is unavailable",
    "rules": "The rules are unavailable",
    "pitfalls": "Pitfalls are unavailable",
    "sessions": "Sessions are unavailable",
    "hook": "The hook's log is unavailable",
}


class Bars:
    """The header, the notice, the live strip and the footer."""

    def __init__(self, board: Window) -> None:
        self._board = board
        self._header = Lines(lambda width: [header_line(board, self.unseen, width)[0]], id="header")
        self._notice = Reader(id="notice")
        self._strip = Lines(self._draw_strip, id="strip")
        self._footer = Lines(self._draw_footer, id="footer")
        self._notice.can_focus = self._notice.display = False
        self.above = (self._header, self._notice)
        self.below = (self._strip, self._footer)
        self.unseen: set[str] = set()
        """The tabs whose rows changed out of sight."""
        self._opened = self._announced_until = time.time()
        self._known_pitfalls: set[str] = set()
        self._flash: Text | None = None
        self._flash_timer: Timer | None = None
        set_titles(self._strip, "Live")

    def refresh(self) -> None:
        self.unseen.discard(open_tab(self._board))
        for bar in (self._header, self._strip, self._footer):
            bar.refresh()
        if (problems := self._problems()) != list(self._notice.paragraphs):
            self._notice.display = bool(problems)
            self._notice.show(problems)
            self._notice.refresh(layout=True)

    def tick(self) -> None:
        """Ages have moved on."""
        self.refresh()
        for widget in self._board.pane.query("#rows"):
            widget.refresh()

    def fold_strip(self) -> None:
        self._strip.display = not self._strip.display

    def flash(self, message: str, *, undoable: bool) -> None:
        undo = hint(self._board.keymap.shown("undo"), "undo", "undo") if undoable else ""
        self._flash = Text.assemble(plain(message, "good" if undoable else ""), "  ", undo)
        if self._flash_timer:
            self._flash_timer.stop()
        self._flash_timer = self._board.set_timer(_FLASH_SECONDS, self.end_flash)
        self._footer.refresh()

    def end_flash(self) -> None:
        self._flash = None
        self._footer.refresh()

    def note_change(self, topic: str, before: Snapshot) -> None:
        """Put a dot on each tab whose rows changed out of sight."""
        history = self._board.memories.history
        if topic in TABS and (topic != "sessions" or history.latest):
            self.unseen.add(topic)
        elif topic == "notebook":
            for tab in ("lessons", "tools", "suggestions"):
                old, new = getattr(before, tab), getattr(self._board.memories.snapshot, tab)
                if len(old) != len(new) or any(a.source != b.source for a, b in zip(old, new, strict=True)):
                    self.unseen.add(tab)

    def announce(self) -> None:
        """A toast for the newest denial since the last look, and for a pitfall that has just been noticed."""
        memories = self._board.memories
        news = memories.news
        denials = [event for _ in range(len(news)) if (event := news.popleft()).kind in ("deny", "warn")]
        if denials:
            what = "denied" if denials[-1].kind == "deny" else "let through, in warn mode"
            summary = denials[-1].summary
            self._alert(
                f"A repeated fix was {what}", f"{summary[:1].upper()}{summary[1:]}.", "denial", "see why"
            )
        firing = next((each for each in memories.firings if each.outcome == "denied"), None)
        if firing and firing.time > self._announced_until:
            self._announced_until = firing.time
            self._alert("A rule denied this", f"{one_line(firing.subject, 120)}.", "denial", "see the rule")
        for pitfall in memories.active_pitfalls:
            if pitfall.id not in self._known_pitfalls and pitfall.last_seen > self._opened:
                self._alert("A pitfall was noticed", pitfall.text, "pitfalls", "see it")
            self._known_pitfalls.add(pitfall.id)

    def _alert(self, title: str, message: str, action: str, effect: str) -> None:
        # In a dialog, that key would be typed.
        jump = f" Press {self._board.keymap.shown(action)} to {effect}." * (
            len(self._board.screen_stack) == 1
        )
        self._board.toast(message + jump, title=title, severity="warning")

    def _problems(self) -> list[Paragraph]:
        board, memories = self._board, self._board.memories
        settings = memories.project.settings
        unknown_theme = settings.theme not in board.available_themes
        problems = [
            memories.snapshot.problem,
            *(
                f"{_UNAVAILABLE.get(topic, topic)}: {why}"
                for topic, why in list(memories.unavailable.items())
            ),
            *settings.problems,
            *memories.rule_problems,
            *memories.history.problems,
            *board.keymap.problems,
            f"There is no theme called {settings.theme!r}; choose another." if unknown_theme else "",
        ]
        inside = f"{memories.project.root}/"
        return [
            Paragraph(one_line(problem.replace(inside, ""), 400), "! ", "warn")
            for problem in problems
            if problem
        ]

    def _draw_strip(self, width: int) -> list[Text]:
        board = self._board
        in_header = header_line(board, self.unseen, self._header.size.width)[1]
        right = Text() if in_header else Text.assemble(" ", status(board, wordy=False))
        *lines, last = strip_lines(board, max(self._strip.size.height, 1), width - right.cell_len)
        return [*lines, spread(last, right, width)]

    def _draw_footer(self, width: int) -> list[Text]:
        board = self._board

        def hints(labels: dict[str, str]) -> list[Text]:
            keys = {action: board.keymap.shown(action) for action in labels}
            return [hint(key, labels[action], action) for action, key in keys.items() if key]

        if isinstance(board.pane, ListPane) and board.pane.searching:
            return [
                Text("  ").join(
                    [hint("enter", board.pane.ENTER_IN_SEARCH), hint("↑↓", "move"), hint("esc", "clear")]
                )
            ]
        always = {"help": "help", "quit": "quit"}
        if width >= 110:
            always = {"review": "review", "briefing": "briefing", "palette": "palette", **always}
        elif width >= 76 and board.pane_name == "lessons":
            always = {"review": "review", "briefing": "briefing", **always}
        right = Text("  ").join(hints(always))
        left = self._flash or Text()
        for each in () if self._flash else hints(board.pane.actions()):
            if left.cell_len + each.cell_len + right.cell_len + 2 > width:
                break
            left = Text.assemble(left, each, "  ")
        return [spread(left, right if left.cell_len + right.cell_len <= width else Text(), width)]
