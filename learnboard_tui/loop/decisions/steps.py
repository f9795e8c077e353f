"""The undoable steps of a decision, taken all or not at all."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from learnboard_tui.errors import LearnboardError
from learnboard_tui.learn.reflect.store import Instructions, Ruling
from learnboard_tui.loop import journal
from learnboard_tui.loop.context.sources import opened
from learnboard_tui.loop.tracking.lesson_uses import record_merge
from learnboard_tui.memory.model import Change as FactChange
from learnboard_tui.notebook.entry_identity import EntryRef
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import Change as NotebookChange
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Change as RuleChange
from learnboard_tui.rules.book import Rules

if TYPE_CHECKING:
    from learnboard_tui.memory.facts import Facts


class Kept(NamedTuple):
    """An undoable step that took an item off the list, or put it back. A pair returns if a text changes."""

    key: str
    kept: bool


class EvidenceMerged(NamedTuple):
    """An undoable step that set whether one lesson's evidence counts for another."""

    dropped: EntryRef
    kept: EntryRef
    merged: bool


class Decided(NamedTuple):
    """An undoable step that set what became of a proposal."""

    id: str
    before: Ruling
    after: Ruling


UndoableStep = NotebookChange | FactChange | RuleChange | Kept | EvidenceMerged | Decided
_Change = TypeVar("_Change", bound=UndoableStep)


class Outcome(NamedTuple):
    """What a decision did. Pass it to `undo`."""

    summary: str
    """For a toast or a terminal."""
    steps: tuple[UndoableStep, ...]
    kind: str = ""
    """With `id`, the row to select afterwards: `lesson`, `suggestion`, `fact` or `rule`."""
    id: str = ""


class Steps:
    """The steps taken so far."""

    def __init__(self, project: Project, facts: Facts) -> None:
        self.project = project
        self.notebook = Library(project)
        self.facts = facts
        self.instructions = Instructions.of(project)
        self.taken: list[UndoableStep] = []

    def take(self, change: _Change) -> _Change:
        """Count a change that a memory has just made among the steps."""
        self.taken.append(change)
        return change

    def record(self, step: Kept | EvidenceMerged | Decided) -> None:
        if isinstance(step, Kept):
            journal.append(self.project, journal.DECISIONS, [{"pair": step.key, "kept": step.kept}])
        elif isinstance(step, Decided):
            self.instructions.decide(step.id, step.after)
        else:
            record_merge(self.project, step.dropped, step.kept, merged=step.merged)
        self.taken.append(step)

    def invert(self, step: UndoableStep) -> None:
        if isinstance(step, NotebookChange):
            self.take(self.notebook.undo(step))
        elif isinstance(step, FactChange):
            self.take(self.facts.undo(step))
        elif isinstance(step, RuleChange):
            self.take(Rules(self.project).undo(step))
        elif isinstance(step, Kept):
            self.record(step._replace(kept=not step.kept))
        elif isinstance(step, Decided):
            self.record(Decided(step.id, step.after, step.before))
        else:
            self.record(step._replace(merged=not step.merged))

    def lessons_have(self, field: str, notebook: str) -> bool:
        return any(each.key == field for each in self.notebook.form("lesson", notebook=notebook))

    def outcome(self, summary: str, kind: str = "", entry_id: str = "") -> Outcome:
        return Outcome(summary, tuple(self.taken), kind, entry_id)


@contextmanager
def all_or_nothing(project: Project, facts: Facts | None) -> Iterator[Steps]:
    """The steps of one decision. If one is refused, the earlier ones are taken back."""
    with opened(project, facts) as store:
        steps = Steps(project, store)
        try:
            yield steps
        except (LearnboardError, OSError):
            with suppress(LearnboardError, OSError):
                for step in steps.taken[::-1]:
                    steps.invert(step)
            raise
