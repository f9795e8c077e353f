"""Citations that are counted, but not yet written into their notebook, so that they leave the tree clean.

All worktrees share them. The first edit of a notebook that holds the lesson writes and strikes them out.
"""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from learnboard_tui.basics.files import FileLock, discard
from learnboard_tui.basics.jsonl import Journal
from learnboard_tui.notebook.entry_identity import EntryRef, locate, mark_of
from learnboard_tui.notebook.model import Entry, Snapshot
from learnboard_tui.project import Project, keep, make_private_dir

NAME = "unwritten-citations.jsonl"

_ROW = {"file": str, "id": str, "text": str, "date": str, "step": int}
_MAX_BYTES = 8 << 20
_LOCK_SECONDS = 10.0


class UnwrittenCitations:
    """Those of one notebook, a file or a folder of documents. Change them only under `lock`."""

    def __init__(self, keeper: Project, path: str) -> None:
        self._journal = Journal(citations_file(keeper), _MAX_BYTES)
        self._file = path.removeprefix(os.path.join(keeper.root, "")).replace(os.sep, "/")

    def lock(self) -> FileLock:
        make_private_dir(os.path.dirname(self._journal.path))
        return FileLock(f"{self._journal.path}.lock", _LOCK_SECONDS)

    def add(self, lesson: Entry, step: int) -> None:
        self._append({mark_of(lesson, time.strftime("%Y-%m-%d")): step})

    def steps(self) -> dict[EntryRef, int]:
        """What is to be added to each lesson's Sessions."""
        return {mark: step for (file, mark), step in self._all().items() if file == self._file}

    def strike_out(self, written: Mapping[EntryRef, int]) -> None:
        self._append({mark: -step for mark, step in written.items()})
        if not self._all():
            discard(self._journal.path)
            keep(self._journal.path)

    def counted_in(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot as it will read once they are written."""
        if not (steps := self.steps()):
            return snapshot
        due = by_lesson(steps, snapshot.lessons)
        lessons = tuple(
            with_citations(each, due[each.id].values()) if each.id in due else each
            for each in snapshot.lessons
        )
        return snapshot._replace(lessons=lessons, digest=f"{snapshot.digest} {hash(tuple(steps.items()))}")

    def _all(self) -> dict[tuple[str, EntryRef], int]:
        sums: Counter[tuple[str, EntryRef]] = Counter()
        for row in self._journal.rows(_ROW):
            sums[row["file"], EntryRef(row["id"], row["text"], row["date"])] += row["step"]
        return {key: step for key, step in sums.items() if step}

    def _append(self, steps: Mapping[EntryRef, int]) -> None:
        self._journal.append(
            {"file": self._file, **mark._asdict(), "step": step} for mark, step in steps.items()
        )
        keep(self._journal.path)


def citations_file(project: Project) -> str:
    return os.path.join(project.shared_dir, NAME)


def by_lesson(steps: Mapping[EntryRef, int], lessons: Sequence[Entry]) -> dict[str, dict[EntryRef, int]]:
    """The steps that are due to each of these lessons, by its present id."""
    due: dict[str, dict[EntryRef, int]] = {}
    for mark, lesson in locate(steps, lessons).items():
        if "sessions" in lesson.roles:
            due.setdefault(lesson.id, {})[mark] = steps[mark]
    return due


def with_citations(lesson: Entry, steps: Iterable[int]) -> Entry:
    from learnboard_tui.notebook.parsing.values import with_count

    sessions, values = max((lesson.sessions or 0) + sum(steps), 0), list(lesson.values)
    values[lesson.roles.index("sessions")] = with_count(lesson.value("sessions"), str(sessions))
    return lesson._replace(sessions=sessions, values=tuple(values))
