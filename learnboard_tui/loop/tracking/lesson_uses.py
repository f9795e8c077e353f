"""Which sessions used which lessons. The hook imports this, so it stays light."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Sequence

from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.loop import journal
from learnboard_tui.notebook.entry_identity import EntryRef, locate, mark_of
from learnboard_tui.notebook.location import main_path, name_of, paths_named
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry

CITED = "cited"
RECALLED = "recalled"

_USE = {"at": int, "session": str, "how": str, "id": str, "text": str, "date": str}
_MERGE = {"merged": bool, "id": str, "text": str, "into_id": str, "into_text": str}


class Use(NamedTuple):
    """A record that a session cited a lesson, or had it recalled."""

    at: int
    session: str
    how: str
    mark: EntryRef
    guess: str
    """Set while the session is only a guess. A later row that `replaces` this value corrects it."""
    file: str = ""
    """The name of the file that was the main notebook, if the lesson was in that. Version 0.1 gave none."""


def record_uses(
    project: Project, lessons: Iterable[Entry], session: str, how: str, at: float, **more: str
) -> None:
    today = time.strftime("%Y-%m-%d", time.localtime(at))
    base = {"at": int(at), "session": session, "how": how, **more}
    main = {"file": _main_name(project)}
    rows = [base | mark_of(each, today)._asdict() | ({} if each.notebook else main) for each in lessons]
    journal.append(project, journal.USES, rows)


def record_merge(project: Project, dropped: EntryRef, kept: EntryRef, *, merged: bool) -> None:
    """Record that the sessions of one lesson count for the other; or, to undo that, no longer do."""
    row = {
        "merged": merged,
        "id": dropped.id,
        "text": dropped.text,
        "into_id": kept.id,
        "into_text": kept.text,
    }
    journal.append(project, journal.DECISIONS, [row])


def read_uses(project: Project, *, only_cited: bool = False) -> list[Use]:
    rows = journal.read(project, journal.USES, _USE, f'"{CITED}"'.encode() if only_cited else b"")
    replaced = {str(row["replaces"]) for row in rows if "replaces" in row}
    uses = (
        Use(
            row["at"],
            row["session"],
            row["how"],
            EntryRef(row["id"], row["text"], row["date"]),
            str(row.get("guess", "")),
            str(row.get("file", "")),
        )
        for row in rows
    )
    return [use for use in uses if use.guess not in replaced and (use.how == CITED or not only_cited)]


def uses_by_lesson(project: Project, lessons: Sequence[Entry], uses: list[Use]) -> dict[str, list[Use]]:
    """The uses of each lesson that has any, by its present id."""
    if not uses:
        return {}
    uses = _of_these_files(project, lessons, uses)
    marks = {use.mark for use in uses}
    merges = {
        EntryRef(row["id"], row["text"]): EntryRef(row["into_id"], row["into_text"])
        if row["merged"]
        else None
        for row in journal.read(project, journal.DECISIONS, _MERGE)
    }
    heirs = {mark: _heir(mark, merges) for mark in marks}
    found = locate(heirs.values(), lessons)
    grouped: dict[str, list[Use]] = {}
    for use in uses:
        if lesson := found.get(heirs[use.mark]):
            grouped.setdefault(lesson.id, []).append(use)
    return grouped


def _of_these_files(project: Project, lessons: Sequence[Entry], uses: list[Use]) -> list[Use]:
    """The uses, with a file's name put before each id that dates from when it was the main notebook.

    That happens with --file. If the file is gone it was renamed, and its uses stay as they are.
    """
    named = {use.file for use in uses} - {"", _main_name(project)}
    others = {name for name in named if any(os.path.isfile(path) for path in paths_named(project, name))}
    if not others:
        return uses
    listed = {lesson.notebook for lesson in lessons}
    return [
        use._replace(mark=use.mark._replace(id=f"{use.file}:{use.mark.id}")) if use.file in others else use
        for use in uses
        if use.file not in others or use.file in listed
    ]


def _main_name(project: Project) -> str:
    return name_of(project, main_path(project))


def _heir(mark: EntryRef, merges: dict[EntryRef, EntryRef | None]) -> EntryRef:
    for _ in merges:  # Bounded, as merges can form a ring.
        heir = merges.get(EntryRef(mark.id, mark.text))
        if heir is None:
            break
        mark = heir
    return mark
