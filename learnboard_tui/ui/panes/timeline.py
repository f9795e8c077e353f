"""One session, step by step."""

from __future__ import annotations

import asyncio
import math
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text
from textual.content import Content

from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, READ, REPLY, TALK, TOLD, Step
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes import ledger_text
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.text import session_text, step_text
from learnboard_tui.ui.text.prose import Paragraph, guidance, joined
from learnboard_tui.ui.text.times import clock
from learnboard_tui.ui.widgets.drawing import fitted, view_switch
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.ledger.records import Attempt
    from learnboard_tui.sessions.records import Session
    from learnboard_tui.sessions.store import Sessions

_TITLES = {
    PROMPT: "Prompt",
    REPLY: "Reply",
    READ: "Read",
    EDIT: "Edit",
    COMMAND: "Command",
    TOLD: "What learnboard told the agent",
}
_ALL = "All"
_PARTS: dict[str, Callable[[str, bool], bool]] = {
    "Talk": lambda kind, _: kind in TALK,
    "Edits": lambda kind, _: kind == EDIT,
    "Errors": lambda _, wrong: wrong,
}
"""The other views, each with whether it holds a step of that kind that went wrong or not."""
# The hook and the client read the clock at slightly different moments.
_SLACK_SECONDS = 0.05
_PAGE = 24
_PAGES_KEPT = 12
_SWEPT_AT_ONCE = 400
_SEARCHED = 600
# Results, verdicts and what was told still come to the last steps of a running session.
_UNSETTLED = 40


class Outlined(NamedTuple):
    """What a search and a filter need of a step."""

    kind: str
    words: str
    went_wrong: bool


class StepPages:
    """One session's steps by their positions, as they were when this was made."""

    def __init__(self, sessions: Sessions, session: Session, earlier: StepPages | None = None) -> None:
        self.session = session
        self.length = sessions.length(session)
        self._sessions = sessions
        self._page = lru_cache(_PAGES_KEPT)(self._read_page)
        grew = earlier is not None and earlier.session.id == session.id and earlier.length <= self.length
        self._outline: list[Outlined] = earlier._outline[:-_UNSETTLED] if earlier and grew else []

    def __getitem__(self, position: int) -> Step:
        page = self._page(position // _PAGE)
        return page[min(position % _PAGE, len(page) - 1)]

    def warm(self, around: int, reach: int) -> None:
        """Read on a thread what is about to be drawn."""
        for position in range(max(around - reach, 0), min(around + reach, self.length), _PAGE // 2):
            self[position]

    def outline(self) -> list[Outlined]:
        """Every step in outline. The first call reads the whole session."""
        outline = self._outline
        while len(outline) < self.length:
            steps = self._sessions.timeline(self.session, len(outline), _SWEPT_AT_ONCE)
            # If the rest is gone, blanks stand in for it.
            outline = outline + ([*map(_outlined, steps)] or [Outlined("", "", False)] * self.length)
        self._outline = outline
        return outline

    def _read_page(self, number: int) -> list[Step]:
        """A page of steps. It is called while drawing, so it never raises and is never empty."""
        try:
            steps = self._sessions.timeline(self.session, number * _PAGE, _PAGE)
            problem = "This step is gone."
        except (LearnboardError, OSError) as error:
            steps, problem = [], explain(error)
        return steps or [Step(REPLY, self.session.ended, text=problem)]


def _outlined(step: Step) -> Outlined:
    words = " ".join((step.text[:_SEARCHED], step.path, step.error[:_SEARCHED], step.output[-_SEARCHED:]))
    return Outlined(step.kind, words, bool(step.error or step.exit_code or step.verdict == "fail"))


class TimelinePane(ListPane[int]):
    """The pane of one session's steps. Its rows are their positions."""

    TOPICS = ("sessions", "ledger")
    VIEWS = (_ALL, *_PARTS)

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self._wanted = ""
        self._start = 0
        self._pages: StepPages | None = None
        self._attempts: list[Attempt] = []

    async def enter(self, session: Session, position: int) -> None:
        self._wanted, self._start, self.view = session.id, position, _ALL
        await self.start_over()
        self.table.go(position)

    async def reload(self) -> None:
        """Read the steps again. With the cursor on the last, it follows those that come."""
        following = bool(self.rows) and self.table.selected == self.rows[-1]
        await super().reload()
        if following and self.table.selected is not None and not self.sought:
            self.table.move("bottom")

    @property
    def steps(self) -> StepPages:
        if self._pages is None:
            raise LearnboardError("No session is open.")
        return self._pages

    def list_title(self) -> Content:
        lead = ""
        if self._pages:
            session = self._pages.session
            name = joined([session_text.state(session), session.client, session.title])
            room = self.table.size.width - len(" · ".join(self.views())) - 10
            lead = f"{fitted(name, room).plain.rstrip()} ─ " if room > 8 else ""
        return view_switch(self.views(), self.view, lead)

    async def switch_view(self, view: str) -> None:
        """Show that view, with the cursor on the same step or the nearest before it."""
        position = self.table.selected or 0
        await super().switch_view(view)
        self.table.go(bisect_right(self.rows, position) - 1)

    async def back(self) -> bool:
        if await super().back():
            return True
        if is_part := self.view != _ALL:
            await self.switch_view(_ALL)
        return is_part

    def fetch(self) -> Sequence[int]:
        history = self.memories.history
        if (session := history.by_id.get(self._wanted)) is None:
            return ()
        pages = StepPages(history.sessions, session, self._pages)
        for around in (pages.length, self.table.selected or self._start):
            pages.warm(around, self.app.size.height)
        if "ledger" not in self.memories.unavailable:
            self._attempts = self.memories.ledger.attempts(session=session.parent or session.id, limit=None)
        self._pages = pages
        if (wanted := _PARTS.get(self.view)) is None:
            return range(pages.length)
        outline = pages.outline()[: pages.length]
        return [position for position, (kind, _, wrong) in enumerate(outline) if wanted(kind, wrong)]

    def signatures(self, rows: Sequence[int]) -> dict[str, object]:
        """No step is marked, since new ones come at the end."""
        return {}

    def key(self, row: int) -> str:
        return f"step:{self._wanted}:{row}"

    def search_text(self, row: int) -> str:
        return self.steps.outline()[row].words

    def copy_text(self, row: int) -> str:
        step = self.steps[row]
        return step.text or step.diff or step.path

    def columns(self) -> list[Column[int]]:
        return [
            Column("Time", lambda row: Text(clock(self.steps[row].time), "muted"), 8, 60),
            Column("", lambda row: step_text.mark(self.steps[row]), 1),
            Column("Step", self._cell(step_text.step_gist), searched=True, tall=False),
            Column("Step", self._cell(step_text.fuller_gist), searched=True, lines=3, tall=True),
            Column("Result", lambda row: step_text.result(self.steps[row]), 10),
        ]

    def describe(self, row: int) -> tuple[str, list[Paragraph]]:
        step = self.steps[row]
        verdicts = [line for each in self._judged_by(row) for line in ledger_text.verdict_lines(each)]
        title = _TITLES.get(step.kind, step.kind.capitalize())
        return title, step_text.whole_step(step, self._root, verdicts)

    def nothing_yet(self) -> list[Text]:
        gone = self._wanted not in self.memories.history.by_id
        said = "This session is gone." if gone else "This session has no such step."
        return guidance(said, "", self.board.advice("back", "goes back"))

    def facets(self) -> Mapping[str, Callable[[int], str]]:
        return {
            "kind": lambda row: self.steps.outline()[row].kind,
            "result": lambda row: "went wrong" if self.steps.outline()[row].went_wrong else "",
        }

    def row_actions(self, row: int) -> dict[str, str]:
        has_file = self.steps[row].kind in (READ, EDIT, COMMAND)
        return {"back": "back", "to_lesson": "to lesson", "editor": "open file" if has_file else ""}

    def list_actions(self) -> dict[str, str]:
        if not self.rows:
            return {"back": "back"}
        return {"back": "back", "view": "view", "search": "search", "filter": "filter", "attempts": "fixes"}

    async def matching(self, query: str) -> Sequence[int]:
        found = await super().matching(query)
        return sorted(found) if query.strip() else found

    async def do_filter(self) -> None:
        await asyncio.to_thread(self.steps.outline)
        await super().do_filter()

    async def do_attempts(self) -> None:
        session = self.steps.session
        await self.board.jump_to("tried in", session.parent or session.id)

    async def do_editor(self) -> None:
        root = self.memories.project.root
        place = await asyncio.to_thread(step_text.file_and_line, self.steps[self.selected], root)
        if place is None:
            self.board.flash("Its output names no line of this project's files.")
        else:
            self.board.edit_file(*place)

    async def do_to_lesson(self) -> None:
        from learnboard_tui.ui.panes.new_entry import offer_lesson

        step = self.steps[self.selected]
        text = step_text.lesson_from(step, self._root)
        await offer_lesson(self.board, text, self.steps.session.id, step.time)

    @property
    def _root(self) -> str:
        return self.steps.session.cwd

    def _cell(self, draw: Callable[[Step, str], Text]) -> Callable[[int], Text]:
        return lambda row: draw(self.steps[row], self._root)

    def _judged_by(self, row: int) -> list[Attempt]:
        """The fixes that got their verdict from this step's check."""
        steps = self.steps
        if steps[row].kind != COMMAND or not self._attempts:
            return []
        start, command = steps[row].time, one_line(steps[row].text)
        later = (steps[each] for each in range(row + 1, min(row + 12, steps.length)))
        end = next((each.time for each in later if each.kind != TOLD and each.time > start), math.inf)
        return [
            each
            for each in self._attempts
            if start - _SLACK_SECONDS <= each.time < end and one_line(each.command)[:40] in command
        ]
