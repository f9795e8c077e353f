"""A timeline that is read a page at a time, so that a long one opens as fast as a short one."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.sessions.steps import REPLY, Step

if TYPE_CHECKING:
    from learnboard_tui.sessions.records import Session
    from learnboard_tui.sessions.store import Sessions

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
            outline = outline + (
                [_outlined(step) for step in steps] or [Outlined("", "", False)] * self.length
            )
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
