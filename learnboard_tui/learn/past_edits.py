"""Past sessions' edits, each with its prompt and the check that came next. They never deny anything."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from learnboard_tui.pitfalls.calls import within
from learnboard_tui.sessions.records import FAILED, PASSED, Session
from learnboard_tui.sessions.steps import EDIT, PROMPT, SCRIPT, Step


class PastEdit(NamedTuple):
    """What one prompt had done to one file before the next check."""

    file: str
    """From the top of the checkout."""
    session: str
    time: float
    """Of its first edit."""
    edits: int
    prompt: Step | None
    check: Step | None
    """The next one with a clear result, if the session ran one."""

    @property
    def verdict(self) -> str:
        return self.check.verdict if self.check else ""


class FileWithEdits(NamedTuple):
    """A file with its past edits, the latest first."""

    file: str
    edits: Sequence[PastEdit]

    def judged(self, verdict: str) -> int:
        return sum(each.verdict == verdict for each in self.edits)


def edits_in(session: Session, steps: Iterable[Step]) -> list[PastEdit]:
    judged: list[PastEdit] = []
    waiting: dict[tuple[str, Step | None], PastEdit] = {}
    prompt = None
    for step in steps:
        if step.kind in (PROMPT, SCRIPT):
            prompt = step
        elif step.verdict in (PASSED, FAILED):
            judged += [each._replace(check=step) for each in waiting.values()]
            waiting = {}
        elif file := _edited_file(session, step):
            edit = waiting.get((file, prompt)) or PastEdit(file, session.id, step.time, 0, prompt, None)
            waiting[file, prompt] = edit._replace(edits=edit.edits + 1)
    return [*judged, *waiting.values()]


def _edited_file(session: Session, step: Step) -> str | None:
    """The file that a step edited; None if the edit failed, or lies outside the project."""
    is_done = step.kind == EDIT and not (step.error or step.pending)
    return within(session.tree or session.cwd, step.path) if is_done else None


def by_file(edits: Iterable[PastEdit]) -> list[FileWithEdits]:
    """The edits grouped by file, the last edited first."""
    files: dict[str, list[PastEdit]] = {}
    for edit in sorted(edits, key=lambda each: -each.time):
        files.setdefault(edit.file, []).append(edit)
    return [FileWithEdits(*each) for each in files.items()]
