"""A decision as a series of steps in the memories, which is undone by the inverse of each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.review import record_kept
from learnboard_tui.loop.tracking.entry_identity import EntryRef
from learnboard_tui.loop.tracking.lesson_uses import record_merge
from learnboard_tui.memory.model import Change as FactChange
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import Change as NotebookChange
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Change as RuleChange
from learnboard_tui.rules.book import Rules

if TYPE_CHECKING:
    from learnboard_tui.memory.facts import Facts


class Kept(NamedTuple):
    """An undoable step that set whether a pair is kept as it is."""

    key: str
    kept: bool


class Merged(NamedTuple):
    """An undoable step that set whether one lesson's evidence counts for another."""

    dropped: EntryRef
    kept: EntryRef
    merged: bool


Step = NotebookChange | FactChange | RuleChange | Kept | Merged


class Outcome(NamedTuple):
    """What a decision did. Pass it to `settling.undo`."""

    summary: str
    """For a toast or a terminal."""
    steps: tuple[Step, ...]
    kind: str = ""
    """With `id`, the row to select afterwards: `lesson`, `suggestion`, `fact` or `rule`."""
    id: str = ""


class Steps:
    """The steps taken so far."""

    def __init__(self, project: Project, facts: Facts) -> None:
        self.project = project
        self.notebook = Library(project)
        self.facts = facts
        self.taken: list[Step] = []

    def record(self, step: Kept | Merged) -> None:
        if isinstance(step, Kept):
            record_kept(self.project, step.key, kept=step.kept)
        else:
            record_merge(self.project, step.dropped, step.kept, merged=step.merged)
        self.taken.append(step)

    def invert(self, step: Step) -> None:
        if isinstance(step, NotebookChange):
            self.taken.append(self.notebook.undo(step))
        elif isinstance(step, FactChange):
            self.taken.append(self.facts.undo(step))
        elif isinstance(step, RuleChange):
            self.taken.append(Rules(self.project).undo(step))
        elif isinstance(step, Kept):
            self.record(step._replace(kept=not step.kept))
        else:
            self.record(step._replace(merged=not step.merged))

    def outcome(self, summary: str, kind: str = "", entry_id: str = "") -> Outcome:
        return Outcome(summary, tuple(self.taken), kind, entry_id)


@contextmanager
def all_or_nothing(project: Project, facts: Facts) -> Iterator[Steps]:
    """If a step is refused, the earlier ones are taken back."""
    steps = Steps(project, facts)
    try:
        yield steps
    except (LearnboardError, OSError):
        with suppress(LearnboardError, OSError):
            for step in steps.taken[::-1]:
                steps.invert(step)
        raise
