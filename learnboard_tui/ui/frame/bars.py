"""What surrounds every pane: the header, the notice, the denial, the live strip and the footer."""

from __future__ import annotations

from rich.text import Text

from learnboard_tui.basics.text import one_line
from learnboard_tui.ui.frame.header import top_line
from learnboard_tui.ui.frame.strip import is_busy, strip_lines
from learnboard_tui.ui.frame.switcher import Switcher
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.registry import PLACES
from learnboard_tui.ui.text.prose import Paragraph, plain
from learnboard_tui.ui.text.times import time_or_age
from learnboard_tui.ui.widgets.drawing import set_titles, spread
from learnboard_tui.ui.widgets.line import LineBar, clickable, hint
from learnboard_tui.ui.widgets.reader import ProseReader
from learnboard_tui.ui.workspace import Workspace

_ROOMY = 110


class Bars:
    """The lines around the pane in view."""

    def __init__(self, switcher: Switcher) -> None:
        self._switcher = switcher
        self._header = LineBar(self._draw_header, id="header")
        self._notice = ProseReader(id="notice")
        self._denial = LineBar(self._draw_denial, id="denial")
        self._strip = LineBar(self._draw_strip, id="strip")
        self._footer = LineBar(self._draw_footer, id="footer")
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
            self._notice.announce(problems)

    def tick(self) -> None:
        """Redraw all that shows an age."""
        self.refresh()
        for widget in self._board.pane.query("#rows"):
            widget.refresh()

    def _redraw(self) -> None:
        """Redraw only what has changed, since Textual repaints all that lies between two bars."""
        self._is_due = False
        for bar in (self._header, self._denial, *self.below):
            bar.refresh_if_changed()

    def _problems(self) -> list[Paragraph]:
        problems = self._board.problems()
        theme = self._board.memories.project.settings.theme
        if theme not in self._board.app.available_themes:
            problems.append(f"There is no theme called {theme!r}; choose another.")
        return [Paragraph(one_line(problem, 400), "! ", "warn") for problem in problems if problem]

    def _draw_header(self, width: int) -> list[Text]:
        return [top_line(self._board, width)[0]]

    def _draw_denial(self, width: int) -> list[Text]:
        if not (waiting := self._switcher.denials):
            return []
        from learnboard_tui.basics.registry import name_of

        denial, root = waiting[-1]
        here = root == self._board.root
        outermost = (
            self._board.pane_name in (*PLACES, "projects") and "back" not in self._board.pane.actions()
        )
        left = Text.assemble(
            (f"■ {time_or_age(denial.time)} " if width >= _ROOMY else "■ ", "warn"),
            "" if here else plain(f"{name_of(root)}:", "bold") + Text(" "),
            (f"{denial.title}: ", "warn"),
            plain(denial.subject),
        )
        more = f" +{len(waiting) - 1} more" if len(waiting) > 1 else ""
        right = Text.assemble((more, "warn"), "  ", self._hint("denial", "why"))
        if outermost:
            right = Text.assemble(right, "  ", self._hint("back", "dismiss"))
        return [spread(clickable(left, "denial"), right, width)]

    def _draw_strip(self, width: int) -> list[Text]:
        # A question needs all the room.
        left_out = Text() if self._board.app.asks else top_line(self._board, self._header.size.width)[1]
        right = Text.assemble("  ", left_out) if left_out else left_out
        *lines, last = strip_lines(self._board, max(self._strip.size.height, 1), width - right.cell_len)
        return [*lines, spread(last, right, width)]

    def _draw_footer(self, width: int) -> list[Text]:
        pane = self._board.pane
        waiting = self._board.review.count if self._offers_review else 0
        review = [self._hint("review", "review", f"{waiting:,}")] if waiting else []
        if isinstance(pane, ListPane) and pane.searching:
            typing = [hint("enter", pane.ENTER_IN_SEARCH), hint("↑↓", "move"), hint("esc", "clear")]
            return [spread(Text("  ").join(typing), Text("  ").join(review), width)]
        reflect = self._to_reflect(width)
        usual = []
        if self._offers_review and (width >= _ROOMY or (width >= 76 and pane.place == "lessons")):
            if not review:
                usual.append("review")
            if not reflect:
                usual.append("briefing")
        usual += ["palette", "help", "quit"] if width >= _ROOMY else ["help", "quit"]
        right = Text("  ").join([*reflect, *review, *self._hints({action: action for action in usual})])
        left = self._board.app.flashed
        for each in () if left else self._hints(pane.actions()):
            if left.cell_len + each.cell_len + right.cell_len + 2 > width:
                break
            left = Text.assemble(left, each, "  ")
        return [spread(left, right if left.cell_len + right.cell_len <= width else Text(), width)]

    @property
    def _offers_review(self) -> bool:
        return self._board.pane_name != "suggestions" and not self._board.pane.takes_over("review")

    def _to_reflect(self, width: int) -> list[Text]:
        """The hint to reflect, once enough prompts are new. In a narrow footer, review comes first."""
        board, backlog = self._board, self._board.memories.backlog
        if board.pane.takes_over("reflect") or not (backlog and backlog.is_enough):
            return []
        if width >= _ROOMY:
            return [self._hint("reflect", "reflect", f"{backlog.prompts:,} new prompts")]
        return [] if board.review.count else [self._hint("reflect", "reflect", f"{backlog.prompts:,}")]

    def _hint(self, action: str, label: str, count: str = "") -> Text:
        text = hint(self._board.keymap.shown(action), label)
        return clickable(Text.assemble(text, " ", (f" {count} ", "chip")) if count else text, action)

    def _hints(self, labels: dict[str, str]) -> list[Text]:
        return [
            self._hint(action, label) for action, label in labels.items() if self._board.keymap.keys(action)
        ]
