"""What surrounds every pane: the header, the notice, the ledger strip and the footer."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.notebook.model import Snapshot
from learnboard_tui.text import age, ago, one_line
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.registry import PANES, TABS
from learnboard_tui.ui.prose import Paragraph, plain
from learnboard_tui.ui.widgets.drawing import spread
from learnboard_tui.ui.widgets.frame import set_titles
from learnboard_tui.ui.widgets.line import Lines, clickable, hint
from learnboard_tui.ui.widgets.reader import Reader

if TYPE_CHECKING:
    from textual.timer import Timer

    from learnboard_tui.ledger.views.tail import TailLine
    from learnboard_tui.ui.window import Window

_FLASH_SECONDS = 4
_RECENT_SECONDS = 600
_EVENT_MARKS = {"good": ("✓", "good"), "bad": ("✗", "bad"), "alert": ("■", "warn"), "plain": ("·", "muted")}
_UNAVAILABLE = {
    "facts": "Facts are unavailable",
    "ledger": "The ledger is unavailable",
    "hook": "The hook's log is unavailable",
}


class Bars:
    """The header, the notice, the ledger strip and the footer."""

    def __init__(self, board: Window) -> None:
        self._board = board
        self._header = Lines(self._draw_header, id="header")
        self._notice = Reader(id="notice")
        self._strip = Lines(self._draw_strip, id="strip")
        self._footer = Lines(self._draw_footer, id="footer")
        self._notice.can_focus = self._notice.display = False
        self.above = (self._header, self._notice)
        self.below = (self._strip, self._footer)
        self._unseen: set[str] = set()
        self._flash: Text | None = None
        self._flash_timer: Timer | None = None
        set_titles(self._strip, "Live ledger")

    def refresh(self) -> None:
        self._unseen.discard(self._board.pane_name)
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
        if topic in TABS:
            self._unseen.add(topic)
        elif topic == "notebook":
            for tab in ("lessons", "tools", "suggestions"):
                old, new = getattr(before, tab), getattr(self._board.memories.snapshot, tab)
                if len(old) != len(new) or any(a.source != b.source for a, b in zip(old, new, strict=True)):
                    self._unseen.add(tab)

    def announce(self) -> None:
        """A toast for the newest denial since the last look."""
        news = self._board.memories.news
        denials = [event for _ in range(len(news)) if (event := news.popleft()).kind in ("deny", "warn")]
        if denials:
            what = "denied" if denials[-1].kind == "deny" else "let through, in warn mode"
            summary = denials[-1].summary
            # In a dialog, that key would be typed.
            jump = f" Press {self._board.keymap.shown('denial')} to see why."
            message = f"{summary[:1].upper()}{summary[1:]}.{jump * (len(self._board.screen_stack) == 1)}"
            self._board.toast(message, title=f"A repeated fix was {what}", severity="warning")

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
            *board.keymap.problems,
            f"There is no theme called {settings.theme!r}; choose another." if unknown_theme else "",
        ]
        inside = f"{memories.project.root}/"
        return [
            Paragraph(one_line(problem.replace(inside, ""), 400), "! ", "warn")
            for problem in problems
            if problem
        ]

    def _draw_header(self, width: int) -> list[Text]:
        name = Text.assemble(
            (" learnboard", "heading"), " ", plain(self._board.memories.project.name, "muted"), "  "
        )
        every, bare = list(dict.fromkeys((*TABS, self._board.pane_name))), Text()
        # From the roomiest to the tightest.
        layouts = (
            (name, every, True, True),
            (bare, every, True, True),
            (bare, list(TABS), True, False),
            (bare, every, False, True),
            (bare, every, False, False),
        )
        for lead, names, titled, wordy in layouts:
            left, right = Text.assemble(lead, self._tabs(names, titled)), self._status(wordy)
            if left.cell_len + right.cell_len <= width:
                break
        return [spread(left, right, width)]

    def _tabs(self, names: list[str], titled: bool) -> Text:
        """In a narrow window, only the open tab has room for its title."""
        board, tabs = self._board, Text()
        for name in names:
            key, title = board.keymap.shown(name), PANES[name].title
            if name == board.pane_name:
                tab = Text.assemble((f" {key} {title} ", "chip"))
            else:
                label = title if titled else ""
                dot = ("•", "good") if name in self._unseen else " "
                tab = Text.assemble((f" {key}", "primary"), (f" {label}".rstrip(), "muted"), dot)
            tabs.append_text(clickable(tab, name))
        return tabs

    def _status(self, wordy: bool) -> Text:
        memories = self._board.memories
        mode, fired, fault = memories.project.settings.mode, memories.last_fired, memories.last_fault
        now = time.time()
        if fault and now - fault.time < _RECENT_SECONDS:
            hook = Text("hook fault" if wordy else "fault", "bad")
        elif fired is None:
            hook = Text("no hook yet" if wordy else "no hook", "muted")
        else:
            when = f"hook {(ago if wordy else age)(now - fired)}"
            hook = Text(when, "good" if now - fired < _RECENT_SECONDS else "muted")
        status = Text.assemble(
            (f" {mode}", "good" if mode == "block" else "warn"), (" · " if wordy else " ", "faint"), hook
        )
        return clickable(status, "ledger")

    def _draw_strip(self, _width: int) -> list[Text]:
        events = list(self._board.memories.events)[-max(self._strip.size.height, 1) :]
        quiet = Text.assemble(("No agent activity yet. ", "muted"), self._board.setup_advice())
        return [_event_line(event) for event in events] or [quiet]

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


def _event_line(event: TailLine) -> Text:
    mark, tone = _EVENT_MARKS[event.tone]
    elapsed = time.time() - event.time
    when = time.strftime("%H:%M:%S", time.localtime(event.time)) if elapsed < 86400 else ago(elapsed)
    text = plain(event.summary, {"alert": "warn", "plain": "muted"}.get(event.tone, ""))
    line = Text.assemble((f"{when:>8} ", "muted"), (f"{mark} ", tone), text)
    return clickable(line, "denial" if event.kind in ("deny", "warn") else "ledger")
