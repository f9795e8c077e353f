"""The board's hold on the sessions. It blocks, so it is called from threads."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from learnboard_tui.errors import LearnboardError, NotFoundError

if TYPE_CHECKING:
    from learnboard_tui.project import Project
    from learnboard_tui.sessions.records import Session
    from learnboard_tui.sessions.steps import Step
    from learnboard_tui.sessions.store import Sessions
    from learnboard_tui.ui.live.child import Progress


class HistoryState:
    """One project's sessions as the board last read them, and how far their indexing has come."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.by_id: dict[str, Session] = {}
        """With subagents, newest first."""
        self.latest: tuple[Session, Step] | None = None
        self.progress: float | None = None
        """From 0 to 1 while a long reading goes on."""
        self.learning = False
        """True while the pitfalls take long to catch up with the past sessions."""
        self.generation = 0
        """Rises whenever the index may have changed; 0 until the transcripts were first looked at."""
        self.problems: list[str] = []

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle only the project, so that a child process starts from the files."""
        return type(self), (self.project,)

    @cached_property
    def sessions(self) -> Sessions:
        from learnboard_tui.sessions.store import Sessions

        return Sessions(self.project, verdicts=True)

    def read(self) -> object:
        """Read the list of sessions anew. Gives a value that differs whenever it may have changed."""
        generation = self.generation
        self.by_id = {session.id: session for session in self.sessions.every()}
        running = (session for session in self.by_id.values() if session.running)
        last = max(running, key=lambda session: session.ended, default=None)
        step = self.sessions.last_step(last) if last else None
        self.latest = (last, step) if last and step else None
        return generation, self.by_id

    def index(self, progress: Progress, cancelled: Callable[[], bool]) -> bool:
        """Read what is new in the transcripts. True if there was any."""
        changed = self.sessions.refresh(progress, cancelled)
        self.problems = self.sessions.problems[:1]
        return changed

    def learn(self, progress: Progress, cancelled: Callable[[], bool]) -> None:
        """Let the pitfalls learn from the steps that are new to them."""
        if self.sessions.list():
            from learnboard_tui.learn.history import learn_history

            learn_history(self.project, cancelled=cancelled)

    def locate(self, session: str, step: int, at: float) -> tuple[Session, int]:
        """The session and a position in it; by default its start, or its end if it is running."""
        sessions = self.sessions
        if not sessions.enabled:
            raise LearnboardError("History is off here, so no session can be shown.")
        try:
            found = sessions.get(session)
        except NotFoundError:
            why = "has not been read yet" if self.progress is not None else "is no longer on this machine"
            raise NotFoundError(f"The transcript of session {session} {why}.") from None
        if step or at:
            return found, sessions.position(found, step=step, time=at)
        return found, max(sessions.length(found) - 1, 0) if found.running else 0

    def title_of(self, session: str) -> str:
        """Its first prompt, or else its id."""
        known = self.by_id.get(session)
        return known.title if known and known.title else session
