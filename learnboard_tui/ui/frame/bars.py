"""What surrounds every pane: the header, the notice, the denial, the live strip and the footer."""

from __future__ import annotations

from collections.abc import Callable

from rich.text import Text

from learnboard_tui.basics.text import one_line
from learnboard_tui.ui.frame.header import header_line
from learnboard_tui.ui.frame.strip import clock, is_busy, strip_lines
from learnboard_tui.ui.frame.switcher import Switcher
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.registry import PLACES
from learnboard_tui.ui.text.prose import Paragraph, plain
from learnboard_tui.ui.widgets.drawing import spread
from learnboard_tui.ui.widgets.frame import set_titles
from learnboard_tui.ui.widgets.line import Lines, clickable, hint
from learnboard_tui.ui.widgets.reader import Reader
from learnboard_tui.ui.workspace import Workspace

_ROOMY = 110


class Bars:
    """The lines around the pane in view."""

    def __init__(self, switcher: Switcher) -> None:
        self._switcher = switcher
        self._draws: dict[Lines, Callable[[int], list[Text]]] = {}
        self._drawn: dict[Lines, list[Text]] = {}
        self._header = self._bar("header", self._draw_header)
        self._notice = Reader(id="notice")
        self._denial = self._bar("denial", self._draw_denial)
        self._strip = self._bar("strip", self._draw_strip)
        self._footer = self._bar("footer", self._draw_footer)
        self._notice.can_focus = self._notice.display = self._denial.display = False
        self.above = (self._header, self._notice, self._denial)
        self.below = (self._strip, self._footer)
        self._is_due = False
        set_titles(self._strip, "Live")

    @property
    def _board(self) -> Workspace:
        return self._switcher.workspace

    def refresh(self) -> None:
        self._board.attention.panes.discard(self._board.pane_name)
        self._denial.display = bool(self._switcher.denials)
        self._strip.set_class(is_busy(self._board), "-busy")
        if self._header.size and not self._is_due:
            self._is_due = self._header.call_later(self._redraw)
        if (problems := self._problems()) != list(self._notice.paragraphs):
            self._notice.display = bool(problems)
            self._notice.show(problems)
            self._notice.refresh(layout=True)

    def tick(self) -> None:
        """Redraw all that shows an age."""
        self._drawn.clear()
        self.refresh()
        for widget in self._board.pane.query("#rows"):
            widget.refresh()

    def _bar(self, name: str, draw: Callable[[int], list[Text]]) -> Lines:
        bar = Lines(draw, id=name)
        self._draws[bar] = draw
        return bar

    def _redraw(self) -> None:
        """Redraw only what has changed, since Textual repaints all that lies between two bars."""
        self._is_due = False
        for bar, draw in self._draws.items():
            lines = draw(bar.size.width) if bar.size else []
            if lines != self._drawn.get(bar) or not lines:
                self._drawn[bar] = lines
                if bar.display:
                    bar.refresh()

    def _problems(self) -> list[Paragraph]:
        problems = self._board.problems()
        theme = self._board.memories.project.settings.theme
        if theme not in self._board.app.available_themes:
            problems.append(f"There is no theme called {theme!r}; choose another.")
        return [Paragraph(one_line(problem, 400), "! ", "warn") for problem in problems if problem]

    def _draw_header(self, width: int) -> list[Text]:
        return [header_line(self._board, width)[0]]

    def _draw_denial(self, width: int) -> list[Text]:
        if not (waiting := self._switcher.denials):
            return []
        from learnboard_tui.basics.registry import name_of

        (denial, root), keymap = waiting[-1], self._board.keymap
        here = root == self._board.root
        outermost = (
            self._board.pane_name in (*PLACES, "projects") and "back" not in self._board.pane.actions()
        )
        left = Text.assemble(
            (f"■ {clock(denial.time)} " if width >= _ROOMY else "■ ", "warn"),
            "" if here else plain(f"{name_of(root)}:", "bold") + Text(" "),
            (f"{denial.title}: ", "warn"),
            plain(denial.subject),
        )
        more = f" +{len(waiting) - 1} more" if len(waiting) > 1 else ""
        right = Text.assemble((more, "warn"), "  ", hint(keymap.shown("denial"), "why", "denial"))
        if outermost:
            right = Text.assemble(right, "  ", hint(keymap.shown("back"), "dismiss", "back"))
        return [spread(clickable(left, "denial"), right, width)]

    def _draw_strip(self, width: int) -> list[Text]:
        # A question needs all the room.
        left_out = Text() if self._board.app.asks else header_line(self._board, self._header.size.width)[1]
        right = Text.assemble("  ", left_out) if left_out else left_out
        *lines, last = strip_lines(self._board, max(self._strip.size.height, 1), width - right.cell_len)
        return [*lines, spread(last, right, width)]

    def _draw_footer(self, width: int) -> list[Text]:
        board = self._board

        def hints(labels: dict[str, str]) -> list[Text]:
            keys = {action: board.keymap.shown(action) for action in labels}
            return [hint(key, labels[action], action) for action, key in keys.items() if key]

        if isinstance(board.pane, ListPane) and board.pane.searching:
            typing = [hint("enter", board.pane.ENTER_IN_SEARCH), hint("↑↓", "move"), hint("esc", "clear")]
            return [spread(Text("  ").join(typing), Text("  ").join(self._to_review()), width)]
        always = {"palette": "palette"} if width >= _ROOMY else {}
        if self._offers_review() and (width >= _ROOMY or (width >= 76 and board.pane_name == "lessons")):
            always = {"review": "review", "briefing": "briefing", **always}
        if count := self._to_review():
            always.pop("review", None)
        if to_reflect := self._to_reflect(width):
            always.pop("briefing", None)
        right = Text("  ").join([*to_reflect, *count, *hints({**always, "help": "help", "quit": "quit"})])
        left = board.app.flashed
        for each in () if left else hints(board.pane.actions()):
            if left.cell_len + each.cell_len + right.cell_len + 2 > width:
                break
            left = Text.assemble(left, each, "  ")
        return [spread(left, right if left.cell_len + right.cell_len <= width else Text(), width)]

    def _to_reflect(self, width: int) -> list[Text]:
        """The offer, once enough new prompts have gathered. In a narrow footer, what waits comes first."""
        backlog = self._board.memories.backlog
        if self._board.pane.takes_over("reflect") or not (backlog and backlog.is_enough):
            return []
        if width < _ROOMY and self._board.review.count:
            return []
        size = f" {backlog.prompts:,} new prompts " if width >= _ROOMY else f" {backlog.prompts:,} "
        key = (self._board.keymap.shown("reflect"), "key")
        return [clickable(Text.assemble(key, (" reflect ", "muted"), (size, "chip")), "reflect")]

    def _offers_review(self) -> bool:
        return self._board.pane_name != "suggestions" and not self._board.pane.takes_over("review")

    def _to_review(self) -> list[Text]:
        if not self._offers_review() or not (count := self._board.review.count):
            return []
        key = (self._board.keymap.shown("review"), "key")
        return [clickable(Text.assemble(key, (" review ", "muted"), (f" {count:,} ", "chip")), "review")]
